//! Operations on tensors of 8-bit and 16-bit fixed-point numbers.

pub mod bilateral;
pub mod dense;
pub mod depth;
pub mod elementwise;
pub mod lookup;
pub mod matrix;
pub mod operands;
mod pieces;
pub mod transpose;
