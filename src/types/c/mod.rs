//! The types and constants of the C interface, under their C names.
//!
//! The headers in `include` are generated from these files, doc comments included. The generator reads
//! source text, so nothing that C must see may come from a macro or a `const fn`.
#![allow(non_camel_case_types, non_snake_case)]

mod amd;
mod attributes;
mod callbacks;
mod compatibility;
mod constants;
mod data_types;
mod enumeration;
mod framework;
mod handles;
mod icd;
mod import;
mod kernels;
mod nn;
mod opencl;
mod options;
mod pipelining;
mod primitives;
mod status;
mod structs;
mod user_data;
mod vendors;

pub use amd::*;
pub use attributes::*;
pub use callbacks::*;
pub use compatibility::*;
pub use constants::*;
pub use data_types::*;
pub use enumeration::*;
pub use framework::*;
pub use handles::*;
pub use icd::*;
pub use import::*;
pub use kernels::*;
pub use nn::*;
pub use opencl::*;
pub use options::*;
pub use pipelining::*;
pub use primitives::*;
pub use status::*;
pub use structs::*;
pub use user_data::*;
pub use vendors::*;
