//! Building a graph: its nodes, its parameters and its delays.

use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::types::{Result, bail, ensure};

impl Graph {
    /// Adds a node with these leading arguments. If one is refused, the graph is unchanged.
    pub fn add_node(
        self: &Arc<Self>,
        kernel: Arc<Kernel>,
        arguments: Vec<Option<Argument>>,
    ) -> Result<Arc<Node>> {
        ensure!(!self.is_sealed(), VX_ERROR_NOT_SUPPORTED, "it was imported, and cannot get more nodes");
        let node = Node::new(self, kernel)?;
        for (index, argument) in arguments.into_iter().enumerate() {
            node.check_argument(index, argument.as_ref())?;
            node.setup.lock().arguments[index] = argument;
        }
        self.state.lock().nodes.push(node.clone());
        self.invalidate();
        Ok(node)
    }

    /// A graph parameter that came from the node keeps its index, and has no effect any more.
    pub fn remove_node(&self, node: &Arc<Node>) {
        // Waits for a run on another thread, which may be inside the node.
        let turn = (!self.runner.is_inside_frame()).then(|| self.engine.lock());
        self.state.lock().nodes.retain(|other| !Arc::ptr_eq(other, node));
        self.invalidate();
        // From a callback, the running plan still holds the node, and deinitializes it when it is replaced.
        if let Some(mut engine) = turn.as_ref().and_then(|turn| turn.try_borrow_mut().ok()) {
            engine.halt();
            let _stale = engine.executable.take();
            node.deinitialize();
        }
    }

    /// Removes all but the first `count` nodes. No plan has had the others.
    pub(super) fn take_back_nodes(&self, count: usize) {
        // Dropping a node may close its module, which runs code of the application: not under the lock.
        let mut index = 0..;
        let _removed: Vec<_> =
            self.state.lock().nodes.extract_if(.., |_| index.next() >= Some(count)).collect();
    }

    pub(super) fn is_sealed(&self) -> bool {
        self.is_sealed.load(Relaxed)
    }

    pub fn owns(&self, node: &Node) -> bool {
        std::ptr::eq(node.graph.as_ptr(), self)
    }

    pub fn add_parameter(&self, parameter: &Parameter) -> Result<()> {
        let Some(node) = parameter.node.as_ref().filter(|node| self.owns(node)) else {
            bail!(VX_ERROR_INVALID_PARAMETERS, "the parameter must come from a node of this graph")
        };
        self.state.lock().parameters.push((node.clone(), parameter.index));
        Ok(())
    }

    pub fn parameter(&self, index: usize) -> Result<(Arc<Node>, usize)> {
        let parameters = &self.state.lock().parameters;
        let count = parameters.len();
        ensure!(
            index < count,
            VX_ERROR_INVALID_PARAMETERS,
            "the index is {index}; the graph has {count} parameters"
        );
        Ok(parameters[index].clone())
    }

    /// Sets a graph parameter on its node, and on the nodes that are connected through its present object, unless
    /// they are graph parameters of their own.
    pub fn set_parameter(&self, index: usize, argument: Option<Argument>) -> Result<()> {
        let origin = self.parameter(index)?;
        let identify = |node: &Node, index| Some(node.argument(index)?.object().header().handle);
        let old = identify(&origin.0, origin.1);
        let mut places = vec![origin];
        if old.is_some() && argument.is_some() {
            let state = self.state.lock();
            let is_exported =
                |node, index| state.parameters.iter().any(|own| Arc::ptr_eq(&own.0, node) && own.1 == index);
            for node in &state.nodes {
                let connected = |&index: &usize| identify(node, index) == old && !is_exported(node, index);
                places.extend(
                    (0..node.kernel.params().len()).filter(connected).map(|index| (node.clone(), index)),
                );
            }
        }
        places.iter().try_for_each(|(node, index)| node.check_argument(*index, argument.as_ref()))?;
        places.iter().try_for_each(|(node, index)| node.set_argument(*index, argument.clone()))
    }

    pub fn auto_age(&self, delay: Arc<Delay>) {
        let State { auto_aged, rebound, .. } = &mut *self.state.lock();
        if !auto_aged.iter().any(|other| Arc::ptr_eq(other, &delay)) {
            auto_aged.push(delay);
            *rebound = true;
        }
    }
}
