//! Events, in the queue of a context or of one graph.

use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::boundary::*;
use crate::graph::{Event, EventQueue, Graph, Node, Topic};
use crate::object::{Reference, downcast};
use crate::types::c::*;
use crate::types::{Result, bail, error};

fn subscribe(
    subject: Arc<dyn Reference>,
    (kind, param, app_value): (u32, u32, u32),
    is_own_queue: bool,
) -> Result<()> {
    let (kind, handle) = (supported("the type", kind as vx_enum)?, subject.header().handle);
    let (graph, topic) = match (downcast::<Graph>(subject.clone()), downcast::<Node>(subject), kind) {
        (Some(graph), _, VX_EVENT_GRAPH_COMPLETED) => (Some(graph), Topic::Completed),
        (Some(graph), _, VX_EVENT_GRAPH_PARAMETER_CONSUMED) => {
            graph.parameter(param as usize)?;
            (Some(graph), Topic::Consumed(param as usize))
        }
        (_, Some(node), VX_EVENT_NODE_COMPLETED) => (node.graph.upgrade(), Topic::NodeCompleted(handle)),
        (_, Some(node), VX_EVENT_NODE_ERROR) => (node.graph.upgrade(), Topic::NodeFailed(handle)),
        (None, None, _) => bail!(VX_ERROR_INVALID_REFERENCE, "only graphs and nodes have events"),
        _ => bail!(VX_ERROR_NOT_SUPPORTED, "it has no {kind:?}"),
    };
    let graph = graph.ok_or_else(|| error!(VX_ERROR_INVALID_REFERENCE, "its graph is gone"))?;
    graph.subscribe(topic, app_value, is_own_queue)
}

fn to_c(Event { topic, source, status, app_value, timestamp }: Event) -> vx_event_t {
    let graph = source.as_ptr();
    let (kind, event_info) = match topic {
        Topic::Consumed(index) => {
            let graph_parameter_consumed =
                vx_event_graph_parameter_consumed { graph, graph_parameter_index: index as u32 };
            (VX_EVENT_GRAPH_PARAMETER_CONSUMED, vx_event_info_t { graph_parameter_consumed })
        }
        Topic::Completed => (
            VX_EVENT_GRAPH_COMPLETED,
            vx_event_info_t { graph_completed: vx_event_graph_completed { graph } },
        ),
        Topic::NodeCompleted(node) => {
            let node_completed = vx_event_node_completed { graph, node: node.as_ptr() };
            (VX_EVENT_NODE_COMPLETED, vx_event_info_t { node_completed })
        }
        Topic::NodeFailed(node) => {
            let node_error = vx_event_node_error { graph, node: node.as_ptr(), status };
            (VX_EVENT_NODE_ERROR, vx_event_info_t { node_error })
        }
        Topic::User(address) => {
            let user_event_parameter = std::ptr::with_exposed_provenance_mut(address);
            (VX_EVENT_USER, vx_event_info_t { user_event: vx_event_user_event { user_event_parameter } })
        }
    };
    vx_event_t { r#type: kind.raw(), timestamp, app_value, event_info }
}

/// An empty queue is no fault when the caller only looks, so that failure stays out of the log.
unsafe fn receive(
    queue: &EventQueue,
    event: *mut vx_event_t,
    do_not_block: vx_bool,
    result: &mut vx_status_e,
) -> Result<()> {
    // SAFETY: the contract of the entry point.
    let place = unsafe { Place::new("event", event) }
        .map_err(|error| error.with_status(VX_ERROR_INVALID_REFERENCE))?;
    match if do_not_block == 0 { Some(queue.wait()?) } else { queue.poll() } {
        Some(event) => place.set(to_c(event)),
        None => *result = VX_FAILURE,
    }
    Ok(())
}

fn enable(queue: &EventQueue, is_enabled: bool) -> Result<()> {
    queue.is_disabled.store(!is_enabled, Relaxed);
    Ok(())
}

/// Asks, before verification, for a `vx_event_type_e` of a graph or a node in the context's queue. `param` is the
/// index of the graph parameter that is consumed.
#[unsafe(no_mangle)]
pub extern "C" fn vxRegisterEvent(
    reference: vx_reference,
    r#type: vx_uint32,
    param: vx_uint32,
    app_value: vx_uint32,
) -> vx_status {
    status(reference, |subject| subscribe(subject, (r#type, param, app_value), false))
}

/// As `vxRegisterEvent`, for the graph's own queue.
#[unsafe(no_mangle)]
pub extern "C" fn vxRegisterGraphEvent(
    graph_or_node: vx_reference,
    r#type: vx_uint32,
    param: vx_uint32,
    app_value: vx_uint32,
) -> vx_status {
    status(graph_or_node, |subject| subscribe(subject, (r#type, param, app_value), true))
}

/// Takes the oldest event from the context's queue. If there is none and `do_not_block` is true, it gives `VX_FAILURE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxWaitEvent(
    context: vx_context,
    event: *mut vx_event_t,
    do_not_block: vx_bool,
) -> vx_status {
    let mut result = VX_SUCCESS;
    // SAFETY: the contract of the entry point.
    status(context, |context| unsafe { receive(&EventQueue::of(&context), event, do_not_block, &mut result) })
        .min(result.raw())
}

/// As `vxWaitEvent`, for the graph's own queue.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxWaitGraphEvent(
    graph: vx_graph,
    event: *mut vx_event_t,
    do_not_block: vx_bool,
) -> vx_status {
    let mut result = VX_SUCCESS;
    // SAFETY: the contract of the entry point.
    status(graph, |graph| unsafe { receive(&graph.events, event, do_not_block, &mut result) })
        .min(result.raw())
}

/// Lets events into the context's queue, as they are at first.
#[unsafe(no_mangle)]
pub extern "C" fn vxEnableEvents(context: vx_context) -> vx_status {
    status(context, |context| enable(&EventQueue::of(&context), true))
}

/// Keeps new events out of the context's queue. Those that are in it stay.
#[unsafe(no_mangle)]
pub extern "C" fn vxDisableEvents(context: vx_context) -> vx_status {
    status(context, |context| enable(&EventQueue::of(&context), false))
}

/// As `vxEnableEvents`, for the graph's own queue.
#[unsafe(no_mangle)]
pub extern "C" fn vxEnableGraphEvents(graph: vx_graph) -> vx_status {
    status(graph, |graph| enable(&graph.events, true))
}

/// As `vxDisableEvents`, for the graph's own queue.
#[unsafe(no_mangle)]
pub extern "C" fn vxDisableGraphEvents(graph: vx_graph) -> vx_status {
    status(graph, |graph| enable(&graph.events, false))
}

/// Puts a `VX_EVENT_USER` into the context's queue. The library never reads through `parameter`.
#[unsafe(no_mangle)]
pub extern "C" fn vxSendUserEvent(
    context: vx_context,
    app_value: vx_uint32,
    parameter: *const c_void,
) -> vx_status {
    status(context, |context| {
        EventQueue::of(&context).send(context.header().handle, app_value, parameter.expose_provenance())
    })
}

/// As `vxSendUserEvent`, for the graph's own queue.
#[unsafe(no_mangle)]
pub extern "C" fn vxSendUserGraphEvent(
    graph: vx_graph,
    app_value: vx_uint32,
    parameter: *const c_void,
) -> vx_status {
    status(graph, |graph| graph.events.send(graph.header().handle, app_value, parameter.expose_provenance()))
}
