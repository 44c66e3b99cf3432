//! Splitting an image into details of every size, and adding them up again. The border is always replicated.

use super::enlarge::{Sign, enlarge};
use super::shrink::{halved, shrink};
use crate::kernels::prelude::*;

pub static LAPLACIAN_PYRAMID: Kernel = Kernel {
    name: "org.khronos.openvx.laplacian_pyramid",
    id: VX_KERNEL_LAPLACIAN_PYRAMID as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("laplacian", VX_TYPE_PYRAMID),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand: split,
};

pub static LAPLACIAN_RECONSTRUCT: Kernel = Kernel {
    name: "org.khronos.openvx.laplacian_reconstruct",
    id: VX_KERNEL_LAPLACIAN_RECONSTRUCT as vx_enum,
    params: &[
        Param::input("laplacian", VX_TYPE_PYRAMID),
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand: reconstruct,
};

fn split(node: &mut Node) -> Result<()> {
    let mut fine = node.image(0, &[U8, S16])?;
    let pyramid =
        node.output(1, PyramidDesc { levels: 0, scale: VX_SCALE_PYRAMID_HALF, base: fine.with_format(S16) })?;
    for (level, detail) in node.levels(&pyramid).into_iter().enumerate() {
        let coarse = match level + 1 == pyramid.levels {
            true => node.output(2, halved(&fine))?,
            false => node.temporary(halved(&fine)),
        };
        shrink::<5>(node, fine, coarse, Border::Replicate);
        enlarge(node, fine, Sign::Minus, coarse, detail);
        fine = coarse;
    }
    Ok(())
}

fn reconstruct(node: &mut Node) -> Result<()> {
    let pyramid = node.get::<PyramidDesc>(0)?;
    node.require(0, VX_ERROR_INVALID_FORMAT, ("format", pyramid.base.format), &[S16])?;
    node.require(0, VX_ERROR_INVALID_VALUE, ("scale", pyramid.scale), &[VX_SCALE_PYRAMID_HALF])?;
    let details = node.levels(&pyramid);
    let mut coarse = node.image_like(1, &halved(&details[details.len() - 1]), &[U8, S16])?;
    let output = node.output_like(2, &pyramid.base, &[coarse.format])?;
    for (level, detail) in details.into_iter().enumerate().rev() {
        let fine = if level == 0 { output } else { node.temporary(detail.desc) };
        enlarge(node, detail, Sign::Plus, coarse, fine);
        coarse = fine;
    }
    Ok(())
}
