//! Gives each pixel one of two values, by whether it lies above a limit or between two.

use crate::kernels::bits::map_to_bits;
use crate::kernels::prelude::*;
use crate::types::Format;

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
    node.rows(stage, &[input.point(), threshold.whole()], &[output.value]);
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

impl Test {
    /// Writes the output from the pixels that `passes` finds inside the range.
    #[inline(always)]
    fn apply<S: Simd, A: Pixel>(
        self,
        simd: S,
        tile: &Tile,
        output: Format,
        passes: impl Fn(A::Block<S>) -> S::mask8s,
    ) {
        if output == U1 {
            let [inside, outside] = [self.inside, self.outside].map(|bit| u64::from(bit).wrapping_neg());
            return map_to_bits::<S, A>(
                simd,
                tile,
                #[inline(always)]
                |block| passes(block).to_bitmask() & (inside ^ outside) ^ outside,
            );
        }
        let (inside, outside) = (S::u8s::splat(simd, self.inside), S::u8s::splat(simd, self.outside));
        map::<S, A, u8>(
            simd,
            tile,
            #[inline(always)]
            |block| passes(block).select(inside, outside),
        );
    }
}

#[derive(Clone)]
struct Threshold {
    desc: ThresholdDesc,
    test: Test,
}

impl RowStage for Threshold {
    fn takes_bare_rows(&self) -> bool {
        true
    }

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
        let Self { desc, test: test @ Test { start, reach, .. } } = *self;
        match desc.input {
            S16 => test.apply::<S, u16>(
                simd,
                tile,
                desc.output,
                #[inline(always)]
                |[low, high]| (low - start).simd_le(reach).narrow((high - start).simd_le(reach)),
            ),
            _ => test.apply::<S, u8>(
                simd,
                tile,
                desc.output,
                #[inline(always)]
                |bytes| (bytes - start as u8).simd_le(reach as u8),
            ),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let of_bytes = "const uint offset = (src + BOTH(-start & 255)) & BOTH(255);
            dst = ((BOTH(256 + (reach & 255)) - offset) >> 8 & BOTH(1)) * (inside - outside) + BOTH(outside);";
        let shader = match self.desc.input {
            S16 => gpu.map(&["src"], &["dst"], "dst = (uint)(src - start) <= reach ? inside : outside;"),
            _ => gpu.map(&["src"], &["dst"], of_bytes).in_pairs(),
        };
        shader.begun(
            "int start; uint reach; int inside, outside",
            self,
            |Self { test: Test { start, reach, inside, outside }, .. }, words| {
                words.extend([*start as i16 as u32, (*reach).into(), (*inside).into(), (*outside).into()]);
            },
        );
    }
}
