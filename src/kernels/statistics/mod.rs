//! Operations that sum an image up.

pub mod mean;
