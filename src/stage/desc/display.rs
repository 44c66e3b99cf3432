//! Descriptions as they read in messages and plans.

use std::fmt;

use super::*;

impl fmt::Display for ImageDesc {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}x{} {}", self.width, self.height, format!("{:?}", self.format).to_uppercase())
    }
}

impl fmt::Display for Desc {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Image(image) => write!(f, "image {image}"),
            Self::Scalar(d) => write!(f, "scalar {:?}", d.item),
            Self::Array(d) => write!(f, "array of {} {:?}", d.capacity, d.item),
            Self::Matrix(d) => write!(f, "matrix {}x{} {:?}", d.columns, d.rows, d.item),
            Self::Convolution(d) => write!(f, "convolution {}x{}", d.columns, d.rows),
            Self::Distribution(d) => {
                write!(f, "distribution of {} bins over {} from {}", d.bins, d.range, d.offset)
            }
            Self::Lut(d) => write!(f, "table of {} {:?}", d.count, d.item),
            Self::Remap(d) => {
                write!(f, "remap {}x{} to {}x{}", d.source_width, d.source_height, d.width, d.height)
            }
            Self::Threshold(d) => match d.kind {
                Some(kind) => write!(f, "threshold {kind:?} {:?} to {:?}", d.input, d.output),
                None => write!(f, "threshold {:?} to {:?}", d.input, d.output),
            },
            Self::Tensor(d) => write!(f, "tensor {:?} {:?} Q{}", d.shape(), d.item, d.fixed_point),
            Self::Pyramid(d) => {
                write!(f, "pyramid of {} levels at scale {} from {}", d.levels, d.scale, d.base)
            }
            Self::ObjectArray(d) => write!(f, "object array of {} {:?}", d.count, d.kind),
            Self::UserData(d) => write!(f, "user data {:?} of {} bytes", d.name, d.size),
        }
    }
}
