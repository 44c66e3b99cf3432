//! The checks that tensor kernels share.

use crate::kernels::pointwise::line::Depth;
use crate::kernels::prelude::*;
use crate::types::ItemType;

pub type Tensor = Operand<TensorDesc>;

pub const INTEGERS: &[vx_type_e] = &[VX_TYPE_INT16, VX_TYPE_UINT8, VX_TYPE_INT8];

/// A tensor of one of these types.
pub fn tensor(node: &Node, index: usize, items: &[vx_type_e]) -> Result<Tensor> {
    let tensor: Tensor = node.get(index)?;
    let items: Vec<_> = items.iter().copied().map(ItemType::of).collect();
    node.require(index, VX_ERROR_INVALID_TYPE, ("type", tensor.item), &items)?;
    Ok(tensor)
}

/// A tensor with the type and the fixed point of another.
pub fn tensor_like(node: &Node, index: usize, like: &TensorDesc) -> Result<Tensor> {
    let tensor = tensor(node, index, &[like.item.name()])?;
    node.require(index, VX_ERROR_INVALID_FORMAT, ("fixed point", tensor.fixed_point), &[like.fixed_point])?;
    Ok(tensor)
}

/// For one of [`INTEGERS`].
pub fn depth(tensor: &TensorDesc) -> Depth {
    match tensor.item.name() {
        VX_TYPE_UINT8 => Depth::Unsigned8,
        VX_TYPE_INT8 => Depth::Signed8,
        _ => Depth::Signed16,
    }
}

/// The real number that a stored 1 stands for.
pub fn unit(tensor: &TensorDesc) -> f64 {
    if tensor.item == VX_TYPE_FLOAT32 { 1.0 } else { 0.5_f64.powi(tensor.fixed_point.into()) }
}
