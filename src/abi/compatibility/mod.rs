//! The functions and attributes of OpenVX 1.0 and 1.1 that `vx_compatibility.h` keeps, as adapters to today's.

mod access;
pub mod accumulate;
pub(super) mod image;
mod kernel;
pub mod normalization;
pub(super) mod threshold;
mod values;
