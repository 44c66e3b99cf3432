//! Descriptors of the neighbourhood of each pixel, and comparisons with a template.

pub mod lbp;
pub mod matching;
