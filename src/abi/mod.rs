//! The C entry points. Each checks its pointers, resolves its handles, calls down, and turns the result into what
//! C expects.
//!
//! Handles are always checked. Other pointers are checked for null, and must otherwise be valid for the access that
//! the specification describes: that is the safety contract of every function here.
#![allow(non_snake_case, clippy::missing_safety_doc, clippy::too_many_arguments)]
// Handles look like pointers but are never dereferenced.
#![allow(clippy::not_unsafe_ptr_arg_deref)]

pub mod amd;
pub mod api;
mod boundary;
mod call;
pub mod compatibility;
pub mod inspect;
pub mod khr;
pub mod nodes;
pub mod vxu;
