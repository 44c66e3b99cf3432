//! The direction of each gradient in 256ths of a turn, rounded to nearest from an angle that is right to 0.02.

use crate::kernels::prelude::*;

pub static PHASE: Kernel = Kernel {
    name: "org.khronos.openvx.phase",
    id: VX_KERNEL_PHASE as vx_enum,
    params: &[
        Param::input("grad_x", VX_TYPE_IMAGE),
        Param::input("grad_y", VX_TYPE_IMAGE),
        Param::output("orientation", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let x = node.image(0, &[S16])?;
    let (y, output) = (node.image_like(1, &x, &[S16])?, node.output_like(2, &x, &[U8])?);
    node.rows(Phase, &[x.point(), y.point()], &[output.value]);
    Ok(())
}

/// `small / large`, with 15 fractional bits and just under 1 at most.
#[inline(always)]
fn ratio<S: Simd>(small: S::u16s, large: S::u16s) -> S::i16s {
    let (small, large): (S::u32s, S::u32s) = (small.bitcast(), large.max(1).bitcast());
    let pairs = [(small & 0xffff, large & 0xffff), (small >> 16, large >> 16)];
    interleave_words::<S>(unrolled(
        #[inline(always)]
        |i| {
            let small: S::f32s = pairs[i].0.cast_signed().to_float();
            (small * 32767.5 / pairs[i].1.cast_signed().to_float::<S::f32s>()).to_int()
        },
    ))
}

/// The arctangent on 0..=1 as a polynomial in the odd powers, highest first.
const ARCTANGENT: [i16; 4] = [-407, 1526, -3350, 10422];

/// The angle of each gradient in 65536ths of a turn.
#[inline(always)]
pub fn angle<S: Simd>(simd: S, x: S::i16s, y: S::i16s) -> S::u16s {
    let (across, down) = (x.unsigned_abs(), y.unsigned_abs());
    let tangent = ratio::<S>(across.min(down), across.max(down));
    let square = mul_round(simd, tangent, tangent);
    let mut sum = S::i16s::splat(simd, ARCTANGENT[0]);
    for coefficient in &ARCTANGENT[1..] {
        sum = mul_round(simd, sum, square) + *coefficient;
    }
    // The angle in the first octant is mirrored into its own.
    let angle = mul_round(simd, sum, tangent);
    let angle = down.simd_gt(across).select(S::i16s::splat(simd, 0x4000) - angle, angle);
    let angle = x.simd_lt(0).select(S::i16s::splat(simd, i16::MIN) - angle, angle);
    y.simd_lt(0).select(-angle, angle).cast_unsigned()
}

#[derive(Clone)]
struct Phase;

impl RowStage for Phase {
    fn cost(&self) -> u32 {
        28
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        zip::<S, i16, i16, u8>(
            simd,
            tile,
            #[inline(always)]
            |x, y| {
                ((angle(simd, x[0], y[0]) + 128) >> 8).relaxed_narrow((angle(simd, x[1], y[1]) + 128) >> 8)
            },
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let [a, b, c, d] = ARCTANGENT;
        let code = format!("const int across = iabs(gx), down = iabs(gy);
            const int tangent = (int)(min(across, down) * 32767.5f / max3(across, down, 1));
            const int square = mul_round(tangent, tangent);
            int angle = mul_round(mul_round(mul_round(mul_round({a}, square) + {b}, square) + {c}, square) + {d}, tangent);
            if (down > across) angle = 0x4000 - angle;
            if (gx < 0) angle = 0x8000 - angle;
            dst = ((gy < 0 ? -angle : angle) + 128) >> 8 & 255;");
        gpu.map(&["gx", "gy"], &["dst"], code);
    }
}
