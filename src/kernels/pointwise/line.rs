//! Arithmetic on two lines of numbers, which is the same for the rows of images and for tensors.

use crate::kernels::prelude::*;
use crate::types::Format;

/// The type of the numbers in a line.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Depth {
    Unsigned8,
    Signed8,
    Signed16,
}

impl Depth {
    /// The pixels of a 1-bit image count as the bytes that hold them.
    pub fn of(format: Format) -> Self {
        if format == S16 { Self::Signed16 } else { Self::Unsigned8 }
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        if self == Self::Signed16 { 2 } else { 1 }
    }

    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, line: &[u8], x: usize) -> Wide<S> {
        match self {
            Self::Unsigned8 => {
                let (low, high) = u8::load(simd, line, x).widen();
                [low.cast_signed(), high.cast_signed()]
            }
            Self::Signed8 => u8::load(simd, line, x).cast_signed().widen().into(),
            Self::Signed16 => {
                let line = span(line, 2 * x, 2 * S::u8s::LEN);
                [u8::load(simd, line, 0).bitcast(), u8::load(simd, line, S::u8s::LEN).bitcast()]
            }
        }
    }

    #[inline(always)]
    pub fn store<S: Simd>(self, line: &mut Outlet<u8>, x: usize, saturate: bool, [low, high]: Wide<S>) {
        let bytes = match (self, saturate) {
            (Self::Signed16, _) => return line.store(2 * x, [low.to_bytes(), high.to_bytes()]),
            (Self::Unsigned8, true) => {
                low.max(0).cast_unsigned().saturating_narrow(high.max(0).cast_unsigned())
            }
            (Self::Signed8, true) => low.saturating_narrow(high).cast_unsigned(),
            (_, false) => low.narrow(high).cast_unsigned(),
        };
        line.store(x, [bytes]);
    }

    /// A shader's expression for an `int` as a number of this type.
    pub fn narrowed(self, saturate: bool, number: &str) -> String {
        match (self, saturate) {
            (Self::Unsigned8, true) => format!("saturate_u8({number})"),
            (Self::Signed8, true) => format!("clamp({number}, -128, 127)"),
            (Self::Signed16, true) => format!("saturate_s16({number})"),
            (Self::Unsigned8, false) => format!("(uchar)({number})"),
            (Self::Signed8, false) => format!("(signed char)({number})"),
            (Self::Signed16, false) => format!("(short)({number})"),
        }
    }
}

/// The types of two inputs and an output, and what becomes of a result that the output cannot hold.
#[derive(Clone, Copy)]
pub struct Depths {
    pub inputs: [Depth; 2],
    pub output: Depth,
    pub saturate: bool,
}

impl Depths {
    pub fn all(depth: Depth, saturate: bool) -> Self {
        Self { inputs: [depth; 2], output: depth, saturate }
    }

    pub fn of([a, b, output]: [Image; 3], saturate: bool) -> Self {
        Self {
            inputs: [Depth::of(a.format), Depth::of(b.format)],
            output: Depth::of(output.format),
            saturate,
        }
    }

    #[inline(always)]
    pub fn are_all(&self, depth: Depth) -> bool {
        self.inputs == [depth; 2] && self.output == depth
    }
}

/// Two inputs and an output, as bytes. A line has at least 64 numbers.
pub enum Lines<'a> {
    One([&'a [u8]; 2], Outlet<'a, u8>),
    Rows([Source<'a, u8>; 2], Sink<'a, u8>),
}

impl<'a> Lines<'a> {
    #[inline(always)]
    pub fn widened(self, depths: Depths) -> Widened<'a> {
        Widened { lines: self, depths }
    }

    #[inline(always)]
    fn for_each(self, compute: impl Fn([&[u8]; 2], Outlet<u8>)) {
        let (mut one, mut rows) = match self {
            Self::One(inputs, output) => (Some((inputs, output)), None),
            Self::Rows(sources, sink) => (None, Some((sink.rows(), sources, sink))),
        };
        // One call, so that the loop inside it is compiled once.
        while let Some((inputs, output)) = match &mut rows {
            Some((range, [a, b], sink)) => range.next().map(|y| ([a.row(y), b.row(y)], sink.outlet(y))),
            None => one.take(),
        } {
            compute(inputs, output);
        }
    }

    /// Computes lines whose three operands have one type, that of the lanes of `V`.
    #[inline(always)]
    pub fn zip<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(self, simd: S, f: impl Fn(V, V) -> V) {
        self.for_each(
            #[inline(always)]
            |[a, b], mut output| {
                let (a, b) = (&a[..output.len()], &b[..output.len()]);
                for x in blocks(output.len(), S::u8s::LEN) {
                    output.store(
                        x,
                        [f(V::from_bytes(load(simd, a, x)), V::from_bytes(load(simd, b, x))).to_bytes()],
                    );
                }
            },
        );
    }
}

/// Lines that are computed in 16 bits, whatever their types. The branches on those go the same way for every block.
pub struct Widened<'a> {
    lines: Lines<'a>,
    depths: Depths,
}

impl Widened<'_> {
    #[inline(always)]
    pub fn zip<S: Simd>(self, simd: S, f: impl Fn(S::i16s, S::i16s) -> S::i16s) {
        let Self { lines, depths } = self;
        lines.for_each(
            #[inline(always)]
            |[a, b], mut output| {
                for x in blocks(output.len() / depths.output.size(), S::u8s::LEN) {
                    let (a, b) = (depths.inputs[0].load(simd, a, x), depths.inputs[1].load(simd, b, x));
                    depths.output.store::<S>(&mut output, x, depths.saturate, [f(a[0], b[0]), f(a[1], b[1])]);
                }
            },
        );
    }
}

/// An operation on two lines.
pub trait Arithmetic: Clone + Send + Sync + 'static {
    /// As [`RowStage::cost`].
    fn cost(&self) -> u32;

    /// Reads parameters from the inputs that follow the two operands.
    fn begin(&mut self, _inputs: Inputs) -> Result<()> {
        Ok(())
    }

    /// This is not inlined, so that images and tensors share its code; it must enter [`Simd::vectorize`] itself.
    fn compute<S: Simd>(&self, simd: S, lines: Lines);

    /// A shader's expression for the result, from the `int`s `a` and `b`.
    fn expression(&self) -> String;

    /// The same for [pairs](Shader::in_pairs) of pixels, where that is possible.
    fn pair_expression(&self) -> Option<&'static str> {
        None
    }

    /// Adds what the expression needs.
    fn equip(&self, _shader: &mut Shader) {}
}

/// The stage that applies an operation to the rows of two images.
#[derive(Clone)]
pub struct Pixelwise<A>(pub A);

impl<A: Arithmetic> RowStage for Pixelwise<A> {
    fn cost(&self) -> u32 {
        self.0.cost()
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.0.begin(inputs)
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let tile = tile.joined();
        self.0.compute(simd, Lines::Rows([tile.source(0), tile.source(1)], tile.sink(0)));
    }

    fn gpu(&self, gpu: &mut Lowering) {
        match self.0.pair_expression() {
            Some(expression) => _ = gpu.map(&["a", "b"], &["dst"], format!("dst = {expression};")).in_pairs(),
            None => self.0.equip(gpu.map(&["a", "b"], &["dst"], format!("dst = {};", self.0.expression()))),
        }
    }
}

/// Whether the overflow policy at this index is to saturate.
pub fn saturates(node: &mut Node, index: usize) -> Result<bool> {
    Ok(node.choice(index, vx_convert_policy_e::ALL)? == VX_CONVERT_POLICY_SATURATE)
}

/// Two inputs of U8 or S16, and their output at this index. That is S16, unless all three are said to be U8.
pub fn mixed_images(node: &mut Node, output: usize) -> Result<[Image; 3]> {
    let a = node.image(0, &[U8, S16])?;
    let b = node.image_like(1, &a, &[U8, S16])?;
    let formats: &[_] = if (a.format, b.format) == (U8, U8) { &[S16, U8] } else { &[S16] };
    Ok([a, b, node.output_like(output, &a, formats)?])
}
