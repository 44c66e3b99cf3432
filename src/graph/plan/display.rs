//! Plans as text.

use std::fmt::{self, Display, Formatter};
use std::path::Path;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::stage::{Body, Value};
use crate::types::diagnostics::{Verbosity, report};

impl Plan {
    /// Shows a new plan where `FERROVX_LOG` and `FERROVX_DUMP` ask for it.
    pub fn report(&self) {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        report(Verbosity::Debug, self);
        if let Some(folder) = std::env::var_os("FERROVX_DUMP") {
            let file = Path::new(&folder).join(format!(
                "plan-{}-{}.txt",
                std::process::id(),
                COUNT.fetch_add(1, Relaxed)
            ));
            if let Err(cause) =
                std::fs::create_dir_all(&folder).and_then(|()| std::fs::write(&file, self.to_string()))
            {
                report(Verbosity::Warn, format_args!("FERROVX_DUMP: {file:?} cannot be written: {cause}"));
            }
        }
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
        match (self.memory.homes[value.index()], group.and_then(|group| group.ring_rows(value))) {
            _ if !self.shape.is_private(value) => "in its object".into(),
            (Some(buffer), _) => format!("in buffer {buffer}"),
            (None, rows) => format!("in a ring of {} rows", rows.unwrap_or(0)),
        }
    }
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let (steps, buffers) = (self.steps.len(), &self.memory.buffers);
        writeln!(
            f,
            "plan: steps {steps}, buffers {}, buffer bytes {}",
            buffers.len(),
            buffers.iter().sum::<usize>()
        )?;
        for (index, Step { work, shares, .. }) in self.steps.iter().enumerate() {
            let node = shares[0].0;
            match work {
                Work::Group(group) => {
                    writeln!(
                        f,
                        "step {index}: fused rows, workers {}, ring bytes {}",
                        group.workers, group.scratch
                    )?;
                    for op in &group.ops {
                        let name = if let Body::Rows(stage) = &op.body { stage.name() } else { "Copy" };
                        self.write_op(f, op.origin, name, &op.ports, Some(group))?;
                    }
                }
                Work::Task(task, ports) => {
                    writeln!(f, "step {index}: task")?;
                    self.write_op(f, node, task.name(), ports, None)?;
                }
                Work::Foreign(Foreign::UserKernel { .. }) => {
                    writeln!(f, "step {index}: user kernel of node {node}")?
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
