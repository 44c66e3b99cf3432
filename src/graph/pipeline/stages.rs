//! Divides a plan into stages, and finds how closely a frame may follow the one before it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::casting::{Casting, Source};
use crate::graph::argument::Binding;
use crate::graph::compile::{Cast, Foreign};
use crate::graph::plan::{Plan, Step, Work};
use crate::graph::{Argument, Node};
use crate::object::Storage;
use crate::stage::OperandId;

/// A step on the host, or launches that follow each other. The last stage has no steps, and ends the frame.
#[derive(Default)]
pub struct Stage {
    pub first_step: usize,
    /// The stage that the frame before must have left.
    pub follows: Option<usize>,
    /// The node whose code of the application runs, with one of its calls.
    pub foreign: Option<(usize, usize)>,
    /// The queues whose objects no later stage needs.
    pub frees: Vec<usize>,
    /// The nodes that no later stage works for.
    pub completes: Vec<usize>,
}

/// Something that frames share, by its address.
type Resource = usize;

fn address<T>(object: &Arc<T>) -> Resource {
    Arc::as_ptr(object).addr()
}

/// The memory that a binding may reach. Aging moves the slots of a delay through all its objects.
fn memory_of(binding: &Binding) -> Resource {
    match (binding, &binding.current().storage) {
        (Binding::Delayed { delay, .. }, _) => address(delay),
        (_, Storage::View { root, .. }) => memory_of(&Binding::new(root.clone())),
        (Binding::Fixed(data), _) => address(data),
    }
}

/// What keeps the calls of a node's code in order: all nodes of a user kernel take turns.
fn turn_of(node: &Arc<Node>) -> Resource {
    if node.is_user_node() { address(&node.kernel) } else { address(node) }
}

/// The calls whose objects a step has by their handles.
fn calls_of(plan: &Plan, step: &Step) -> Vec<usize> {
    let calls = &plan.shape.calls;
    match step.work {
        Work::Foreign(Foreign::UserKernel { call } | Foreign::Exchange { call }) => vec![call],
        Work::Foreign(Foreign::Callback) => {
            (0..calls.len()).filter(|&call| calls[call].node == step.shares[0].0).collect()
        }
        _ => Vec::new(),
    }
}

/// The slots that a step uses, and whether it writes each.
fn slots_of(plan: &Plan, cast: &Cast, step: &Step) -> Vec<(OperandId, bool)> {
    let mut slots: Vec<_> =
        step.exposed.iter().map(|exposure| (exposure.value.operand(), exposure.written)).collect();
    if let Work::Launch(_, usages) = &step.work {
        slots.extend(usages.iter().map(|(value, usage)| (value.operand(), usage.is_written)));
    }
    for call in calls_of(plan, step).into_iter().map(|call| &plan.shape.calls[call]) {
        for (slot, param) in call.arguments.iter().zip(cast.nodes[call.node].kernel.params()) {
            slot.inspect(|&slot| plan.shape.walk(slot, &mut |slot| slots.push((slot, param.is_written()))));
        }
    }
    slots
}

fn is_launch(step: &Step) -> bool {
    matches!(step.work, Work::Launch(..))
}

fn calls_back(step: &Step) -> bool {
    matches!(step.work, Work::Foreign(Foreign::UserKernel { .. } | Foreign::Callback))
}

/// How many frames it takes to keep everything busy that can work at the same time.
pub fn natural_depth(plan: &Plan, cast: &Cast) -> usize {
    /// An upload, kernels and a download, and a frame that the host is starting or ending.
    const ON_GPU: usize = 4;
    const MOST: usize = 8;
    let steps = || plan.steps.iter();
    let turns: HashSet<_> =
        steps().filter(|step| calls_back(step)).map(|step| turn_of(&cast.nodes[step.shares[0].0])).collect();
    // One built-in step has all the workers.
    let on_workers = steps().any(|step| matches!(step.work, Work::Group(_) | Work::Task(..)));
    (turns.len() + usize::from(on_workers) + if steps().any(is_launch) { ON_GPU } else { 0 }).clamp(1, MOST)
}

pub fn stages(plan: &Plan, cast: &Cast, casting: &Casting, trigger: Option<usize>) -> Vec<Stage> {
    let runs: Vec<_> = plan.steps.chunk_by(|a, b| is_launch(a) && is_launch(b)).collect();
    let end = runs.len();
    let (mut frees, mut completes) = (vec![end; casting.roles.len()], vec![end; cast.nodes.len()]);
    // By resource: the last stage that writes it, and the last that uses it at all.
    let mut last = HashMap::<Resource, [Option<usize>; 2]>::new();
    let (mut stages, mut uses, mut first_step) = (Vec::new(), Vec::new(), 0);

    for (index, &steps) in runs.iter().enumerate() {
        let mut stage =
            Stage { first_step, follows: (!is_launch(&steps[0])).then_some(index), ..Stage::default() };
        steps.iter().flat_map(|step| &step.shares).for_each(|&(node, _)| completes[node] = index);
        for (slot, is_written) in steps.iter().flat_map(|step| slots_of(plan, cast, step)) {
            match &casting.sources[slot] {
                Source::Shared(binding) | Source::Aged(binding) => {
                    uses.push((index, memory_of(binding), is_written))
                }
                Source::Queued { queue, .. } => frees[*queue] = index,
                Source::Twins(_) => {}
            }
        }
        if calls_back(&steps[0]) {
            let (node, call) = (steps[0].shares[0].0, calls_of(plan, &steps[0])[0]);
            stage.foreign = Some((node, call));
            uses.push((index, turn_of(&cast.nodes[node]), true));
            for argument in cast.arguments[call].iter().flatten() {
                if let Argument::Delay(delay) = argument {
                    // Its slots are those of this frame only once the frame before has aged it.
                    uses.push((index, address(delay), true));
                    stage.follows = Some(end);
                }
            }
        }
        first_step += steps.len();
        stages.push(stage);
    }
    stages.push(Stage { first_step, ..Stage::default() });

    for &(stage, resource, is_written) in &uses {
        let [writer, user] = last.entry(resource).or_default();
        (*writer, *user) = (if is_written { Some(stage) } else { *writer }, Some(stage));
    }
    for (stage, resource, is_written) in uses {
        stages[stage].follows = stages[stage].follows.max(last[&resource][usize::from(is_written)]);
    }
    stages[0].follows = stages[0].follows.max(trigger.map(|node| completes[node]));
    frees.into_iter().enumerate().for_each(|(queue, stage)| stages[stage].frees.push(queue));
    completes.into_iter().enumerate().for_each(|(node, stage)| stages[stage].completes.push(node));
    stages
}
