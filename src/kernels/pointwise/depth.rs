//! Conversion between 1, 8 and 16 bits a pixel.

use super::line::saturates;
use crate::kernels::bits::{pack, packed, unpack, unpacked};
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
    let convert = |node: &mut Node, rule, from: Image, to: Image| {
        node.rows(ConvertDepth { rule, shift: 0 }, &[from.point(), shift.whole()], &[to.value]);
    };
    match (input.format, output.format) {
        (U1, U8) => unpack(node, input, output),
        (U8, U1) => pack(node, input, output),
        (U1, _) => {
            let bytes = unpacked(node, input);
            convert(node, Rule::ExtendSign, bytes, output);
        }
        (_, U1) => packed(node, output, |node, bytes| convert(node, Rule::KeepNonzero, input, bytes)),
        (U8, _) => convert(node, Rule::Widen, input, output),
        _ => convert(node, if saturate { Rule::Saturate } else { Rule::Wrap }, input, output),
    }
    Ok(())
}

#[derive(Clone, Copy)]
enum Rule {
    Widen,
    Saturate,
    Wrap,
    ExtendSign,
    KeepNonzero,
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
            Rule::ExtendSign => map::<S, u8, i16>(
                simd,
                tile,
                #[inline(always)]
                |bytes| bytes.cast_signed().widen().into(),
            ),
            Rule::KeepNonzero => map::<S, i16, u8>(
                simd,
                tile,
                #[inline(always)]
                |[low, high]| low.saturating_narrow(high).cast_unsigned(),
            ),
        }
    }
}
