//! The constants of the Khronos extension for OpenCL. Three share their values with those of pipelining.

use super::vx_enum;

/// The pointers of a copy, a map or an object from a handle are `cl_mem` buffers.
pub const VX_MEMORY_TYPE_OPENCL_BUFFER: vx_enum = 0xE002;
/// `cl_context`, read-only: the one that the library uses, without a count.
pub const VX_CONTEXT_CL_CONTEXT: vx_enum = 0x8010F;
/// `cl_command_queue`, read-only: the in-order queue on which buffers change hands, without a count.
pub const VX_CONTEXT_CL_COMMAND_QUEUE: vx_enum = 0x80110;
/// `cl_command_queue`, read-only: the same queue, for a user kernel.
pub const VX_NODE_CL_COMMAND_QUEUE: vx_enum = 0x80309;
/// `vx_bool`, writable until the kernel is finalised: whether it uses the queue. Any user kernel may.
pub const VX_KERNEL_USE_OPENCL: vx_enum = 0x80404;
