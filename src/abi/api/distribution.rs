//! Distributions: the bins of a histogram.

use std::ffi::c_void;

use super::data::{copy_whole, map, real, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::Region;
use crate::stage::DistributionDesc;
use crate::types::c::*;

/// Creates `numBins` empty bins that share the `range` values from `offset` on.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateDistribution(
    context: vx_context,
    numBins: vx_size,
    offset: vx_int32,
    range: vx_uint32,
) -> vx_distribution {
    create(context, |context| real(&context, DistributionDesc { bins: numBins, offset, range }))
}

/// Creates a distribution that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualDistribution(
    graph: vx_graph,
    numBins: vx_size,
    offset: vx_int32,
    range: vx_uint32,
) -> vx_distribution {
    create(graph, |graph| virtual_in(&graph, DistributionDesc { bins: numBins, offset, range }))
}

/// Gives up one count of a distribution, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseDistribution(distribution: *mut vx_distribution) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(distribution) }
}

/// Reads an attribute from `vx_distribution_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryDistribution(
    distribution: vx_distribution,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(distribution, |distribution| query(&distribution, attribute, out))
}

/// Copies the `vx_uint32` counts of all bins out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyDistribution(
    distribution: vx_distribution,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(distribution, |distribution| unsafe {
        copy_whole(&distribution, user_ptr, access(usage, user_mem_type)?)
    })
}

/// Gives the address of the `vx_uint32` counts of all bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapDistribution(
    distribution: vx_distribution,
    map_id: *mut vx_map_id,
    ptr: *mut *mut c_void,
    usage: vx_enum,
    mem_type: vx_enum,
    flags: vx_bitfield,
) -> vx_status {
    status(distribution, |distribution| {
        let patch = distribution.patch(Region::Whole, access(usage, mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe { map(&distribution, patch, flags, map_id, ptr) }.map(drop)
    })
}

/// Ends the access that `vxMapDistribution` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapDistribution(distribution: vx_distribution, map_id: vx_map_id) -> vx_status {
    status(distribution, |distribution| distribution.unmap(map_id))
}
