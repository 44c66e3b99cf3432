//! Lets layers work on float16 and fixed-point tensors, by converting them to float32 and back.

use bytemuck::Pod;
use half::f16;
use half::slice::HalfFloatSliceExt;

use super::{floats, in_pieces};
use crate::kernels::prelude::*;
use crate::kernels::tensor::dense::map_numbers;
use crate::kernels::tensor::operands::{Tensor, unit};

pub const TYPES: &[vx_type_e] =
    &[VX_TYPE_FLOAT32, VX_TYPE_FLOAT16, VX_TYPE_INT16, VX_TYPE_UINT8, VX_TYPE_INT8];

/// What a layer sees of a fixed-point number.
#[derive(Clone, Copy, PartialEq)]
pub enum Seen {
    Value,
    Integer,
}

/// The ends of the range of an integer type among [`TYPES`].
pub fn range(item: vx_type_e) -> Option<[i32; 2]> {
    match item {
        VX_TYPE_INT16 => Some([i16::MIN.into(), i16::MAX.into()]),
        VX_TYPE_UINT8 => Some([0, u8::MAX.into()]),
        VX_TYPE_INT8 => Some([i8::MIN.into(), i8::MAX.into()]),
        _ => None,
    }
}

/// Lets `layer` add stages from float32 inputs to a float32 output, which is then rounded to nearest and saturated.
pub fn as_floats(
    node: &mut Node,
    seen: Seen,
    (inputs, output): (&[Tensor], Tensor),
    layer: impl FnOnce(&mut Node, &[Value], Value) -> Result<()>,
) -> Result<()> {
    let scale = |tensor: &Tensor| if seen == Seen::Value { unit(tensor) as f32 } else { 1.0 };
    let stand_in = |node: &mut Node, tensor: &Tensor| match tensor.item.name() {
        VX_TYPE_FLOAT32 => tensor.value,
        _ => floats(node, tensor.shape()).value,
    };
    let mut reads = Vec::new();
    for input in inputs {
        let wide = stand_in(node, input);
        if wide != input.value {
            node.task(Widen { item: input.item.name(), scale: scale(input) }, &[input.value], &[wide]);
        }
        reads.push(wide);
    }
    let wide = stand_in(node, &output);
    layer(node, &reads, wide)?;
    if wide != output.value {
        node.task(
            Narrow { item: output.item.name(), scale: scale(&output).recip() },
            &[wide],
            &[output.value],
        );
    }
    Ok(())
}

/// Applies `convert` to matching pieces of the first input and the output.
fn convert<A: Pod + Sync, B: Pod + Send>(
    (inputs, outputs, machine): (Inputs, &Outputs, &Machine),
    convert: impl Fn(&[A], &mut [B]) + Sync,
) {
    let input = inputs.items(0);
    in_pieces(machine, 8, outputs.items(0), |piece, out| convert(&input[piece], out));
}

/// As [`convert`], number by number.
fn convert_each<A: Pod + Sync, B: Pod + Send>(
    run: (Inputs, &Outputs, &Machine),
    each: impl Fn(A) -> B + Sync,
) {
    let level = run.2.level;
    convert(run, |from: &[A], to: &mut [B]| {
        vectorized!(level, |_simd| {
            for (to, &from) in to.iter_mut().zip(from) {
                *to = each(from);
            }
        })
    });
}

#[derive(Clone, Copy)]
struct Widen {
    item: vx_type_e,
    scale: f32,
}

impl Task for Widen {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (run, scale) = ((inputs, outputs, machine), self.scale);
        match self.item {
            VX_TYPE_FLOAT16 => convert(run, <[f16]>::convert_to_f32_slice),
            VX_TYPE_INT16 => convert_each(run, |number: i16| f32::from(number) * scale),
            VX_TYPE_UINT8 => convert_each(run, |number: u8| f32::from(number) * scale),
            _ => convert_each(run, |number: i8| f32::from(number) * scale),
        }
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        if self.item != VX_TYPE_FLOAT16 {
            map_numbers(gpu, &["number"], "number * scale").constants("float scale", [self.scale.to_bits()]);
            return;
        }
        map_numbers(gpu, &["number"], "from_half_bits(number)").function(
            "FUNCTION float from_half_bits(int bits) {
                const int exponent = bits & 0x7c00, moved = (bits & 0x7fff) << 13;
                const float normal = as_float(exponent == 0x7c00 ? moved | 0x7f800000 : moved + 0x38000000);
                const float size = exponent ? normal : (bits & 0x3ff) / 16777216.0f;
                return bits & 0x8000 ? -size : size;
            }",
        );
    }
}

#[derive(Clone, Copy)]
struct Narrow {
    item: vx_type_e,
    scale: f32,
}

impl Task for Narrow {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (run, whole) =
            ((inputs, outputs, machine), |number: f32| (number * self.scale).round_ties_even());
        match self.item {
            VX_TYPE_FLOAT16 => convert(run, |from, to: &mut [f16]| to.convert_from_f32_slice(from)),
            VX_TYPE_INT16 => convert_each(run, |number| whole(number) as i16),
            VX_TYPE_UINT8 => convert_each(run, |number| whole(number) as u8),
            _ => convert_each(run, |number| whole(number) as i8),
        }
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        if let Some([least, most]) = range(self.item) {
            map_numbers(gpu, &["number"], &format!("clamp(to_int(rint(number * scale)), {least}, {most})"))
                .constants("float scale", [self.scale.to_bits()]);
            return;
        }
        map_numbers(gpu, &["number"], "to_half_bits(number)").function(
            "FUNCTION int to_half_bits(float number) {
                const int size = as_int(number) & 0x7fffffff, sign_bit = as_int(number) >> 16 & 0x8000;
                if (size >= 0x477ff000) return sign_bit | (size > 0x7f800000 ? 0x7e00 : 0x7c00);
                if (size < 0x38800000) return sign_bit | (int)rint(fabs(number) * 16777216.0f);
                return sign_bit | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
            }",
        );
    }
}
