//! Turns clusters into the steps that a run executes.

use super::fuse::Cluster;
use super::{Foreign, MemoryPlan, Shape, Survey};
use crate::cpu::{CopyBytes, Exposure, Group, Placement};
use crate::gpu::{Direction, Launch, Usage};
use crate::graph::plan::{Step, Work};
use crate::stage::{Body, Footprint, Op, Program, Value};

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
        is_stored: &|value| !shape.is_private(value) || memory.is_whole(value),
        is_aliased: &|value| shape.is_overwritten(value),
    };
    // By private value: the side that alone has it, the GPU being `true`.
    let mut sides = vec![None; program.value_count()];
    let lower = |cluster: Cluster| {
        let crossings = crossings(cluster.ops(), shape, &mut sides);
        let mut exposed = exposed(cluster.ops(), shape);
        let mut shares: Vec<_> =
            cluster.ops().iter().map(|op| (op.origin, 1.0 / cluster.ops().len() as f32)).collect();
        let launch = |ops: Vec<Op>| {
            let usages = usages(&ops, shape);
            Work::Launch(Launch::new(ops, program, placement.is_stored), usages)
        };
        let work = match cluster {
            Cluster::Rows(ops) => {
                let group = Group::new(ops, &placement, &survey.tuning);
                let total = group.cycles().sum::<u64>().max(1) as f32;
                shares
                    .iter_mut()
                    .zip(group.cycles())
                    .for_each(|((_, share), cycles)| *share = cycles as f32 / total);
                for exposure in exposed.iter_mut().filter(|exposure| !exposure.written) {
                    exposure.read_ahead = group.reads_ahead(exposure.value);
                }
                Work::Group(group)
            }
            Cluster::Pixels(ops) => launch(ops),
            Cluster::Alone(op) => match op.body {
                Body::Foreign(index) => {
                    exposed.clear();
                    Work::Foreign(foreign[index])
                }
                Body::Task(task) => Work::Task(task, op.ports),
                Body::Copy => Work::Task(Box::new(CopyBytes), op.ports),
                Body::Shader(_) => launch(vec![op]),
                Body::Rows(_) => unreachable!("a row stage is always in a cluster of rows"),
            },
        };
        Step { work, exposed, crossings, shares }
    };
    clusters.into_iter().map(lower).collect()
}

/// The private values that these operations are the first to need on the other side of the bus.
fn crossings(ops: &[Op], shape: &Shape, sides: &mut [Option<bool>]) -> Vec<(Value, Direction)> {
    let mut crossings = Vec::new();
    for op in ops {
        for (value, on_gpu) in op.inputs().filter(|&(value, _)| shape.is_private(value)) {
            if sides[value.index()].take_if(|side| *side != on_gpu).is_some() {
                crossings.push((value, if on_gpu { Direction::Upload } else { Direction::Download }));
            }
        }
        op.ports.writes.iter().for_each(|value| sides[value.index()] = Some(op.shader().is_some()));
    }
    crossings
}

/// What one side takes from objects of the application, and what it puts there.
fn traffic(ops: &[Op], shape: &Shape, on_gpu: bool) -> [Vec<Value>; 2] {
    let own = ops.iter().filter(|op| op.shader().is_some() == on_gpu);
    let written: Vec<_> =
        own.flat_map(|op| &op.ports.writes).copied().filter(|&value| !shape.is_private(value)).collect();
    let mut read = Vec::new();
    for (index, op) in ops.iter().enumerate() {
        let is_made = |value: Value| ops[..index].iter().any(|earlier| earlier.ports.writes.contains(&value));
        let inputs = op
            .inputs()
            .filter(|&(value, side)| side == on_gpu && !shape.is_private(value) && !is_made(value));
        read.extend(inputs.map(|(value, _)| value));
    }
    read.sort();
    read.dedup();
    [read, written]
}

/// The objects that the host works on, inputs first.
fn exposed(ops: &[Op], shape: &Shape) -> Vec<Exposure> {
    let [read, written] = traffic(ops, shape, false);
    let inputs = read.into_iter().map(|value| (value, false));
    let all = inputs.chain(written.into_iter().map(|value| (value, true)));
    all.map(|(value, written)| Exposure { value, written, read_ahead: false }).collect()
}

/// The objects that the GPU works on, inputs first.
fn usages(ops: &[Op], shape: &Shape) -> Vec<(Value, Usage)> {
    let [read, written] = traffic(ops, shape, true);
    let usage = |&value: &Value| {
        let (is_read, is_written) = (read.contains(&value), written.contains(&value));
        let is_shared =
            written.iter().any(|output| shape.aliases(value.operand()).contains(&output.operand()));
        // A thread that reads only its own pixels can replace them, if they are the very same.
        let reads_own = |op: &Op| {
            op.ports.reads.iter().all(|read| read.footprint == Footprint::POINT || read.value != value)
        };
        let is_in_place = ops.len() == 1 && written.len() == 1 && reads_own(&ops[0]);
        (value, Usage { is_read, is_written, is_overwritten: is_shared && !is_written, is_in_place })
    };
    read.iter().chain(written.iter().filter(|value| !read.contains(value))).map(usage).collect()
}
