//! Functions of two numbers, from inputs that may repeat along any axis.

use super::movement::Walk;
use super::{in_pieces, runs};
use crate::kernels::prelude::*;

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
}

/// The steps of both walks are 0 or 1.
#[derive(Clone, Copy)]
pub struct Binary {
    pub operator: Operator,
    pub walks: [Walk; 2],
}

impl Binary {
    #[inline(always)]
    fn zip(&self, [a, b]: [&[f32]; 2], out: &mut [f32], function: impl Fn(f32, f32) -> f32) {
        match self.walks.map(|walk| walk.step()) {
            [0, 0] => out.fill(function(a[0], b[0])),
            [0, _] => out.iter_mut().zip(b).for_each(|(out, &b)| *out = function(a[0], b)),
            [_, 0] => out.iter_mut().zip(a).for_each(|(out, &a)| *out = function(a, b[0])),
            _ => out.iter_mut().zip(a.iter().zip(b)).for_each(|(out, (&a, &b))| *out = function(a, b)),
        }
    }
}

impl Task for Binary {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (a, b, [left, right]) = (inputs.items::<f32>(0), inputs.items::<f32>(1), &self.walks);
        in_pieces(machine, 8, outputs.items::<f32>(0), |piece, out| {
            vectorized!(machine.level, |_simd| {
                for run in runs(piece.clone(), left.run().min(right.run())) {
                    let from = [&a[left.source(run.start)..], &b[right.source(run.start)..]];
                    let out = &mut out[run.start - piece.start..][..run.len()];
                    match self.operator {
                        Operator::Add => self.zip(from, out, |a, b| a + b),
                        Operator::Subtract => self.zip(from, out, |a, b| a - b),
                        Operator::Multiply => self.zip(from, out, |a, b| a * b),
                        Operator::Divide => self.zip(from, out, |a, b| a / b),
                        Operator::Min => self.zip(from, out, f32::min),
                        Operator::Max => self.zip(from, out, f32::max),
                    }
                }
            })
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let result = match self.operator {
            Operator::Add => "a + b",
            Operator::Subtract => "a - b",
            Operator::Multiply => "a * b",
            Operator::Divide => "a / b",
            Operator::Min => "fmin(a, b)",
            Operator::Max => "fmax(a, b)",
        };
        let code = format!(
            "const float a = first[WALK(left, index)], b = second[WALK(right, index)];\ndst[index] = {result};"
        );
        let shader = gpu.map_items(&["first", "second"], &["dst"], &code);
        self.walks[1].declare("right", self.walks[0].declare("left", shader));
    }
}
