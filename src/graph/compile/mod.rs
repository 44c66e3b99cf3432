//! The compiler: one straight list of passes, from a graph's nodes to a [`Plan`].

mod expand;
mod forward;
mod fuse;
mod lower;
mod memory;
mod order;
mod place;
mod prune;
mod survey;

pub use expand::Foreign;
pub use memory::MemoryPlan;
pub use survey::{Cast, Shape, Survey};

use super::plan::Plan;
use crate::types::Result;

pub fn compile(survey: &Survey) -> Result<Plan> {
    let shape = &survey.shape;
    let order = order::order(survey)?;
    let expand::Expansion { mut program, constants, foreign } = expand::expand(survey, &order)?;
    forward::forward_copies(&mut program, shape);
    prune::drop_dead_results(&mut program, shape);
    place::place(&mut program, survey)?;
    let clusters = fuse::fuse(&mut program, shape, &survey.tuning);
    let memory = memory::plan_memory(&program, shape, &clusters);
    let steps = lower::lower(clusters, &program, survey, &memory, &foreign);

    let plan =
        Plan { shape: shape.clone(), constants, program, steps, memory, machine: survey.tuning.machine };
    plan.report();
    Ok(plan)
}
