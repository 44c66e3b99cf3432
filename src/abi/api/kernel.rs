//! Kernels.

use std::sync::Arc;

use crate::abi::boundary::Outgoing;
use crate::object::Context;
use crate::types::c::vx_context_attribute_e;
use crate::types::{Result, bail};

pub(super) fn query_catalog(_: &Arc<Context>, attribute: vx_context_attribute_e, _: Outgoing) -> Result<()> {
    bail!(VX_ERROR_NOT_SUPPORTED, "{attribute:?} needs a catalog of kernels")
}
