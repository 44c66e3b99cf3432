//! Loops for rows of which only some blocks need work.

use super::bitmap::ones;
use crate::kernels::prelude::*;

/// Calls `work` for those of the [`blocks`] that pass `test`, in order. Many are tested before any is worked on,
/// because a branch on each would often be mispredicted.
#[inline(always)]
pub fn for_blocks_where(len: usize, step: usize, test: impl Fn(usize) -> bool, mut work: impl FnMut(usize)) {
    for first in (0..len).step_by(64 * step) {
        let start = |index: usize| (first + index * step).min(len - step);
        let mut passed = 0;
        for index in 0..(len - first).div_ceil(step).min(64) {
            passed |= u64::from(test(start(index))) << index;
        }
        for index in ones(passed) {
            work(start(index as usize));
        }
    }
}

/// The same part of each row. Its length is then known, so the loads from it need no checks.
#[inline(always)]
pub fn windows<T, const N: usize>(rows: [&[T]; N], x: usize, len: usize) -> [&[T]; N] {
    unrolled(
        #[inline(always)]
        |i| &rows[i][x..][..len],
    )
}

/// A bit for each of 64 pixels, from the masks of the vectors that start at each offset.
#[inline(always)]
pub fn word_of<S: Simd, M: SimdMask<S>>(mask: impl Fn(usize) -> M) -> u64 {
    let mut word = 0;
    for part in 0..64 / M::LEN {
        word |= mask(part * M::LEN).to_bitmask() << (part * M::LEN);
    }
    word
}

/// Whether any of the first 64 pixels is above the limit.
#[inline(always)]
pub fn any_above<S: Simd, V: SimdBase<S>>(simd: S, pixels: &[V::Element], limit: V) -> bool {
    let mut greatest: V = load(simd, pixels, 0);
    for part in 1..64 / V::LEN {
        greatest = greatest.max(load::<S, V>(simd, pixels, part * V::LEN));
    }
    greatest.simd_gt(limit).any_true()
}
