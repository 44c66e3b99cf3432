//! Where and how a context's graphs run.

use std::ffi::CStr;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

use super::vendor::Affinity;
use crate::cpu::{Lease, Tuning};
use crate::object::{Attachment, Context};
use crate::types::c::*;
use crate::types::diagnostics::setting;
use crate::types::{Result, bail};

#[derive(Default)]
pub struct Settings {
    /// Applies to the plans that are compiled from now on.
    pub tuning: Mutex<Tuning>,
    pub targets: Mutex<Targets>,
    /// For new graphs.
    pub affinity: Mutex<Affinity>,
    /// Of the OpenCL queues that graphs share with the application.
    pub queue_properties: Mutex<u64>,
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

/// Where a node is to run.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub enum Target {
    /// For a node: wherever the context says. For a context: wherever the graph proves faster.
    #[default]
    Any,
    Cpu,
    /// Verification fails without a GPU.
    Gpu,
    GpuIfAny,
    /// For a plan that only shows which kernels a GPU would need.
    GpuUnopened,
}

impl Target {
    /// The arguments of `vxSetNodeTarget`. `name` counts only with `VX_TARGET_STRING`.
    pub fn parse(target: vx_enum, name: &CStr) -> Result<Self> {
        Ok(match (vx_target_e::from_raw(target), &name.to_bytes().to_ascii_lowercase()[..]) {
            (Some(VX_TARGET_ANY), _) | (Some(VX_TARGET_STRING), b"any") => Self::Any,
            (Some(VX_TARGET_STRING), b"cpu") => Self::Cpu,
            (Some(VX_TARGET_STRING), b"gpu") => Self::Gpu,
            (Some(VX_TARGET_STRING), _) => {
                bail!(VX_ERROR_NOT_SUPPORTED, r#"the target is {name:?}; it must be "any", "cpu" or "gpu""#)
            }
            _ => bail!(
                VX_ERROR_NOT_SUPPORTED,
                "the target is {target:#x}; it must be VX_TARGET_ANY or VX_TARGET_STRING"
            ),
        })
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::Any { other } else { self }
    }
}

#[derive(Clone, Copy)]
pub struct Targets {
    /// For all that names no target.
    pub default: Target,
    /// For `vxu` calls.
    pub immediate: Target,
}

impl Default for Targets {
    fn default() -> Self {
        static DEFAULT: LazyLock<Option<Target>> = LazyLock::new(|| {
            let parse = |text: &str| match &*text.to_lowercase() {
                "auto" => Some(Target::Any),
                "cpu" => Some(Target::Cpu),
                "gpu" => Some(Target::GpuIfAny),
                _ => None,
            };
            ["FERROVX_TARGET", "AGO_DEFAULT_TARGET"]
                .iter()
                .find_map(|name| setting(name, "auto, cpu or gpu", parse))
        });
        Self { default: DEFAULT.unwrap_or_default(), immediate: Target::Any }
    }
}
