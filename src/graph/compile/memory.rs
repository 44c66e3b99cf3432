//! Finds the private values that must exist whole, and lets those whose lifetimes do not meet share a buffer.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::Shape;
use super::fuse::Cluster;
use crate::stage::{Layout, Program, Value};
use crate::types::diagnostics::setting;

static MAY_SHARE: LazyLock<bool> = LazyLock::new(|| {
    setting("AGO_BUFFER_MERGE_FLAGS", "a number", |text| text.parse::<u32>().ok())
        .is_none_or(|flags| flags & 1 == 0)
});

pub struct MemoryPlan {
    pub host: Pool,
    pub device: Pool,
}

/// The buffers of one side.
pub struct Pool {
    /// By value: the buffer of a private value that exists whole on this side.
    pub homes: Vec<Option<usize>>,
    /// The size of each buffer.
    pub buffers: Vec<usize>,
}

impl MemoryPlan {
    pub fn is_whole(&self, value: Value) -> bool {
        self.host.homes[value.index()].or(self.device.homes[value.index()]).is_some()
    }
}

pub fn plan_memory(program: &Program, shape: &Shape, clusters: &[Cluster]) -> MemoryPlan {
    let mut last_use = vec![0; program.value_count()];
    // By value: whether the host uses it, and whether the GPU does.
    let mut users = vec![[false; 2]; program.value_count()];
    for (step, cluster) in clusters.iter().enumerate() {
        for op in cluster.ops() {
            let written = op.ports.writes.iter().map(|&value| (value, op.shader().is_some()));
            for (value, on_gpu) in op.inputs().chain(written) {
                last_use[value.index()] = step;
                users[value.index()][usize::from(on_gpu)] = true;
            }
        }
    }
    let [host, device] = [0, 1].map(|side| {
        let is_needed = |value: Value| shape.is_private(value) && users[value.index()][side];
        plan_pool(program, clusters, &last_use, is_needed)
    });
    MemoryPlan { host, device }
}

fn plan_pool(
    program: &Program,
    clusters: &[Cluster],
    last_use: &[usize],
    is_needed: impl Fn(Value) -> bool,
) -> Pool {
    let mut pool = Pool { homes: vec![None; program.value_count()], buffers: Vec::new() };
    // Sizes and numbers of the buffers that are free now, and by step, of those that become free after it.
    let mut free = BTreeSet::<(usize, usize)>::new();
    let mut expiring = vec![Vec::new(); clusters.len()];
    for (step, cluster) in clusters.iter().enumerate() {
        for &value in cluster.ops().iter().flat_map(|op| &op.ports.writes) {
            let is_fleeting = !matches!(cluster, Cluster::Alone(_))
                && program.plane(value).is_some()
                && last_use[value.index()] == step;
            if !is_needed(value) || is_fleeting || pool.homes[value.index()].is_some() {
                continue;
            }
            let size = Layout::of(&program.desc(value), 0).allocation();
            // The smallest that fits, or else the largest, which then grows.
            let reused = free
                .range((size, 0)..)
                .next()
                .or(free.last())
                .copied()
                .inspect(|entry| _ = free.remove(entry));
            let buffer = reused.map_or(pool.buffers.len(), |(_, buffer)| buffer);
            pool.buffers.resize(pool.buffers.len().max(buffer + 1), 0);
            pool.buffers[buffer] = pool.buffers[buffer].max(size);
            pool.homes[value.index()] = Some(buffer);
            expiring[last_use[value.index()]].push(buffer);
        }
        free.extend(
            expiring[step].iter().filter(|_| *MAY_SHARE).map(|&buffer| (pool.buffers[buffer], buffer)),
        );
    }
    pool
}
