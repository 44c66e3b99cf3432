//! A kernel with its arguments, in one graph.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::argument::{Argument, Binding, handles};
use super::pipeup::Priming;
use super::user_node::UserState;
use super::vendor::{Affinity, Shared};
use super::{Graph, Kernel, Target};
use crate::object::{Header, Reference, Scope, register};
use crate::stage::Border;
use crate::types::c::*;
use crate::types::{Result, bail, ensure, error};

pub struct Node {
    header: Header,
    pub graph: Weak<Graph>,
    pub kernel: Arc<Kernel>,
    pub(super) scope: Arc<Scope>,
    pub vendor: Arc<Shared>,
    pub(super) setup: Mutex<Setup>,
    pub(super) user: Mutex<UserState>,
    pub(super) priming: Mutex<Priming>,
    /// The arguments of the frame for which the node's kernel or callback is running, in a pipeline.
    pub(super) frame: Mutex<Vec<Option<Argument>>>,
    /// How the last run ended, and the times of all runs.
    pub outcome: Mutex<(vx_status, vx_perf_t)>,
}

/// What the application has set.
#[derive(Clone, Default)]
pub(super) struct Setup {
    pub arguments: Vec<Option<Argument>>,
    pub border: vx_border_t,
    pub target: Target,
    /// Its device type does not count: `target` stands for that.
    pub affinity: AgoTargetAffinityInfo,
    /// Where the last plan put the node.
    pub placed: Option<Target>,
    /// Whether the node has had its chance to replace itself.
    pub is_regenerated: bool,
    pub callback: vx_nodecomplete_f,
    /// For a replicated node: the container of each argument that is iterated over.
    pub containers: Option<Vec<Option<Binding>>>,
}

impl Reference for Node {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.kernel.nodes.fetch_sub(1, Relaxed);
    }
}

impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} of {}", self.header, self.kernel)
    }
}

impl Node {
    /// A node that is not yet part of `graph`.
    pub(super) fn new(graph: &Arc<Graph>, kernel: Arc<Kernel>) -> Result<Arc<Self>> {
        ensure!(kernel.is_finalized(), VX_ERROR_INVALID_PARAMETERS, "{kernel} is not finalized");
        kernel.nodes.fetch_add(1, Relaxed);
        let border = vx_border_t { mode: VX_BORDER_UNDEFINED.raw(), ..Default::default() };
        let (arguments, Affinity { info, target }) =
            (vec![None; kernel.params().len()], graph.vendor.options.lock().affinity);
        let setup = Setup { arguments, border, target, affinity: info, ..Default::default() };
        Ok(register(graph.header.context(), VX_TYPE_NODE, |header| Self {
            header,
            graph: Arc::downgrade(graph),
            scope: graph.scope.clone(),
            vendor: graph.vendor.clone(),
            setup: Mutex::new(setup),
            user: Mutex::new(UserState::new(kernel.local_data_size())),
            priming: Mutex::default(),
            frame: Mutex::default(),
            outcome: Mutex::default(),
            kernel,
        }))
    }

    fn edit<R>(&self, change: impl FnOnce(&mut Setup) -> R) -> R {
        let result = change(&mut self.setup.lock());
        self.graph.upgrade().inspect(|graph| graph.invalidate());
        result
    }

    pub fn argument(&self, index: usize) -> Option<Argument> {
        self.setup.lock().arguments.get(index)?.clone()
    }

    /// The argument as the node's own code sees it.
    pub fn present_argument(&self, index: usize) -> Option<Argument> {
        let of_frame = self.frame.lock().get(index).cloned();
        of_frame.unwrap_or_else(|| self.argument(index))
    }

    pub(super) fn is_replicated_over(&self, index: usize) -> bool {
        self.setup.lock().containers.as_ref().is_some_and(|containers| containers[index].is_some())
    }

    /// Passes if [`Node::set_argument`] would.
    pub(super) fn check_argument(&self, index: usize, argument: Option<&Argument>) -> Result<()> {
        let param = self.kernel.param(index)?;
        let checked = match argument {
            Some(argument) => {
                argument.check_fits(&param).and_then(|()| self.container_of(index, argument).map(drop))
            }
            None if param.required => {
                Err(error!(VX_ERROR_INVALID_REFERENCE, "it is required and cannot be NULL"))
            }
            None => Ok(()),
        };
        checked
            .and_then(|()| self.check_seal(index, argument))
            .map_err(|error| error.within(param.label(index)))
    }

    /// In an imported graph, an object can only be replaced by one like it.
    fn check_seal(&self, index: usize, new: Option<&Argument>) -> Result<()> {
        if !self.graph.upgrade().is_some_and(|graph| graph.is_sealed()) {
            return Ok(());
        }
        match (self.argument(index).as_ref().and_then(Argument::binding), new.and_then(Argument::binding)) {
            (Some(old), Some(new)) => new.current().check_like(old.current()),
            _ => bail!(
                VX_ERROR_NOT_SUPPORTED,
                "the graph was imported, so a data object can only replace another"
            ),
        }
    }

    /// The container that a new argument brings, if the node is replicated over this parameter.
    fn container_of(&self, index: usize, argument: &Argument) -> Result<Option<Binding>> {
        self.is_replicated_over(index).then(|| first_of(Some(argument))).transpose()
    }

    /// The graph stays verified if the new argument has the description of the old one, unless verification has tied
    /// the node to that.
    pub fn set_argument(&self, index: usize, argument: Option<Argument>) -> Result<()> {
        self.check_argument(index, argument.as_ref())?;
        let container = argument.as_ref().and_then(|argument| self.container_of(index, argument).ok()?);
        let describe = |argument: &Option<Argument>| argument.as_ref().map(Argument::desc);
        let (new, identity) = (describe(&argument), handles(std::slice::from_ref(&argument)));
        let old = {
            let mut setup = self.setup.lock();
            if let Some(containers) = &mut setup.containers {
                containers[index] = container;
            }
            std::mem::replace(&mut setup.arguments[index], argument)
        };
        let is_kept = handles(std::slice::from_ref(&old)) != identity
            && old.as_ref().and_then(Argument::binding).is_some_and(|old| self.is_tied_to(old.current()));
        match self.graph.upgrade() {
            Some(graph) if describe(&old) == new && !is_kept => graph.state.lock().rebound = true,
            Some(graph) => graph.invalidate(),
            None => {}
        }
        Ok(())
    }

    pub fn border(&self) -> vx_border_t {
        self.setup.lock().border
    }

    pub fn set_border(&self, border: vx_border_t) -> Result<()> {
        Border::try_from(border)?;
        if self.border() != border {
            self.edit(|setup| setup.border = border);
        }
        Ok(())
    }

    pub fn callback(&self) -> vx_nodecomplete_f {
        self.setup.lock().callback
    }

    /// A callback must be cleared before another is assigned.
    pub fn set_callback(&self, callback: vx_nodecomplete_f) -> Result<()> {
        let occupied = callback.is_some() && self.callback().is_some();
        ensure!(!occupied, VX_ERROR_NOT_SUPPORTED, "it has a callback; assign NULL first to replace it");
        self.setup.lock().callback = callback;
        self.graph.upgrade().inspect(|graph| graph.state.lock().rebound = true);
        Ok(())
    }

    pub fn target(&self) -> Target {
        self.setup.lock().target
    }

    pub fn set_target(&self, target: Target) {
        self.edit(|setup| (setup.target, setup.placed) = (target, None));
    }

    /// Which parameters the node is replicated over, if it is replicated.
    pub fn replicated(&self) -> Option<Vec<bool>> {
        Some(self.setup.lock().containers.as_ref()?.iter().map(Option::is_some).collect())
    }

    pub fn replicate(&self, flags: &[bool]) -> Result<()> {
        let mut containers = Vec::new();
        for (index, (param, &flag)) in self.kernel.params().iter().zip(flags).enumerate() {
            let container = flag.then(|| first_of(self.argument(index).as_ref())).transpose();
            containers.push(container.map_err(|error| error.within(param.label(index)))?);
        }
        replica_count(&containers)?;
        self.edit(|setup| setup.containers = Some(containers));
        Ok(())
    }
}

fn first_of(argument: Option<&Argument>) -> Result<Binding> {
    argument.and_then(Argument::binding).and_then(Binding::first_of).ok_or_else(|| {
        error!(
            VX_ERROR_NOT_COMPATIBLE,
            "it is replicated, so it must be item 0 of a pyramid or an object array"
        )
    })
}

fn replica_count(containers: &[Option<Binding>]) -> Result<usize> {
    let counts: Vec<_> =
        containers.iter().flatten().map(|container| container.current().items().len()).collect();
    match counts[..] {
        [] => Ok(1),
        [count, ..] if counts.iter().all(|&other| other == count) => Ok(count),
        _ => bail!(
            VX_FAILURE,
            "the replicated parameters have {counts:?} items; they must have the same number"
        ),
    }
}

impl Setup {
    /// The arguments of each replica. A node that is not replicated is its own only replica.
    pub fn replicas(self) -> Result<Vec<Vec<Option<Argument>>>> {
        let Some(containers) = &self.containers else { return Ok(vec![self.arguments]) };
        let replica = |item| {
            let pick = |(container, own): (&Option<Binding>, &Option<Argument>)| {
                container
                    .as_ref()
                    .map(|container| Argument::Data(container.item(item)))
                    .or_else(|| own.clone())
            };
            containers.iter().zip(&self.arguments).map(pick).collect()
        };
        Ok((0..replica_count(containers)?).map(replica).collect())
    }
}
