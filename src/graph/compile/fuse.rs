//! Orders the operations, and gathers row stages into clusters that run as one.
//!
//! A stage can join the cluster that makes its inputs if its footprint needs only nearby rows of them. Stages that
//! have nothing to do with each other share a cluster too, which saves waking the workers again.

use std::collections::VecDeque;

use super::Shape;
use crate::cpu::Tuning;
use crate::stage::{Body, Footprint, Op, Program};

/// The most rows above and below its own that a worker computes for the sake of later stages of a cluster.
const MAX_HALO: u32 = 16;

pub enum Cluster {
    Rows(Vec<Op>),
    Alone(Op),
}

impl Cluster {
    pub fn ops(&self) -> &[Op] {
        match self {
            Self::Rows(ops) => ops,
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

fn runs_by_rows(op: &Op) -> bool {
    match op.body {
        Body::Rows(_) => true,
        Body::Copy => op.ports.reads[0].footprint != Footprint::Whole,
        Body::Task(_) | Body::Foreign(_) => false,
    }
}

fn dependencies(program: &Program, shape: &Shape) -> Vec<Vec<Dependency>> {
    let mut writers: Vec<Option<usize>> = vec![None; program.value_count()];
    let reduces = |op: &Op| op.ports.writes.iter().any(|&value| program.plane(value).is_none());
    let of_op = |(index, op): (usize, &Op)| {
        let mut dependencies = Vec::new();
        for read in &op.ports.reads {
            if let Some(producer) = writers[read.value.index()] {
                // A reduction must see each row once, so it cannot make extra rows for a reader.
                let footprint =
                    if reduces(&program.ops[producer]) { Footprint::Whole } else { read.footprint };
                dependencies.push(Dependency { producer, footprint });
            }
            let aliases = shape.aliases(read.value.operand()).iter().flat_map(|&alias| program.values(alias));
            let others = aliases
                .filter_map(|alias| writers[alias.index()])
                .filter(|&other| program.ops[other].origin != op.origin);
            dependencies.extend(others.map(|producer| Dependency { producer, footprint: Footprint::Whole }));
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
    let by_rows: Vec<_> = program.ops.iter().map(runs_by_rows).collect();
    let mut ops: Vec<_> = program.ops.drain(..).map(Some).collect();

    // Ready stages form a stack, so a chain is followed to its end while its values are fresh.
    let mut stages: Vec<_> = (0..ops.len()).rev().filter(|&op| waiting[op] == 0 && by_rows[op]).collect();
    let mut others: VecDeque<_> = (0..ops.len()).filter(|&op| waiting[op] == 0 && !by_rows[op]).collect();
    let mut take = |op: usize, stages: &mut Vec<usize>, others: &mut VecDeque<usize>| {
        for &dependent in &dependents[op] {
            waiting[dependent] -= 1;
            match (waiting[dependent], by_rows[dependent]) {
                (0, true) => stages.push(dependent),
                (0, false) => others.push_back(dependent),
                _ => {}
            }
        }
        ops[op].take().expect("an operation becomes ready once")
    };

    let mut clusters = Vec::new();
    // By operation: the cluster of rows that it joined, and its halo there.
    let mut joined: Vec<Option<(usize, Halo)>> = vec![None; dependencies.len()];
    while !stages.is_empty() || !others.is_empty() {
        while let Some(op) = others.pop_front() {
            clusters.push(Cluster::Alone(take(op, &mut stages, &mut others)));
        }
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
            match dependencies[op].iter().filter_map(inside).try_fold(Halo { rows: 0, row_weight: 1 }, widest)
            {
                Some(halo) => {
                    joined[op] = Some((clusters.len(), halo));
                    members.push(take(op, &mut stages, &mut others));
                }
                None => deferred.push(op),
            }
        }
        stages.extend(deferred.into_iter().rev());
        if !members.is_empty() {
            clusters.push(Cluster::Rows(members));
        }
    }
    clusters
}
