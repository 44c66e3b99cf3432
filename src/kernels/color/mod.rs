//! Conversions between colour formats, and between an image and its channels.

pub mod combine;
pub mod convert;
mod decode;
mod encode;
pub mod extract;
mod matrix;
mod packing;
mod regrade;
