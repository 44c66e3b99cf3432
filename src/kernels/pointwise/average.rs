//! The weighted average of two images, in single precision and rounded down.

use crate::kernels::prelude::*;
use crate::types::ensure;

pub static WEIGHTED_AVERAGE: Kernel = Kernel {
    name: "org.khronos.openvx.weighted_average",
    id: VX_KERNEL_WEIGHTED_AVERAGE as vx_enum,
    params: &[
        Param::input("img1", VX_TYPE_IMAGE),
        Param::input("alpha", VX_TYPE_SCALAR),
        Param::input("img2", VX_TYPE_IMAGE),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand: |node| {
        let first = node.image(0, &[U8])?;
        let images = [first, node.image_like(2, &first, &[U8])?, node.output_like(3, &first, &[U8])?];
        average(node, images)
    },
};

/// Computes the last image from the first two. The node's parameter 1 is the weight of the first.
pub fn average(node: &mut Node, [first, second, output]: [Image; 3]) -> Result<()> {
    let alpha = node.scalar(1, VX_TYPE_FLOAT32)?;
    node.rows(Average { alpha: 0.0 }, &[first.point(), second.point(), alpha.whole()], &[output.value]);
    Ok(())
}

#[derive(Clone)]
struct Average {
    alpha: f32,
}

impl RowStage for Average {
    fn cost(&self) -> u32 {
        16
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let alpha = inputs.value(2);
        ensure!(
            (0.0..=1.0).contains(&alpha),
            VX_ERROR_INVALID_VALUE,
            "parameter 1 (alpha) is {alpha}; it must be from 0 to 1"
        );
        self.alpha = alpha;
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (alpha, rest) = (self.alpha, 1.0 - self.alpha);
        zip::<S, u8, u8, u8>(
            simd,
            tile,
            #[inline(always)]
            |a, b| {
                let (a, b) = (quarters::<S>(a), quarters::<S>(b));
                join_quarters::<S>(unrolled(
                    #[inline(always)]
                    |i| (a[i].to_float::<S::f32s>() * alpha + b[i].to_float::<S::f32s>() * rest).to_int(),
                ))
            },
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["a", "b"], &["dst"], "dst = (int)(a * alpha + b * (1.0f - alpha));").begun(
            "float alpha",
            self,
            |stage, words| words.push(stage.alpha.to_bits()),
        );
    }
}
