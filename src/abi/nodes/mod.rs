//! The node constructors of `vx_nodes.h`, by subject. Arguments are validated when the graph is verified.

mod filter;
mod statistics;

pub use filter::*;
pub use statistics::*;
