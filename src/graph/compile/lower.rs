//! Turns clusters into the steps that a run executes.

use super::fuse::Cluster;
use super::{Foreign, MemoryPlan, Shape, Survey};
use crate::cpu::{CopyBytes, Exposure, Group, Placement};
use crate::graph::plan::{Step, Work};
use crate::stage::{Body, Op, Program, Value};

pub fn lower(
    clusters: Vec<Cluster>,
    program: &Program,
    survey: &Survey,
    memory: &MemoryPlan,
    foreign: &[Foreign],
) -> Vec<Step> {
    let shape = &survey.shape;
    let placement = Placement {
        program,
        is_stored: &|value| !shape.is_private(value) || memory.homes[value.index()].is_some(),
        is_aliased: &|value| {
            shape.slots.get(value.operand()).is_some_and(|slot| slot.is_previous && !slot.aliases.is_empty())
        },
    };
    let lower = |cluster| match cluster {
        Cluster::Rows(ops) => {
            let group = Group::new(ops, &placement, &survey.tuning);
            let total: u64 = group.cycles().sum();
            let share = |(op, cycles): (&Op, u64)| (op.origin, cycles as f32 / total.max(1) as f32);
            let shares = group.ops.iter().zip(group.cycles()).map(share).collect();
            let exposed = exposed(&group.ops, shape, |value| group.reads_ahead(value));
            Step { work: Work::Group(group), exposed, shares }
        }
        Cluster::Alone(op) => {
            let shares = vec![(op.origin, 1.0)];
            let exposed = exposed(std::slice::from_ref(&op), shape, |_| false);
            let work = match op.body {
                Body::Foreign(index) => {
                    return Step { work: Work::Foreign(foreign[index]), exposed: Vec::new(), shares };
                }
                Body::Task(task) => Work::Task(task, op.ports),
                Body::Copy => Work::Task(Box::new(CopyBytes), op.ports),
                Body::Rows(_) => unreachable!("a row stage is always in a cluster of rows"),
            };
            Step { work, exposed, shares }
        }
    };
    clusters.into_iter().map(lower).collect()
}

/// The values that these operations take from objects of the application, and then those that they put there.
fn exposed(ops: &[Op], shape: &Shape, reads_ahead: impl Fn(Value) -> bool) -> Vec<Exposure> {
    let written: Vec<_> = ops.iter().flat_map(|op| &op.ports.writes).copied().collect();
    let mut read: Vec<_> = ops.iter().flat_map(|op| &op.ports.reads).map(|read| read.value).collect();
    read.sort();
    read.dedup();
    let inputs = read.into_iter().filter(|value| !written.contains(value));
    let inputs = inputs.map(|value| Exposure { value, written: false, read_ahead: reads_ahead(value) });
    let outputs = written.iter().map(|&value| Exposure { value, written: true, read_ahead: false });
    inputs.chain(outputs).filter(|exposure| !shape.is_private(exposure.value)).collect()
}
