//! A stage as it turns itself into shaders.

use std::sync::Arc;

use super::*;
use crate::stage::*;
use crate::types::ItemType;
use crate::types::c::{VX_TYPE_INT32, VX_TYPE_UINT32};

pub struct Lowering<'a> {
    program: &'a mut Program,
    stage: Arc<Op>,
    /// A shader, or a task with its ports.
    pieces: Vec<(Body, Ports)>,
    inspected: Vec<Value>,
}

/// What a stage knows.
impl Lowering<'_> {
    pub fn read(&self, index: usize) -> Read {
        self.stage.ports.reads[index]
    }

    pub fn write(&self, index: usize) -> Value {
        self.stage.ports.writes[index]
    }

    pub fn desc(&self, value: Value) -> Desc {
        self.program.desc(value)
    }

    /// An input that is a plane.
    pub fn input(&self, index: usize) -> Image {
        self.image(self.read(index).value)
    }

    /// An output that is a plane.
    pub fn output(&self, index: usize) -> Image {
        self.image(self.write(index))
    }

    fn image(&self, value: Value) -> Image {
        Image { value, desc: self.program.plane(value).expect("the value is a plane") }
    }

    /// Data that passes between the stage's shaders. A plane between fused shaders is only ever in registers.
    pub fn temporary<D: Describes>(&mut self, desc: D) -> Operand<D> {
        self.program.temporary(desc)
    }

    /// Numbers for [`Shader::tables`], of which there is at least one.
    pub fn table(&mut self, name: &'static str, entries: impl IntoIterator<Item = i32>) -> Table {
        let entries: Vec<_> = entries.into_iter().collect();
        let desc = LutDesc { item: ItemType::of(VX_TYPE_INT32), count: entries.len() };
        Table { name, value: self.temporary(desc).value, entries }
    }

    /// `uint`s for [`Shader::accumulate`], which are zero when a run starts. The shader that reads the totals must
    /// [update](Shader::update) them to zero again, which saves the launch of a [`Lowering::clear`].
    pub fn accumulator(&mut self, count: usize) -> Table {
        let desc = LutDesc { item: ItemType::of(VX_TYPE_UINT32), count };
        Table { name: "", value: self.temporary(desc).value, entries: vec![0; count] }
    }

    /// Lets [uniforms](Shader::uniforms) look at an input that a shader binds too. If the GPU made that input, the
    /// host then waits for it.
    pub fn inspect(&mut self, index: usize) {
        self.inspected.push(self.read(index).value);
    }
}

/// What it adds, each piece after those that it reads from.
impl Lowering<'_> {
    fn add(&mut self, code: String, threads: Threads) -> &mut Shader {
        let shader = Shader {
            stage: self.stage.clone(),
            code,
            functions: Vec::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            tables: Vec::new(),
            constants: Vec::new(),
            uniforms: Vec::new(),
            threads,
        };
        self.pieces.push((Body::Shader(Box::new(shader)), Ports::default()));
        match self.pieces.last_mut() {
            Some((Body::Shader(shader), _)) => shader,
            _ => unreachable!("it was just added"),
        }
    }

    /// Code for each pixel `x`, `y` of the planes that it writes, or else of its first input.
    ///
    /// If it writes planes, it may run several times for a pixel, and `is_own` is true for one of them. It may also
    /// run just outside the plane; `x` and `y` are then clamped, and the result is dropped. `odd_x` is `x & 1`, but
    /// is known to the compiler.
    pub fn pixels(&mut self, code: impl Into<String>) -> &mut Shader {
        self.add(code.into(), Threads::Pixels(PixelParts::default()))
    }

    /// [`Lowering::pixels`] over the stage's own inputs and outputs, under these names. An empty name skips one.
    pub fn map(
        &mut self,
        inputs: &[&'static str],
        outputs: &[&'static str],
        code: impl Into<String>,
    ) -> &mut Shader {
        self.pixels(code).bind(inputs, outputs)
    }

    /// A kernel for each thread `x`, `y` of the blocks that cover `count`, so also for some beyond it. A block has
    /// at most 256 threads. Planes are read whole.
    pub fn grid(&mut self, count: [u32; 2], block: [u32; 2], code: impl Into<String>) -> &mut Shader {
        self.add(code.into(), Threads::Grid { count, block })
    }

    /// A kernel for each `index` below `count`.
    pub fn each(&mut self, count: usize, code: &str) -> &mut Shader {
        // Several indices a thread keep more loads in flight.
        let each =
            "UNROLL for (int _k = 0; _k < 4; _k++) {\nconst int index = (4 * GROUP_X + _k) * 256 + LOCAL_X;";
        let code = format!("{each}\nif (index < _count) {{\n{code}\n}}\n}}");
        self.grid([count.div_ceil(4) as u32, 1], [256, 1], code).constant("_count", count as i32)
    }

    /// [`Lowering::each`] over the items of the stage's first output, with names as for [`Lowering::map`].
    pub fn map_items(
        &mut self,
        inputs: &[&'static str],
        outputs: &[&'static str],
        code: &str,
    ) -> &mut Shader {
        let count = Layout::of(&self.desc(self.write(0)), 0).dims.iter().product();
        self.each(count, code).bind(inputs, outputs)
    }

    /// Sets all the bytes of a value that is not a plane to zero, for later shaders to [update](Shader::update).
    pub fn clear(&mut self, value: Value) {
        let (words, code) = match self.desc(value) {
            Desc::Array(_) => (1, "cleared_count = 0;"),
            desc => (Layout::of(&desc, 0).allocation().div_ceil(4), "((GLOBAL uint *)cleared)[index] = 0;"),
        };
        self.each(words, code).write("cleared", value);
    }

    /// A last piece of the work that stays on the processor.
    pub fn task(&mut self, task: impl Task, reads: &[Value], writes: &[Value]) {
        let ports = Ports { reads: reads.iter().copied().map(Read::whole).collect(), writes: writes.into() };
        self.pieces.push((Body::Task(Box::new(task)), ports));
    }

    /// Fills a value that is not a plane from one of the same layout, which the expression `from` names.
    pub fn copy_bytes(&mut self, from: &str, to: Value) -> &mut Shader {
        let desc = self.desc(to);
        let header = if let Desc::Array(_) = desc { ARRAY_HEADER } else { 0 };
        let code =
            format!("((GLOBAL uchar *)to)[index - header] = ((GLOBAL const uchar *){from})[index - header];");
        self.each(Layout::of(&desc, 0).allocation(), &code).write("to", to).constant("header", header as i32)
    }

    fn copy(&mut self) {
        let (from, to) = (self.read(0), self.write(0));
        match self.desc(to) {
            Desc::Image(plane) if plane.format.bits() <= 32 => self.map(&["from"], &["to"], "to = from;"),
            Desc::Image(plane) => {
                let code = "if (x < 2 * to_width && y < to_height) to_row(y)[x] = from_row(y)[x];";
                self.grid([2 * plane.width, plane.height], [32, 8], code).read("from", from).write("to", to)
            }
            _ => self.copy_bytes("from", to).read("from", from),
        };
    }
}

impl Op {
    /// The operations that do this one's work on a GPU. If it has none, it comes back as it was.
    #[expect(clippy::result_large_err, reason = "the error is the operation itself, handed back")]
    pub fn lower(self, program: &mut Program) -> Result<Vec<Op>, Op> {
        let (stage, first_temporary) = (Arc::new(self), program.operands.len());
        let mut gpu = Lowering { program, stage: stage.clone(), pieces: Vec::new(), inspected: Vec::new() };
        match &stage.body {
            Body::Rows(rows) => rows.gpu(&mut gpu),
            Body::Task(task) => task.gpu(&mut gpu),
            Body::Copy => gpu.copy(),
            Body::Shader(_) | Body::Foreign(_) => {}
        }
        let Lowering { program, mut pieces, inspected, stage: shared } = gpu;
        drop(shared);
        let is_too_tall = |(body, _): &(Body, Ports)| matches!(body, Body::Shader(shader) if matches!(shader.threads, Threads::Grid { count, block } if count[1].div_ceil(block[1]) > MAX_BLOCKS_DOWN));
        if pieces.iter().any(is_too_tall) {
            pieces.clear();
        }
        if pieces.is_empty() {
            return Err(Arc::into_inner(stage).expect("only shaders share their stage"));
        }

        let is_bound = |value: Value| {
            pieces.iter().any(|(body, ports)| match body {
                Body::Shader(shader) => shader.inputs.iter().any(|input| input.read.value == value),
                _ => ports.reads.iter().any(|read| read.value == value),
            })
        };
        let on_host = |read: &&Read| {
            program.plane(read.value).is_none() && (!is_bound(read.value) || inspected.contains(&read.value))
        };
        let on_host: Vec<Read> = stage.ports.reads.iter().filter(on_host).copied().collect();
        let finish = |(mut body, mut ports): (Body, Ports)| {
            if let Body::Shader(shader) = &mut body {
                let is_fusable = shader.is_fusable();
                for output in shader.outputs.iter().filter(|output| output.is_update) {
                    shader.inputs.push(Input { name: "", read: Read::whole(output.value), steps: None });
                }
                for Input { read, steps, .. } in &mut shader.inputs {
                    if steps.is_none() && !(is_fusable && matches!(read.footprint, Footprint::Window(_))) {
                        read.footprint = Footprint::Whole;
                    }
                }
                // Only a window can be fed from registers.
                let port = |input: &Input| {
                    if input.steps.is_some() { Read::whole(input.read.value) } else { input.read }
                };
                ports.reads = shader.inputs.iter().map(port).chain(on_host.iter().copied()).collect();
                ports.writes = shader.outputs.iter().map(|output| output.value).collect();
            }
            // The compiler renames values, so one that a stage kept from its expansion may have no memory.
            let is_known = |value: Value| {
                value.operand() >= first_temporary
                    || stage.ports.writes.contains(&value)
                    || stage.ports.reads.iter().any(|read| read.value == value)
            };
            let mut values = ports.reads.iter().map(|read| read.value).chain(ports.writes.iter().copied());
            assert!(values.all(is_known), "a shader takes its values from the lowering");
            Op { origin: stage.origin, ports, body }
        };
        Ok(pieces.into_iter().map(finish).collect())
    }
}
