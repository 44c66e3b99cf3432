//! Access and commit, the forerunners of map and unmap.
//!
//! An access with `*ptr` NULL is a map. Otherwise the contents are shown in the caller's memory at `*ptr`. A commit
//! finds its access by that address.

use std::ffi::c_void;

use crate::abi::api::data;
use crate::abi::boundary::*;
use crate::object::{Data, Placement, Region};
use crate::stage::Memory;
use crate::types::c::*;
use crate::types::{Result, parse_enum};

/// Maps items if `*ptr` is NULL, and otherwise shows them at `*ptr`, `*stride` bytes apart or packed if that is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAccessArrayRange(
    arr: vx_array,
    start: vx_size,
    end: vx_size,
    stride: *mut vx_size,
    ptr: *mut *mut c_void,
    usage: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(arr, |array| unsafe {
        let given = [data::stride(read("stride", stride)?)];
        let strides = || Ok((given != [0]).then_some(given));
        let memory = access(&array, Region::Items(start..end), usage, ptr, strides)?;
        write("stride", stride, memory.strides[0] as usize)
    })
}

/// Ends an access to items. An empty range discards what was written in the caller's memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCommitArrayRange(
    arr: vx_array,
    start: vx_size,
    end: vx_size,
    ptr: *const c_void,
) -> vx_status {
    status(arr, |array| commit(&array, ptr, start < end))
}

/// Maps the bins if `*ptr` is NULL, and otherwise shows them at `*ptr`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAccessDistribution(
    distribution: vx_distribution,
    ptr: *mut *mut c_void,
    usage: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(distribution, |distribution| unsafe { access_whole(&distribution, usage, ptr) })
}

/// Ends an access to the bins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCommitDistribution(
    distribution: vx_distribution,
    ptr: *const c_void,
) -> vx_status {
    status(distribution, |distribution| commit(&distribution, ptr, true))
}

/// Maps the entries if `*ptr` is NULL, and otherwise shows them at `*ptr`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAccessLUT(lut: vx_lut, ptr: *mut *mut c_void, usage: vx_enum) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(lut, |lut| unsafe { access_whole(&lut, usage, ptr) })
}

/// Ends an access to the entries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCommitLUT(lut: vx_lut, ptr: *const c_void) -> vx_status {
    status(lut, |lut| commit(&lut, ptr, true))
}

unsafe fn access_whole(data: &Data, usage: vx_enum, ptr: *mut *mut c_void) -> Result<()> {
    // SAFETY: the contract of the entry point.
    unsafe { access::<0>(data, Region::Whole, usage, ptr, || Ok(None)) }.map(drop)
}

/// `strides` is asked only for memory of the caller's, which is packed if it gives none.
pub(super) unsafe fn access<const N: usize>(
    data: &Data,
    region: Region,
    usage: vx_enum,
    ptr: *mut *mut c_void,
    strides: impl FnOnce() -> Result<Option<[isize; N]>>,
) -> Result<Memory> {
    let patch = data.patch(region, parse_enum::<vx_accessor_e>("usage", usage)?)?;
    // SAFETY: the contract of the entry point.
    let base = unsafe { read("ptr", ptr) }?;
    let placement = if base.is_null() {
        Placement::InPlace
    } else {
        Placement::Caller(caller_memory(
            base,
            strides()?.as_ref().map_or(&[], |strides| strides),
            &patch.layout,
        )?)
    };
    // SAFETY: the contract of the entry point.
    unsafe {
        let (_, memory) = data.map(patch, placement)?;
        write("ptr", ptr, memory.base.cast())?;
        Ok(memory)
    }
}

pub(super) fn commit(data: &Data, ptr: *const c_void, keep: bool) -> Result<()> {
    let id = data.map_at(ptr.addr())?;
    if keep { data.unmap(id) } else { data.abandon(id) }
}
