//! Rectangles of pixels.

use std::fmt;

use super::c::{vx_delta_rectangle_t, vx_rectangle_t};

/// The start is inside the rectangle and the end is outside.
pub type Rect = vx_rectangle_t;

impl Rect {
    pub fn of_size(width: u32, height: u32) -> Self {
        Self { start_x: 0, start_y: 0, end_x: width, end_y: height }
    }

    pub fn width(&self) -> u32 {
        self.end_x.saturating_sub(self.start_x)
    }

    pub fn height(&self) -> u32 {
        self.end_y.saturating_sub(self.start_y)
    }

    pub fn is_empty(&self) -> bool {
        self.width() == 0 || self.height() == 0
    }

    pub fn columns(&self) -> std::ops::Range<usize> {
        self.start_x as usize..self.end_x as usize
    }

    /// The part of `other` that lies in this rectangle. Even when empty, its corners are in order and inside.
    pub fn intersect(&self, other: &Self) -> Self {
        let start_x = other.start_x.max(self.start_x).min(self.end_x);
        let start_y = other.start_y.max(self.start_y).min(self.end_y);
        let end_x = other.end_x.min(self.end_x).max(start_x);
        let end_y = other.end_y.min(self.end_y).max(start_y);
        Self { start_x, start_y, end_x, end_y }
    }

    /// Moves each side by its own distance.
    pub fn moved(&self, delta: &vx_delta_rectangle_t) -> Self {
        Self {
            start_x: self.start_x.saturating_add_signed(delta.delta_start_x),
            start_y: self.start_y.saturating_add_signed(delta.delta_start_y),
            end_x: self.end_x.saturating_add_signed(delta.delta_end_x),
            end_y: self.end_y.saturating_add_signed(delta.delta_end_y),
        }
    }

    /// Applies a function to all four coordinates.
    pub fn map(&self, f: impl Fn(u32) -> u32) -> Self {
        Self {
            start_x: f(self.start_x),
            start_y: f(self.start_y),
            end_x: f(self.end_x),
            end_y: f(self.end_y),
        }
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({}, {})..({}, {})", self.start_x, self.start_y, self.end_x, self.end_y)
    }
}
