//! Operations on the neighbourhood of each pixel.

pub mod convolve;
mod mask;
mod network;
pub mod non_linear;
pub mod rank;
pub mod smooth;
pub mod sobel;
mod vote;
