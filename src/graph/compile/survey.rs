//! Takes stock of a graph: numbers its data objects, and unrolls replicated nodes into calls.
//!
//! The result has two halves. The [`Shape`] is all that the compiler's decisions depend on, and the [`Cast`] is the
//! objects that play its parts. A plan serves any cast of its shape.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use crate::cpu::Tuning;
use crate::graph::argument::{Argument, Binding};
use crate::graph::kernel::Body;
use crate::graph::{Node, Settings, Target};
use crate::object::{Context, Data, Reference, Scope};
use crate::stage::{self, Border, Desc, Direction, OperandId, Param, Value};
use crate::types::{Error, Result, bail, ensure, error};

#[derive(Clone, PartialEq, Default)]
pub struct Shape {
    /// The first operands of the program.
    pub slots: Vec<Slot>,
    pub calls: Vec<Call>,
    pub is_profiled: bool,
}

/// A data object, as far as the compiler cares.
#[derive(Clone, PartialEq)]
pub struct Slot {
    pub desc: Desc,
    pub items: Vec<OperandId>,
    /// The other slots that share memory with this one.
    pub aliases: Vec<OperandId>,
    /// A virtual object of this graph, whose description verification settles.
    pub is_virtual: bool,
    /// Whether the contents must be in the object's own memory. If not, the plan keeps them where it likes.
    pub is_visible: bool,
    pub is_written: bool,
    /// Stands for what an object holds before a call that changes it in place. An earlier call may write that.
    pub is_previous: bool,
}

/// A node, or one replica of it.
#[derive(Clone, PartialEq)]
pub struct Call {
    pub node: usize,
    /// Absent for a user kernel and for an imported one.
    pub kernel: Option<Builtin>,
    pub network: Option<Arc<stage::Network>>,
    pub arguments: SmallVec<[Option<OperandId>; 8]>,
    pub previous: SmallVec<[Option<OperandId>; 8]>,
    pub border: Border,
    /// Never [`Target::Any`].
    pub target: Target,
    pub has_callback: bool,
}

#[derive(Clone, Copy)]
pub struct Builtin(pub &'static stage::Kernel);

impl PartialEq for Builtin {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

#[derive(Clone, Default)]
pub struct Cast {
    /// By slot.
    pub bindings: Vec<Binding>,
    /// Empty for a `vxu` call.
    pub nodes: Vec<Arc<Node>>,
    /// By call.
    pub arguments: Vec<Vec<Option<Argument>>>,
}

impl Cast {
    /// Says which node an error is about.
    pub fn blame(&self, node: usize, error: Error) -> Error {
        match self.nodes.get(node) {
            Some(object) => {
                let name = object.header().name().map_or(String::new(), |name| format!(" {name:?}"));
                error.within(format_args!("node {node}{name} ({})", object.kernel))
            }
            None => error,
        }
    }
}

impl Shape {
    /// Whether only the plan ever sees a value: a temporary of a kernel, or a virtual object that nobody looks at.
    pub fn is_private(&self, value: Value) -> bool {
        self.slots.get(value.operand()).is_none_or(|slot| !slot.is_visible)
    }

    /// Whether the call that reads a value may write to its memory.
    pub fn is_overwritten(&self, value: Value) -> bool {
        self.slots.get(value.operand()).is_some_and(|slot| slot.is_previous && !slot.aliases.is_empty())
    }

    pub fn aliases(&self, operand: OperandId) -> &[OperandId] {
        self.slots.get(operand).map_or(&[], |slot| &slot.aliases)
    }

    /// Visits a slot and all that it contains.
    pub fn walk(&self, slot: OperandId, visit: &mut impl FnMut(OperandId)) {
        visit(slot);
        self.slots[slot].items.iter().for_each(|&item| self.walk(item, visit));
    }
}

pub struct Survey {
    pub shape: Shape,
    pub cast: Cast,
    pub tuning: Tuning,
}

impl Survey {
    /// Nodes for which neither they nor the context name a target get `automatic`.
    pub fn of_graph(
        context: &Context,
        scope: &Arc<Scope>,
        nodes: Vec<Arc<Node>>,
        automatic: Target,
    ) -> Result<Self> {
        let mut surveyor = Surveyor::new(context, Some(scope), automatic);
        surveyor.survey.cast.nodes = nodes.clone();
        nodes.iter().for_each(|node| surveyor.note_changes(node));
        for (index, node) in nodes.iter().enumerate() {
            surveyor.add_node(index, node).map_err(|error| surveyor.survey.cast.blame(index, error))?;
        }
        Ok(surveyor.finish())
    }

    pub fn of_call(
        context: &Context,
        kernel: &'static stage::Kernel,
        border: Border,
        arguments: Vec<Option<Argument>>,
    ) -> Result<Self> {
        let mut surveyor = Surveyor::new(context, None, Target::Cpu);
        for (index, (argument, param)) in arguments.iter().zip(kernel.params).enumerate() {
            let checked = match argument {
                Some(argument) => argument.check_fits(param),
                None if param.required => {
                    Err(error!(VX_ERROR_INVALID_REFERENCE, "it is required and cannot be NULL"))
                }
                None => Ok(()),
            };
            checked.map_err(|error| error.within(param.label(index)))?;
        }
        let (arguments_, previous) = (SmallVec::new(), SmallVec::new());
        let call = Call {
            node: 0,
            kernel: Some(Builtin(kernel)),
            network: None,
            arguments: arguments_,
            previous,
            border,
            target: surveyor.target,
            has_callback: false,
        };
        surveyor.add_call(call, kernel.params, arguments)?;
        Ok(surveyor.finish())
    }

    pub fn params<'a>(&'a self, call: &'a Call) -> &'a [Param] {
        if let Some(network) = &call.network {
            return &network.params;
        }
        call.kernel.map_or_else(|| self.cast.nodes[call.node].kernel.params(), |kernel| kernel.0.params)
    }
}

struct Surveyor<'a> {
    survey: Survey,
    /// Absent for a `vxu` call.
    scope: Option<&'a Arc<Scope>>,
    /// By object, and by [`Slot::is_previous`].
    known: HashMap<(*const Data, bool), OperandId>,
    /// The objects that a node changes in place.
    changed: HashSet<*const Data>,
    /// For calls that name none.
    target: Target,
    /// For those that it leaves open too.
    automatic: Target,
}

/// How a call uses an object.
#[derive(Clone, Copy)]
struct Use {
    writes: bool,
    /// It writes without reading, so it comes before a node that changes the object in place.
    replaces: bool,
    is_previous: bool,
    /// Code of the application gets its handle.
    by_handle: bool,
}

impl<'a> Surveyor<'a> {
    fn new(context: &Context, scope: Option<&'a Arc<Scope>>, automatic: Target) -> Self {
        let settings = Settings::of(context);
        let (tuning, targets) = (*settings.tuning.lock(), *settings.targets.lock());
        let target = if scope.is_some() { targets.default } else { targets.immediate.or(targets.default) };
        let shape =
            Shape { is_profiled: scope.is_some() && context.profiling.load(Relaxed), ..Shape::default() };
        let survey = Survey { shape, cast: Cast::default(), tuning };
        Self { survey, scope, known: HashMap::new(), changed: HashSet::new(), target, automatic }
    }

    fn note_changes(&mut self, node: &Node) {
        let params = node.kernel.params();
        for index in (0..params.len()).filter(|&index| params[index].direction == Direction::Both) {
            let setup = node.setup.lock();
            let container = setup.containers.as_ref().and_then(|containers| containers[index].as_ref());
            if let Some(binding) = container.or(setup.arguments[index].as_ref().and_then(Argument::binding)) {
                binding.current().walk(&mut |data| _ = self.changed.insert(Arc::as_ptr(data)));
            }
        }
    }

    fn add_node(&mut self, index: usize, node: &Node) -> Result<()> {
        let setup = node.setup.lock().clone();
        let (network, params, constants) = match &node.kernel.body {
            Body::Imported { network, constants } => {
                (Some(network.clone()), &network.params[..], &constants[..])
            }
            _ => (None, node.kernel.params(), &[][..]),
        };
        let call = Call {
            node: index,
            kernel: if let Body::Builtin(kernel) = node.kernel.body { Some(Builtin(kernel)) } else { None },
            network,
            arguments: SmallVec::new(),
            previous: SmallVec::new(),
            border: setup.border.try_into()?,
            target: setup.target.or(self.target),
            has_callback: setup.callback.is_some(),
        };
        setup.replicas()?.into_iter().try_for_each(|mut arguments| {
            arguments.extend(constants.iter().cloned().map(Some));
            self.add_call(call.clone(), params, arguments)
        })
    }

    fn add_call(&mut self, mut call: Call, params: &[Param], arguments: Vec<Option<Argument>>) -> Result<()> {
        // A `vxu` call may work in place, so all its inputs are what the objects held before.
        let is_immediate = self.scope.is_none();
        let by_handle =
            call.kernel.map_or(call.network.is_none(), |kernel| kernel.0.exchanges()) || call.has_callback;
        for (index, (argument, param)) in arguments.iter().zip(params).enumerate() {
            ensure!(
                argument.is_some() || !param.required,
                VX_ERROR_NOT_SUFFICIENT,
                "{} is not set",
                param.label(index)
            );
            let replaces = param.direction == Direction::Output;
            let mut slot = |writes, is_previous| {
                let slot = argument
                    .as_ref()
                    .and_then(Argument::binding)
                    .map(|binding| self.slot(binding, Use { writes, replaces, is_previous, by_handle }));
                slot.transpose().map_err(|error| error.within(param.label(index)))
            };
            call.arguments.push(slot(param.is_written(), is_immediate && !param.is_written())?);
            call.previous.push(if param.direction == Direction::Both { slot(false, true)? } else { None });
        }
        let mut objects = arguments.iter().flatten().filter_map(Argument::binding);
        let is_on_device = objects.any(|binding| binding.current().is_lent());
        call.target = call.target.or(if is_on_device { Target::GpuIfAny } else { self.automatic });
        self.survey.shape.calls.push(call);
        self.survey.cast.arguments.push(arguments);
        Ok(())
    }

    fn slot(&mut self, binding: &Binding, usage: Use) -> Result<OperandId> {
        let data = binding.current();
        let header = data.header();
        let is_own = matches!((&data.scope, self.scope), (Some(scope), Some(own)) if Arc::ptr_eq(scope, own));
        if !is_own && data.check_accessible().is_err() {
            bail!(
                VX_ERROR_INVALID_SCOPE,
                "{header} is virtual, and can be used only by the nodes of its own graph"
            );
        }
        ensure!(
            !(usage.writes && data.is_read_only()),
            VX_ERROR_INVALID_PARAMETERS,
            "{header} is uniform or made from a pattern, and cannot be written"
        );

        let items = (0..data.items().len())
            .map(|index| self.slot(&binding.item(index), usage))
            .collect::<Result<_>>()?;
        let Survey { shape, cast, .. } = &mut self.survey;
        let is_previous = usage.is_previous || usage.replaces && self.changed.contains(&Arc::as_ptr(data));
        let id = *self.known.entry((Arc::as_ptr(data), is_previous)).or_insert_with(|| {
            cast.bindings.push(binding.clone());
            shape.slots.push(Slot {
                desc: if is_own { data.declared() } else { data.desc() }.canonical(),
                items,
                aliases: Vec::new(),
                is_virtual: is_own,
                is_visible: !is_own || !std::ptr::eq(data.root(), &**data),
                is_written: false,
                is_previous,
            });
            shape.slots.len() - 1
        });
        shape.slots[id].is_written |= usage.writes;
        shape.slots[id].is_visible |= usage.by_handle;
        Ok(id)
    }

    /// Finds the slots that share memory.
    fn finish(mut self) -> Survey {
        let Survey { shape, cast, .. } = &mut self.survey;
        let data = |id: usize| &**cast.bindings[id].current();
        let root = |id: usize| std::ptr::from_ref(data(id).root());
        let mut ids: SmallVec<[usize; 8]> = (0..shape.slots.len()).collect();
        ids.sort_by_key(|&id| root(id));
        for family in ids.chunk_by(|&a, &b| root(a) == root(b)).filter(|family| family.len() > 1) {
            // Virtual data that is written and then changed is simply two values.
            if family.iter().all(|&id| shape.slots[id].is_written && !shape.slots[id].is_visible) {
                continue;
            }
            let (written, read): (Vec<usize>, Vec<usize>) =
                family.iter().partition(|&&id| shape.slots[id].is_written);
            for (position, &a) in written.iter().enumerate() {
                for &b in written[..position].iter().chain(&read).filter(|&&b| overlap(data(a), data(b))) {
                    shape.slots[a].aliases.push(b);
                    shape.slots[b].aliases.push(a);
                }
            }
            family.iter().for_each(|&id| shape.slots[id].is_visible = true);
        }
        // Nothing in the plan provides the contents of an object that no node writes.
        shape.slots.iter_mut().for_each(|slot| slot.is_visible |= !slot.is_written);
        self.survey
    }
}

/// Whether two objects of one root share any memory.
fn overlap(a: &Data, b: &Data) -> bool {
    // A view of a formatless image has no parts yet, but the box of its first is known.
    let windows =
        |data| (0..Data::desc(data).parts().max(1)).map(move |part| Data::extent(data, part).window);
    windows(a).any(|a| windows(b).any(|b| a.zip(b).is_none_or(|(a, b)| a.overlaps(b))))
}
