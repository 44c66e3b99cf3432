//! Remap tables: for each pixel of a destination, a position in a source.

use std::ffi::c_void;

use super::data::{copy, map, real, stride, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::{Data, Patch, Region, Usage};
use crate::stage::RemapDesc;
use crate::types::c::*;
use crate::types::{Rect, Result, ensure};

/// Creates a table in which every position is (0, 0).
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateRemap(
    context: vx_context,
    src_width: vx_uint32,
    src_height: vx_uint32,
    dst_width: vx_uint32,
    dst_height: vx_uint32,
) -> vx_remap {
    let desc = RemapDesc {
        source_width: src_width,
        source_height: src_height,
        width: dst_width,
        height: dst_height,
    };
    create(context, |context| real(&context, desc))
}

/// Creates a table that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualRemap(
    graph: vx_graph,
    src_width: vx_uint32,
    src_height: vx_uint32,
    dst_width: vx_uint32,
    dst_height: vx_uint32,
) -> vx_remap {
    let desc = RemapDesc {
        source_width: src_width,
        source_height: src_height,
        width: dst_width,
        height: dst_height,
    };
    create(graph, |graph| virtual_in(&graph, desc))
}

/// Gives up one count of a remap table, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseRemap(table: *mut vx_remap) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(table) }
}

/// Reads an attribute from `vx_remap_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryRemap(
    table: vx_remap,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(table, |table| query(&table, attribute, out))
}

/// Copies the `vx_coordinates2df_t` of a rectangle of the destination out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyRemapPatch(
    remap: vx_remap,
    rect: *const vx_rectangle_t,
    user_stride_y: vx_size,
    user_ptr: *mut c_void,
    user_coordinate_type: vx_enum,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    let strides = [size_of::<vx_coordinates2df_t>(), user_stride_y].map(stride);
    // SAFETY: the contract of the entry point.
    status(remap, |remap| unsafe {
        let patch =
            positions(&remap, read("rect", rect)?, user_coordinate_type, access(usage, user_mem_type)?)?;
        copy(&patch, user_ptr, &strides)
    })
}

/// Gives the address of the `vx_coordinates2df_t` of a rectangle of the destination, and the bytes between its rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapRemapPatch(
    remap: vx_remap,
    rect: *const vx_rectangle_t,
    map_id: *mut vx_map_id,
    stride_y: *mut vx_size,
    ptr: *mut *mut c_void,
    coordinate_type: vx_enum,
    usage: vx_enum,
    mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(remap, |remap| unsafe {
        let patch = positions(&remap, read("rect", rect)?, coordinate_type, access(usage, mem_type)?)?;
        Place::new("stride_y", stride_y)?.set(map(&remap, patch, 0, map_id, ptr)?.strides[1] as usize);
        Ok(())
    })
}

/// Ends the access that `vxMapRemapPatch` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapRemapPatch(remap: vx_remap, map_id: vx_map_id) -> vx_status {
    status(remap, |remap| remap.unmap(map_id))
}

fn positions(remap: &Data, rect: Rect, coordinate_type: vx_enum, usage: Usage) -> Result<Patch<'_>> {
    ensure!(
        coordinate_type == VX_TYPE_COORDINATES2DF.raw(),
        VX_ERROR_INVALID_PARAMETERS,
        "the coordinate type is {coordinate_type:#x}; it must be VX_TYPE_COORDINATES2DF"
    );
    remap.patch(Region::Plane(0, rect), usage)
}
