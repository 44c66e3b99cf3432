//! Moves a thread's part of a row between memory and registers, in the widest pieces that its alignment allows.

use std::ops::Range;

use super::bindings::element_type;
use super::{Word, Writer, emit};
use crate::stage::Value;
use crate::types::Format;

/// A thread's own bytes of a row, as vectors of cells.
struct Pieces {
    /// Bytes in each.
    cell: i32,
    vector: i32,
    own: i32,
}

impl Pieces {
    fn new(format: Format, columns: i32) -> Self {
        let own = format.bytes(columns as usize) as i32;
        // Rows of bits start anywhere.
        let vector = if format == Format::U1 { 1 } else { 1 << own.trailing_zeros().min(4) };
        Self { cell: vector.min(4), vector, own }
    }

    fn type_of(bytes: i32) -> &'static str {
        ["uchar", "ushort", "uint", "uint2", "uint4"][bytes.ilog2() as usize]
    }

    /// The expression for one of the thread's own cells, among the vectors `_v0` and up.
    fn cell(&self, index: i32) -> String {
        let (vector, lane) = (index * self.cell / self.vector, index % (self.vector / self.cell));
        if self.vector > 4 {
            format!("_v{vector}.{}", ["x", "y", "z", "w"][lane as usize])
        } else {
            format!("_v{vector}")
        }
    }
}

impl Writer<'_> {
    fn format(&self, value: Value) -> Format {
        self.program.plane(value).expect("the value is a plane").format
    }

    /// Fills the array `to` with the pixels `wanted` of row `y`, counted from the first of the thread's `columns`.
    /// Places outside the plane get some other pixel's value.
    pub(super) fn load(&mut self, to: &str, value: Value, y: &str, columns: i32, wanted: Range<i32>) {
        let format = self.format(value);
        let (pieces, bits) = (Pieces::new(format, columns), format.bits() as i32);
        let (row, width) = (self.row(value, y), self.word(Word::Side(value, 0)));
        emit!(self, "{{\nGLOBAL const uchar *_row = {row};\nconst int _last = ({width} * {bits} - 1) >> 3;");
        let fetch = |size: i32, index: i32| {
            let (kind, shift) = (Pieces::type_of(size), size.ilog2());
            let at = format!("_strip * {} + {index}", pieces.own / size);
            let at = if index < 0 { format!("max({at}, 0)") } else { at };
            format!("((GLOBAL const {kind} *)_row)[min({at}, _last >> {shift})]")
        };
        for index in 0..pieces.own / pieces.vector {
            emit!(
                self,
                "const {} _v{index} = {};",
                Pieces::type_of(pieces.vector),
                fetch(pieces.vector, index)
            );
        }
        let cell_bits = 8 * pieces.cell;
        let first = (wanted.start * bits).div_euclid(cell_bits);
        for index in first..=(wanted.end * bits - 1).div_euclid(cell_bits) {
            let is_own = (0..pieces.own / pieces.cell).contains(&index);
            let cell = if is_own { pieces.cell(index) } else { fetch(pieces.cell, index) };
            emit!(self, "const uint _c{} = {cell};", index - first);
        }
        for (place, column) in wanted.enumerate() {
            let (cell, shift) =
                ((column * bits).div_euclid(cell_bits) - first, (column * bits).rem_euclid(cell_bits));
            let mut raw = format!("_c{cell} >> {shift}");
            if shift + bits > cell_bits {
                raw = format!("{raw} | _c{} << {}", cell + 1, cell_bits - shift);
            }
            match format {
                Format::S16 => emit!(self, "{to}[{place}] = (short)({raw});"),
                Format::F32 => emit!(self, "{to}[{place}] = as_float({raw});"),
                _ => emit!(self, "{to}[{place}] = ({raw}) & {:#x}u;", u32::MAX >> (32 - bits)),
            }
        }
        emit!(self, "}}");
    }

    /// Writes the thread's `columns` of row `y` from `from[first]` on, but nothing past the plane's width.
    pub(super) fn store(&mut self, from: &str, first: i32, value: Value, y: &str, columns: i32) {
        let format = self.format(value);
        let (pieces, bits) = (Pieces::new(format, columns), format.bits() as i32);
        let (row, cell_bits) = (self.row(value, y), 8 * pieces.cell);
        emit!(self, "{{\nGLOBAL uchar *_row = {row} + _strip * {};", pieces.own);
        for index in 0..pieces.own / pieces.vector {
            emit!(self, "{} _v{index};", Pieces::type_of(pieces.vector));
        }
        for cell in 0..pieces.own / pieces.cell {
            let part = |column: i32| {
                let (pixel, shift) =
                    (format!("{from}[{}]", first + column), column * bits - cell * cell_bits);
                let raw = match format {
                    Format::F32 => format!("(uint)as_int({pixel})"),
                    _ => format!("((uint){pixel} & {:#x}u)", u32::MAX >> (32 - bits)),
                };
                if shift < 0 { format!("{raw} >> {}", -shift) } else { format!("{raw} << {shift}") }
            };
            let parts: Vec<_> =
                (cell * cell_bits / bits..=((cell + 1) * cell_bits - 1) / bits).map(part).collect();
            emit!(self, "{} = {};", pieces.cell(cell), parts.join(" | "));
        }
        emit!(self, "if (_room >= {columns}) {{");
        for index in 0..pieces.own / pieces.vector {
            emit!(self, "((GLOBAL {} *)_row)[{index}] = _v{index};", Pieces::type_of(pieces.vector));
        }
        emit!(self, "}} else {{");
        let each = format!("UNROLL for (int _i = 0; _i < {}; _i++) if (_i < _room)", columns - 1);
        match format {
            // The rest of the last byte may be a neighbour's.
            Format::U1 => (0..pieces.own).for_each(|byte| {
                let mask = format!("((1 << min(_room - {}, 8)) - 1)", 8 * byte);
                emit!(self, "if (_room > {}) _row[{byte}] ^= (_row[{byte}] ^ _v{byte}) & {mask};", 8 * byte);
            }),
            Format::Rgb => emit!(
                self,
                "{each} for (int _c = 0; _c < 3; _c++) _row[3 * _i + _c] = {from}[{first} + _i] >> 8 * _c;"
            ),
            _ => emit!(self, "{each} ((GLOBAL {} *)_row)[_i] = {from}[{first} + _i];", element_type(format)),
        }
        emit!(self, "}}\n}}");
    }
}
