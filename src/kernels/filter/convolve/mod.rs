//! Convolution with the application's coefficients.
//!
//! Each run picks its method from its coefficients: two passes if the matrix is separable, and 16-bit sums if those
//! cannot overflow.

mod factors;
mod pairs;

use factors::Factors;
use pairs::Pairs;

use crate::kernels::prelude::*;
use crate::types::limits::MAX_CONVOLUTION_SIDE;

pub static CONVOLVE: Kernel = Kernel {
    name: "org.khronos.openvx.custom_convolution",
    id: VX_KERNEL_CUSTOM_CONVOLUTION as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("conv", VX_TYPE_CONVOLUTION),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, matrix) = (node.image(0, &[U8])?, node.get::<ConvolutionDesc>(1)?);
    let output = node.output_like(2, &input, &[S16, U8])?;
    let stage = Convolve {
        matrix: *matrix,
        divider: Divider { scale: matrix.scale, sums: Sums::Long, to_bytes: output.format == U8 },
        is_separable: false,
        factors: Factors::default(),
        pairs: Pairs::default(),
    };
    let window = input.window(matrix.columns as u32 / 2, matrix.rows as u32 / 2, node.border);
    node.rows(stage, &[window, matrix.whole()], &[output.value]);
    Ok(())
}

/// The coefficients in the order of the pixels that they weigh.
#[derive(Clone, Copy)]
struct Weights<'a> {
    columns: usize,
    rows: usize,
    coefficients: &'a [i16],
}

impl Weights<'_> {
    /// Zero outside the matrix.
    fn at(&self, row: usize, column: usize) -> i16 {
        // A convolution turns its matrix around.
        let inside = row < self.rows && column < self.columns;
        if inside {
            self.coefficients[self.coefficients.len() - 1 - (row * self.columns + column)]
        } else {
            0
        }
    }
}

/// How far below and above zero a sum of bytes with these weights can get.
fn extents(weights: &[i16]) -> [i32; 2] {
    [-1, 1].map(|sign| weights.iter().map(|&weight| (i32::from(weight) * sign).max(0) * 255).sum())
}

#[derive(Clone, Copy, PartialEq)]
enum Sums {
    /// 16 bits, as a [`Wide`] of the even and of the odd pixels of a block.
    Unsigned,
    Signed,
    /// 32 bits, as [`Long`].
    Long,
}

/// Every fourth pixel of a block, from each of the four starts.
type Long<S> = [<S as Simd>::i32s; 4];

/// The rows around two output rows.
type Window<'a> = [&'a [u8]; MAX_CONVOLUTION_SIDE + 1];

/// Turns sums into the pixels of the output.
#[derive(Clone, Copy)]
struct Divider {
    scale: u32,
    sums: Sums,
    to_bytes: bool,
}

impl Divider {
    #[inline(always)]
    fn store_short<S: Simd>(&self, simd: S, out: &mut [u8], x: usize, sums: Wide<S>) {
        let (shift, remainder) = (self.scale.trailing_zeros(), (self.scale - 1) as i16);
        let quotients = unrolled(
            #[inline(always)]
            |i| match self.sums {
                Sums::Unsigned => (sums[i].cast_unsigned() >> shift).min(i16::MAX as u16).cast_signed(),
                _ => (sums[i] + (sums[i] >> 15 & remainder)) >> shift,
            },
        );
        self.store(simd, out, x, quotients);
    }

    #[inline(always)]
    fn store_long<S: Simd>(&self, simd: S, out: &mut [u8], x: usize, sums: Long<S>) {
        let (shift, remainder) = (self.scale.trailing_zeros(), (self.scale - 1) as i32);
        let [a, b, c, d] = unrolled(
            #[inline(always)]
            |i| (sums[i] + (sums[i] >> 31 & remainder)) >> shift,
        );
        self.store(
            simd,
            out,
            x,
            [interleave_words_clamped(simd, [a, c]), interleave_words_clamped(simd, [b, d])],
        );
    }

    #[inline(always)]
    fn store<S: Simd>(&self, simd: S, out: &mut [u8], x: usize, [even, odd]: Wide<S>) {
        match self.to_bytes {
            true => store(out, x, interleave_clamped(simd, [even, odd])),
            false => i16::store::<S>(bytemuck::cast_slice_mut(out), x, even.interleave(odd).into()),
        }
    }

    #[inline(always)]
    fn width(&self, out: &[u8]) -> usize {
        if self.to_bytes { out.len() } else { out.len() / 2 }
    }
}

#[derive(Clone)]
struct Convolve {
    matrix: ConvolutionDesc,
    divider: Divider,
    is_separable: bool,
    factors: Factors,
    pairs: Pairs,
}

impl RowStage for Convolve {
    fn cost(&self) -> u32 {
        8 + (self.matrix.columns * self.matrix.rows) as u32
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let (ConvolutionDesc { columns, rows, scale }, coefficients) = (self.matrix, inputs.items::<i16>(1));
        let weights = Weights { columns, rows, coefficients };
        self.divider.sums = match extents(coefficients) {
            [0, ..=0xffff] if scale < 1 << 15 => Sums::Unsigned,
            [..=0x7fff, ..=0x7fff] if scale < 1 << 15 => Sums::Signed,
            _ => Sums::Long,
        };
        self.is_separable = columns * rows > 9 && self.factors.find(weights).is_some();
        if !self.is_separable {
            self.divider.sums = self.pairs.list(weights, self.divider.sums);
        }
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink, rows) = (tile.source::<u8>(0), tile.sink::<u8>(0), self.matrix.rows);
        let mut window: Window = [&[]; _];
        for y in tile.rows().step_by(2) {
            let (upper, lower) = sink.row_and_next(y);
            let last = rows - usize::from(lower.is_none());
            (0..rows + 1)
                .for_each(|row| window[row] = source.row(y + row.min(last) as i32 - rows as i32 / 2));
            if self.is_separable {
                for (top, out) in [Some(upper), lower].into_iter().flatten().enumerate() {
                    self.factors.convolve(simd, &window, top, self.divider, out);
                }
            } else {
                self.pairs.convolve(simd, &window, self.divider, upper, lower);
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let ConvolutionDesc { columns, rows, scale } = self.matrix;
        let saturate = if self.divider.to_bytes { "saturate_u8" } else { "saturate_s16" };
        let each = format!(
            "UNROLL for (int row = 0; row < {rows}; row++) UNROLL for (int column = 0; column < {columns}; column++)"
        );
        let (pixels, weight) = (
            format!("src({columns} / 2 - column, {rows} / 2 - row)"),
            format!("weights[row * {columns} + column]"),
        );
        let [low, high] =
            ["low", "high"].map(|sum| format!("{saturate}(({sum} + ({sum} >> 31 & remainder)) >> shift)"));
        // Sums of whole words are right modulo 2^32, so the low halves' sum follows from that of the high halves.
        let long = format!(
            "uint sums = 0;
            int high = 0;
            {each} sums += {pixels} * {weight}, high += (int)({pixels} >> 16) * {weight};
            const int low = sums - ((uint)high << 16);
            dst = pair_of({low}, {high});"
        );
        let short = format!(
            "uint sums = BOTH(deficit);
            {each} sums += {pixels} * {weight};
            const int low = (int)(sums & 0xffff) - deficit, high = (int)(sums >> 16) - deficit;
            dst = pair_of({low}, {high});"
        );
        let numbers = move |inputs: Inputs| {
            let (weights, mut words) =
                (inputs.items::<i16>(1), [0; 2 + MAX_CONVOLUTION_SIDE * MAX_CONVOLUTION_SIDE]);
            let [below, above] = extents(weights).map(i32::cast_unsigned);
            words[..2].copy_from_slice(&[below, below + above]);
            words[2..].iter_mut().zip(weights).for_each(|(word, &weight)| *word = weight as u32);
            Ok(words.into_iter().take(2 + columns * rows))
        };
        gpu.map(&["src"], &["dst"], long)
            .in_pairs()
            .shortcut("extent <= 0xffff", short)
            .constant("shift", scale.ilog2() as i32)
            .constant("remainder", (scale - 1) as i32)
            .uniforms(format!("int deficit; uint extent; int weights[{}]", columns * rows), numbers);
    }
}
