//! What the parameters of graphs and kernels are, and the objects that are listed for queues.

use std::ptr::null_mut;

use super::queues::objects;
use crate::abi::api::parameter::{direction_code, state_code};
use crate::abi::boundary::*;
use crate::graph::Graph;
use crate::object::Reference;
use crate::types::c::*;
use crate::types::{Result, ensure};

fn check_verified(graph: &Graph) -> Result<()> {
    ensure!(graph.is_verified(), VX_ERROR_INVALID_GRAPH, "it is not verified");
    Ok(())
}

/// Answers with a list, in an array that must have just its length.
unsafe fn give<T: Copy>(array: *mut T, length: vx_uint32, values: &[T]) -> Result<()> {
    let needed = values.len();
    ensure!(
        length as usize == needed,
        VX_ERROR_INVALID_PARAMETERS,
        "the array has {length} entries; it must have {needed}"
    );
    // SAFETY: the contract of the entry point.
    unsafe { Outgoing::new(array.cast(), size_of_val(values)) }.put_all(values)
}

/// Gives a count of each object that is listed for a parameter of a verified graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetGraphParameterRefsList(
    graph: vx_graph,
    param: vx_uint32,
    ref_list_size: vx_uint32,
    refs_list: *mut vx_reference,
) -> vx_status {
    status(graph, |graph| {
        let listed = check_verified(&graph).and_then(|()| graph.listed(param as usize))?;
        let handles: Vec<_> = listed.iter().map(|data| data.header().handle.as_ptr()).collect();
        // SAFETY: the contract of the entry point.
        unsafe { give(refs_list, ref_list_size, &handles) }?;
        listed.iter().for_each(|data| data.header().handle.retain());
        Ok(())
    })
}

/// Lists more objects for a queue of a verified graph: all of them, or none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAddReferencesToGraphParameterList(
    graph: vx_graph,
    graph_parameter_index: vx_uint32,
    number_to_add: vx_uint32,
    new_references: *const vx_reference,
) -> vx_status {
    status(graph, |graph| {
        check_verified(&graph)?;
        // SAFETY: the contract of the entry point.
        let objects = unsafe { objects(&graph, ("new_references", new_references, number_to_add)) }?;
        graph.extend_listed(graph_parameter_index as usize, objects)
    })
}

/// Describes all parameters of a verified graph. One that any node writes without reading is an output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetGraphParameterConfig(
    graph: vx_graph,
    num_params: vx_uint32,
    parameter_config: *mut vx_graph_parameter_config_t,
) -> vx_status {
    status(graph, |graph| {
        check_verified(&graph)?;
        let describe = |index| {
            let (param, role) =
                (graph.parameter(index).and_then(|(node, at)| node.kernel.param(at))?, graph.role(index)?);
            Ok(vx_graph_parameter_config_t {
                index: index as vx_uint32,
                r#type: role.as_ref().map_or(param.kind, |role| role.pattern.header().kind.raw()),
                direction: direction_code(role.map_or(param.direction, |role| role.direction)),
                state: state_code(&param),
                refs_list_size: graph.listed(index)?.len() as vx_uint32,
            })
        };
        let configs: Vec<_> = (0..graph.parameter_count()).map(describe).collect::<Result<_>>()?;
        // SAFETY: the contract of the entry point.
        unsafe { give(parameter_config, num_params, &configs) }
    })
}

/// Describes all parameters of a finalized kernel. None has a meta format.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetKernelParameterConfig(
    kernel: vx_kernel,
    num_params: vx_uint32,
    parameter_config: *mut vx_kernel_parameter_config_t,
) -> vx_status {
    status(kernel, |kernel| {
        ensure!(kernel.is_finalized(), VX_ERROR_INVALID_REFERENCE, "{kernel} is not finalized");
        let configs = (0..).zip(kernel.params()).map(|(index, param)| vx_kernel_parameter_config_t {
            index,
            r#type: param.kind,
            direction: direction_code(param.direction),
            state: state_code(param),
            meta: null_mut(),
        });
        // SAFETY: the contract of the entry point.
        unsafe { give(parameter_config, num_params, &configs.collect::<Vec<_>>()) }
    })
}
