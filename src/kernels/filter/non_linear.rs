//! The minimum, maximum or median under a mask of any shape. Of an even number of pixels, the median is the upper.

use super::network::*;
use super::rank::{extreme, filter};
use crate::kernels::prelude::*;
use crate::types::limits::MAX_NONLINEAR_SIDE;
use crate::types::{ItemType, ensure};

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
    let MatrixDesc { columns, rows, origin, .. } = *matrix;
    if columns.max(rows) > MAX_NONLINEAR_SIDE {
        let complaint = format_args!("is {columns}x{rows}; the limit is {MAX_NONLINEAR_SIDE} a side");
        return Err(node.reject(2, VX_ERROR_INVALID_DIMENSION, complaint));
    }
    let reach = |origin: u32, side: usize| origin.max((side as u32 - 1).saturating_sub(origin));
    let radius = Radius { x: reach(origin.x, columns), y: reach(origin.y, rows) };
    let (mask, more) = (Mask { matrix: *matrix, radius, taps: Vec::new() }, &[matrix.whole()]);
    match function {
        VX_NONLINEAR_FILTER_MIN => filter(node, MaskedExtreme::<false>::new(mask), [1, 3], radius, more),
        VX_NONLINEAR_FILTER_MAX => filter(node, MaskedExtreme::<true>::new(mask), [1, 3], radius, more),
        VX_NONLINEAR_FILTER_MEDIAN => {
            filter(node, MaskedMedian { mask, fillers: Vec::new() }, [1, 3], radius, more)
        }
    }
}

#[derive(Clone)]
struct Mask {
    matrix: MatrixDesc,
    radius: Radius,
    /// Column by column: where in a source row the pixel is, and how many rows down.
    taps: Vec<(usize, i32)>,
}

impl Mask {
    fn read(&mut self, inputs: Inputs) -> Result<()> {
        let (MatrixDesc { columns, rows, origin, .. }, entries) = (self.matrix, inputs.items::<u8>(1));
        let places = (0..columns).flat_map(|x| (0..rows).map(move |y| (x, y)));
        let left = (self.radius.x - origin.x) as usize;
        self.taps.clear();
        self.taps.extend(
            places
                .filter(|&(x, y)| entries[y * columns + x] != 0)
                .map(|(x, y)| (left + x, y as i32 - origin.y as i32)),
        );
        ensure!(
            !self.taps.is_empty(),
            VX_ERROR_INVALID_VALUE,
            "the mask is all zero; it must select a pixel"
        );
        Ok(())
    }

    fn cost(&self) -> u32 {
        (self.matrix.columns * self.matrix.rows) as u32
    }

    fn is_box(&self, side: usize) -> bool {
        let radius = side as u32 / 2;
        self.radius == Radius { x: radius, y: radius } && self.taps.len() == side * side
    }
}

/// Works down the columns and then across. Columns of the mask that are alike share the first step, so a box costs
/// its width plus its height.
#[derive(Clone)]
struct MaskedExtreme<const GREATEST: bool> {
    mask: Mask,
    /// Each column of the mask: its place in a row, and which of `shapes` it has.
    columns: Vec<(usize, usize)>,
    /// The different columns, as ranges of the mask's taps.
    shapes: Vec<std::ops::Range<usize>>,
    /// A row for each shape.
    lines: Vec<u8>,
}

impl<const GREATEST: bool> MaskedExtreme<GREATEST> {
    fn new(mask: Mask) -> Self {
        Self { mask, columns: Vec::new(), shapes: Vec::new(), lines: Vec::new() }
    }

    /// Sets `out` to the extreme of up to nine rows.
    #[inline(always)]
    fn fold<'a, S: Simd>(simd: S, count: usize, row: impl Fn(usize) -> &'a [u8], out: &mut [u8]) {
        #[inline(always)]
        fn fold_exactly<'a, S: Simd, const GREATEST: bool, const N: usize>(
            simd: S,
            row: impl Fn(usize) -> &'a [u8],
            out: &mut [u8],
        ) {
            let rows: [_; N] = unrolled(|i| &row(i)[..out.len()]);
            for x in blocks(out.len(), S::u8s::LEN) {
                let mut best = load(simd, rows[0], x);
                for row in &rows[1..] {
                    best = extreme::<S, GREATEST>(best, load(simd, row, x));
                }
                store(out, x, best);
            }
        }
        // Taking a row twice changes nothing.
        let row = |index: usize| row(index.min(count - 1));
        match count {
            ..=3 => fold_exactly::<S, GREATEST, 3>(simd, row, out),
            4..=5 => fold_exactly::<S, GREATEST, 5>(simd, row, out),
            _ => fold_exactly::<S, GREATEST, MAX_NONLINEAR_SIDE>(simd, row, out),
        }
    }
}

impl<const GREATEST: bool> RowStage for MaskedExtreme<GREATEST> {
    fn cost(&self) -> u32 {
        (self.mask.matrix.columns + self.mask.matrix.rows) as u32
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.mask.read(inputs)?;
        let (taps, mut start) = (&self.mask.taps, 0);
        self.columns.clear();
        self.shapes.clear();
        for column in taps.chunk_by(|a, b| a.0 == b.0) {
            let is_alike = |shape: &std::ops::Range<usize>| {
                taps[shape.clone()].iter().map(|tap| tap.1).eq(column.iter().map(|tap| tap.1))
            };
            let shape = self.shapes.iter().position(is_alike).unwrap_or_else(|| {
                self.shapes.push(start..start + column.len());
                self.shapes.len() - 1
            });
            self.columns.push((column[0].0, shape));
            start += column.len();
        }
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink, taps) = (tile.source::<u8>(0), tile.sink::<u8>(0), &self.mask.taps);
        for y in tile.rows() {
            let out = sink.row(y);
            let len = out.len() + 2 * self.mask.radius.x as usize;
            self.lines.resize(len * self.shapes.len(), 0);
            for (shape, line) in
                self.shapes.iter().zip(self.lines.chunks_exact_mut(len)).filter(|(shape, _)| shape.len() > 1)
            {
                Self::fold(simd, shape.len(), |i| source.row(y + taps[shape.start + i].1), line);
            }
            let column = |i: usize| match self.columns[i] {
                (x, shape) if self.shapes[shape].len() > 1 => &self.lines[shape * len + x..],
                (x, shape) => &source.row(y + taps[self.shapes[shape].start].1)[x..],
            };
            Self::fold(simd, self.columns.len(), column, out);
        }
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
        self.mask.cost() * if self.mask.cost() > 25 { 6 } else { 1 }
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
}
