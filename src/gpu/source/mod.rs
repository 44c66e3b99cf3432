//! Writes the kernel around some shaders. Sizes, strides and coefficients are arguments, so the text depends only
//! on the shaders and their formats.

mod bindings;
mod dialect;
mod line;
mod rows;
mod strip;
mod tiling;

use std::fmt::Write;

pub use tiling::{Budget, Tiling, domain};

use crate::stage::{Op, Program, Threads, Value};

/// The threads of a block over pixels.
pub const BLOCK: [u32; 2] = [32, 4];

pub struct Source {
    pub text: String,
    /// The kernel's first arguments.
    pub buffers: Vec<Value>,
    /// The start of its last argument. The shaders' uniforms follow.
    pub words: Vec<Word>,
    pub word_count: usize,
    /// Absent for a grid.
    pub tiling: Option<Tiling>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Word {
    Constant(i32),
    /// How many rows a thread makes.
    Rows,
    Offset(Value),
    Stride(Value),
    /// A plane's width or height.
    Side(Value, usize),
    /// The left, top, right or bottom edge of a plane's valid region.
    Region(Value, usize),
    /// The same, or that of the plane if the region is empty.
    Valid(Value, usize),
}

/// Adds a line to a [`Writer`].
macro_rules! emit {
    ($writer:expr, $($text:tt)+) => {{
        let line = format!($($text)+);
        $writer.body.push_str(&line);
        $writer.body.push('\n');
    }};
}
use emit;

/// The body of a kernel so far, and the arguments that it has used.
struct Writer<'a> {
    program: &'a Program,
    ops: &'a [Op],
    body: String,
    buffers: Vec<Value>,
    words: Vec<Word>,
}

impl Writer<'_> {
    /// The expression for an argument.
    fn word(&mut self, word: Word) -> String {
        // Constants that happen to be equal must not change the text.
        let known = self.words.iter().position(|known| *known == word && !matches!(word, Word::Constant(_)));
        let index = known.unwrap_or_else(|| {
            self.words.push(word);
            self.words.len() - 1
        });
        format!("_a.w{index}")
    }

    /// The expression for a value's buffer.
    fn buffer(&mut self, value: Value) -> String {
        let index = self.buffers.iter().position(|&known| known == value).unwrap_or_else(|| {
            self.buffers.push(value);
            self.buffers.len() - 1
        });
        format!("_b{index}")
    }

    /// The expression for the first byte of a value.
    fn base(&mut self, value: Value) -> String {
        format!("({} + (uint){})", self.buffer(value), self.word(Word::Offset(value)))
    }

    /// The expression for the first byte of a row of a plane.
    fn row(&mut self, value: Value, y: &str) -> String {
        format!("({} + ({y}) * {})", self.base(value), self.word(Word::Stride(value)))
    }

    /// The expression for a pointer to a byte of a row that exists. It takes one addition of 64 bits.
    fn address(&mut self, value: Value, kind: &str, y: &str, byte: &str) -> String {
        let [offset, stride] = [Word::Offset(value), Word::Stride(value)].map(|word| self.word(word));
        format!(
            "((GLOBAL {kind} *)({} + (uint)({offset} + ({y}) * {stride} + ({byte}))))",
            self.buffer(value)
        )
    }

    fn finish(self, block: [u32; 2], tiling: Option<Tiling>) -> Source {
        let (mut text, mut word_count) = (String::new(), self.words.len());
        let shaders = || self.ops.iter().filter_map(Op::shader);
        let functions: Vec<_> = shaders().flat_map(|shader| &shader.functions).collect();
        for (index, function) in functions.iter().enumerate() {
            if !functions[..index].contains(function) {
                _ = writeln!(text, "{function}");
            }
        }

        text += "typedef struct {\n";
        (0..self.words.len()).for_each(|index| _ = writeln!(text, "    int w{index};"));
        for (index, shader) in shaders().enumerate() {
            for uniform in bindings::uniforms(shader) {
                _ = writeln!(text, "    {} s{index}_{};", uniform.kind, uniform.declarator);
                word_count += uniform.count;
            }
        }
        let [across, down] = block;
        _ = writeln!(text, "}} Words;\n#define BLOCK_THREADS {}", across * down);
        _ = write!(text, "#define THREAD (LOCAL_Y * {across} + LOCAL_X)\nKERNEL({across}, {down}) run(");
        for (index, value) in self.buffers.iter().enumerate() {
            let is_written = self.ops.iter().any(|op| op.ports.writes.contains(value));
            let pointer = if is_written { "uchar *" } else { "const uchar *RESTRICT " };
            _ = write!(text, "GLOBAL {pointer}_b{index}, ");
        }
        _ = writeln!(text, "Words _a) {{\n{}}}", self.body);
        Source { text, buffers: self.buffers, words: self.words, word_count, tiling }
    }
}

pub fn generate(ops: &[Op], program: &Program, is_stored: &dyn Fn(Value) -> bool) -> Source {
    let mut writer = Writer { program, ops, body: String::new(), buffers: Vec::new(), words: Vec::new() };
    let shader = ops[0].shader().expect("a launch consists of shaders");
    match shader.threads {
        Threads::Grid { block, .. } => {
            emit!(
                writer,
                "const int x = GROUP_X * {} + LOCAL_X, y = GROUP_Y * {} + LOCAL_Y;",
                block[0],
                block[1]
            );
            writer.snippet(0, &shader.code, Vec::new());
            writer.finish(block, None)
        }
        Threads::Pixels(_) => {
            let tiling = strip::write(&mut writer, is_stored);
            writer.finish(BLOCK, Some(tiling))
        }
    }
}

/// A generated kernel as a device's compiler takes it.
pub fn complete(prelude: &str, is_gpu: bool, source: &str) -> String {
    [prelude, dialect::unroll(is_gpu), dialect::SHARED, source].join("\n")
}
