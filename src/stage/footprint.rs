//! Which part of an input a part of the output depends on.

use std::fmt;
use std::ops::Range;

use super::ImageDesc;
use crate::types::c::*;
use crate::types::{Rect, Result, parse_enum};

/// What a window sees outside the image. A defined border also begins where the valid region ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Border {
    /// Computed as [`Border::Replicate`], but left out of the valid region.
    Undefined,
    Replicate,
    /// The first bytes of a `vx_pixel_value_t`, least significant first.
    Constant(u32),
}

impl TryFrom<vx_border_t> for Border {
    type Error = crate::types::Error;

    fn try_from(border: vx_border_t) -> Result<Self> {
        Ok(match parse_enum("the border mode", border.mode)? {
            VX_BORDER_UNDEFINED => Self::Undefined,
            VX_BORDER_REPLICATE => Self::Replicate,
            VX_BORDER_CONSTANT => Self::Constant(bytemuck::cast::<_, [u32; 4]>(border.constant_value)[0]),
        })
    }
}

impl Border {
    pub fn constant(self) -> Option<u32> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }
}

/// How far a window reaches from its centre, in pixels of the input.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Radius {
    pub x: u32,
    pub y: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Footprint {
    /// A pixel depends on those around the same place. With no radius, this is a point-wise operation.
    Window(Radius),
    /// `from` rows of the input make `to` rows of the output. Row `y` depends on the rows that `y..y + 1` covers
    /// at that ratio, widened by the radius, and on any of their columns.
    Scale { from: u32, to: u32, radius: Radius },
    /// A pixel may depend on any part of the input.
    Whole,
}

impl Footprint {
    pub const POINT: Self = Self::Window(Radius { x: 0, y: 0 });

    pub fn radius(&self) -> Radius {
        match *self {
            Self::Window(radius) | Self::Scale { radius, .. } => radius,
            Self::Whole => Radius::default(),
        }
    }

    /// The rows of an input of this height that some rows of the output need.
    #[inline]
    pub fn rows(&self, output: &Range<i32>, height: i32) -> Range<i32> {
        let (start, end) = match *self {
            Self::Window(_) => (output.start, output.end),
            Self::Scale { from, to, .. } => {
                let (start, end) =
                    (output.start as u64 * u64::from(from), output.end as u64 * u64::from(from));
                ((start / u64::from(to)) as i32, end.div_ceil(u64::from(to)) as i32)
            }
            Self::Whole => (0, height),
        };
        let reach = self.radius().y as i32;
        (start - reach).clamp(0, height - 1)..(end + reach).clamp(1, height)
    }

    /// The pixels of the output that depend only on valid pixels of the input.
    pub fn valid(&self, valid: Rect, input: &ImageDesc, border: Border, output: &ImageDesc) -> Rect {
        let axis = |start: u32, end: u32, reach: u32, from: u32, to: u32| {
            let reach = if border == Border::Undefined { reach } else { 0 };
            let (start, end) = (start + reach, end.saturating_sub(reach));
            match self {
                Self::Window(_) => (start, end),
                Self::Scale { .. } => {
                    let (from, to) = (u64::from(from), u64::from(to));
                    ((u64::from(start) * to).div_ceil(from) as u32, (u64::from(end) * to / from) as u32)
                }
                Self::Whole => (0, to),
            }
        };
        let (start_x, end_x) = axis(valid.start_x, valid.end_x, self.radius().x, input.width, output.width);
        let (start_y, end_y) = axis(valid.start_y, valid.end_y, self.radius().y, input.height, output.height);
        Rect { start_x, start_y, end_x, end_y }
    }
}

impl fmt::Display for Footprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::POINT => f.write_str("point"),
            Self::Window(Radius { x, y }) => write!(f, "{}x{}", 2 * x + 1, 2 * y + 1),
            Self::Scale { from, to, .. } => write!(f, "{from}:{to}"),
            Self::Whole => f.write_str("whole"),
        }
    }
}
