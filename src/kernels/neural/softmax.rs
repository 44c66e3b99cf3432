//! Exponentials that add up to 1 along an axis.

use super::activation::exp;
use super::{PIECE, runs, words};
use crate::kernels::prelude::*;

/// Works along the middle axis of `[inner, count, outer]`.
#[derive(Clone, Copy)]
pub struct Softmax {
    pub inner: usize,
    pub count: usize,
    pub outer: usize,
}

/// The sums that are built side by side.
const LANES: usize = 64;

impl Softmax {
    /// Along these neighbouring axes of a tensor, which count as one.
    pub fn along(dims: &[usize], axes: std::ops::Range<usize>) -> Self {
        let [inner, count, outer] =
            [&dims[..axes.start], &dims[axes.clone()], &dims[axes.end..]].map(|dims| dims.iter().product());
        Self { inner, count, outer }
    }

    #[inline(always)]
    fn line(from: &[f32], to: &mut [f32]) {
        let most = from.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        for (to, number) in to.iter_mut().zip(from) {
            *to = exp(number - most);
        }
        let sum = to.iter().map(|&term| f64::from(term)).sum::<f64>() as f32;
        to.iter_mut().for_each(|to| *to /= sum);
    }

    #[inline(always)]
    fn columns(&self, from: &[f32], to: &mut [f32]) {
        for lanes in runs(0..self.inner, LANES) {
            let (mut most, mut sums) = ([f32::NEG_INFINITY; LANES], [0.0; LANES]);
            for row in from.chunks_exact(self.inner) {
                most.iter_mut().zip(&row[lanes.clone()]).for_each(|(most, &number)| *most = most.max(number));
            }
            for (from, to) in from.chunks_exact(self.inner).zip(to.chunks_exact_mut(self.inner)) {
                let (from, to) = (&from[lanes.clone()], &mut to[lanes.clone()]);
                for lane in 0..lanes.len().min(LANES) {
                    to[lane] = exp(from[lane] - most[lane]);
                    sums[lane] += to[lane];
                }
            }
            for row in to.chunks_exact_mut(self.inner) {
                row[lanes.clone()].iter_mut().zip(&sums).for_each(|(to, sum)| *to /= sum);
            }
        }
    }
}

impl Task for Softmax {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (input, block) = (inputs.items::<f32>(0), self.inner * self.count);
        let piece = PIECE.next_multiple_of(block);
        let pieces = input.chunks(piece).zip(outputs.items::<f32>(0).chunks_mut(piece));
        machine.for_each(2 * input.len() as u64, pieces, |(from, to)| {
            vectorized!(machine.level, |_simd| {
                for (from, to) in from.chunks_exact(block).zip(to.chunks_exact_mut(block)) {
                    if self.inner == 1 { Self::line(from, to) } else { self.columns(from, to) }
                }
            })
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code = "const int start = index / inner * inner * count + index % inner;
            float most = src[start], sum = 0.0f;
            for (int i = 1; i < count; i++) most = fmax(most, src[start + i * inner]);
            for (int i = 0; i < count; i++) sum += exp(src[start + i * inner] - most);
            for (int i = 0; i < count; i++) dst[start + i * inner] = exp(src[start + i * inner] - most) / sum;";
        gpu.each(self.inner * self.outer, code)
            .bind(&["src"], &["dst"])
            .constants("int inner, count", words([self.inner, self.count]));
    }
}
