//! Finds the segment through a point.
//!
//! The accumulator's angle is too coarse to stay on a long line. So a line is fitted to the points that were found,
//! and followed in turn, for as long as that finds more. Lines then come out whole rather than in pieces.
//!
//! With a distance step above one pixel, the corridor is the published algorithm's: one pixel wide and never fitted.
//! Conformance requires the pieces that this gives; whole lines match too few of them.

use super::Point;
use crate::kernels::features::bitmap::Bitmap;
use crate::kernels::prelude::*;

const MAX_FITS: usize = 8;
/// Fewer points say too little about their direction.
const LEAST_TO_FIT: usize = 8;

/// A line in the terms of the axis that it runs along, relative to the starting point.
#[derive(Clone, Copy)]
struct Track {
    start: Point,
    axis: usize,
    slope: f64,
    offset: f64,
    /// How far a point may lie from the line, across the axis.
    half_width: f64,
}

impl Track {
    /// Along the axis, and across it.
    fn relative(&self, point: Point) -> [f64; 2] {
        [self.axis, 1 - self.axis].map(|axis| f64::from(point[axis]) - f64::from(self.start[axis]))
    }

    /// By least squares.
    fn fitted(self, points: &[Point]) -> Self {
        let [mut u, mut v, mut uu, mut uv] = [0.0; 4];
        for [along, across] in points.iter().map(|&point| self.relative(point)) {
            [u, v, uu, uv] = [u + along, v + across, uu + along * along, uv + along * across];
        }
        let count = points.len() as f64;
        let slope = (count * uv - u * v) / (count * uu - u * u);
        Self { slope, offset: (v - slope * u) / count, ..self }
    }

    fn normal(&self) -> [f64; 2] {
        let length = (1.0 + self.slope * self.slope).sqrt();
        let normal = [-self.slope / length, 1.0 / length];
        [normal[self.axis], normal[1 - self.axis]]
    }

    /// Lists the points in order along the axis, from the start out to the first long gap on each side.
    fn walk(&self, image: &Bitmap, size: [u32; 2], gap: u32, points: &mut Vec<Point>) {
        let [length, breadth] = [size[self.axis], size[1 - self.axis]].map(i64::from);
        let origin = i64::from(self.start[self.axis]);
        // Shifted, so that truncation rounds down wherever the corridor is in the image.
        let far_side = f64::from(self.start[1 - self.axis]) + self.offset + self.half_width + 2.0;
        points.clear();
        for direction in [-1, 1] {
            points.reverse();
            let mut along = origin + direction.min(0);
            let mut latest = along - direction;
            while (0..length).contains(&along) && (along - latest).abs() <= i64::from(gap) + 1 {
                let edge = far_side + self.slope * (along - origin) as f64;
                for across in
                    ((edge - 2.0 * self.half_width) as i64 - 1).max(0)..(edge as i64 - 1).min(breadth)
                {
                    let [x, y] =
                        if self.axis == 0 { [along, across] } else { [across, along] }.map(|at| at as u32);
                    if image.get(x, y) {
                        points.push([x, y]);
                        latest = along;
                    }
                }
                along += direction;
            }
        }
    }
}

#[derive(Clone, Default)]
pub struct Corridor {
    points: Vec<Point>,
    rival: Vec<Point>,
}

impl Corridor {
    /// The segment through `start`, which is set in the image. It runs from the left, or else from the top.
    pub fn follow(
        &mut self,
        image: &Bitmap,
        size: (u32, u32),
        start: Point,
        normal: [f64; 2],
        settings: &vx_hough_lines_p_t,
        allows: impl Fn([f64; 2]) -> bool,
    ) -> vx_line2d_t {
        let (half_width, fits) = if settings.rho > 1.0 { (0.5, 0) } else { (1.25, MAX_FITS) };
        let (axis, gap) = (usize::from(normal[0].abs() > normal[1].abs()), settings.line_gap as u32);
        let mut track =
            Track { start, axis, slope: -normal[axis] / normal[1 - axis], offset: 0.0, half_width };
        track.walk(image, size.into(), gap, &mut self.points);
        for _ in 0..fits {
            if self.points.len() < LEAST_TO_FIT {
                break;
            }
            track = track.fitted(&self.points);
            track.walk(image, size.into(), gap, &mut self.rival);
            if self.rival.len() <= self.points.len()
                || !allows(track.normal())
                || !self.rival.contains(&start)
            {
                break;
            }
            std::mem::swap(&mut self.points, &mut self.rival);
        }
        let (first, last) = (*self.points.first().unwrap_or(&start), *self.points.last().unwrap_or(&start));
        let [[start_x, start_y], [end_x, end_y]] =
            [first.min(last), first.max(last)].map(|end| end.map(|at| at as f32));
        vx_line2d_t { start_x, start_y, end_x, end_y }
    }

    /// The points of the latest segment. Its start is one of them.
    pub fn points(&self) -> &[Point] {
        &self.points
    }
}
