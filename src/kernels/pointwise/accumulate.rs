//! The kernels of OpenVX 1.2 and earlier that add an image to an accumulator.

use super::average::average;
use super::binary::{Operator, apply};
use crate::kernels::prelude::*;
use crate::types::{Format, ensure};

const INPUT: Param = Param::input("input", VX_TYPE_IMAGE);
const ACCUMULATOR: Param = Param::both("accum", VX_TYPE_IMAGE);

pub static ACCUMULATE: Kernel = Kernel {
    name: "org.khronos.openvx.accumulate",
    id: VX_KERNEL_ACCUMULATE,
    params: &[INPUT, ACCUMULATOR],
    expand: |node| {
        let images = images(node, 1, S16)?;
        apply(node, Operator::Add, images, true);
        Ok(())
    },
};

pub static ACCUMULATE_WEIGHTED: Kernel = Kernel {
    name: "org.khronos.openvx.accumulate_weighted",
    id: VX_KERNEL_ACCUMULATE_WEIGHTED,
    params: &[INPUT, Param::input("alpha", VX_TYPE_SCALAR), ACCUMULATOR],
    expand: |node| {
        let images = images(node, 2, U8)?;
        average(node, images)
    },
};

pub static ACCUMULATE_SQUARE: Kernel = Kernel {
    name: "org.khronos.openvx.accumulate_square",
    id: VX_KERNEL_ACCUMULATE_SQUARE,
    params: &[INPUT, Param::input("shift", VX_TYPE_SCALAR), ACCUMULATOR],
    expand: |node| {
        let ([input, before, after], shift) = (images(node, 2, S16)?, node.scalar(1, VX_TYPE_UINT32)?);
        node.rows(AddSquare { shift: 0 }, &[input.point(), before.point(), shift.whole()], &[after.value]);
        Ok(())
    },
};

/// The input, and the accumulator before and after.
fn images(node: &mut Node, accumulator: usize, format: Format) -> Result<[Image; 3]> {
    let input = node.image(0, &[U8])?;
    node.image_like(accumulator, &input, &[format])?;
    Ok([input, node.previous(accumulator), node.output_like(accumulator, &input, &[format])?])
}

#[derive(Clone)]
struct AddSquare {
    shift: u32,
}

impl RowStage for AddSquare {
    fn cost(&self) -> u32 {
        10
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let shift = inputs.value(2);
        ensure!(
            shift < 16,
            VX_ERROR_INVALID_VALUE,
            "parameter 1 (shift) is {shift}; it must be from 0 to 15"
        );
        self.shift = shift;
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let shift = self.shift;
        zip::<S, u8, u16, u16>(
            simd,
            tile,
            #[inline(always)]
            |bytes, sums| {
                let pixels: [S::u16s; 2] = bytes.widen().into();
                // A square may not fit in an `i16`, so the sum is moved to the unsigned range and back.
                unrolled(
                    #[inline(always)]
                    |i| (sums[i] ^ 0x8000).saturating_add((pixels[i] * pixels[i]) >> shift) ^ 0x8000,
                )
            },
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["src", "before"], &["dst"], "dst = saturate_s16(before + (src * src >> shift));").begun(
            "int shift",
            self,
            |stage, words| words.push(stage.shift),
        );
    }
}
