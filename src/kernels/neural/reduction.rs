//! One number for all those along an axis.

use super::{in_pieces, runs, words};
use crate::kernels::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Max,
    Mean,
    /// The place of the first of the largest, as an `i32`.
    ArgMax,
}

/// Works along the middle axis of `[inner, count, outer]`.
#[derive(Clone, Copy)]
pub struct Reduction {
    pub summary: Summary,
    pub inner: usize,
    pub count: usize,
}

/// The outputs that are built side by side.
const LANES: usize = 64;

impl Reduction {
    /// Up to [`LANES`] neighbouring outputs, whose first numbers start `from`.
    #[inline(always)]
    fn columns(&self, from: &[f32], out: &mut [f32]) {
        let lanes = out.len();
        let rows = (0..self.count).map(|row| &from[row * self.inner..][..lanes]);
        if self.summary == Summary::Mean {
            let mut sums = [0.0; LANES];
            for row in rows {
                sums.iter_mut().zip(row).for_each(|(sum, &number)| *sum += f64::from(number));
            }
            return out.iter_mut().zip(sums).for_each(|(out, sum)| *out = (sum / self.count as f64) as f32);
        }
        let mut places = [0; LANES];
        out.fill(f32::NEG_INFINITY);
        for (at, row) in (0_i32..).zip(rows) {
            for ((most, place), &number) in out.iter_mut().zip(&mut places).zip(row) {
                (*most, *place) = if number > *most { (number, at) } else { (*most, *place) };
            }
        }
        if self.summary == Summary::ArgMax {
            bytemuck::cast_slice_mut(out).copy_from_slice(&places[..lanes]);
        }
    }
}

impl Task for Reduction {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (input, inner) = (inputs.items::<f32>(0), self.inner);
        in_pieces(machine, 16 * self.count as u64, outputs.items::<f32>(0), |piece, out| {
            vectorized!(machine.level, |_simd| {
                for run in runs(piece.clone(), inner).flat_map(|run| runs(run, LANES)) {
                    let from = &input[run.start / inner * inner * self.count + run.start % inner..];
                    self.columns(from, &mut out[run.start - piece.start..][..run.len()]);
                }
            })
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let result = match self.summary {
            Summary::Max => "most",
            Summary::Mean => "sum / count",
            Summary::ArgMax => "place",
        };
        let code = format!(
            "float most = as_float((int)0xff800000), sum = 0.0f;
            int place = 0;
            for (int i = 0; i < count; i++) {{
                const float number = src[(index / inner * count + i) * inner + index % inner];
                sum += number;
                if (number > most) most = number, place = i;
            }}
            dst[index] = {result};"
        );
        gpu.map_items(&["src"], &["dst"], &code)
            .constants("int inner, count", words([self.inner, self.count]));
    }
}
