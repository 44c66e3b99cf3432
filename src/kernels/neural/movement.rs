//! Layers that only move numbers: slices, transposes, repetitions and concatenations.

use super::{in_pieces, runs, words};
use crate::kernels::prelude::*;
use crate::types::limits::MAX_TENSOR_RANK;

/// Where each number of a dense output lies in an input.
#[derive(Clone, Copy)]
pub struct Walk {
    /// The output's sizes, fastest first, each with the input's stride. Neighbours that move as one are merged.
    axes: [(usize, usize); MAX_TENSOR_RANK],
    start: usize,
}

impl Walk {
    /// There are at most [`MAX_TENSOR_RANK`] axes.
    pub fn new(start: usize, given: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let (mut axes, mut rank) = ([(1, 0); MAX_TENSOR_RANK], 0);
        for (size, stride) in given.into_iter().filter(|&(size, _)| size > 1) {
            match axes[..rank].last_mut() {
                Some(last) if last.0 * last.1 == stride => last.0 *= size,
                _ => (axes[rank], rank) = ((size, stride), rank + 1),
            }
        }
        Self { axes, start }
    }

    /// The length of the runs in which the input advances evenly.
    pub fn run(&self) -> usize {
        self.axes[0].0
    }

    /// By how much it advances there.
    pub fn step(&self) -> usize {
        self.axes[0].1
    }

    pub fn source(&self, mut index: usize) -> usize {
        let mut source = self.start;
        for &(size, stride) in self.axes.iter().take_while(|(size, _)| *size > 1) {
            source += index % size * stride;
            index /= size;
        }
        source
    }

    /// Gives a shader this walk under a name, and the macro `WALK(name, index)` for [`Walk::source`].
    pub fn declare<'a>(&self, name: &str, shader: &'a mut Shader) -> &'a mut Shader {
        let axes = self.axes.iter().flat_map(|&(size, stride)| words([size, stride]));
        let inward = (0..MAX_TENSOR_RANK).scan("(index)".to_owned(), |rest, axis| {
            let term = format!(" + {rest} % walk[{}] * walk[{}]", 2 * axis + 1, 2 * axis + 2);
            *rest += &format!(" / walk[{}]", 2 * axis + 1);
            Some(term)
        });
        shader
            .constants(
                format!("int {name}[{}]", 1 + 2 * MAX_TENSOR_RANK),
                words([self.start]).into_iter().chain(axes),
            )
            .function(format!("#define WALK(walk, index) (walk[0]{})", inward.collect::<String>()))
    }
}

/// Copies the 32-bit numbers that a walk visits.
#[derive(Clone, Copy)]
pub struct Rearrange(pub Walk);

impl Task for Rearrange {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (walk, input) = (&self.0, inputs.items::<u32>(0));
        in_pieces(machine, 8, outputs.items::<u32>(0), |piece, out| {
            for run in runs(piece.clone(), walk.run()) {
                let (from, to) =
                    (&input[walk.source(run.start)..], &mut out[run.start - piece.start..][..run.len()]);
                match walk.step() {
                    1 => to.copy_from_slice(&from[..run.len()]),
                    step => to.iter_mut().enumerate().for_each(|(index, to)| *to = from[index * step]),
                }
            }
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        self.0.declare("path", gpu.map_items(&["src"], &["dst"], "dst[index] = src[WALK(path, index)];"));
    }
}

/// Makes each of `rows` rows of the output from one row of each input.
#[derive(Clone)]
pub struct Concatenate {
    pub widths: Vec<usize>,
    pub rows: usize,
}

impl Task for Concatenate {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (output, total) = (outputs.items::<f32>(0), self.widths.iter().sum());
        in_pieces(machine, 4, output, |piece, out| {
            for run in runs(piece.clone(), total) {
                let (row, mut start) = (run.start / total, run.start / total * total);
                for (index, &width) in self.widths.iter().enumerate() {
                    let shared = run.start.max(start)..run.end.min(start + width);
                    if !shared.is_empty() {
                        let from =
                            &inputs.items::<f32>(index)[row * width + shared.start - start..][..shared.len()];
                        out[shared.start - piece.start..][..shared.len()].copy_from_slice(from);
                    }
                    start += width;
                }
            }
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (output, total, mut start) = (gpu.write(0), self.widths.iter().sum(), 0);
        for (index, &width) in self.widths.iter().enumerate() {
            let input = gpu.read(index);
            let shader = gpu
                .each(width * self.rows, "dst[index / width * total + start + index % width] = src[index];");
            shader.read("src", input).constants("int width, total, start", words([width, total, start]));
            match index {
                0 => shader.write("dst", output),
                _ => shader.update("dst", output),
            };
            start += width;
        }
    }
}
