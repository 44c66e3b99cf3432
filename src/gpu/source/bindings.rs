//! The macros through which a shader's code reaches data in memory, and the kernel's arguments.

use super::{Word, Writer, emit};
use crate::stage::*;
use crate::types::Format;

/// A macro's name with its parameters, and its expansion.
pub type Macro = (String, String);

pub struct Uniform<'a> {
    pub kind: &'a str,
    /// The name, with the brackets of an array.
    pub declarator: &'a str,
    pub count: usize,
}

pub fn uniforms(shader: &Shader) -> impl Iterator<Item = Uniform<'_>> {
    let declarations = shader.uniforms.iter().flat_map(|uniforms| uniforms.declarations.split(';'));
    declarations.filter_map(|declaration| declaration.trim().split_once(' ')).flat_map(
        |(kind, declarators)| {
            declarators.split(',').map(str::trim).map(move |declarator| {
                let length = declarator.strip_suffix(']').and_then(|rest| rest.split_once('['));
                let count = length.map_or(1, |(_, length)| length.parse().expect("a length is a number"));
                Uniform { kind, declarator, count }
            })
        },
    )
}

/// The type of a pixel in a shader.
pub fn pixel_type(format: Format) -> &'static str {
    match format {
        Format::U32 => "uint",
        Format::F32 => "float",
        _ => "int",
    }
}

/// The type of the elements of a row in memory.
pub fn element_type(format: Format) -> &'static str {
    match format {
        Format::S16 => "short",
        Format::F32 | Format::F64 => "float",
        format if format.bits() == 16 => "ushort",
        format if format.bits() == 32 => pixel_type(format),
        _ => "uchar",
    }
}

/// Whether `code` uses this identifier.
fn mentions(code: &str, name: &str) -> bool {
    code.split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .any(|word| word == name)
}

impl Writer<'_> {
    /// The left, top, right and bottom edges beyond which a read sees its border.
    pub(super) fn bounds(&mut self, read: &Read) -> [String; 4] {
        match read.border {
            Border::Undefined => self.plane_bounds(read.value),
            _ => [0, 1, 2, 3].map(|edge| self.word(Word::Valid(read.value, edge))),
        }
    }

    fn plane_bounds(&mut self, value: Value) -> [String; 4] {
        ["0".into(), "0".into(), self.word(Word::Side(value, 0)), self.word(Word::Side(value, 1))]
    }

    /// The pixel of a constant border.
    pub(super) fn outside(&mut self, read: &Read) -> Option<String> {
        let (bits, format) = (read.border.constant()?, self.program.plane(read.value)?.format);
        let number = match format {
            Format::U1 => i32::from(bits != 0),
            Format::S16 => i32::from(bits as i16),
            _ => (bits & u32::MAX >> 32usize.saturating_sub(format.bits())) as i32,
        };
        let word = self.word(Word::Constant(number));
        Some(if format == Format::F32 {
            format!("as_float({word})")
        } else {
            format!("({}){word}", pixel_type(format))
        })
    }

    /// The pixel at a place inside a plane.
    fn pixel(&mut self, value: Value, format: Format, x: &str, y: &str) -> String {
        let row = self.row(value, y);
        match format {
            Format::U1 => format!("({row}[({x}) >> 3] >> (({x}) & 7) & 1)"),
            Format::Rgb => {
                format!("({row}[3 * ({x})] | {row}[3 * ({x}) + 1] << 8 | {row}[3 * ({x}) + 2] << 16)")
            }
            _ => format!("(({})((GLOBAL const {} *){row})[{x}])", pixel_type(format), element_type(format)),
        }
    }

    /// The expansion of the macro `{name}{suffix}`, if the value has one of that name.
    fn expansion(&mut self, read: &Read, is_written: bool, suffix: &str) -> Option<(&'static str, String)> {
        let (value, desc) = (read.value, self.program.desc(read.value));
        let pointer = |kind: &str| format!("(GLOBAL {}{kind} *)", if is_written { "" } else { "const " });
        let mut region = |edge| self.word(Word::Region(value, edge));
        Some(match (desc, suffix) {
            (Desc::Image(_), "_left") => ("", region(0)),
            (Desc::Image(_), "_top") => ("", region(1)),
            (Desc::Image(_), "_right") => ("", region(2)),
            (Desc::Image(_), "_bottom") => ("", region(3)),
            (Desc::Image(_), "_is_valid") => {
                let [left, top, right, bottom] = [0, 1, 2, 3].map(region);
                // One comparison is left for each pixel; the rest is the same for its column or for its row.
                let columns = format!("(_y) >= {top} && (_y) < {bottom} ? max({right} - {left}, 0) : 0");
                ("(_x, _y)", format!("((uint)((_x) - {left}) < (uint)({columns}))"))
            }
            (Desc::Image(_), "_width") => ("", self.word(Word::Side(value, 0))),
            (Desc::Image(_), "_height") => ("", self.word(Word::Side(value, 1))),
            (Desc::Image(_), "_stride") => ("", self.word(Word::Stride(value))),
            (Desc::Image(plane), "_row") => {
                ("(_y)", format!("({}{})", pointer(element_type(plane.format)), self.row(value, "_y")))
            }
            (Desc::Image(plane), "_at") => ("(_x, _y)", self.pixel(value, plane.format, "_x", "_y")),
            (Desc::Image(plane), "") if read.footprint == Footprint::Whole && !is_written => {
                let [left, top, right, bottom] = self.bounds(read);
                let (x, y) =
                    (format!("clamp(_x, {left}, {right} - 1)"), format!("clamp(_y, {top}, {bottom} - 1)"));
                let nearest = self.pixel(value, plane.format, &x, &y);
                let inside = format!("((_x) == {x}) & ((_y) == {y})");
                (
                    "(_x, _y)",
                    self.outside(read)
                        .map_or(nearest.clone(), |outside| format!("({inside} ? {nearest} : {outside})")),
                )
            }
            (Desc::Image(_), _) => return None,
            (Desc::Array(_), "") => {
                ("", format!("({}({} + {ARRAY_HEADER}))", pointer("int"), self.base(value)))
            }
            (Desc::Array(_), "_count") => ("", format!("(*{}{})", pointer("uint"), self.base(value))),
            (Desc::Array(array), "_capacity") => ("", self.word(Word::Constant(array.capacity as i32))),
            (_, "") => ("", format!("({}{})", pointer(item_type(&desc)), self.base(value))),
            (_, "_len") => {
                ("", self.word(Word::Constant(Layout::of(&desc, 0).dims.iter().product::<usize>() as i32)))
            }
            _ => return None,
        })
    }

    /// Adds code of a shader, with `macros` and with those for the data in memory that it mentions.
    pub(super) fn snippet(&mut self, index: usize, code: &str, mut macros: Vec<Macro>) {
        const SUFFIXES: &[&str] = &[
            "",
            "_left",
            "_top",
            "_right",
            "_bottom",
            "_is_valid",
            "_width",
            "_height",
            "_stride",
            "_row",
            "_at",
            "_count",
            "_capacity",
            "_len",
        ];
        let shader = self.ops[index].shader().expect("a launch consists of shaders");
        let inputs = shader.inputs.iter().map(|input| (input.name, input.read, false));
        let outputs = shader.outputs.iter().map(|output| (output.name, Read::whole(output.value), true));
        let tables = shader.tables.iter().map(|table| (table.name, Read::whole(table.value), false));
        // A macro of the shader's own may use the names too.
        let own_macros =
            shader.functions.iter().filter(|function| function.trim_start().starts_with("#define"));
        let all = own_macros.fold(code.to_owned(), |all, function| all + "\n" + function);
        for (name, read, is_written) in
            inputs.chain(outputs).chain(tables).filter(|(name, ..)| !name.is_empty())
        {
            for suffix in SUFFIXES.iter().filter(|suffix| mentions(&all, &format!("{name}{suffix}"))) {
                if let Some((parameters, expansion)) = self.expansion(&read, is_written, suffix) {
                    macros.push((format!("{name}{suffix}{parameters}"), expansion));
                }
            }
        }
        for &(name, number) in shader.constants.iter().filter(|(name, _)| mentions(&all, name)) {
            macros.push((name.into(), self.word(Word::Constant(number))));
        }
        let bare = |declarator: &str| declarator.split(['(', '[']).next().unwrap_or_default().to_owned();
        macros.extend(
            uniforms(shader)
                .map(|uniform| bare(uniform.declarator))
                .map(|name| (name.clone(), format!("_a.s{index}_{name}"))),
        );

        macros.iter().for_each(|(name, expansion)| emit!(self, "#define {name} {expansion}"));
        code.lines().for_each(|line| emit!(self, "    {}", line.trim().replace('$', &format!("_s{index}_"))));
        macros.iter().for_each(|(name, _)| emit!(self, "#undef {}", bare(name)));
    }
}
