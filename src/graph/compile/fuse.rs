//! Orders the operations, and gathers row stages, and shaders over pixels, into clusters that run as one.
//!
//! A stage can join the cluster that makes its inputs if its footprint needs only nearby rows of them. Stages that
//! have nothing to do with each other share a cluster too, which saves waking the workers again.

use std::collections::VecDeque;

use super::Shape;
use crate::cpu::Tuning;
use crate::gpu::{Budget, domain};
use crate::stage::{Body, Footprint, Op, Program};

/// The most rows above and below its own that a worker computes for the sake of later stages of a cluster.
const MAX_HALO: u32 = 16;

pub enum Cluster {
    Rows(Vec<Op>),
    Pixels(Vec<Op>),
    Alone(Op),
}

impl Cluster {
    pub fn ops(&self) -> &[Op] {
        match self {
            Self::Rows(ops) | Self::Pixels(ops) => ops,
            Self::Alone(op) => std::slice::from_ref(op),
        }
    }
}

/// One operation's need for another.
struct Dependency {
    producer: usize,
    /// [`Footprint::Whole`] if the producer must have finished.
    footprint: Footprint,
}

/// Only operations of one kind share a cluster.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Rows,
    /// Shaders over planes of this size.
    Pixels((u32, u32)),
    Alone,
}

fn kind(op: &Op, program: &Program) -> Kind {
    match op.body {
        Body::Rows(_) => Kind::Rows,
        Body::Copy if op.ports.reads[0].footprint != Footprint::Whole => Kind::Rows,
        _ => domain(op, program).map_or(Kind::Alone, Kind::Pixels),
    }
}

fn dependencies(program: &Program, shape: &Shape) -> Vec<Vec<Dependency>> {
    let mut writers: Vec<Option<usize>> = vec![None; program.value_count()];
    let updates =
        |op: &Op| op.shader().is_some_and(|shader| shader.outputs.iter().any(|output| output.is_update));
    let reduces =
        |op: &Op| updates(op) || op.ports.writes.iter().any(|&value| program.plane(value).is_none());
    let of_op = |(index, op): (usize, &Op)| {
        let mut dependencies = Vec::new();
        for read in &op.ports.reads {
            if let Some(producer) = writers[read.value.index()] {
                // A reduction must see each row once, so it cannot make extra rows for a reader.
                let is_whole = reduces(&program.ops[producer]) || shape.is_overwritten(read.value);
                let footprint = if is_whole { Footprint::Whole } else { read.footprint };
                dependencies.push(Dependency { producer, footprint });
            }
            let aliases = shape.aliases(read.value.operand()).iter().flat_map(|&alias| program.values(alias));
            let others = aliases
                .filter_map(|alias| writers[alias.index()])
                .filter(|&other| program.ops[other].origin != op.origin);
            dependencies.extend(others.map(|producer| Dependency { producer, footprint: Footprint::Whole }));
        }
        if updates(op) {
            // The earlier shaders of its stage must see the data as it was.
            let is_sibling = |&other: &usize| program.ops[other].origin == op.origin;
            let touches = |&other: &usize| {
                program.ops[other].inputs().any(|(value, _)| op.ports.writes.contains(&value))
            };
            let readers = (0..index).rev().take_while(is_sibling).filter(touches);
            dependencies.extend(readers.map(|producer| Dependency { producer, footprint: Footprint::Whole }));
        }
        op.ports.writes.iter().for_each(|value| writers[value.index()] = Some(index));
        dependencies
    };
    program.ops.iter().enumerate().map(of_op).collect()
}

/// The halo of a stage whose input has this one, in rows of the tallest plane on the way.
fn halo_after(halo: Halo, footprint: Footprint) -> Option<Halo> {
    let rows = halo.rows + footprint.radius().y * halo.row_weight;
    let halo = match footprint {
        Footprint::Window(_) => Halo { rows, ..halo },
        Footprint::Scale { from, to, .. } => {
            let row_weight = halo.row_weight.saturating_mul(from.div_ceil(to));
            Halo { rows: rows.saturating_add(row_weight), row_weight }
        }
        Footprint::Whole => return None,
    };
    (halo.rows <= MAX_HALO).then_some(halo)
}

#[derive(Clone, Copy)]
struct Halo {
    rows: u32,
    /// How many rows of the tallest plane stand behind one row of this stage.
    row_weight: u32,
}

/// Takes the operations out of the program.
pub fn fuse(program: &mut Program, shape: &Shape, tuning: &Tuning) -> Vec<Cluster> {
    let dependencies = dependencies(program, shape);
    let mut dependents = vec![Vec::new(); dependencies.len()];
    let mut waiting: Vec<_> = dependencies.iter().map(Vec::len).collect();
    for (index, own) in dependencies.iter().enumerate().rev() {
        own.iter().for_each(|dependency| dependents[dependency.producer].push(index));
    }
    let kinds: Vec<_> = program.ops.iter().map(|op| kind(op, program)).collect();
    let fuses = |op: usize| kinds[op] != Kind::Alone;
    let mut ops: Vec<_> = program.ops.drain(..).map(Some).collect();

    // Ready stages form a stack, so a chain is followed to its end while its values are fresh.
    let mut stages: Vec<_> = (0..ops.len()).rev().filter(|&op| waiting[op] == 0 && fuses(op)).collect();
    let mut others: VecDeque<_> = (0..ops.len()).filter(|&op| waiting[op] == 0 && !fuses(op)).collect();
    let mut release = |op: usize, stages: &mut Vec<usize>, others: &mut VecDeque<usize>| {
        for &dependent in &dependents[op] {
            waiting[dependent] -= 1;
            match (waiting[dependent], fuses(dependent)) {
                (0, true) => stages.push(dependent),
                (0, false) => others.push_back(dependent),
                _ => {}
            }
        }
    };

    let mut clusters = Vec::new();
    // By operation: the cluster of rows that it joined, and its halo there.
    let mut joined: Vec<Option<(usize, Halo)>> = vec![None; dependencies.len()];
    while !stages.is_empty() || !others.is_empty() {
        while let Some(op) = others.pop_front() {
            release(op, &mut stages, &mut others);
            clusters.extend(ops[op].take().map(Cluster::Alone));
        }
        let Some(kind) = stages.last().map(|&op| kinds[op]) else { break };
        let (mut members, mut deferred) = (Vec::new(), Vec::new());
        while members.len() < tuning.group_size
            && let Some(op) = stages.pop()
        {
            let inside = |dependency: &Dependency| match joined[dependency.producer] {
                Some((cluster, halo)) if cluster == clusters.len() => {
                    Some(halo_after(halo, dependency.footprint))
                }
                _ => None,
            };
            let widest = |a: Halo, b: Option<Halo>| {
                b.map(|b| Halo { rows: a.rows.max(b.rows), row_weight: a.row_weight.max(b.row_weight) })
            };
            let halo =
                dependencies[op].iter().filter_map(inside).try_fold(Halo { rows: 0, row_weight: 1 }, widest);
            let is_affordable = || {
                kind == Kind::Rows
                    || members.is_empty()
                    || Budget::allows(&members.iter().chain(&ops[op]).collect::<Vec<_>>())
            };
            match halo.filter(|_| kinds[op] == kind && is_affordable()) {
                Some(halo) => {
                    joined[op] = Some((clusters.len(), halo));
                    release(op, &mut stages, &mut others);
                    members.extend(ops[op].take());
                }
                None => deferred.push(op),
            }
        }
        stages.extend(deferred.into_iter().rev());
        clusters.push(if kind == Kind::Rows { Cluster::Rows(members) } else { Cluster::Pixels(members) });
    }
    clusters
}
