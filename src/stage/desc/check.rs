//! Which descriptions can exist.

use std::ops::Range;

use super::*;
use crate::stage::Layout;
use crate::types::limits::*;
use crate::types::{Result, bail, ensure};

impl Desc {
    /// Whether no field is open.
    pub fn is_complete(&self) -> bool {
        let image = |image: &ImageDesc| image.width > 0 && image.height > 0 && image.format != Format::Virt;
        match self {
            Self::Image(base) => image(base),
            Self::Pyramid(pyramid) => image(&pyramid.base),
            Self::ObjectArray(_) => true,
            Self::UserData(data) => data.size > 0,
            Self::Array(array) => array.item.size > 0 && array.capacity > 0,
            Self::Remap(remap) if remap.source_width == 0 || remap.source_height == 0 => false,
            Self::Distribution(distribution) if distribution.range == 0 => false,
            Self::Threshold(d) => d.kind.is_some() && d.input != Format::Virt && d.output != Format::Virt,
            _ => !Layout::of(self, 0).is_empty(),
        }
    }

    /// Refuses open fields, with the status that fits the field.
    pub fn check_complete(&self) -> Result<()> {
        match self {
            _ if self.is_complete() => Ok(()),
            Self::Threshold(_)
            | Self::Image(ImageDesc { format: Format::Virt, .. })
            | Self::Pyramid(PyramidDesc { base: ImageDesc { format: Format::Virt, .. }, .. }) => {
                bail!(VX_ERROR_INVALID_FORMAT, "{self} has no format; it needs one here")
            }
            _ if self.item() == Some(ItemType::UNKNOWN) => {
                bail!(VX_ERROR_INVALID_TYPE, "{self} has no type; it needs one here")
            }
            _ => bail!(
                VX_ERROR_INVALID_DIMENSION,
                "{self} has a size of 0; every size must be at least 1 here"
            ),
        }
    }

    fn item(&self) -> Option<ItemType> {
        match *self {
            Self::Scalar(ScalarDesc { item })
            | Self::Array(ArrayDesc { item, .. })
            | Self::Matrix(MatrixDesc { item, .. })
            | Self::Lut(LutDesc { item, .. })
            | Self::Tensor(TensorDesc { item, .. }) => Some(item),
            _ => None,
        }
    }

    /// Checks what the specification demands of a new object of this kind, virtual or not.
    pub fn check_rules(&self) -> Result<()> {
        if let (Self::Matrix(_) | Self::Lut(_) | Self::Tensor(_), Some(item)) = (self, self.item()) {
            ensure!(
                item.id < VX_TYPE_SCALAR_MAX,
                VX_ERROR_INVALID_TYPE,
                "the type is {item:?}; it must be a number"
            );
        }
        match *self {
            Self::Convolution(ConvolutionDesc { columns, rows, .. }) => ensure!(
                [columns, rows].iter().all(|side| side % 2 == 1 && (3..=MAX_CONVOLUTION_SIDE).contains(side)),
                VX_ERROR_INVALID_DIMENSION,
                "the size is {columns}x{rows}; each side must be odd, from 3 to {MAX_CONVOLUTION_SIDE}"
            ),
            Self::Matrix(MatrixDesc {
                columns,
                rows,
                pattern: pattern @ (VX_PATTERN_CROSS | VX_PATTERN_DISK),
                ..
            }) => ensure!(
                columns % 2 == 1 && rows % 2 == 1,
                VX_ERROR_INVALID_DIMENSION,
                "the size is {columns}x{rows}; {pattern:?} needs odd sides"
            ),
            Self::Pyramid(PyramidDesc { levels, scale, .. }) => {
                ensure!(
                    (1..=MAX_PYRAMID_LEVELS).contains(&levels),
                    VX_ERROR_INVALID_PARAMETERS,
                    "levels is {levels}; it must be 1 to {MAX_PYRAMID_LEVELS}"
                );
                ensure!(
                    scale > 0.0 && scale.is_finite(),
                    VX_ERROR_INVALID_PARAMETERS,
                    "the scale is {scale}; it must be a positive number"
                );
            }
            Self::Threshold(_) => self.check_complete()?,
            _ => {}
        }
        self.check_limits()
    }

    /// Checks the fields that are not open against the format's rules and the stated limits.
    pub fn check_limits(&self) -> Result<()> {
        if let Self::Remap(remap) = self {
            Self::Image(ImageDesc::new(remap.source_width, remap.source_height, Format::Virt))
                .check_limits()?;
        }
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

impl ImageDesc {
    pub fn check_rect(&self, rect: Rect) -> Result<()> {
        ensure!(
            !rect.is_empty() && rect.end_x <= self.width && rect.end_y <= self.height,
            VX_ERROR_INVALID_PARAMETERS,
            "the rectangle is {rect}; it must be within {} and not empty",
            self.bounds()
        );
        Ok(())
    }
}

impl TensorDesc {
    pub fn check_rank(rank: usize, limit: usize) -> Result<()> {
        ensure!(
            (1..=limit).contains(&rank),
            VX_ERROR_INVALID_PARAMETERS,
            "the number of dimensions is {rank}; it must be 1 to {limit}"
        );
        Ok(())
    }

    /// A box in the lower dimensions, as a tensor of its own.
    pub fn block(&self, ranges: &[Range<usize>]) -> Result<Self> {
        Self::check_rank(ranges.len(), self.rank)?;
        ensure!(
            ranges.iter().zip(self.dims).all(|(range, dim)| !range.is_empty() && range.end <= dim),
            VX_ERROR_INVALID_PARAMETERS,
            "the view is {ranges:?}; it must be within {:?} and not empty",
            self.shape()
        );
        let dims = std::array::from_fn(|axis| ranges.get(axis).map_or(1, Range::len));
        Ok(Self { rank: ranges.len(), dims, ..*self })
    }
}
