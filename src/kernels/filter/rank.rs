//! Erosion, dilation and the median over 3×3 windows.

use super::mask::Mask;
use super::network::{median_of_9, sort3};
use super::vote::vote;
use crate::kernels::prelude::*;

pub static ERODE: Kernel = Kernel {
    name: "org.khronos.openvx.erode_3x3",
    id: VX_KERNEL_ERODE_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| Filter::box3x3(VX_NONLINEAR_FILTER_MIN).expand(node, Extreme3x3::<false>),
};

pub static DILATE: Kernel = Kernel {
    name: "org.khronos.openvx.dilate_3x3",
    id: VX_KERNEL_DILATE_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| Filter::box3x3(VX_NONLINEAR_FILTER_MAX).expand(node, Extreme3x3::<true>),
};

pub static MEDIAN: Kernel = Kernel {
    name: "org.khronos.openvx.median_3x3",
    id: VX_KERNEL_MEDIAN_3x3 as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand: |node| Filter::box3x3(VX_NONLINEAR_FILTER_MEDIAN).expand(node, Median3x3),
};

/// A rank filter between two U8 or U1 images.
pub(super) struct Filter<'a> {
    /// The parameters that are its input and its output.
    pub images: [usize; 2],
    pub function: vx_non_linear_filter_e,
    pub mask: Mask,
    /// The inputs after the image.
    pub more: &'a [Read],
}

impl Filter<'_> {
    fn box3x3(function: vx_non_linear_filter_e) -> Self {
        Self { images: [0, 1], function, mask: Mask::box3x3(), more: &[] }
    }

    pub fn expand(self, node: &mut Node, for_bytes: impl RowStage) -> Result<()> {
        let input = node.image(self.images[0], &[U8, U1])?;
        let output = node.output_like(self.images[1], &input, &[input.format])?;
        if input.format == U1 {
            vote(node, self, input, output);
        } else {
            let window = input.window(self.mask.radius.x, self.mask.radius.y, node.border);
            node.rows(for_bytes, &[&[window], self.more].concat(), &[output.value]);
        }
        Ok(())
    }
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

    fn gpu(&self, gpu: &mut Lowering) {
        let extreme = if GREATEST { "pair_max3" } else { "pair_min3" };
        gpu.map(&["src"], &["dst"], format!("dst = {extreme}(column(-1), column(0), column(1));"))
            .per_column(&["column"], format!("column = {extreme}(src(0, -1), src(0, 0), src(0, 1));"))
            .in_pairs();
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

    fn gpu(&self, gpu: &mut Lowering) {
        let median = "FUNCTION uint pair_median(uint a, uint b, uint c) {
            return a + b + c - pair_min3(a, b, c) - pair_max3(a, b, c);
        }";
        let sort = "low = pair_min3(src(0, -1), src(0, 0), src(0, 1));
            middle = pair_median(src(0, -1), src(0, 0), src(0, 1));
            high = pair_max3(src(0, -1), src(0, 0), src(0, 1));";
        let merge = "dst = pair_median(pair_max3(low(-1), low(0), low(1)), pair_median(middle(-1), middle(0), middle(1)),
            pair_min3(high(-1), high(0), high(1)));";
        gpu.map(&["src"], &["dst"], merge)
            .per_column(&["low", "middle", "high"], sort)
            .function(median)
            .in_pairs();
    }
}
