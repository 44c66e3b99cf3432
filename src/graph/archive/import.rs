//! Makes the objects of an archive, trusting nothing that it says.

use std::collections::HashMap;
use std::ffi::CStr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::form::{self, c_name};
use super::format::{self, Archive, Form, Index, Listed, Use};
use super::{check_names, values};
use crate::graph::{Argument, Catalog, Graph, Node, Parameter, Target};
use crate::object::{Context, Data, Delay, Header, Reference, Scope, Storage, Window, downcast, register};
use crate::stage::{Desc, ImageDesc};
use crate::types::c::*;
use crate::types::limits::{MAX_CONTAINER_ITEMS, MAX_EXPORTED_DEPTH, MAX_EXPORTED_OBJECTS};
use crate::types::{Result, bail, ensure, error, parse_enum};

type Object = Arc<dyn Reference>;

pub struct Import {
    header: Header,
    /// In the order of the application's list.
    pub objects: Vec<Object>,
}

impl Reference for Import {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl Import {
    /// `supply` gives the application's object for a position of the list.
    pub fn new(
        context: &Arc<Context>,
        bytes: &[u8],
        uses: &[Result<Use>],
        supply: impl Fn(usize) -> Result<Object>,
    ) -> Result<Arc<Self>> {
        let archive = Archive::decode(bytes)?;
        let (given, count) = (uses.len(), archive.listed.len());
        ensure!(given == count, VX_ERROR_INVALID_PARAMETERS, "numrefs is {given}; the export has {count}");
        let limit = MAX_EXPORTED_OBJECTS;
        ensure!(
            archive.objects.len() <= limit,
            VX_ERROR_NO_RESOURCES,
            "the export has more than {limit} objects"
        );
        let mut supplied = HashMap::new();
        for (position, (listed, given)) in archive.listed.iter().zip(uses).enumerate() {
            let &Listed::Object(index, usage) = listed else { continue };
            let given = given.clone()?;
            ensure!(
                given == usage,
                VX_ERROR_INVALID_PARAMETERS,
                "uses[{position}] is {given:?}; the export has {usage:?}"
            );
            if usage == Use::ApplicationCreate {
                supplied.insert(index as usize, (position, supply(position)?));
            }
        }

        let graphs: Vec<_> = archive.graphs.iter().map(|_| Graph::new(context)).collect();
        let mut importer =
            Importer { context, records: &archive.objects, graphs: &graphs, objects: Vec::new() };
        while importer.objects.len() < archive.objects.len() {
            match supplied.remove(&importer.objects.len()) {
                Some((position, object)) => importer
                    .adopt(object, 0)
                    .map_err(|error| error.within(format_args!("refs[{position}]")))?,
                None => importer.create_top()?,
            }
        }
        ensure!(
            supplied.is_empty(),
            VX_ERROR_INVALID_FORMAT,
            "the export has no place for a supplied object"
        );
        for (graph, record) in graphs.iter().zip(&archive.graphs) {
            importer.build(graph, record).map_err(|error| error.within(graph.header()))?;
        }
        let find = |listed: &Listed| match *listed {
            Listed::Graph(index) => Ok(entry(&graphs, index)? as Object),
            Listed::Object(index, _) => importer.object(index),
        };
        let objects: Vec<_> = archive.listed.iter().map(find).collect::<Result<_>>()?;
        check_names(objects.iter())?;
        Ok(register(context, VX_TYPE_IMPORT, |header| Self { header, objects }))
    }

    pub fn find(&self, name: &CStr) -> Result<Object> {
        let mut named = self
            .objects
            .iter()
            .filter(|object| !name.is_empty() && object.header().name_bytes() == name.to_bytes());
        match (named.next(), named.next()) {
            (Some(object), None) => Ok(object.clone()),
            (None, _) => bail!(VX_ERROR_INVALID_PARAMETERS, "it has no object of the name {name:?}"),
            _ => bail!(VX_ERROR_INVALID_PARAMETERS, "it has several objects of the name {name:?}"),
        }
    }
}

struct Importer<'a> {
    context: &'a Arc<Context>,
    records: &'a [format::Object],
    graphs: &'a [Arc<Graph>],
    /// By record, as far as they have been read. A container is absent until it has its items.
    objects: Vec<Option<Object>>,
}

fn entry<T: Clone>(list: &[T], index: Index) -> Result<T> {
    list.get(index as usize)
        .cloned()
        .ok_or_else(|| error!(VX_ERROR_INVALID_FORMAT, "the export refers to something that it lacks"))
}

fn name(header: &Header, name: &[u8]) -> Result<()> {
    if !name.is_empty() {
        header.set_name(&c_name(name)?);
    }
    Ok(())
}

impl<'a> Importer<'a> {
    fn object(&self, index: Index) -> Result<Object> {
        entry(&self.objects, index)?
            .ok_or_else(|| error!(VX_ERROR_INVALID_FORMAT, "a container is a part of itself"))
    }

    fn typed<T: Reference>(&self, index: Index) -> Result<Arc<T>> {
        let object = self.object(index)?;
        downcast(object.clone())
            .ok_or_else(|| error!(VX_ERROR_INVALID_TYPE, "{} is out of place", object.header()))
    }

    /// The next record, and its place in the list of objects.
    fn next(&mut self, depth: usize) -> Result<(&'a format::Object, usize)> {
        ensure!(
            depth <= MAX_EXPORTED_DEPTH,
            VX_ERROR_NO_RESOURCES,
            "containers are more than {MAX_EXPORTED_DEPTH} deep"
        );
        let index = self.objects.len();
        self.objects.push(None);
        Ok((
            self.records
                .get(index)
                .ok_or_else(|| error!(VX_ERROR_INVALID_FORMAT, "a container lacks items"))?,
            index,
        ))
    }

    /// Lets an object of the application's, and its items, stand for the next records.
    fn adopt(&mut self, object: Object, depth: usize) -> Result<()> {
        let (record, index) = self.next(depth)?;
        let items = match (&record.form, downcast::<Delay>(object.clone()), downcast::<Data>(object.clone()))
        {
            (&Form::Delay { slots }, delay, _) => {
                let delay = delay.filter(|delay| delay.slots() as u64 == slots);
                let delay = delay
                    .ok_or_else(|| error!(VX_ERROR_INVALID_TYPE, "it must be a delay of {slots} slots"))?;
                (0..delay.slots()).map(|age| delay.slot(age).clone()).collect()
            }
            (form, _, Some(data)) if data.scope.is_none() => {
                data.desc().check_equals(form::restored(self.context, form)?)?;
                data.items().to_vec()
            }
            _ => bail!(
                VX_ERROR_INVALID_TYPE,
                "it is {}; it must be a data object that is not virtual",
                object.header()
            ),
        };
        self.objects[index] = Some(object);
        items.into_iter().try_for_each(|item| self.adopt(item, depth + 1))
    }

    /// Makes the next object that is in no container.
    fn create_top(&mut self) -> Result<()> {
        let Form::Delay { slots } = self.records[self.objects.len()].form else {
            return self.create(0).map(drop);
        };
        let (record, index) = self.next(0)?;
        let slots = self.create_items(slots as usize, 1)?;
        for slot in &slots {
            let is_plain = slot.scope.is_none() && !slot.is_view() && !slot.is_read_only();
            ensure!(is_plain, VX_ERROR_INVALID_TYPE, "{} cannot be in a delay", slot.header());
            slot.check_like(&slots[0])?;
        }
        let delay = Delay::new(self.context, slots);
        name(delay.header(), &record.name)?;
        self.objects[index] = Some(delay);
        Ok(())
    }

    fn create_items(&mut self, count: usize, depth: usize) -> Result<Vec<Arc<Data>>> {
        ensure!(
            (1..=MAX_CONTAINER_ITEMS).contains(&count),
            VX_ERROR_INVALID_FORMAT,
            "a container has {count} items"
        );
        (0..count).map(|_| self.create(depth)).collect()
    }

    fn create(&mut self, depth: usize) -> Result<Arc<Data>> {
        let (record, index) = self.next(depth)?;
        let (context, desc) = (self.context, form::restored(self.context, &record.form)?);
        let scope =
            record.scope.map(|graph| entry(self.graphs, graph)).transpose()?.map(|graph| graph.scope.clone());
        let uniform = record.uniform.map(bytemuck::cast::<_, vx_pixel_value_t>);
        let data = match (desc, &record.view, uniform) {
            (_, Some(view), _) => {
                let window = |window: &format::Window| Window {
                    part: window.plane.into(),
                    ranges: window.ranges.map(|[start, end]| start as usize..end as usize),
                };
                let view = self
                    .typed::<Data>(view.root)?
                    .checked_view(desc, &view.windows.iter().map(window).collect::<Vec<_>>())?;
                uniform.inspect(|&value| _ = view.uniform.get_or_init(|| value));
                view
            }
            (Desc::Pyramid(_) | Desc::ObjectArray(_), ..) => self.create_container(desc, scope, depth)?,
            (Desc::Image(image), _, Some(value)) => Data::uniform_image(context, image, value)?,
            (Desc::Matrix(matrix), ..) if matrix.pattern != VX_PATTERN_OTHER => {
                Data::from_pattern(context, matrix)?
            }
            _ => Data::create(context, desc, scope.as_ref())?,
        };
        name(data.header(), &record.name)?;
        record.values.iter().try_for_each(|stored| values::restore(&data, stored))?;
        self.objects[index] = Some(data.clone());
        Ok(data)
    }

    fn create_container(&mut self, desc: Desc, scope: Option<Arc<Scope>>, depth: usize) -> Result<Arc<Data>> {
        let (items, fit) = match desc {
            Desc::Pyramid(pyramid) => {
                let levels = self.create_items(pyramid.levels, depth + 1)?;
                let fits = |(level, wanted): (&Arc<Data>, ImageDesc)| matches!(level.declared(), Desc::Image(own) if own.size() == wanted.size() && own.format == wanted.format);
                let fit = levels.iter().zip(pyramid.images()).all(fits);
                (levels, fit)
            }
            Desc::ObjectArray(array) => {
                let items = self.create_items(array.count, depth + 1)?;
                let fit = items.iter().all(|item| item.header().kind == array.kind);
                (items, fit)
            }
            _ => unreachable!("only pyramids and object arrays have items"),
        };
        let is_beside =
            |item: &Arc<Data>| item.scope.as_ref().map(Arc::as_ptr) == scope.as_ref().map(Arc::as_ptr);
        ensure!(fit && items.iter().all(is_beside), VX_ERROR_INVALID_FORMAT, "its items do not fit {desc}");
        Data::new(self.context, desc, Storage::Items(items), scope)
    }

    fn add_node(&self, graph: &Arc<Graph>, record: &format::Node) -> Result<Arc<Node>> {
        let kernel = Catalog::of(self.context).by_name(self.context, &c_name(&record.kernel)?)?;
        let count = kernel.params().len();
        ensure!(
            record.arguments.len() == count
                && record.replicated.as_ref().is_none_or(|flags| flags.len() == count),
            VX_ERROR_NOT_COMPATIBLE,
            "{kernel} has {count} parameters here, and had {} at the export",
            record.arguments.len()
        );
        let argument =
            |index: &Option<Index>| index.map(|index| Argument::new(self.object(index)?)).transpose();
        let node = graph.add_node(kernel, record.arguments.iter().map(argument).collect::<Result<_>>()?)?;
        name(node.header(), &record.name)?;
        node.set_border(vx_border_t {
            mode: record.border.0,
            constant_value: bytemuck::cast(record.border.1),
        })?;
        match record.target {
            format::Target::Any => {}
            format::Target::Cpu => node.set_target(Target::Cpu),
            format::Target::Gpu => node.set_target(Target::GpuIfAny),
        }
        record.replicated.iter().try_for_each(|flags| node.replicate(flags))?;
        Ok(node)
    }

    fn build(&self, graph: &Arc<Graph>, record: &format::Graph) -> Result<()> {
        name(graph.header(), &record.name)?;
        let nodes: Vec<_> =
            record.nodes.iter().map(|node| self.add_node(graph, node)).collect::<Result<_>>()?;
        for &(node, index) in &record.parameters {
            graph.add_parameter(&*Parameter::of_node(&entry(&nodes, node)?, index as usize)?)?;
        }
        record
            .auto_aged
            .iter()
            .try_for_each(|&delay| self.typed(delay).map(|delay| graph.auto_age(delay)))?;
        let queue = |(index, objects): &(u32, Vec<Index>)| {
            Ok((*index as usize, objects.iter().map(|&object| self.typed(object)).collect::<Result<_>>()?))
        };
        let queues = record.queues.iter().map(queue).collect::<Result<_>>()?;
        graph.configure(parse_enum("the schedule mode", record.schedule_mode)?, queues)?;
        graph.wish_depth(record.pipeline_depth)?;
        if record.can_stream {
            graph.enable_streaming(record.trigger.map(|node| entry(&nodes, node)).transpose()?)?;
        }
        graph.verify()?;
        graph.is_sealed.store(true, Relaxed);
        Ok(())
    }
}
