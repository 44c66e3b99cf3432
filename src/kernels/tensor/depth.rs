//! Conversion to another type and fixed point: `(input - offset) / norm` in single precision, rounded to zero.

use super::dense::map_numbers;
use super::operands::*;
use super::pieces::{Spread, for_each_line};
use crate::kernels::pointwise::line::{Depth, saturates};
use crate::kernels::prelude::*;
use crate::types::ensure;

pub static CONVERT_DEPTH: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_convert_depth",
    id: VX_KERNEL_TENSOR_CONVERT_DEPTH as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_TENSOR),
        Param::input("policy", VX_TYPE_ENUM),
        Param::input("norm", VX_TYPE_SCALAR),
        Param::input("offset", VX_TYPE_SCALAR),
        Param::output("output", VX_TYPE_TENSOR),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let types = [INTEGERS, &[VX_TYPE_FLOAT32]].concat();
    let (input, saturate) = (tensor(node, 0, &types)?, saturates(node, 1)?);
    let (norm, offset) = (node.scalar(2, VX_TYPE_FLOAT32)?, node.scalar(3, VX_TYPE_FLOAT32)?);
    let TensorDesc { item, fixed_point, .. } = *tensor(node, 4, &types)?;
    let output = node.output(4, TensorDesc { item, fixed_point, ..*input })?;
    let (from, to) = (Number::of(&input), Number::of(&output));
    let task = ConvertTensor { from, to, saturate, spread: Spread::new(&input, &output) };
    node.task(task, &[input.value, norm.value, offset.value], &[output.value]);
    Ok(())
}

#[derive(Clone, Copy)]
struct Number {
    /// None for a float.
    depth: Option<Depth>,
    unit: f32,
}

impl Number {
    fn of(tensor: &TensorDesc) -> Self {
        Self { depth: (tensor.item != VX_TYPE_FLOAT32).then(|| depth(tensor)), unit: unit(tensor) as f32 }
    }

    #[inline(always)]
    fn size(&self) -> usize {
        self.depth.map_or(size_of::<f32>(), Depth::size)
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, line: &[u8], x: usize) -> [S::f32s; 4] {
        let Some(depth) = self.depth else { return f32::load(simd, bytemuck::cast_slice(line), x) };
        let [low, high] = depth.load(simd, line, x);
        let ((a, b), (c, d)) = (low.widen(), high.widen());
        [a.to_float(), b.to_float(), c.to_float(), d.to_float()]
    }

    #[inline(always)]
    fn store<S: Simd>(&self, line: &mut Outlet<u8>, x: usize, saturate: bool, values: [S::f32s; 4]) {
        let Some(depth) = self.depth else {
            return line.store::<S, S::u8s, 4>(
                4 * x,
                unrolled(
                    #[inline(always)]
                    |i| values[i].to_bytes(),
                ),
            );
        };
        let [a, b, c, d]: [S::i32s; 4] = unrolled(
            #[inline(always)]
            |i| values[i].to_int_precise(),
        );
        let words = match saturate {
            true => [a.saturating_narrow(b), c.saturating_narrow(d)],
            false => [a.narrow(b), c.narrow(d)],
        };
        depth.store::<S>(line, x, saturate, words);
    }
}

#[derive(Clone)]
struct ConvertTensor {
    from: Number,
    to: Number,
    saturate: bool,
    spread: Spread,
}

/// Multiplying by the reciprocal of a power of two changes no bit.
#[inline(always)]
fn exact_reciprocal(norm: f32) -> Option<f32> {
    let is_power_of_two = |value: f32| value.is_normal() && value.to_bits() << 9 == 0;
    Some(norm.recip()).filter(|&factor| is_power_of_two(norm) && is_power_of_two(factor))
}

impl ConvertTensor {
    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, norm: f32, offset: f32, line: &[u8], mut out: Outlet<u8>) {
        let Self { from, to, saturate, .. } = *self;
        let factor = exact_reciprocal(norm);
        for x in blocks(out.len() / to.size(), S::u8s::LEN) {
            let values = from.load(simd, line, x);
            let values = match factor {
                Some(factor) => unrolled(
                    #[inline(always)]
                    |i| (values[i] - offset) * factor,
                ),
                None => unrolled(
                    #[inline(always)]
                    |i| (values[i] - offset) / norm,
                ),
            };
            to.store::<S>(&mut out, x, saturate, values);
        }
    }

    /// The norm and the offset, for stored numbers.
    fn coefficients(&self, inputs: Inputs) -> Result<(f32, f32)> {
        let (norm, offset): (f32, f32) = (inputs.value(1), inputs.value(2));
        ensure!(
            norm.is_finite() && norm != 0.0,
            VX_ERROR_INVALID_VALUE,
            "parameter 2 (norm) is {norm}; it must be finite and not zero"
        );
        ensure!(
            offset.is_finite(),
            VX_ERROR_INVALID_VALUE,
            "parameter 3 (offset) is {offset}; it must be finite"
        );
        // Units are powers of two, so moving them out of the formula changes no bit.
        Ok((norm / self.from.unit * self.to.unit, offset / self.from.unit))
    }
}

impl Task for ConvertTensor {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (norm, offset) = self.coefficients(inputs)?;
        let (source, sink) = ([(&self.spread, inputs.items(0))], (self.to.size(), outputs.items(0)));
        for_each_line(machine, 20, source, sink, |[line], out| {
            vectorized!(machine.level, |simd| self.line(simd, norm, offset, line, out));
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (real, task) =
            ("factor != 0 ? (number - offset) * factor : (number - offset) / norm", self.clone());
        let stored = self
            .to
            .depth
            .map_or(real.into(), |depth| depth.narrowed(self.saturate, &format!("to_int({real})")));
        map_numbers(gpu, &["number"], &stored).uniforms("float norm, offset, factor", move |inputs| {
            let (norm, offset) = task.coefficients(inputs)?;
            Ok([norm, offset, exact_reciprocal(norm).unwrap_or(0.0)].map(f32::to_bits))
        });
    }
}
