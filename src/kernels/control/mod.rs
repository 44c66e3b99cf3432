//! Operations that steer data through a graph.

pub mod copy;
pub mod scalar;
pub mod select;
