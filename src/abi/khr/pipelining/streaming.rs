//! Graphs that run again and again by themselves.

use crate::abi::boundary::*;
use crate::object::Reference;
use crate::types::c::*;

/// Lets a graph stream. Unless `trigger_node` is NULL, a frame starts only when that node has done the one before.
#[unsafe(no_mangle)]
pub extern "C" fn vxEnableGraphStreaming(graph: vx_graph, trigger_node: vx_node) -> vx_status {
    status(graph, |graph| {
        let trigger = (!trigger_node.is_null()).then(|| resolve_in(graph.header().context(), trigger_node));
        graph.enable_streaming(trigger.transpose()?)
    })
}

/// Runs a verified graph in the background, until it is stopped or a frame fails.
#[unsafe(no_mangle)]
pub extern "C" fn vxStartGraphStreaming(graph: vx_graph) -> vx_status {
    status(graph, |graph| graph.start_streaming())
}

/// Starts no more frames, waits for those in flight, and returns the failure that had ended the stream, if any. A
/// node of the graph may call it too, and then it does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn vxStopGraphStreaming(graph: vx_graph) -> vx_status {
    status(graph, |graph| graph.stop_streaming())
}
