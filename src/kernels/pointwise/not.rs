//! Inverts every bit.

use crate::kernels::prelude::*;

pub static NOT: Kernel = Kernel {
    name: "org.khronos.openvx.not",
    id: VX_KERNEL_NOT as vx_enum,
    params: &[Param::input("input", VX_TYPE_IMAGE), Param::output("output", VX_TYPE_IMAGE)],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, U1])?;
    let output = node.output_like(1, &input, &[input.format])?;
    node.rows(Not, &[input.point()], &[output.value]);
    Ok(())
}

#[derive(Clone)]
struct Not;

impl RowStage for Not {
    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        map::<S, u8, u8>(
            simd,
            tile,
            #[inline(always)]
            |bytes| !bytes,
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let ones = if gpu.input(0).format == U1 { 1 } else { 255 };
        gpu.map(&["src"], &["dst"], format!("dst = src ^ BOTH({ones});")).in_pairs();
    }
}
