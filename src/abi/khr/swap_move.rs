//! Passing contents from one object to another without copying them.

use crate::abi::boundary::{create, status};
use crate::abi::call::*;
use crate::types::c::*;

/// Exchanges the contents of two objects of one description, neither of them a part of an image or a tensor. It
/// copies nothing unless one is mapped or in the application's memory.
#[unsafe(no_mangle)]
pub extern "C" fn vxSwapNode(graph: vx_graph, first: vx_reference, second: vx_reference) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_SWAP, &[&first, &second]))
}

/// As `vxSwapNode`, where `second` is an output and no node may read `first` afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn vxMoveNode(graph: vx_graph, first: vx_reference, second: vx_reference) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_MOVE, &[&first, &second]))
}

/// Runs `vxSwapNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuSwap(context: vx_context, first: vx_reference, second: vx_reference) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_SWAP, &[&first, &second]))
}

/// Runs `vxMoveNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMove(context: vx_context, first: vx_reference, second: vx_reference) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_MOVE, &[&first, &second]))
}
