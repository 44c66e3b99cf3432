//! The accumulator: for each angle, how many points lie at each distance from the origin.
//!
//! An angle has only the distances that the image can reach. A counter never passes the threshold, since the point
//! that brings it there is withdrawn, so 16 bits do. Together these keep the votes of a large image in cache.

use std::f64::consts::PI;

use super::Point;
use crate::kernels::prelude::*;
use crate::types::ensure;

const MAX_COUNTERS: f64 = (1 << 28) as f64;
const MAX_ANGLES: f64 = (1 << 16) as f64;

#[derive(Clone, Default)]
pub struct Votes {
    threshold: u16,
    /// The unit normal of each angle's lines.
    normals: Vec<[f64; 2]>,
    /// The normal in the middle of the range of angles, and the cosine of half that range.
    range: ([f64; 2], f64),
    /// For each angle, what x, y and 1 add to a point's place among that angle's counters.
    terms: [Scratch<f32>; 3],
    /// For each angle, its first counter.
    starts: Scratch<i32>,
    /// For each angle, the counter of the latest point.
    places: Scratch<i32>,
    counters: Vec<u16>,
}

impl Votes {
    pub fn reset(&mut self, (width, height): (u32, u32), settings: &vx_hough_lines_p_t) -> Result<()> {
        let [rho, step, least, most] =
            [settings.rho, settings.theta, settings.theta_min, settings.theta_max].map(f64::from);
        let (first, span) = if most > least { (least, (most - least).min(PI)) } else { (0.0, PI) };
        // The end of the range is one of the angles, unless half a turn makes it the first again.
        let angles = ((span / step + 1.001).floor()).min((PI / step).round()).max(1.0);
        let (width, height) = (f64::from(width) / rho, f64::from(height) / rho);
        ensure!(
            angles <= MAX_ANGLES && angles * (width + height + 2.0) <= MAX_COUNTERS,
            VX_ERROR_INVALID_VALUE,
            "parameter 1 (params) has rho {} and theta {}; that is past the limit of {MAX_ANGLES} angles or {MAX_COUNTERS} counters",
            settings.rho,
            settings.theta
        );
        let normal = |angle: f64| [angle.cos(), angle.sin()];
        self.threshold = settings.threshold as u16;
        self.range = (normal(first + span / 2.0), ((span + step).min(PI) / 2.0).cos());
        self.normals.clear();
        self.normals.extend((0..angles as u32).map(|index| normal(first + f64::from(index) * step)));

        let count = self.normals.len();
        let [per_x, per_y, origins] = self.terms.each_mut().map(|terms| terms.room(count));
        let (starts, mut total) = (self.starts.room(count), 0);
        for (index, [cos, sin]) in self.normals.iter().enumerate() {
            let (across, down) = (width * cos, height * sin);
            (per_x[index], per_y[index]) = ((cos / rho) as f32, (sin / rho) as f32);
            origins[index] = ((-across.min(0.0) - down.min(0.0)).ceil() + 0.5) as f32;
            starts[index] = total;
            total += (across.abs() + down.abs()) as i32 + 3;
        }
        self.places.room(count);
        self.counters.clear();
        self.counters.resize(total as usize, 0);
        Ok(())
    }

    /// Whether lines with this unit normal are in the range of angles.
    pub fn allows(&self, [x, y]: [f64; 2]) -> bool {
        let ([middle_x, middle_y], least) = self.range;
        (x * middle_x + y * middle_y).abs() >= least
    }

    #[inline(always)]
    fn locate<S: Simd>(&mut self, simd: S, [x, y]: Point) {
        let last = self.counters.len() as i32 - 1;
        for index in (0..self.places.len()).step_by(S::f32s::LEN) {
            let [per_x, per_y, origin]: [S::f32s; 3] = unrolled(
                #[inline(always)]
                |i| load(simd, &self.terms[i], index),
            );
            // Huge coordinates over a tiny rho can round to beyond the angle's own counters.
            let place: S::i32s = (per_x * x as f32 + per_y * y as f32 + origin).to_int();
            store(
                &mut self.places,
                index,
                (place + load::<S, S::i32s>(simd, &self.starts, index)).max(0).min(last),
            );
        }
    }

    /// Adds a point's votes. If that gives a line enough, returns its normal.
    #[inline(always)]
    pub fn cast<S: Simd>(&mut self, simd: S, point: Point) -> Option<[f64; 2]> {
        self.locate(simd, point);
        let (places, counters, mut most) = (&self.places[..self.normals.len()], &mut self.counters[..], 0);
        for &place in places {
            let counter = &mut counters[place as usize];
            *counter = counter.wrapping_add(1);
            most = most.max(*counter);
        }
        if most < self.threshold {
            return None;
        }
        // A short segment ties at several angles, around its own.
        let mut tied =
            places.iter().zip(&self.normals).filter(|&(&place, _)| counters[place as usize] == most);
        let middle = tied.clone().count() / 2;
        tied.nth(middle).map(|(_, &normal)| normal)
    }

    #[inline(always)]
    pub fn withdraw<S: Simd>(&mut self, simd: S, point: Point) {
        self.locate(simd, point);
        let counters = &mut self.counters[..];
        for &place in &self.places[..self.normals.len()] {
            counters[place as usize] = counters[place as usize].wrapping_sub(1);
        }
    }
}
