//! Exporting objects.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::import::parse_use;
use crate::abi::boundary::*;
use crate::graph::{Use, export};
use crate::object::{Attachment, Context};
use crate::types::c::*;
use crate::types::{Result, ensure};

/// The exports that the application has not released, by their addresses.
#[derive(Default)]
struct Exports(Mutex<HashMap<usize, Vec<u8>>>);

impl Attachment for Exports {
    fn detach(&self, _: &Arc<Context>) {}
}

/// Stores graphs and real data objects, with all that they need, in memory of the context's. The graphs are verified
/// first, and their `uses` do not count. On failure the results are NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxExportObjectsToMemory(
    context: vx_context,
    numrefs: vx_size,
    refs: *const vx_reference,
    uses: *const vx_enum,
    ptr: *mut *const vx_uint8,
    length: *mut vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let cleared = unsafe { write("ptr", ptr, std::ptr::null()).and(write("length", length, 0)) };
    status(context, |context| {
        cleared?;
        // SAFETY: the contract of the entry point.
        let (refs, uses) = unsafe { (slice("refs", refs, numrefs)?, slice("uses", uses, numrefs)?) };
        let entry = |position: usize| {
            let object = resolve_in(&context, refs[position])
                .map_err(|error| error.within(format_args!("refs[{position}]")))?;
            let is_graph = object.header().kind == VX_TYPE_GRAPH;
            Ok((object, if is_graph { Use::ExportValues } else { parse_use(position, uses[position])? }))
        };
        let bytes = export(&context, &(0..numrefs).map(entry).collect::<Result<Vec<_>>>()?)?;
        // SAFETY: the contract of the entry point.
        unsafe { write("ptr", ptr, bytes.as_ptr()).and(write("length", length, bytes.len())) }?;
        context.attachment(Exports::default).0.lock().insert(bytes.as_ptr().addr(), bytes);
        Ok(())
    })
}

/// Frees an export of this context, and clears the pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseExportedMemory(
    context: vx_context,
    ptr: *mut *const vx_uint8,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let address = unsafe { read("ptr", ptr) }?;
        let bytes = context.attachment(Exports::default).0.lock().remove(&address.addr());
        ensure!(bytes.is_some(), VX_ERROR_INVALID_PARAMETERS, "{address:p} is not an export of this context");
        // SAFETY: the contract of the entry point.
        unsafe { write("ptr", ptr, std::ptr::null()) }
    })
}
