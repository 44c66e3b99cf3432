//! GPU bodies: C statements over named inputs and outputs, around which the generator writes the kernel.
//!
//! The dialect is what OpenCL C, HIP and CUDA have in common, with the help of `gpu::source::dialect`. It has no
//! `double`, and never fuses a product with a sum unless it calls `fma`. Names that start with `_` are the
//! generator's, and `$` stands for a prefix that no other shader of the kernel has. A bound name is a macro, so
//! nothing else in the code may be called so.
//!
//! A pixel is an `int` in the range of its format: 0 or 1 for U1, and the bytes of a colour pixel from the least
//! significant up. U32 pixels are `uint` and F32 pixels `float`.
//!
//! | `name` is bound to | The code sees |
//! |---|---|
//! | a plane that is read point-wise | the pixel `name` |
//! | a window, or a [stepped](Shader::stepped) plane | `name(dx, dy)`, for offsets that are constant once loops are unrolled |
//! | a plane that is read whole | `name(x, y)` with the border, and `name_at(x, y)` for places inside the plane |
//! | a plane that [pixels](Lowering::pixels) write | the variable `name`, which the code must set |
//! | any plane in memory | `name_row(y)`, a pointer to its elements: bytes for U1 and RGB, floats for a remap table; `name_stride`, the bytes from row to row |
//! | any plane | `name_width` and `name_height`; for inputs also the valid region `name_left`, `_top`, `_right`, `_bottom`, and `name_is_valid(x, y)` |
//! | an array | `name`, its items as `int`s, and the `uint` `name_count`, which may be left above `name_capacity` |
//! | a [table](Lowering::table) | `name`, a pointer to its `int`s |
//! | other data | `name`, a pointer to its items, and `name_len` |

mod lowering;
mod types;

use std::sync::Arc;

pub use lowering::Lowering;
use parking_lot::Mutex;
pub use types::{bits_type, item_type};

use super::{Border, Footprint, Inputs, Op, Radius, Read, RowStage, Value};
use crate::types::Result;

/// No device allows more blocks in y.
pub const MAX_BLOCKS_DOWN: u32 = 65535;

pub struct Shader {
    /// The stage that the shader does all or part of. It decides the valid regions of its own outputs.
    pub stage: Arc<Op>,
    pub code: String,
    /// Device functions. A kernel defines each once, in the order of first use.
    pub functions: Vec<String>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Output>,
    pub tables: Vec<Table>,
    pub constants: Vec<(&'static str, i32)>,
    pub uniforms: Vec<Uniforms>,
    pub threads: Threads,
}

pub struct Input {
    pub name: &'static str,
    pub read: Read,
    /// In x and in y. Present for a plane of another size that is read like a window.
    pub steps: Option<[Step; 2]>,
}

/// How a place in the output maps to one in an input.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    Same,
    /// To twice the coordinate, where the window has one more pixel after its centre.
    Double,
    /// To half the coordinate, rounded down.
    Half,
}

pub struct Output {
    pub name: &'static str,
    pub value: Value,
    /// Whether the code changes what an earlier shader wrote, in memory.
    pub is_update: bool,
}

/// Numbers that are known when a graph is compiled, and stay on the device for as long as its plan.
pub struct Table {
    pub name: &'static str,
    pub value: Value,
    pub entries: Vec<i32>,
}

type Evaluate = dyn Fn(Inputs, &mut Vec<u32>) -> Result<()> + Send + Sync;

/// Numbers that the host works out at each run.
pub struct Uniforms {
    pub declarations: String,
    pub evaluate: Box<Evaluate>,
}

pub enum Threads {
    /// The code runs for each pixel, and is fused with its neighbours.
    Pixels(PixelParts),
    /// The code is a kernel of its own, for blocks that cover this many threads.
    Grid { count: [u32; 2], block: [u32; 2] },
}

#[derive(Default)]
pub struct PixelParts {
    pub column_names: &'static [&'static str],
    pub column: String,
    pub before: String,
    pub after: String,
    pub is_paired: bool,
    /// A condition, and the code for when it holds.
    pub shortcut: Option<(&'static str, String)>,
}

impl Shader {
    /// Binds the stage's own inputs and outputs, in order. An empty name skips one.
    pub fn bind(&mut self, inputs: &[&'static str], outputs: &[&'static str]) -> &mut Self {
        let ports = self.stage.ports.clone();
        for (&name, read) in inputs.iter().zip(ports.reads).filter(|(name, _)| !name.is_empty()) {
            self.read(name, read);
        }
        for (&name, value) in outputs.iter().zip(ports.writes).filter(|(name, _)| !name.is_empty()) {
            self.write(name, value);
        }
        self
    }

    pub fn read(&mut self, name: &'static str, read: Read) -> &mut Self {
        self.inputs.push(Input { name, read, steps: None });
        self
    }

    /// A plane of twice or half the output's size, of which each pixel needs the radius of `read`.
    pub fn stepped(&mut self, name: &'static str, read: Read, steps: [Step; 2]) -> &mut Self {
        let radius = read.footprint.radius();
        let border = if radius == Radius::default() { Border::Undefined } else { read.border };
        let read = Read { footprint: Footprint::Scale { from: 1, to: 1, radius }, border, ..read };
        self.inputs.push(Input { name, read, steps: Some(steps) });
        self
    }

    pub fn write(&mut self, name: &'static str, value: Value) -> &mut Self {
        self.outputs.push(Output { name, value, is_update: false });
        self
    }

    /// Data that an earlier shader of the stage wrote, and that this one reads and writes in memory.
    pub fn update(&mut self, name: &'static str, value: Value) -> &mut Self {
        self.outputs.push(Output { name, value, is_update: true });
        self
    }

    /// Updates an [accumulator](Lowering::accumulator), as the first shader to do so.
    pub fn accumulate(&mut self, name: &'static str, totals: Table) -> &mut Self {
        self.update(name, totals.value).tables([totals])
    }

    pub fn tables(&mut self, tables: impl IntoIterator<Item = Table>) -> &mut Self {
        self.tables.extend(tables);
        self
    }

    /// A definition that starts with `FUNCTION`, or a macro. Its name must be unique in the library.
    pub fn function(&mut self, definition: impl Into<String>) -> &mut Self {
        self.functions.push(definition.into());
        self
    }

    /// An `int` that is known now, but is passed at each launch so that one compiled kernel serves all its values.
    pub fn constant(&mut self, name: &'static str, value: i32) -> &mut Self {
        self.constants.push((name, value));
        self
    }

    /// Declares 32-bit numbers, as in `"float scale; int taps[9]"`. `bits` gives them in that order at each run. It
    /// can look at those whole inputs of the stage that are not planes and that none of its shaders binds.
    pub fn uniforms<Words: IntoIterator<Item = u32>>(
        &mut self,
        declarations: impl Into<String>,
        bits: impl Fn(Inputs) -> Result<Words> + Send + Sync + 'static,
    ) -> &mut Self {
        let evaluate =
            move |inputs: Inputs, words: &mut Vec<u32>| bits(inputs).map(|bits| words.extend(bits));
        self.uniforms.push(Uniforms { declarations: declarations.into(), evaluate: Box::new(evaluate) });
        self
    }

    /// As [`Shader::uniforms`], for numbers that [`RowStage::begin`] works out. `append` gets the stage after it.
    pub fn begun<T: RowStage>(
        &mut self,
        declarations: impl Into<String>,
        stage: &T,
        append: impl Fn(&T, &mut Vec<u32>) + Send + Sync + 'static,
    ) -> &mut Self {
        let stage = Mutex::new(stage.clone());
        let evaluate = move |inputs: Inputs, words: &mut Vec<u32>| {
            let mut stage = stage.lock();
            stage.begin(inputs).map(|()| append(&stage, words))
        };
        self.uniforms.push(Uniforms { declarations: declarations.into(), evaluate: Box::new(evaluate) });
        self
    }

    /// As [`Shader::constant`], for declarations as in [`Shader::uniforms`].
    pub fn constants(
        &mut self,
        declarations: impl Into<String>,
        bits: impl IntoIterator<Item = u32>,
    ) -> &mut Self {
        let bits: Arc<[u32]> = bits.into_iter().collect();
        self.uniforms(declarations, move |_| {
            let bits = bits.clone();
            Ok((0..bits.len()).map(move |index| bits[index]))
        })
    }

    /// Work that neighbouring pixels share: `code` sets these `int`s from one column of the first input's window,
    /// which it sees at `dx` = 0. The shader's own code reads them as `name(dx)`.
    pub fn per_column(&mut self, names: &'static [&'static str], code: impl Into<String>) -> &mut Self {
        let parts = self.parts();
        (parts.column_names, parts.column) = (names, code.into());
        self
    }

    /// Says that the code works on two pixels at once: every pixel that it sees or sets is a `uint` with one in each
    /// half. Its planes are windows of at most 16 bits a pixel, and it does not ask where it is.
    pub fn in_pairs(&mut self) -> &mut Self {
        self.parts().is_paired = true;
        self
    }

    /// Quicker code for the runs in which a condition on the uniforms holds.
    pub fn shortcut(&mut self, condition: &'static str, code: impl Into<String>) -> &mut Self {
        self.parts().shortcut = Some((condition, code.into()));
        self
    }

    /// For a reduction: what every thread of a block of `BLOCK_THREADS` does before its pixels and after them.
    /// `before` declares the thread's variables and the block's `SHARED` ones, with names that start with `$`.
    pub fn around(&mut self, before: impl Into<String>, after: impl Into<String>) -> &mut Self {
        let parts = self.parts();
        (parts.before, parts.after) = (before.into(), after.into());
        self
    }

    fn parts(&mut self) -> &mut PixelParts {
        match &mut self.threads {
            Threads::Pixels(parts) => parts,
            Threads::Grid { .. } => unreachable!("only a shader over pixels has these parts"),
        }
    }

    pub fn is_fusable(&self) -> bool {
        matches!(self.threads, Threads::Pixels(_))
    }
}
