//! The loop of a thread down its strip. In each turn, every value gets one more row: a value that others read with
//! a radius runs that many rows ahead of them.

use std::fmt::Display;

use super::bindings::Macro;
use super::line::Line;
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
        columns: halos.columns(ops, program, is_stored),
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
    let mut present: Vec<Value> = ops.iter().flat_map(|op| &op.ports.writes).copied().collect();
    for (index, window) in halos.windows.iter().enumerate() {
        let line = strip.window_line(index, "");
        emit!(strip.writer, "{} _w{index}[{}][{}] = {{{{0}}}};", line.kind(), window.depth, line.registers());
        if !present.contains(&window.read.value) && strip.window(window.read.value, None).0 == index {
            strip.writer.declare_cells(&format!("_c{index}"), &line);
            if strip.loads_ahead() {
                strip.request(index, &format!("_y0 - {}", 2 * window.halo.y));
            }
        }
    }
    emit!(strip.writer, "for (int _t = _y0 - {warm_up}; _t < _y1; _t++) {{");
    // Windows move even before their first row comes, so that the compiler sees that the oldest is never kept.
    for (index, window) in halos.windows.iter().enumerate() {
        let [older, next] = ["_j", "_j + 1"].map(|row| strip.window_line(index, row));
        emit!(
            strip.writer,
            "UNROLL for (int _j = 0; _j < {}; _j++) {}",
            window.depth - 1,
            older.assign(&next)
        );
    }
    for (index, (op, parts)) in ops.iter().zip(parts()).enumerate() {
        for input in op.shader().into_iter().flat_map(windows) {
            if !present.contains(&input.read.value) {
                present.push(input.read.value);
                strip.fetch(input.read.value);
            }
        }
        strip.compute(index, parts, is_stored);
    }
    emit!(writer, "}}\n}}");
    parts().enumerate().for_each(|(index, parts)| writer.snippet(index, &parts.after, Vec::new()));
    tiling
}

impl Strip<'_, '_> {
    fn line(&self, name: impl Into<String>, value: Value, halo: Radius, is_paired: bool) -> Line {
        let format = self.writer.program.plane(value).expect("the value is a plane").format;
        let (columns, halo) = (self.columns, halo.x as i32);
        Line { name: name.into(), format, columns, span: -halo..columns + halo, is_paired }
    }

    /// A row of a window.
    fn window_line(&self, index: usize, row: impl Display) -> Line {
        let Window { read, halo, is_paired, .. } = self.halos.windows[index];
        self.line(format!("_w{index}[{row}]"), read.value, halo, is_paired)
    }

    /// The window that serves a read of a value, or else its first.
    fn window(&self, value: Value, read: Option<&Read>) -> (usize, &Window) {
        let serves =
            |window: &Window| window.read.value == value && read.is_none_or(|read| window.serves(read));
        self.halos
            .windows
            .iter()
            .enumerate()
            .find(|(_, window)| serves(window))
            .expect("every read has a window")
    }

    /// Whether a turn loads the rows of the next. Stencils leave room for few threads, which cannot hide the wait.
    fn loads_ahead(&self) -> bool {
        self.warm_up > 0
    }

    /// Opens the block that makes row `_y` of something with this halo.
    fn open(&mut self, halo: Radius) {
        // Compilers do not move loads out of the loop from behind a condition, even one that always holds.
        if 2 * halo.y < self.warm_up {
            emit!(self.writer, "if (_t >= _y0 - {})", 2 * halo.y);
        }
        emit!(self.writer, "{{\nconst int _y = _t + {};", halo.y);
    }

    /// Loads the row that a window gets in a turn.
    fn request(&mut self, index: usize, turn: &str) {
        let (Window { read, halo, .. }, line) = (&self.halos.windows[index], self.window_line(index, ""));
        let y = format!("clamp({turn} + {}, 0, {} - 1)", halo.y, self.writer.word(Word::Side(read.value, 1)));
        self.writer.request(&format!("_c{index}"), &line, read.value, &y);
    }

    /// Gives the windows of a plane in memory their next row.
    fn fetch(&mut self, value: Value) {
        let (index, &Window { halo, .. }) = self.window(value, None);
        let new = self.window_line(index, "").named("_new");
        self.open(halo);
        if !self.loads_ahead() {
            self.request(index, "_t");
        }
        emit!(self.writer, "{};", new.declaration());
        self.writer.unpack(&new, &format!("_c{index}"));
        if self.loads_ahead() {
            self.request(index, "_t + 1");
        }
        self.push(value, &new);
        emit!(self.writer, "}}");
    }

    /// Gives the windows of a value their newest row.
    fn push(&mut self, value: Value, new: &Line) {
        let windows = self.halos.windows.iter().enumerate().filter(|(_, window)| window.read.value == value);
        for (index, window) in windows {
            let last = window.depth as i32 - 1;
            let [newest, above] = [last, last - 1].map(|row| self.window_line(index, row));
            let older = self.window_line(index, "_j");
            let each_older = format!("UNROLL for (int _j = 0; _j < {last}; _j++)");
            emit!(self.writer, "{}", newest.assign(new));
            if !window.has_border {
                continue;
            }
            if window.halo.x > 0 {
                self.writer.add_edges(&newest, "_x0", &window.read);
            }
            // Rows from memory are clamped to the plane already.
            let is_clamped = window.read.border == Border::Undefined
                && !self.writer.ops.iter().any(|op| op.ports.writes.contains(&value));
            if last > 0 && !is_clamped {
                let ([_, top, _, bottom], outside) =
                    (self.writer.bounds(&window.read), self.writer.outside(&window.read));
                let fill = |to: &Line, from: &Line| match &outside {
                    Some(pixel) => format!("{} {}[_i] = {};", to.each(), to.name, to.splat(pixel)),
                    None => to.assign(from),
                };
                emit!(self.writer, "if (_y >= {bottom} || _y == {top}) {{\nint _at = _y;\nRARELY(_at);");
                emit!(self.writer, "if (_at >= {bottom}) {}", fill(&newest, &above));
                emit!(self.writer, "if (_at == {top}) {each_older} {}\n}}", fill(&older, &newest));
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
        let (radius, array) = (read.footprint.radius(), format!("_r{name}"));
        let (sideways, rows) = (reach(across, radius.x), reach(down, radius.y));
        let (mut line, halo) = (self.line(format!("{array}[_j]"), read.value, halo, false), halo.x as i32);
        line.span =
            scaled(across, -halo) + sideways.start..scaled(across, self.columns + halo - 1) + sideways.end;
        line.columns = scaled(across, self.columns);

        emit!(self.writer, "{} {array}[{}][{}];", line.kind(), rows.len(), line.registers());
        let ([_, top, _, bottom], outside) = (self.writer.bounds(read), self.writer.outside(read));
        let each_row = format!("UNROLL for (int _j = 0; _j < {}; _j++)", rows.len());
        let from = format!("{} + _j + {}", expression(down, "_y"), rows.start);
        let y = format!("clamp({from}, {top}, {bottom} - 1)");
        // All the loads start before the first branch.
        emit!(self.writer, "{each_row} {{");
        self.writer.declare_cells("_cells", &line);
        self.writer.request("_cells", &line, read.value, &y);
        self.writer.unpack(&line, "_cells");
        emit!(self.writer, "}}\n{each_row} {{");
        if radius.x > 0 || halo > 0 || across == Step::Double {
            self.writer.add_edges(&line, &format!("_strip * {}", line.columns), read);
        }
        if let Some(outside) = outside {
            emit!(self.writer, "if ({from} != {y}) {} {}[_i] = {outside};", line.each(), line.name);
        }
        emit!(self.writer, "}}");
        let column = expression(across, &format!("_i - {halo}"));
        (
            format!("{name}(_dx, _dy)"),
            format!("{array}[(_dy) - {}][{column} + (_dx) - {}]", rows.start, line.span.start),
        )
    }

    /// The macro through which an operation with this halo reads a window, where `_i` counts from `shift` columns
    /// before the operation's first.
    fn window_macro(
        &self,
        Input { name, read, .. }: &Input,
        halo: Radius,
        shift: u32,
        as_pair: bool,
    ) -> Macro {
        let (index, window) = self.window(read.value, Some(read));
        let (row, column) = (window.depth - 1 - (window.halo.y - halo.y), window.halo.x - halo.x - shift);
        match read.footprint {
            Footprint::POINT => {
                (name.to_string(), self.window_line(index, row).get(&format!("_i + {column}"), as_pair))
            }
            _ => {
                let line = self.window_line(index, format_args!("{row} + (_dy)"));
                (format!("{name}(_dx, _dy)"), line.get(&format!("_i + {column} + (_dx)"), as_pair))
            }
        }
    }

    /// Makes the next row of an operation.
    fn compute(&mut self, index: usize, parts: &PixelParts, is_stored: &dyn Fn(Value) -> bool) {
        let (ops, program) = (self.writer.ops, self.writer.program);
        let (shader, halo) =
            (ops[index].shader().expect("a launch consists of shaders"), self.halos.ops[index]);
        let line =
            |output: &Output| self.line(format!("_n{}", output.name), output.value, halo, parts.is_paired);
        let made: Vec<_> = made_planes(shader, program).map(|(output, _)| (output, line(output))).collect();
        let len = self.columns / if parts.is_paired { 2 } else { 1 } + 2 * halo.x as i32;
        emit!(self.writer, "// {}", ops[index].name());
        self.open(halo);
        let mut macros: Vec<_> =
            windows(shader).map(|input| self.window_macro(input, halo, 0, parts.is_paired)).collect();
        for input in &shader.inputs {
            macros.extend(input.steps.map(|steps| self.fetch_stepped(input, steps, halo)));
        }

        if !parts.column_names.is_empty() {
            let (reach, names) = (shader.inputs[0].read.footprint.radius().x, parts.column_names);
            let (len, kind) = (len + 2 * reach as i32, if parts.is_paired { "uint" } else { "int" });
            names.iter().for_each(|name| emit!(self.writer, "{kind} _k{name}[{len}];"));
            emit!(self.writer, "UNROLL for (int _i = 0; _i < {len}; _i++) {{\n{kind} {};", names.join(", "));
            let window = self.window_macro(&shader.inputs[0], halo, reach, parts.is_paired);
            self.writer.snippet(index, &parts.column, vec![window]);
            names.iter().for_each(|name| emit!(self.writer, "_k{name}[_i] = {name};"));
            emit!(self.writer, "}}");
            macros.extend(
                names.iter().map(|name| (format!("{name}(_dx)"), format!("_k{name}[_i + {reach} + (_dx)]"))),
            );
        }

        made.iter().for_each(|(_, line)| emit!(self.writer, "{};", line.declaration()));
        let shortcut =
            parts.shortcut.iter().map(|(condition, code)| (format!("if ({condition})"), code, "else"));
        for (condition, code, otherwise) in shortcut.chain([(String::new(), &shader.code, "")]) {
            self.writer.snippet(index, &condition, Vec::new());
            emit!(
                self.writer,
                "{{\nUNROLL for (int _i = 0; _i < {len}; _i++) {{\nconst int _c = _i - {};",
                halo.x
            );
            emit!(
                self.writer,
                "const int x = clamp(_x0 + _c, 0, _width - 1), y = clamp(_y, 0, _height - 1), odd_x = _c & 1;"
            );
            emit!(
                self.writer,
                "const bool is_own = _c >= 0 && _c < {} && _c < _room && _y >= _y0 && _y < _y1;",
                self.columns
            );
            made.iter().for_each(|(output, line)| emit!(self.writer, "{} {};", line.kind(), output.name));
            emit!(self.writer, "{}{{", if made.is_empty() { "if (is_own) " } else { "" });
            self.writer.snippet(index, code, macros.clone());
            emit!(self.writer, "}}");
            made.iter().for_each(|(output, line)| emit!(self.writer, "{}[_i] = {};", line.name, output.name));
            emit!(self.writer, "}}\n}} {otherwise}");
        }

        for (output, line) in &made {
            if is_stored(output.value) {
                if halo.y > 0 {
                    emit!(self.writer, "if (_y >= _y0 && _y < _y1)");
                }
                self.writer.store(line, output.value, "_y");
            }
            self.push(output.value, line);
        }
        emit!(self.writer, "}}");
    }
}
