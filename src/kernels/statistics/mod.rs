//! Operations that sum an image up.

pub mod equalize;
pub mod extremes;
pub mod histogram;
pub mod integral;
pub mod mean;
mod tally;
