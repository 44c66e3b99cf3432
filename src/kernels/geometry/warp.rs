//! Affine and perspective warps and remapping, which differ only in where each output pixel is sampled.

use super::fetch::Fetcher;
use super::locate::{Area, Cells, Exposure};
use super::{bordered, through_bytes};
use crate::kernels::prelude::*;
use crate::types::{Format, ItemType, Rect};

const WARP_PARAMS: &[Param] = &[
    Param::input("input", VX_TYPE_IMAGE),
    Param::input("matrix", VX_TYPE_MATRIX),
    Param::input("type", VX_TYPE_ENUM),
    Param::output("output", VX_TYPE_IMAGE),
];

pub static WARP_AFFINE: Kernel = Kernel {
    name: "org.khronos.openvx.warp_affine",
    id: VX_KERNEL_WARP_AFFINE as vx_enum,
    params: WARP_PARAMS,
    expand: |node| expand_warp(node, &[U8, U1], Mapping::Affine, 2),
};

pub static WARP_PERSPECTIVE: Kernel = Kernel {
    name: "org.khronos.openvx.warp_perspective",
    id: VX_KERNEL_WARP_PERSPECTIVE as vx_enum,
    params: WARP_PARAMS,
    expand: |node| expand_warp(node, &[U8], Mapping::Perspective, 3),
};

pub static REMAP: Kernel = Kernel {
    name: "org.khronos.openvx.remap",
    id: VX_KERNEL_REMAP as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("table", VX_TYPE_REMAP),
        Param::input("policy", VX_TYPE_ENUM),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand: expand_remap,
};

fn expand_warp(node: &mut Node, formats: &[Format], mapping: Mapping, columns: usize) -> Result<()> {
    let (input, matrix) = (node.image(0, formats)?, node.get::<MatrixDesc>(1)?);
    node.require(1, VX_ERROR_INVALID_TYPE, ("type", matrix.item), &[ItemType::of(VX_TYPE_FLOAT32)])?;
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("size", (matrix.columns, matrix.rows)), &[(columns, 3)])?;
    let (width, height) =
        Some(node.get::<ImageDesc>(3)?.size()).filter(|&size| size != (0, 0)).unwrap_or(input.size());
    let output = node.output(3, ImageDesc::new(width, height, input.format))?;
    add_stage(node, (input, output), mapping, matrix.whole())
}

fn expand_remap(node: &mut Node) -> Result<()> {
    let (input, table) = (node.image(0, &[U8])?, node.get::<RemapDesc>(1)?);
    let source_size = (table.source_width, table.source_height);
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("source size", source_size), &[input.size()])?;
    let output = node.output(3, ImageDesc::new(table.width, table.height, U8))?;
    add_stage(node, (input, output), Mapping::Table, table.point())
}

fn add_stage(node: &mut Node, images: (Image, Image), mapping: Mapping, places: Read) -> Result<()> {
    let methods = [VX_INTERPOLATION_NEAREST_NEIGHBOR, VX_INTERPOLATION_BILINEAR];
    let is_bilinear = node.choice(2, &methods)? == VX_INTERPOLATION_BILINEAR;
    through_bytes(node, images, is_bilinear, |node, input, output, border| {
        let stage = Warp { mapping, is_bilinear, border, input: input.desc, output: output.bounds() };
        node.rows(stage, &[input.whole(), places], &[output.value]);
    });
    Ok(())
}

#[derive(Clone, Copy)]
enum Mapping {
    Affine,
    Perspective,
    Table,
}

#[derive(Clone)]
struct Warp {
    mapping: Mapping,
    is_bilinear: bool,
    border: Border,
    input: ImageDesc,
    output: Rect,
}

/// Blocks that are located before any is fetched, so that the loads need not wait for the arithmetic.
const BATCH: usize = 8;

/// One coordinate of a row of positions: a line in x.
#[derive(Clone, Copy)]
struct Line {
    slope: f32,
    start: f32,
}

impl Line {
    /// The columns of a matrix with three rows.
    #[inline(always)]
    fn of_matrix<const N: usize>(matrix: &[f32], y: i32) -> [Self; N] {
        unrolled(|i| Self { slope: matrix[i], start: matrix[N + i] * y as f32 + matrix[2 * N + i] })
    }

    #[inline(always)]
    fn at<S: Simd>(self, simd: S, x: usize) -> S::f32s {
        (S::f32s::from_fn(simd, |lane| lane as f32) + x as i32 as f32) * self.slope + self.start
    }
}

/// Locates the blocks of a batch. `positions` gives x and y for the vector of pixels that starts at a column.
#[inline(always)]
fn locate<S: Simd, const BILINEAR: bool>(
    area: &Area<S, BILINEAR>,
    batch: &mut [(usize, [Cells<S>; 2])],
    positions: impl Fn(usize) -> [S::f32s; 2],
) {
    for (x, halves) in batch {
        for (half, cells) in halves.iter_mut().enumerate() {
            let x = *x + half * S::i16s::LEN;
            area.locate([positions(x), positions(x + S::f32s::LEN)], cells);
        }
    }
}

/// Moves from `a` towards `b` by a negated fraction.
#[inline(always)]
fn towards<S: Simd>(simd: S, a: S::i16s, b: S::i16s, fraction: S::i16s) -> S::i16s {
    a + mul_round(simd, a - b, fraction)
}

/// # Safety
/// As for [`Fetcher::fetch`].
#[inline(always)]
unsafe fn sample<S: Simd, const BILINEAR: bool>(
    simd: S,
    fetcher: &mut Fetcher<BILINEAR>,
    cells: &Cells<S>,
    constant: S::i16s,
) -> S::i16s {
    if cells.exposure == Exposure::Full {
        return constant;
    }
    // SAFETY: the caller's promise.
    let pixels = unsafe { fetcher.fetch(simd, cells) };
    let is_exposed = cells.exposure == Exposure::Partial;
    if !BILINEAR {
        let nearest = (pixels[0] & 0xff).cast_signed();
        return if is_exposed { towards(simd, nearest, constant, cells.fade) } else { nearest };
    }
    // With six bits of fraction.
    let [upper, lower] = unrolled(
        #[inline(always)]
        |row| {
            let pairs = pixels[row].bitcast();
            weigh_pairs(simd, pairs, [64, 0])
                + mul_round(simd, weigh_pairs(simd, pairs, [64, -64]), cells.fractions[0])
        },
    );
    let blended = towards(simd, upper, lower, cells.fractions[1]);
    let faded = if is_exposed { towards(simd, blended, constant << 6, cells.fade) } else { blended };
    mul_round(simd, faded, S::i16s::splat(simd, 1 << 9))
}

impl Warp {
    #[inline(always)]
    fn warp<S: Simd, const BILINEAR: bool>(&self, simd: S, tile: &Tile) {
        let (inputs, mut sink, constant) = (tile.inputs, tile.sink::<u8>(0), self.border.constant());
        let area = Area::<S, BILINEAR>::new(
            simd,
            bordered(inputs.valid(0), &self.input, self.border),
            constant.is_some(),
        );
        let constant = S::i16s::splat(simd, (constant.unwrap_or(0) as u8).into());
        let (mut fetcher, mut room) =
            (Fetcher::<BILINEAR>::new(inputs.image(0)), [(0, [Cells::new(simd); 2]); BATCH]);
        for y in tile.rows() {
            let out = sink.row(y);
            let mut starts = blocks(out.len(), S::u8s::LEN);
            while let count @ 1.. = room.iter_mut().zip(&mut starts).map(|(block, x)| block.0 = x).count() {
                let batch = &mut room[..count];
                match self.mapping {
                    Mapping::Affine => {
                        let [u, v] = Line::of_matrix(inputs.items(1), y);
                        locate(
                            &area,
                            batch,
                            #[inline(always)]
                            |x| [u.at(simd, x), v.at(simd, x)],
                        );
                    }
                    Mapping::Perspective => {
                        let [u, v, w] = Line::of_matrix(inputs.items(1), y);
                        locate(
                            &area,
                            batch,
                            #[inline(always)]
                            |x| {
                                let scale = S::f32s::splat(simd, 1.0) / w.at(simd, x);
                                [u.at(simd, x) * scale, v.at(simd, x) * scale]
                            },
                        );
                    }
                    Mapping::Table => {
                        let row = tile.source::<f32>(1).row(y);
                        locate(
                            &area,
                            batch,
                            #[inline(always)]
                            |x| {
                                let first: S::f32s = load(simd, row, 2 * x);
                                first.deinterleave(load::<S, S::f32s>(simd, row, 2 * x + S::f32s::LEN)).into()
                            },
                        );
                    }
                }
                for (x, halves) in batch {
                    // SAFETY: the area is a part of the fetcher's image.
                    let [low, high] = unrolled(
                        #[inline(always)]
                        |half| unsafe { sample(simd, &mut fetcher, &halves[half], constant) },
                    );
                    store(out, *x, low.cast_unsigned().relaxed_narrow(high.cast_unsigned()));
                }
            }
        }
    }
}

impl RowStage for Warp {
    fn cost(&self) -> u32 {
        if self.is_bilinear { 70 } else { 50 }
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        if self.is_bilinear { self.warp::<S, true>(simd, tile) } else { self.warp::<S, false>(simd, tile) }
    }

    fn valid(&self, _: Inputs) -> Option<Rect> {
        Some(self.output)
    }
}
