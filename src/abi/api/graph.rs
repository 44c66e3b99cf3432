//! Graphs: their life cycle, their runs and their parameters.

use std::ffi::c_void;

use super::parameter::argument;
use crate::abi::amd;
use crate::abi::boundary::*;
use crate::abi::khr::pipelining::attributes as pipelining;
use crate::graph::{Graph, Parameter};
use crate::object::Reference;
use crate::types::c::*;

/// Creates an empty graph.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateGraph(context: vx_context) -> vx_graph {
    create(context, |context| Ok(Graph::new(&context)))
}

/// Releases a graph and sets the handle to NULL. The last release waits for scheduled runs, and releases the
/// nodes that the application has not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseGraph(graph: *mut vx_graph) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(graph) }
}

/// Checks a graph and compiles it. On failure, the log names the node, the parameter and the cause.
#[unsafe(no_mangle)]
pub extern "C" fn vxVerifyGraph(graph: vx_graph) -> vx_status {
    status(graph, |graph| graph.verify())
}

/// Runs a graph and returns when it has finished. It verifies the graph first if that is needed.
#[unsafe(no_mangle)]
pub extern "C" fn vxProcessGraph(graph: vx_graph) -> vx_status {
    status(graph, |graph| graph.process())
}

/// Starts a run in the background, after those that are already scheduled.
#[unsafe(no_mangle)]
pub extern "C" fn vxScheduleGraph(graph: vx_graph) -> vx_status {
    status(graph, |graph| graph.schedule())
}

/// Waits for all scheduled runs, and returns the first failure among them.
#[unsafe(no_mangle)]
pub extern "C" fn vxWaitGraph(graph: vx_graph) -> vx_status {
    status(graph, |graph| graph.wait())
}

/// Reads one of `vx_graph_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryGraph(
    graph: vx_graph,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(graph, |graph| {
        if amd::owns(attribute) {
            // SAFETY: the contract of the entry point.
            return unsafe { amd::graph::query(&graph, attribute, ptr, size) };
        }
        if attribute == VX_GRAPH_ATTRIBUTE_STATUS {
            let abandoned = graph.phase() == VX_GRAPH_STATE_ABANDONED;
            return out.put(if abandoned { VX_ERROR_GRAPH_ABANDONED } else { VX_SUCCESS }.raw());
        }
        if let Some(attribute) = CEnum::from_raw(attribute) {
            return pipelining::query_graph(&graph, attribute, out);
        }
        match self::attribute(attribute)? {
            VX_GRAPH_NUMNODES => out.put(graph.node_count() as vx_uint32),
            VX_GRAPH_NUMPARAMETERS => out.put(graph.parameter_count() as vx_uint32),
            VX_GRAPH_PERFORMANCE => out.put(graph.performance()),
            VX_GRAPH_STATE => out.put(graph.phase().raw()),
        }
    })
}

/// Sets an attribute of a graph. Only those of extensions can be set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetGraphAttribute(
    graph: vx_graph,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(graph, |graph| match CEnum::from_raw(attribute) {
        Some(attribute) => pipelining::set_graph(&graph, attribute, &value),
        None if amd::owns(attribute) => amd::graph::set(&graph, attribute, &value),
        None => Err(read_only(self::attribute::<vx_graph_attribute_e>(attribute)?)),
    })
}

/// Makes a parameter of one of the graph's nodes the graph's next parameter.
#[unsafe(no_mangle)]
pub extern "C" fn vxAddParameterToGraph(graph: vx_graph, parameter: vx_parameter) -> vx_status {
    status(graph, |graph| graph.add_parameter(&*resolve_in(graph.header().context(), parameter)?))
}

/// Sets a graph parameter, on its node and on the nodes that are connected to it. An object with the description of
/// the previous one keeps the graph verified.
#[unsafe(no_mangle)]
pub extern "C" fn vxSetGraphParameterByIndex(
    graph: vx_graph,
    index: vx_uint32,
    value: vx_reference,
) -> vx_status {
    status(graph, |graph| graph.set_parameter(index as usize, argument(graph.header().context(), value)?))
}

/// Gives the node parameter behind a graph parameter.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetGraphParameterByIndex(graph: vx_graph, index: vx_uint32) -> vx_parameter {
    create(graph, |graph| {
        graph.parameter(index as usize).and_then(|(node, index)| Parameter::of_node(&node, index))
    })
}

/// Whether the graph can run without being verified again.
#[unsafe(no_mangle)]
pub extern "C" fn vxIsGraphVerified(graph: vx_graph) -> vx_bool {
    fallback(graph, false, |graph| Ok(graph.is_verified())).into()
}

/// Ages a delay after each run of the graph that completes or is abandoned by a callback.
#[unsafe(no_mangle)]
pub extern "C" fn vxRegisterAutoAging(graph: vx_graph, delay: vx_delay) -> vx_status {
    status(graph, |graph| resolve_in(graph.header().context(), delay).map(|delay| graph.auto_age(delay)))
}
