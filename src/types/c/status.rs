//! Status codes.

use strum::VariantArray;

use super::vx_enum;

/// The outcome of a call, carried in a `vx_status`.
#[repr(C)]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, VariantArray)]
pub enum vx_status_e {
    /// The graph must be verified first.
    VX_ERROR_GRAPH_NOT_VERIFIED = -26,
    /// A wait ran out of time.
    VX_ERROR_TIMEOUT = -25,
    /// The object is still referred to.
    VX_ERROR_REFERENCE_NONZERO = -24,
    /// Two nodes write the same data.
    VX_ERROR_MULTIPLE_WRITERS = -23,
    /// A node failed, or a callback ended the run.
    VX_ERROR_GRAPH_ABANDONED = -22,
    /// The graph is already scheduled or running.
    VX_ERROR_GRAPH_SCHEDULED = -21,
    /// The object belongs to another graph or context.
    VX_ERROR_INVALID_SCOPE = -20,
    /// The node could not be made.
    VX_ERROR_INVALID_NODE = -19,
    /// The graph is malformed, for example by a cycle.
    VX_ERROR_INVALID_GRAPH = -18,
    /// An object or element has the wrong type.
    VX_ERROR_INVALID_TYPE = -17,
    /// A value is out of range.
    VX_ERROR_INVALID_VALUE = -16,
    /// A size is out of range or does not match another.
    VX_ERROR_INVALID_DIMENSION = -15,
    /// A format is unknown or not allowed here.
    VX_ERROR_INVALID_FORMAT = -14,
    /// Two parameters cannot be connected.
    VX_ERROR_INVALID_LINK = -13,
    /// A handle is null, released or of another kind.
    VX_ERROR_INVALID_REFERENCE = -12,
    /// A module lacks its entry point.
    VX_ERROR_INVALID_MODULE = -11,
    /// An argument is not allowed.
    VX_ERROR_INVALID_PARAMETERS = -10,
    /// The data is virtual and cannot be reached.
    VX_ERROR_OPTIMIZED_AWAY = -9,
    /// An allocation failed.
    VX_ERROR_NO_MEMORY = -8,
    /// Something other than memory ran out.
    VX_ERROR_NO_RESOURCES = -7,
    /// Two objects do not fit together.
    VX_ERROR_NOT_COMPATIBLE = -6,
    /// The object has no storage.
    VX_ERROR_NOT_ALLOCATED = -5,
    /// A required parameter is missing.
    VX_ERROR_NOT_SUFFICIENT = -4,
    /// The attribute or mode is not offered.
    VX_ERROR_NOT_SUPPORTED = -3,
    /// The kernel is not offered.
    VX_ERROR_NOT_IMPLEMENTED = -2,
    /// A failure that no other code describes.
    VX_FAILURE = -1,
    VX_SUCCESS = 0,
}

/// One below the lowest status code.
pub const VX_STATUS_MIN: vx_enum = -27;
