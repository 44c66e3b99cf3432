//! Lookup tables.

use std::ffi::c_void;

use super::data::{copy_whole, map, real, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::{Reference, Region};
use crate::stage::LutDesc;
use crate::types::c::*;

/// Creates a table of `count` zeros. In a table of `VX_TYPE_INT16`, the entry for 0 is the middle one.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateLUT(context: vx_context, data_type: vx_enum, count: vx_size) -> vx_lut {
    create(context, |context| real(&context, LutDesc { item: context.item_type(data_type)?, count }))
}

/// Creates a table that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualLUT(graph: vx_graph, data_type: vx_enum, count: vx_size) -> vx_lut {
    create(graph, |graph| {
        virtual_in(&graph, LutDesc { item: graph.header().context().open_item_type(data_type)?, count })
    })
}

/// Gives up one count of a table, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseLUT(lut: *mut vx_lut) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(lut) }
}

/// Reads an attribute from `vx_lut_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryLUT(
    lut: vx_lut,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(lut, |lut| query(&lut, attribute, out))
}

/// Copies all entries out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyLUT(
    lut: vx_lut,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(lut, |lut| unsafe { copy_whole(&lut, user_ptr, access(usage, user_mem_type)?) })
}

/// Gives the address of all entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapLUT(
    lut: vx_lut,
    map_id: *mut vx_map_id,
    ptr: *mut *mut c_void,
    usage: vx_enum,
    mem_type: vx_enum,
    flags: vx_bitfield,
) -> vx_status {
    status(lut, |lut| {
        let patch = lut.patch(Region::Whole, access(usage, mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe { map(&lut, patch, flags, map_id, ptr) }.map(drop)
    })
}

/// Ends the access that `vxMapLUT` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapLUT(lut: vx_lut, map_id: vx_map_id) -> vx_status {
    status(lut, |lut| lut.unmap(map_id))
}
