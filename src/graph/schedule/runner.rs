//! The threads that do a graph's runs in the background.
//!
//! They start when they are first needed, sleep while there is no work, and end when the graph is released. A caller
//! that waits for a run that has not started does it itself, so it never waits for a thread to wake.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle, ThreadId};

use parking_lot::{Condvar, MutexGuard};
use smallvec::SmallVec;

use super::*;
use crate::types::contain_panic;

#[derive(Default)]
pub struct Runner {
    pub(super) work: Mutex<Work>,
    /// For the runner's threads.
    offered: Condvar,
    /// For the application's.
    pub(super) progressed: Condvar,
    /// Whether the graph has queues or can stream, so that its runs are frames of a pipeline.
    pub(super) is_pipelined: AtomicBool,
    pub(super) timeout: Timeout,
}

pub(super) struct Work {
    pub mode: vx_graph_schedule_mode_type_e,
    pub queues: Vec<Queue>,
    pub streaming: Streaming,
    pub trigger: Option<Arc<Node>>,
    /// What the application has asked for, or 0.
    pub wished_depth: u32,
    /// How many runs may overlap.
    pub depth: usize,
    /// Whether a run can wait for the application, because it calls its code.
    pub calls_back: bool,
    /// Runs that were asked for and have not started.
    pub scheduled: usize,
    /// Runs that have ended.
    pub finished: usize,
    /// The threads that are in a run.
    pub busy: SmallVec<[ThreadId; 8]>,
    /// The first failure that a wait has to report, or else success. Absent if nothing was ever scheduled.
    pub outcome: Option<Result<()>>,
    /// Frames enter a pipeline one at a time, which keeps them in the order of their objects.
    is_admitting: bool,
    threads: Vec<JoinHandle<()>>,
    is_closing: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Streaming {
    Disabled,
    Enabled,
    Started,
    /// No more frames start, but the application has yet to see the end.
    Ending,
}

impl Default for Work {
    fn default() -> Self {
        Self {
            mode: VX_GRAPH_SCHEDULE_MODE_NORMAL,
            queues: Vec::new(),
            streaming: Streaming::Disabled,
            trigger: None,
            wished_depth: 0,
            depth: 1,
            calls_back: true,
            scheduled: 0,
            finished: 0,
            busy: SmallVec::new(),
            outcome: None,
            is_admitting: false,
            threads: Vec::new(),
            is_closing: false,
        }
    }
}

impl Work {
    /// For how many more runs all the queues have objects.
    pub fn supplied(&self) -> usize {
        self.queues.iter().map(Queue::waiting).min().unwrap_or(usize::MAX)
    }

    fn is_due(&self) -> bool {
        let is_automatic =
            self.mode == VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO || self.streaming == Streaming::Started;
        self.scheduled > 0 || is_automatic && self.supplied() > 0
    }

    fn can_start(&self) -> bool {
        self.is_due() && self.busy.len() < self.depth && !self.is_admitting
    }

    pub fn is_idle(&self) -> bool {
        self.busy.is_empty() && !self.is_due()
    }

    /// Whether this thread is in a run, and so in a callback.
    pub fn is_inside(&self) -> bool {
        !self.busy.is_empty() && self.busy.contains(&thread::current().id())
    }

    pub fn end_stream(&mut self) {
        if self.streaming == Streaming::Started {
            self.streaming = Streaming::Ending;
        }
    }
}

impl Runner {
    pub fn is_pipelined(&self) -> bool {
        self.is_pipelined.load(Relaxed)
    }

    pub fn is_busy(&self) -> bool {
        !self.work.lock().is_idle()
    }

    /// Whether this thread is in a callback of a frame, which whoever holds the engine may be waiting for.
    pub fn is_inside_frame(&self) -> bool {
        self.is_pipelined() && self.work.lock().is_inside()
    }
}

impl Graph {
    fn hire(self: &Arc<Self>, work: &mut Work) -> Result<()> {
        let graph = self.clone();
        let spawned = thread::Builder::new().name("ferrovx-graph".into()).spawn(move || graph.attend());
        work.threads.push(
            spawned.map_err(|cause| error!(VX_ERROR_NO_RESOURCES, "no thread can be started: {cause}"))?,
        );
        Ok(())
    }

    /// Lets `change` add work, once there is a thread to do it.
    pub(super) fn offer(self: &Arc<Self>, change: impl FnOnce(&mut Work) -> Result<()>) -> Result<()> {
        let mut work = self.runner.work.lock();
        if work.threads.is_empty() {
            self.hire(&mut work)?;
        }
        change(&mut work).map(|()| self.summon(&mut work))
    }

    fn summon(self: &Arc<Self>, work: &mut Work) {
        if work.can_start() && !self.runner.offered.notify_one() && work.threads.len() < work.depth {
            // Fewer threads only let fewer frames overlap.
            _ = self.hire(work);
        }
    }

    fn attend(self: Arc<Self>) {
        let mut work = self.runner.work.lock();
        while work.can_start() || !work.is_closing {
            if work.can_start() { self.perform(&mut work) } else { self.runner.offered.wait(&mut work) }
        }
    }

    /// Does the next run on this thread.
    fn perform(self: &Arc<Self>, work: &mut MutexGuard<Work>) {
        let own = thread::current().id();
        work.busy.push(own);
        work.scheduled = work.scheduled.saturating_sub(1);
        let result = if self.runner.is_pipelined() {
            let objects: SmallVec<[_; 16]> = work.queues.iter_mut().map(Queue::take).collect();
            work.is_admitting = true;
            let frame = MutexGuard::unlocked(work, move || self.admit(&objects));
            work.is_admitting = false;
            self.summon(work);
            MutexGuard::unlocked(work, || {
                let result = frame.and_then(|frame| frame.run(self));
                // Nothing makes the application wait for the graph, which is how it would hear of this.
                result.inspect_err(|error| {
                    let message = format!("a frame of {} failed: {error}", self.header);
                    self.header.context().log(self.header.handle, error.status, &message);
                })
            })
        } else {
            MutexGuard::unlocked(work, || contain_panic(|| self.run()))
        };
        if result.is_err() {
            work.end_stream();
        }
        if !matches!(work.outcome, Some(Err(_))) {
            work.outcome = Some(result);
        }
        work.busy.retain(|other| *other != own);
        work.finished += 1;
        self.runner.progressed.notify_all();
    }

    /// Waits until `is_done`. Without a deadline, it does runs itself whenever it `may_help`.
    pub(super) fn wait_until(
        self: &Arc<Self>,
        work: &mut MutexGuard<Work>,
        deadline: Deadline,
        is_done: impl Fn(&Work) -> bool,
        may_help: impl Fn(&Work) -> bool,
    ) -> Result<()> {
        while !is_done(work) {
            ensure!(
                !work.is_inside(),
                VX_ERROR_GRAPH_SCHEDULED,
                "it cannot be waited for from one of its own callbacks"
            );
            if deadline == Deadline::NEVER && work.can_start() && may_help(work) {
                self.perform(work);
            } else {
                self.summon(work);
                deadline.wait(&self.runner.progressed, work)?;
            }
        }
        self.summon(work);
        Ok(())
    }

    /// Finishes the runs that are due, and ends the threads. From a callback, both happen afterwards.
    pub(in crate::graph) fn close_runner(self: &Arc<Self>) {
        let mut work = self.runner.work.lock();
        work.end_stream();
        let is_drained = self.wait_until(&mut work, Deadline::NEVER, Work::is_idle, |_| true).is_ok();
        work.is_closing = true;
        self.runner.offered.notify_all();
        if is_drained {
            // Joining makes sure that the threads have let go of the graph.
            let threads = std::mem::take(&mut work.threads);
            MutexGuard::unlocked(&mut work, || threads.into_iter().for_each(|thread| drop(thread.join())));
            work.is_closing = false;
        }
    }
}
