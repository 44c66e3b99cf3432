//! Scalars that hold a string. The caller's memory ends with the terminator, so no more than that is touched.

use std::ffi::c_void;

use crate::abi::boundary::*;
use crate::object::{Data, Region};
use crate::stage::Desc;
use crate::types::c::*;
use crate::types::{ItemType, Result};

pub fn is_string(data: &Data) -> bool {
    matches!(data.desc(), Desc::Scalar(scalar) if scalar.item == ItemType::STRING)
}

/// Copies the characters out, to at most `room` bytes, or in, where a longer string is cut.
///
/// # Safety
/// `characters` is null, or a string to read, or has room for the one that is written.
pub unsafe fn copy(
    scalar: &Data,
    characters: *const c_void,
    room: usize,
    usage: vx_accessor_e,
) -> Result<()> {
    scalar.patch(Region::Whole, usage)?.check_copy()?;
    if usage == VX_WRITE_ONLY {
        // SAFETY: the caller's promise.
        return scalar.set_string(unsafe { text("the string", characters.cast()) }?.to_bytes());
    }
    // SAFETY: the caller's promise.
    unsafe { Outgoing::new(characters.cast_mut(), room) }.put_all(&[scalar.string()?, vec![0]].concat())
}
