//! Gathers all that the listed objects need into an archive.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::format::{self, Archive, Form, Index, Listed, Use};
use super::{check_names, form, values};
use crate::graph::argument::Binding;
use crate::graph::{Argument, Graph, Node, Target};
use crate::object::{Context, Data, Delay, Handle, Reference, Storage, downcast};
use crate::stage::Direction;
use crate::types::limits::{MAX_EXPORTED_DEPTH, MAX_EXPORTED_OBJECTS};
use crate::types::{Error, Result, bail, ensure, error};

type Object = Arc<dyn Reference>;

struct Exporter<'a> {
    context: &'a Context,
    archive: Archive,
    graphs: Vec<Arc<Graph>>,
    /// The data objects and delays of the application's list.
    uses: HashMap<Handle, Use>,
    /// The objects whose contents some graph needs, and does not make.
    inputs: HashSet<Handle>,
    indices: HashMap<Handle, Index>,
}

pub fn export(context: &Context, listed: &[(Object, Use)]) -> Result<Vec<u8>> {
    check_names(listed.iter().map(|(object, _)| object))?;
    let (archive, graphs, uses, inputs, indices) = Default::default();
    let mut exporter = Exporter { context, archive, graphs, uses, inputs, indices };
    let blame = |position: usize| {
        move |error: Error| error.within(format_args!("refs[{position}], {}", listed[position].0.header()))
    };
    for (position, (object, usage)) in listed.iter().enumerate() {
        exporter.note(object, *usage).map_err(blame(position))?;
    }
    for graph in exporter.graphs.clone() {
        exporter.note_graph(&graph).map_err(|error| error.within(graph.header()))?;
    }
    for (position, (object, usage)) in listed.iter().enumerate() {
        let entry = match downcast::<Graph>(object.clone()) {
            Some(graph) => exporter.add_graph(&graph).map(Listed::Graph),
            None => exporter.add(object.clone()).map(|index| Listed::Object(index, *usage)),
        };
        exporter.archive.listed.push(entry.map_err(blame(position))?);
    }
    exporter.archive.encode()
}

fn handle(object: &(impl Reference + ?Sized)) -> Handle {
    object.header().handle
}

fn owner(object: &Object) -> Option<Object> {
    downcast::<Data>(object.clone())?.owner.get()?.container.upgrade()
}

fn root(object: &Object) -> Option<Object> {
    match &downcast::<Data>(object.clone())?.storage {
        Storage::View { root, .. } => Some(root.clone()),
        _ => None,
    }
}

fn items(object: &Object) -> Vec<Object> {
    let items: Vec<_> = match (downcast::<Data>(object.clone()), downcast::<Delay>(object.clone())) {
        (Some(data), _) => data.items().to_vec(),
        (_, Some(delay)) => (0..delay.slots()).map(|age| delay.slot(age).clone()).collect(),
        _ => Vec::new(),
    };
    items.into_iter().map(|item| item as Object).collect()
}

/// The object and all that it contains, each before its items.
fn family(object: Object, depth: usize) -> Result<Vec<Object>> {
    ensure!(
        depth <= MAX_EXPORTED_DEPTH,
        VX_ERROR_NO_RESOURCES,
        "it has containers more than {MAX_EXPORTED_DEPTH} deep"
    );
    let mut members = vec![object];
    for item in items(&members[0]) {
        members.extend(family(item, depth + 1)?);
    }
    Ok(members)
}

fn object_of(argument: &Argument) -> Object {
    match argument {
        Argument::Data(binding) => binding.current().clone(),
        Argument::Delay(delay) => delay.clone(),
    }
}

impl Exporter<'_> {
    /// Takes note of an entry of the application's list.
    fn note(&mut self, object: &Object, usage: Use) -> Result<()> {
        if let Some(graph) = downcast::<Graph>(object.clone()) {
            ensure!(
                !self.graphs.iter().any(|other| Arc::ptr_eq(other, &graph)),
                VX_ERROR_INVALID_PARAMETERS,
                "it is listed twice"
            );
            self.graphs.push(graph);
            return Ok(());
        }
        if let Some(data) = downcast::<Data>(object.clone()) {
            ensure!(data.scope.is_none(), VX_ERROR_INVALID_PARAMETERS, "it is virtual");
            ensure!(
                usage == Use::ApplicationCreate
                    || data.is_view()
                    || !data.storage.is_borrowed() && !data.is_lent(),
                VX_ERROR_INVALID_PARAMETERS,
                "it was created from a handle, so its use must be VX_IX_USE_APPLICATION_CREATE"
            );
        } else if downcast::<Delay>(object.clone()).is_none() {
            bail!(VX_ERROR_INVALID_TYPE, "only graphs and data objects can be exported");
        }
        ensure!(
            self.uses.insert(handle(&**object), usage).is_none(),
            VX_ERROR_INVALID_PARAMETERS,
            "it is listed twice"
        );
        Ok(())
    }

    /// The use that the application gave for an object, or else for what it is in.
    fn use_of(&self, object: &Object) -> Option<Use> {
        let inherited =
            || [owner(object), root(object)].iter().flatten().find_map(|outer| self.use_of(outer));
        self.uses.get(&handle(&**object)).copied().or_else(inherited)
    }

    /// Verifies a graph, checks what the application can reach of it, and finds its inputs.
    fn note_graph(&mut self, graph: &Graph) -> Result<()> {
        let (fixed, queued) = (graph.fixed_objects()?, graph.queued());
        for data in fixed {
            let header = data.header();
            ensure!(
                self.use_of(&(data.clone() as Object)).is_none(),
                VX_ERROR_INVALID_PARAMETERS,
                "{header} decides how a node runs, so it cannot be listed"
            );
        }
        let (mut read, mut made) = (Vec::<Object>::new(), Vec::<Object>::new());
        for index in 0..graph.parameter_count() {
            let Some(role) = graph.role(index)? else { continue };
            if !queued.contains(&index) {
                let is_listed = self.use_of(&(role.pattern as Object)).is_some();
                ensure!(
                    is_listed,
                    VX_ERROR_INVALID_PARAMETERS,
                    "the object of graph parameter {index} must be listed too"
                );
            } else if role.direction == Direction::Input {
                for data in graph.listed(index)? {
                    read.push(role.whole(&data)?);
                }
            }
        }
        for node in graph.nodes() {
            let replicas = node.setup.lock().clone().replicas()?;
            for (argument, param) in
                replicas.iter().flat_map(|arguments| arguments.iter().zip(node.kernel.params()))
            {
                match argument {
                    // Aging brings every object of a delay to this slot.
                    Some(Argument::Data(Binding::Delayed { delay, .. }) | Argument::Delay(delay)) => {
                        self.inputs.extend(family(delay.clone(), 0)?.iter().map(|member| handle(&**member)));
                    }
                    Some(argument) if param.direction == Direction::Output => made.push(object_of(argument)),
                    Some(argument) => read.push(object_of(argument)),
                    None => {}
                }
            }
        }
        let members = |objects: Vec<Object>| -> Result<HashSet<_>> {
            let families = objects.into_iter().map(|object| family(object, 0)).collect::<Result<Vec<_>>>()?;
            Ok(families.iter().flatten().map(|member| handle(&**member)).collect())
        };
        self.inputs.extend(members(read)?.difference(&members(made)?));
        Ok(())
    }

    fn is_supplied(&self, object: &Object) -> bool {
        self.uses.get(&handle(&**object)) == Some(&Use::ApplicationCreate)
    }

    /// Adds an object, with the container that it is in, unless the application will supply it on its own.
    fn add(&mut self, object: Object) -> Result<Index> {
        let own = handle(&*object);
        if !self.indices.contains_key(&own) {
            let outer = |inner: &Object| owner(inner).filter(|_| !self.is_supplied(inner));
            let top =
                std::iter::successors(Some(object), outer).last().expect("there is at least the object");
            let (is_supplied, members) = (self.is_supplied(&top), family(top, 0)?);
            for member in &members[1..] {
                let (header, is_listed) = (member.header(), self.uses.contains_key(&handle(&**member)));
                ensure!(
                    !(is_listed && (is_supplied || self.is_supplied(member))),
                    VX_ERROR_INVALID_PARAMETERS,
                    "{header} is listed apart from its container, and the application cannot create only one of them"
                );
            }
            for root in members.iter().filter(|_| !is_supplied).filter_map(root) {
                self.add(root)?;
            }
            members.iter().try_for_each(|member| self.add_record(member, is_supplied))?;
        }
        Ok(self.indices[&own])
    }

    fn add_record(&mut self, object: &Object, is_supplied: bool) -> Result<()> {
        let (count, name) = (self.archive.objects.len(), object.header().name_bytes().into());
        ensure!(
            count < MAX_EXPORTED_OBJECTS,
            VX_ERROR_NO_RESOURCES,
            "an export holds at most {MAX_EXPORTED_OBJECTS} objects"
        );
        let (scope, view, uniform, values) = Default::default();
        let mut record =
            format::Object { name, form: Form::Delay { slots: 0 }, scope, view, uniform, values };
        match downcast::<Data>(object.clone()) {
            None => record.form = Form::Delay { slots: items(object).len() as u64 },
            Some(data) => {
                record.form = form::stored(self.context, data.declared());
                if !is_supplied {
                    self.describe_storage(&data, &mut record)?;
                }
            }
        }
        self.indices.insert(handle(&**object), count as Index);
        self.archive.objects.push(record);
        Ok(())
    }

    fn describe_storage(&self, data: &Arc<Data>, record: &mut format::Object) -> Result<()> {
        if let Some(scope) = &data.scope {
            let graph = self.graphs.iter().position(|graph| Arc::ptr_eq(&graph.scope, scope));
            record.scope = Some(
                graph
                    .ok_or_else(|| error!(VX_ERROR_INVALID_SCOPE, "{} is of another graph", data.header()))?
                    as Index,
            );
        }
        if let Storage::View { root, windows } = &data.storage {
            let windows = windows[..data.declared().parts().max(1)].iter().map(|window| format::Window {
                plane: window.part as u8,
                ranges: window.ranges.each_ref().map(|range| [range.start as u64, range.end as u64]),
            });
            record.view =
                Some(format::View { root: self.indices[&handle(&**root)], windows: windows.collect() });
        }
        record.uniform = data.uniform.get().map(|&value| bytemuck::cast(value));
        let is_wanted = match self.use_of(&(data.clone() as Object)) {
            Some(usage) => usage == Use::ExportValues,
            None => self.inputs.contains(&handle(&**data)),
        };
        let has_own = data.scope.is_none() && data.items().is_empty() && !data.is_read_only();
        record.values = (is_wanted && has_own).then(|| values::stored(data)).transpose()?;
        Ok(())
    }

    fn add_node(&mut self, node: &Node) -> Result<format::Node> {
        let setup = node.setup.lock().clone();
        ensure!(
            setup.callback.is_none(),
            VX_ERROR_NOT_SUPPORTED,
            "{node} has a callback, which no export can hold"
        );
        let arguments = setup
            .arguments
            .iter()
            .map(|argument| argument.as_ref().map(|it| self.add(object_of(it))).transpose());
        Ok(format::Node {
            name: node.header().name_bytes().into(),
            kernel: node.kernel.lasting_name()?.to_bytes().to_vec().into(),
            arguments: arguments.collect::<Result<_>>()?,
            border: (setup.border.mode, bytemuck::cast(setup.border.constant_value)),
            target: match setup.target {
                Target::Any => format::Target::Any,
                Target::Cpu => format::Target::Cpu,
                Target::Gpu | Target::GpuIfAny | Target::GpuUnopened => format::Target::Gpu,
            },
            replicated: node.replicated(),
        })
    }

    fn add_graph(&mut self, graph: &Graph) -> Result<Index> {
        let (nodes, auto_aged) = (graph.nodes(), graph.state.lock().auto_aged.clone());
        let position = |node: Arc<Node>| match nodes.iter().position(|other| Arc::ptr_eq(other, &node)) {
            Some(position) => Ok(position as Index),
            None => bail!(VX_ERROR_INVALID_GRAPH, "it still refers to {node}, which was removed"),
        };
        let parameter =
            |index| graph.parameter(index).and_then(|(node, at)| Ok((position(node)?, at as u32)));
        let mut queues = Vec::new();
        for index in graph.queued() {
            let objects = graph.listed(index)?.into_iter().map(|data| self.add(data));
            queues.push((index as u32, objects.collect::<Result<_>>()?));
        }
        let record = format::Graph {
            name: graph.header().name_bytes().into(),
            nodes: nodes.iter().map(|node| self.add_node(node)).collect::<Result<_>>()?,
            parameters: (0..graph.parameter_count()).map(parameter).collect::<Result<_>>()?,
            auto_aged: auto_aged.into_iter().map(|delay| self.add(delay)).collect::<Result<_>>()?,
            schedule_mode: graph.schedule_mode() as i32,
            queues,
            pipeline_depth: graph.wished_depth(),
            can_stream: graph.can_stream(),
            trigger: graph.trigger().map(position).transpose()?,
        };
        self.archive.graphs.push(record);
        Ok(self.archive.graphs.len() as Index - 1)
    }
}
