//! The sums of the Lucas-Kanade method over the window around one point.
//!
//! Vectors have 16 lanes whatever the instruction set, so that floats are always added in the same order.

use fearless_simd::{f32x16, i32x16, u8x16};

use crate::kernels::prelude::*;
use crate::types::Rect;

const LANES: usize = 16;

pub type Point = [f32; 2];

/// A level of a pyramid. Outside its valid region, which is not empty, it repeats the nearest valid pixel.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub source: Source<'a, u8>,
    pub valid: Rect,
}

impl Frame<'_> {
    /// Whether a point is less than `margin` away from the valid pixels. NaN is not.
    #[inline(always)]
    pub fn is_near(&self, [x, y]: Point, margin: f32) -> bool {
        let within = |place: f32, start: u32, end: u32| {
            start as f32 - margin < place && place < (end - 1) as f32 + margin
        };
        within(x, self.valid.start_x, self.valid.end_x) && within(y, self.valid.start_y, self.valid.end_y)
    }

    /// A vector of pixels from `x`, each moved towards the next by `fraction`.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, x: i32, y: i32, fraction: f32) -> f32x16<S> {
        let (first, last) = (self.valid.start_x as i32, self.valid.end_x as i32 - 1);
        let row = self.source.row(y.max(self.valid.start_y as i32).min(self.valid.end_y as i32 - 1));
        let repeated: [u8; LANES + 1];
        let pixels = if first <= x && x + LANES as i32 <= last {
            &row[x as usize..][..LANES + 1]
        } else {
            repeated = std::array::from_fn(|lane| row[(x + lane as i32).max(first).min(last) as usize]);
            &repeated
        };
        let [left, right]: [f32x16<S>; 2] = unrolled(
            #[inline(always)]
            |i| {
                let (low, high) = load::<S, u8x16<S>>(simd, pixels, i).widen();
                let (low, high) = low.combine(high).widen();
                low.combine(high).bitcast::<i32x16<S>>().to_float()
            },
        );
        left + (right - left) * fraction
    }

    /// Interpolates a square whose first pixel is at `corner`, and hands over each vector with its column and row.
    #[inline(always)]
    fn square<S: Simd>(
        &self,
        simd: S,
        corner: Point,
        side: usize,
        mut take: impl FnMut(usize, usize, f32x16<S>),
    ) {
        let (left, top) = (corner[0].floor(), corner[1].floor());
        let (across, down) = (corner[0] - left, corner[1] - top);
        for column in (0..side).step_by(LANES) {
            let (x, y) = (left as i32 + column as i32, top as i32);
            let mut upper = self.run(simd, x, y, across);
            for row in 0..side {
                let lower = self.run(simd, x, y + row as i32 + 1, across);
                take(column, row, upper + (lower - upper) * down);
                upper = lower;
            }
        }
    }
}

/// What the old frame looks like around a point.
#[derive(Clone)]
pub struct Window {
    pub side: usize,
    pitch: usize,
    /// With one more on each side, for the gradients.
    pixels: Scratch<f32>,
    /// In x and in y, and zero past the end of a row.
    gradients: [Scratch<f32>; 2],
}

impl Window {
    pub fn new(side: usize) -> Self {
        let pitch = side.next_multiple_of(LANES) + LANES;
        let plane = || Scratch::zeroed(pitch * (side + 2));
        Self { side, pitch, pixels: plane(), gradients: [plane(), plane()] }
    }

    #[inline(always)]
    fn corner(centre: Point, side: usize) -> Point {
        centre.map(|place| place - (side - 1) as f32 / 2.0)
    }

    /// Takes the window from a frame, and returns the sums of its gradients' products: xx, xy and yy.
    #[inline(always)]
    pub fn capture<S: Simd>(&mut self, simd: S, frame: &Frame, centre: Point) -> [f32; 3] {
        let (side, pitch, pixels) = (self.side, self.pitch, &mut self.pixels[..]);
        frame.square(
            simd,
            Self::corner(centre, side + 2),
            side + 2,
            #[inline(always)]
            |column, row, vector| {
                store(pixels, row * pitch + column, vector);
            },
        );
        let (zero, [in_x, in_y]) = (f32x16::splat(simd, 0.0), &mut self.gradients);
        let mut sums = [zero; 3];
        for column in (0..side).step_by(LANES) {
            // The Scharr operator's weights add up to 32.
            let gain = f32x16::from_fn(simd, |lane| lane as f32)
                .simd_lt((side - column) as f32)
                .select(zero + 1.0 / 32.0, zero);
            let mut rows = [[zero; 2]; 3];
            for row in 0..side + 2 {
                let [a, b, c]: [f32x16<S>; 3] = unrolled(
                    #[inline(always)]
                    |i| load(simd, pixels, row * pitch + column + i),
                );
                rows = [rows[1], rows[2], [c - a, (a + c) * 3.0 + b * 10.0]];
                let Some(row) = row.checked_sub(2) else { continue };
                let x = ((rows[0][0] + rows[2][0]) * 3.0 + rows[1][0] * 10.0) * gain;
                let y = (rows[2][1] - rows[0][1]) * gain;
                store(in_x, row * pitch + column, x);
                store(in_y, row * pitch + column, y);
                sums = [sums[0] + x * x, sums[1] + x * y, sums[2] + y * y];
            }
        }
        [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum()]
    }

    /// The sums of the gradients, weighted by how much darker a frame is around `centre` than the window.
    #[inline(always)]
    pub fn mismatch<S: Simd>(&self, simd: S, frame: &Frame, centre: Point) -> [f32; 2] {
        let (pixels, gradients) =
            (&self.pixels[self.pitch + 1..], [&self.gradients[0][..], &self.gradients[1][..]]);
        let mut sums = [f32x16::splat(simd, 0.0); 2];
        frame.square(
            simd,
            Self::corner(centre, self.side),
            self.side,
            #[inline(always)]
            |column, row, new| {
                let index = row * self.pitch + column;
                let difference = load::<S, f32x16<S>>(simd, pixels, index) - new;
                for axis in 0..2 {
                    sums[axis] += difference * load::<S, f32x16<S>>(simd, gradients[axis], index);
                }
            },
        );
        [sums[0].reduce_sum(), sums[1].reduce_sum()]
    }
}
