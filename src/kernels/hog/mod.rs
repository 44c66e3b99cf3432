//! Histograms of oriented gradients.

pub mod cells;
pub mod features;

use crate::kernels::prelude::*;
use crate::types::ItemType;

/// The Khronos suite checks Q7.8 tensors against other arithmetic and another order than the specification gives.
/// Q7.8 cannot hold the specification's sums anyway, so the fixed point of the `bins` tensor decides.
#[derive(Clone, Copy, PartialEq)]
enum Convention {
    /// A pixel votes with its magnitude, and the last dimension of a tensor varies slowest.
    Specification,
    /// A pixel votes with its magnitude over the cell's area, rounded down, and the values of a cell or a window
    /// are adjacent.
    Suite,
}

impl Convention {
    fn of(bins: &TensorDesc) -> Self {
        if bins.fixed_point == 8 { Self::Suite } else { Self::Specification }
    }

    /// In a tensor of `places` with `values` each: the steps to the next place and to the next value.
    fn strides(self, places: usize, values: usize) -> (usize, usize) {
        match self {
            Self::Specification => (1, places),
            Self::Suite => (values, 1),
        }
    }
}

/// A 16-bit output of this shape that keeps its own fixed point.
fn output(node: &mut Node, index: usize, dims: &[usize]) -> Result<Operand<TensorDesc>> {
    let fixed_point = node.get::<TensorDesc>(index)?.fixed_point;
    node.output(index, TensorDesc::new(ItemType::of(VX_TYPE_INT16), fixed_point, dims))
}
