//! The compiler's result, and its runs.

mod display;
mod executable;
mod timing;

pub use executable::Executable;
pub use timing::{now, record};

use super::compile::{Foreign, MemoryPlan, Shape};
use crate::cpu::{Exposure, Group};
use crate::stage::{AnyTask, Machine, OperandId, Ports, Program};

/// An immutable recipe. It names slots, not objects, and holds no state of a run.
pub struct Plan {
    pub shape: Shape,
    /// The plan is right only while these slots hold these bytes.
    pub constants: Vec<(OperandId, Vec<u8>)>,
    /// The descriptions of all operands. Its operations have moved into the steps.
    pub program: Program,
    pub steps: Vec<Step>,
    pub memory: MemoryPlan,
    pub machine: Machine,
}

pub struct Step {
    pub work: Work,
    pub exposed: Vec<Exposure>,
    /// The nodes that the step works for, each with its part of the step's time.
    pub shares: Vec<(usize, f32)>,
}

pub enum Work {
    Group(Group),
    Task(Box<dyn AnyTask>, Ports),
    Foreign(Foreign),
}
