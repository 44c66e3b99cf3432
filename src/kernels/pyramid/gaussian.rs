//! Blurring and shrinking, once or for every level of a pyramid.

use super::shrink::{halved, shrink};
use crate::kernels::geometry::through_bytes;
use crate::kernels::prelude::*;

pub static HALF_SCALE_GAUSSIAN: Kernel = Kernel {
    name: "org.khronos.openvx.halfscale_gaussian",
    id: VX_KERNEL_HALFSCALE_GAUSSIAN as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("output", VX_TYPE_IMAGE),
        Param::input("kernel_size", VX_TYPE_INT32),
    ],
    expand: expand_half_scale,
};

pub static GAUSSIAN_PYRAMID: Kernel = Kernel {
    name: "org.khronos.openvx.gaussian_pyramid",
    id: VX_KERNEL_GAUSSIAN_PYRAMID as vx_enum,
    params: &[Param::input("input", VX_TYPE_IMAGE), Param::output("gaussian", VX_TYPE_PYRAMID)],
    expand: expand_pyramid,
};

fn expand_half_scale(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, U1])?;
    let output = node.output(1, halved(&input))?;
    let side: i32 = node.constant(2, VX_TYPE_INT32)?;
    node.require(2, VX_ERROR_INVALID_VALUE, ("value", side), &[1, 3, 5])?;
    through_bytes(
        node,
        (input, output),
        side > 1,
        [shrink::<1>, shrink::<3>, shrink::<5>][side as usize / 2],
    );
    Ok(())
}

fn expand_pyramid(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let pyramid = node.output(1, PyramidDesc { levels: 0, scale: 0.0, base: input.desc })?;
    let mut levels = node.levels(&pyramid);
    node.copy(input.value, std::mem::replace(&mut levels[0], input).value)?;
    levels.windows(2).for_each(|pair| shrink::<5>(node, pair[0], pair[1], node.border));
    Ok(())
}
