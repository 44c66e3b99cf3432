//! The immediate functions of `vxu.h`, by subject.

mod filter;
mod statistics;

pub use filter::*;
pub use statistics::*;
