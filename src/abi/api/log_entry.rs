//! `vxAddLogEntry`, the one variadic function of OpenVX.
//!
//! Stable Rust cannot define a variadic function, and a cdylib does not export symbols compiled from C. So
//! the export is a bare jump that leaves every argument in place for `log_entry.c`, which formats the
//! message and calls back.

use std::arch::naked_asm;
use std::ffi::{CStr, c_char};

use super::log;
use crate::types::c::{vx_reference, vx_status};

unsafe extern "C" {
    /// Only ever jumped to, so its parameters are left out.
    fn ferrovx_log_formatted();
}

#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn vxAddLogEntry() {
    #[cfg(target_arch = "x86_64")]
    naked_asm!("jmp {}", sym ferrovx_log_formatted);
    #[cfg(target_arch = "aarch64")]
    naked_asm!("b {}", sym ferrovx_log_formatted);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn ferrovx_log_text(reference: vx_reference, status: vx_status, text: *const c_char) {
    // SAFETY: the only caller is the C shim, which passes the terminated buffer that it has just filled.
    log::add_entry(reference, status, unsafe { CStr::from_ptr(text) });
}
