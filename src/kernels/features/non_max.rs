//! Non-maxima suppression. A pixel is kept if it is at least the pixels of its window that come before it in row
//! order, and above those that come after. The others get the lowest value of their format.

use bytemuck::Pod;
use fearless_simd::SimdIntElement;

use super::sparse::windows;
use crate::kernels::bits::unpacked;
use crate::kernels::prelude::*;
use crate::types::Format;

pub static NON_MAX_SUPPRESSION: Kernel = Kernel {
    name: "org.khronos.openvx.non_max_suppression",
    id: VX_KERNEL_NON_MAX_SUPPRESSION as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("mask", VX_TYPE_IMAGE).optional(),
        Param::input("win_size", VX_TYPE_INT32),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, S16])?;
    let mask = node.has(1).then(|| node.image_like(1, &input, &[U8, U1])).transpose()?;
    let (side, most) = (node.constant::<i32>(2, VX_TYPE_INT32)?, input.width.min(input.height));
    if side % 2 != 1 || side as u32 > most {
        let complaint = format_args!("is {side}; it must be odd, from 1 to the image's shorter side, {most}");
        return Err(node.reject(2, VX_ERROR_INVALID_VALUE, complaint));
    }
    let (output, radius) = (node.output_like(3, &input, &[input.format])?, side as u32 / 2);
    let Some(mask) = mask.map(|mask| unpacked(node, mask)) else {
        return suppress(node, input, radius, output);
    };
    // Masked pixels take part with the lowest value, which suppresses nothing, and get their own back afterwards.
    let [hidden, suppressed] = [(); 2].map(|()| node.temporary(*input));
    let overlay = |restores| Overlay { format: input.format, restores };
    node.rows(overlay(false), &[mask.point(), input.point()], &[hidden.value]);
    suppress(node, hidden, radius, suppressed)?;
    node.rows(overlay(true), &[mask.point(), suppressed.point(), input.point()], &[output.value]);
    Ok(())
}

fn suppress(node: &mut Node, input: Image, radius: u32, output: Image) -> Result<()> {
    let (reads, writes) = ([input.window(radius, radius, node.border)], [output.value]);
    match input.format {
        _ if radius == 0 => node.copy(input.value, output.value)?,
        U8 => node.rows(Suppress::new(radius, u8::MIN), &reads, &writes),
        _ => node.rows(Suppress::new(radius, i16::MIN), &reads, &writes),
    }
    Ok(())
}

/// Judges the vector of pixels whose windows start at `x`. The first and the last of `rows` hold the greatest pixel
/// of each column above and below the middle row.
#[inline(always)]
pub fn is_peak<S: Simd, V: SimdBase<S>>(
    simd: S,
    rows: [&[V::Element]; 3],
    x: usize,
    radius: usize,
) -> V::Mask {
    let [above, own, below] = unrolled(|i| &rows[i][x..x + V::LEN + 2 * radius]);
    let [mut before, centre, mut after]: [V; 3] =
        [load(simd, above, radius), load(simd, own, radius), load(simd, below, radius)];
    for distance in 1..radius + 1 {
        let (left, right) = (radius - distance, radius + distance);
        let [a, b, c, d, e, f]: [V; 6] = [
            load(simd, above, left),
            load(simd, above, right),
            load(simd, own, left),
            load(simd, own, right),
            load(simd, below, left),
            load(simd, below, right),
        ];
        (before, after) = (before.max(a).max(b.max(c)), after.max(d).max(e.max(f)));
    }
    centre.simd_ge(before) & centre.simd_gt(after)
}

/// A shader over the pixels of `read`, whose `code` sees `is_peak`: the judgement within the window of `src`.
pub fn peak_shader<'a>(gpu: &'a mut Lowering, read: Read, code: &str) -> &'a mut Shader {
    let radius = read.footprint.radius().x;
    // The only floats are responses, whose bits are in the order of their values.
    let key = if gpu.input(0).format == F32 { "as_int" } else { "" };
    let column = format!(
        "above = {key}(src(0, -1));
        own = {key}(src(0, 0));
        below = {key}(src(0, 1));
        UNROLL for (int dy = 2; dy <= {radius}; dy++) {{
            above = max(above, {key}(src(0, -dy)));
            below = max(below, {key}(src(0, dy)));
        }}"
    );
    let code = format!(
        "int before = above(0), after = below(0);
        UNROLL for (int dx = 1; dx <= {radius}; dx++) {{
            before = max(before, max3(above(-dx), above(dx), own(-dx)));
            after = max(after, max3(below(-dx), below(dx), own(dx)));
        }}
        bool is_peak = own(0) >= before && own(0) > after;
        {code}"
    );
    gpu.pixels(code).read("src", read).per_column(&["above", "own", "below"], column)
}

/// The widest window that a GPU keeps in registers.
const NEAR_RADIUS: u32 = 3;

/// Code that goes on judging ring by ring, from the plane `far` in memory. Few pixels get past each ring.
fn far_rings(border: Border) -> String {
    let place = match border {
        Border::Undefined => "column, row",
        Border::Replicate => {
            "min(max(column, far_left), far_right - 1), min(max(row, far_top), far_bottom - 1)"
        }
        Border::Constant(_) => "(far_is_valid(column, row) ? column : -1), row",
    };
    format!(
        "for (int ring = {NEAR_RADIUS} + 1; is_peak && ring <= rings; ring++) {{
            // Over the half of the ring that comes before the pixel, and over its mirror image.
            for (int turn = 0; turn < 4 * ring; turn++) {{
                const int dx = clamp(turn - 2 * ring, -ring, ring), dy = min3(ring, turn, 4 * ring - turn);
                int column = x + dx, row = y - dy;
                before = max(before, far({place}));
                column = x - dx, row = y + dy;
                after = max(after, far({place}));
            }}
            is_peak = own(0) >= before && own(0) > after;
        }}"
    )
}

#[derive(Clone)]
struct Suppress<T> {
    radius: usize,
    lowest: T,
    /// The greatest pixels above and below a row, for windows of more than three rows.
    columns: [Scratch<T>; 2],
}

impl<T: SimdIntElement + Pod> Suppress<T> {
    fn new(radius: u32, lowest: T) -> Self {
        Self { radius: radius as usize, lowest, columns: Default::default() }
    }

    /// The vector of results at `x`, from rows as for [`is_peak`].
    #[inline(always)]
    fn kept<S: Simd>(simd: S, rows: [&[T]; 3], x: usize, radius: usize, lowest: T) -> T::Native<S> {
        let pixels: T::Native<S> = load(simd, rows[1], x + radius);
        is_peak::<S, T::Native<S>>(simd, rows, x, radius).select(pixels, T::Native::<S>::splat(simd, lowest))
    }

    /// Makes two rows at once, which share half of their loads.
    #[inline(always)]
    fn three_by_three<S: Simd>(simd: S, tile: &Tile, lowest: T) {
        let (source, mut sink) = (tile.source::<T>(0), tile.sink::<T>(0));
        for y in tile.rows().step_by(2) {
            let (upper, mut lower) = sink.row_and_next(y);
            let rows =
                [-1, 0, 1, 1 + i32::from(lower.is_some())].map(|dy| &source.row(y + dy)[..upper.len() + 2]);
            for x in blocks(upper.len(), T::Native::<S>::LEN) {
                let [a, b, c, d] = windows(rows, x, T::Native::<S>::LEN + 2);
                let results =
                    [Self::kept(simd, [a, b, c], 0, 1, lowest), Self::kept(simd, [b, c, d], 0, 1, lowest)];
                store(upper, x, results[0]);
                if let Some(lower) = &mut lower {
                    store(lower, x, results[1]);
                }
            }
        }
    }
}

impl<T: SimdIntElement + Pod + Send + Sync + Into<i32>> RowStage for Suppress<T> {
    fn cost(&self) -> u32 {
        (8 * self.radius * size_of::<T>()) as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        if self.radius == 1 {
            return Self::three_by_three(simd, tile, self.lowest);
        }
        let (source, mut sink, radius) = (tile.source::<T>(0), tile.sink::<T>(0), self.radius);
        for y in tile.rows() {
            let out = sink.row(y);
            for (columns, direction) in self.columns.iter_mut().zip([-1, 1]) {
                let columns = columns.room(out.len() + 2 * radius);
                columns.copy_from_slice(&source.row(y + direction)[..columns.len()]);
                for distance in 2..=radius as i32 {
                    let row = source.row(y + direction * distance);
                    for x in (0..columns.len()).step_by(T::Native::<S>::LEN) {
                        let [old, new]: [T::Native<S>; 2] = [load(simd, columns, x), load(simd, row, x)];
                        store(columns, x, old.max(new));
                    }
                }
            }
            let rows = [&self.columns[0], source.row(y), &self.columns[1]];
            for x in blocks(out.len(), T::Native::<S>::LEN) {
                store(out, x, Self::kept(simd, rows, x, radius, self.lowest));
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (Read { border, .. }, input, radius) = (gpu.read(0), gpu.input(0), self.radius as u32);
        let near = radius.min(NEAR_RADIUS);
        let rings = if radius > near { far_rings(border) } else { String::new() };
        let code = format!("{rings}\ndst = is_peak ? own(0) : {};", self.lowest.into());
        let shader = peak_shader(gpu, input.window(near, near, border), &code).bind(&[], &["dst"]);
        if radius > near {
            shader.read("far", Read { border, ..input.whole() }).constant("rings", radius as i32);
        }
    }
}

/// Reads a U8 mask and an image. Masked pixels get the lowest value, or if it restores, that of a third input.
#[derive(Clone)]
struct Overlay {
    format: Format,
    restores: bool,
}

impl Overlay {
    /// `choose` gets a block's mask, and its values for masked and for other pixels.
    #[inline(always)]
    fn apply<S: Simd, T: Pixel>(
        &self,
        simd: S,
        tile: &Tile,
        lowest: T::Block<S>,
        choose: impl Fn(S::mask8s, T::Block<S>, T::Block<S>) -> T::Block<S>,
    ) {
        let (mask, image, mut sink) = (tile.source::<u8>(0), tile.source::<T>(1), tile.sink::<T>(0));
        for y in tile.rows() {
            let (mask, image, out) = (mask.row(y), image.row(y), sink.row(y));
            let originals = self.restores.then(|| tile.source::<T>(2).row(y));
            for x in blocks(out.len(), S::u8s::LEN) {
                let masked = if let Some(row) = originals { T::load(simd, row, x) } else { lowest };
                T::store(out, x, choose(u8::load(simd, mask, x).simd_ne(0), masked, T::load(simd, image, x)));
            }
        }
    }
}

impl RowStage for Overlay {
    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match self.format {
            U8 => self.apply::<S, u8>(
                simd,
                tile,
                S::u8s::splat(simd, 0),
                #[inline(always)]
                |mask, a, b| mask.select(a, b),
            ),
            _ => self.apply::<S, i16>(
                simd,
                tile,
                [S::i16s::splat(simd, i16::MIN); 2],
                #[inline(always)]
                |mask, a, b| {
                    let (low, high) = mask.widen();
                    [low.select(a[0], b[0]), high.select(a[1], b[1])]
                },
            ),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let masked = match self.format {
            _ if self.restores => "original",
            U8 => "0",
            _ => "-32768",
        };
        gpu.map(&["mask", "src", "original"], &["dst"], format!("dst = mask ? {masked} : src;"));
    }
}
