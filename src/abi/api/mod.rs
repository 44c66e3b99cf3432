//! The framework of `vx_api.h`, one file for each kind of object.

mod array;
mod context;
mod convolution;
pub(super) mod data;
mod delay;
mod distribution;
pub(super) mod image;
mod kernel;
mod log;
mod log_entry;
mod lut;
mod matrix;
mod meta_format;
mod object_array;
mod pyramid;
mod query;
mod reference;
mod remap;
mod scalar;
mod tensor;
pub(super) mod threshold;
mod user_struct;
