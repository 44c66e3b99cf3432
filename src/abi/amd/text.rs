//! Graphs from and to text.

use std::ffi::{CString, OsStr};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use crate::abi::api::parameter::argument;
use crate::abi::boundary::*;
use crate::graph::text::{self, Library};
use crate::graph::{Argument, Graph};
use crate::object::{Context, Reference};
use crate::types::c::*;
use crate::types::{Result, error};

/// Writes a file, or else to "stdout", after what the application has printed.
pub fn save(name: &[u8], contents: &str) -> Result<()> {
    let (file, mut stdout) = (OsStr::from_bytes(name), std::io::stdout());
    let written = if name == b"stdout" {
        // SAFETY: null stands for all streams.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        stdout.write_all(contents.as_bytes()).and_then(|()| stdout.flush())
    } else {
        std::fs::write(file, contents)
    };
    written.map_err(|cause| error!(VX_FAILURE, "{file:?} cannot be written: {cause}"))
}

/// The characters of a field of fixed size, which may fill it.
fn field(characters: &[vx_char]) -> &[u8] {
    bytemuck::cast_slice::<_, u8>(characters).split(|&byte| byte == 0).next().unwrap_or_default()
}

unsafe fn handles<'a>(list: *const vx_reference, count: u32) -> Result<&'a [vx_reference]> {
    // SAFETY: the contract of the entry point.
    if count == 0 { Ok(&[]) } else { unsafe { slice("ref", list, count as usize) } }
}

pub unsafe fn define_macro(context: &Context, info: &AgoContextTextMacroInfo) -> Result<()> {
    // SAFETY: the contract of the entry point.
    let body = unsafe { text("text", info.text) }?;
    Library::of(context).define_macro(&String::from_utf8_lossy(field(&info.macroName)), body.to_bytes())
}

pub unsafe fn import(graph: &Arc<Graph>, info: &AgoGraphImportInfo) -> Result<()> {
    let context = graph.header().context();
    // SAFETY: the contract of the entry point.
    let (source, given) = unsafe { (text("text", info.text)?, handles(info.r#ref, info.num_ref)?) };
    // With `set-args` the list is only for results, so what it holds need not be handles.
    let arguments = given.iter().map(|&handle| argument(context, handle)).collect();
    let mut declared = |object: &Argument, name: &str, params: &str| {
        let Some(callback) = info.data_registry_callback_f else { return };
        let [name, params] = [name, params].map(|text| CString::new(text).unwrap_or_default());
        // SAFETY: the application provided the function for these arguments.
        unsafe {
            callback(
                info.data_registry_callback_obj,
                hand_out(object.object()),
                name.as_ptr(),
                params.as_ptr(),
            )
        }
    };
    let echo = info.dumpToConsole.try_into().unwrap_or(0);
    let made =
        text::import(graph, source.to_bytes(), text::Options { arguments, echo, declared: &mut declared });
    if let Some(made) = made.map_err(|error| error.with_status(VX_FAILURE))? {
        for index in 0..info.num_ref as usize {
            let handle = made.get(index).map_or(std::ptr::null_mut(), |object| hand_out(object.object()));
            // SAFETY: the contract of the entry point.
            unsafe { write("ref", info.r#ref.add(index), handle) }?;
        }
    }
    Ok(())
}

pub unsafe fn export(graph: &Graph, info: &AgoGraphExportInfo) -> Result<()> {
    // SAFETY: the contract of the entry point.
    let given = unsafe { handles(info.r#ref, info.num_ref) }?.iter();
    let arguments =
        given.map(|&handle| argument(graph.header().context(), handle)).collect::<Result<Vec<_>>>()?;
    let contents = text::export(graph, &arguments, &String::from_utf8_lossy(field(&info.comment)))?;
    save(field(&info.fileName), &contents)
}
