//! The queues of graph parameters.

use std::sync::Arc;

use crate::abi::boundary::*;
use crate::graph::Graph;
use crate::object::{Data, Reference};
use crate::types::c::*;
use crate::types::{Result, ensure, parse_enum};

/// Resolves a list of data objects, which is not empty.
pub(super) unsafe fn objects<C: FromIterator<Arc<Data>>>(
    graph: &Graph,
    (what, list, count): (&str, *const vx_reference, vx_uint32),
) -> Result<C> {
    ensure!(count > 0, VX_ERROR_INVALID_PARAMETERS, "{what} is empty");
    // SAFETY: the contract of the entry point.
    let handles = unsafe { slice(what, list, count as usize) }?;
    handles.iter().map(|&handle| resolve_data(graph.header().context(), handle)).collect()
}

/// Gives queues to parameters of a graph that is not verified yet. An entry whose parameter does not exist makes
/// it, where a node has the entry's first object. The other parameters stay, without queues.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetGraphScheduleConfig(
    graph: vx_graph,
    graph_schedule_mode: vx_enum,
    graph_parameters_list_size: vx_uint32,
    graph_parameters_queue_params_list: *const vx_graph_parameter_queue_params_t,
) -> vx_status {
    status(graph, |graph| {
        let entries = match graph_parameters_list_size as usize {
            0 => &[],
            // SAFETY: the contract of the entry point.
            count => unsafe { slice("the list of queues", graph_parameters_queue_params_list, count) }?,
        };
        let list = |entry: &vx_graph_parameter_queue_params_t| {
            // SAFETY: the contract of the entry point.
            let objects = unsafe { objects(&graph, ("refs_list", entry.refs_list, entry.refs_list_size)) }?;
            Ok((entry.graph_parameter_index as usize, objects))
        };
        graph.configure(
            parse_enum("the mode", graph_schedule_mode)?,
            entries.iter().map(list).collect::<Result<_>>()?,
        )
    })
}

/// Hands objects to the graph until they are dequeued: all of them, or none. Each must be described as the listed
/// ones are. One that is written cannot be in any queue a second time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGraphParameterEnqueueReadyRef(
    graph: vx_graph,
    graph_parameter_index: vx_uint32,
    refs: *const vx_reference,
    num_refs: vx_uint32,
) -> vx_status {
    status(graph, |graph| {
        // SAFETY: the contract of the entry point.
        graph.enqueue(graph_parameter_index as usize, unsafe { objects(&graph, ("refs", refs, num_refs)) }?)
    })
}

/// Waits until the graph has finished with an object, and gives up to `max_refs` of them, oldest first and without
/// a count. The objects of a frame that failed come back too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGraphParameterDequeueDoneRef(
    graph: vx_graph,
    graph_parameter_index: vx_uint32,
    refs: *mut vx_reference,
    max_refs: vx_uint32,
    num_refs: *mut vx_uint32,
) -> vx_status {
    status(graph, |graph| {
        not_null("refs", refs)?;
        ensure!(max_refs > 0, VX_ERROR_INVALID_PARAMETERS, "max_refs is 0");
        // SAFETY: the contract of the entry point.
        unsafe {
            write("num_refs", num_refs, 0)?;
            let receive =
                |number, data: &Data| refs.add(number).write_unaligned(data.header().handle.as_ptr());
            let count = graph.dequeue(graph_parameter_index as usize, max_refs as usize, receive)?;
            write("num_refs", num_refs, count as vx_uint32)
        }
    })
}

/// Tells how many objects can be dequeued without waiting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGraphParameterCheckDoneRef(
    graph: vx_graph,
    graph_parameter_index: vx_uint32,
    num_refs: *mut vx_uint32,
) -> vx_status {
    status(graph, |graph| {
        let count = graph.done_count(graph_parameter_index as usize)?;
        // SAFETY: the contract of the entry point.
        unsafe { write("num_refs", num_refs, count as vx_uint32) }
    })
}
