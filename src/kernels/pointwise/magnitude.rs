//! The length of each gradient, exactly rounded to nearest.

use crate::kernels::prelude::*;

pub static MAGNITUDE: Kernel = Kernel {
    name: "org.khronos.openvx.magnitude",
    id: VX_KERNEL_MAGNITUDE as vx_enum,
    params: &[
        Param::input("grad_x", VX_TYPE_IMAGE),
        Param::input("grad_y", VX_TYPE_IMAGE),
        Param::output("mag", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let x = node.image(0, &[S16])?;
    let (y, output) = (node.image_like(1, &x, &[S16])?, node.output_like(2, &x, &[S16])?);
    node.rows(Magnitude, &[x.point(), y.point()], &[output.value]);
    Ok(())
}

/// Saturates at 32767.
#[inline(always)]
pub fn magnitude<S: Simd>(x: S::i16s, y: S::i16s) -> S::i16s {
    let (x, y): (S::u32s, S::u32s) = (x.bitcast(), y.bitcast());
    let gradients: [S::i16s; 2] = [(x & 0xffff | y << 16).bitcast(), (x >> 16 | y & !0xffff).bitcast()];
    interleave_words::<S>(unrolled(
        #[inline(always)]
        |i| {
            let square = gradients[i].pairwise_dot_product(gradients[i]);
            let square = square.cast_unsigned().min(32767 * 32767).cast_signed();
            // Single precision cannot round a large root, but it finds the two whole numbers to choose from.
            let root: S::i32s = square.to_float::<S::f32s>().sqrt().to_int();
            let halfway = root.bitcast::<S::i16s>().pairwise_dot_product(root.bitcast::<S::i16s>()) + root;
            square.simd_gt(halfway).select(root + 1, root)
        },
    ))
}

/// [`magnitude`] for shaders. The root need only be near, since the comparisons correct it.
pub const MAGNITUDE_SOURCE: &str = "
FUNCTION int magnitude(int gx, int gy) {
    const int square = min((uint)(gx * gx) + (uint)(gy * gy), 32767u * 32767u), root = (int)rough_sqrt((float)square);
    return root + (square > root * root + root);
}";

#[derive(Clone)]
struct Magnitude;

impl RowStage for Magnitude {
    fn cost(&self) -> u32 {
        24
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        zip::<S, i16, i16, i16>(
            simd,
            tile,
            #[inline(always)]
            |x, y| [magnitude::<S>(x[0], y[0]), magnitude::<S>(x[1], y[1])],
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["gx", "gy"], &["dst"], "dst = magnitude(gx, gy);").function(MAGNITUDE_SOURCE);
    }
}
