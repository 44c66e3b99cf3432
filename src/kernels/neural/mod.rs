//! The layers of neural networks. Each is one description, which is also the task that computes it.
//!
//! A layer works on dense float32 tensors, whatever their shape is said to be. The front ends check their own
//! arguments and conventions, and lower them to layers; [`numbers`] converts other types on the way in and out.

mod activation;
mod axis;
mod binary;
mod convolution;
pub mod khronos;
mod movement;
pub mod nnef;
mod normalization;
mod numbers;
mod pooling;
mod reduction;
mod regions;
mod softmax;

use std::ops::Range;

use crate::kernels::prelude::*;
use crate::kernels::tensor::operands::Tensor;
use crate::types::ItemType;

/// The numbers that a thread takes at a time, where a layer has no larger unit.
const PIECE: usize = 4096;

/// A temporary of float32.
fn floats(node: &mut Node, dims: &[usize]) -> Tensor {
    node.temporary(TensorDesc::new(ItemType::of(VX_TYPE_FLOAT32), 0, dims))
}

/// Calls `work` for pieces of the output, with the indices that each has. `cycles` is the cost of 16 numbers.
fn in_pieces<T: Send>(
    machine: &Machine,
    cycles: u64,
    output: &mut [T],
    work: impl Fn(Range<usize>, &mut [T]) + Sync,
) {
    let cycles = (output.len() as u64 / 16).saturating_mul(cycles);
    machine.for_each(cycles, output.chunks_mut(PIECE).enumerate(), |(index, piece)| {
        work(index * PIECE..index * PIECE + piece.len(), piece)
    });
}

/// Cuts a range at the multiples of `length`.
fn runs(range: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> {
    let whole = range.start / length..range.end.div_ceil(length);
    whole.map(move |run| range.start.max(run * length)..range.end.min((run + 1) * length))
}

/// Sizes as launch arguments. No tensor of 2 GiB or more gets to a GPU.
fn words<const N: usize>(sizes: [usize; N]) -> [u32; N] {
    sizes.map(|size| size as u32)
}
