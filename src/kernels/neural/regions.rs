//! Pooling of regions: each rectangle is cut into a grid, and each cell gives its largest number.

use std::ops::Range;

use super::{in_pieces, words};
use crate::kernels::prelude::*;

/// Reads `[x, y, channel, batch]` and corners of `[4, region, batch]`, and writes `[x, y, channel, region, batch]`.
///
/// Both corners belong to their rectangle. A cell that starts outside the input gives 0.
#[derive(Clone, Copy)]
pub struct RegionPooling {
    pub input: [usize; 2],
    pub cells: [usize; 2],
    pub channels: usize,
    pub regions: usize,
}

/// Corners are moved to within this distance of the origin, which keeps the arithmetic in range.
const FARTHEST: f32 = 16_777_216.0;

impl RegionPooling {
    fn span(&self, axis: usize, corners: &[f32], cell: usize) -> Range<usize> {
        let [first, last] =
            [axis, axis + 2].map(|index| corners[index].clamp(-FARTHEST, FARTHEST).round() as i64);
        let (length, cells) = ((last - first).max(0) as usize + 1, self.cells[axis]);
        let [start, end] =
            [cell * length / cells, ((cell + 1) * length).div_ceil(cells)].map(|to| first + to as i64);
        let end = end.min(self.input[axis] as i64);
        if (0..end).contains(&start) { start as usize..end as usize } else { 0..0 }
    }
}

impl Task for RegionPooling {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (input, corners) = (inputs.items::<f32>(0), inputs.items::<f32>(1));
        let Self { input: [width, height], cells: [across, down], channels, regions } = *self;
        in_pieces(machine, 1000, outputs.items::<f32>(0), |piece, out| {
            for (index, out) in piece.zip(out) {
                let (channel, region) = (index / across / down % channels, index / across / down / channels);
                let corners = &corners[4 * region..];
                let (columns, rows) =
                    (self.span(0, corners, index % across), self.span(1, corners, index / across % down));
                let plane = &input[(region / regions * channels + channel) * width * height..];
                *out = rows
                    .flat_map(|row| &plane[row * width..][columns.clone()])
                    .copied()
                    .reduce(f32::max)
                    .unwrap_or(0.0);
            }
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code = format!(
            "const int cell[2] = {{index % cells[0], index / cells[0] % cells[1]}}, planes = index / cells[0] / cells[1];
            const int region = planes / channels, plane = region / regions * channels + planes % channels;
            int start[2], end[2];
            for (int axis = 0; axis < 2; axis++) {{
                const int first = clamp(to_int(round(corners[4 * region + axis])), -{FARTHEST}, {FARTHEST});
                const int last = clamp(to_int(round(corners[4 * region + axis + 2])), -{FARTHEST}, {FARTHEST});
                const int64 span = max(last - first, 0) + 1;
                start[axis] = first + (int)(cell[axis] * span / cells[axis]);
                end[axis] = min(first + (int)(((cell[axis] + 1) * span + cells[axis] - 1) / cells[axis]), sides[axis]);
            }}
            float most = 0.0f;
            if (start[0] >= 0 && start[1] >= 0) for (int v = start[1]; v < end[1]; v++) for (int u = start[0]; u < end[0]; u++) {{
                const float number = src[(plane * sides[1] + v) * sides[0] + u];
                most = u == start[0] && v == start[1] ? number : fmax(most, number);
            }}
            dst[index] = most;"
        );
        let Self { input: [width, height], cells: [across, down], channels, regions } = *self;
        gpu.map_items(&["src", "corners"], &["dst"], &code).constants(
            "int sides[2], cells[2], channels, regions",
            words([width, height, across, down, channels, regions]),
        );
    }
}
