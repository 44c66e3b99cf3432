//! The weighted sums for a matrix that is a column times a row: first down the columns, and then across.

use super::{Long, Weights, extents};
use crate::kernels::prelude::*;

#[derive(Clone, Default)]
pub struct Factors {
    down: Vec<i16>,
    /// With zeros after it, up to a multiple of four.
    across: Vec<i16>,
    columns: usize,
    /// What is taken off a column's sum so that it fits in an `i16`, and what that takes off the whole sum.
    bias: [i32; 2],
    /// The sums of the even columns and, from `pitch` on, of the odd ones.
    sums: Scratch<i16>,
    pitch: usize,
}

fn common_divisor(a: i32, b: i32) -> i32 {
    if b == 0 { a.abs() } else { common_divisor(b, a % b) }
}

impl Factors {
    /// Succeeds if the matrix has whole factors, and the sums down its columns take at most 16 bits.
    pub fn find(&mut self, weights: Weights) -> Option<()> {
        let Weights { columns, rows, .. } = weights;
        let at = |row, column| i32::from(weights.at(row, column));
        let mut places = (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let (top, left) = places.clone().find(|&(row, column)| at(row, column) != 0)?;
        let divisor = (0..columns).map(|column| at(top, column)).fold(0, common_divisor);
        let across = |column| at(top, column) / divisor;
        let down = |row| at(row, left) / across(left);
        let fits = (0..rows).map(|row| down(row).abs()).sum::<i32>() * 255 <= 0xffff;
        if !fits || !places.all(|(row, column)| at(row, column) == down(row) * across(column)) {
            return None;
        }
        self.down.clear();
        self.down.extend((0..rows).map(|row| down(row) as i16));
        self.across.clear();
        self.across.extend((0..columns.next_multiple_of(4)).map(|column| across(column) as i16));
        let bias = 0x8000 - extents(&self.down)[0];
        (self.columns, self.bias) = (columns, [bias, bias.wrapping_mul((0..columns).map(across).sum())]);
        Some(())
    }

    /// Prepares for an output row of this width, whose window starts with these rows.
    #[inline(always)]
    pub fn sum_columns<S: Simd>(&mut self, simd: S, window: &[&[u8]], width: usize) {
        let len = (width + self.across.len()).next_multiple_of(S::u8s::LEN);
        self.pitch = len / 2;
        let (evens, odds) = self.sums.room(len).split_at_mut(self.pitch);
        for x in (0..len).step_by(S::u8s::LEN) {
            // The sum of whole words has the odd bytes' sum in its high byte too, which is taken out at the end.
            let [mut words, mut odd] = [S::u16s::splat(simd, 0); 2];
            for (row, &weight) in window.iter().zip(&self.down) {
                let pixels: S::u16s = u8::load(simd, row, x).bitcast();
                words += pixels * weight as u16;
                odd += (pixels >> 8) * weight as u16;
            }
            store(evens, x / 2, (words - (odd << 8) - self.bias[0] as u16).cast_signed());
            store(odds, x / 2, (odd - self.bias[0] as u16).cast_signed());
        }
    }

    /// The sums of every second column from `x`.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, x: usize) -> S::i16s {
        load(simd, &self.sums, x % 2 * self.pitch + x / 2)
    }

    #[inline(always)]
    pub fn short<S: Simd>(&self, simd: S, x: usize) -> Wide<S> {
        let (mut sums, mut own) = ([S::i16s::splat(simd, self.bias[1] as i16); 2], self.load(simd, x));
        for (column, &weight) in self.across[..self.columns].iter().enumerate() {
            let next = self.load(simd, x + column + 1);
            (sums, own) = ([sums[0] + own * weight, sums[1] + next * weight], next);
        }
        sums
    }

    #[inline(always)]
    pub fn long<S: Simd>(&self, simd: S, x: usize) -> Long<S> {
        let mut sums = [S::i32s::splat(simd, self.bias[1]); 4];
        for (group, &[a, b, c, d]) in self.across.as_chunks().0.iter().enumerate() {
            let columns: [_; 5] = unrolled(
                #[inline(always)]
                |i| self.load(simd, x + 4 * group + i),
            );
            let first: S::i16s = S::i32s::splat(simd, bytemuck::cast([a, c])).bitcast();
            let second: S::i16s = S::i32s::splat(simd, bytemuck::cast([b, d])).bitcast();
            sums = unrolled(
                #[inline(always)]
                |i| {
                    sums[i]
                        + columns[i].pairwise_dot_product(first)
                        + columns[i + 1].pairwise_dot_product(second)
                },
            );
        }
        sums
    }
}
