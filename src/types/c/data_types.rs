//! Codes for the types of values, objects and pixels.

use strum::VariantArray;

use super::vx_enum;

/// The two values of a `vx_bool`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_bool_e {
    vx_false_e = 0,
    vx_true_e = 1,
}

/// The type of a value, a structure or an object.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_type_e {
    VX_TYPE_INVALID = 0x000,
    VX_TYPE_CHAR = 0x001,
    VX_TYPE_INT8 = 0x002,
    VX_TYPE_UINT8 = 0x003,
    VX_TYPE_INT16 = 0x004,
    VX_TYPE_UINT16 = 0x005,
    VX_TYPE_INT32 = 0x006,
    VX_TYPE_UINT32 = 0x007,
    VX_TYPE_INT64 = 0x008,
    VX_TYPE_UINT64 = 0x009,
    VX_TYPE_FLOAT32 = 0x00A,
    VX_TYPE_FLOAT64 = 0x00B,
    VX_TYPE_ENUM = 0x00C,
    VX_TYPE_SIZE = 0x00D,
    VX_TYPE_DF_IMAGE = 0x00E,
    VX_TYPE_FLOAT16 = 0x00F,
    VX_TYPE_BOOL = 0x010,
    VX_TYPE_RECTANGLE = 0x020,
    VX_TYPE_KEYPOINT = 0x021,
    VX_TYPE_COORDINATES2D = 0x022,
    VX_TYPE_COORDINATES3D = 0x023,
    VX_TYPE_COORDINATES2DF = 0x024,
    VX_TYPE_HOG_PARAMS = 0x028,
    VX_TYPE_HOUGH_LINES_PARAMS = 0x029,
    VX_TYPE_LINE_2D = 0x02A,
    VX_TYPE_TENSOR_MATRIX_MULTIPLY_PARAMS = 0x02B,
    VX_TYPE_REFERENCE = 0x800,
    VX_TYPE_CONTEXT = 0x801,
    VX_TYPE_GRAPH = 0x802,
    VX_TYPE_NODE = 0x803,
    VX_TYPE_KERNEL = 0x804,
    VX_TYPE_PARAMETER = 0x805,
    VX_TYPE_DELAY = 0x806,
    VX_TYPE_LUT = 0x807,
    VX_TYPE_DISTRIBUTION = 0x808,
    VX_TYPE_PYRAMID = 0x809,
    VX_TYPE_THRESHOLD = 0x80A,
    VX_TYPE_MATRIX = 0x80B,
    VX_TYPE_CONVOLUTION = 0x80C,
    VX_TYPE_SCALAR = 0x80D,
    VX_TYPE_ARRAY = 0x80E,
    VX_TYPE_IMAGE = 0x80F,
    VX_TYPE_REMAP = 0x810,
    VX_TYPE_ERROR = 0x811,
    VX_TYPE_META_FORMAT = 0x812,
    VX_TYPE_OBJECT_ARRAY = 0x813,
    VX_TYPE_IMPORT = 0x814,
    VX_TYPE_TENSOR = 0x815,
    VX_TYPE_USER_DATA_OBJECT = 0x816,
}

/// The last code for a standard structure.
pub const VX_TYPE_KHRONOS_STRUCT_MAX: vx_enum = 0x0FF;
/// The first code for a registered user structure.
pub const VX_TYPE_USER_STRUCT_START: vx_enum = 0x100;
/// The last code for a registered user structure.
pub const VX_TYPE_USER_STRUCT_END: vx_enum = 0x3FF;
/// The first code for a vendor's structure.
pub const VX_TYPE_VENDOR_STRUCT_START: vx_enum = 0x400;
/// The last code for a vendor's structure.
pub const VX_TYPE_VENDOR_STRUCT_END: vx_enum = 0x7FF;
/// The first code for a standard object.
pub const VX_TYPE_KHRONOS_OBJECT_START: vx_enum = 0x800;
/// The last code for a standard object.
pub const VX_TYPE_KHRONOS_OBJECT_END: vx_enum = 0xBFF;
/// The first code for a vendor's object.
pub const VX_TYPE_VENDOR_OBJECT_START: vx_enum = 0xC00;
/// The last code for a vendor's object.
pub const VX_TYPE_VENDOR_OBJECT_END: vx_enum = 0xFFF;

/// Pixel formats. Each value is four characters, as `VX_DF_IMAGE` packs them.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_df_image_e {
    /// Left open, for verification to infer.
    VX_DF_IMAGE_VIRT = 0x5452_4956,
    /// One plane of R, G, B bytes.
    VX_DF_IMAGE_RGB = 0x3242_4752,
    /// One plane of R, G, B, A bytes. Headers before 1.3.2 call this code `VX_DF_IMAGE_RGBX`.
    VX_DF_IMAGE_RGBA = 0x4142_4752,
    /// One plane of R, G, B bytes and a spare byte.
    VX_DF_IMAGE_RGBX = 0x5842_4752,
    /// 4:2:0: a Y plane and a plane of U, V pairs.
    VX_DF_IMAGE_NV12 = 0x3231_564E,
    /// 4:2:0: a Y plane and a plane of V, U pairs.
    VX_DF_IMAGE_NV21 = 0x3132_564E,
    /// 4:2:2: one plane of U, Y0, V, Y1 bytes.
    VX_DF_IMAGE_UYVY = 0x5956_5955,
    /// 4:2:2: one plane of Y0, U, Y1, V bytes.
    VX_DF_IMAGE_YUYV = 0x5659_5559,
    /// 4:2:0: planes of Y, U and V.
    VX_DF_IMAGE_IYUV = 0x5655_5949,
    /// 4:4:4: planes of Y, U and V.
    VX_DF_IMAGE_YUV4 = 0x3456_5559,
    /// One bit a pixel; the leftmost pixel of a byte is its lowest bit.
    VX_DF_IMAGE_U1 = 0x3130_3055,
    VX_DF_IMAGE_U8 = 0x3830_3055,
    VX_DF_IMAGE_U16 = 0x3631_3055,
    VX_DF_IMAGE_S16 = 0x3631_3053,
    VX_DF_IMAGE_U32 = 0x3233_3055,
    VX_DF_IMAGE_S32 = 0x3233_3053,
}

/// A channel of an image, by position or by meaning.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_channel_e {
    VX_CHANNEL_0 = 0x9000,
    VX_CHANNEL_1 = 0x9001,
    VX_CHANNEL_2 = 0x9002,
    VX_CHANNEL_3 = 0x9003,
    VX_CHANNEL_R = 0x9010,
    VX_CHANNEL_G = 0x9011,
    VX_CHANNEL_B = 0x9012,
    VX_CHANNEL_A = 0x9013,
    VX_CHANNEL_Y = 0x9014,
    VX_CHANNEL_U = 0x9015,
    VX_CHANNEL_V = 0x9016,
}

/// The primaries and conversion coefficients of an image.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_color_space_e {
    VX_COLOR_SPACE_NONE = 0x6000,
    VX_COLOR_SPACE_BT601_525 = 0x6001,
    VX_COLOR_SPACE_BT601_625 = 0x6002,
    VX_COLOR_SPACE_BT709 = 0x6003,
    // C finds it in `vx_ext_amd.h`.
    VX_COLOR_SPACE_BT2020 = 0xD06001,
}

/// The space of a new colour image: BT.709.
pub const VX_COLOR_SPACE_DEFAULT: vx_enum = 0x6003;

/// Whether channels use all 256 levels or the narrower range of video.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_channel_range_e {
    VX_CHANNEL_RANGE_FULL = 0x7000,
    VX_CHANNEL_RANGE_RESTRICTED = 0x7001,
}
