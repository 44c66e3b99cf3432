//! Which object plays each slot of a plan in each frame.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::graph::Argument;
use crate::graph::argument::Binding;
use crate::graph::compile::Cast;
use crate::graph::plan::Plan;
use crate::graph::schedule::Role;
use crate::object::{Data, Delay, Reference};
use crate::types::{Result, bail, ensure};

pub enum Source {
    /// All frames have the object of the graph.
    Shared(Binding),
    /// A place in a delay that ages with each frame.
    Aged(Binding),
    /// Virtual data that the application's code sees. Frames take these objects in turn.
    Twins(Vec<Arc<Data>>),
    /// An item of what a frame has from the queue at this position, or all of it.
    Queued { queue: usize, path: SmallVec<[usize; 2]> },
}

pub struct Casting {
    /// By slot.
    pub sources: Vec<Source>,
    pub roles: Vec<Role>,
}

type Known<T> = HashMap<*const Data, T>;

fn note_paths(data: &Arc<Data>, path: SmallVec<[usize; 2]>, note: &mut impl FnMut(&Arc<Data>, &[usize])) {
    note(data, &path);
    for (index, item) in data.items().iter().enumerate() {
        note_paths(item, path.iter().copied().chain([index]).collect(), note);
    }
}

/// What stands in for a virtual object in one set of twins.
fn twin(data: &Arc<Data>, shared: &HashSet<*const Data>, set: &mut Known<Arc<Data>>) -> Result<Arc<Data>> {
    if shared.contains(&std::ptr::from_ref(data.root())) {
        return Ok(data.clone());
    }
    if !set.contains_key(&Arc::as_ptr(data)) {
        let made = data.twin(|relative| twin(relative, shared, set))?;
        made.reserve()?;
        set.insert(Arc::as_ptr(data), made);
    }
    Ok(set[&Arc::as_ptr(data)].clone())
}

impl Casting {
    /// `sets` is the number of frames whose virtual data can be in use at once.
    pub fn new(plan: &Plan, cast: &Cast, roles: Vec<Role>, aged: &[Arc<Delay>], sets: usize) -> Result<Self> {
        let mut queued = Known::new();
        for (queue, role) in roles.iter().enumerate() {
            let (whole, mut is_free) = (role.whole(&role.pattern)?, true);
            note_paths(&whole, SmallVec::new(), &mut |data, path| {
                is_free &= queued.insert(Arc::as_ptr(data), (queue, SmallVec::from(path))).is_none();
            });
            ensure!(is_free, VX_ERROR_INVALID_PARAMETERS, "{} belongs to two queues", whole.header());
        }
        let slots = || plan.shape.slots.iter().zip(&cast.bindings);
        // What a node changes in place and no node writes lives on from frame to frame. So does what a kernel
        // has the address of.
        let lasting = slots()
            .filter(|(slot, binding)| slot.is_previous && !slot.is_written || binding.current().is_exposed());
        let shared: HashSet<_> =
            lasting.map(|(_, binding)| std::ptr::from_ref(binding.current().root())).collect();
        let mut sets = vec![Known::new(); sets - 1];

        let mut sources = Vec::new();
        for (index, (slot, binding)) in slots().enumerate() {
            let (data, header) = (binding.current(), binding.current().header());
            let root = std::ptr::from_ref(data.root());
            let is_queued = |data: &Arc<Data>| queued.contains_key(&Arc::as_ptr(data));
            sources.push(match (queued.get(&Arc::as_ptr(data)), binding) {
                (Some((queue, path)), _) => {
                    ensure!(
                        matches!(binding, Binding::Fixed(_)) && !slot.is_virtual,
                        VX_ERROR_NOT_SUPPORTED,
                        "{header} is virtual or in a delay, so no queue can replace it; add a copy node"
                    );
                    ensure!(
                        plan.constants.iter().all(|(constant, _)| *constant != index),
                        VX_ERROR_NOT_SUPPORTED,
                        "{header} decides how a node runs, so it cannot come from a queue"
                    );
                    Source::Queued { queue: *queue, path: path.clone() }
                }
                _ if queued.contains_key(&root) || data.items().iter().any(is_queued) => bail!(
                    VX_ERROR_NOT_SUPPORTED,
                    "{header} is a part of an object that a queue replaces, or holds one, and cannot follow it"
                ),
                (_, Binding::Delayed { delay, .. }) if aged.iter().any(|other| Arc::ptr_eq(other, delay)) => {
                    Source::Aged(binding.clone())
                }
                _ if slot.is_virtual && slot.is_visible && !shared.contains(&root) => {
                    let twins = sets.iter_mut().map(|set| twin(data, &shared, set));
                    Source::Twins([Ok(data.clone())].into_iter().chain(twins).collect::<Result<_>>()?)
                }
                _ => Source::Shared(binding.clone()),
            });
        }
        Ok(Self { sources, roles })
    }

    /// Puts the objects of a frame into a cast. `queued` are the [whole](Role::whole) ones of the queues, and `ahead`
    /// is the number of earlier frames that have yet to age the delays.
    pub fn recast(&self, (plan, cast): (&Plan, &mut Cast), frame: usize, ahead: usize, queued: &[Arc<Data>]) {
        for (source, binding) in self.sources.iter().zip(&mut cast.bindings) {
            let data = match source {
                Source::Shared(_) => continue,
                Source::Aged(place) => place.after(ahead),
                Source::Twins(twins) => &twins[frame % twins.len()],
                Source::Queued { queue, path } => {
                    path.iter().fold(&queued[*queue], |data, &index| &data.items()[index])
                }
            };
            *binding = Binding::Fixed(data.clone());
        }
        for (call, arguments) in plan.shape.calls.iter().zip(&mut cast.arguments) {
            for (slot, argument) in call.arguments.iter().zip(arguments) {
                if let &Some(slot) = slot {
                    *argument = Some(Argument::Data(cast.bindings[slot].clone()));
                }
            }
        }
    }
}
