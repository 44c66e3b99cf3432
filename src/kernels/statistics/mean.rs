//! The mean and the standard deviation of an image's valid pixels.

use std::ops::Range;

use crate::kernels::prelude::*;

pub static MEAN_STDDEV: Kernel = Kernel {
    name: "org.khronos.openvx.mean_stddev",
    id: VX_KERNEL_MEAN_STDDEV as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("mean", VX_TYPE_SCALAR),
        Param::output("stddev", VX_TYPE_SCALAR).optional(),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, U1])?;
    let mean = node.output_scalar(1, VX_TYPE_FLOAT32)?;
    let deviation = match node.has(2) {
        true => node.output_scalar(2, VX_TYPE_FLOAT32)?,
        false => node.temporary(*mean),
    };
    let stage = Moments { of_bits: input.format == U1, sum: 0, squares: 0 };
    node.rows(stage, &[input.point()], &[mean.value, deviation.value]);
    Ok(())
}

/// The sums are integers, so the result does not depend on the order of the rows.
#[derive(Clone)]
struct Moments {
    of_bits: bool,
    sum: u64,
    squares: u64,
}

impl Moments {
    #[inline(always)]
    fn add_bytes<S: Simd>(&mut self, simd: S, tile: &Tile) {
        /// The squares of this many pixels fit in the lanes of any vector.
        const RUN: usize = 1 << 15;
        let [mut sum, mut squares] = [S::u64s::splat(simd, 0); 2];
        for (_, row) in tile.valid_rows::<u8>(0) {
            for run in row.chunks(RUN) {
                let mut partial = [S::i32s::splat(simd, 0); 2];
                for_each_vector(
                    simd,
                    run,
                    #[inline(always)]
                    |bytes| {
                        let [even, odd] = even_odd::<S>(bytes);
                        let (even, odd) = (even.cast_signed(), odd.cast_signed());
                        partial[0] += (even + odd).pairwise_widening_add();
                        partial[1] += even.pairwise_dot_product(even) + odd.pairwise_dot_product(odd);
                    },
                );
                sum += partial[0].cast_unsigned().pairwise_widening_add();
                squares += partial[1].cast_unsigned().pairwise_widening_add();
            }
        }
        self.sum += sum.reduce_sum();
        self.squares += squares.reduce_sum();
    }

    #[inline(always)]
    fn add_bits<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, valid) = (tile.source::<u8>(0), tile.inputs.valid(0));
        let (Range { start, end }, mut ones, mut strays) = (valid.columns(), S::u64s::splat(simd, 0), 0);
        for y in tile.rows().filter(|&y| start < end && (valid.start_y..valid.end_y).contains(&(y as u32))) {
            let bytes = &source.row(y)[start / 8..end.div_ceil(8)];
            for_each_vector(
                simd,
                bytes,
                #[inline(always)]
                |bytes| ones += bytes.bitcast::<S::u64s>().count_ones(),
            );
            let (before, after) = (!(u8::MAX << (start % 8)), !(u8::MAX >> (end.wrapping_neg() % 8)));
            strays +=
                u64::from((bytes[0] & before).count_ones() + (bytes[bytes.len() - 1] & after).count_ones());
        }
        self.sum += ones.reduce_sum() - strays;
        self.squares = self.sum;
    }
}

/// Visits each byte once. The last vector is filled up with zeros.
#[inline(always)]
fn for_each_vector<S: Simd>(simd: S, bytes: &[u8], mut visit: impl FnMut(S::u8s)) {
    let vectors = bytes.chunks_exact(S::u8s::LEN);
    let tail = vectors.remainder();
    for vector in vectors {
        visit(load(simd, vector, 0));
    }
    if !tail.is_empty() {
        visit(load_partial(simd, tail));
    }
}

impl RowStage for Moments {
    fn cost(&self) -> u32 {
        if self.of_bits { 1 } else { 4 }
    }

    fn begin(&mut self, _: Inputs) -> Result<()> {
        (self.sum, self.squares) = (0, 0);
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        if self.of_bits { self.add_bits(simd, tile) } else { self.add_bytes(simd, tile) }
    }

    fn merge(&mut self, other: &mut Self) {
        self.sum += other.sum;
        self.squares += other.squares;
    }

    fn finish(&mut self, inputs: Inputs, outputs: &Outputs) -> Result<()> {
        let valid = inputs.valid(0);
        let count = (u128::from(valid.width()) * u128::from(valid.height())).max(1);
        let spread = count * u128::from(self.squares) - u128::from(self.sum).pow(2);
        let divisor = count as f64;
        outputs.set(0, (self.sum as f64 / divisor) as f32);
        outputs.set(1, ((spread as f64).sqrt() / divisor) as f32);
        Ok(())
    }
}
