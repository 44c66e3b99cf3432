//! Tests of whole graphs, through the C interface.
//!
//! Each file of `kernels` describes some kernels with plain per-pixel references. `random` builds graphs of them.
#![allow(clippy::undocumented_unsafe_blocks, reason = "every block is a call into the C interface")]

mod detectors;
#[cfg(feature = "gpu")]
mod gpu;
mod harness;
mod kernels;
mod models;
mod plans;
mod random;
mod refusals;
