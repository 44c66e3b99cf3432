//! What every handle can do.

use std::ffi::c_void;

use crate::abi::boundary::{self, *};
use crate::object::{Data, Failure, downcast};
use crate::types::c::*;

/// `VX_SUCCESS` for a live object, and for the result of a failed create call the reason why it failed.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetStatus(reference: vx_reference) -> vx_status {
    match lookup(reference) {
        Some(object) => downcast::<Failure>(object).map_or(VX_SUCCESS.raw(), |failure| failure.status),
        None if reference.is_null() => VX_ERROR_NO_RESOURCES.raw(),
        None => VX_ERROR_INVALID_REFERENCE.raw(),
    }
}

/// Reads an attribute from `vx_reference_attribute_e`. The name is a pointer that lives as long as the object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryReference(
    reference: vx_reference,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(reference, |object| {
        if attribute == VX_REFERENCE_ENQUEUE_COUNT.raw() {
            return out.put(downcast::<Data>(object).map_or(0, |data| data.enqueue_count()));
        }
        match boundary::attribute(attribute)? {
            VX_REFERENCE_COUNT => out.put(object.header().handle.count()),
            VX_REFERENCE_TYPE => out.put(object.header().kind),
            VX_REFERENCE_NAME => out.put(object.header().name_ptr()),
        }
    })
}

/// Adds one count to an object, which then needs one more release.
#[unsafe(no_mangle)]
pub extern "C" fn vxRetainReference(reference: vx_reference) -> vx_status {
    status(reference, |object| {
        object.header().handle.retain();
        Ok(())
    })
}

/// Gives up one count of any object, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseReference(ref_ptr: *mut vx_reference) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(ref_ptr) }
}

/// Names an object in log messages. NULL removes the name, and one of `VX_MAX_REFERENCE_NAME` bytes or more is cut.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetReferenceName(reference: vx_reference, name: *const vx_char) -> vx_status {
    status(reference, |object| {
        // SAFETY: the contract of the entry point.
        object.header().set_name(unsafe { text("name", name) }.unwrap_or_default());
        Ok(())
    })
}
