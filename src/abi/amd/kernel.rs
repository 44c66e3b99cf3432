//! The attributes that take a user kernel to the GPU.

use std::sync::atomic::Ordering::Relaxed;

use super::graph::graph_of;
use crate::abi::api::parameter::argument;
use crate::abi::boundary::*;
use crate::graph::{Catalog, Kernel};
use crate::object::Reference;
use crate::types::Result;
use crate::types::c::*;

/// `AgoKernelGpuBufferUpdateInfo`.
#[repr(C)]
#[derive(Clone, Copy)]
struct BufferUpdate {
    callback: vx_kernel_f,
    index: vx_uint32,
}

pub fn set(kernel: &Kernel, raw: vx_enum, value: &Incoming) -> Result<()> {
    let attribute = attribute(raw)?;
    kernel.edit_hooks(|hooks| {
        match attribute {
            VX_KERNEL_ATTRIBUTE_AMD_QUERY_TARGET_SUPPORT => hooks.targets = value.get()?,
            VX_KERNEL_ATTRIBUTE_AMD_OPENCL_CODEGEN_CALLBACK => hooks.codegen = value.get()?,
            VX_KERNEL_ATTRIBUTE_AMD_OPENCL_GLOBAL_WORK_UPDATE_CALLBACK => hooks.update_work = value.get()?,
            VX_KERNEL_ATTRIBUTE_AMD_NODE_REGEN_CALLBACK => {
                hooks.regenerate = value.get::<Option<_>>()?.map(|callback| (callback, add_node as _));
            }
            VX_KERNEL_ATTRIBUTE_AMD_GPU_BUFFER_ACCESS_ENABLE => {
                hooks.accesses_buffers = value.get::<vx_bool>()? != 0
            }
            VX_KERNEL_ATTRIBUTE_AMD_GPU_BUFFER_UPDATE_CALLBACK => {
                let BufferUpdate { callback, index } = value.get()?;
                hooks.update_buffer = (callback, index);
            }
        }
        kernel.header().context().has_device_kernels.fetch_or(hooks.may_use_device(), Relaxed);
        Ok(())
    })
}

/// `amd_drama_add_node_f`. The new node takes its border and its target from `node`.
unsafe extern "C" fn add_node(
    node: vx_node,
    kernel: vx_enum,
    parameters: *mut vx_reference,
    count: u32,
) -> vx_status {
    status(node, |node| {
        let context = node.header().context();
        // SAFETY: the contract of the callback.
        let handles = unsafe { slice("parameters", parameters, count as usize) }?;
        let arguments = handles.iter().map(|&handle| argument(context, handle)).collect::<Result<_>>()?;
        let added = graph_of(&node)?.add_node(Catalog::of(context).by_id(context, kernel)?, arguments)?;
        added.set_target(node.target());
        added.set_border(node.border())
    })
}
