//! Kernels that move pixels.

pub mod axis;
mod blend;
mod fetch;
mod locate;
pub mod picker;
mod sampler;
pub mod scale;
mod surround;
mod tiles;
pub mod warp;

use super::bits;
use crate::kernels::prelude::*;
use crate::types::Rect;

/// Lets `add` make `output` from `input` as U8 images, given the border. If it `blends` pixels, a 1-bit result is
/// set from a half up.
pub fn through_bytes(
    node: &mut Node,
    (input, output): (Image, Image),
    blends: bool,
    add: impl FnOnce(&mut Node, Image, Image, Border),
) {
    let (border, bytes) = (bits::unpacked_border(node.border, input.format), bits::unpacked(node, input));
    bits::packed(node, output, |node, result| {
        if !blends || output.format != U1 {
            return add(node, bytes, result, border);
        }
        let blended = node.temporary(result.desc);
        add(node, bytes, blended, border);
        node.rows(TopBit, &[blended.point()], &[result.value]);
    });
}

#[derive(Clone)]
struct TopBit;

impl RowStage for TopBit {
    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        map::<S, u8, u8>(
            simd,
            tile,
            #[inline(always)]
            |bytes| bytes & 0x80,
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["src"], &["dst"], "dst = src & 0x80;");
    }
}

/// The part of an input that its border surrounds.
pub fn bordered(valid: Rect, input: &ImageDesc, border: Border) -> Rect {
    if border == Border::Undefined || valid.is_empty() { input.bounds() } else { valid }
}
