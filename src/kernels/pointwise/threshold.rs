//! Gives each pixel one of two values, by whether it lies above a limit or between two.

use crate::kernels::bits::packed;
use crate::kernels::prelude::*;

pub static THRESHOLD: Kernel = Kernel {
    name: "org.khronos.openvx.threshold",
    id: VX_KERNEL_THRESHOLD as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("thresh", VX_TYPE_THRESHOLD),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, threshold) = (node.image(0, &[U8, S16])?, node.get::<ThresholdDesc>(1)?);
    node.require(1, VX_ERROR_INVALID_FORMAT, ("input format", threshold.input), &[input.format])?;
    node.require(1, VX_ERROR_INVALID_FORMAT, ("output format", threshold.output), &[U8, U1])?;
    let output = node.output_like(2, &input, &[threshold.output])?;
    let stage = Threshold { desc: *threshold, test: Test::default() };
    packed(node, output, |node, bytes| node.rows(stage, &[input.point(), threshold.whole()], &[bytes.value]));
    Ok(())
}

/// Both kinds of threshold are a range, and a range is one unsigned comparison of the distance from its start.
#[derive(Clone, Copy, Default)]
struct Test {
    start: u16,
    reach: u16,
    inside: u8,
    outside: u8,
}

#[derive(Clone)]
struct Threshold {
    desc: ThresholdDesc,
    test: Test,
}

impl RowStage for Threshold {
    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let ThresholdDesc { kind, input, output } = self.desc;
        let values: Thresholds = inputs.value(1);
        let word = |value: vx_pixel_value_t| bytemuck::cast::<_, [u32; 4]>(value)[0];
        let limit = |value| if input == S16 { word(value) as i16 as i32 } else { word(value) as u8 as i32 };
        let byte = |value| if output == U1 { u8::from(word(value) != 0) } else { word(value) as u8 };
        let (lower, upper) = match kind {
            Some(VX_THRESHOLD_TYPE_RANGE) => (limit(values.lower), limit(values.upper)),
            _ => (limit(values.lower) + 1, if input == S16 { i16::MAX.into() } else { u8::MAX.into() }),
        };
        let outside = byte(values.on_false);
        let inside = if lower <= upper { byte(values.on_true) } else { outside };
        self.test = Test { start: lower as u16, reach: (upper - lower) as u16, inside, outside };
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Test { start, reach, inside, outside } = self.test;
        let (inside, outside) = (S::u8s::splat(simd, inside), S::u8s::splat(simd, outside));
        match self.desc.input {
            S16 => map::<S, u16, u8>(
                simd,
                tile,
                #[inline(always)]
                |[low, high]| {
                    (low - start).simd_le(reach).narrow((high - start).simd_le(reach)).select(inside, outside)
                },
            ),
            _ => map::<S, u8, u8>(
                simd,
                tile,
                #[inline(always)]
                |bytes| (bytes - start as u8).simd_le(reach as u8).select(inside, outside),
            ),
        }
    }
}
