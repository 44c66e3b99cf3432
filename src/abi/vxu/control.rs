//! Operations that steer data through a graph.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxCopyNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuCopy(context: vx_context, input: vx_reference, output: vx_reference) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_COPY, &[&input, &output]))
}
