//! Events: the queues of contexts and graphs, and what a graph posts to them.

use std::collections::VecDeque;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::{Condvar, RwLock};

use super::plan::{Executable, now};
use super::*;
use crate::object::{Attachment, Handle};
use crate::types::diagnostics::{Verbosity, report};
use crate::types::limits::MAX_EVENTS;
use crate::types::{Result, ensure};

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    /// With the index of a graph parameter.
    Consumed(usize),
    Completed,
    NodeCompleted(Handle),
    NodeFailed(Handle),
    /// With an address of the application's.
    User(usize),
}

pub struct Event {
    pub topic: Topic,
    /// The graph, or the owner of the queue that a user's event was sent to.
    pub source: Handle,
    pub status: vx_status,
    pub app_value: u32,
    pub timestamp: u64,
}

#[derive(Default)]
pub struct EventQueue {
    events: Mutex<VecDeque<Event>>,
    arrived: Condvar,
    pub is_disabled: AtomicBool,
    pub timeout: Timeout,
}

impl Attachment for EventQueue {
    fn detach(&self, _: &Arc<Context>) {}
}

impl EventQueue {
    pub fn of(context: &Context) -> Arc<Self> {
        context.attachment(Self::default)
    }

    /// Posts an event of the application's.
    pub fn send(&self, source: Handle, app_value: u32, address: usize) -> Result<()> {
        ensure!(!self.is_disabled.load(Relaxed), VX_FAILURE, "its events are disabled");
        self.post(Topic::User(address), source, VX_SUCCESS.raw(), app_value)
    }

    fn post(&self, topic: Topic, source: Handle, status: vx_status, app_value: u32) -> Result<()> {
        let mut events = self.events.lock();
        ensure!(
            events.len() < MAX_EVENTS,
            VX_ERROR_NO_RESOURCES,
            "{MAX_EVENTS} events are waiting to be read"
        );
        events.push_back(Event { topic, source, status, app_value, timestamp: now() });
        self.arrived.notify_one();
        Ok(())
    }

    pub fn poll(&self) -> Option<Event> {
        self.events.lock().pop_front()
    }

    pub fn wait(&self) -> Result<Event> {
        let (deadline, mut events) = (self.timeout.start(), self.events.lock());
        loop {
            match events.pop_front() {
                Some(event) => return Ok(event),
                None => deadline.wait(&self.arrived, &mut events)?,
            }
        }
    }
}

struct Subscription {
    topic: Topic,
    app_value: u32,
    /// The context's queue; absent for the graph's own.
    shared: Option<Arc<EventQueue>>,
}

#[derive(Default)]
pub struct Subscriptions(RwLock<Vec<Subscription>>);

impl Graph {
    /// Asks for events in the graph's own queue, or in the context's. Asking again changes the value.
    pub fn subscribe(&self, topic: Topic, app_value: u32, is_own_queue: bool) -> Result<()> {
        // An imported graph is never unverified.
        ensure!(
            !self.is_verified() || self.is_sealed(),
            VX_ERROR_NOT_SUPPORTED,
            "it is verified; register events before that"
        );
        let shared = (!is_own_queue).then(|| EventQueue::of(self.header.context()));
        let mut subscriptions = self.subscriptions.0.write();
        subscriptions.retain(|other| other.topic != topic || other.shared.is_none() != is_own_queue);
        subscriptions.push(Subscription { topic, app_value, shared });
        Ok(())
    }

    pub(super) fn announce(&self, topic: Topic) {
        self.announce_status(topic, VX_SUCCESS.raw());
    }

    pub(super) fn announce_status(&self, topic: Topic, status: vx_status) {
        for Subscription { app_value, shared, .. } in
            self.subscriptions.0.read().iter().filter(|subscription| subscription.topic == topic)
        {
            let queue = shared.as_deref().unwrap_or(&self.events);
            if !queue.is_disabled.load(Relaxed)
                && let Err(error) = queue.post(topic, self.header.handle, status, *app_value)
            {
                report(Verbosity::Error, format_args!("an event is lost: {error}"));
            }
        }
    }

    /// Posts all the events of a run that is not pipelined.
    pub(super) fn announce_run(&self, executable: &Executable, result: &Result<()>) {
        if self.subscriptions.0.read().is_empty() {
            return;
        }
        let handle = |node: &Arc<Node>| node.header().handle;
        match (result, executable.culprit) {
            (Ok(()), _) => {
                executable.nodes().iter().for_each(|node| self.announce(Topic::NodeCompleted(handle(node))))
            }
            (Err(error), Some(node)) => {
                self.announce_status(Topic::NodeFailed(handle(&executable.nodes()[node])), error.status);
            }
            (Err(_), None) => {}
        }
        (0..self.parameter_count()).for_each(|index| self.announce(Topic::Consumed(index)));
        self.announce(Topic::Completed);
    }
}
