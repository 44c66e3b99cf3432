//! Which descriptions can exist.

use super::*;
use crate::stage::Layout;
use crate::types::limits::*;
use crate::types::{Result, ensure};

impl Desc {
    /// Whether no field is open.
    pub fn is_complete(&self) -> bool {
        let image = |image: &ImageDesc| image.width > 0 && image.height > 0 && image.format != Format::Virt;
        match self {
            Self::Image(base) => image(base),
            Self::Pyramid(pyramid) => image(&pyramid.base),
            Self::ObjectArray(_) => true,
            Self::Array(array) => array.item.size > 0 && array.capacity > 0,
            _ => !Layout::of(self, 0).is_empty(),
        }
    }

    /// Checks the fields that are not open against the format's rules and the stated limits.
    pub fn check_limits(&self) -> Result<()> {
        let image = match self {
            Self::Pyramid(pyramid) => Some(pyramid.base),
            Self::Image(image) => Some(*image),
            _ => self.plane(0),
        };
        if let Some(ImageDesc { width, height, format, .. }) = image {
            ensure!(
                width.max(height) <= MAX_IMAGE_SIDE,
                VX_ERROR_INVALID_DIMENSION,
                "the size is {width}x{height}; the limit is {MAX_IMAGE_SIDE} pixels a side"
            );
            let (step_x, step_y) = format.granularity();
            ensure!(
                width % step_x == 0 && height % step_y == 0,
                VX_ERROR_INVALID_DIMENSION,
                "the size is {width}x{height}; {format:?} needs a multiple of {step_x}x{step_y}"
            );
        }
        ensure!(
            (0..self.parts()).all(|part| Layout::of(self, part).allocation() <= MAX_OBJECT_BYTES),
            VX_ERROR_NO_MEMORY,
            "{self} is past the limit of {MAX_OBJECT_BYTES} bytes"
        );
        Ok(())
    }
}
