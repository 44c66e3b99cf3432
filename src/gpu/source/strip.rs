//! The loop of a thread down its strip. In each turn, every value gets one more row: a value that others read with
//! a radius runs that many rows ahead of them.

use std::ops::Range;

use super::bindings::{Macro, pixel_type};
use super::tiling::{Halos, Window, domain, made_planes, windows};
use super::{BLOCK, Tiling, Word, Writer, emit};
use crate::stage::*;

struct Strip<'w, 'a> {
    writer: &'w mut Writer<'a>,
    halos: &'w Halos,
    columns: i32,
    warm_up: u32,
}

pub fn write(writer: &mut Writer, is_stored: &dyn Fn(Value) -> bool) -> Tiling {
    let (ops, program) = (writer.ops, writer.program);
    let halos = Halos::of(&ops.iter().collect::<Vec<_>>());
    let parts = || {
        ops.iter().filter_map(Op::shader).filter_map(|shader| match &shader.threads {
            Threads::Pixels(parts) => Some(parts),
            Threads::Grid { .. } => None,
        })
    };
    let tiling = Tiling {
        size: domain(&ops[0], program).expect("a shader over pixels has a plane"),
        columns: halos.columns(ops, program),
        warm_up: 2 * halos.windows.iter().map(|window| window.halo.y).max().unwrap_or(0),
        reduces: parts().any(|parts| !parts.after.is_empty()),
        looks_up: ops.iter().filter_map(Op::shader).any(|shader| !shader.tables.is_empty()),
    };
    let Tiling { columns, warm_up, .. } = tiling;
    let [width, height] = [tiling.size.0, tiling.size.1].map(|side| writer.word(Word::Constant(side as i32)));
    let rows = writer.word(Word::Rows);
    emit!(
        writer,
        "const int _width = {width}, _height = {height}, _strip = GROUP_X * {} + LOCAL_X;",
        BLOCK[0]
    );
    emit!(writer, "const int _x0 = _strip * {columns}, _room = _width - _x0;");
    emit!(
        writer,
        "const int _y0 = (GROUP_Y * {} + LOCAL_Y) * {rows}, _y1 = min(_y0 + {rows}, _height);",
        BLOCK[1]
    );
    parts().enumerate().for_each(|(index, parts)| writer.snippet(index, &parts.before, Vec::new()));

    emit!(writer, "if (_room > 0 && _y0 < _height) {{");
    let mut strip = Strip { writer, halos: &halos, columns: columns as i32, warm_up };
    for (index, window) in halos.windows.iter().enumerate() {
        let (kind, len) = (strip.kind(window.read.value), strip.len(window.halo));
        emit!(strip.writer, "{kind} _w{index}[{}][{len}] = {{{{0}}}};", window.depth);
    }
    emit!(strip.writer, "for (int _t = _y0 - {warm_up}; _t < _y1; _t++) {{");
    let mut present: Vec<Value> = ops.iter().flat_map(|op| &op.ports.writes).copied().collect();
    for (index, (op, parts)) in ops.iter().zip(parts()).enumerate() {
        for input in op.shader().into_iter().flat_map(windows) {
            if !present.contains(&input.read.value) {
                present.push(input.read.value);
                strip.fetch(&input.read);
            }
        }
        strip.compute(index, parts, is_stored);
    }
    emit!(writer, "}}\n}}");
    parts().enumerate().for_each(|(index, parts)| writer.snippet(index, &parts.after, Vec::new()));
    tiling
}

impl Strip<'_, '_> {
    fn kind(&self, value: Value) -> &'static str {
        pixel_type(self.writer.program.plane(value).expect("the value is a plane").format)
    }

    fn len(&self, halo: Radius) -> i32 {
        self.columns + 2 * halo.x as i32
    }

    fn window(&self, read: &Read) -> (usize, &Window) {
        self.halos
            .windows
            .iter()
            .enumerate()
            .find(|(_, window)| window.serves(read))
            .expect("every read has a window")
    }

    /// Opens the block that makes row `_y` of something with this halo.
    fn open(&mut self, halo: Radius) {
        // Compilers do not move loads out of the loop from behind a condition, even one that always holds.
        if 2 * halo.y < self.warm_up {
            emit!(self.writer, "if (_t >= _y0 - {})", 2 * halo.y);
        }
        emit!(self.writer, "{{\nconst int _y = _t + {};", halo.y);
    }

    /// Loads the next row of a plane in memory.
    fn fetch(&mut self, read: &Read) {
        let halo = self.window(read).1.halo;
        self.open(halo);
        emit!(self.writer, "{} _new[{}];", self.kind(read.value), self.len(halo));
        let y = format!("clamp(_y, 0, {} - 1)", self.writer.word(Word::Side(read.value, 1)));
        self.writer.load(
            "_new",
            read.value,
            &y,
            self.columns,
            -(halo.x as i32)..self.columns + halo.x as i32,
        );
        self.push(read.value, "_new");
        emit!(self.writer, "}}");
    }

    /// Gives a row whose first pixel is in column `x` the left and right borders of a read.
    fn add_edges(&mut self, row: &str, x: &str, len: i32, read: &Read) {
        let ([left, _, right, _], outside) = (self.writer.bounds(read), self.writer.outside(read));
        let [next, previous] =
            ["+", "-"].map(|sign| outside.clone().unwrap_or(format!("{row}[_i {sign} 1]")));
        emit!(self.writer, "if ({x} < {left} || {x} + {len} > {right}) {{");
        emit!(
            self.writer,
            "UNROLL for (int _i = {len} - 2; _i >= 0; _i--) if ({x} + _i < {left}) {row}[_i] = {next};"
        );
        emit!(
            self.writer,
            "UNROLL for (int _i = 1; _i < {len}; _i++) if ({x} + _i >= {right}) {row}[_i] = {previous};"
        );
        emit!(self.writer, "}}");
    }

    /// Moves the windows of a value down to its new row.
    fn push(&mut self, value: Value, new: &str) {
        for (index, window) in
            self.halos.windows.iter().enumerate().filter(|(_, window)| window.read.value == value)
        {
            let (name, last, len) = (format!("_w{index}"), window.depth - 1, self.len(window.halo));
            let columns = format!("UNROLL for (int _i = 0; _i < {len}; _i++)");
            let older = format!("UNROLL for (int _j = 0; _j < {last}; _j++) {columns} {name}[_j][_i]");
            emit!(self.writer, "{older} = {name}[_j + 1][_i];\n{columns} {name}[{last}][_i] = {new}[_i];");
            if !window.has_border {
                continue;
            }
            if window.halo.x > 0 {
                self.add_edges(
                    &format!("{name}[{last}]"),
                    &format!("_x0 - {}", window.halo.x),
                    len,
                    &window.read,
                );
            }
            // Rows from memory are clamped to the plane already.
            let is_clamped = window.read.border == Border::Undefined
                && !self.writer.ops.iter().any(|op| op.ports.writes.contains(&value));
            if last > 0 && !is_clamped {
                let ([_, top, _, bottom], outside) =
                    (self.writer.bounds(&window.read), self.writer.outside(&window.read));
                let [above, newest] =
                    [last - 1, last].map(|row| outside.clone().unwrap_or(format!("{name}[{row}][_i]")));
                emit!(self.writer, "if (_y >= {bottom}) {columns} {name}[{last}][_i] = {above};");
                emit!(self.writer, "if (_y == {top}) {older} = {newest};");
            }
        }
    }

    /// Loads all that a row of an operation needs of a plane of another size, and returns the macro that reads it.
    fn fetch_stepped(
        &mut self,
        Input { name, read, .. }: &Input,
        [across, down]: [Step; 2],
        halo: Radius,
    ) -> Macro {
        let scaled = |step: Step, at: i32| match step {
            Step::Same => at,
            Step::Double => 2 * at,
            Step::Half => at >> 1,
        };
        let expression = |step: Step, at: &str| match step {
            Step::Same => format!("({at})"),
            Step::Double => format!("(2 * ({at}))"),
            Step::Half => format!("(({at}) >> 1)"),
        };
        let reach =
            |step: Step, radius: u32| -(radius as i32)..radius as i32 + 1 + i32::from(step == Step::Double);
        let (radius, halo) = (read.footprint.radius(), halo.x as i32);
        let (sideways, rows) = (reach(across, radius.x), reach(down, radius.y));
        let wanted: Range<i32> =
            scaled(across, -halo) + sideways.start..scaled(across, self.columns + halo - 1) + sideways.end;
        let (array, len, own) = (format!("_r{name}"), wanted.len() as i32, scaled(across, self.columns));

        emit!(self.writer, "{} {array}[{}][{len}];", self.kind(read.value), rows.len());
        let ([_, top, _, bottom], outside) = (self.writer.bounds(read), self.writer.outside(read));
        let each_row = format!("UNROLL for (int _j = 0; _j < {}; _j++)", rows.len());
        let from = format!("{} + _j + {}", expression(down, "_y"), rows.start);
        let (row, y) = (format!("{array}[_j]"), format!("clamp({from}, {top}, {bottom} - 1)"));
        // All the loads start before the first branch.
        emit!(self.writer, "{each_row}");
        self.writer.load(&row, read.value, &y, own, wanted.clone());
        emit!(self.writer, "{each_row} {{");
        self.add_edges(&row, &format!("_strip * {own} + {}", wanted.start), len, read);
        if let Some(outside) = outside {
            emit!(
                self.writer,
                "if ({from} != {y}) UNROLL for (int _i = 0; _i < {len}; _i++) {row}[_i] = {outside};"
            );
        }
        emit!(self.writer, "}}");
        let column = expression(across, &format!("_i - {halo}"));
        (
            format!("{name}(_dx, _dy)"),
            format!("{array}[(_dy) - {}][{column} + (_dx) - {}]", rows.start, wanted.start),
        )
    }

    /// The macro through which an operation with this halo reads a window, where `_i` counts from `shift` columns
    /// before the operation's first.
    fn window_macro(&self, Input { name, read, .. }: &Input, halo: Radius, shift: u32) -> Macro {
        let (index, window) = self.window(read);
        let (row, column) = (window.depth - 1 - (window.halo.y - halo.y), window.halo.x - halo.x - shift);
        match read.footprint {
            Footprint::POINT => (name.to_string(), format!("_w{index}[{row}][_i + {column}]")),
            _ => (format!("{name}(_dx, _dy)"), format!("_w{index}[{row} + (_dy)][_i + {column} + (_dx)]")),
        }
    }

    /// Makes the next row of an operation.
    fn compute(&mut self, index: usize, parts: &PixelParts, is_stored: &dyn Fn(Value) -> bool) {
        let (ops, program) = (self.writer.ops, self.writer.program);
        let (shader, halo) =
            (ops[index].shader().expect("a launch consists of shaders"), self.halos.ops[index]);
        let (len, made) =
            (self.len(halo), made_planes(shader, program).map(|(output, _)| output).collect::<Vec<_>>());
        emit!(self.writer, "// {}", ops[index].name());
        self.open(halo);
        let mut macros: Vec<_> = windows(shader).map(|input| self.window_macro(input, halo, 0)).collect();
        for input in &shader.inputs {
            macros.extend(input.steps.map(|steps| self.fetch_stepped(input, steps, halo)));
        }

        if !parts.column_names.is_empty() {
            let (reach, names) = (shader.inputs[0].read.footprint.radius().x, parts.column_names);
            let len = len + 2 * reach as i32;
            names.iter().for_each(|name| emit!(self.writer, "int _k{name}[{len}];"));
            emit!(self.writer, "UNROLL for (int _i = 0; _i < {len}; _i++) {{\nint {};", names.join(", "));
            let window = self.window_macro(&shader.inputs[0], halo, reach);
            self.writer.snippet(index, &parts.column, vec![window]);
            names.iter().for_each(|name| emit!(self.writer, "_k{name}[_i] = {name};"));
            emit!(self.writer, "}}");
            macros.extend(
                names.iter().map(|name| (format!("{name}(_dx)"), format!("_k{name}[_i + {reach} + (_dx)]"))),
            );
        }

        made.iter()
            .for_each(|output| emit!(self.writer, "{} _n{}[{len}];", self.kind(output.value), output.name));
        emit!(self.writer, "UNROLL for (int _i = 0; _i < {len}; _i++) {{\nconst int _c = _i - {};", halo.x);
        emit!(
            self.writer,
            "const int x = clamp(_x0 + _c, 0, _width - 1), y = clamp(_y, 0, _height - 1), odd_x = _c & 1;"
        );
        emit!(
            self.writer,
            "const bool is_own = _c >= 0 && _c < {} && _c < _room && _y >= _y0 && _y < _y1;",
            self.columns
        );
        made.iter().for_each(|output| emit!(self.writer, "{} {};", self.kind(output.value), output.name));
        emit!(self.writer, "{}{{", if made.is_empty() { "if (is_own) " } else { "" });
        self.writer.snippet(index, &shader.code, macros);
        emit!(self.writer, "}}");
        made.iter().for_each(|output| emit!(self.writer, "_n{0}[_i] = {0};", output.name));
        emit!(self.writer, "}}");

        for Output { name, value, .. } in made {
            if is_stored(*value) {
                emit!(self.writer, "if (_y >= _y0 && _y < _y1)");
                self.writer.store(&format!("_n{name}"), halo.x as i32, *value, "_y", self.columns);
            }
            self.push(*value, &format!("_n{name}"));
        }
        emit!(self.writer, "}}");
    }
}
