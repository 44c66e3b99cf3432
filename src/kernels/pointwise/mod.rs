//! Operations in which each pixel depends only on the same pixel of the inputs.

pub mod accumulate;
pub mod average;
pub mod binary;
pub mod depth;
pub mod line;
pub mod lookup;
pub mod magnitude;
pub mod multiply;
pub mod not;
pub mod phase;
pub mod threshold;
