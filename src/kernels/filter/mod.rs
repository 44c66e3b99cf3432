//! Operations on the neighbourhood of each pixel.

pub mod smooth;
