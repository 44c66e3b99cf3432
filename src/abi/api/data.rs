//! What the entry points of all data objects share.

use std::ffi::c_void;
use std::sync::Arc;

use crate::abi::amd;
use crate::abi::boundary::*;
use crate::graph::Graph;
use crate::object::{Context, Data, Patch, Placement, Reference, Region, Usage};
use crate::stage::{Desc, Memory};
use crate::types::c::*;
use crate::types::{Result, bail, error};

pub fn real(context: &Arc<Context>, desc: impl Into<Desc>) -> Result<Arc<Data>> {
    Data::create(context, desc.into(), None)
}

pub fn virtual_in(graph: &Graph, desc: impl Into<Desc>) -> Result<Arc<Data>> {
    Data::create(graph.header().context(), desc.into(), Some(&graph.scope))
}

/// A level of a pyramid or an item of an object array.
pub fn item(container: &Data, index: vx_uint32) -> Result<Arc<Data>> {
    let items = container.items();
    items.get(index as usize).cloned().ok_or_else(|| {
        error!(VX_ERROR_INVALID_PARAMETERS, "the index is {index}; it must be below {}", items.len())
    })
}

/// A stride of the caller's. One too large for any memory stays too large.
pub fn stride(bytes: vx_size) -> isize {
    bytes.try_into().unwrap_or(isize::MAX)
}

/// Copies a patch to or from the caller's memory, which is packed past the given strides.
pub unsafe fn copy(patch: &Patch, user_ptr: *const c_void, strides: &[isize]) -> Result<()> {
    not_null("the pointer to the data", user_ptr)?;
    // SAFETY: the contract of the entry point.
    unsafe { patch.copy(&caller_memory(user_ptr, strides, &patch.layout)?) }
}

pub unsafe fn copy_whole(data: &Data, user_ptr: *const c_void, usage: impl Into<Usage>) -> Result<()> {
    let usage = usage.into();
    if !usage.is_shared && amd::string::is_string(data) {
        // SAFETY: the contract of the entry point.
        return unsafe { amd::string::copy(data, user_ptr, VX_MAX_STRING_BUFFER_SIZE_AMD, usage.accessor) };
    }
    // SAFETY: the contract of the entry point.
    unsafe { copy(&data.patch(Region::Whole, usage)?, user_ptr, &[]) }
}

/// Opens a map and gives the caller its identifier and address. The caller's strides follow from the result.
pub unsafe fn map(
    data: &Data,
    patch: Patch,
    flags: vx_bitfield,
    map_id: *mut vx_map_id,
    ptr: *mut *mut c_void,
) -> Result<Memory> {
    let placement = match vx_map_flag_e::from_raw(flags as vx_enum) {
        Some(VX_NOGAP_X) => Placement::WithoutGaps,
        None if flags == 0 => Placement::InPlace,
        None => bail!(VX_ERROR_INVALID_PARAMETERS, "flags is {flags:#x}; it must be 0 or VX_NOGAP_X"),
    };
    // SAFETY: the contract of the entry point.
    let (map_id, ptr) = unsafe { (Place::new("map_id", map_id)?, Place::new("ptr", ptr)?) };
    // SAFETY: the patch is of this object, and neither placement is in the caller's memory.
    let (id, memory) = unsafe { data.map(patch, placement) }?;
    map_id.set(id);
    ptr.set(memory.base.cast());
    Ok(memory)
}
