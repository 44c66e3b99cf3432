//! Carrying out the statements of a text.

use std::collections::HashMap;
use std::ffi::CString;
use std::io::Read;
use std::sync::Arc;

use super::constants::{self, enumerator, integer, struct_name};
use super::expression::evaluate;
use super::script::{Script, State, is_variable};
use super::{Library, description};
use crate::graph::vendor::{self, Affinity};
use crate::graph::{Argument, Catalog, Graph, Node};
use crate::object::{Context, Data, Reference};
use crate::stage::{Desc, PyramidDesc};
use crate::types::c::*;
use crate::types::limits::{MAX_NESTED_OBJECTS, MAX_TEXT_BYTES, MAX_TEXT_DEPTH};
use crate::types::{Error, Result, bail, decode_text, ensure, error, parse_enum};

/// The objects that are called `$1`, `$2` and so on. One that is not valid fails only if it is used.
type Arguments = Vec<Result<Option<Argument>>>;

pub struct Options<'a> {
    pub arguments: Arguments,
    /// How many levels of macros and files, counting the text itself, show their statements in the log.
    pub echo: usize,
    /// Gets each object that was declared with more text after its description, with its name and that text.
    pub declared: &'a mut dyn FnMut(&Argument, &str, &str),
}

/// Adds the nodes of a text and validates the graph. It gives the objects of `set-args`, if the text has that.
///
/// After a failure the graph is as it was. Only the modules and the types that the text has added remain.
pub fn import(graph: &Arc<Graph>, text: &[u8], options: Options) -> Result<Option<Vec<Argument>>> {
    let (context, count, affinity) =
        (graph.header().context(), graph.node_count(), graph.vendor.options.lock().affinity);
    let (library, echo) = (Library::of(context), options.echo);
    let (objects, named) = (context.objects(), context.named_objects());
    let mut importer = Importer { graph, context, library, echo, objects, named, made: Made::default() };
    let mut frame = Frame { arguments: options.arguments, ..Frame::default() };
    let result = decode_text(text).and_then(|text| importer.run(&text, &mut frame)).and_then(|()| {
        importer
            .made
            .declared
            .iter()
            .for_each(|(object, name, params)| (options.declared)(object, name, params));
        graph.validate()
    });
    if let Err(error) = result {
        graph.take_back_nodes(count);
        graph.vendor.options.lock().affinity = affinity;
        return Err(error);
    }
    let Importer { library, made, .. } = importer;
    library.macros.lock().extend(made.macros);
    for (name, object) in made.names {
        let is_virtual = object.binding().is_some_and(|binding| binding.current().scope.is_some());
        graph.names.lock().remove(&name);
        (if is_virtual { &graph.names } else { &library.names }).lock().insert(name, object);
    }
    Ok(frame.is_set.then(|| frame.arguments.into_iter().flatten().flatten().collect()))
}

struct Importer<'a> {
    graph: &'a Arc<Graph>,
    context: &'a Arc<Context>,
    library: Arc<Library>,
    echo: usize,
    /// How many the context had at the start.
    objects: u32,
    /// Those that the application has named.
    named: HashMap<String, Arc<dyn Reference>>,
    made: Made,
}

/// What the text has defined so far.
#[derive(Default)]
struct Made {
    state: State,
    names: HashMap<String, Argument>,
    macros: HashMap<String, Arc<str>>,
    declared: Vec<(Argument, String, String)>,
    /// How many texts have been run, which keeps their local names apart.
    texts: usize,
}

/// One use of a text, a macro or a file.
#[derive(Default)]
struct Frame {
    arguments: Arguments,
    /// Whether `set-args` has replaced them.
    is_set: bool,
    aliases: HashMap<String, String>,
    depth: usize,
    /// For the names of nodes: the macro or the file, and a space.
    origin: String,
}

fn c_string(word: &str) -> Result<CString> {
    CString::new(word).map_err(|_| error!(VX_FAILURE, "{word:?} has a zero byte"))
}

impl Importer<'_> {
    fn run(&mut self, text: &str, frame: &mut Frame) -> Result<()> {
        ensure!(
            frame.depth <= MAX_TEXT_DEPTH,
            VX_FAILURE,
            "macros and files nest past the limit of {MAX_TEXT_DEPTH}"
        );
        self.made.state.spend(0, text.len())?;
        self.made.texts += 1;
        let mut script = Script::new(text, format!("L{}", self.made.texts));
        let mut run = || {
            while let Some(statement) = script.next(&mut self.made.state)? {
                if frame.depth < self.echo {
                    self.context.log(
                        self.graph.header().handle,
                        VX_SUCCESS.raw(),
                        &statement.escape_debug().to_string(),
                    );
                }
                match statement.split_whitespace().collect::<Vec<_>>()[..] {
                    ["exit", ..] => break,
                    ref words => self.execute(words, &mut script, frame)?,
                }
                let made = self.context.objects().saturating_sub(self.objects) as usize;
                ensure!(
                    made <= MAX_NESTED_OBJECTS,
                    VX_FAILURE,
                    "the text is past the limit of {MAX_NESTED_OBJECTS} objects"
                );
            }
            Ok(())
        };
        run().map_err(|error: Error| error.within(format_args!("line {}", script.line)))
    }

    fn execute(&mut self, words: &[&str], script: &mut Script, frame: &mut Frame) -> Result<()> {
        match *words {
            [] => {}
            ["data", name, "=", description] => {
                let (object, params) = self.create(description, frame)?;
                object.object().header().set_name(&c_string(name)?);
                self.made.declared.extend(params.map(|params| (object.clone(), name.into(), params.into())));
                self.made.names.insert(name.into(), object);
            }
            ["node", kernel, ref words @ ..] => {
                let node = self.add_node(kernel, words, frame)?;
                // Verification names the node, and so the line.
                node.header().set_name(&c_string(&format!("{}line {}", frame.origin, script.line))?);
            }
            ["macro", name, ref words @ ..] => {
                let body =
                    self.find_macro(name).ok_or_else(|| error!(VX_FAILURE, "there is no macro {name:?}"))?;
                self.call(name, &body, words, frame)
                    .map_err(|error| error.within(format_args!("macro {name:?}")))?;
            }
            ["file", name, ref words @ ..] => {
                let called = read(name).and_then(|text| self.call(name, &text, words, frame));
                called.map_err(|error| error.within(format_args!("file {name:?}")))?;
            }
            ["def-macro", name] => {
                let body = script.take_macro()?;
                // A text can be imported again.
                let is_new = self.find_macro(name).is_none_or(|known| *known == body);
                ensure!(is_new, VX_FAILURE, "there already is a macro {name:?}");
                self.made.macros.insert(name.into(), body.into());
            }
            [keyword @ ("def-var" | "def-var-default"), name, ref value @ ..] if value.len() < 2 => {
                match (self.made.state.variables.contains_key(name), keyword) {
                    (false, _) => self.define(name, value.first().unwrap_or(&""), frame)?,
                    (true, "def-var") => bail!(VX_FAILURE, "there already is a variable {name}"),
                    (true, _) => {}
                }
            }
            ["import", module] => Catalog::of(self.context).load(self.context, &c_string(module)?)?,
            ["type", name, definition] => self.define_type(name, definition)?,
            ["alias", name, other] => _ = frame.aliases.insert(name.into(), other.into()),
            ["affinity", "CPU" | "GPU"] => self.graph.vendor.options.lock().affinity = affinity(words[1])?,
            ["affinity", _] => self.graph.vendor.options.lock().affinity = Affinity::default(),
            ["directive", name, directive] => {
                vendor::direct(
                    self.data(name, frame)?,
                    parse_enum("the directive", enumerator(directive)?)?,
                )?;
            }
            ["set-args", ref descriptions @ ..] => {
                let (count, room) = (descriptions.len(), frame.arguments.len());
                ensure!(
                    count <= room,
                    VX_FAILURE,
                    "set-args has {count} objects; the caller has room for {room}"
                );
                let made = descriptions.iter().map(|word| Ok(Ok(Some(self.create(word, frame)?.0))));
                (frame.arguments, frame.is_set) = (made.collect::<Result<_>>()?, true);
            }
            ["#!bytes", name, offset, digits] => fill(&*self.own(name)?, offset, digits)?,
            ["#!colour", name, space, range] => {
                let space = parse_enum("the colour space", enumerator(space)?)?;
                self.own(name)?.set_colours(space, parse_enum("the channel range", enumerator(range)?)?);
            }
            _ => bail!(
                VX_FAILURE,
                "{:?} is not a statement, or has the wrong number of words",
                words.join(" ")
            ),
        }
        Ok(())
    }

    fn create<'w>(&self, description: &'w str, frame: &Frame) -> Result<(Argument, Option<&'w str>)> {
        description::create(self.graph, description, &|name| self.data(name, frame))
    }

    /// What a word stands for: `null`, `$1`, a name, a part of either, or a new object.
    fn argument(&self, word: &str, frame: &Frame) -> Result<Option<Argument>> {
        let word = frame.aliases.get(word).map_or(word, String::as_str);
        if word.contains(':') {
            return Ok(Some(self.create(word, frame)?.0));
        }
        let mut pieces = word.split('[');
        let name = pieces.next().unwrap_or_default();
        let name = frame.aliases.get(name).map_or(name, String::as_str);
        let whole = match name.strip_prefix('$').and_then(|number| number.parse::<usize>().ok()) {
            // A caller may leave out the last arguments, for optional parameters.
            Some(number) => frame.arguments.get(number.wrapping_sub(1)).cloned().unwrap_or(Ok(None))?,
            None if name == "null" => None,
            // In MIVisionX a name may have brackets of its own.
            None => match self.find(word) {
                Some(found) => return Ok(Some(found)),
                None => {
                    Some(self.find(name).ok_or_else(|| error!(VX_FAILURE, "there is no object {name:?}"))?)
                }
            },
        };
        pieces.try_fold(whole, |whole, index| {
            let part = whole
                .zip(index.strip_suffix(']').and_then(integer))
                .and_then(|(whole, index)| part(&whole, index));
            part.ok_or_else(|| error!(VX_FAILURE, "{word:?} is not a plane, a level, an item or a slot"))?
                .map(Some)
        })
    }

    fn find(&self, name: &str) -> Option<Argument> {
        let earlier = || {
            [&self.graph.names, &self.library.names].iter().find_map(|names| names.lock().get(name).cloned())
        };
        self.made
            .names
            .get(name)
            .cloned()
            .or_else(earlier)
            .or_else(|| Argument::new(self.named.get(name)?.clone()).ok())
    }

    fn data(&self, word: &str, frame: &Frame) -> Result<Arc<Data>> {
        ensure!(!word.contains(':'), VX_FAILURE, "{word:?} must be a name");
        match self.argument(word, frame)? {
            Some(Argument::Data(binding)) => Ok(binding.current().clone()),
            _ => bail!(VX_FAILURE, "{word:?} is not a data object"),
        }
    }

    /// An object that this text has declared.
    fn own(&self, name: &str) -> Result<Arc<Data>> {
        let binding = self.made.names.get(name).and_then(Argument::binding);
        Ok(binding
            .ok_or_else(|| error!(VX_FAILURE, "the text has no data object {name:?}"))?
            .current()
            .clone())
    }

    fn find_macro(&self, name: &str) -> Option<Arc<str>> {
        self.made.macros.get(name).cloned().or_else(|| self.library.macros.lock().get(name).cloned())
    }

    fn add_node(&self, kernel: &str, words: &[&str], frame: &Frame) -> Result<Arc<Node>> {
        let kernel = Catalog::of(self.context).by_name(self.context, &c_string(kernel)?)?;
        let (attributes, words): (Vec<&str>, Vec<_>) =
            words.iter().partition(|word| word.starts_with("attr:"));
        let arguments = words.iter().map(|word| self.argument(word, frame)).collect::<Result<_>>()?;
        let node = self.graph.add_node(kernel, arguments)?;
        for word in attributes {
            match word["attr:".len()..].split_once(':') {
                Some(("BORDER_MODE", mode)) => node.set_border(border(mode)?)?,
                Some(("AFFINITY", place)) => node.set_affinity(affinity(place)?),
                _ => bail!(VX_FAILURE, "{word:?} must start with attr:BORDER_MODE: or attr:AFFINITY:"),
            }
        }
        Ok(node)
    }

    /// Runs a macro or a file.
    fn call(&mut self, name: &str, text: &str, words: &[&str], caller: &Frame) -> Result<()> {
        let origin = format!("{} ", name.rsplit('/').next().unwrap_or(name));
        let mut frame = Frame { depth: caller.depth + 1, origin, ..Frame::default() };
        for word in words {
            match word.strip_prefix("/def-var:").map(|definition| definition.split_once('=')) {
                Some(Some((name, value))) => self.define(name, value, caller)?,
                Some(None) => bail!(VX_FAILURE, "{word:?} must be like /def-var:Name=value"),
                None => frame.arguments.push(Ok(self.argument(word, caller)?)),
            }
        }
        self.run(text, &mut frame)
    }

    fn define(&mut self, name: &str, value: &str, frame: &Frame) -> Result<()> {
        ensure!(
            is_variable(name),
            VX_FAILURE,
            "the variable {name:?} must be a capital, then letters, digits or _"
        );
        let image = |name| match self.data(name, frame)?.declared() {
            Desc::Image(image) | Desc::Pyramid(PyramidDesc { base: image, .. }) => Ok(image),
            other => Err(error!(VX_FAILURE, "{name:?} is {other}; it must be an image or a pyramid")),
        };
        let value = match value.strip_suffix(')').and_then(|call| call.split_once('(')) {
            Some(("WIDTH", name)) => image(name)?.width.to_string(),
            Some(("HEIGHT", name)) => image(name)?.height.to_string(),
            Some(("FORMAT", name)) => constants::format_name(image(name)?.format),
            _ => evaluate(value, None).map_or(value.into(), |number| number.to_string()),
        };
        self.made.state.variables.insert(name.into(), value);
        Ok(())
    }

    fn define_type(&self, name: &str, definition: &str) -> Result<()> {
        let size = definition.strip_prefix("userstruct:").and_then(|size| size.parse().ok());
        let size = size.ok_or_else(|| error!(VX_FAILURE, "{definition:?} must be like userstruct:12"))?;
        let known = self.context.user_structs.lock().iter().find(|known| struct_name(known) == name).cloned();
        let item = known.map_or_else(
            || self.context.register_struct(size, Some(&c_string(name)?)),
            |known| Ok(known.item),
        )?;
        ensure!(item.size == size, VX_FAILURE, "there already is a type {name:?}, of {} bytes", item.size);
        Ok(())
    }
}

/// A slot of a delay, by its age with either sign, an item of a container, or a plane.
fn part(whole: &Argument, index: i128) -> Option<Result<Argument>> {
    let data = match whole {
        Argument::Delay(delay) => {
            let age = index.unsigned_abs().try_into().ok().filter(|&age| age < delay.slots())?;
            return Some(Ok(delay.slot(age).clone().into()));
        }
        Argument::Data(binding) => binding.current(),
    };
    let (index, planes) = (usize::try_from(index).ok()?, data.declared().parts());
    match data.items().get(index) {
        Some(item) => Some(Ok(item.clone().into())),
        None => (planes > 1 && index < planes).then(|| data.plane(index).map(Into::into)),
    }
}

fn read(name: &str) -> Result<String> {
    let unreadable = |cause| error!(VX_FAILURE, "it cannot be read: {cause}");
    // A pipe or a device might never end.
    ensure!(std::fs::metadata(name).map_err(unreadable)?.is_file(), VX_FAILURE, "it is not a regular file");
    let mut bytes = Vec::new();
    let file = std::fs::File::open(name).map_err(unreadable)?;
    file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    ensure!(bytes.len() <= MAX_TEXT_BYTES, VX_FAILURE, "it is past the limit of {MAX_TEXT_BYTES} bytes");
    decode_text(&bytes)
}

fn border(word: &str) -> Result<vx_border_t> {
    let value = word.strip_prefix("CONSTANT,").and_then(integer);
    let mode = match word {
        "UNDEFINED" => VX_BORDER_UNDEFINED,
        "REPLICATE" => VX_BORDER_REPLICATE,
        _ if value.is_some() => VX_BORDER_CONSTANT,
        _ => bail!(
            VX_FAILURE,
            "the border is {word:?}; it must be UNDEFINED, REPLICATE, or CONSTANT and a number"
        ),
    };
    Ok(vx_border_t { mode: mode.raw(), constant_value: bytemuck::cast(value.unwrap_or(0)) })
}

/// `CPU` or `GPU`, then perhaps the number of a device, and perhaps a comma and that of a group.
fn affinity(word: &str) -> Result<Affinity> {
    let parse = || {
        let (place, group) = word.split_once(',').unwrap_or((word, ""));
        let (kind, device) = place.split_at_checked(3)?;
        let number = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse().ok() };
        let device_type = match kind {
            "CPU" => AGO_TARGET_AFFINITY_CPU,
            "GPU" => AGO_TARGET_AFFINITY_GPU,
            _ => return None,
        };
        Some(AgoTargetAffinityInfo {
            device_type,
            device_info: number(device)?,
            group: number(group)?,
            reserved: 0,
        })
    };
    parse().ok_or_else(|| error!(VX_FAILURE, "the affinity is {word:?}; it must be CPU or GPU"))?.try_into()
}

/// Puts bytes, given in hexadecimal, into a small object.
fn fill(data: &Data, offset: &str, digits: &str) -> Result<()> {
    ensure!(super::export::has_settings(&data.desc()), VX_FAILURE, "{} takes no bytes", data.desc());
    let byte =
        |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok().filter(|pair| pair.len() == 2)?, 16).ok();
    let given: Option<Vec<u8>> = digits.as_bytes().chunks(2).map(byte).collect();
    let written = data.write(|bytes| {
        let given = given?;
        bytes
            .get_mut(offset.parse().ok()?..)?
            .get_mut(..given.len())
            .map(|place| place.copy_from_slice(&given))
    })?;
    written.ok_or_else(|| {
        error!(VX_FAILURE, "the bytes must be pairs of hexadecimal digits within {}", data.desc())
    })
}
