//! A binomial blur that rounds down, taken only at the pixels that a smaller image keeps.
//!
//! The rows of a window are added first, straight from the source. The border then goes around the sums.

use std::ops::{Add, Mul};

use crate::kernels::geometry::axis::{Axis, valid_taps};
use crate::kernels::geometry::bordered;
use crate::kernels::geometry::picker::Picker;
use crate::kernels::geometry::scale::nearest_on_gpu;
use crate::kernels::prelude::*;
use crate::types::Rect;

/// Half the size, rounded up.
pub fn halved(image: &ImageDesc) -> ImageDesc {
    ImageDesc::new(image.width.div_ceil(2), image.height.div_ceil(2), image.format)
}

/// Blurs with a window of `SIDE`×`SIDE`. An output of [half](halved) the size keeps the even pixels, and any other
/// keeps the nearest. S16 images can only be halved.
pub fn shrink<const SIDE: usize>(node: &mut Node, input: Image, output: Image, border: Border) {
    let reach = SIDE as u32 / 2;
    let axes = (output.desc.size() != halved(&input).size())
        .then(|| Axis::both(&input, &output, VX_INTERPOLATION_NEAREST_NEIGHBOR));
    let (from, to) = if axes.is_some() { (input.height, output.height) } else { (2, 1) };
    let kept = Kept {
        axes,
        size: output.size().into(),
        reach: if border == Border::Undefined { reach as i32 } else { 0 },
    };
    let read = |x| [input.scaled(from, to, Radius { x, y: reach }, border)];
    if input.format == S16 {
        return node.rows(HalveWords::<SIDE> { kept, sums: Vec::new() }, &read(reach), &[output.value]);
    }
    let width = input.width as usize;
    let sums = [(); 2].map(|()| Scratch::zeroed(width / 2 + 5 * MARGIN));
    let blurred = Scratch::zeroed(if axes.is_some() { width } else { 0 });
    let stage = Shrink::<SIDE> { kept, input: input.desc, border, sums, blurred, picker: None };
    node.rows(stage, &read(0), &[output.value]);
}

/// The pixels of the input that the output keeps.
#[derive(Clone, Copy)]
struct Kept {
    /// Absent for the even pixels.
    axes: Option<[Axis; 2]>,
    size: [u32; 2],
    /// How far around them the input must be valid.
    reach: i32,
}

impl Kept {
    fn at(&self, axis: usize, index: u32) -> i32 {
        self.axes.map_or(2 * index as i32, |axes| axes[axis].nearest(index))
    }

    fn valid(&self, valid: Rect) -> Option<Rect> {
        Some(valid_taps(valid, self.size, |axis, index| {
            let centre = self.at(axis, index);
            centre - self.reach..centre + self.reach + 1
        }))
    }

    fn blur_on_gpu(&self, gpu: &mut Lowering, side: usize) {
        let (input, reach) = (gpu.input(0), side as u32 / 2);
        let window = input.window(reach, reach, gpu.read(0).border);
        let weighted = |tap: &dyn Fn(i32) -> String| {
            let weights = [&[1][..], &[1, 2, 1], &[1, 4, 6, 4, 1]][side / 2];
            let terms =
                weights.iter().zip(-(reach as i32)..).map(|(weight, at)| format!("{weight} * {}", tap(at)));
            format!("({})", terms.collect::<Vec<_>>().join(" + "))
        };
        // Columns come first, so that neighbouring pixels have their sums in common.
        let sum = weighted(&|dx| weighted(&|dy| format!("src({dx}, {dy})")));
        let code = format!("dst = {sum} >> {};", 2 * (side - 1));
        let Some(axes) = self.axes else {
            gpu.map(&[], &["dst"], code).stepped("src", window, [Step::Double; 2]);
            return;
        };
        let blurred = gpu.temporary(input.desc);
        gpu.pixels(code).read("src", window).write("dst", blurred.value);
        nearest_on_gpu(gpu, blurred.whole(), axes);
    }
}

/// The sum of `SIDE` taps with the weights 1, or 1 2 1, or 1 4 6 4 1.
#[inline(always)]
fn binomial<const SIDE: usize, Weight: From<u8>, T>(tap: impl Fn(usize) -> T) -> T
where
    T: Add<Output = T> + Mul<Weight, Output = T>,
{
    match SIDE {
        1 => tap(0),
        3 => tap(0) + tap(2) + tap(1) * 2.into(),
        _ => tap(0) + tap(4) + (tap(1) + tap(3)) * 4.into() + tap(2) * 6.into(),
    }
}

/// The sums before the first of a row: a vector, which keeps the rest aligned.
const MARGIN: usize = 32;

#[derive(Clone)]
struct Shrink<const SIDE: usize> {
    kept: Kept,
    input: ImageDesc,
    border: Border,
    /// Of the even and of the odd columns.
    sums: [Scratch<u16>; 2],
    /// A whole row, to pick the nearest pixels from.
    blurred: Scratch<u8>,
    picker: Option<Picker>,
}

/// Which of the sums, and which place in it, holds this column.
#[inline(always)]
fn place(column: isize) -> (usize, usize) {
    (column as usize & 1, MARGIN.wrapping_add_signed(column >> 1))
}

impl<const SIDE: usize> Shrink<SIDE> {
    const REACH: isize = SIDE as isize / 2;

    #[inline(always)]
    fn add_rows<S: Simd>(&mut self, simd: S, rows: [&[u8]; SIDE]) {
        let (width, [even, odd]) = (self.input.width as usize, &mut self.sums);
        let paired = rows[0].len().min(width.next_multiple_of(S::u8s::LEN)) & !1;
        let (even, odd) = (&mut even[MARGIN..], &mut odd[MARGIN..]);
        let cut: [_; SIDE] = unrolled(
            #[inline(always)]
            |i| &rows[i][..paired],
        );
        for x in blocks(paired, S::u8s::LEN) {
            let pairs: [S::u16s; SIDE] = unrolled(
                #[inline(always)]
                |i| u8::load(simd, cut[i], x).bitcast(),
            );
            // The sum of whole pairs is that of the even bytes and 256 times that of the odd ones.
            let odds = binomial::<SIDE, u16, _>(
                #[inline(always)]
                |i| pairs[i] >> 8,
            );
            store(
                even,
                x / 2,
                binomial::<SIDE, u16, _>(
                    #[inline(always)]
                    |i| pairs[i],
                ) - (odds << 8),
            );
            store(odd, x / 2, odds);
        }
        if paired < width {
            even[paired / 2] = binomial::<SIDE, u16, _>(|i| u16::from(rows[i][paired]));
        }
    }

    #[inline(always)]
    fn add_border(&mut self, area: Rect) {
        let constant = self.border.constant().map(|value| u16::from(value as u8) << (SIDE - 1));
        for (edge, outwards) in [(area.start_x as isize, -1), (area.end_x as isize - 1, 1)] {
            let (parity, index) = place(edge);
            let sum = constant.unwrap_or(self.sums[parity][index]);
            for step in 0..Self::REACH {
                let (parity, index) = place(edge + (step + 1) * outwards);
                self.sums[parity][index] = sum;
            }
        }
    }

    /// The blurred pixels at every second column, from `2 * index + parity`.
    #[inline(always)]
    fn blur<S: Simd>(simd: S, sums: [&[u16]; 2], index: usize, parity: isize) -> S::u16s {
        let sums: [_; 2] = unrolled(
            #[inline(always)]
            |i| &sums[i][index..index + MARGIN + S::u16s::LEN + 1],
        );
        let total = binomial::<SIDE, u16, S::u16s>(
            #[inline(always)]
            |i| {
                let (parity, offset) = place(parity + i as isize - Self::REACH);
                load(simd, sums[parity], offset)
            },
        );
        total >> (2 * (SIDE as u32 - 1))
    }
}

impl<const SIDE: usize> RowStage for Shrink<SIDE> {
    fn cost(&self) -> u32 {
        4 * SIDE as u32 + 4
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        let area = bordered(tile.inputs.valid(0), &self.input, self.border);
        for y in tile.rows() {
            let (top, out) = (self.kept.at(1, y as u32) - Self::REACH as i32, sink.row(y));
            self.add_rows(
                simd,
                unrolled(
                    #[inline(always)]
                    |i| source.row(top + i as i32),
                ),
            );
            self.add_border(self.input.bounds());
            if area != self.input.bounds() {
                self.add_border(area);
            }
            let (sums, blurred) = ([&self.sums[0][..], &self.sums[1][..]], &mut self.blurred[..]);
            let Some([across, _]) = self.kept.axes else {
                for x in blocks(out.len(), S::u8s::LEN) {
                    let (low, high) =
                        (Self::blur(simd, sums, x, 0), Self::blur(simd, sums, x + S::u16s::LEN, 0));
                    store(out, x, low.relaxed_narrow(high));
                }
                continue;
            };
            for x in blocks(blurred.len(), S::u8s::LEN) {
                let (even, odd) = (Self::blur(simd, sums, x / 2, 0), Self::blur(simd, sums, x / 2, 1));
                store(blurred, x, interleave::<S>([even, odd]));
            }
            let picker =
                self.picker.get_or_insert_with(|| Picker::nearest::<S>(across, out.len(), blurred.len()));
            picker.pick_row(simd, blurred, out);
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        self.kept.valid(inputs.valid(0))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        self.kept.blur_on_gpu(gpu, SIDE);
    }
}

#[derive(Clone)]
struct HalveWords<const SIDE: usize> {
    kept: Kept,
    sums: Vec<i32>,
}

impl<const SIDE: usize> RowStage for HalveWords<SIDE> {
    fn cost(&self) -> u32 {
        80
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<i16>(0), tile.sink::<i16>(0));
        for y in tile.rows() {
            let out = sink.row(y);
            self.sums.resize(2 * out.len() + SIDE, 0);
            let sums = &mut self.sums[..];
            let rows: [_; SIDE] = unrolled(|i| source.row(2 * y + i as i32 - SIDE as i32 / 2));
            for x in blocks(sums.len(), S::i16s::LEN) {
                let words: [[S::i32s; 2]; SIDE] = unrolled(
                    #[inline(always)]
                    |i| load::<S, S::i16s>(simd, rows[i], x).widen().into(),
                );
                for half in [0, 1] {
                    store(
                        sums,
                        x + half * S::i32s::LEN,
                        binomial::<SIDE, i32, _>(
                            #[inline(always)]
                            |i| words[i][half],
                        ),
                    );
                }
            }
            for x in blocks(out.len(), S::i16s::LEN) {
                let blurred: [S::i32s; 4] = unrolled(
                    #[inline(always)]
                    |quarter| {
                        let start = 2 * x + quarter * S::i32s::LEN;
                        binomial::<SIDE, i32, S::i32s>(
                            #[inline(always)]
                            |i| load(simd, sums, start + i),
                        ) >> (2 * (SIDE as u32 - 1))
                    },
                );
                store(
                    out,
                    x,
                    blurred[0].unzip_low(blurred[1]).relaxed_narrow(blurred[2].unzip_low(blurred[3])),
                );
            }
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        self.kept.valid(inputs.valid(0))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        self.kept.blur_on_gpu(gpu, SIDE);
    }
}
