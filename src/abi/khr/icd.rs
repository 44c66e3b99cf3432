//! The functions of `vx_khr_icd.h`, for a process in which this library is the only platform.

use std::ffi::c_void;

use crate::abi::api::{vxCreateContext, vxQueryContext, vxReleaseContext};
use crate::types::c::*;

/// Only its address counts.
static PLATFORM: u8 = 0;

fn own_platform() -> vx_platform {
    (&raw const PLATFORM).cast_mut().cast()
}

/// Lists the one platform. With a capacity of 0 or a NULL list, it only counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxIcdGetPlatforms(
    capacity: vx_size,
    platform: *mut vx_platform,
    pNumItems: *mut vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe {
        platform.as_mut().filter(|_| capacity > 0).into_iter().for_each(|first| *first = own_platform());
        pNumItems.as_mut().into_iter().for_each(|count| *count = 1);
    }
    VX_SUCCESS.raw()
}

/// Reads the vendor, the version, the name or the extensions, under their attributes of a context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryPlatform(
    platform: vx_platform,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    match CEnum::from_raw(attribute) {
        _ if platform != own_platform() => VX_ERROR_INVALID_REFERENCE.raw(),
        Some(
            VX_CONTEXT_VENDOR_ID
            | VX_CONTEXT_VERSION
            | VX_CONTEXT_IMPLEMENTATION
            | VX_CONTEXT_EXTENSIONS_SIZE
            | VX_CONTEXT_EXTENSIONS,
        ) => {
            let mut context = vxCreateContext();
            // SAFETY: the contract of the entry point, and the handle is a local.
            unsafe { vxQueryContext(context, attribute, ptr, size).min(vxReleaseContext(&mut context)) }
        }
        _ => VX_ERROR_NOT_SUPPORTED.raw(),
    }
}

/// As `vxCreateContext`, since the library is the only platform. `platform` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateContextFromPlatform(platform: vx_platform) -> vx_context {
    let _ = platform;
    vxCreateContext()
}
