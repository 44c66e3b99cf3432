//! Which pixels of an input make a pixel of a scaled output, along one axis.
//!
//! Every interpolation averages the input over an interval around the output pixel's centre: a point for the
//! nearest neighbour, one input pixel for bilinear, and one output pixel for area. Lengths are counted in
//! `1 / (2 * to)` of an input pixel, which makes all of this exact.

use std::ops::Range;

use crate::kernels::prelude::*;
use crate::types::Rect;

#[derive(Clone, Copy)]
pub struct Axis {
    pub from: u32,
    pub to: u32,
    /// Half of the interval.
    reach: u32,
}

impl Axis {
    /// The horizontal and the vertical axis.
    pub fn both(input: &ImageDesc, output: &ImageDesc, method: vx_interpolation_type_e) -> [Self; 2] {
        [(input.width, output.width), (input.height, output.height)].map(|(from, to)| {
            let reach = match method {
                VX_INTERPOLATION_NEAREST_NEIGHBOR => 0,
                VX_INTERPOLATION_BILINEAR => to,
                VX_INTERPOLATION_AREA => from,
            };
            Self { from, to, reach }
        })
    }

    fn pixel(&self) -> i64 {
        2 * i64::from(self.to)
    }

    fn centre(&self, index: u32) -> i64 {
        (2 * i64::from(index.min(self.to - 1)) + 1) * i64::from(self.from)
    }

    /// The input pixel under an output pixel's centre. Here and below, indices past the output repeat its last.
    pub fn nearest(&self, index: u32) -> i32 {
        (self.centre(index) / self.pixel()) as i32
    }

    /// The input pixels that an output pixel's interval touches. Some may be outside the input.
    pub fn taps(&self, index: u32) -> Range<i32> {
        let (centre, reach) = (self.centre(index), i64::from(self.reach));
        let pixel_at = |place: i64| place.div_euclid(self.pixel()) as i32;
        pixel_at(centre - reach)..pixel_at(centre + (reach - 1).max(0)) + 1
    }

    /// The most taps that a pixel has.
    pub fn depth(&self) -> usize {
        (0..self.to).map(|index| self.taps(index).len()).fold(1, usize::max)
    }

    /// The taps of a pixel with weights that add up to `unit`, and then the last tap forever, without weight.
    pub fn weights(&self, index: u32, unit: i32) -> impl Iterator<Item = (i32, i32)> {
        let (taps, reach) = (self.taps(index), i64::from(self.reach));
        let (start, pixel) = (self.centre(index) - reach, self.pixel());
        let before = move |tap: i32| {
            let covered = (i64::from(tap) * pixel - start).clamp(0, 2 * reach);
            ((covered * i64::from(unit) + reach) / (2 * reach)) as i32
        };
        (taps.start..).map(move |tap| (tap.min(taps.end - 1), before(tap + 1) - before(tap)))
    }
}

/// For a shader, the tables `across` and `down`. They hold the `entries` of each output column and row in turn.
pub fn tables<Entries: IntoIterator<Item = i32>>(
    gpu: &mut Lowering,
    entries: impl Fn(usize, u32) -> Entries,
) -> [Table; 2] {
    let output = gpu.output(0);
    [(0, "across", output.width), (1, "down", output.height)]
        .map(|(axis, name, len)| gpu.table(name, (0..len).flat_map(|index| entries(axis, index))))
}

/// The pixels of an output of this size whose `taps`, given an axis and an index along it, are all in `valid`.
pub fn valid_taps(valid: Rect, size: [u32; 2], taps: impl Fn(usize, u32) -> Range<i32>) -> Rect {
    let first = |axis: usize, is_past: &dyn Fn(Range<i32>) -> bool| {
        let (mut low, mut high) = (0, size[axis]);
        while low < high {
            let middle = u32::midpoint(low, high);
            if is_past(taps(axis, middle)) { high = middle } else { low = middle + 1 }
        }
        low
    };
    Rect {
        start_x: first(0, &|taps| taps.start >= valid.start_x as i32),
        start_y: first(1, &|taps| taps.start >= valid.start_y as i32),
        end_x: first(0, &|taps| taps.end > valid.end_x as i32),
        end_y: first(1, &|taps| taps.end > valid.end_y as i32),
    }
}
