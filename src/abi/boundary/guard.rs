//! The guard around every entry point. It resolves the first handle, stops panics, and logs failures under the
//! names of the function and the object.

use std::ptr::null_mut;
use std::sync::Arc;

use super::handle::{Opaque, hand_out, lookup, resolve};
use super::pointer::read;
use crate::object::{Context, Reference};
use crate::types::c::{CEnum, VX_SUCCESS, vx_status};
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{Error, Result, contain_panic};

/// The entry point that a type was defined in. Closures are named after the function around them.
fn function_of<F>() -> &'static str {
    let path = std::any::type_name::<F>();
    path.split("::").find(|segment| segment.starts_with("vx") && segment != &"vxu").unwrap_or("OpenVX")
}

#[cold]
fn log(function: &str, subject: Option<Arc<dyn Reference>>, error: &Error) {
    match subject {
        Some(subject) => {
            let header = subject.header();
            Context::of(&subject).log(header.handle, error.status, &format!("{function}: {header}: {error}"));
        }
        None => report(Verbosity::Error, format_args!("{function}: {error}")),
    }
}

fn guard<H: Opaque, R, F>(handle: *mut H, body: F) -> Result<R, vx_status>
where
    F: FnOnce(Arc<H::Object>) -> Result<R>,
{
    contain_panic(|| body(resolve(handle)?)).map_err(|error| {
        log(function_of::<F>(), lookup(handle), &error);
        error.status
    })
}

/// Guards a function that returns a status.
pub fn status<H: Opaque>(handle: *mut H, body: impl FnOnce(Arc<H::Object>) -> Result<()>) -> vx_status {
    guard(handle, body).err().unwrap_or(VX_SUCCESS.raw())
}

/// Guards a function that returns a plain value, and `failed` when it fails.
pub fn fallback<H: Opaque, R>(
    handle: *mut H,
    failed: R,
    body: impl FnOnce(Arc<H::Object>) -> Result<R>,
) -> R {
    guard(handle, body).unwrap_or(failed)
}

/// Guards a function that gives the application a count of an object. On failure it returns a handle that holds
/// the status, or null if there is no context to make one in.
pub fn create<H: Opaque, T: Reference + ?Sized, Made>(
    handle: *mut H,
    body: impl FnOnce(Arc<H::Object>) -> Result<Arc<T>>,
) -> *mut Made {
    guard(handle, body).map_or_else(|status| failure(handle, status), |object| hand_out(&*object))
}

/// Like [`create`], for a function that gives the handle of an object that another one holds, without a count.
pub fn lend<H: Opaque, T: Reference + ?Sized, Lent>(
    handle: *mut H,
    body: impl FnOnce(Arc<H::Object>) -> Result<Arc<T>>,
) -> *mut Lent {
    guard(handle, body)
        .map_or_else(|status| failure(handle, status), |object| object.header().handle.as_ptr())
}

fn failure<H, Made>(handle: *mut H, status: vx_status) -> *mut Made {
    lookup(handle).map_or(null_mut(), |object| Context::of(&object).failure(status).as_ptr())
}

/// The whole of a `vxRelease` function: takes one count off the object and clears the caller's handle.
pub unsafe fn release<H: Opaque>(place: *mut *mut H) -> vx_status {
    // SAFETY: the contract of the entry point.
    let handle = unsafe { read("the handle", place) }.unwrap_or(null_mut());
    status(handle, |object| {
        // SAFETY: the handle was just read from there. It is cleared first, since releasing runs callbacks of the
        // application, which may free that memory.
        unsafe { place.write_unaligned(null_mut()) };
        object.header().handle.release();
        Ok(())
    })
}
