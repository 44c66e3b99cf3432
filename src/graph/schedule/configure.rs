//! Which parameters of a graph have queues, and how many of its frames overlap.

use super::*;
use crate::object::Data;
use crate::stage::Direction;
use crate::types::limits::MAX_PIPELINE_DEPTH;

/// A node and the index of one of its parameters.
type Place = (Arc<Node>, usize);

fn object_at((node, index): &Place) -> Option<Arc<Data>> {
    Some(node.argument(*index)?.binding()?.current().clone())
}

impl Graph {
    pub fn schedule_mode(&self) -> vx_graph_schedule_mode_type_e {
        self.runner.work.lock().mode
    }

    /// Gives a queue to each of these graph parameters, which comes with its objects.
    ///
    /// A parameter that the graph has is kept, unless the first object shows that another place is meant. Otherwise
    /// that object makes a new one.
    pub fn configure(
        &self,
        mode: vx_graph_schedule_mode_type_e,
        mut lists: Vec<(usize, Vec<Arc<Data>>)>,
    ) -> Result<()> {
        ensure!(
            !self.is_verified(),
            VX_ERROR_NOT_SUPPORTED,
            "it is verified; configure its queues before that"
        );
        ensure!(
            lists.is_empty() == (mode == VX_GRAPH_SCHEDULE_MODE_NORMAL),
            VX_ERROR_INVALID_PARAMETERS,
            "{mode:?} cannot have {} queues",
            lists.len()
        );
        // The Khronos suite repeats an index where it means the entry's position.
        for position in 0..lists.len() {
            if lists[..position].iter().any(|(index, _)| *index == lists[position].0) {
                lists[position].0 = position;
            }
        }
        let mut places: Vec<_> = self.state.lock().parameters.iter().cloned().map(Some).collect();
        places.resize(places.len().max(lists.len()), None);
        for (position, (index, objects)) in lists.iter().enumerate() {
            let (count, mut earlier) = (places.len(), lists[..position].iter());
            ensure!(
                *index < count,
                VX_ERROR_INVALID_PARAMETERS,
                "an index is {index}; it must be below {count}"
            );
            ensure!(
                !objects.is_empty(),
                VX_ERROR_INVALID_PARAMETERS,
                "the list of parameter {index} is empty"
            );
            ensure!(
                earlier.all(|(other, others)| other != index && !Arc::ptr_eq(&others[0], &objects[0])),
                VX_ERROR_INVALID_PARAMETERS,
                "parameter {index} has the index or the first object of an earlier entry"
            );
            let is_listed = |data: Arc<Data>| objects.iter().any(|other| Arc::ptr_eq(other, &data));
            let known = places[*index].take();
            let meant = known.clone().filter(|place| object_at(place).is_none_or(is_listed));
            let place =
                meant.or_else(|| self.uses(&objects[0]).into_iter().next()).or(known).ok_or_else(|| {
                    error!(VX_ERROR_INVALID_PARAMETERS, "no node has the first object of parameter {index}")
                })?;
            place.0.check_argument(place.1, Some(&objects[0].clone().into()))?;
            places[*index] = Some(place);
        }
        let places: Option<Vec<_>> = places.into_iter().collect();
        let places = places.ok_or_else(|| error!(VX_ERROR_INVALID_PARAMETERS, "the indices leave a gap"))?;

        let mut work = self.runner.work.lock();
        let is_unused = work.is_idle() && work.queues.iter().all(Queue::is_empty);
        ensure!(is_unused, VX_ERROR_GRAPH_SCHEDULED, "it is running, or its queues are not empty");
        for (index, objects) in lists.iter().filter(|(index, _)| object_at(&places[*index]).is_none()) {
            places[*index].0.set_argument(places[*index].1, Some(objects[0].clone().into()))?;
        }
        self.state.lock().parameters = places;
        work.queues = lists.into_iter().map(|(index, objects)| Queue::new(index, objects)).collect();
        (work.mode, work.depth) = (mode, 1);
        self.runner
            .is_pipelined
            .store(!work.queues.is_empty() || work.streaming != Streaming::Disabled, Relaxed);
        Ok(())
    }

    /// The places that an object has among the nodes' parameters.
    fn uses(&self, data: &Arc<Data>) -> Vec<Place> {
        let nodes = self.nodes();
        let places =
            nodes.iter().flat_map(|node| (0..node.kernel.params().len()).map(|index| (node.clone(), index)));
        places.filter(|place| object_at(place).is_some_and(|other| Arc::ptr_eq(&other, data))).collect()
    }

    /// What the nodes do with the present object of a graph parameter. Absent if it has none.
    pub fn role(&self, index: usize) -> Result<Option<Role>> {
        let Some(pattern) = object_at(&self.parameter(index)?) else { return Ok(None) };
        let uses = self.uses(&pattern);
        let direction_at = |(node, index): &Place| node.kernel.params()[*index].direction;
        let is_used_as = |direction: &Direction| uses.iter().any(|place| direction_at(place) == *direction);
        let readers = uses.iter().filter(|place| direction_at(place) == Direction::Input);
        Ok(Some(Role {
            direction: [Direction::Output, Direction::Both]
                .into_iter()
                .find(is_used_as)
                .unwrap_or(Direction::Input),
            is_replicated: uses.iter().any(|(node, index)| node.is_replicated_over(*index)),
            kept: readers.map(|(node, _)| node.kernel.pipeup().inputs as usize).max().unwrap_or(0),
            pattern,
        }))
    }

    /// The objects that were named for a graph parameter. Without a queue, that is its present one.
    pub fn listed(&self, index: usize) -> Result<Vec<Arc<Data>>> {
        let (present, work) = (object_at(&self.parameter(index)?), self.runner.work.lock());
        Ok(work
            .position(index)
            .map_or(present.into_iter().collect(), |position| work.queues[position].listed.clone()))
    }

    pub fn extend_listed(&self, index: usize, objects: Vec<Arc<Data>>) -> Result<()> {
        let mut work = self.runner.work.lock();
        let position = work.position(index)?;
        objects.iter().try_for_each(|data| work.queues[position].role()?.check(data))?;
        work.queues[position].list(objects);
        Ok(())
    }

    /// The depth that verification has chosen, or before that the one that was asked for.
    pub fn pipeline_depth(&self) -> u32 {
        let (is_verified, work) = (self.is_verified(), self.runner.work.lock());
        if is_verified { work.depth as u32 } else { work.wished_depth }
    }

    pub fn wish_depth(&self, depth: u32) -> Result<()> {
        let limit = MAX_PIPELINE_DEPTH;
        ensure!(depth <= limit, VX_ERROR_INVALID_VALUE, "the depth is {depth}; the limit is {limit}");
        self.runner.work.lock().wished_depth = depth;
        self.state.lock().rebound = true;
        Ok(())
    }

    /// The graph parameters that have queues, in the order of the queues.
    pub fn queued(&self) -> Vec<usize> {
        self.runner.work.lock().queues.iter().map(|queue| queue.index).collect()
    }

    pub(in crate::graph) fn can_stream(&self) -> bool {
        self.runner.work.lock().streaming != Streaming::Disabled
    }

    pub(in crate::graph) fn trigger(&self) -> Option<Arc<Node>> {
        self.runner.work.lock().trigger.clone()
    }

    pub(in crate::graph) fn wished_depth(&self) -> u32 {
        self.runner.work.lock().wished_depth
    }

    /// The role of each queue, which the objects that were named for it must fit.
    pub(in crate::graph) fn queue_roles(&self) -> Result<Vec<Role>> {
        let role = |index| {
            let role = self.role(index)?.ok_or_else(|| error!(VX_ERROR_NOT_SUFFICIENT, "it is not set"))?;
            let is_tied = self.uses(&role.pattern).iter().any(|(node, _)| node.is_tied_to(&role.pattern));
            ensure!(!is_tied, VX_ERROR_NOT_SUPPORTED, "a node has its address, so no queue can replace it");
            self.listed(index)?.iter().try_for_each(|data| role.check(data)).map(|()| role)
        };
        let named =
            |index| role(index).map_err(|error| error.within(format_args!("graph parameter {index}")));
        self.queued().into_iter().map(named).collect()
    }

    /// Prepares the runner for a new pipeline.
    pub(in crate::graph) fn expect_frames(&self, roles: &[Role], depth: usize, calls_back: bool) {
        let mut work = self.runner.work.lock();
        work.queues.iter_mut().zip(roles).for_each(|(queue, role)| queue.role = Some(role.clone()));
        (work.depth, work.calls_back) = (depth, calls_back);
    }
}
