//! The log of a context.

use std::ffi::CStr;

use crate::abi::boundary::*;
use crate::object::{Context, FIRST_LOG_CALLBACK};
use crate::types::c::*;

/// Sends the context's messages to `callback`, or with NULL to nobody. Unless `reentrant`, threads take turns in it.
/// Without a context, it sets the callback that new contexts start with.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxRegisterLogCallback(
    context: vx_context,
    callback: vx_log_callback_f,
    reentrant: vx_bool,
) {
    let wanted = (callback, reentrant != vx_false_e.raw());
    if context.is_null() {
        return *FIRST_LOG_CALLBACK.lock() = wanted;
    }
    fallback(context, (), |context| {
        *context.log_callback.lock() = wanted;
        Ok(())
    });
}

/// The rest of `vxAddLogEntry`, once the message is formatted. The result of a failed create call is a good subject.
pub(super) fn add_entry(reference: vx_reference, status: vx_status, text: &CStr) {
    if let Some(subject) = lookup(reference)
        && status != VX_SUCCESS.raw()
    {
        Context::of(&subject).log(subject.header().handle, status, &text.to_string_lossy());
    }
}
