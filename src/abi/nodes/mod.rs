//! The node constructors of `vx_nodes.h`, by subject. Arguments are validated when the graph is verified.

mod color;
mod control;
mod extraction;
mod features;
mod filter;
mod geometry;
mod hog;
mod pointwise;
mod pyramid;
mod statistics;
mod tensor;

pub use color::*;
pub use control::*;
pub use extraction::*;
pub use features::*;
pub use filter::*;
pub use geometry::*;
pub use hog::*;
pub use pointwise::*;
pub use pyramid::*;
pub use statistics::*;
pub use tensor::*;
