//! The mean and the standard deviation of an image's valid pixels.

use crate::kernels::bits::unpacked;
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
    let unit = if input.format == U1 { 255 } else { 1 };
    let bytes = unpacked(node, input);
    node.rows(Moments { unit, sum: 0, squares: 0 }, &[bytes.point()], &[mean.value, deviation.value]);
    Ok(())
}

/// The sums are integers, so the result does not depend on the order of the rows.
#[derive(Clone)]
struct Moments {
    /// The byte that stands for the value 1.
    unit: u8,
    sum: u64,
    squares: u64,
}

impl RowStage for Moments {
    fn begin(&mut self, _: Inputs) -> Result<()> {
        (self.sum, self.squares) = (0, 0);
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        /// The squares of this many pixels fit in 31 bits.
        const RUN: usize = 1 << 15;
        for (_, row) in tile.valid_rows::<u8>(0) {
            for run in row.chunks(RUN) {
                let (mut sums, mut squares) = (S::i32s::splat(simd, 0), S::i32s::splat(simd, 0));
                let mut vectors = run.chunks_exact(S::u8s::LEN);
                for bytes in &mut vectors {
                    let [even, odd] = even_odd::<S>(load(simd, bytes, 0));
                    let (even, odd) = (even.cast_signed(), odd.cast_signed());
                    sums += (even + odd).pairwise_widening_add();
                    squares += even.pairwise_dot_product(even) + odd.pairwise_dot_product(odd);
                }
                let tail = vectors.remainder().iter().map(|&pixel| i32::from(pixel));
                self.sum += (sums.reduce_sum() + tail.clone().sum::<i32>()) as u64;
                self.squares += (squares.reduce_sum() + tail.map(|pixel| pixel * pixel).sum::<i32>()) as u64;
            }
        }
    }

    fn merge(&mut self, other: &mut Self) {
        self.sum += other.sum;
        self.squares += other.squares;
    }

    fn finish(&mut self, inputs: Inputs, outputs: &Outputs) -> Result<()> {
        let valid = inputs.valid(0);
        let count = (u128::from(valid.width()) * u128::from(valid.height())).max(1);
        let spread = count * u128::from(self.squares) - u128::from(self.sum).pow(2);
        let divisor = count as f64 * f64::from(self.unit);
        outputs.set(0, (self.sum as f64 / divisor) as f32);
        outputs.set(1, ((spread as f64).sqrt() / divisor) as f32);
        Ok(())
    }
}
