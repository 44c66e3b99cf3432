//! Running a graph in the background.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::{self, JoinHandle};

use parking_lot::Condvar;

use super::*;
use crate::types::{Result, error};

#[derive(Default)]
pub struct Queue {
    state: Mutex<Pending>,
    idle: Condvar,
}

#[derive(Default)]
struct Pending {
    runs: usize,
    /// Works off the runs and then ends, so an idle graph has no thread.
    thread: Option<JoinHandle<()>>,
    /// The first failure since the queue was last empty, or else success. Absent if nothing was ever scheduled.
    outcome: Option<Result<()>>,
}

impl Queue {
    /// Waits for all scheduled runs. On the queue's own thread, which could never see that, it returns at once.
    pub fn drain(&self) -> Option<Result<()>> {
        let mut pending = self.state.lock();
        if pending.thread.as_ref().is_some_and(|own| own.thread().id() == thread::current().id()) {
            return Some(Err(error!(
                VX_ERROR_GRAPH_SCHEDULED,
                "it cannot be waited for from one of its own callbacks"
            )));
        }
        self.idle.wait_while(&mut pending, |pending| pending.runs > 0);
        let (outcome, thread) = (pending.outcome.clone(), pending.thread.take());
        drop(pending);
        // Joining makes sure that the thread has let go of the graph.
        drop(thread.map(JoinHandle::join));
        outcome
    }
}

impl Graph {
    pub fn schedule(self: &Arc<Self>) -> Result<()> {
        self.verify_if_needed()?;
        let mut pending = self.queue.state.lock();
        if pending.runs == 0 {
            let graph = self.clone();
            let spawned = thread::Builder::new().name("ferrovx-graph".into()).spawn(move || graph.work_off());
            let thread = spawned
                .map_err(|cause| error!(VX_ERROR_NO_RESOURCES, "no thread can be started: {cause}"))?;
            (pending.thread, pending.outcome) = (Some(thread), Some(Ok(())));
        }
        pending.runs += 1;
        let mut state = self.state.lock();
        if state.phase != VX_GRAPH_STATE_UNVERIFIED {
            state.phase = VX_GRAPH_STATE_RUNNING;
        }
        Ok(())
    }

    fn work_off(&self) {
        // `schedule` holds this lock until it has counted the run and set the graph's state.
        drop(self.queue.state.lock());
        loop {
            let result = catch_unwind(AssertUnwindSafe(|| self.process()));
            let result =
                result.unwrap_or_else(|_| Err(error!(VX_FAILURE, "internal error in a scheduled run")));
            let mut pending = self.queue.state.lock();
            if matches!(pending.outcome, Some(Ok(()))) {
                pending.outcome = Some(result);
            }
            pending.runs -= 1;
            if pending.runs == 0 {
                self.queue.idle.notify_all();
                return;
            }
        }
    }

    pub fn wait(&self) -> Result<()> {
        self.queue.drain().unwrap_or_else(|| Err(error!(VX_FAILURE, "it was never scheduled")))
    }
}
