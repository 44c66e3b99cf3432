//! The attributes of each kind of object, with their C types.

use strum::VariantArray;

/// Attributes of every object.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_reference_attribute_e {
    /// `vx_uint32`, read-only: references held by the application.
    VX_REFERENCE_COUNT = 0x80000,
    /// `vx_enum`, read-only: the object's `vx_type_e`.
    VX_REFERENCE_TYPE = 0x80001,
    /// `vx_char *`, read-only: the name given by `vxSetReferenceName`.
    VX_REFERENCE_NAME = 0x80002,
}

/// Attributes of a context.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_context_attribute_e {
    /// `vx_uint16`, read-only: a `vx_vendor_id_e`.
    VX_CONTEXT_VENDOR_ID = 0x80100,
    /// `vx_uint16`, read-only: the OpenVX version, in the form of `VX_VERSION`.
    VX_CONTEXT_VERSION = 0x80101,
    /// `vx_uint32`, read-only: how many kernels there are.
    VX_CONTEXT_UNIQUE_KERNELS = 0x80102,
    /// `vx_uint32`, read-only: how many modules are loaded.
    VX_CONTEXT_MODULES = 0x80103,
    /// `vx_uint32`, read-only: how many objects are alive.
    VX_CONTEXT_REFERENCES = 0x80104,
    /// `vx_char[VX_MAX_IMPLEMENTATION_NAME]`, read-only: the library's name.
    VX_CONTEXT_IMPLEMENTATION = 0x80105,
    /// `vx_size`, read-only: bytes needed for `VX_CONTEXT_EXTENSIONS`.
    VX_CONTEXT_EXTENSIONS_SIZE = 0x80106,
    /// `vx_char[]`, read-only: names of extensions, with spaces between.
    VX_CONTEXT_EXTENSIONS = 0x80107,
    /// `vx_size`, read-only: the longest side of a convolution.
    VX_CONTEXT_CONVOLUTION_MAX_DIMENSION = 0x80108,
    /// `vx_size`, read-only: the longest side of an optical flow window.
    VX_CONTEXT_OPTICAL_FLOW_MAX_WINDOW_DIMENSION = 0x80109,
    /// `vx_border_t`, read-write: the border of `vxu` calls.
    VX_CONTEXT_IMMEDIATE_BORDER = 0x8010A,
    /// `vx_kernel_info_t[]`, read-only: one entry for each kernel.
    VX_CONTEXT_UNIQUE_KERNEL_TABLE = 0x8010B,
    /// `vx_enum`, read-write: a `vx_border_policy_e`.
    VX_CONTEXT_IMMEDIATE_BORDER_POLICY = 0x8010C,
    /// `vx_size`, read-only: the longest side of a non-linear filter's mask.
    VX_CONTEXT_NONLINEAR_MAX_DIMENSION = 0x8010D,
    /// `vx_size`, read-only: the highest rank of a tensor.
    VX_CONTEXT_MAX_TENSOR_DIMS = 0x8010E,
}

/// Attributes of a graph.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_graph_attribute_e {
    /// `vx_uint32`, read-only.
    VX_GRAPH_NUMNODES = 0x80200,
    /// `vx_perf_t`, read-only: times of runs made under `VX_DIRECTIVE_ENABLE_PERFORMANCE`.
    VX_GRAPH_PERFORMANCE = 0x80202,
    /// `vx_uint32`, read-only.
    VX_GRAPH_NUMPARAMETERS = 0x80203,
    /// `vx_enum`, read-only: a `vx_graph_state_e`.
    VX_GRAPH_STATE = 0x80204,
}

/// Attributes of a kernel.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_kernel_attribute_e {
    /// `vx_uint32`, read-only: how many parameters it has.
    VX_KERNEL_PARAMETERS = 0x80400,
    /// `vx_char[VX_MAX_KERNEL_NAME]`, read-only.
    VX_KERNEL_NAME = 0x80401,
    /// `vx_enum`, read-only.
    VX_KERNEL_ENUM = 0x80402,
    /// `vx_size`, writable until the kernel is finalised: bytes to allocate for each node.
    VX_KERNEL_LOCAL_DATA_SIZE = 0x80403,
}

/// Attributes of a node.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_node_attribute_e {
    /// `vx_status`, read-only: the outcome of its last run.
    VX_NODE_STATUS = 0x80300,
    /// `vx_perf_t`, read-only: times of runs made under `VX_DIRECTIVE_ENABLE_PERFORMANCE`.
    VX_NODE_PERFORMANCE = 0x80301,
    /// `vx_border_t`, read-write.
    VX_NODE_BORDER = 0x80302,
    /// `vx_size`, writable in the (de)initialiser of a kernel whose local data size is 0.
    VX_NODE_LOCAL_DATA_SIZE = 0x80303,
    /// `void *`, writable in the (de)initialiser of a kernel whose local data size is 0.
    VX_NODE_LOCAL_DATA_PTR = 0x80304,
    /// `vx_uint32`, read-only: how many parameters it has, unset ones included.
    VX_NODE_PARAMETERS = 0x80305,
    /// `vx_bool`, read-only.
    VX_NODE_IS_REPLICATED = 0x80306,
    /// `vx_bool[]`, read-only: for each parameter, whether it is replicated.
    VX_NODE_REPLICATE_FLAGS = 0x80307,
    /// `vx_bool`, read-only: whether outputs are valid all over, whatever the inputs are.
    VX_NODE_VALID_RECT_RESET = 0x80308,
}

/// Attributes of a parameter of a kernel, node or graph.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_parameter_attribute_e {
    /// `vx_uint32`, read-only: its position in the kernel's signature.
    VX_PARAMETER_INDEX = 0x80500,
    /// `vx_enum`, read-only: a `vx_direction_e`.
    VX_PARAMETER_DIRECTION = 0x80501,
    /// `vx_enum`, read-only: a `vx_type_e`.
    VX_PARAMETER_TYPE = 0x80502,
    /// `vx_enum`, read-only: a `vx_parameter_state_e`.
    VX_PARAMETER_STATE = 0x80503,
    /// `vx_reference`, read-only: its value, which the caller must release.
    VX_PARAMETER_REF = 0x80504,
    /// `vx_meta_format`, read-only: the shape that an imported kernel expects.
    VX_PARAMETER_META_FORMAT = 0x80505,
}

/// Attributes that only a meta format has.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_meta_valid_rect_attribute_e {
    /// `vx_kernel_image_valid_rectangle_f`, write-only: computes the output's valid region.
    VX_VALID_RECT_CALLBACK = 0x81201,
}

/// Attributes of a delay.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_delay_attribute_e {
    /// `vx_enum`, read-only: the `vx_type_e` of its objects.
    VX_DELAY_TYPE = 0x80600,
    /// `vx_size`, read-only.
    VX_DELAY_SLOTS = 0x80601,
}

/// Attributes of an image.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_image_attribute_e {
    /// `vx_uint32`, read-only.
    VX_IMAGE_WIDTH = 0x80F00,
    /// `vx_uint32`, read-only.
    VX_IMAGE_HEIGHT = 0x80F01,
    /// `vx_df_image`, read-only.
    VX_IMAGE_FORMAT = 0x80F02,
    /// `vx_size`, read-only.
    VX_IMAGE_PLANES = 0x80F03,
    /// `vx_enum`, read-write: a `vx_color_space_e`.
    VX_IMAGE_SPACE = 0x80F04,
    /// `vx_enum`, read-only: a `vx_channel_range_e`.
    VX_IMAGE_RANGE = 0x80F05,
    /// `vx_enum`, read-only: a `vx_memory_type_e`; `VX_MEMORY_TYPE_NONE` unless made from a handle.
    VX_IMAGE_MEMORY_TYPE = 0x80F07,
    /// `vx_bool`, read-only.
    VX_IMAGE_IS_UNIFORM = 0x80F08,
    /// `vx_pixel_value_t`, read-only: only a uniform image has it.
    VX_IMAGE_UNIFORM_VALUE = 0x80F09,
}

/// Attributes of a scalar.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_scalar_attribute_e {
    /// `vx_enum`, read-only: the `vx_type_e` of its value.
    VX_SCALAR_TYPE = 0x80D00,
}

/// Attributes of a lookup table.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_lut_attribute_e {
    /// `vx_enum`, read-only: the `vx_type_e` of its entries.
    VX_LUT_TYPE = 0x80700,
    /// `vx_size`, read-only: entries.
    VX_LUT_COUNT = 0x80701,
    /// `vx_size`, read-only: bytes.
    VX_LUT_SIZE = 0x80702,
    /// `vx_uint32`, read-only: the entry that the input 0 selects.
    VX_LUT_OFFSET = 0x80703,
}

/// Attributes of a distribution.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_distribution_attribute_e {
    /// `vx_size`, read-only: always 1.
    VX_DISTRIBUTION_DIMENSIONS = 0x80800,
    /// `vx_int32`, read-only: the lowest value counted.
    VX_DISTRIBUTION_OFFSET = 0x80801,
    /// `vx_uint32`, read-only: how many successive values are counted.
    VX_DISTRIBUTION_RANGE = 0x80802,
    /// `vx_size`, read-only.
    VX_DISTRIBUTION_BINS = 0x80803,
    /// `vx_uint32`, read-only: values a bin; meaningful only where the bins divide the range.
    VX_DISTRIBUTION_WINDOW = 0x80804,
    /// `vx_size`, read-only: bytes.
    VX_DISTRIBUTION_SIZE = 0x80805,
}

/// Attributes of a threshold.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_threshold_attribute_e {
    /// `vx_enum`, read-only: a `vx_threshold_type_e`.
    VX_THRESHOLD_TYPE = 0x80A00,
    /// `vx_df_image`, read-only: the format that it tests.
    VX_THRESHOLD_INPUT_FORMAT = 0x80A07,
    /// `vx_df_image`, read-only: the format that it produces.
    VX_THRESHOLD_OUTPUT_FORMAT = 0x80A08,
}

/// Attributes of a matrix.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_matrix_attribute_e {
    /// `vx_enum`, read-only: the `vx_type_e` of its elements.
    VX_MATRIX_TYPE = 0x80B00,
    /// `vx_size`, read-only.
    VX_MATRIX_ROWS = 0x80B01,
    /// `vx_size`, read-only.
    VX_MATRIX_COLUMNS = 0x80B02,
    /// `vx_size`, read-only: bytes.
    VX_MATRIX_SIZE = 0x80B03,
    /// `vx_coordinates2d_t`, read-only: the element that a mask lays on the output pixel.
    VX_MATRIX_ORIGIN = 0x80B04,
    /// `vx_enum`, read-only: a `vx_pattern_e`.
    VX_MATRIX_PATTERN = 0x80B05,
}

/// Attributes of a convolution.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_convolution_attribute_e {
    /// `vx_size`, read-only.
    VX_CONVOLUTION_ROWS = 0x80C00,
    /// `vx_size`, read-only.
    VX_CONVOLUTION_COLUMNS = 0x80C01,
    /// `vx_uint32`, read-write: the power of two that divides the sum.
    VX_CONVOLUTION_SCALE = 0x80C02,
    /// `vx_size`, read-only: bytes.
    VX_CONVOLUTION_SIZE = 0x80C03,
}

/// Attributes of a pyramid.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_pyramid_attribute_e {
    /// `vx_size`, read-only.
    VX_PYRAMID_LEVELS = 0x80900,
    /// `vx_float32`, read-only: the size of a level over that of the one before.
    VX_PYRAMID_SCALE = 0x80901,
    /// `vx_uint32`, read-only: of level 0.
    VX_PYRAMID_WIDTH = 0x80902,
    /// `vx_uint32`, read-only: of level 0.
    VX_PYRAMID_HEIGHT = 0x80903,
    /// `vx_df_image`, read-only.
    VX_PYRAMID_FORMAT = 0x80904,
}

/// Attributes of a remap table.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_remap_attribute_e {
    /// `vx_uint32`, read-only.
    VX_REMAP_SOURCE_WIDTH = 0x81000,
    /// `vx_uint32`, read-only.
    VX_REMAP_SOURCE_HEIGHT = 0x81001,
    /// `vx_uint32`, read-only.
    VX_REMAP_DESTINATION_WIDTH = 0x81002,
    /// `vx_uint32`, read-only.
    VX_REMAP_DESTINATION_HEIGHT = 0x81003,
}

/// Attributes of an array.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_array_attribute_e {
    /// `vx_enum`, read-only: a `vx_type_e` or a registered user structure.
    VX_ARRAY_ITEMTYPE = 0x80E00,
    /// `vx_size`, read-only: items held now.
    VX_ARRAY_NUMITEMS = 0x80E01,
    /// `vx_size`, read-only: items that fit.
    VX_ARRAY_CAPACITY = 0x80E02,
    /// `vx_size`, read-only: bytes an item.
    VX_ARRAY_ITEMSIZE = 0x80E03,
}

/// Attributes of an object array.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_object_array_attribute_e {
    /// `vx_enum`, read-only: the `vx_type_e` of its objects.
    VX_OBJECT_ARRAY_ITEMTYPE = 0x81300,
    /// `vx_size`, read-only.
    VX_OBJECT_ARRAY_NUMITEMS = 0x81301,
}

/// Attributes of a tensor.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_tensor_attribute_e {
    /// `vx_size`, read-only: the rank.
    VX_TENSOR_NUMBER_OF_DIMS = 0x81500,
    /// `vx_size[]`, read-only: the length of each dimension, innermost first.
    VX_TENSOR_DIMS = 0x81501,
    /// `vx_enum`, read-only: the `vx_type_e` of its elements.
    VX_TENSOR_DATA_TYPE = 0x81502,
    /// `vx_int8`, read-only: fractional bits of an integer element.
    VX_TENSOR_FIXED_POINT_POSITION = 0x81503,
}
