//! The dialect's names for types.

use crate::stage::*;
use crate::types::c::*;

/// The type of the items of data that is not a plane.
pub fn item_type(desc: &Desc) -> &'static str {
    let item = match desc {
        Desc::Scalar(ScalarDesc { item })
        | Desc::Matrix(MatrixDesc { item, .. })
        | Desc::Lut(LutDesc { item, .. })
        | Desc::Tensor(TensorDesc { item, .. }) => item.name(),
        Desc::Convolution(_) => VX_TYPE_INT16,
        Desc::Distribution(_) => VX_TYPE_UINT32,
        _ => VX_TYPE_INT32,
    };
    match item {
        VX_TYPE_CHAR | VX_TYPE_INT8 => "signed char",
        VX_TYPE_UINT8 => "uchar",
        VX_TYPE_INT16 => "short",
        VX_TYPE_UINT16 | VX_TYPE_FLOAT16 => "ushort",
        VX_TYPE_UINT32 => "uint",
        VX_TYPE_FLOAT32 => "float",
        VX_TYPE_INT64 => "int64",
        VX_TYPE_UINT64 | VX_TYPE_SIZE => "uint64",
        _ => "int",
    }
}

/// An unsigned type of 1, 2, 4, 8 or 16 bytes.
pub fn bits_type(bytes: usize) -> &'static str {
    ["uchar", "ushort", "uint", "uint2", "uint4"][bytes.ilog2() as usize]
}
