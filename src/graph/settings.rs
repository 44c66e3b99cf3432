//! Where and how a context's graphs run.

use std::ffi::CStr;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::cpu::{Lease, Tuning};
use crate::object::{Attachment, Context};
use crate::types::c::*;
use crate::types::{Result, bail};

#[derive(Default)]
pub struct Settings {
    /// Applies to the plans that are compiled from now on.
    pub tuning: Mutex<Tuning>,
    _workers: Lease,
}

impl Attachment for Settings {
    fn detach(&self, _: &Arc<Context>) {}
}

impl Settings {
    pub fn of(context: &Context) -> Arc<Self> {
        context.attachment(Self::default)
    }
}

/// Passes if this names a target that kernels can run on. `name` counts only with `VX_TARGET_STRING`.
pub fn check_target(target: vx_enum, name: &CStr) -> Result<()> {
    let known = ["any", "cpu"].iter().any(|known| name.to_bytes().eq_ignore_ascii_case(known.as_bytes()));
    match vx_target_e::from_raw(target) {
        Some(VX_TARGET_ANY) => Ok(()),
        Some(VX_TARGET_STRING) if known => Ok(()),
        Some(VX_TARGET_STRING) => {
            bail!(VX_ERROR_NOT_SUPPORTED, r#"the target is {name:?}; it must be "any" or "cpu""#)
        }
        _ => bail!(
            VX_ERROR_NOT_SUPPORTED,
            "the target is {target:#x}; it must be VX_TARGET_ANY or VX_TARGET_STRING"
        ),
    }
}
