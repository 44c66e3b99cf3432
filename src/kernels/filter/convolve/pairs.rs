//! The weighted sums for any matrix.
//!
//! One multiply instruction weighs two pixels, so taps go in pairs, and pairs of zeros are skipped. Loads are the
//! limit, so each serves two output rows.

use super::{Divider, Long, Sums, Weights, Window, extents};
use crate::kernels::prelude::*;

#[derive(Clone, Copy)]
struct Pair {
    row: usize,
    column: usize,
    /// For the upper and the lower output row: two words, or two bytes twice.
    weights: [i32; 2],
}

#[derive(Clone, Default)]
pub struct Pairs {
    pairs: Vec<Pair>,
    /// If the weights are bytes, a pair is two neighbours. Otherwise it is two pixels with one between them.
    are_bytes: bool,
    /// For bytes with long sums: where each run of pairs ends that can be added up in 16 bits.
    run_ends: Vec<usize>,
}

impl Pairs {
    /// Returns the sums to use, given the narrowest that the result allows.
    pub fn list(&mut self, weights: Weights, narrowest: Sums) -> Sums {
        self.are_bytes = weights.coefficients.iter().all(|weight| weight.unsigned_abs() <= 64);
        self.pairs.clear();
        self.run_ends.clear();
        let (gap, mut run) = (if self.are_bytes { 1 } else { 2 }, [0; 4]);
        for row in 0..=weights.rows {
            for column in (0..weights.columns).filter(|column| column & gap == 0) {
                let both =
                    [row, row.wrapping_sub(1)].map(|row| [0, gap].map(|dx| weights.at(row, column + dx)));
                if both == [[0; 2]; 2] {
                    continue;
                }
                let own: [i32; 4] = bytemuck::cast(both.map(|pair| extents(&pair)));
                run = std::array::from_fn(|i| run[i] + own[i]);
                if run.iter().any(|&extent| extent > i16::MAX.into()) {
                    self.run_ends.push(self.pairs.len());
                    run = own;
                }
                let pack = |pair: [i16; 2]| match self.are_bytes {
                    true => bytemuck::cast([pair.map(|weight| weight as i8); 2]),
                    false => bytemuck::cast(pair),
                };
                self.pairs.push(Pair { row, column, weights: both.map(pack) });
            }
        }
        self.run_ends.push(self.pairs.len());
        if self.are_bytes { narrowest } else { Sums::Long }
    }

    #[inline(always)]
    pub fn convolve<S: Simd>(
        &self,
        simd: S,
        window: &Window,
        divider: Divider,
        upper: &mut [u8],
        mut lower: Option<&mut [u8]>,
    ) {
        let pairs = &self.pairs[..];
        for x in blocks(divider.width(upper), S::u8s::LEN) {
            if divider.sums == Sums::Long {
                let [first, second] = self.long(simd, window, x);
                divider.store_long(simd, upper, x, first);
                if let Some(lower) = &mut lower {
                    divider.store_long(simd, lower, x, second);
                }
            } else {
                let [first, second] = weigh_by_bytes(simd, pairs, window, x);
                divider.store_short(simd, upper, x, first);
                if let Some(lower) = &mut lower {
                    divider.store_short(simd, lower, x, second);
                }
            }
        }
    }

    #[inline(always)]
    fn long<S: Simd>(&self, simd: S, window: &Window, x: usize) -> [Long<S>; 2] {
        if !self.are_bytes {
            return weigh_by_words(simd, &self.pairs, window, x);
        }
        let (mut sums, mut start) = ([[S::i32s::splat(simd, 0); 4]; 2], 0);
        for &end in &self.run_ends {
            let run = weigh_by_bytes(simd, &self.pairs[start..end], window, x);
            for (row, parity) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
                let words: S::i32s = run[row][parity].bitcast();
                sums[row][parity] += words << 16 >> 16;
                sums[row][parity + 2] += words >> 16;
            }
            start = end;
        }
        sums
    }
}

#[inline(always)]
fn weigh_by_bytes<S: Simd>(simd: S, pairs: &[Pair], window: &Window, x: usize) -> [Wide<S>; 2] {
    let mut sums = [[S::i16s::splat(simd, 0); 2]; 2];
    for pair in pairs {
        let [even, odd] = neighbours::<S, u8, 2>(simd, window[pair.row % window.len()], x + pair.column);
        for (sums, &weights) in sums.iter_mut().zip(&pair.weights) {
            let weights = S::i32s::splat(simd, weights).bitcast();
            *sums = [
                sums[0] + weigh_each_pair(simd, even, weights),
                sums[1] + weigh_each_pair(simd, odd, weights),
            ];
        }
    }
    sums
}

#[inline(always)]
fn weigh_by_words<S: Simd>(simd: S, pairs: &[Pair], window: &Window, x: usize) -> [Long<S>; 2] {
    let mut sums = [[S::i32s::splat(simd, 0); 4]; 2];
    for pair in pairs {
        let [near, _, far] = neighbours::<S, u8, 3>(simd, window[pair.row % window.len()], x + pair.column);
        let pixels = [even_odd::<S>(near), even_odd::<S>(far)];
        for (sums, &weights) in sums.iter_mut().zip(&pair.weights) {
            let weights: S::i16s = S::i32s::splat(simd, weights).bitcast();
            *sums = unrolled(
                #[inline(always)]
                |i| sums[i] + pixels[i / 2][i % 2].cast_signed().pairwise_dot_product(weights),
            );
        }
    }
    sums
}
