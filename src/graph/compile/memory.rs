//! Finds the private values that must exist whole, and lets those whose lifetimes do not meet share a buffer.

use std::collections::BTreeSet;

use super::Shape;
use super::fuse::Cluster;
use crate::stage::{Layout, Program, Value};

pub struct MemoryPlan {
    /// By value: the buffer of a private value that exists whole.
    pub homes: Vec<Option<usize>>,
    /// The size of each buffer.
    pub buffers: Vec<usize>,
}

pub fn plan_memory(program: &Program, shape: &Shape, clusters: &[Cluster]) -> MemoryPlan {
    let mut last_use = vec![0; program.value_count()];
    for (step, cluster) in clusters.iter().enumerate() {
        let ports = cluster.ops().iter().map(|op| &op.ports);
        let values = ports
            .flat_map(|ports| ports.reads.iter().map(|read| read.value).chain(ports.writes.iter().copied()));
        values.for_each(|value| last_use[value.index()] = step);
    }

    let mut plan = MemoryPlan { homes: vec![None; program.value_count()], buffers: Vec::new() };
    // Sizes and numbers of the buffers that are free now, and by step, of those that become free after it.
    let mut free = BTreeSet::<(usize, usize)>::new();
    let mut expiring = vec![Vec::new(); clusters.len()];
    for (step, cluster) in clusters.iter().enumerate() {
        let stays_in_rings = |value: Value| {
            matches!(cluster, Cluster::Rows(_))
                && program.plane(value).is_some()
                && last_use[value.index()] == step
        };
        let written = cluster.ops().iter().flat_map(|op| &op.ports.writes).copied();
        for value in written.filter(|&value| shape.is_private(value) && !stays_in_rings(value)) {
            let size = Layout::of(&program.desc(value), 0).allocation();
            // The smallest that fits, or else the largest, which then grows.
            let reused = free
                .range((size, 0)..)
                .next()
                .or(free.last())
                .copied()
                .inspect(|entry| _ = free.remove(entry));
            let buffer = reused.map_or(plan.buffers.len(), |(_, buffer)| buffer);
            plan.buffers.resize(plan.buffers.len().max(buffer + 1), 0);
            plan.buffers[buffer] = plan.buffers[buffer].max(size);
            plan.homes[value.index()] = Some(buffer);
            expiring[last_use[value.index()]].push(buffer);
        }
        free.extend(expiring[step].iter().map(|&buffer| (plan.buffers[buffer], buffer)));
    }
    plan
}
