//! The largest or the mean of the numbers in a sliding window.

use super::axis::{self, Axis};
use super::{in_pieces, runs, words};
use crate::kernels::prelude::*;
use crate::types::limits::MAX_LAYER_SIDE;

#[derive(Clone, Copy, PartialEq)]
pub enum Pool {
    Max,
    Mean,
}

/// Works on any number of planes of `[x, y]`. A window with nothing in it gives 0.
#[derive(Clone, Copy)]
pub struct Pooling {
    pub pool: Pool,
    pub axes: [Axis; 2],
    /// For each axis, how many zeros lie on either side of the input. Taps beyond them are left out.
    pub zeros: [usize; 2],
}

impl Pooling {
    /// More zeros than any window reaches.
    pub const ALL_ZEROS: [usize; 2] = [2 * MAX_LAYER_SIDE; 2];

    /// Computes a part of one row, from the column `x`.
    #[inline(always)]
    fn run_of(&self, plane: &[f32], (x, y): (usize, usize), out: &mut [f32]) {
        let [across, down] = &self.axes;
        let (rows, counted_rows) = (down.taps_within(y, 0), down.taps_within(y, self.zeros[1]).len());
        out.fill(if self.pool == Pool::Max { f32::NEG_INFINITY } else { 0.0 });
        for source in rows.clone().filter_map(|tap| down.source(y, tap)) {
            let line = &plane[source * across.input..];
            for tap in 0..across.taps {
                match self.pool {
                    Pool::Max => across.visit(tap, x, line, out, |most, number| *most = most.max(number)),
                    Pool::Mean => across.visit(tap, x, line, out, |sum, number| *sum += number),
                }
            }
        }
        for (x, out) in (x..).zip(out) {
            let is_inside = across.source(x, 0).is_some() && across.source(x, across.taps - 1).is_some();
            let columns = |margin| if is_inside { across.taps } else { across.taps_within(x, margin).len() };
            let (seen, counted) = (columns(0) * rows.len(), columns(self.zeros[0]) * counted_rows);
            *out = match self.pool {
                Pool::Max if seen == 0 || seen < counted => out.max(0.0),
                Pool::Max => *out,
                Pool::Mean => *out / counted.max(1) as f32,
            };
        }
    }
}

impl Task for Pooling {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let ([across, down], input) = (&self.axes, inputs.items::<f32>(0));
        let cycles = 32 + 8 * (across.taps * down.taps) as u64;
        in_pieces(machine, cycles, outputs.items(0), |piece, out| {
            vectorized!(machine.level, |_simd| {
                for run in runs(piece.clone(), across.output) {
                    let row = run.start / across.output;
                    let plane = &input[row / down.output * down.input * across.input..];
                    let out = &mut out[run.start - piece.start..][..run.len()];
                    self.run_of(plane, (run.start % across.output, row % down.output), out);
                }
            })
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (first, step, result) = match self.pool {
            Pool::Max => (
                "as_float((int)0xff800000)",
                "fmax(total, number)",
                "right == left || bottom == top || columns > right - left || rows > bottom - top ? fmax(total, 0.0f) : total",
            ),
            Pool::Mean => ("0.0f", "total + number", "total / fmax((float)columns * (float)rows, 1.0f)"),
        };
        let code = format!(
            "const int column = index % AXIS_OUTPUT(across), row = index / AXIS_OUTPUT(across) % AXIS_OUTPUT(down);
            const int plane = index / AXIS_OUTPUT(across) / AXIS_OUTPUT(down);
            const int width = AXIS_INPUT(across), height = AXIS_INPUT(down);
            const int left = AXIS_TAPS_BEFORE(across, column, 0), right = AXIS_TAPS_BEFORE(across, column, width);
            const int top = AXIS_TAPS_BEFORE(down, row, 0), bottom = AXIS_TAPS_BEFORE(down, row, height);
            const int columns = AXIS_TAPS_BEFORE(across, column, width + zeros[0]) - AXIS_TAPS_BEFORE(across, column, -zeros[0]);
            const int rows = AXIS_TAPS_BEFORE(down, row, height + zeros[1]) - AXIS_TAPS_BEFORE(down, row, -zeros[1]);
            float total = {first};
            for (int v = top; v < bottom; v++) for (int u = left; u < right; u++) {{
                const float number = src[(plane * height + AXIS_PLACE(down, row, v)) * width + AXIS_PLACE(across, column, u)];
                total = {step};
            }}
            dst[index] = {result};"
        );
        axis::declare(gpu.map_items(&["src"], &["dst"], &code), &self.axes)
            .constants("int zeros[2]", words(self.zeros));
    }
}
