//! Arrays: lists of numbers or structs.

use std::ffi::c_void;

use super::data::{self, copy, map, real, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::{Reference, Region};
use crate::stage::{ArrayDesc, Layout, Memory};
use crate::types::c::*;

/// Creates an empty array with room for `capacity` items.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateArray(context: vx_context, item_type: vx_enum, capacity: vx_size) -> vx_array {
    create(context, |context| real(&context, ArrayDesc { item: context.item_type(item_type)?, capacity }))
}

/// Creates an array that only the nodes of `graph` can access. Verification decides a type or capacity of 0.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualArray(graph: vx_graph, item_type: vx_enum, capacity: vx_size) -> vx_array {
    create(graph, |graph| {
        virtual_in(&graph, ArrayDesc { item: graph.header().context().open_item_type(item_type)?, capacity })
    })
}

/// Gives up one count of an array, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseArray(arr: *mut vx_array) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(arr) }
}

/// Reads an attribute from `vx_array_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryArray(
    arr: vx_array,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(arr, |arr| query(&arr, attribute, out))
}

/// Appends `count` items that lie `stride` bytes apart, or none if they do not all fit. A stride of 0 repeats one item.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAddArrayItems(
    arr: vx_array,
    count: vx_size,
    ptr: *const c_void,
    stride: vx_size,
) -> vx_status {
    status(arr, |array| {
        let ArrayDesc { item, capacity } = array.described();
        let items = if count == 0 {
            Memory::NULL
        } else {
            not_null("ptr", ptr)?;
            let layout = Layout::grid(item.size, &[count.min(capacity)]);
            match stride {
                0 => Memory::new(ptr.cast_mut().cast(), &[0]),
                _ => caller_memory(ptr, &[data::stride(stride)], &layout)?,
            }
        };
        // SAFETY: the contract of the entry point.
        unsafe { array.append(&items, count) }
    })
}

/// Drops all but the first `new_num_items` items.
#[unsafe(no_mangle)]
pub extern "C" fn vxTruncateArray(arr: vx_array, new_num_items: vx_size) -> vx_status {
    status(arr, |array| array.truncate(new_num_items))
}

/// Copies existing items, up to but without `range_end`, out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyArrayRange(
    array: vx_array,
    range_start: vx_size,
    range_end: vx_size,
    user_stride: vx_size,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(array, |array| {
        let patch = array.patch(Region::Items(range_start..range_end), access(usage, user_mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe { copy(&patch, user_ptr, &[data::stride(user_stride)]) }
    })
}

/// Gives the address and the stride of existing items, up to but without `range_end`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapArrayRange(
    array: vx_array,
    range_start: vx_size,
    range_end: vx_size,
    map_id: *mut vx_map_id,
    stride: *mut vx_size,
    ptr: *mut *mut c_void,
    usage: vx_enum,
    mem_type: vx_enum,
    flags: vx_uint32,
) -> vx_status {
    status(array, |array| {
        let patch = array.patch(Region::Items(range_start..range_end), access(usage, mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe {
            Place::new("stride", stride)?.set(map(&array, patch, flags, map_id, ptr)?.strides[0] as usize)
        };
        Ok(())
    })
}

/// Ends the access that `vxMapArrayRange` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapArrayRange(array: vx_array, map_id: vx_map_id) -> vx_status {
    status(array, |array| array.unmap(map_id))
}
