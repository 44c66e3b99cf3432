//! How a kernel over pixels divides its work, and how much fits in one.
//!
//! A thread goes down a strip of a few columns. It keeps the last rows of each value in registers, so a stencil
//! that feeds another repeats only the columns and rows at the strip's edges.

use super::bindings::uniforms;
use crate::stage::*;
use crate::types::Format;

#[derive(Debug, Clone, Copy)]
pub struct Tiling {
    pub size: (u32, u32),
    pub columns: u32,
    /// The turns that a thread takes before its first row.
    pub warm_up: u32,
    pub reduces: bool,
    /// Whether it has tables, in which it may look up each of its columns once for all its rows.
    pub looks_up: bool,
}

/// The size of the planes whose pixels a shader runs for; absent for a grid.
pub fn domain(op: &Op, program: &Program) -> Option<(u32, u32)> {
    let shader = op.shader().filter(|shader| shader.is_fusable())?;
    let written = made_planes(shader, program).map(|(_, plane)| plane);
    let read = shader.inputs.iter().filter_map(|input| program.plane(input.read.value));
    written.chain(read).next().map(|plane| plane.size())
}

/// The outputs that a shader over pixels sets one pixel of.
pub fn made_planes<'a>(
    shader: &'a Shader,
    program: &'a Program,
) -> impl Iterator<Item = (&'a Output, ImageDesc)> {
    let made = shader.outputs.iter().filter(|output| !output.is_update);
    made.filter_map(|output| Some((output, program.plane(output.value)?)))
}

/// The inputs that a shader takes from the registers of a strip.
pub fn windows(shader: &Shader) -> impl Iterator<Item = &Input> {
    shader.inputs.iter().filter(|input| matches!(input.read.footprint, Footprint::Window(_)))
}

/// The last rows of a value, with one kind of border.
pub struct Window {
    pub read: Read,
    /// How far the rows reach beyond the strip, and the newest lies ahead of the thread's row.
    pub halo: Radius,
    pub depth: u32,
    /// Whether any reader looks beyond its own pixel.
    pub has_border: bool,
    /// Whether any reader takes its pixels in pairs.
    pub is_paired: bool,
}

/// A defined border replaces the pixels outside the valid region, which a point-wise reader must still see.
fn border_of(read: &Read) -> Border {
    if read.footprint == Footprint::POINT { Border::Undefined } else { read.border }
}

impl Window {
    pub fn serves(&self, read: &Read) -> bool {
        self.read.value == read.value && self.read.border == border_of(read)
    }
}

pub struct Halos {
    /// By operation: how far beyond the strip it works.
    pub ops: Vec<Radius>,
    pub windows: Vec<Window>,
}

fn is_paired(op: &Op) -> bool {
    matches!(op.shader(), Some(Shader { threads: Threads::Pixels(parts), .. }) if parts.is_paired)
}

fn wider(a: Radius, b: Radius) -> Radius {
    Radius { x: a.x.max(b.x), y: a.y.max(b.y) }
}

impl Halos {
    pub fn of(ops: &[&Op]) -> Self {
        let mut halos = vec![Radius::default(); ops.len()];
        // Every read, with the halo of its reader and whether that takes pairs.
        let mut reads: Vec<(Read, Radius, bool)> = Vec::new();
        let reach = |(read, halo, _): &(Read, Radius, bool)| {
            let radius = read.footprint.radius();
            Radius { x: halo.x + radius.x, y: halo.y + radius.y }
        };
        for (index, op) in ops.iter().enumerate().rev() {
            let readers = reads.iter().filter(|(read, ..)| op.ports.writes.contains(&read.value));
            halos[index] = readers.map(reach).fold(Radius::default(), wider);
            reads.extend(
                op.shader()
                    .into_iter()
                    .flat_map(windows)
                    .map(|input| (input.read, halos[index], is_paired(op))),
            );
        }

        let mut windows: Vec<Window> = Vec::new();
        for &(ref read, reader, is_paired) in &reads {
            let halo = match ops.iter().position(|op| op.ports.writes.contains(&read.value)) {
                Some(producer) => halos[producer],
                None => reads
                    .iter()
                    .filter(|(other, ..)| other.value == read.value)
                    .map(reach)
                    .fold(reader, wider),
            };
            let depth = halo.y - reader.y + read.footprint.radius().y + 1;
            match windows.iter_mut().find(|window| window.serves(read)) {
                Some(window) => {
                    window.depth = window.depth.max(depth);
                    window.is_paired |= is_paired;
                    window.has_border |= read.footprint != Footprint::POINT;
                }
                None => {
                    let has_border = read.footprint != Footprint::POINT;
                    windows.push(Window {
                        read: Read { border: border_of(read), ..*read },
                        halo,
                        depth,
                        has_border,
                        is_paired,
                    });
                }
            }
        }
        Self { ops: halos, windows }
    }

    /// About how many registers the windows take, with strips of this width.
    fn registers(&self, columns: u32) -> u32 {
        let row = |window: &Window| (columns >> u32::from(window.is_paired)) + 2 * window.halo.x;
        let kept = self.windows.iter().map(|window| (window.depth - 1) * row(window));
        kept.sum::<u32>() + 2 * columns
    }

    /// The widest strips whose windows leave room for the work itself.
    pub fn columns(&self, ops: &[Op], program: &Program, is_stored: &dyn Fn(Value) -> bool) -> u32 {
        let shaders = || ops.iter().filter_map(Op::shader);
        let inputs = || shaders().flat_map(|shader| &shader.inputs);
        let tiled = inputs().filter(|input| input.read.footprint != Footprint::Whole);
        let planes = || {
            let read = tiled.clone().filter_map(|input| program.plane(input.read.value));
            read.chain(shaders().flat_map(|shader| made_planes(shader, program).map(|(_, plane)| plane)))
        };
        let has_bits = planes().any(|plane| plane.format == Format::U1);
        let gathers = inputs().any(|input| {
            input.read.footprint == Footprint::Whole && program.plane(input.read.value).is_some()
        });
        let is_light = ops.len() <= 2
            && self.windows.iter().all(|window| window.halo == Radius::default())
            && inputs().all(|input| input.steps.is_none())
            && planes().all(|plane| plane.format.bits() <= 8);
        let stored = shaders()
            .flat_map(|shader| made_planes(shader, program))
            .filter(|(output, _)| is_stored(output.value));
        let stored_bits = stored.map(|(_, plane)| plane.format.bits()).max().unwrap_or(0);
        let mut stencils = self.windows.iter().filter(|window| window.depth > 1).peekable();
        let keeps_only_pairs = stencils.peek().is_some() && stencils.all(|window| window.is_paired);
        match () {
            // A thread owns whole bytes.
            () if has_bits && inputs().any(|input| input.steps.is_some_and(|[x, _]| x == Step::Half)) => 16,
            () if has_bits => 8,
            // Neighbouring threads should gather from neighbouring places, and fill a line with one store each.
            () if gathers || stored_bits > 24 || self.registers(8) > Budget::MOST_REGISTERS => 4,
            () if is_light => 16,
            () if keeps_only_pairs && stored_bits <= 8 && self.registers(16) <= Budget::MOST_REGISTERS => 16,
            () => 8,
        }
    }
}

/// What one kernel can hold.
pub struct Budget;

impl Budget {
    /// Beyond this, two kernels with more threads each are quicker than one.
    const REGISTERS: u32 = 70;
    const MOST_REGISTERS: u32 = 130;
    const MAX_HALO: u32 = 4;
    /// Every device takes 1024 bytes of arguments.
    const WORDS: usize = 240;
    const MAX_SHADERS: usize = 24;

    /// Whether these shaders over pixels of one size are better off in one kernel.
    pub fn allows(ops: &[&Op]) -> bool {
        let halos = Halos::of(ops);
        let words = |op: &&Op| {
            let own = op.shader().map_or(0, |shader| {
                let numbers = uniforms(shader).map(|uniform| uniform.count).sum::<usize>();
                shader.constants.len() + 3 * shader.tables.len() + numbers
            });
            let framed = op.ports.reads.iter().filter(|read| read.footprint != Footprint::POINT).count();
            let is_inner = |value: Value| ops.iter().any(|other| other.ports.writes.contains(&value));
            let outer = op.ports.reads.iter().filter(|read| !is_inner(read.value)).count();
            own + 8 * framed + 6 * outer + 4 * op.ports.writes.len()
        };
        ops.len() <= Self::MAX_SHADERS
            && ops.iter().map(words).sum::<usize>() <= Self::WORDS
            && halos.ops.iter().all(|halo| halo.x.max(halo.y) < Self::MAX_HALO)
            && halos.registers(8) <= Self::REGISTERS
    }
}
