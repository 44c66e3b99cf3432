//! For Rust callers such as the tests: what the C interface keeps to itself.

use super::boundary::resolve;
pub use crate::cpu::Tuning;
use crate::graph::Settings;
pub use crate::graph::Target;
use crate::types::Result;
use crate::types::c::{vx_context, vx_graph};

/// Overrides the environment's settings for the plans that this context compiles from now on.
pub fn tune(context: vx_context, tuning: Tuning) -> Result<()> {
    *Settings::of(&*resolve(context)?).tuning.lock() = tuning;
    Ok(())
}

/// The plan of a verified graph, as `FERROVX_DUMP` writes it.
pub fn plan(graph: vx_graph) -> Option<String> {
    resolve(graph).ok()?.plan_text()
}

/// Overrides `FERROVX_TARGET` for the plans that this context compiles from now on.
pub fn aim(context: vx_context, target: Target) -> Result<()> {
    Settings::of(&*resolve(context)?).targets.lock().default = target;
    Ok(())
}
