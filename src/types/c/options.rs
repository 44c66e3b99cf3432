//! Options of the vision kernels.

use strum::VariantArray;

/// What becomes of a result that its type cannot hold.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_convert_policy_e {
    VX_CONVERT_POLICY_WRAP = 0xA000,
    VX_CONVERT_POLICY_SATURATE = 0xA001,
}

/// How a scaled product becomes an integer.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_round_policy_e {
    VX_ROUND_POLICY_TO_ZERO = 0x12001,
    VX_ROUND_POLICY_TO_NEAREST_EVEN = 0x12002,
}

/// What a kernel sees outside its input.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_border_e {
    /// Outputs that depend on such pixels are not specified.
    VX_BORDER_UNDEFINED = 0xC000,
    /// A given value.
    VX_BORDER_CONSTANT = 0xC001,
    /// The nearest pixel inside.
    VX_BORDER_REPLICATE = 0xC002,
}

/// What an immediate function does with a border mode that its kernel lacks.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_border_policy_e {
    VX_BORDER_POLICY_DEFAULT_TO_UNDEFINED = 0x14000,
    VX_BORDER_POLICY_RETURN_ERROR = 0x14001,
}

/// How an image is sampled between its pixels.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_interpolation_type_e {
    VX_INTERPOLATION_NEAREST_NEIGHBOR = 0x4000,
    VX_INTERPOLATION_BILINEAR = 0x4001,
    VX_INTERPOLATION_AREA = 0x4002,
}

/// How a threshold tests a pixel.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_threshold_type_e {
    /// True above one value.
    VX_THRESHOLD_TYPE_BINARY = 0xB000,
    /// True from a lower to an upper value, both included.
    VX_THRESHOLD_TYPE_RANGE = 0xB001,
}

/// The rank that a non-linear filter takes from its neighbourhood.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_non_linear_filter_e {
    VX_NONLINEAR_FILTER_MEDIAN = 0x16000,
    VX_NONLINEAR_FILTER_MIN = 0x16001,
    VX_NONLINEAR_FILTER_MAX = 0x16002,
}

/// The shape of a mask.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_pattern_e {
    VX_PATTERN_BOX = 0x17000,
    VX_PATTERN_CROSS = 0x17001,
    VX_PATTERN_DISK = 0x17002,
    VX_PATTERN_OTHER = 0x17003,
}

/// When optical flow stops refining a point.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_termination_criteria_e {
    VX_TERM_CRITERIA_ITERATIONS = 0xF000,
    VX_TERM_CRITERIA_EPSILON = 0xF001,
    VX_TERM_CRITERIA_BOTH = 0xF002,
}

/// How two gradients make a magnitude.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_norm_type_e {
    VX_NORM_L1 = 0x10000,
    VX_NORM_L2 = 0x10001,
}

/// The kind of local binary pattern: plain, modified or uniform.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_lbp_format_e {
    VX_LBP = 0x18000,
    VX_MLBP = 0x18001,
    VX_ULBP = 0x18002,
}

/// How template matching scores a position.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_comp_metric_e {
    VX_COMPARE_HAMMING = 0x19000,
    VX_COMPARE_L1 = 0x19001,
    VX_COMPARE_L2 = 0x19002,
    VX_COMPARE_CCORR = 0x19003,
    VX_COMPARE_L2_NORM = 0x19004,
    VX_COMPARE_CCORR_NORM = 0x19005,
}

/// The operator of `vxScalarOperationNode`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_scalar_operation_e {
    VX_SCALAR_OP_AND = 0x20000,
    VX_SCALAR_OP_OR = 0x20001,
    VX_SCALAR_OP_XOR = 0x20002,
    VX_SCALAR_OP_NAND = 0x20003,
    VX_SCALAR_OP_EQUAL = 0x20004,
    VX_SCALAR_OP_NOTEQUAL = 0x20005,
    VX_SCALAR_OP_LESS = 0x20006,
    VX_SCALAR_OP_LESSEQ = 0x20007,
    VX_SCALAR_OP_GREATER = 0x20008,
    VX_SCALAR_OP_GREATEREQ = 0x20009,
    VX_SCALAR_OP_ADD = 0x2000A,
    VX_SCALAR_OP_SUBTRACT = 0x2000B,
    VX_SCALAR_OP_MULTIPLY = 0x2000C,
    VX_SCALAR_OP_DIVIDE = 0x2000D,
    VX_SCALAR_OP_MODULUS = 0x2000E,
    VX_SCALAR_OP_MIN = 0x2000F,
    VX_SCALAR_OP_MAX = 0x20010,
}
