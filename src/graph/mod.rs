//! Graphs, their nodes and kernels, and the compiler that turns them into plans.

mod archive;
mod argument;
mod compile;
mod edit;
mod events;
mod execute;
mod immediate;
mod kernel;
mod node;
mod parameter;
mod pilot;
mod pipeline;
mod pipeup;
mod plan;
mod schedule;
mod settings;
pub mod text;
mod user_node;
pub mod vendor;

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use parking_lot::{Mutex, ReentrantMutex};

pub use archive::{Import, Use, export};
pub use argument::Argument;
pub use events::{Event, EventQueue, Topic};
pub use immediate::run_immediate;
pub use kernel::{Catalog, Kernel, UserKernel, Validator};
pub use node::Node;
pub use parameter::Parameter;
pub use pipeup::Pipeup;
pub use schedule::Timeout;
pub use settings::{Settings, Target};

use crate::object::{Context, Delay, Header, Reference, Scope, register};
use crate::types::c::*;

pub struct Graph {
    header: Header,
    pub scope: Arc<Scope>,
    pub vendor: Arc<vendor::Shared>,
    /// The virtual objects that graph text has named.
    names: text::Names,
    /// Never locked while code of the application runs.
    state: Mutex<State>,
    /// Locked for the whole of a verification or a run, so that threads take turns. It is re-entrant so that a
    /// callback that runs its own graph gets an error in place of a deadlock.
    engine: ReentrantMutex<RefCell<execute::Engine>>,
    /// An imported graph accepts no edit that would need a new verification.
    is_sealed: AtomicBool,
    runner: schedule::Runner,
    pub events: EventQueue,
    subscriptions: events::Subscriptions,
}

struct State {
    nodes: Vec<Arc<Node>>,
    /// Each is a node and the index of one of its parameters.
    parameters: Vec<(Arc<Node>, usize)>,
    auto_aged: Vec<Arc<Delay>>,
    phase: vx_graph_state_e,
    /// An argument was replaced by one like it: the plan may still serve.
    rebound: bool,
    performance: vx_perf_t,
}

impl Graph {
    pub fn new(context: &Arc<Context>) -> Arc<Self> {
        let state = State {
            nodes: Vec::new(),
            parameters: Vec::new(),
            auto_aged: Vec::new(),
            phase: VX_GRAPH_STATE_UNVERIFIED,
            rebound: false,
            performance: vx_perf_t::default(),
        };
        register(context, VX_TYPE_GRAPH, |header| Self {
            header,
            scope: Arc::default(),
            vendor: Arc::new(vendor::Shared::new(context)),
            names: text::Names::default(),
            state: Mutex::new(state),
            engine: ReentrantMutex::default(),
            is_sealed: AtomicBool::new(false),
            runner: schedule::Runner::default(),
            events: EventQueue::default(),
            subscriptions: events::Subscriptions::default(),
        })
    }

    pub fn phase(&self) -> vx_graph_state_e {
        let (is_busy, phase) = (self.runner.is_busy(), self.state.lock().phase);
        if is_busy && phase != VX_GRAPH_STATE_UNVERIFIED { VX_GRAPH_STATE_RUNNING } else { phase }
    }

    pub fn is_verified(&self) -> bool {
        self.state.lock().phase != VX_GRAPH_STATE_UNVERIFIED
    }

    pub fn performance(&self) -> vx_perf_t {
        self.state.lock().performance
    }

    pub fn nodes(&self) -> Vec<Arc<Node>> {
        self.state.lock().nodes.clone()
    }

    pub fn node_count(&self) -> usize {
        self.state.lock().nodes.len()
    }

    pub fn parameter_count(&self) -> usize {
        self.state.lock().parameters.len()
    }

    /// Makes the next run verify the graph again.
    fn invalidate(&self) {
        self.state.lock().phase = VX_GRAPH_STATE_UNVERIFIED;
    }
}

impl Reference for Graph {
    fn header(&self) -> &Header {
        &self.header
    }

    /// The application may free its buffers once the release returns, so scheduled runs finish first. Nodes that it
    /// still holds are released with their graph.
    fn released(self: Arc<Self>) {
        self.close_runner();
        self.nodes().iter().for_each(|node| node.header().handle.release());
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        self.state.get_mut().nodes.iter().for_each(|node| node.deinitialize());
    }
}
