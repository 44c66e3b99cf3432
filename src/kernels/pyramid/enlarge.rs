//! The `UpSample` of Laplacian pyramids, added to an image or taken from it.
//!
//! Blurring an image with zeros between its pixels gives the weights 1 6 1 at even places, and 4 4 at odd ones.
//! The Khronos suite divides the sum by 256 before it multiplies by 4, so the result is a multiple of 4.
//! S16 pixels are summed as a low and a high byte, which keeps every sum within 16 bits.

use crate::kernels::prelude::*;
use crate::types::{Format, Rect};

#[derive(Clone, Copy, PartialEq)]
pub enum Sign {
    Plus,
    Minus,
}

/// Makes `output` from `fine` and the enlarged `coarse`, with saturation. Each of the three is U8 or S16.
pub fn enlarge(node: &mut Node, fine: Image, sign: Sign, coarse: Image, output: Image) {
    let reads = [fine.point(), coarse.scaled(1, 2, Radius { x: 1, y: 1 }, Border::Replicate)];
    let sums = [(); 2].map(|()| Scratch::zeroed(coarse.width as usize + 96));
    let (fine, coarse, result) = (fine.format, coarse.desc, output.format);
    node.rows(Enlarge { fine, sign, coarse, result, sums }, &reads, &[output.value]);
}

#[derive(Clone)]
struct Enlarge {
    fine: Format,
    sign: Sign,
    coarse: ImageDesc,
    result: Format,
    /// Down the columns, from the one left of the image: of the low bytes, and of the high ones.
    sums: [Scratch<i16>; 2],
}

/// The sums at the block of pixels from `x`: those of its first, third and so on, and those between.
#[inline(always)]
fn across<S: Simd>(simd: S, sums: &[i16], x: usize) -> Wide<S> {
    let sums = &sums[x / 2..x / 2 + S::i16s::LEN + 3];
    let [a, b, c]: [S::i16s; 3] = unrolled(
        #[inline(always)]
        |i| load(simd, sums, i),
    );
    let odd = (b + c) << 2;
    if x.is_multiple_of(2) {
        [a + c + b * 6, odd]
    } else {
        [odd, b + load::<S, S::i16s>(simd, sums, 3) + c * 6]
    }
}

impl Enlarge {
    #[inline(always)]
    fn add_rows<S: Simd>(&mut self, simd: S, tile: &Tile, y: i32) {
        let weights: [i16; 3] = if y % 2 == 0 { [1, 6, 1] } else { [0, 4, 4] };
        let (len, [low, high]) = (self.coarse.width as usize + 2, &mut self.sums);
        let (low, high) = (&mut low[..], &mut high[..]);
        if self.coarse.format == U8 {
            let rows: [_; 3] = unrolled(|i| tile.source::<u8>(1).row(y / 2 + i as i32 - 1));
            for x in (0..len).step_by(S::u8s::LEN) {
                let [a, b, c]: [Wide<S>; 3] = unrolled(
                    #[inline(always)]
                    |i| widened(simd, rows[i], x),
                );
                i16::store::<S>(
                    low,
                    x,
                    unrolled(
                        #[inline(always)]
                        |i| a[i] * weights[0] + b[i] * weights[1] + c[i] * weights[2],
                    ),
                );
            }
        } else {
            let rows: [_; 3] = unrolled(|i| tile.source::<i16>(1).row(y / 2 + i as i32 - 1));
            for x in (0..len).step_by(S::i16s::LEN) {
                let [a, b, c]: [S::i16s; 3] = unrolled(
                    #[inline(always)]
                    |i| load(simd, rows[i], x),
                );
                let highs = (a >> 8) * weights[0] + (b >> 8) * weights[1] + (c >> 8) * weights[2];
                store(low, x, a * weights[0] + b * weights[1] + c * weights[2] - (highs << 8));
                store(high, x, highs);
            }
        }
    }
}

#[inline(always)]
fn widened<S: Simd>(simd: S, row: &[u8], x: usize) -> Wide<S> {
    let (low, high) = u8::load(simd, row, x).widen();
    [low.cast_signed(), high.cast_signed()]
}

impl RowStage for Enlarge {
    fn cost(&self) -> u32 {
        14
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        let (sign, has_high, from_bytes, to_bytes) =
            (self.sign, self.coarse.format == S16, self.fine == U8, self.result == U8);
        for y in tile.rows() {
            self.add_rows(simd, tile, y);
            let (fine, out, low, high) = (source.row(y), sink.row(y), &self.sums[0][..], &self.sums[1][..]);
            let fine_words: &[i16] = if from_bytes { &[] } else { bytemuck::cast_slice(fine) };
            for x in blocks(if to_bytes { out.len() } else { out.len() / 2 }, S::u8s::LEN) {
                let [first, second] = across(simd, low, x);
                let (mut first, mut second) = (first >> 8, second >> 8);
                if has_high {
                    let more = across(simd, high, x);
                    (first, second) = (first + more[0], second + more[1]);
                }
                let enlarged: Wide<S> = (first << 2).interleave(second << 2).into();
                let pixels = if from_bytes { widened(simd, fine, x) } else { i16::load(simd, fine_words, x) };
                let results: Wide<S> = unrolled(
                    #[inline(always)]
                    |i| match sign {
                        Sign::Plus => pixels[i].saturating_add(enlarged[i]),
                        Sign::Minus => pixels[i].saturating_sub(enlarged[i]),
                    },
                );
                if to_bytes {
                    let (low, high) = (results[0].max(0).cast_unsigned(), results[1].max(0).cast_unsigned());
                    store(out, x, low.saturating_narrow(high));
                } else {
                    u8::store::<S>(out, 2 * x, results[0].bitcast());
                    u8::store::<S>(out, 2 * x + S::u8s::LEN, results[1].bitcast());
                }
            }
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        Some(inputs.valid(0).intersect(&inputs.valid(1).map(|coordinate| 2 * coordinate)))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let sign = if self.sign == Sign::Plus { '+' } else { '-' };
        let saturate = if self.result == U8 { "saturate_u8" } else { "saturate_s16" };
        let code = format!(
            "const int above = y & 1 ? 0 : 1, level = y & 1 ? 4 : 6, below = y & 1 ? 4 : 1;
            int sums[3];
            UNROLL for (int i = 0; i < 3; i++)
                sums[i] = above * coarse(i - 1, -1) + level * coarse(i - 1, 0) + below * coarse(i - 1, 1);
            const int sum = odd_x ? 4 * (sums[1] + sums[2]) : sums[0] + 6 * sums[1] + sums[2];
            dst = {saturate}(fine {sign} 4 * (sum >> 8));"
        );
        let coarse = gpu.read(1);
        gpu.map(&["fine"], &["dst"], code).stepped("coarse", coarse, [Step::Half; 2]);
    }
}
