//! The Khronos extensions, one module for each header.

pub mod bidirectional;
pub mod export;
pub mod icd;
pub mod import;
pub mod import_kernel;
pub mod nn;
pub mod opencl;
pub mod pipelining;
pub mod swap_move;
pub mod user_data;
