//! Runs in the background: scheduled ones, those that queues start, and streams.

mod configure;
mod queue;
mod runner;
mod timeout;

use std::sync::atomic::Ordering::Relaxed;

use queue::Queue;
pub use queue::Role;
pub use runner::Runner;
use runner::{Streaming, Work};
use timeout::Deadline;
pub use timeout::Timeout;

use super::*;
use crate::types::{Result, ensure, error};

impl Graph {
    pub fn timeout(&self) -> &Timeout {
        &self.runner.timeout
    }

    pub fn process(self: &Arc<Self>) -> Result<()> {
        if self.runner.is_pipelined() {
            let work = self.runner.work.lock();
            ensure!(
                work.queues.is_empty(),
                VX_ERROR_NOT_SUPPORTED,
                "it has queues; enqueue objects to run it"
            );
            work.check_not_streaming()?;
        }
        match self.timeout().get() {
            VX_TIMEOUT_WAIT_FOREVER => self.run(),
            // Only a run on another thread can be left behind.
            _ => self.in_background(),
        }
    }

    fn in_background(self: &Arc<Self>) -> Result<()> {
        let is_inside = self.runner.work.lock().is_inside();
        ensure!(!is_inside, VX_ERROR_GRAPH_SCHEDULED, "it cannot be run from one of its own callbacks");
        self.schedule().and_then(|()| self.wait())
    }

    /// Asks for one run, or for as many as the queues have objects for.
    pub fn schedule(self: &Arc<Self>) -> Result<()> {
        self.verify_if_needed()?;
        self.offer(|work| {
            work.check_not_streaming()?;
            let is_automatic = work.mode == VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO;
            ensure!(!is_automatic, VX_ERROR_NOT_SUPPORTED, "its queues schedule it, as they fill");
            let runs = if work.queues.is_empty() { 1 } else { work.supplied() - work.scheduled };
            ensure!(runs > 0, VX_ERROR_NOT_SUFFICIENT, "a queue has no object for another run");
            if work.is_idle() {
                work.outcome = Some(Ok(()));
            }
            work.scheduled += runs;
            Ok(())
        })
    }

    /// Waits for the runs that are due. Those of a stream that start later are not waited for.
    pub fn wait(self: &Arc<Self>) -> Result<()> {
        let mut work = self.runner.work.lock();
        let started = work.finished + work.busy.len();
        let is_streaming = |work: &Work| work.streaming == Streaming::Started;
        let is_done =
            |work: &Work| if is_streaming(work) { work.finished >= started } else { work.is_idle() };
        self.wait_until(&mut work, self.timeout().start(), is_done, |work| !is_streaming(work))?;
        if work.is_idle() {
            work.queues.iter_mut().for_each(|queue| queue.release(self, 0));
            self.runner.progressed.notify_all();
        }
        match work.mode {
            VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO => work.outcome.take().unwrap_or(Ok(())),
            _ => work.outcome.clone().unwrap_or_else(|| Err(error!(VX_FAILURE, "it was never scheduled"))),
        }
    }

    /// A frame of the stream starts only when `trigger` has completed the frame before.
    pub fn enable_streaming(&self, trigger: Option<Arc<Node>>) -> Result<()> {
        if let Some(node) = &trigger {
            ensure!(self.owns(node), VX_ERROR_INVALID_PARAMETERS, "{node} belongs to another graph");
        }
        let mut work = self.runner.work.lock();
        work.check_not_streaming()?;
        ensure!(work.is_idle(), VX_ERROR_GRAPH_SCHEDULED, "it is running; wait for it first");
        (work.streaming, work.trigger) = (Streaming::Enabled, trigger);
        self.runner.is_pipelined.store(true, Relaxed);
        drop(work);
        self.state.lock().rebound = true;
        Ok(())
    }

    pub fn start_streaming(self: &Arc<Self>) -> Result<()> {
        ensure!(self.is_verified(), VX_ERROR_INVALID_GRAPH, "it is not verified");
        self.offer(|work| {
            ensure!(
                work.streaming != Streaming::Disabled,
                VX_ERROR_NOT_SUPPORTED,
                "call vxEnableGraphStreaming first"
            );
            work.check_not_streaming()?;
            (work.streaming, work.outcome) = (Streaming::Started, Some(Ok(())));
            Ok(())
        })
    }

    /// Returns the failure that has ended the stream, if one has. From a callback it does not wait.
    pub fn stop_streaming(self: &Arc<Self>) -> Result<()> {
        let mut work = self.runner.work.lock();
        work.end_stream();
        ensure!(work.streaming == Streaming::Ending, VX_FAILURE, "it is not streaming");
        if work.is_inside() {
            return Ok(());
        }
        drop(work);
        let result = self.wait();
        if result.as_ref().err().is_none_or(|error| error.status != VX_ERROR_TIMEOUT.raw()) {
            self.runner.work.lock().streaming = Streaming::Enabled;
        }
        result
    }
}

impl Work {
    fn check_not_streaming(&self) -> Result<()> {
        let is_streaming =
            self.streaming == Streaming::Started || self.streaming == Streaming::Ending && !self.is_idle();
        ensure!(!is_streaming, VX_ERROR_GRAPH_SCHEDULED, "it is streaming; stop that first");
        Ok(())
    }
}
