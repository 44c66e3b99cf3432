//! Conversion between 1, 8 and 16 bits a pixel.

use super::line::saturates;
use crate::kernels::bits::{pack, unpack};
use crate::kernels::prelude::*;

pub static CONVERT_DEPTH: Kernel = Kernel {
    name: "org.khronos.openvx.convertdepth",
    id: VX_KERNEL_CONVERTDEPTH as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("output", VX_TYPE_IMAGE),
        Param::input("policy", VX_TYPE_ENUM),
        Param::input("shift", VX_TYPE_SCALAR),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, S16, U1])?;
    let formats = match input.format {
        U8 => [S16, U1],
        S16 => [U8, U1],
        _ => [U8, S16],
    };
    let output = node.output_like(1, &input, &formats)?;
    let (saturate, shift) = (saturates(node, 2)?, node.scalar(3, VX_TYPE_INT32)?);
    let mut convert =
        |rule| node.rows(ConvertDepth { rule, shift: 0 }, &[input.point(), shift.whole()], &[output.value]);
    match (input.format, output.format) {
        (U1, _) => unpack(node, input, output),
        (_, U1) => pack(node, input, output),
        (U8, _) => convert(Rule::Widen),
        _ => convert(if saturate { Rule::Saturate } else { Rule::Wrap }),
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Rule {
    Widen,
    Saturate,
    Wrap,
}

#[derive(Clone)]
struct ConvertDepth {
    rule: Rule,
    shift: u32,
}

impl RowStage for ConvertDepth {
    fn cost(&self) -> u32 {
        6
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        // The specification leaves shifts outside 0..8 open. Clients use 8 to take the high byte.
        self.shift = inputs.value::<i32>(1).clamp(0, 15) as u32;
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let shift = self.shift;
        match self.rule {
            Rule::Widen => map::<S, u8, u16>(
                simd,
                tile,
                #[inline(always)]
                |bytes| [bytes.widen().0 << shift, bytes.widen().1 << shift],
            ),
            Rule::Saturate => map::<S, i16, u8>(
                simd,
                tile,
                #[inline(always)]
                |[low, high]| {
                    (low.max(0).cast_unsigned() >> shift)
                        .saturating_narrow(high.max(0).cast_unsigned() >> shift)
                },
            ),
            Rule::Wrap => map::<S, i16, u8>(
                simd,
                tile,
                #[inline(always)]
                |[low, high]| (low >> shift).narrow(high >> shift).cast_unsigned(),
            ),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code = match self.rule {
            Rule::Widen => "dst = (short)(src << shift);",
            Rule::Saturate => "dst = saturate_u8(src >> shift);",
            Rule::Wrap => "dst = src >> shift & 255;",
        };
        gpu.map(&["src"], &["dst"], code).begun("int shift", self, |stage, words| words.push(stage.shift));
    }
}
