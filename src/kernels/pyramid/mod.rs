//! Blurring and shrinking, level by level, and what is built on such pyramids.

mod enlarge;
pub mod flow;
pub mod gaussian;
pub mod laplacian;
mod shrink;
mod track;
mod window;
