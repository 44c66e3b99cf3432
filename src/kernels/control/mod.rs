//! Operations that steer data through a graph.

pub mod copy;
pub mod exchange;
pub mod scalar;
pub mod select;
