//! The compiler's result, and its runs.

mod device;
mod display;
mod executable;
mod timing;

pub use executable::Executable;
pub use timing::{now, record};

use super::compile::{Foreign, MemoryPlan, Shape};
use crate::cpu::{Exposure, Group};
use crate::gpu::{Direction, Launch, Usage};
use crate::stage::{AnyTask, Machine, OperandId, Ports, Program, Value};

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
    /// The values in objects that the host works on.
    pub exposed: Vec<Exposure>,
    /// The private values that must cross the bus first.
    pub crossings: Vec<(Value, Direction)>,
    /// The nodes that the step works for, each with its part of the step's time.
    pub shares: Vec<(usize, f32)>,
}

pub enum Work {
    Group(Group),
    Task(Box<dyn AnyTask>, Ports),
    /// With the values in objects that the GPU works on.
    Launch(Launch, Vec<(Value, Usage)>),
    Foreign(Foreign),
}

impl Plan {
    pub fn launches(&self) -> impl Iterator<Item = &Launch> {
        self.steps
            .iter()
            .filter_map(|step| if let Work::Launch(launch, _) = &step.work { Some(launch) } else { None })
    }
}
