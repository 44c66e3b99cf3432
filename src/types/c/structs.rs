//! The structures that cross the C interface by value or by pointer.

use std::fmt;

use bytemuck::{Pod, Zeroable};

use super::{
    VX_MAX_KERNEL_NAME, vx_bool, vx_char, vx_enum, vx_float32, vx_int16, vx_int32, vx_uint8, vx_uint16,
    vx_uint32, vx_uint64,
};

/// A rectangle of pixels that includes its start and excludes its end.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_rectangle_t {
    pub start_x: vx_uint32,
    pub start_y: vx_uint32,
    pub end_x: vx_uint32,
    pub end_y: vx_uint32,
}

/// A pixel position.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_coordinates2d_t {
    pub x: vx_uint32,
    pub y: vx_uint32,
}

/// A position that may lie between pixels.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct vx_coordinates2df_t {
    pub x: vx_float32,
    pub y: vx_float32,
}

/// A position in three dimensions.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_coordinates3d_t {
    pub x: vx_uint32,
    pub y: vx_uint32,
    pub z: vx_uint32,
}

/// A line segment.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct vx_line2d_t {
    pub start_x: vx_float32,
    pub start_y: vx_float32,
    pub end_x: vx_float32,
    pub end_y: vx_float32,
}

/// A detected or tracked point.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct vx_keypoint_t {
    pub x: vx_int32,
    pub y: vx_int32,
    /// The response of the detector.
    pub strength: vx_float32,
    pub scale: vx_float32,
    pub orientation: vx_float32,
    /// Zero once the point is lost.
    pub tracking_status: vx_int32,
    pub error: vx_float32,
}

/// How a rectangle of one plane lies in memory.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_imagepatch_addressing_t {
    /// Width, in pixels of the full-size plane.
    pub dim_x: vx_uint32,
    /// Height, in pixels of the full-size plane.
    pub dim_y: vx_uint32,
    /// Bytes from one element to the next, or 0 where elements are smaller than a byte.
    pub stride_x: vx_int32,
    /// Bytes from one row to the next.
    pub stride_y: vx_int32,
    /// Width of this plane over that of the image, times `VX_SCALE_UNITY`.
    pub scale_x: vx_uint32,
    /// Height of this plane over that of the image, times `VX_SCALE_UNITY`.
    pub scale_y: vx_uint32,
    /// Image columns that share one element.
    pub step_x: vx_uint32,
    /// Image rows that share one element.
    pub step_y: vx_uint16,
    /// Bits from one element to the next, where `stride_x` is 0.
    pub stride_x_bits: vx_uint16,
}

/// Times of the runs of a graph or node, in nanoseconds.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_perf_t {
    /// The duration of the last run.
    pub tmp: vx_uint64,
    /// When the last run began.
    pub beg: vx_uint64,
    /// When the last run ended.
    pub end: vx_uint64,
    pub sum: vx_uint64,
    pub avg: vx_uint64,
    pub min: vx_uint64,
    /// How many runs were timed.
    pub num: vx_uint64,
    pub max: vx_uint64,
}

/// Settings of the probabilistic Hough transform.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct vx_hough_lines_p_t {
    /// The distance step, in pixels.
    pub rho: vx_float32,
    /// The angle step, in radians.
    pub theta: vx_float32,
    /// Votes that a line needs.
    pub threshold: vx_int32,
    /// The shortest segment reported.
    pub line_length: vx_int32,
    /// The longest gap bridged within a segment.
    pub line_gap: vx_int32,
    pub theta_max: vx_float32,
    pub theta_min: vx_float32,
}

/// The geometry of a histogram-of-gradients descriptor, in pixels.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct vx_hog_t {
    pub cell_width: vx_int32,
    pub cell_height: vx_int32,
    pub block_width: vx_int32,
    pub block_height: vx_int32,
    pub block_stride: vx_int32,
    pub num_bins: vx_int32,
    pub window_width: vx_int32,
    pub window_height: vx_int32,
    pub window_stride: vx_int32,
    /// The cap on a normalised bin.
    pub threshold: vx_float32,
}

/// Which operands of a matrix product are transposed first.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_tensor_matrix_multiply_params_t {
    pub transpose_input1: vx_bool,
    pub transpose_input2: vx_bool,
    pub transpose_input3: vx_bool,
}

/// One row of `VX_CONTEXT_UNIQUE_KERNEL_TABLE`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
pub struct vx_kernel_info_t {
    pub enumeration: vx_enum,
    pub name: [vx_char; VX_MAX_KERNEL_NAME],
}

/// One pixel; the image's format says which member holds it.
#[repr(C)]
#[derive(Clone, Copy)]
pub union vx_pixel_value_t {
    pub RGB: [vx_uint8; 3],
    pub RGBA: [vx_uint8; 4],
    pub RGBX: [vx_uint8; 4],
    pub YUV: [vx_uint8; 3],
    pub U1: vx_bool,
    pub U8: vx_uint8,
    pub U16: vx_uint16,
    pub S16: vx_int16,
    pub U32: vx_uint32,
    pub S32: vx_int32,
    pub reserved: [vx_uint8; 16],
}

// SAFETY: every member is made of integers.
unsafe impl Zeroable for vx_pixel_value_t {}
// SAFETY: `reserved` spans the union and any bits are valid. Rust code makes values only from whole
// bytes (`default`, `bytemuck::cast`), never by naming a shorter member, so none is left uninitialised.
unsafe impl Pod for vx_pixel_value_t {}

impl Default for vx_pixel_value_t {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl PartialEq for vx_pixel_value_t {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

impl fmt::Debug for vx_pixel_value_t {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        bytemuck::bytes_of(self).fmt(formatter)
    }
}

/// What a kernel sees outside its input.
#[repr(C)]
#[derive(Debug, Default, Clone, Copy, PartialEq, Pod, Zeroable)]
pub struct vx_border_t {
    /// A `vx_border_e`.
    pub mode: vx_enum,
    /// The pixel that `VX_BORDER_CONSTANT` uses.
    pub constant_value: vx_pixel_value_t,
}
