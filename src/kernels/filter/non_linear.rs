//! The minimum, maximum or median under a mask of any shape. Of an even number of pixels, the median is the upper.

use std::ops::Range;

use super::mask::Mask;
use super::network::*;
use super::rank::{Filter, extreme};
use crate::kernels::prelude::*;
use crate::types::ItemType;
use crate::types::limits::MAX_NONLINEAR_SIDE;

pub static NON_LINEAR_FILTER: Kernel = Kernel {
    name: "org.khronos.openvx.non_linear_filter",
    id: VX_KERNEL_NON_LINEAR_FILTER as vx_enum,
    params: &[
        Param::input("function", VX_TYPE_SCALAR),
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("mask", VX_TYPE_MATRIX),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let function = node.choice(0, vx_non_linear_filter_e::ALL)?;
    let matrix = node.get::<MatrixDesc>(2)?;
    node.require(2, VX_ERROR_INVALID_TYPE, ("type", matrix.item), &[ItemType::of(VX_TYPE_UINT8)])?;
    let MatrixDesc { columns, rows, .. } = *matrix;
    if columns.max(rows) > MAX_NONLINEAR_SIDE {
        let complaint = format_args!("is {columns}x{rows}; the limit is {MAX_NONLINEAR_SIDE} a side");
        return Err(node.reject(2, VX_ERROR_INVALID_DIMENSION, complaint));
    }
    let mask = Mask::new(*matrix);
    let filter = Filter { images: [1, 3], function, mask: mask.clone(), more: &[matrix.whole()] };
    match function {
        VX_NONLINEAR_FILTER_MIN => filter.expand(node, MaskedExtreme::<false>::new(mask)),
        VX_NONLINEAR_FILTER_MAX => filter.expand(node, MaskedExtreme::<true>::new(mask)),
        VX_NONLINEAR_FILTER_MEDIAN => filter.expand(node, MaskedMedian { mask, fillers: Vec::new() }),
    }
}

/// Works down the columns and then across. Columns of the mask that are alike share the first step, so a box costs
/// its width plus its height.
#[derive(Clone)]
struct MaskedExtreme<const GREATEST: bool> {
    mask: Mask,
    /// What the second step combines: a column of the window, and the row that it is taken from.
    columns: Vec<(usize, Line)>,
    /// The different columns of several taps, as ranges of the mask's taps.
    shapes: Vec<Range<usize>>,
    /// A row for each shape.
    lines: Scratch<u8>,
}

#[derive(Clone, Copy)]
enum Line {
    /// This many rows down.
    Source(i32),
    Shape(usize),
}

impl<const GREATEST: bool> MaskedExtreme<GREATEST> {
    fn new(mask: Mask) -> Self {
        Self { mask, columns: Vec::new(), shapes: Vec::new(), lines: Scratch::default() }
    }

    /// Sets `out` to the extreme of up to nine taps, each a column of the windows in a row. See [`spots`].
    #[inline(always)]
    fn fold<'a, S: Simd>(
        simd: S,
        count: usize,
        tap: impl Fn(usize) -> (usize, &'a [u8]),
        (reach, is_bare): (usize, bool),
        out: &mut [u8],
    ) {
        // Taking a tap twice changes nothing.
        macro_rules! fold_exactly {
            ($count:expr) => {{
                let taps: [_; $count] = unrolled(
                    #[inline(always)]
                    |i| tap(i.min(count - 1)),
                );
                spots::<S>(
                    out.len(),
                    reach,
                    is_bare,
                    #[inline(always)]
                    |spot| {
                        let pixels: [_; $count] = unrolled(
                            #[inline(always)]
                            |i| spot.load(simd, taps[i].1, taps[i].0),
                        );
                        let mut best = pixels[0];
                        for &pixels in &pixels[1..] {
                            best = extreme::<S, GREATEST>(best, pixels);
                        }
                        store(out, spot.x, best);
                    },
                )
            }};
        }
        match count {
            ..=3 => fold_exactly!(3),
            4..=5 => fold_exactly!(5),
            _ => fold_exactly!(MAX_NONLINEAR_SIDE),
        }
    }
}

impl<const GREATEST: bool> RowStage for MaskedExtreme<GREATEST> {
    fn cost(&self) -> u32 {
        self.mask.sides().iter().sum::<u32>() * 3 / 2
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.mask.read(inputs)?;
        let (taps, mut start) = (&self.mask.taps, 0);
        self.columns.clear();
        self.shapes.clear();
        // A few taps are quicker in one step.
        for column in taps.chunk_by(|a, b| a.0 == b.0 && taps.len() > 5) {
            let is_alike = |shape: &Range<usize>| {
                taps[shape.clone()].iter().map(|tap| tap.1).eq(column.iter().map(|tap| tap.1))
            };
            let line = match *column {
                [(_, dy)] => Line::Source(dy),
                _ => Line::Shape(self.shapes.iter().position(is_alike).unwrap_or_else(|| {
                    self.shapes.push(start..start + column.len());
                    self.shapes.len() - 1
                })),
            };
            self.columns.push((column[0].0, line));
            start += column.len();
        }
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink, taps) = (tile.source::<u8>(0), tile.sink::<u8>(0), &self.mask.taps);
        let (top, reach) = (tile.rows().start, self.mask.radius.x as usize);
        let width = sink.row(top).len();
        let is_bare = source.row(top).len() == width;
        let len = if is_bare { width } else { width + 2 * reach };
        let pitch = len.next_multiple_of(ALIGNMENT);
        let lines = self.lines.room(pitch * self.shapes.len());
        for y in tile.rows() {
            for (index, shape) in self.shapes.iter().enumerate() {
                Self::fold(
                    simd,
                    shape.len(),
                    #[inline(always)]
                    |i| (0, &source.row(y + taps[shape.start + i].1)[..len]),
                    (0, false),
                    &mut lines[index * pitch..][..len],
                );
            }
            Self::fold(
                simd,
                self.columns.len(),
                #[inline(always)]
                |i| match self.columns[i] {
                    (column, Line::Source(dy)) => (column, &source.row(y + dy)[..len]),
                    (column, Line::Shape(index)) => (column, &lines[index * pitch..][..len]),
                },
                (reach, is_bare),
                sink.row(y),
            );
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let function = if GREATEST { VX_NONLINEAR_FILTER_MAX } else { VX_NONLINEAR_FILTER_MIN };
        Mask::shader(gpu, function, gpu.read(0).border, self, |stage| &stage.mask);
    }
}

#[derive(Clone)]
struct MaskedMedian {
    mask: Mask,
    /// A row of 0 and a row of 255. As many of each fill a network up without moving the median.
    fillers: Vec<u8>,
}

impl MaskedMedian {
    #[inline(always)]
    fn by_network<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        tile: &Tile,
        median: impl Fn([S::u8s; N]) -> S::u8s,
    ) {
        let (source, mut sink, taps) = (tile.source::<u8>(0), tile.sink::<u8>(0), &self.mask.taps);
        let first_high = taps.len() + N / 2 - taps.len() / 2;
        for y in tile.rows() {
            let out = sink.row(y);
            if self.fillers.is_empty() {
                self.fillers = [0, u8::MAX]
                    .into_iter()
                    .flat_map(|value| std::iter::repeat_n(value, out.len()))
                    .collect();
            }
            let rows: [_; N] = unrolled(|i| match taps.get(i) {
                Some(&(x, dy)) => &source.row(y + dy)[x..][..out.len()],
                None => &self.fillers[usize::from(i >= first_high) * out.len()..][..out.len()],
            });
            for x in blocks(out.len(), S::u8s::LEN) {
                store(
                    out,
                    x,
                    median(unrolled(
                        #[inline(always)]
                        |i| load(simd, rows[i], x),
                    )),
                );
            }
        }
    }

    /// Finds the median bit by bit, as the greatest value that at most half of the pixels are below.
    #[inline(always)]
    fn by_bisection<S: Simd>(&self, simd: S, tile: &Tile) {
        let (source, mut sink, taps) = (tile.source::<u8>(0), tile.sink::<u8>(0), &self.mask.taps);
        let zero = S::u8s::splat(simd, 0);
        let mut pixels = [zero; MAX_NONLINEAR_SIDE * MAX_NONLINEAR_SIDE];
        let pixels = &mut pixels[..taps.len()];
        for y in tile.rows() {
            let out = sink.row(y);
            for x in blocks(out.len(), S::u8s::LEN) {
                for (pixel, &(dx, dy)) in pixels.iter_mut().zip(taps) {
                    *pixel = load(simd, source.row(y + dy), x + dx);
                }
                let mut median = zero;
                for bit in (0..8).rev() {
                    let (guess, mut below) = (median | 1u8 << bit, zero);
                    for &pixel in &*pixels {
                        below -= pixel.simd_lt(guess).to_vector().cast_unsigned();
                    }
                    median = below.simd_le(taps.len() as u8 / 2).select(guess, median);
                }
                store(out, x, median);
            }
        }
    }
}

impl RowStage for MaskedMedian {
    fn cost(&self) -> u32 {
        self.mask.area() * if self.mask.area() > 25 { 6 } else { 1 }
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.mask.read(inputs)
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match self.mask.taps.len() {
            _ if self.mask.is_box(3) => RowStage::rows(&mut super::rank::Median3x3, simd, tile),
            _ if self.mask.is_box(5) => stencil::<S, 5, u8, _, u8>(
                simd,
                tile,
                #[inline(always)]
                |row| sort5::<S>(row),
                #[inline(always)]
                |rows| median_of_25::<S>(rows),
            ),
            ..=5 => self.by_network::<S, 5>(
                simd,
                tile,
                #[inline(always)]
                |pixels| sort5::<S>(pixels)[2],
            ),
            6..=9 => self.by_network::<S, 9>(
                simd,
                tile,
                #[inline(always)]
                |pixels| {
                    median_of_9::<S>(unrolled(
                        #[inline(always)]
                        |row| sort3::<S>(unrolled(|i| pixels[3 * row + i])),
                    ))
                },
            ),
            10..=25 => self.by_network::<S, 25>(
                simd,
                tile,
                #[inline(always)]
                |pixels| {
                    median_of_25::<S>(unrolled(
                        #[inline(always)]
                        |row| sort5::<S>(unrolled(|i| pixels[5 * row + i])),
                    ))
                },
            ),
            _ => self.by_bisection(simd, tile),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        Mask::shader(gpu, VX_NONLINEAR_FILTER_MEDIAN, gpu.read(0).border, self, |stage| &stage.mask);
    }
}
