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
        let count = (u64::from(valid.width()) * u64::from(valid.height())).max(1);
        // Measured from the nearest whole mean, the sums are small enough for single precision.
        let whole = (self.sum + count / 2) / count;
        let excess = (self.sum as i64 - (whole * count) as i64) as f32 / count as f32;
        let squares = (self.squares + whole * whole * count - 2 * whole * self.sum) as f32 / count as f32;
        outputs.set(0, whole as f32 + excess);
        outputs.set(1, (squares - excess * excess).sqrt());
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let sums = gpu.accumulator(4);
        let before = "uint $sum = 0, $squares = 0;
            SHARED uint $block[3];
            if (THREAD < 3) $block[THREAD] = 0;
            BARRIER();";
        let after = "atomic_add($block, $sum);
            atomic_add($block + 1, $squares & 0xffff);
            atomic_add($block + 2, $squares >> 16);
            BARRIER();
            if (THREAD < 2) atomic_add_wide(totals + 2 * THREAD, THREAD ? $block[1] + ((uint64)$block[2] << 16) : $block[0]);";
        let finish = "const uint64 sum = totals[0] | (uint64)totals[1] << 32, all = totals[2] | (uint64)totals[3] << 32;
            totals[0] = totals[1] = totals[2] = totals[3] = 0;
            const uint64 pixels = (uint64)columns * rows, count = pixels ? pixels : 1;
            const uint64 whole = (sum + count / 2) / count;
            const float excess = (float)(int64)(sum - whole * count) / (float)count;
            const float squares = (float)(all + whole * whole * count - 2 * whole * sum) / (float)count;
            *mean = (float)whole + excess;
            *deviation = sqrt(squares - excess * excess);";
        let (totals, mean, deviation) = (sums.value, gpu.write(0), gpu.write(1));
        gpu.map(&["src"], &[], "if (src_is_valid(x, y)) { $sum += src; $squares += src * src; }")
            .around(before, after)
            .accumulate("totals", sums);
        gpu.grid([1, 1], [1, 1], finish)
            .update("totals", totals)
            .write("mean", mean)
            .write("deviation", deviation)
            .uniforms("uint columns, rows", |inputs| Ok([inputs.valid(0).width(), inputs.valid(0).height()]));
    }
}
