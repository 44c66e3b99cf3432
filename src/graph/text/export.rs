//! A graph as the text that makes it again.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::sync::Arc;

use super::constants::{enumerator_name, format_name, is_plain, struct_name, type_name};
use crate::graph::argument::Binding;
use crate::graph::{Argument, Graph, Node, Target};
use crate::object::{Context, Data, Handle, Reference, Storage, Window, downcast};
use crate::stage::*;
use crate::types::c::*;
use crate::types::{Format, ItemType, Result, bail, error};

/// `arguments` are written as `$1`, `$2` and so on. A replicated node becomes one node for each replica.
pub fn export(graph: &Graph, arguments: &[Option<Argument>], comment: &str) -> Result<String> {
    let number = |(index, argument): (usize, &Option<Argument>)| {
        Some((argument.as_ref()?.object().header().handle, format!("${}", index + 1)))
    };
    let names = arguments.iter().enumerate().filter_map(number).collect();
    let context = graph.header().context();
    let mut exporter =
        Exporter { context, names, taken: HashSet::new(), head: BTreeSet::new(), data: String::new() };
    let nodes =
        graph.nodes().into_iter().map(|node| exporter.node(&node).map_err(|error| error.within(node)));
    let nodes = nodes.collect::<Result<String>>()?;
    let (head, comment) = (exporter.head.into_iter().collect::<String>(), comment.escape_debug());
    Ok(format!(
        "# ago graph dump BEGIN [{comment}]\n{head}{}{nodes}# ago graph dump END [{comment}]\n",
        exporter.data
    ))
}

/// Whether the contents are settings of a node, which belong in the text, and not data that flows through it.
pub fn has_settings(desc: &Desc) -> bool {
    matches!(
        desc,
        Desc::Scalar(_) | Desc::Threshold(_) | Desc::Matrix(_) | Desc::Convolution(_) | Desc::Lut(_)
    ) && desc.is_complete()
}

struct Exporter<'a> {
    context: &'a Context,
    names: HashMap<Handle, String>,
    taken: HashSet<String>,
    /// The lines that import modules, and then those that define types.
    head: BTreeSet<String>,
    data: String,
}

fn braced(numbers: impl Iterator<Item = usize>) -> String {
    format!("{{{}}}", numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(","))
}

fn image_fields(image: &ImageDesc) -> String {
    format!("{},{},{}", format_name(image.format), image.width, image.height)
}

impl Exporter<'_> {
    fn node(&mut self, node: &Node) -> Result<String> {
        let word = |name: &std::ffi::CStr| {
            let word = name
                .to_str()
                .ok()
                .filter(|word| !word.contains(|c: char| c.is_whitespace() || "#${\\".contains(c)));
            word.map(String::from)
                .ok_or_else(|| error!(VX_ERROR_NOT_SUPPORTED, "{name:?} cannot be one word of a text"))
        };
        self.head
            .extend(node.kernel.module().map(word).transpose()?.map(|module| format!("import {module}\n")));
        let setup = node.setup.lock().clone();
        let mut attributes = match vx_border_e::from_raw(setup.border.mode) {
            Some(VX_BORDER_REPLICATE) => " attr:BORDER_MODE:REPLICATE".into(),
            Some(VX_BORDER_CONSTANT) => {
                format!(
                    " attr:BORDER_MODE:CONSTANT,{:#010x}",
                    Format::U32.integer(setup.border.constant_value)
                )
            }
            _ => String::new(),
        };
        attributes += match setup.target {
            Target::Any => "",
            Target::Cpu => " attr:AFFINITY:CPU",
            _ => " attr:AFFINITY:GPU",
        };
        let mut lines = String::new();
        for mut arguments in setup.replicas()? {
            arguments.truncate(arguments.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
            lines += &format!("node {}", word(node.kernel.lasting_name()?)?);
            for argument in &arguments {
                lines.extend([
                    " ",
                    &argument.as_ref().map_or(Ok("null".into()), |argument| self.name(argument))?,
                ]);
            }
            lines.extend([&attributes, "\n"]);
        }
        Ok(lines)
    }

    /// The word for an object, which is declared first if it has to be.
    fn name(&mut self, argument: &Argument) -> Result<String> {
        let header = argument.object().header();
        if let Some(name) = self.names.get(&header.handle) {
            return Ok(name.clone());
        }
        let data = match argument {
            Argument::Delay(delay) => {
                let description = format!("delay:{},[{}]", delay.slots(), self.describe(delay.slot(0))?);
                return Ok(self.declare(Some(&**delay), &description));
            }
            Argument::Data(Binding::Delayed { delay, age, path }) if path.is_empty() => {
                return Ok(format!("{}[{}]", self.name(&Argument::Delay(delay.clone()))?, -(*age as isize)));
            }
            Argument::Data(binding) => binding.current(),
        };
        if let Some((container, index)) =
            data.owner.get().and_then(|it| Some((downcast::<Data>(it.container.upgrade()?)?, it.index)))
        {
            return Ok(format!("{}[{index}]", self.name(&container.into())?));
        }
        let description = match &data.storage {
            Storage::View { root, windows } => self.describe_view(data, root, &windows[0])?,
            _ => self.describe(data)?,
        };
        let name = self.declare(Some(&**data), &description);
        self.add_settings(&name, data)?;
        Ok(name)
    }

    fn declare(&mut self, object: Option<&dyn Reference>, description: &str) -> String {
        let own = object.and_then(|object| object.header().name()).filter(|name| is_plain(name));
        let generated = (self.taken.len() + 1..).map(|number| format!("data_{number}"));
        let name =
            own.into_iter().chain(generated).find(|name| !self.taken.contains(name)).unwrap_or_default();
        self.taken.insert(name.clone());
        self.names.extend(object.map(|object| (object.header().handle, name.clone())));
        _ = writeln!(self.data, "data {name} = {description}");
        name
    }

    /// Adds what a description cannot say, in lines that MIVisionX skips.
    fn add_settings(&mut self, name: &str, data: &Data) -> Result<()> {
        match data.declared() {
            Desc::Image(image) if image != image.with_format(image.format) => {
                _ = writeln!(self.data, "#!colour {name} {:#x} {:#x}", image.space.raw(), image.range.raw());
            }
            Desc::Scalar(scalar) if scalar_value(data, scalar.item)?.is_some() => {}
            Desc::Threshold(threshold) if has_only_limits(data, threshold)? => {}
            desc if has_settings(&desc) && data.scope.is_none() => data.read(|bytes| {
                const PER_LINE: usize = 64;
                for (index, chunk) in bytes.chunks(PER_LINE).enumerate().filter(|(_, chunk)| {
                    chunk.iter().any(|&byte| byte != 0) || desc.kind() == VX_TYPE_THRESHOLD
                }) {
                    let digits: String = chunk.iter().map(|byte| format!("{byte:02x}")).collect();
                    _ = writeln!(self.data, "#!bytes {name} {} {digits}", index * PER_LINE);
                }
            })?,
            _ => {}
        }
        Ok(())
    }

    fn item(&mut self, item: ItemType) -> String {
        type_name(item).map(String::from).unwrap_or_else(|| {
            let known =
                self.context.user_structs.lock().iter().find(|known| known.item == item).map(struct_name);
            let name = known.unwrap_or_default();
            self.head.insert(format!("type {name} userstruct:{}\n", item.size));
            name
        })
    }

    fn describe(&mut self, data: &Data) -> Result<String> {
        let (kind, fields) = match data.declared() {
            _ if !std::ptr::eq(data.root(), data) => {
                bail!(VX_ERROR_NOT_SUPPORTED, "a text has no images of a tensor")
            }
            Desc::Image(image) => match data.uniform.get() {
                Some(value) => ("image-uniform", image_fields(&image) + &pixel_fields(image.format, value)),
                None => ("image", image_fields(&image)),
            },
            Desc::Pyramid(PyramidDesc { levels, scale, base }) => {
                let scale = match scale {
                    VX_SCALE_PYRAMID_HALF => "HALF".into(),
                    VX_SCALE_PYRAMID_ORB => "ORB".into(),
                    _ => scale.to_string(),
                };
                ("pyramid", format!("{},{levels},{scale}", image_fields(&base)))
            }
            Desc::Scalar(d) => {
                let value = scalar_value(data, d.item)?.map_or(String::new(), |value| format!(",{value}"));
                ("scalar", self.item(d.item) + &value)
            }
            Desc::Array(d) => ("array", format!("{},{}", self.item(d.item), d.capacity)),
            Desc::Lut(d) => ("lut", format!("{},{}", self.item(d.item), d.count)),
            Desc::Matrix(d) => ("matrix", format!("{},{},{}", self.item(d.item), d.columns, d.rows)),
            Desc::Convolution(d) => ("convolution", format!("{},{},{}", d.columns, d.rows, d.scale)),
            Desc::Distribution(d) => ("distribution", format!("{},{},{}", d.bins, d.offset, d.range)),
            Desc::Remap(d) => {
                ("remap", format!("{},{},{},{}", d.source_width, d.source_height, d.width, d.height))
            }
            Desc::Threshold(ThresholdDesc { kind, input, output }) => {
                let Thresholds { lower, upper, .. } = data.read(bytemuck::pod_read_unaligned)?;
                let upper =
                    (kind == Some(VX_THRESHOLD_TYPE_RANGE)).then(|| format!(",{}", input.integer(upper)));
                let (kind, limits) = (
                    kind.map_or(0, CEnum::raw),
                    format!("{}{}", input.integer(lower), upper.unwrap_or_default()),
                );
                (
                    "threshold",
                    format!("{},{},{}:I,{limits}", enumerator_name(kind), input.code(), output.code()),
                )
            }
            Desc::Tensor(d) => (
                "tensor",
                format!(
                    "{},{},{},{}",
                    d.rank,
                    braced(d.shape().iter().copied()),
                    self.item(d.item),
                    d.fixed_point
                ),
            ),
            desc @ Desc::UserData(_) => bail!(VX_ERROR_NOT_SUPPORTED, "a text has no {desc}"),
            Desc::ObjectArray(d) => {
                ("objectarray", format!("{},[{}]", d.count, self.describe(&data.items()[0])?))
            }
        };
        Ok(format!("{kind}{}:{fields}", if data.scope.is_some() { "-virtual" } else { "" }))
    }

    fn describe_view(&mut self, view: &Data, root: &Arc<Data>, window: &Window) -> Result<String> {
        let mut master = self.name(&root.clone().into())?;
        let block = |master: &str, ranges: &[std::ops::Range<usize>]| {
            let (start, end) = (
                braced(ranges.iter().map(|range| range.start)),
                braced(ranges.iter().map(|range| range.end)),
            );
            format!("tensor-from-roi:{master},{},{start},{end}", ranges.len())
        };
        match (view.declared(), root.declared()) {
            (Desc::Image(own), Desc::Image(whole)) if own.width > 0 && own.height > 0 => {
                if own.format != whole.format {
                    master += &format!("[{}]", window.part);
                }
                let step = if own.format == Format::U1 { 8 } else { 1 };
                let (x, y) = (step * window.ranges[0].start as u32, window.ranges[1].start as u32);
                Ok(format!("image-roi:{master},{x},{y},{},{}", x + own.width, y + own.height))
            }
            (Desc::Tensor(own), Desc::Tensor(whole)) if own.rank == whole.rank => {
                Ok(block(&master, &window.ranges[..own.rank]))
            }
            // A view of fewer dimensions lies at index 0 of the others, so it takes two steps.
            (Desc::Tensor(own), Desc::Tensor(whole)) => {
                let between = self.declare(None, &block(&master, &window.ranges[..whole.rank]));
                Ok(block(&between, &own.shape().iter().map(|&dim| 0..dim).collect::<Vec<_>>()))
            }
            _ => {
                bail!(VX_ERROR_NOT_SUPPORTED, "a text has no {} within {}", view.declared(), root.declared())
            }
        }
    }
}

/// Whether a threshold is as its description makes it.
fn has_only_limits(threshold: &Data, ThresholdDesc { input, output, .. }: ThresholdDesc) -> Result<bool> {
    let (values, mut plain) =
        (threshold.read(bytemuck::pod_read_unaligned::<Thresholds>)?, Thresholds::initial(output));
    (plain.lower.S32, plain.upper.S32) = (input.integer(values.lower), input.integer(values.upper));
    Ok(bytemuck::bytes_of(&values) == bytemuck::bytes_of(&plain))
}

fn pixel_fields(format: Format, value: &vx_pixel_value_t) -> String {
    let size = format.channel_bytes();
    let channels = bytemuck::bytes_of(value).chunks(size).take(format.channels());
    channels.map(|bytes| format!(",{}", number(bytes, false))).collect()
}

fn number(bytes: &[u8], is_signed: bool) -> i128 {
    let sign = if is_signed && bytes[bytes.len() - 1] > 127 { u8::MAX } else { 0 };
    i128::from_le_bytes(std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(sign)))
}

/// Absent if the value cannot stand in a description.
fn scalar_value(scalar: &Data, item: ItemType) -> Result<Option<String>> {
    if scalar.scope.is_some() {
        return Ok(None);
    }
    if item == ItemType::STRING {
        return Ok(String::from_utf8(scalar.string()?).ok().filter(|string| is_plain(string)));
    }
    scalar.read(|bytes| {
        let bits = || number(bytes, false);
        Some(match item.name() {
            VX_TYPE_FLOAT32 => format!("{:?}", f32::from_bits(bits() as u32)),
            VX_TYPE_FLOAT64 => format!("{:?}", f64::from_bits(bits() as u64)),
            VX_TYPE_ENUM => enumerator_name(bits() as vx_enum),
            VX_TYPE_DF_IMAGE => format_name(Format::from_code(bits() as u32)?),
            VX_TYPE_CHAR | VX_TYPE_INT8 | VX_TYPE_INT16 | VX_TYPE_INT32 | VX_TYPE_INT64 | VX_TYPE_BOOL => {
                number(bytes, true).to_string()
            }
            _ if item.id < VX_TYPE_SCALAR_MAX => bits().to_string(),
            _ => None?,
        })
    })
}
