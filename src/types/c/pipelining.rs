//! The types of the Khronos extension for pipelining, streaming and events.

use std::ffi::c_void;

use strum::VariantArray;

use super::{vx_enum, vx_graph, vx_meta_format, vx_node, vx_reference, vx_status, vx_uint32, vx_uint64};

/// The timeout that never ends.
pub const VX_TIMEOUT_WAIT_FOREVER: vx_uint32 = 0xFFFF_FFFF;
/// The extension's library of kernels, which is empty.
pub const VX_LIBRARY_KHR_PIPELINING_EXTENSION: vx_enum = 0x1;

#[repr(C)]
pub enum vx_graph_schedule_mode_enum_e {
    VX_ENUM_GRAPH_SCHEDULE_MODE_TYPE = 0x21,
}

#[repr(C)]
pub enum vx_event_enum_e {
    VX_ENUM_EVENT_TYPE = 0x22,
}

#[repr(C)]
pub enum vx_node_state_enum_e {
    VX_ENUM_NODE_STATE_TYPE = 0x23,
}

/// What starts a run.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_graph_schedule_mode_type_e {
    /// `vxProcessGraph` or `vxScheduleGraph`. The graph has no queues.
    VX_GRAPH_SCHEDULE_MODE_NORMAL = 0x21000,
    /// An object in every queue.
    VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO = 0x21001,
    /// `vxScheduleGraph`, for as many runs as the queues have objects for.
    VX_GRAPH_SCHEDULE_MODE_QUEUE_MANUAL = 0x21002,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_event_type_e {
    /// A run has finished with the object of a graph parameter.
    VX_EVENT_GRAPH_PARAMETER_CONSUMED = 0x22000,
    /// A run has ended, well or not.
    VX_EVENT_GRAPH_COMPLETED = 0x22001,
    VX_EVENT_NODE_COMPLETED = 0x22002,
    VX_EVENT_NODE_ERROR = 0x22003,
    /// The application sent it.
    VX_EVENT_USER = 0x22004,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_node_state_e {
    VX_NODE_STATE_STEADY = 0x23000,
    /// The kernel is taking buffers, and gives none back yet.
    VX_NODE_STATE_PIPEUP = 0x23001,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_reference_attribute_pipelining_e {
    /// `vx_uint32`, read-only: how often the object has been enqueued and not yet dequeued.
    VX_REFERENCE_ENQUEUE_COUNT = 0x80003,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_context_attribute_event_e {
    /// `vx_uint32`, read-write: the milliseconds after which `vxWaitEvent` gives up.
    VX_CONTEXT_EVENT_TIMEOUT = 0x80110,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_graph_attribute_pipelining_e {
    /// `vx_enum`, read-only: a `vx_graph_schedule_mode_type_e`.
    VX_GRAPH_SCHEDULE_MODE = 0x80205,
    /// `vx_uint32`, read-write: the milliseconds after which a wait for runs or for a queue gives up.
    VX_GRAPH_TIMEOUT = 0x80206,
    /// `vx_uint32`, read-write: the milliseconds after which `vxWaitGraphEvent` gives up.
    VX_GRAPH_EVENT_TIMEOUT = 0x80207,
    /// `vx_uint32`, read-write: how many runs may overlap. Verification decides a depth of 0.
    VX_GRAPH_PIPELINE_DEPTH = 0x80208,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_node_attribute_streaming_e {
    /// `vx_enum`, read-only: a `vx_node_state_e`.
    VX_NODE_STATE = 0x80309,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_kernel_attribute_streaming_e {
    /// `vx_uint32`, writable until the kernel is finalised: how many sets of outputs it needs before it fills one.
    VX_KERNEL_PIPEUP_OUTPUT_DEPTH = 0x80404,
    /// `vx_uint32`, writable until the kernel is finalised: how many sets of inputs it needs before it frees one.
    VX_KERNEL_PIPEUP_INPUT_DEPTH = 0x80405,
}

/// A graph parameter that has a queue, and the objects that will pass through it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_graph_parameter_queue_params_t {
    pub graph_parameter_index: vx_uint32,
    pub refs_list_size: vx_uint32,
    pub refs_list: *mut vx_reference,
}

/// What `vxGetGraphParameterConfig` tells of a parameter.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_graph_parameter_config_t {
    pub index: vx_uint32,
    pub r#type: vx_enum,
    pub direction: vx_enum,
    pub state: vx_enum,
    pub refs_list_size: vx_uint32,
}

/// What `vxGetKernelParameterConfig` tells of a parameter.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_kernel_parameter_config_t {
    pub index: vx_uint32,
    pub r#type: vx_enum,
    pub direction: vx_enum,
    pub state: vx_enum,
    /// NULL, or to be released.
    pub meta: vx_meta_format,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_event_graph_parameter_consumed {
    pub graph: vx_graph,
    pub graph_parameter_index: vx_uint32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_event_graph_completed {
    pub graph: vx_graph,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_event_node_completed {
    pub graph: vx_graph,
    pub node: vx_node,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_event_node_error {
    pub graph: vx_graph,
    pub node: vx_node,
    pub status: vx_status,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_event_user_event {
    pub user_event_parameter: *mut c_void,
}

/// The details of an event, by its type. Its handles come without a count.
#[repr(C)]
#[derive(Clone, Copy)]
pub union vx_event_info_t {
    pub graph_parameter_consumed: vx_event_graph_parameter_consumed,
    pub graph_completed: vx_event_graph_completed,
    pub node_completed: vx_event_node_completed,
    pub node_error: vx_event_node_error,
    pub user_event: vx_event_user_event,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_event_t {
    /// A `vx_event_type_e`.
    pub r#type: vx_enum,
    /// In nanoseconds, on the clock of `vx_perf_t`.
    pub timestamp: vx_uint64,
    /// As it was given when the event was registered or sent.
    pub app_value: vx_uint32,
    pub event_info: vx_event_info_t,
}
