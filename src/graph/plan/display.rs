//! Plans as text.

use std::fmt::{self, Display, Formatter};

use super::*;

use crate::types::diagnostics::{Verbosity, dump, report};

impl Plan {
    /// Shows a new plan where `FERROVX_LOG` and `FERROVX_DUMP` ask for it.
    pub fn report(&self) {
        report(Verbosity::Debug, self);
        dump("plan", "txt", self);
    }

    fn write_op(
        &self,
        f: &mut Formatter,
        node: usize,
        name: &str,
        ports: &Ports,
        group: Option<&Group>,
    ) -> fmt::Result {
        let reads: Vec<_> =
            ports.reads.iter().map(|read| format!("{} {}", read.value, read.footprint)).collect();
        writeln!(f, "  node {node}: {name}({})", reads.join(", "))?;
        ports.writes.iter().try_for_each(|&value| {
            writeln!(f, "    -> {value}: {}, {}", self.program.desc(value), self.home(value, group))
        })
    }

    fn home(&self, value: Value, group: Option<&Group>) -> String {
        let [host, device] = [&self.memory.host, &self.memory.device].map(|pool| pool.homes[value.index()]);
        match (host, device, group) {
            _ if !self.shape.is_private(value) => "in its object".into(),
            (Some(host), Some(device), _) => format!("in buffer {host} and GPU buffer {device}"),
            (Some(host), None, _) => format!("in buffer {host}"),
            (None, Some(device), _) => format!("in GPU buffer {device}"),
            (None, None, Some(group)) => format!("in a ring of {} rows", group.ring_rows(value).unwrap_or(0)),
            (None, None, None) => "in registers".into(),
        }
    }
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (steps, buffers) = (self.steps.len(), &self.memory.host.buffers);
        writeln!(
            f,
            "plan: steps {steps}, buffers {}, buffer bytes {}",
            buffers.len(),
            buffers.iter().sum::<usize>()
        )?;
        if self.launches().next().is_some() {
            let buffers = &self.memory.device.buffers;
            writeln!(f, "GPU: buffers {}, buffer bytes {}", buffers.len(), buffers.iter().sum::<usize>())?;
        }
        for (index, Step { work, shares, crossings, .. }) in self.steps.iter().enumerate() {
            crossings.iter().try_for_each(|(value, direction)| writeln!(f, "{direction:?} {value}"))?;
            let node = shares[0].0;
            match work {
                Work::Group(group) => {
                    writeln!(
                        f,
                        "step {index}: fused rows, workers {}, ring bytes {}",
                        group.workers, group.scratch
                    )?;
                    for op in &group.ops {
                        self.write_op(f, op.origin, op.name(), &op.ports, Some(group))?;
                    }
                }
                Work::Launch(launch, _) => {
                    match launch.columns() {
                        Some(columns) => writeln!(f, "step {index}: GPU kernel, strips of {columns} pixels")?,
                        None => writeln!(f, "step {index}: GPU kernel")?,
                    }
                    launch
                        .ops
                        .iter()
                        .try_for_each(|op| self.write_op(f, op.origin, op.name(), &op.ports, None))?;
                }
                Work::Task(task, ports) => {
                    writeln!(f, "step {index}: task")?;
                    self.write_op(f, node, task.name(), ports, None)?;
                }
                Work::Foreign(Foreign::UserKernel { .. }) => {
                    writeln!(f, "step {index}: user kernel of node {node}")?
                }
                Work::Foreign(Foreign::Exchange { .. }) => {
                    writeln!(f, "step {index}: exchange of node {node}")?
                }
                Work::Foreign(Foreign::Callback) => writeln!(f, "step {index}: callback of node {node}")?,
            }
        }
        Ok(())
    }
}

impl Display for Executable {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.plan.fmt(f)
    }
}
