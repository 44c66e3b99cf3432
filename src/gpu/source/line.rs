//! A thread's part of one row, in registers, and its left and right borders.

use std::ops::Range;

use super::bindings::pixel_type;
use super::{Writer, emit};
use crate::stage::Read;
use crate::types::Format;

#[derive(Clone)]
pub struct Line {
    /// The expression for its array.
    pub name: String,
    pub format: Format,
    /// The thread's own pixels.
    pub columns: i32,
    /// All its pixels, counted from the thread's first.
    pub span: Range<i32>,
    /// Whether each register holds two pixels, half the `columns` apart. A neighbour of both is then in the next
    /// register, so stencils need no shuffles.
    pub is_paired: bool,
}

impl Line {
    pub fn named(&self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    pub fn half(&self) -> i32 {
        self.columns / 2
    }

    pub fn registers(&self) -> i32 {
        self.span.len() as i32 - if self.is_paired { self.half() } else { 0 }
    }

    pub fn kind(&self) -> &'static str {
        if self.is_paired { "uint" } else { pixel_type(self.format) }
    }

    pub fn declaration(&self) -> String {
        format!("{} {}[{}]", self.kind(), self.name, self.registers())
    }

    /// The head of a loop of `_i` over the registers.
    pub fn each(&self) -> String {
        format!("UNROLL for (int _i = 0; _i < {}; _i++)", self.registers())
    }

    /// The pixel at an index into the span, or else the pair that starts there.
    pub fn get(&self, index: &str, as_pair: bool) -> String {
        let (name, half) = (&self.name, self.half());
        match (self.is_paired, as_pair) {
            (false, true) => format!("pair_of({name}[{index}], {name}[{index} + {half}])"),
            (true, false) => {
                let (kind, middle) =
                    (if self.format == Format::S16 { "short" } else { "ushort" }, half - self.span.start);
                format!(
                    "(int)({kind})({index} < {middle} ? {name}[{index}] : {name}[{index} - {half}] >> 16)"
                )
            }
            _ => format!("{name}[{index}]"),
        }
    }

    /// A register with this pixel wherever it has one.
    pub fn splat(&self, pixel: &str) -> String {
        if self.is_paired { format!("pair_of({pixel}, {pixel})") } else { pixel.into() }
    }

    /// The statement that copies a line of the same span.
    pub fn assign(&self, from: &Self) -> String {
        format!("{} {}[_i] = {};", self.each(), self.name, from.get("_i", self.is_paired))
    }
}

impl Writer<'_> {
    /// Gives a line whose own pixels start in column `x` the left and right borders of a read.
    pub(super) fn add_edges(&mut self, line: &Line, x: &str, read: &Read) {
        let ([left, _, right, _], outside) = (self.bounds(read), self.outside(read));
        let Line { ref name, columns, span: Range { start, end }, .. } = *line;
        let (is_first, is_last) = (format!("{x} == {left}"), format!("{x} + {columns} == {right}"));
        // An edge usually coincides with that of a strip, and then only the halo changes.
        for (condition, halo, edge) in [(&is_first, start..0, 0), (&is_last, columns..end, columns - 1)] {
            let pixel = outside.clone().unwrap_or(line.get(&(edge - start).to_string(), false));
            for register in 0..line.registers() {
                let is_outside = |offset| halo.contains(&(start + register + offset));
                let (old, new) = (format!("{name}[{register}]"), line.splat(&pixel));
                let new = match (is_outside(0), is_outside(if line.is_paired { line.half() } else { 0 })) {
                    (false, false) => continue,
                    (true, true) => new,
                    (true, false) => format!("pair_of({pixel}, {old} >> 16)"),
                    (false, true) => format!("pair_of({old}, {pixel})"),
                };
                emit!(self, "{old} = {condition} ? {new} : {old};");
            }
        }

        let (pixels, len) = (Line { is_paired: false, ..line.named("_e") }, end - start);
        let [next, previous] = ["+", "-"].map(|sign| outside.clone().unwrap_or(format!("_e[_i {sign} 1]")));
        emit!(
            self,
            "if (({x} + {start} < {left} && !({is_first})) || ({x} + {end} > {right} && !({is_last}))) {{"
        );
        emit!(
            self,
            "int _at = {x} + {start};\nRARELY(_at);\n{};\n{}",
            pixels.declaration(),
            pixels.assign(line)
        );
        emit!(self, "UNROLL for (int _i = {len} - 2; _i >= 0; _i--) if (_i < {left} - _at) _e[_i] = {next};");
        emit!(
            self,
            "UNROLL for (int _i = 1; _i < {len}; _i++) if (_i >= {right} - _at) _e[_i] = {previous};"
        );
        emit!(self, "{}\n}}", line.assign(&pixels));
    }
}
