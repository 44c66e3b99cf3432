//! Erosion, dilation and the median over 3×3 windows.

use super::network::{median_of_9, sort3};
use crate::kernels::bits::{packed, unpacked, unpacked_border};
use crate::kernels::prelude::*;

pub static ERODE: Kernel = Kernel {
    name: "org.khronos.openvx.erode_3x3",
    id: VX_KERNEL_ERODE_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| filter(node, Extreme3x3::<false>, [0, 1], Radius { x: 1, y: 1 }, &[]),
};

pub static DILATE: Kernel = Kernel {
    name: "org.khronos.openvx.dilate_3x3",
    id: VX_KERNEL_DILATE_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| filter(node, Extreme3x3::<true>, [0, 1], Radius { x: 1, y: 1 }, &[]),
};

pub static MEDIAN: Kernel = Kernel {
    name: "org.khronos.openvx.median_3x3",
    id: VX_KERNEL_MEDIAN_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| filter(node, Median3x3, [0, 1], Radius { x: 1, y: 1 }, &[]),
};

/// Adds a stage over windows of bytes between the U8 or U1 images at these two parameters.
pub(super) fn filter(
    node: &mut Node,
    stage: impl RowStage,
    [from, to]: [usize; 2],
    radius: Radius,
    more: &[Read],
) -> Result<()> {
    let input = node.image(from, &[U8, U1])?;
    let output = node.output_like(to, &input, &[input.format])?;
    let window = unpacked(node, input).window(radius.x, radius.y, unpacked_border(node.border, input.format));
    packed(node, output, |node, bytes| node.rows(stage, &[&[window], more].concat(), &[bytes.value]));
    Ok(())
}

#[inline(always)]
pub(super) fn extreme<S: Simd, const GREATEST: bool>(a: S::u8s, b: S::u8s) -> S::u8s {
    if GREATEST { a.max(b) } else { a.min(b) }
}

#[derive(Clone)]
struct Extreme3x3<const GREATEST: bool>;

impl<const GREATEST: bool> RowStage for Extreme3x3<GREATEST> {
    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        #[inline(always)]
        fn of_three<S: Simd, const GREATEST: bool>([a, b, c]: [S::u8s; 3]) -> S::u8s {
            extreme::<S, GREATEST>(a, extreme::<S, GREATEST>(b, c))
        }
        stencil3x3(
            simd,
            tile,
            #[inline(always)]
            |row| of_three::<S, GREATEST>(row),
            #[inline(always)]
            |rows| of_three::<S, GREATEST>(rows),
        );
    }
}

#[derive(Clone)]
pub(super) struct Median3x3;

impl RowStage for Median3x3 {
    fn cost(&self) -> u32 {
        7
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        stencil3x3(
            simd,
            tile,
            #[inline(always)]
            |row| sort3::<S>(row),
            #[inline(always)]
            |rows| median_of_9::<S>(rows),
        );
    }
}
