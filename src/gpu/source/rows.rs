//! Moves a thread's part of a row between memory and registers, in the widest pieces that its alignment allows.

use std::ops::Range;

use super::line::Line;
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
    fn new(&Line { format, columns, .. }: &Line) -> Self {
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

/// The cells of a row that hold a line's pixels, counted from the thread's first.
fn cells(line: &Line) -> Range<i32> {
    let (bits, cell_bits) = (line.format.bits() as i32, 8 * Pieces::new(line).cell);
    (line.span.start * bits).div_euclid(cell_bits)..(line.span.end * bits - 1).div_euclid(cell_bits) + 1
}

/// Whether both pixels of every pair are bytes at the same place in their words, so that permutations can move them.
fn has_parallel_bytes(line: &Line) -> bool {
    line.is_paired && line.format == Format::U8 && line.half() % 4 == 0
}

impl Writer<'_> {
    /// Declares the array that [`Writer::request`] fills.
    pub(super) fn declare_cells(&mut self, name: &str, line: &Line) {
        emit!(self, "uint {name}[{}];", cells(line).len());
    }

    /// Loads what a line needs of row `y`. Places outside the plane get some other pixel's value.
    pub(super) fn request(&mut self, to: &str, line: &Line, value: Value, y: &str) {
        let (pieces, bits) = (Pieces::new(line), line.format.bits());
        let width = self.word(Word::Side(value, 0));
        emit!(self, "{{\nconst int _last = ({width} * {bits} - 1) >> 3, _from = {y};");
        let fetch = |writer: &mut Self, size: i32, index: i32| {
            let at = format!("_strip * {} + {}", pieces.own, index * size);
            let at = if index < 0 { format!("max({at}, 0)") } else { at };
            let kind = format!("const {}", Pieces::type_of(size));
            format!("*{}", writer.address(value, &kind, "_from", &format!("min({at}, _last & -{size})")))
        };
        for index in 0..pieces.own / pieces.vector {
            emit!(
                self,
                "const {} _v{index} = {};",
                Pieces::type_of(pieces.vector),
                fetch(self, pieces.vector, index)
            );
        }
        for (place, index) in cells(line).enumerate() {
            let is_own = (0..pieces.own / pieces.cell).contains(&index);
            emit!(
                self,
                "{to}[{place}] = {};",
                if is_own { pieces.cell(index) } else { fetch(self, pieces.cell, index) }
            );
        }
        emit!(self, "}}");
    }

    /// Fills a line from the cells that were [requested](Writer::request) for it.
    pub(super) fn unpack(&mut self, line: &Line, from: &str) {
        let (bits, cell_bits) = (line.format.bits() as i32, 8 * Pieces::new(line).cell);
        let place = |column: i32| {
            ((column * bits).div_euclid(cell_bits) - cells(line).start, (column * bits).rem_euclid(cell_bits))
        };
        let pixel = |column: i32| {
            let (cell, shift) = place(column);
            let mut raw = format!("{from}[{cell}] >> {shift}");
            if shift + bits > cell_bits {
                raw = format!("{raw} | {from}[{}] << {}", cell + 1, cell_bits - shift);
            }
            match line.format {
                Format::S16 => format!("(short)({raw})"),
                Format::F32 => format!("as_float({raw})"),
                _ => format!("(({raw}) & {:#x}u)", u32::MAX >> (32 - bits)),
            }
        };
        for (register, column) in (0..line.registers()).zip(line.span.start..) {
            let contents = if has_parallel_bytes(line) {
                let ((low, shift), (high, _)) = (place(column), place(column + line.half()));
                let (halves, bytes) =
                    ([0x5410, 0x7632][shift as usize / 16], [0x4240, 0x4341][shift as usize / 8 % 2]);
                format!("permute(permute({from}[{low}], {from}[{high}], {halves:#x}), 0, {bytes:#x})")
            } else if line.is_paired {
                format!("pair_of({}, {})", pixel(column), pixel(column + line.half()))
            } else {
                pixel(column)
            };
            emit!(self, "{}[{register}] = {contents};", line.name);
        }
    }

    /// Writes the thread's own pixels of a line to row `y`, but nothing past the plane's width.
    pub(super) fn store(&mut self, line: &Line, value: Value, y: &str) {
        let Line { ref name, format, columns, span: Range { start, .. }, .. } = *line;
        let (pieces, bits) = (Pieces::new(line), format.bits() as i32);
        let (row, cell_bits) =
            (self.address(value, "uchar", y, &format!("_strip * {}", pieces.own)), 8 * pieces.cell);
        emit!(self, "{{\nGLOBAL uchar *_row = {row};");
        for index in 0..pieces.own / pieces.vector {
            emit!(self, "{} _v{index};", Pieces::type_of(pieces.vector));
        }
        for cell in 0..pieces.own / pieces.cell {
            let part = |column: i32| {
                let (pixel, shift) =
                    (line.get(&(column - start).to_string(), false), column * bits - cell * cell_bits);
                let raw = match format {
                    Format::F32 => format!("(uint)as_int({pixel})"),
                    _ => format!("((uint){pixel} & {:#x}u)", u32::MAX >> (32 - bits)),
                };
                if shift < 0 { format!("{raw} >> {}", -shift) } else { format!("{raw} << {shift}") }
            };
            let contents = if has_parallel_bytes(line) {
                let (first, halves) =
                    (4 * cell % line.half() - start, [0x5410, 0x7632][(4 * cell / line.half()) as usize]);
                let [a, b] = [first, first + 2].map(|at| format!("{name}[{at}] + {name}[{at} + 1] * 256"));
                format!("permute({a}, {b}, {halves:#x})")
            } else {
                (cell * cell_bits / bits..=((cell + 1) * cell_bits - 1) / bits)
                    .map(part)
                    .collect::<Vec<_>>()
                    .join(" | ")
            };
            emit!(self, "{} = {contents};", pieces.cell(cell));
        }
        emit!(self, "if (_room >= {columns}) {{");
        for index in 0..pieces.own / pieces.vector {
            emit!(self, "((GLOBAL {} *)_row)[{index}] = _v{index};", Pieces::type_of(pieces.vector));
        }
        emit!(self, "}} else {{\nint _bits = _room * {bits};\nRARELY(_bits);\nuint _rest = 0;");
        for cell in 0..pieces.own / pieces.cell {
            let (contents, kind) = (pieces.cell(cell), Pieces::type_of(pieces.cell));
            emit!(
                self,
                "if (_bits >= {}) ((GLOBAL {kind} *)_row)[{cell}] = {contents};",
                (cell + 1) * cell_bits
            );
            emit!(self, "if (_bits >= {}) _rest = {contents};", cell * cell_bits);
        }
        if format == Format::U1 {
            // The rest of the last byte may be a neighbour's.
            emit!(
                self,
                "if (_bits & 7) _row[_bits >> 3] ^= (_row[_bits >> 3] ^ _rest) & ((1 << (_bits & 7)) - 1);"
            );
        } else {
            emit!(self, "UNROLL for (int _i = 0; _i < {}; _i++)", pieces.cell - 1);
            emit!(
                self,
                "if (8 * _i < (_bits & {})) _row[(_bits >> 3 & -{}) + _i] = _rest >> 8 * _i;",
                cell_bits - 1,
                pieces.cell
            );
        }
        emit!(self, "}}\n}}");
    }
}
