//! Nodes, and the targets that they run on.

use std::ffi::{CStr, c_void};

use crate::abi::amd;
use crate::abi::boundary::*;
use crate::abi::khr::opencl;
use crate::graph::{Settings, Target};
use crate::object::Reference;
use crate::types::c::*;
use crate::types::{Result, ensure};

/// Adds a node with no parameters set.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateGenericNode(graph: vx_graph, kernel: vx_kernel) -> vx_node {
    create(graph, |graph| graph.add_node(resolve_in(graph.header().context(), kernel)?, Vec::new()))
}

/// Reads one of `vx_node_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryNode(
    node: vx_node,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    if amd::owns(attribute) {
        return status(node, |node| amd::graph::query_node(&node, attribute, out));
    }
    status(node, |node| {
        if opencl::is_asked(attribute, &out, &[VX_NODE_CL_COMMAND_QUEUE]) {
            return opencl::query(node.header().context(), attribute, out);
        }
        if attribute == VX_NODE_STATE.raw() {
            return out.put(node.state());
        }
        match self::attribute(attribute)? {
            VX_NODE_STATUS => out.put(node.outcome.lock().0),
            VX_NODE_PERFORMANCE => out.put(node.outcome.lock().1),
            VX_NODE_BORDER => out.put(node.border()),
            VX_NODE_LOCAL_DATA_PTR => out.put(node.local_data().0),
            VX_NODE_LOCAL_DATA_SIZE => out.put(node.local_data().1),
            VX_NODE_PARAMETERS => out.put(node.kernel.params().len() as vx_uint32),
            VX_NODE_IS_REPLICATED => out.put(vx_bool::from(node.replicated().is_some())),
            VX_NODE_REPLICATE_FLAGS => {
                let flags = node.replicated().unwrap_or_else(|| vec![false; node.kernel.params().len()]);
                out.put_all(&flags.into_iter().map(vx_bool::from).collect::<Vec<_>>())
            }
            VX_NODE_VALID_RECT_RESET => out.put(vx_bool::from(node.resets_valid_region())),
        }
    })
}

/// Sets `VX_NODE_BORDER`, or, from a user kernel's initializer or deinitializer, the node's local data.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetNodeAttribute(
    node: vx_node,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    if amd::owns(attribute) {
        return status(node, |node| amd::graph::set_node(&node, attribute, &value));
    }
    status(node, |node| match self::attribute(attribute)? {
        VX_NODE_BORDER => node.set_border(value.get()?),
        VX_NODE_LOCAL_DATA_PTR => node.set_local_data(Some(value.get()?), None),
        VX_NODE_LOCAL_DATA_SIZE => node.set_local_data(None, Some(value.get()?)),
        other => Err(read_only(other)),
    })
}

/// Releases a node and sets the handle to NULL. The node stays in its graph.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseNode(node: *mut vx_node) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(node) }
}

/// Takes a node out of its graph, releases it and sets the handle to NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxRemoveNode(node: *mut vx_node) -> vx_status {
    // SAFETY: the contract of the entry point.
    let handle = unsafe { read("node", node) }.unwrap_or(std::ptr::null_mut());
    status(handle, |removed| {
        removed.graph.upgrade().inspect(|graph| graph.remove_node(&removed));
        // SAFETY: the contract of the entry point.
        unsafe { release(node) };
        Ok(())
    })
}

/// Calls `callback` each time the node has run, before any node that reads its outputs. NULL clears it.
#[unsafe(no_mangle)]
pub extern "C" fn vxAssignNodeCallback(node: vx_node, callback: vx_nodecomplete_f) -> vx_status {
    status(node, |node| node.set_callback(callback))
}

/// The node's callback, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn vxRetrieveNodeCallback(node: vx_node) -> vx_nodecomplete_f {
    fallback(node, None, |node| Ok(node.callback()))
}

unsafe fn target_name<'a>(target: vx_enum, name: *const vx_char) -> Result<&'a CStr> {
    // SAFETY: the contract of the entry point.
    if target == VX_TARGET_STRING.raw() { unsafe { text("target_string", name) } } else { Ok(c"") }
}

/// Chooses where a node runs: `VX_TARGET_ANY`, or `VX_TARGET_STRING` with "any", "cpu" or "gpu".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetNodeTarget(
    node: vx_node,
    target_enum: vx_enum,
    target_string: *const vx_char,
) -> vx_status {
    status(node, |node| {
        // SAFETY: the contract of the entry point.
        Target::parse(target_enum, unsafe { target_name(target_enum, target_string)? })
            .map(|target| node.set_target(target))
    })
}

/// Chooses where `vxu` calls run, with the names of `vxSetNodeTarget`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetImmediateModeTarget(
    context: vx_context,
    target_enum: vx_enum,
    target_string: *const vx_char,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let target = Target::parse(target_enum, unsafe { target_name(target_enum, target_string)? })?;
        Settings::of(&context).targets.lock().immediate = target;
        Ok(())
    })
}

/// Makes a node run once for each item of the pyramids or object arrays whose first items are the flagged arguments.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReplicateNode(
    graph: vx_graph,
    first_node: vx_node,
    replicate: *mut vx_bool,
    number_of_parameters: vx_uint32,
) -> vx_status {
    status(graph, |graph| {
        let node = resolve_in(graph.header().context(), first_node)?;
        ensure!(graph.owns(&node), VX_FAILURE, "{node} belongs to another graph");
        let count = node.kernel.params().len();
        ensure!(
            number_of_parameters as usize == count,
            VX_ERROR_INVALID_PARAMETERS,
            "number_of_parameters is {number_of_parameters}; {node} has {count}"
        );
        // SAFETY: the contract of the entry point.
        let flags = unsafe { slice("replicate", replicate, count)? };
        node.replicate(&flags.iter().map(|&flag| flag != 0).collect::<Vec<_>>())
    })
}
