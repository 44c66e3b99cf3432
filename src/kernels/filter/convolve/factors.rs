//! The weighted sums for a matrix that is a column times a row: first down the columns, and then across.

use super::{Divider, Sums, Weights, Window, extents};
use crate::kernels::prelude::*;
use crate::types::limits::MAX_CONVOLUTION_SIDE;

#[derive(Clone, Default)]
pub struct Factors {
    /// Both have zeros after them.
    down: [i16; MAX_CONVOLUTION_SIDE],
    across: [i16; MAX_CONVOLUTION_SIDE + 1],
    rows: usize,
    columns: usize,
    /// What is taken off a column's sum so that it fits in an `i16`, and what that takes off the whole sum.
    bias: [i32; 2],
    /// The sums of the even columns, and of the odd ones.
    sums: [Scratch<i16>; 2],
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
        self.down = std::array::from_fn(|row| down(row) as i16);
        self.across = std::array::from_fn(|column| across(column) as i16);
        let bias = 0x8000 - extents(&self.down)[0];
        self.bias = [bias, bias.wrapping_mul((0..columns).map(across).sum())];
        (self.rows, self.columns) = (rows, columns);
        Some(())
    }

    /// Computes the output row whose window starts with row `top` of these.
    #[inline(always)]
    pub fn convolve<S: Simd>(
        &mut self,
        simd: S,
        window: &Window,
        top: usize,
        divider: Divider,
        out: &mut [u8],
    ) {
        let (window, width) = (&window[top..][..self.rows], divider.width(out));
        // Loops of a known length keep the weights in registers.
        match self.rows {
            ..=5 => self.sum_down::<S, 5>(simd, window, width),
            6..=9 => self.sum_down::<S, 9>(simd, window, width),
            _ => self.sum_down::<S, MAX_CONVOLUTION_SIDE>(simd, window, width),
        }
        match self.columns {
            ..=5 => self.sum_across::<S, 5>(simd, divider, out),
            6..=9 => self.sum_across::<S, 9>(simd, divider, out),
            _ => self.sum_across::<S, MAX_CONVOLUTION_SIDE>(simd, divider, out),
        }
    }

    #[inline(always)]
    fn sum_down<S: Simd, const N: usize>(&mut self, simd: S, window: &[&[u8]], width: usize) {
        let (len, bias) =
            ((width + self.across.len() + 4).next_multiple_of(S::u8s::LEN), self.bias[0] as u16);
        let rows: [_; N] = unrolled(|row| &window[row.min(window.len() - 1)][..len]);
        let weights: [_; N] = unrolled(
            #[inline(always)]
            |row| S::u16s::splat(simd, self.down[row] as u16),
        );
        let [evens, odds] = self.sums.each_mut().map(|sums| &mut sums.room(len / 2)[..len / 2]);
        for x in blocks(len, S::u8s::LEN) {
            // The sum of whole words has the odd bytes' sum in its high byte too, which is taken out at the end.
            let [mut words, mut odd] = [S::u16s::splat(simd, 0); 2];
            for row in 0..N {
                let pixels: S::u16s = u8::load(simd, rows[row], x).bitcast();
                words += pixels * weights[row];
                odd += (pixels >> 8) * weights[row];
            }
            store(evens, x / 2, (words - (odd << 8) - bias).cast_signed());
            store(odds, x / 2, (odd - bias).cast_signed());
        }
    }

    #[inline(always)]
    fn sum_across<S: Simd, const N: usize>(&self, simd: S, divider: Divider, out: &mut [u8]) {
        let (weights, bias, sums) = (self.across, self.bias[1], [&self.sums[0][..], &self.sums[1][..]]);
        for x in blocks(divider.width(out), S::u8s::LEN) {
            let line = |x: usize| span(sums[x % 2], x / 2, S::i16s::LEN + N / 2 + 1);
            let lines = [line(x), line(x + 1)];
            // The sums of every second column, from this one of the first window.
            macro_rules! column {
                ($column:expr) => {
                    load::<S, S::i16s>(simd, lines[$column % 2], $column / 2)
                };
            }
            if divider.sums == Sums::Long {
                let mut totals = [S::i32s::splat(simd, bias); 4];
                for index in 0..N / 2 + 1 {
                    // A tap goes with the next but one.
                    let left = 2 * index - index % 2;
                    let pair: S::i16s =
                        S::i32s::splat(simd, bytemuck::cast([weights[left], weights[left + 2]])).bitcast();
                    totals = unrolled(
                        #[inline(always)]
                        |i| totals[i] + column!(left + i).pairwise_dot_product(pair),
                    );
                }
                divider.store_long(simd, out, x, totals);
            } else {
                let mut totals = [S::i16s::splat(simd, bias as i16); 2];
                for (left, &weight) in weights[..N].iter().enumerate() {
                    totals = unrolled(
                        #[inline(always)]
                        |i| totals[i] + column!(left + i) * weight,
                    );
                }
                divider.store_short(simd, out, x, totals);
            }
        }
    }
}
