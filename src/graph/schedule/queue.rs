//! The queue of a graph parameter.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::*;
use crate::graph::argument::Binding;
use crate::object::{Data, Enqueued};
use crate::stage::Direction;

pub struct Queue {
    /// Of the graph parameter.
    pub index: usize,
    /// The objects that the application has named for it.
    pub listed: Vec<Arc<Data>>,
    /// What those are items of. A replicated node needs that, and an item does not keep it alive.
    containers: Vec<Arc<dyn Reference>>,
    /// Absent until the graph is verified.
    pub role: Option<Role>,
    /// Oldest first. Frames have `taken` the first so many, have `used` fewer of them, and fewer still are `done`.
    entries: VecDeque<Enqueued>,
    taken: usize,
    used: usize,
    done: usize,
}

/// What the graph does with the objects of a queue.
#[derive(Clone)]
pub struct Role {
    /// The object that the nodes were verified with.
    pub pattern: Arc<Data>,
    pub direction: Direction,
    /// Whether each object stands for the pyramid or object array that it is the first item of.
    pub is_replicated: bool,
    /// For how many more runs a kernel keeps each object.
    pub kept: usize,
}

impl Role {
    /// All that a frame uses of an object of the queue.
    pub fn whole(&self, data: &Arc<Data>) -> Result<Arc<Data>> {
        if !self.is_replicated {
            return Ok(data.clone());
        }
        let container = Binding::Fixed(data.clone()).first_of().map(|container| container.current().clone());
        container
            .ok_or_else(|| error!(VX_ERROR_INVALID_TYPE, "it must be item 0 of a pyramid or an object array"))
    }

    /// Passes if the object can take the pattern's place without a new verification.
    pub fn check(&self, data: &Arc<Data>) -> Result<()> {
        let checked = || {
            ensure!(data.scope.is_none(), VX_ERROR_INVALID_SCOPE, "it is virtual");
            let is_writable = self.direction == Direction::Input || !data.is_read_only();
            ensure!(
                is_writable,
                VX_ERROR_INVALID_TYPE,
                "it is uniform or made from a pattern, and cannot be written"
            );
            self.whole(data)?.check_like(&*self.whole(&self.pattern)?)
        };
        checked().map_err(|error| error.within(data.header()))
    }
}

impl Queue {
    pub fn new(index: usize, listed: Vec<Arc<Data>>) -> Self {
        let entries = VecDeque::with_capacity(listed.len());
        let mut queue = Self {
            index,
            listed: Vec::new(),
            containers: Vec::new(),
            role: None,
            entries,
            taken: 0,
            used: 0,
            done: 0,
        };
        queue.list(listed);
        queue
    }

    pub fn list(&mut self, objects: Vec<Arc<Data>>) {
        self.containers.extend(objects.iter().filter_map(|data| data.owner.get()?.container.upgrade()));
        self.listed.extend(objects);
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// How many objects no frame has taken yet.
    pub fn waiting(&self) -> usize {
        self.entries.len() - self.taken
    }

    pub fn take(&mut self) -> Arc<Data> {
        self.taken += 1;
        Arc::clone(&self.entries[self.taken - 1])
    }

    /// Lets the application have the objects that frames have used, but for the last `kept`.
    pub fn release(&mut self, graph: &Graph, kept: usize) {
        while self.done + kept < self.used {
            self.done += 1;
            graph.announce(Topic::Consumed(self.index));
        }
    }

    pub fn role(&self) -> Result<&Role> {
        self.role.as_ref().ok_or_else(|| error!(VX_ERROR_INVALID_GRAPH, "it is not verified"))
    }
}

impl Work {
    /// Where in the list the queue of a graph parameter is.
    pub fn position(&self, index: usize) -> Result<usize> {
        let position = self.queues.iter().position(|queue| queue.index == index);
        position.ok_or_else(|| error!(VX_ERROR_INVALID_PARAMETERS, "graph parameter {index} has no queue"))
    }
}

impl Graph {
    /// Enqueues all the objects, or none.
    pub fn enqueue(self: &Arc<Self>, index: usize, objects: SmallVec<[Arc<Data>; 8]>) -> Result<()> {
        self.verify_if_needed()?;
        self.offer(|work| {
            let position = work.position(index)?;
            let queue = &mut work.queues[position];
            let role = queue.role()?;
            let claim = |data| {
                role.check(&data).and_then(|()| Enqueued::new(data, role.direction != Direction::Input))
            };
            let entries = objects.into_iter().map(claim).collect::<Result<SmallVec<[_; 8]>>>()?;
            queue.entries.extend(entries);
            Ok(())
        })
    }

    /// Waits for an object, and passes the oldest ones to `receive`, with their numbers.
    pub fn dequeue(
        self: &Arc<Self>,
        index: usize,
        most: usize,
        mut receive: impl FnMut(usize, &Data),
    ) -> Result<usize> {
        let mut work = self.runner.work.lock();
        let position = work.position(index)?;
        // A frame that the caller does itself keeps it from an object that is free before the frame ends.
        let may_help = |work: &Work| work.busy.is_empty() && !work.calls_back;
        self.wait_until(&mut work, self.timeout().start(), |work| work.queues[position].done > 0, may_help)?;
        let queue = &mut work.queues[position];
        let count = most.min(queue.done);
        queue.entries.drain(..count).enumerate().for_each(|(number, data)| receive(number, &data));
        [&mut queue.taken, &mut queue.used, &mut queue.done].into_iter().for_each(|first| *first -= count);
        Ok(count)
    }

    /// How many objects can be dequeued.
    pub fn done_count(&self, index: usize) -> Result<usize> {
        let work = self.runner.work.lock();
        Ok(work.queues[work.position(index)?].done)
    }

    /// Tells the queues at these positions that the oldest frame that has an object of theirs no longer needs it.
    pub(in crate::graph) fn give_back(&self, positions: impl Iterator<Item = usize>) {
        for position in positions {
            let queue = &mut self.runner.work.lock().queues[position];
            queue.used += 1;
            queue.release(self, queue.role.as_ref().map_or(0, |role| role.kept));
        }
        self.runner.progressed.notify_all();
    }
}
