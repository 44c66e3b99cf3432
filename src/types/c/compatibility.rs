//! What earlier versions of OpenVX had and 1.3 dropped. Mere renamings exist only in the C header.

use bytemuck::{Pod, Zeroable};

use super::{vx_enum, vx_int32, vx_meta_format, vx_node, vx_status, vx_uint32};

/// One past the last type code of a plain value.
pub const VX_TYPE_SCALAR_MAX: vx_enum = 0x011;
/// The direction of a parameter that a kernel both reads and writes.
pub const VX_BIDIRECTIONAL: vx_enum = 0x002;
/// A hint to run nodes one at a time.
pub const VX_HINT_SERIALIZE: vx_enum = 0x2000;
/// The number of no kernel.
pub const VX_KERNEL_INVALID: vx_enum = 0x000;
/// The kernel of `vxAccumulateImageNode`.
pub const VX_KERNEL_ACCUMULATE: vx_enum = 0x016;
/// The kernel of `vxAccumulateWeightedImageNode`.
pub const VX_KERNEL_ACCUMULATE_WEIGHTED: vx_enum = 0x017;
/// The kernel of `vxAccumulateSquareImageNode`.
pub const VX_KERNEL_ACCUMULATE_SQUARE: vx_enum = 0x018;
/// The kernel of `vxNormalizationLayer`.
pub const VX_KERNEL_NORMALIZATION_LAYER: vx_enum = 0x1004;
/// `vx_status`, read-only: the outcome of a graph's last run.
pub const VX_GRAPH_ATTRIBUTE_STATUS: vx_enum = 0x80201;
/// `void *`, writable until the kernel is finalised: local data for its nodes.
pub const VX_KERNEL_ATTRIBUTE_LOCAL_DATA_PTR: vx_enum = 0x80404;
/// `vx_delta_rectangle_t`, write-only: how an output's valid region differs from the input's.
pub const VX_META_FORMAT_ATTRIBUTE_DELTA_RECTANGLE: vx_enum = 0x81200;
/// `vx_size`, read-only: bytes in all planes of an image.
pub const VX_IMAGE_SIZE: vx_enum = 0x80F06;
/// `vx_int32`, read-write: the limit of a binary threshold.
pub const VX_THRESHOLD_THRESHOLD_VALUE: vx_enum = 0x80A01;
/// `vx_int32`, read-write: the lower limit of a range threshold.
pub const VX_THRESHOLD_THRESHOLD_LOWER: vx_enum = 0x80A02;
/// `vx_int32`, read-write: the upper limit of a range threshold.
pub const VX_THRESHOLD_THRESHOLD_UPPER: vx_enum = 0x80A03;
/// `vx_int32`, read-write: the output for a pixel that passes.
pub const VX_THRESHOLD_TRUE_VALUE: vx_enum = 0x80A04;
/// `vx_int32`, read-write: the output for a pixel that fails.
pub const VX_THRESHOLD_FALSE_VALUE: vx_enum = 0x80A05;
/// `vx_enum`, read-only: the `vx_type_e` of the limits.
pub const VX_THRESHOLD_DATA_TYPE: vx_enum = 0x80A06;

/// Checks the input parameter `index` of a node whose kernel was made by `vxAddKernel`.
pub type vx_kernel_input_validate_f =
    Option<unsafe extern "C" fn(node: vx_node, index: vx_uint32) -> vx_status>;

/// Describes in `meta` the output parameter `index` of a node whose kernel was made by `vxAddKernel`.
pub type vx_kernel_output_validate_f =
    Option<unsafe extern "C" fn(node: vx_node, index: vx_uint32, meta: vx_meta_format) -> vx_status>;

/// A change to each edge of a rectangle.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_delta_rectangle_t {
    pub delta_start_x: vx_int32,
    pub delta_start_y: vx_int32,
    pub delta_end_x: vx_int32,
    pub delta_end_y: vx_int32,
}
