//! The types of the Khronos extension for neural networks, which AMD's extension builds on.

use bytemuck::{Pod, Zeroable};
use strum::VariantArray;

use super::{vx_enum, vx_size};

/// The library of the layers, for `VX_KERNEL_BASE`.
pub const VX_LIBRARY_KHR_NN_EXTENSION: vx_enum = 1;

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_kernel_nn_ext_e {
    VX_KERNEL_CONVOLUTION_LAYER = 0x1000,
    VX_KERNEL_FULLY_CONNECTED_LAYER = 0x1001,
    VX_KERNEL_POOLING_LAYER = 0x1002,
    VX_KERNEL_SOFTMAX_LAYER = 0x1003,
    VX_KERNEL_ACTIVATION_LAYER = 0x1005,
    VX_KERNEL_ROI_POOLING_LAYER = 0x1006,
    VX_KERNEL_DECONVOLUTION_LAYER = 0x1007,
    VX_KERNEL_LOCAL_RESPONSE_NORMALIZATION_LAYER = 0x1008,
}

/// The families of the options below, as given to `VX_ENUM_BASE`.
#[repr(C)]
pub enum vx_nn_enum_e {
    VX_ENUM_NN_ROUNDING_TYPE = 0x1A,
    VX_ENUM_NN_POOLING_TYPE = 0x1B,
    VX_ENUM_NN_NORMALIZATION_TYPE = 0x1C,
    VX_ENUM_NN_ACTIVATION_FUNCTION_TYPE = 0x1D,
}

/// How the size of a downscaled output is rounded.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_nn_rounding_type_e {
    VX_NN_DS_SIZE_ROUNDING_FLOOR = 0x1A000,
    VX_NN_DS_SIZE_ROUNDING_CEILING = 0x1A001,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_nn_pooling_type_e {
    VX_NN_POOLING_MAX = 0x1B000,
    VX_NN_POOLING_AVG = 0x1B001,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_nn_norm_type_e {
    VX_NN_NORMALIZATION_SAME_MAP = 0x1C000,
    VX_NN_NORMALIZATION_ACROSS_MAPS = 0x1C001,
}

#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_nn_activation_function_e {
    VX_NN_ACTIVATION_LOGISTIC = 0x1D000,
    VX_NN_ACTIVATION_HYPERBOLIC_TAN = 0x1D001,
    VX_NN_ACTIVATION_RELU = 0x1D002,
    VX_NN_ACTIVATION_BRELU = 0x1D003,
    VX_NN_ACTIVATION_SOFTRELU = 0x1D004,
    VX_NN_ACTIVATION_ABS = 0x1D005,
    VX_NN_ACTIVATION_SQUARE = 0x1D006,
    VX_NN_ACTIVATION_SQRT = 0x1D007,
    VX_NN_ACTIVATION_LINEAR = 0x1D008,
}

/// The types of scalars that hold the structs below.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, VariantArray)]
pub enum vx_nn_type_e {
    VX_TYPE_NN_CONVOLUTION_PARAMS = 0x025,
    VX_TYPE_NN_DECONVOLUTION_PARAMS = 0x026,
    VX_TYPE_NN_ROI_POOL_PARAMS = 0x027,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct vx_nn_convolution_params_t {
    pub padding_x: vx_size,
    pub padding_y: vx_size,
    pub overflow_policy: vx_enum,
    pub rounding_policy: vx_enum,
    pub down_scale_size_rounding: vx_enum,
    /// The zeros between two weights.
    pub dilation_x: vx_size,
    pub dilation_y: vx_size,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct vx_nn_deconvolution_params_t {
    pub padding_x: vx_size,
    pub padding_y: vx_size,
    pub overflow_policy: vx_enum,
    pub rounding_policy: vx_enum,
    /// Further columns and rows of the output, where several sizes would fit.
    pub a_x: vx_size,
    pub a_y: vx_size,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct vx_nn_roi_pool_params_t {
    pub pool_type: vx_enum,
}
