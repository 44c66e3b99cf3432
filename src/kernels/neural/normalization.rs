//! Local response normalization: `x / (bias + alpha * mean)^beta`, with the mean of the squares around `x`.

use super::activation::Activation;
use super::axis::Window;
use super::pooling::{Pool, Pooling};
use super::{floats, in_pieces};
use crate::kernels::prelude::*;
use crate::kernels::tensor::dense::map_numbers;

#[derive(Clone, Copy)]
pub struct Normalization {
    pub alpha: f32,
    pub beta: f32,
    pub bias: f32,
}

impl Normalization {
    /// Takes the tensors as planes of `sides`, with zeros around them and windows of `window`.
    pub fn add(
        self,
        node: &mut Node,
        sides: [usize; 2],
        window: [usize; 2],
        [from, to]: [Value; 2],
    ) -> Result<()> {
        let [across, down] = [0, 1].map(|axis| {
            let (side, taps) = (sides[axis], window[axis]);
            Window::new(taps, 1, [taps.saturating_sub(1) / 2, taps / 2])?.sliding(side, 1, side)
        });
        let count = Layout::of(&node.program.desc(from), 0).dims.iter().product();
        let [squares, means] = [(); 2].map(|()| floats(node, &[count]).value);
        node.task(Activation::Square, &[from], &[squares]);
        node.task(
            Pooling { pool: Pool::Mean, axes: [across?, down?], zeros: Pooling::ALL_ZEROS },
            &[squares],
            &[means],
        );
        node.task(self, &[from, means], &[to]);
        Ok(())
    }
}

impl Task for Normalization {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (numbers, means) = (inputs.items::<f32>(0), inputs.items::<f32>(1));
        in_pieces(machine, 300, outputs.items::<f32>(0), |piece, out| {
            for (index, out) in piece.zip(out) {
                *out = numbers[index] / (self.bias + self.alpha * means[index]).powf(self.beta);
            }
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        map_numbers(gpu, &["number", "mean"], "number / pow(bias + alpha * mean, beta)")
            .constants("float alpha, beta, bias", [self.alpha, self.beta, self.bias].map(f32::to_bits));
    }
}
