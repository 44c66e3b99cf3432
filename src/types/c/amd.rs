//! The extension of AMD's MIVisionX. What only C++ can say is in the header's template.

use std::ffi::c_void;

use strum::VariantArray;

use super::{vx_char, vx_enum, vx_int32, vx_reference, vx_size, vx_uint32, vx_uint64};

pub const AGO_TARGET_AFFINITY_CPU: vx_uint32 = 0x10;
pub const AGO_TARGET_AFFINITY_GPU: vx_uint32 = 0x20;
/// Either of the two.
pub const AGO_TARGET_AFFINITY_APU: vx_uint32 = 0x30;
/// Fields of `device_info`, which is kept and not used.
pub const AGO_TARGET_AFFINITY_GPU_INFO_DEVICE_MASK: vx_uint32 = 0x0F;
pub const AGO_TARGET_AFFINITY_GPU_INFO_SVM_MASK: vx_uint32 = 0xF0;
pub const AGO_TARGET_AFFINITY_GPU_INFO_SVM_ENABLE: vx_uint32 = 0x10;
pub const AGO_TARGET_AFFINITY_GPU_INFO_SVM_AS_CLMEM: vx_uint32 = 0x20;
pub const AGO_TARGET_AFFINITY_GPU_INFO_SVM_NO_FGS: vx_uint32 = 0x40;

/// The sizes of an `AgoNodeMergeRule`.
pub const AGO_MAX_PARAMS: usize = 32;
pub const AGO_MERGE_RULE_MAX_FIND: usize = 4;
pub const AGO_MERGE_RULE_MAX_REPLACE: usize = 4;
pub const AGO_MERGE_RULE_SOLITARY_FLAG: vx_uint32 = 0x20;

/// Bytes in a string scalar, with its terminator.
pub const VX_MAX_STRING_BUFFER_SIZE_AMD: usize = 256;
pub const VX_NN_ACTIVATION_LEAKY_RELU: vx_enum = 0xD1D009;

/// Further types. Only the first can be used: the others belong to MIVisionX's private kernels.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum ago_type_public_e {
    /// A scalar whose pointers are the characters themselves.
    VX_TYPE_STRING_AMD = 0x011,
    AGO_TYPE_KEYPOINT_XYS = 0x400,
    AGO_TYPE_MEANSTDDEV_DATA = 0xC00,
    AGO_TYPE_MINMAXLOC_DATA = 0xC01,
    AGO_TYPE_CANNY_STACK = 0xC02,
    AGO_TYPE_SCALE_MATRIX = 0xC03,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_context_attribute_amd_e {
    /// `cl_context`. A query opens the device, unless its size is 0. It can be set until the process has a device.
    VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT = 0xD80101,
    /// `AgoTargetAffinityInfo`, read-write: what new graphs start with.
    VX_CONTEXT_ATTRIBUTE_AMD_AFFINITY = 0xD80102,
    /// `AgoContextTextMacroInfo`, write-only: adds a macro for graph text.
    VX_CONTEXT_ATTRIBUTE_AMD_SET_TEXT_MACRO = 0xD80103,
    /// `AgoNodeMergeRule`, write-only: accepted and not used.
    VX_CONTEXT_ATTRIBUTE_AMD_SET_MERGE_RULE = 0xD80104,
    /// `vx_size`, read-only: as `VX_CONTEXT_MAX_TENSOR_DIMS`.
    VX_CONTEXT_MAX_TENSOR_DIMENSIONS = 0xD80105,
    /// `cl_command_queue_properties`, read-write: for the queues that graphs make from now on.
    VX_CONTEXT_CL_QUEUE_PROPERTIES = 0xD80106,
    /// `int`: the HIP device, on the terms of the OpenCL context. It is -1 while there is none.
    VX_CONTEXT_ATTRIBUTE_AMD_HIP_DEVICE = 0xD80107,
}

/// All are write-only, until the kernel is finalized. A callback is given by its address.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_kernel_attribute_amd_e {
    /// `amd_kernel_query_target_support_f`. A kernel without one runs on the processor.
    VX_KERNEL_ATTRIBUTE_AMD_QUERY_TARGET_SUPPORT = 0xD80401,
    /// `amd_kernel_opencl_codegen_callback_f`.
    VX_KERNEL_ATTRIBUTE_AMD_OPENCL_CODEGEN_CALLBACK = 0xD80402,
    /// `amd_kernel_node_regen_callback_f`.
    VX_KERNEL_ATTRIBUTE_AMD_NODE_REGEN_CALLBACK = 0xD80403,
    /// `amd_kernel_opencl_global_work_update_callback_f`.
    VX_KERNEL_ATTRIBUTE_AMD_OPENCL_GLOBAL_WORK_UPDATE_CALLBACK = 0xD80404,
    /// `vx_bool`: whether the kernel's function works on device buffers, wherever the node is placed.
    VX_KERNEL_ATTRIBUTE_AMD_GPU_BUFFER_ACCESS_ENABLE = 0xD80405,
    /// `AgoKernelGpuBufferUpdateInfo`, which implies buffer access.
    VX_KERNEL_ATTRIBUTE_AMD_GPU_BUFFER_UPDATE_CALLBACK = 0xD80406,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_graph_attribute_amd_e {
    /// `AgoTargetAffinityInfo`, read-write: what new nodes start with.
    VX_GRAPH_ATTRIBUTE_AMD_AFFINITY = 0xD80201,
    /// `AgoGraphImportInfo`, write-only: adds the nodes of a text, and validates the graph.
    VX_GRAPH_ATTRIBUTE_AMD_IMPORT_FROM_TEXT = 0xD80202,
    /// `AgoGraphExportInfo`, write-only: writes the graph as text.
    VX_GRAPH_ATTRIBUTE_AMD_EXPORT_TO_TEXT = 0xD80203,
    /// `vx_uint32`, read-write: kept and not used.
    VX_GRAPH_ATTRIBUTE_AMD_OPTIMIZER_FLAGS = 0xD80204,
    /// `AgoGraphPerfInternalInfo`, read-only.
    VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_LAST = 0xD80205,
    /// `AgoGraphPerfInternalInfo`, read-only.
    VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_AVG = 0xD80206,
    /// A query whose pointer names a file, or "stdout", which receives the times of the nodes as CSV.
    VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_PROFILE = 0xD80207,
    /// `cl_command_queue`, read-only.
    VX_GRAPH_ATTRIBUTE_AMD_OPENCL_COMMAND_QUEUE = 0xD80208,
    /// `vx_uint32`, read-write: a number for modules to read.
    VX_GRAPH_ATTRIBUTE_AMD_CPU_NUM_THREADS = 0xD80209,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_node_attribute_amd_e {
    /// `AgoTargetAffinityInfo`, read-write. After verification it tells where the node runs.
    VX_NODE_ATTRIBUTE_AMD_AFFINITY = 0xD80301,
    /// `cl_command_queue`, read-only: that of the graph.
    VX_NODE_ATTRIBUTE_AMD_OPENCL_COMMAND_QUEUE = 0xD80302,
    /// `hipStream_t`, read-only: that of the graph.
    VX_NODE_ATTRIBUTE_AMD_HIP_STREAM = 0xD80303,
    /// `vx_uint32`, read-only: that of the graph.
    VX_NODE_ATTRIBUTE_AMD_CPU_NUM_THREADS = 0xD80304,
}

/// A device buffer is NULL until a graph that needs it is verified. It is that of the whole object, in which a region
/// or a view has an offset.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_image_attribute_amd_e {
    /// `cl_mem`, writable if the image takes a user buffer.
    VX_IMAGE_ATTRIBUTE_AMD_OPENCL_BUFFER = 0xD80F01,
    /// `vx_uint32` bytes, writable if the image takes a user buffer.
    VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_OFFSET = 0xD80F02,
    /// `vx_bool`: whether a node provides the device buffer. A validator sets it in the meta format of a virtual image.
    VX_IMAGE_ATTRIBUTE_AMD_ENABLE_USER_BUFFER_GPU = 0xD80F03,
    /// `vx_uint32` bytes, read-only.
    VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_STRIDE = 0xD80F04,
    /// `void *`, read-only: the first pixel on the host. The size may be given as 1.
    VX_IMAGE_ATTRIBUTE_AMD_HOST_BUFFER = 0xD80F05,
    /// `void *`, writable if the image takes a user buffer.
    VX_IMAGE_ATTRIBUTE_AMD_HIP_BUFFER = 0xD80F06,
}

/// All are read-only.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_tensor_attribute_amd_e {
    /// `vx_size[]`: bytes, for each dimension.
    VX_TENSOR_STRIDE_GPU = 0xD81505,
    /// `vx_size` bytes.
    VX_TENSOR_OFFSET_GPU = 0xD81506,
    /// `cl_mem`.
    VX_TENSOR_BUFFER_OPENCL = 0xD81507,
    /// `void *`.
    VX_TENSOR_BUFFER_HIP = 0xD81508,
    /// `vx_enum`: the type of memory that the tensor was created from.
    VX_TENSOR_MEMORY_TYPE = 0xD81509,
    /// `void *`: the first element on the host.
    VX_TENSOR_BUFFER_HOST = 0xD81510,
}

/// All are read-only.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_array_attribute_amd_e {
    /// `cl_mem`.
    VX_ARRAY_BUFFER_OPENCL = 0xD80E09,
    /// `void *`.
    VX_ARRAY_BUFFER_HIP = 0xD80E10,
    /// `void *`: the first item on the host.
    VX_ARRAY_BUFFER = 0xD80E11,
    /// `vx_size`: the bytes before the first item in the device buffer.
    VX_ARRAY_OFFSET_GPU = 0xD80E12,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_scalar_attribute_amd_e {
    /// `void *`, read-only: a string or a struct on the host, and NULL for a number.
    VX_SCALAR_BUFFER = 0xD80D01,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_directive_amd_e {
    /// For a matrix or a convolution. Accepted and not used.
    VX_DIRECTIVE_AMD_READ_ONLY = 0xD03001,
    /// Brings an object's device buffer up to date now.
    VX_DIRECTIVE_AMD_COPY_TO_OPENCL = 0xD03002,
    /// For a graph, like the next two. Accepted and not used.
    VX_DIRECTIVE_AMD_ENABLE_PROFILE_CAPTURE = 0xD03003,
    VX_DIRECTIVE_AMD_DISABLE_PROFILE_CAPTURE = 0xD03004,
    VX_DIRECTIVE_AMD_DISABLE_GPU_FLUSH = 0xD03005,
}

/// For images and tensors from handles.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_memory_type_amd_e {
    /// Each handle is a `cl_mem` of the library's OpenCL context.
    VX_MEMORY_TYPE_OPENCL = 0xE002,
    /// Each handle is an address on the library's HIP device.
    VX_MEMORY_TYPE_HIP = 0xE003,
}

#[repr(C)]
pub enum vx_df_image_amd_e {
    VX_DF_IMAGE_U1_AMD = 0x3130_3055,
    VX_DF_IMAGE_F16_AMD = 0x3631_3046,
    VX_DF_IMAGE_F32_AMD = 0x3233_3046,
    VX_DF_IMAGE_F64_AMD = 0x3436_3046,
    /// One plane of three floats a pixel.
    VX_DF_IMAGE_F32x3_AMD = 0x3233_3346,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgoImageFormatDescription {
    pub components: vx_size,
    pub planes: vx_size,
    /// Bits in a pixel, once divided by the last field. It is 0 for a format of several planes.
    pub pixelSizeInBitsNum: vx_size,
    pub colorSpace: vx_enum,
    pub channelRange: vx_enum,
    /// 0 counts as 1.
    pub pixelSizeInBitsDenom: vx_size,
}

#[repr(C)]
#[derive(Default, Clone, Copy)]
pub struct AgoTargetAffinityInfo {
    /// `AGO_TARGET_AFFINITY_CPU`, `AGO_TARGET_AFFINITY_GPU`, or 0 to leave it open. The other fields are only kept.
    pub device_type: vx_uint32,
    pub device_info: vx_uint32,
    pub group: vx_uint32,
    pub reserved: vx_uint32,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgoContextTextMacroInfo {
    pub macroName: [vx_char; 256],
    pub text: *mut vx_char,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgoGraphImportInfo {
    pub text: *mut vx_char,
    pub num_ref: vx_uint32,
    /// The objects that the text calls `$1`, `$2` and so on. `set-args` puts new ones here, each with a count.
    pub r#ref: *mut vx_reference,
    /// How many levels of macros and files, counting the text itself, show their lines in the log.
    pub dumpToConsole: vx_int32,
    /// Gets one count of each object whose description ends with `:` and text for the application.
    pub data_registry_callback_f: Option<
        unsafe extern "C" fn(
            obj: *mut c_void,
            reference: vx_reference,
            name: *const vx_char,
            app_params: *const vx_char,
        ),
    >,
    pub data_registry_callback_obj: *mut c_void,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgoGraphExportInfo {
    /// A file, or "stdout".
    pub fileName: [vx_char; 256],
    pub num_ref: vx_uint32,
    /// The objects to write as `$1`, `$2` and so on.
    pub r#ref: *mut vx_reference,
    pub comment: [vx_char; 64],
}

/// The parts of a run on MIVisionX's OpenCL back end. They are not measured, and always 0.
#[repr(C)]
#[derive(Default, Clone, Copy)]
pub struct AgoGraphPerfInternalInfo {
    pub kernel_enqueue: vx_uint64,
    pub kernel_wait: vx_uint64,
    pub buffer_read: vx_uint64,
    pub buffer_write: vx_uint64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgoNodeMergePattern {
    pub kernel_id: vx_enum,
    pub arg_spec: [vx_uint32; AGO_MAX_PARAMS],
}

/// Nodes that may be replaced by others with the same result.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgoNodeMergeRule {
    pub find: [AgoNodeMergePattern; AGO_MERGE_RULE_MAX_FIND],
    pub replace: [AgoNodeMergePattern; AGO_MERGE_RULE_MAX_REPLACE],
}
