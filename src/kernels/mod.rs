//! The built-in kernels, one module for each operation.

pub mod bits;
mod filter;
mod statistics;

use crate::stage::Kernel;

pub static ALL: &[&Kernel] =
    &[&filter::smooth::BOX, &filter::smooth::GAUSSIAN, &statistics::mean::MEAN_STDDEV];

/// What nearly every kernel needs.
mod prelude {
    pub use crate::stage::simd::*;
    pub use crate::stage::*;
    pub use crate::types::Format::*;
    pub use crate::types::Result;
    pub use crate::types::c::*;
}
