//! The 3×3 box and Gaussian filters. Both round down.

use crate::kernels::prelude::*;

pub static BOX: Kernel = Kernel {
    name: "org.khronos.openvx.box_3x3",
    id: VX_KERNEL_BOX_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| expand(node, Box3x3),
};

pub static GAUSSIAN: Kernel = Kernel {
    name: "org.khronos.openvx.gaussian_3x3",
    id: VX_KERNEL_GAUSSIAN_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| expand(node, Gaussian3x3),
};

fn expand(node: &mut Node, stage: impl RowStage) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let output = node.output_like(1, &input, &[U8])?;
    node.rows(stage, &[input.window(1, 1, node.border)], &[output.value]);
    Ok(())
}

#[inline(always)]
fn pair_sums<S: Simd>(simd: S, bytes: S::u8s) -> S::u16s {
    weigh_pairs(simd, bytes, [1, 1]).cast_unsigned()
}

#[derive(Clone)]
struct Box3x3;

impl RowStage for Box3x3 {
    fn cost(&self) -> u32 {
        6
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        /// 2¹⁶ / 9, rounded up: exact for every sum of nine bytes.
        const NINTH: u16 = 7282;
        stencil3x3(
            simd,
            tile,
            #[inline(always)]
            |[left, centre, right]| {
                let middle = pair_sums(simd, centre);
                [middle + even_odd::<S>(left)[0], middle + even_odd::<S>(right)[1]]
            },
            #[inline(always)]
            |[a, b, c]| {
                interleave::<S>(unrolled(
                    #[inline(always)]
                    |i| mul_high(simd, a[i] + (b[i] + c[i]), NINTH),
                ))
            },
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code = "const uint sums = sum(-1) + sum(0) + sum(1), ninth = 0xffff / 9 + 1;
            dst = permute((sums & 0xffff) * ninth, (sums >> 16) * ninth, 0x7632);";
        gpu.map(&["src"], &["dst"], code)
            .in_pairs()
            .per_column(&["sum"], "sum = src(0, -1) + src(0, 0) + src(0, 1);");
    }
}

#[derive(Clone)]
struct Gaussian3x3;

impl RowStage for Gaussian3x3 {
    fn cost(&self) -> u32 {
        6
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        // The weights 1 2 1 are a sum of neighbours taken twice.
        stencil3x3(
            simd,
            tile,
            #[inline(always)]
            |[left, centre, right]| {
                let middle = pair_sums(simd, centre);
                [middle + pair_sums(simd, left), middle + pair_sums(simd, right)]
            },
            #[inline(always)]
            |[a, b, c]| {
                interleave::<S>(unrolled(
                    #[inline(always)]
                    |i| ((a[i] + b[i]) + (b[i] + c[i])) >> 4,
                ))
            },
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["src"], &["dst"], "dst = (sum(-1) + 2 * sum(0) + sum(1)) >> 4 & BOTH(255);")
            .in_pairs()
            .per_column(&["sum"], "sum = src(0, -1) + 2 * src(0, 0) + src(0, 1);");
    }
}
