//! The attributes that the extension adds to graphs and kernels.

use crate::abi::boundary::{Incoming, Outgoing, read_only};
use crate::graph::{Graph, Kernel, Pipeup};
use crate::object::Reference;
use crate::types::c::*;
use crate::types::limits::MAX_PIPELINE_DEPTH;
use crate::types::{Result, ensure};

pub fn query_graph(graph: &Graph, attribute: vx_graph_attribute_pipelining_e, out: Outgoing) -> Result<()> {
    match attribute {
        VX_GRAPH_SCHEDULE_MODE => out.put(graph.schedule_mode()),
        VX_GRAPH_TIMEOUT => out.put(graph.timeout().get()),
        VX_GRAPH_EVENT_TIMEOUT => out.put(graph.events.timeout.get()),
        VX_GRAPH_PIPELINE_DEPTH => out.put(graph.pipeline_depth()),
    }
}

pub fn set_graph(graph: &Graph, attribute: vx_graph_attribute_pipelining_e, value: &Incoming) -> Result<()> {
    match attribute {
        VX_GRAPH_SCHEDULE_MODE => Err(read_only(attribute)),
        VX_GRAPH_TIMEOUT => value.get().map(|limit| graph.timeout().set(limit)),
        VX_GRAPH_EVENT_TIMEOUT => value.get().map(|limit| graph.events.timeout.set(limit)),
        VX_GRAPH_PIPELINE_DEPTH => graph.wish_depth(value.get()?),
    }
}

/// A depth counts the steady call too.
fn calls(pipeup: &mut Pipeup, attribute: vx_kernel_attribute_streaming_e) -> &mut u32 {
    match attribute {
        VX_KERNEL_PIPEUP_OUTPUT_DEPTH => &mut pipeup.outputs,
        VX_KERNEL_PIPEUP_INPUT_DEPTH => &mut pipeup.inputs,
    }
}

/// `VX_KERNEL_USE_OPENCL` has the number of the output depth. In a context from OpenCL, 0 and 1 are its values.
fn may_be_flag(kernel: &Kernel, attribute: vx_kernel_attribute_streaming_e) -> bool {
    attribute.raw() == VX_KERNEL_USE_OPENCL && kernel.header().context().is_from_opencl()
}

pub fn query_kernel(
    kernel: &Kernel,
    attribute: vx_kernel_attribute_streaming_e,
    out: Outgoing,
) -> Result<()> {
    match *calls(&mut kernel.pipeup(), attribute) + 1 {
        1 if may_be_flag(kernel, attribute) => out.put(vx_bool::from(kernel.uses_opencl())),
        depth => out.put(depth),
    }
}

pub fn set_kernel(
    kernel: &Kernel,
    attribute: vx_kernel_attribute_streaming_e,
    value: &Incoming,
) -> Result<()> {
    let (depth, mut pipeup) = (value.get::<u32>()?, kernel.pipeup());
    if depth <= 1 && may_be_flag(kernel, attribute) {
        return kernel.set_uses_opencl(depth == 1);
    }
    ensure!(
        (1..=MAX_PIPELINE_DEPTH).contains(&depth),
        VX_ERROR_INVALID_PARAMETERS,
        "{attribute:?} is {depth}; it must be 1 to {MAX_PIPELINE_DEPTH}"
    );
    *calls(&mut pipeup, attribute) = depth - 1;
    kernel.set_pipeup(pipeup)
}
