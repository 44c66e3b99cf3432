//! Functions of one number.

use super::in_pieces;
use crate::kernels::prelude::*;
use crate::kernels::tensor::dense::map_numbers;

#[derive(Clone, Copy)]
pub enum Activation {
    Logistic,
    /// `a * tanh(b * x)`.
    Tanh(f32, f32),
    /// To at least the first number, and then to at most the second.
    Clamp(f32, f32),
    Softplus,
    Abs,
    Square,
    Sqrt,
    /// `a * x + b`.
    Linear(f32, f32),
}

/// `e^x` to a few units in the last place, in arithmetic that vectorizes. It levels off at the ends of the normal floats.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    // Adding this leaves a whole number in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // The first part has so few bits that its multiples are exact.
    const LN_2: [f32; 2] = [355.0 / 512.0, (std::f64::consts::LN_2 - 355.0 / 512.0) as f32];
    let x = x.clamp(-87.0, 88.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2[0] - (rounded - ROUNDER) * LN_2[1];
    let series = [720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
        .iter()
        .fold(0.0, |sum, factorial| sum * rest + 1.0 / factorial);
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

#[inline(always)]
fn tanh(x: f32) -> f32 {
    let square = x * x;
    // Near zero the closed form cancels.
    let series = x * (1.0 + square * (-1.0 / 3.0 + square * (2.0 / 15.0 + square * (-17.0 / 315.0))));
    let closed = 1.0 - 2.0 / (exp(2.0 * x) + 1.0);
    if x.abs() < 0.2 { series } else { closed }
}

#[inline(always)]
fn map(from: &[f32], to: &mut [f32], function: impl Fn(f32) -> f32) {
    for (to, &x) in to.iter_mut().zip(from) {
        *to = function(x);
    }
}

impl Activation {
    pub const RELU: Self = Self::Clamp(0.0, f32::INFINITY);

    #[inline(always)]
    fn apply(self, from: &[f32], to: &mut [f32]) {
        match self {
            Self::Logistic => map(from, to, |x| 1.0 / (1.0 + exp(-x))),
            Self::Tanh(a, b) => map(from, to, |x| a * tanh(b * x)),
            Self::Clamp(a, b) => map(from, to, |x| x.max(a).min(b)),
            Self::Softplus => map(from, to, |x| x.max(0.0) + exp(-x.abs()).ln_1p()),
            Self::Abs => map(from, to, f32::abs),
            Self::Square => map(from, to, |x| x * x),
            Self::Sqrt => map(from, to, f32::sqrt),
            Self::Linear(a, b) => map(from, to, |x| a * x + b),
        }
    }
}

impl Task for Activation {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let input = inputs.items::<f32>(0);
        in_pieces(machine, 8, outputs.items(0), |piece, out| {
            vectorized!(machine.level, |_simd| self.apply(&input[piece], out))
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (expression, a, b) = match *self {
            Self::Logistic => ("1.0f / (1.0f + exp(-number))", 0.0, 0.0),
            Self::Tanh(a, b) => ("a * tanh(b * number)", a, b),
            Self::Clamp(a, b) => ("fmin(fmax(number, a), b)", a, b),
            Self::Softplus => ("fmax(number, 0.0f) + log1p(exp(-fabs(number)))", 0.0, 0.0),
            Self::Abs => ("fabs(number)", 0.0, 0.0),
            Self::Square => ("number * number", 0.0, 0.0),
            Self::Sqrt => ("sqrt(number)", 0.0, 0.0),
            Self::Linear(a, b) => ("a * number + b", a, b),
        };
        map_numbers(gpu, &["number"], expression).constants("float a, b", [a, b].map(f32::to_bits));
    }
}
