//! Convolution with the application's coefficients.
//!
//! One multiply instruction weighs two pixels, so taps go in pairs, and pairs of zeros are skipped. The sums are
//! 16 bits wide when the coefficients of this run allow it.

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
    let stage =
        Convolve { matrix: *matrix, to_bytes: output.format == U8, sums: Sums::Long, pairs: Vec::new() };
    let window = input.window(matrix.columns as u32 / 2, matrix.rows as u32 / 2, node.border);
    node.rows(stage, &[window, matrix.whole()], &[output.value]);
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Sums {
    /// 16 bits. A pair is two neighbours.
    Unsigned,
    Signed,
    /// 32 bits. A pair is two pixels with one between them.
    Long,
}

#[derive(Clone, Copy)]
struct Pair {
    row: usize,
    column: usize,
    weights: [i16; 2],
}

#[derive(Clone)]
struct Convolve {
    matrix: ConvolutionDesc,
    to_bytes: bool,
    sums: Sums,
    pairs: Vec<Pair>,
}

type Window<'a> = [&'a [u8]; MAX_CONVOLUTION_SIDE];

impl Convolve {
    /// The quotients of the even and of the odd pixels of a block.
    #[inline(always)]
    fn short<S: Simd>(&self, simd: S, window: &Window, x: usize) -> Wide<S> {
        let mut sums = [S::i16s::splat(simd, 0); 2];
        for pair in &self.pairs {
            let pixels = neighbours::<S, u8, 2>(simd, window[pair.row], x + pair.column);
            let weights = pair.weights.map(|weight| weight as i8);
            sums = unrolled(
                #[inline(always)]
                |i| sums[i] + weigh_pairs(simd, pixels[i], weights),
            );
        }
        let (shift, remainder) = (self.matrix.scale.ilog2(), (self.matrix.scale - 1) as i16);
        unrolled(
            #[inline(always)]
            |i| match self.sums {
                Sums::Unsigned => (sums[i].cast_unsigned() >> shift).min(i16::MAX as u16).cast_signed(),
                _ => (sums[i] + (sums[i] >> 15 & remainder)) >> shift,
            },
        )
    }

    /// As [`Convolve::short`].
    #[inline(always)]
    fn long<S: Simd>(&self, simd: S, window: &Window, x: usize) -> Wide<S> {
        let mut sums = [S::i32s::splat(simd, 0); 4];
        for pair in &self.pairs {
            let [near, _, far] = neighbours::<S, u8, 3>(simd, window[pair.row], x + pair.column);
            let pixels = [even_odd::<S>(near), even_odd::<S>(far)];
            let weights: S::i16s = S::i32s::splat(simd, bytemuck::cast(pair.weights)).bitcast();
            sums = unrolled(
                #[inline(always)]
                |i| sums[i] + pixels[i / 2][i % 2].cast_signed().pairwise_dot_product(weights),
            );
        }
        let (shift, remainder) = (self.matrix.scale.ilog2(), (self.matrix.scale - 1) as i32);
        let quotients: [_; 4] = unrolled(
            #[inline(always)]
            |i| {
                ((sums[i] + (sums[i] >> 31 & remainder)) >> shift)
                    .max(i32::from(i16::MIN))
                    .min(i32::from(i16::MAX))
            },
        );
        unrolled(
            #[inline(always)]
            |i| interleave_words::<S>([quotients[i], quotients[i + 2]]),
        )
    }
}

impl RowStage for Convolve {
    fn cost(&self) -> u32 {
        (self.matrix.columns * self.matrix.rows) as u32 * 2
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let (ConvolutionDesc { columns, rows, scale }, coefficients) = (self.matrix, inputs.items::<i16>(1));
        let extent = |sign: i32| {
            coefficients.iter().map(|&weight| (i32::from(weight) * sign).max(0) * 255).sum::<i32>()
        };
        let are_small = scale < 1 << 15 && coefficients.iter().all(|weight| weight.unsigned_abs() <= 64);
        self.sums = match (extent(1), extent(-1)) {
            (..=0xffff, 0) if are_small => Sums::Unsigned,
            (..=0x7fff, ..=0x7fff) if are_small => Sums::Signed,
            _ => Sums::Long,
        };

        // A convolution turns its matrix around.
        let weight = |row, column| {
            if column < columns { coefficients[coefficients.len() - 1 - (row * columns + column)] } else { 0 }
        };
        let gap = if self.sums == Sums::Long { 2 } else { 1 };
        let firsts = (0..rows).flat_map(|row| {
            (0..columns).filter(move |column| column & gap == 0).map(move |column| (row, column))
        });
        let pairs = firsts.map(|(row, column)| Pair {
            row,
            column,
            weights: [weight(row, column), weight(row, column + gap)],
        });
        self.pairs.clear();
        self.pairs.extend(pairs.filter(|pair| pair.weights != [0, 0]));
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink, rows) = (tile.source::<u8>(0), tile.sink::<u8>(0), self.matrix.rows);
        let mut window: Window = [&[]; _];
        for y in tile.rows() {
            (0..rows).for_each(|row| window[row] = source.row(y + row as i32 - rows as i32 / 2));
            let out = sink.row(y);
            for x in blocks(if self.to_bytes { out.len() } else { out.len() / 2 }, S::u8s::LEN) {
                let [even, odd] = if self.sums == Sums::Long {
                    self.long(simd, &window, x)
                } else {
                    self.short(simd, &window, x)
                };
                match self.to_bytes {
                    true => store(out, x, interleave_clamped(simd, [even, odd])),
                    false => i16::store::<S>(bytemuck::cast_slice_mut(out), x, even.interleave(odd).into()),
                }
            }
        }
    }
}
