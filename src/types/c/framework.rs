//! Options and states of contexts, graphs and data access.

use strum::VariantArray;

/// The families of enumerated values, as given to `VX_ENUM_BASE`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_enum_e {
    VX_ENUM_DIRECTION = 0x000,
    VX_ENUM_ACTION = 0x001,
    VX_ENUM_HINT = 0x002,
    VX_ENUM_DIRECTIVE = 0x003,
    VX_ENUM_INTERPOLATION = 0x004,
    VX_ENUM_OVERFLOW = 0x005,
    VX_ENUM_COLOR_SPACE = 0x006,
    VX_ENUM_COLOR_RANGE = 0x007,
    VX_ENUM_PARAMETER_STATE = 0x008,
    VX_ENUM_CHANNEL = 0x009,
    VX_ENUM_CONVERT_POLICY = 0x00A,
    VX_ENUM_THRESHOLD_TYPE = 0x00B,
    VX_ENUM_BORDER = 0x00C,
    VX_ENUM_COMPARISON = 0x00D,
    VX_ENUM_MEMORY_TYPE = 0x00E,
    VX_ENUM_TERM_CRITERIA = 0x00F,
    VX_ENUM_NORM_TYPE = 0x010,
    VX_ENUM_ACCESSOR = 0x011,
    VX_ENUM_ROUND_POLICY = 0x012,
    VX_ENUM_TARGET = 0x013,
    VX_ENUM_BORDER_POLICY = 0x014,
    VX_ENUM_GRAPH_STATE = 0x015,
    VX_ENUM_NONLINEAR = 0x016,
    VX_ENUM_PATTERN = 0x017,
    VX_ENUM_LBP_FORMAT = 0x018,
    VX_ENUM_COMP_METRIC = 0x019,
    VX_ENUM_SCALAR_OPERATION = 0x020,
}

/// What a node's completion callback asks of the running graph.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_action_e {
    VX_ACTION_CONTINUE = 0x1000,
    VX_ACTION_ABANDON = 0x1001,
}

/// Whether a kernel reads or writes a parameter.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_direction_e {
    VX_INPUT = 0x000,
    VX_OUTPUT = 0x001,
}

/// Whether a parameter may be left unset.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_parameter_state_e {
    VX_PARAMETER_STATE_REQUIRED = 0x8000,
    VX_PARAMETER_STATE_OPTIONAL = 0x8001,
}

/// Advice for `vxHint`, which never changes a result.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_hint_e {
    VX_HINT_PERFORMANCE_DEFAULT = 0x2001,
    VX_HINT_PERFORMANCE_LOW_POWER = 0x2002,
    VX_HINT_PERFORMANCE_HIGH_SPEED = 0x2003,
}

/// Orders for `vxDirective`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_directive_e {
    VX_DIRECTIVE_DISABLE_LOGGING = 0x3000,
    VX_DIRECTIVE_ENABLE_LOGGING = 0x3001,
    VX_DIRECTIVE_DISABLE_PERFORMANCE = 0x3002,
    VX_DIRECTIVE_ENABLE_PERFORMANCE = 0x3003,
}

/// Where a graph stands between verification and the end of a run.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_graph_state_e {
    VX_GRAPH_STATE_UNVERIFIED = 0x15000,
    VX_GRAPH_STATE_VERIFIED = 0x15001,
    VX_GRAPH_STATE_RUNNING = 0x15002,
    VX_GRAPH_STATE_ABANDONED = 0x15003,
    VX_GRAPH_STATE_COMPLETED = 0x15004,
}

/// How a node's target is named.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_target_e {
    /// The library chooses.
    VX_TARGET_ANY = 0x13000,
    /// The target is given by name.
    VX_TARGET_STRING = 0x13001,
    /// The first value left to vendors.
    VX_TARGET_VENDOR_BEGIN = 0x14000,
}

/// Where memory given by the application lives.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_memory_type_e {
    VX_MEMORY_TYPE_NONE = 0xE000,
    VX_MEMORY_TYPE_HOST = 0xE001,
}

/// What the application does with data that it maps or copies.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_accessor_e {
    VX_READ_ONLY = 0x11001,
    VX_WRITE_ONLY = 0x11002,
    VX_READ_AND_WRITE = 0x11003,
}

/// Bits for the `flags` of `vxMapImagePatch`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_map_flag_e {
    /// The pixels of a row must be adjacent.
    VX_NOGAP_X = 0x001,
}
