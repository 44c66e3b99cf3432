//! Delays: the last few values of a data object.

use std::ffi::c_void;

use crate::abi::boundary::{self, *};
use crate::object::{Delay, Reference};
use crate::types::c::*;
use crate::types::ensure;

/// Creates a ring of `num_slots` objects that are described as `exemplar` is. Its contents are not copied.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateDelay(context: vx_context, exemplar: vx_reference, num_slots: vx_size) -> vx_delay {
    create(context, |context| {
        Ok(Delay::new(&context, resolve_data(&context, exemplar)?.lookalikes(&context, num_slots, None)?))
    })
}

/// Gives up one count of a delay, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseDelay(delay: *mut vx_delay) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(delay) }
}

/// Reads an attribute from `vx_delay_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryDelay(
    delay: vx_delay,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(delay, |delay| match boundary::attribute(attribute)? {
        VX_DELAY_TYPE => out.put(delay.slot(0).header().kind),
        VX_DELAY_SLOTS => out.put(delay.slots()),
    })
}

/// The object in a slot, without a count: 0 is the present, -1 one step in the past, and so on.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetReferenceFromDelay(delay: vx_delay, index: vx_int32) -> vx_reference {
    lend(delay, |delay| {
        let age = index.unsigned_abs() as usize;
        ensure!(
            index <= 0 && age < delay.slots(),
            VX_ERROR_INVALID_PARAMETERS,
            "the index is {index}; it must be {} to 0",
            1 - delay.slots() as isize
        );
        Ok(delay.slot(age).clone())
    })
}

/// Moves every object one slot into the past, and the oldest to slot 0. Nodes keep their slots, not their objects.
#[unsafe(no_mangle)]
pub extern "C" fn vxAgeDelay(delay: vx_delay) -> vx_status {
    status(delay, |delay| {
        delay.age();
        Ok(())
    })
}
