//! Scaling by a weighted sum of a few columns and rows: bilinear, and area at moderate ratios.
//!
//! Columns have weights of 7 bits and rows of 15. Both are negated, since only then does a weight of one fit.

use std::sync::Arc;

use super::axis::{Axis, tables};
use super::picker::Picker;
use super::surround::Surround;
use crate::kernels::prelude::*;
use crate::types::Rect;

/// The greatest ratio at which 7 bits can still tell the weights of the taps apart.
pub const MAX_AREA_RATIO: u32 = 8;
pub const MAX_DEPTH: usize = MAX_AREA_RATIO as usize + 1;
/// What the weights of a pixel's columns add up to, and those of its rows.
const UNITS: [i32; 2] = [1 << 7, 1 << 15];

#[derive(Clone)]
pub struct Blend {
    axes: [Axis; 2],
    surround: Surround,
    /// Taps in a column, and pairs of taps in a row.
    depth: usize,
    pairs: usize,
    /// The taps of each output row, with their weights.
    down: Arc<[(i32, i16)]>,
    /// Made at the first run, when the vectors' length is known.
    across: Option<Across>,
}

/// For each half of each block, `pairs` vectors that hold two taps in every 16-bit lane.
#[derive(Clone)]
struct Across {
    picker: Picker,
    weights: Scratch<i8>,
}

impl Blend {
    pub fn new(axes: [Axis; 2], surround: Surround) -> Self {
        let (depth, pairs) = (axes[1].depth().max(2), axes[0].depth().div_ceil(2));
        let taps = (0..axes[1].to).flat_map(|y| axes[1].weights(y, UNITS[1]).take(depth));
        let down = taps.map(|(row, weight)| (row, -weight as i16)).collect();
        Self { axes, surround, depth, pairs, down, across: None }
    }

    fn plan<S: Simd>(&self, width: usize) -> Across {
        let (margin, len, lanes) = (self.surround.margin() as i32, self.surround.row_len(), S::i16s::LEN);
        let count = width.next_multiple_of(S::u8s::LEN) * 2 * self.pairs;
        let (mut places, mut weights) = (vec![0; count], Scratch::zeroed(count));
        for (index, x) in blocks(width, S::u8s::LEN).flat_map(|x| x..x + S::u8s::LEN).enumerate() {
            for (tap, (column, weight)) in
                self.axes[0].weights(x as u32, UNITS[0]).take(2 * self.pairs).enumerate()
            {
                let vector = index / lanes * self.pairs + tap / 2;
                let byte = (vector * lanes + index % lanes) * 2 + tap % 2;
                (places[byte], weights[byte]) =
                    ((column + margin).clamp(0, len as i32 - 1) as u32, -weight as i8);
            }
        }
        Across { picker: Picker::new::<S>(places, len), weights }
    }

    /// The last argument repeats fields, so that the usual cases can make them constants.
    #[inline(always)]
    fn blend<S: Simd>(
        &mut self,
        simd: S,
        tile: &Tile,
        sink: &mut Sink<u8>,
        [windows, pairs, depth]: [usize; 3],
    ) {
        let Some(across) = &self.across else { return };
        let (zero, weights, mut source) =
            (S::i16s::splat(simd, 0), &across.weights[..], self.surround.open(tile));
        for y in sink.rows() {
            let (taps, mut rows) = (&self.down[y as usize * depth..][..depth], [(&[][..], 0); MAX_DEPTH]);
            source.prepare(taps[0].0..taps[depth - 1].0 + 1);
            for (row, &(tap, weight)) in rows.iter_mut().zip(taps) {
                *row = (source.row(tap), weight);
            }
            let (out, shortest) =
                (sink.row(y), rows[..depth].iter().map(|(row, _)| row.len()).min().unwrap_or(0));
            let picks =
                across.picker.picks::<S>(windows, out.len().div_ceil(S::u8s::LEN) * 2 * pairs, shortest);
            let weights = weights.chunks_exact(2 * pairs * S::u8s::LEN);
            for (block, (x, weights)) in blocks(out.len(), S::u8s::LEN).zip(weights).enumerate() {
                let [low, high] = unrolled(
                    #[inline(always)]
                    |half| {
                        let mut total = zero;
                        for &(row, weight) in &rows[..depth] {
                            let mut sum = zero;
                            for pair in 0..pairs {
                                let vector = half * pairs + pair;
                                // SAFETY: `picks` has checked the rows and the number of vectors.
                                let taps = unsafe { picks.pick(simd, row, 2 * pairs * block + vector) };
                                sum += weigh_each_pair(simd, taps, load(simd, weights, vector * S::u8s::LEN));
                            }
                            total += mul_round(simd, sum, S::i16s::splat(simd, weight));
                        }
                        mul_round(simd, total, S::i16s::splat(simd, 1 << 8)).cast_unsigned()
                    },
                );
                store(out, x, low.relaxed_narrow(high));
            }
        }
    }
}

impl RowStage for Blend {
    fn cost(&self) -> u32 {
        (6 * self.pairs * self.depth) as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let mut sink = tile.sink::<u8>(0);
        let across = self.across.take().unwrap_or_else(|| self.plan::<S>(sink.row(tile.rows().start).len()));
        match [self.across.insert(across).picker.windows, self.pairs, self.depth] {
            [1, 1, 2] => self.blend(simd, tile, &mut sink, [1, 1, 2]),
            [2, 2, depth] => self.blend(simd, tile, &mut sink, [2, 2, depth]),
            shape => self.blend(simd, tile, &mut sink, shape),
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        self.surround.valid(inputs, self.axes)
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let counts @ [columns, rows] = [self.axes[0].depth(), self.depth];
        // The first tap, and then the weights.
        let taps = tables(gpu, |axis, index| {
            let weights = self.axes[axis].weights(index, UNITS[axis]).take(counts[axis]);
            std::iter::once(self.axes[axis].taps(index).start).chain(weights.map(|(_, weight)| weight))
        });
        let pixel = format!(
            "GLOBAL const int *column = across + ({columns} + 1) * x, *row = down + ({rows} + 1) * y;
            int total = 0;
            UNROLL for (int j = 0; j < {rows}; j++) {{
                int sum = 0;
                UNROLL for (int i = 0; i < {columns}; i++) {{
                    const int tap = column[0] + i, line = row[0] + j;
                    sum += src(tap, line) * column[1 + i];
                }}
                total += mul_round(sum, row[1 + j]);
            }}
            const int pixel = (total + 64) >> 7;"
        );
        let (source, [across, down]) = (self.surround.read_on_gpu(gpu), self.axes);
        let shader = if counts == [2, 2] && across.from <= 2 * across.to {
            gpu.grid([across.to.div_ceil(4), down.to.div_ceil(4)], [32, 4], SQUARES.replace("PIXEL", &pixel))
        } else {
            gpu.pixels(pixel + "\ndst = pixel;")
        };
        shader.bind(&[], &["dst"]).read("src", source).tables(taps);
    }
}

/// A thread makes 4×4 pixels of 2×2 taps each. The taps of a row lie within eight bytes, which it loads as words. Near
/// the border, it takes each `PIXEL` by itself.
const SQUARES: &str = "const int left = 4 * x, top = 4 * y;
    if (left >= dst_width || top >= dst_height) return;
    int taps[4], lines[4], uppers[4];
    uint weights[4];
    UNROLL for (int i = 0; i < 4; i++) {
        GLOBAL const int *column = across + 3 * min(left + i, dst_width - 1), *row = down + 3 * min(top + i, dst_height - 1);
        taps[i] = column[0], weights[i] = (uchar)column[1] | (uchar)(128 - column[1]) << 8;
        lines[i] = row[0], uppers[i] = row[1];
    }
    if (left + 4 <= dst_width && src_is_valid(taps[0], lines[0]) && src_is_valid(taps[3] + 1, lines[3] + 1)) {
        const int first = taps[0] >> 2, last = (taps[3] + 1) >> 2, skip = 8 * (taps[0] & 3);
        uint made[4];
        UNROLL for (int j = 0; j < 4; j++) {
            int totals[4] = {64, 64, 64, 64};
            UNROLL for (int line = 0; line < 2; line++) {
                GLOBAL const uint *words = (GLOBAL const uint *)src_row(lines[j] + line) + first;
                const uint a = words[0], b = first < last ? words[1] : 0, c = first + 1 < last ? words[2] : 0;
                const uint64 bytes = (uint)((a | (uint64)b << 32) >> skip) | (uint64)(uint)((b | (uint64)c << 32) >> skip) << 32;
                UNROLL for (int i = 0; i < 4; i++) {
                    const int sum = dot_bytes((uint)(bytes >> 8 * (taps[i] - taps[0])), weights[i], 0u);
                    totals[i] += mul_round(sum, line ? 32768 - uppers[j] : uppers[j]);
                }
            }
            made[j] = (totals[0] >> 7) + (totals[1] >> 7 << 8) + (totals[2] >> 7 << 16) + ((uint)totals[3] >> 7 << 24);
        }
        UNROLL for (int j = 0; j < 4; j++) if (top + j < dst_height) ((GLOBAL uint *)dst_row(top + j))[x] = made[j];
    } else for (int y = top; y < min(top + 4, dst_height); y++) {
        int made[4];
        UNROLL for (int place = 0; place < 4; place++) {
            const int x = min(left + place, dst_width - 1);
            PIXEL
            made[place] = pixel;
        }
        UNROLL for (int i = 0; i < 4; i++) if (left + i < dst_width) dst_row(y)[left + i] = made[i];
    }";
