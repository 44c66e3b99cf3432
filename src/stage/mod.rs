//! The contract between kernels, which implement stages, and drivers, which run them.

mod desc;
mod memory;

pub use desc::*;
pub use memory::*;
