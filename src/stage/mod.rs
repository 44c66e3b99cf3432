//! The contract between kernels, which implement stages, and drivers, which run them.
//!
//! A [`Kernel`] expands a [`Node`] into operations of a [`Program`]. Most are a [`RowStage`], which computes a few
//! rows at a time and can be fused with its neighbours. The others are a [`Task`], which sees its data whole.
//! For a GPU, either kind turns itself into [`Shader`]s.

mod args;
mod behaviour;
mod desc;
mod footprint;
mod machine;
mod memory;
mod network;
mod node;
mod operand;
mod program;
mod rows;
mod shader;
mod signature;
pub mod simd;

pub use args::{ArrayMut, Inputs, Outputs, View};
pub use behaviour::{AnyRowStage, AnyTask, RowStage, Task};
pub use desc::*;
pub use footprint::{Border, Footprint, Radius};
pub use machine::Machine;
pub use memory::*;
pub use network::{Network, Terminal};
pub use node::Node;
pub use operand::{Image, Operand};
pub use program::{Body, Op, OperandId, OperandInfo, Ports, Program, Read, Value};
pub use rows::{Rows, Sink, Source, Tile};
pub use shader::*;
pub use signature::{Direction, Kernel, Param};
