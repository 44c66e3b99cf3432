//! The one function of `vx_khr_icd.h` that a client calls without a loader.

use crate::abi::api::vxCreateContext;
use crate::types::c::*;

/// As `vxCreateContext`, since the library is the only platform. `platform` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateContextFromPlatform(platform: vx_platform) -> vx_context {
    let _ = platform;
    vxCreateContext()
}
