//! `FERROVX_TARGET=auto`: finds out by measurement whether a graph is faster on the GPU.
//!
//! No estimate can know whether the application touches each frame, and so what crosses the bus. So a graph starts
//! on the processor. Once it has worked there for about as long as opening a GPU and compiling take, those happen
//! in the background. Then it moves, and stays for as long as its runs, with the transfers that they cause, are
//! faster. The results are the same bits on both sides.

use std::cell::RefCell;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::gpu::Gpu;
use crate::types::Result;
use crate::types::diagnostics::{Verbosity, report};

/// The nanoseconds of work before the first trial. After each that fails, the next waits four times as long.
const PATIENCE: u64 = 400_000_000;
/// No launch and wait is faster than this.
const LEAST_GPU_RUN: u64 = 10_000;
/// Runs that are judged together, by their median. The first few on a GPU pay for allocations.
const BATCH: usize = 9;

#[derive(Default)]
pub struct Pilot {
    phase: Phase,
    /// What a run takes on the processor.
    cpu_run: u64,
    trials: u32,
    batch: smallvec::SmallVec<[u64; BATCH]>,
}

enum Phase {
    OnCpu {
        worked: u64,
    },
    Preparing(Arc<Preparation>),
    OnGpu,
    /// There is no GPU, or it has failed this graph.
    Grounded,
}

impl Default for Phase {
    fn default() -> Self {
        Self::OnCpu { worked: 0 }
    }
}

/// What the graph should do before its next run.
#[derive(PartialEq)]
pub enum Order {
    Stay,
    /// Call [`Pilot::prepare`].
    Prepare,
    /// Plan again, for the side that [`Pilot::is_on_gpu`] names.
    Move,
}

struct Preparation(Mutex<Option<JoinHandle<Result<()>>>>);

impl Preparation {
    /// Waits, and tells whether the kernels are ready.
    fn join(&self) -> bool {
        let outcome = self.0.lock().take().and_then(|thread| thread.join().ok());
        outcome.is_some_and(|result| result.inspect_err(|error| report(Verbosity::Info, error)).is_ok())
    }
}

impl Drop for Preparation {
    fn drop(&mut self) {
        self.join();
    }
}

/// Makes a thread that ends the process wait first, since a driver cannot be shut down in the middle of a build.
struct Outstanding(RefCell<Vec<Weak<Preparation>>>);

impl Drop for Outstanding {
    fn drop(&mut self) {
        self.0.get_mut().iter().filter_map(Weak::upgrade).for_each(|preparation| _ = preparation.join());
    }
}

thread_local!(static OUTSTANDING: Outstanding = const { Outstanding(RefCell::new(Vec::new())) });

impl Pilot {
    pub fn is_on_gpu(&self) -> bool {
        matches!(self.phase, Phase::OnGpu)
    }

    /// Takes note of a run that failed, for which the GPU may be to blame.
    pub fn retreat(&mut self) -> Order {
        if !self.is_on_gpu() {
            return Order::Stay;
        }
        self.phase = Phase::Grounded;
        Order::Move
    }

    /// Takes note of a run that cost this many nanoseconds.
    pub fn observe(&mut self, cost: u64) -> Order {
        if let Phase::OnCpu { worked } = &mut self.phase {
            *worked += cost;
        }
        self.batch.push(cost);
        if self.batch.len() < BATCH {
            return Order::Stay;
        }
        let typical = *self.batch.select_nth_unstable(BATCH / 2).1;
        self.batch.clear();
        match &self.phase {
            &Phase::OnCpu { worked } => {
                self.cpu_run = typical;
                let is_due = worked >> (2 * self.trials).min(63) >= PATIENCE && typical > LEAST_GPU_RUN;
                if is_due && !Gpu::is_known_absent() { Order::Prepare } else { Order::Stay }
            }
            Phase::Preparing(preparation)
                if preparation.0.lock().as_ref().is_none_or(JoinHandle::is_finished) =>
            {
                self.phase = if preparation.join() { Phase::OnGpu } else { Phase::Grounded };
                if self.is_on_gpu() { Order::Move } else { Order::Stay }
            }
            Phase::OnGpu if typical > self.cpu_run => {
                let cpu_run = self.cpu_run;
                report(
                    Verbosity::Info,
                    format_args!("a graph takes {typical} ns on the GPU and {cpu_run} on the processor"),
                );
                (self.phase, self.trials) = (Phase::default(), self.trials + 1);
                Order::Move
            }
            _ => Order::Stay,
        }
    }

    /// Opens the GPU and compiles these kernels, in the background.
    pub fn prepare(&mut self, sources: Vec<String>) {
        let is_useful = !sources.is_empty();
        let build = move || sources.iter().try_for_each(|source| Gpu::get()?.program(source).map(drop));
        let builder = thread::Builder::new().name("ferrovx-compile".into());
        let Some(thread) = is_useful.then(|| builder.spawn(build).ok()).flatten() else {
            return self.phase = Phase::Grounded;
        };
        let preparation = Arc::new(Preparation(Mutex::new(Some(thread))));
        _ = OUTSTANDING.try_with(|Outstanding(list)| {
            list.borrow_mut().retain(|other| other.strong_count() > 0);
            list.borrow_mut().push(Arc::downgrade(&preparation));
        });
        self.phase = Phase::Preparing(preparation);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many runs of this cost it takes for an order to come, if one does.
    fn runs_until_order(pilot: &mut Pilot, cost: u64) -> Option<usize> {
        (1..100_000).find(|_| pilot.observe(cost) != Order::Stay)
    }

    #[test]
    fn a_graph_stays_on_the_gpu_only_while_it_is_faster_there_and_tries_again_ever_later() {
        let mut pilot = Pilot::default();
        let first = runs_until_order(&mut pilot, 1_000_000).unwrap();
        assert!((400..400 + BATCH).contains(&first));
        pilot.phase = Phase::OnGpu;
        assert_eq!(runs_until_order(&mut pilot, 900_000), None);
        assert!(runs_until_order(&mut pilot, 1_100_000).unwrap() <= 2 * BATCH);
        assert!(!pilot.is_on_gpu());
        assert!(runs_until_order(&mut pilot, 1_000_000).unwrap() >= 4 * 400);
    }

    #[test]
    fn a_graph_that_is_quicker_than_a_launch_never_opens_a_gpu() {
        assert_eq!(runs_until_order(&mut Pilot::default(), LEAST_GPU_RUN), None);
    }
}
