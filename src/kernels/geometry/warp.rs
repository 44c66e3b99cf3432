//! Affine and perspective warps and remapping, which differ only in where each output pixel is sampled.

use super::locate::Positions;
use super::sampler::{BLOCK_ROWS, Sampler};
use super::{bordered, through_bytes, tiles};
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
pub(super) enum Mapping {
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

/// The columns of a matrix with three rows, as lines along some rows of the output.
struct Lines<const N: usize> {
    slopes: [f32; N],
    starts: [[f32; N]; BLOCK_ROWS],
}

impl<const N: usize> Lines<N> {
    #[inline(always)]
    fn new(matrix: &[f32], ys: [i32; BLOCK_ROWS]) -> Self {
        let starts = unrolled(|row| unrolled(|i| matrix[N + i] * ys[row] as f32 + matrix[2 * N + i]));
        Self { slopes: unrolled(|i| matrix[i]), starts }
    }

    /// A third line divides the others.
    #[inline(always)]
    fn positions<S: Simd>(&self, simd: S, x: usize, half: usize) -> Positions<S> {
        let x = S::f32s::from_fn(simd, |lane| lane as f32) + x as i32 as f32;
        unrolled(
            #[inline(always)]
            |row| {
                let values: [S::f32s; N] = unrolled(
                    #[inline(always)]
                    |i| x * self.slopes[i] + self.starts[2 * half + row][i],
                );
                let Some(&divisor) = values.get(2) else { return [values[0], values[1]] };
                let scale = S::f32s::splat(simd, 1.0) / divisor;
                [values[0] * scale, values[1] * scale]
            },
        )
    }
}

/// How many floats ahead a table is asked for. It is too large for the near caches, and read in bursts.
const TABLE_LEAD: usize = 256;

#[inline(always)]
fn listed_positions<S: Simd>(simd: S, table: &[&[f32]; BLOCK_ROWS], x: usize, half: usize) -> Positions<S> {
    unrolled(
        #[inline(always)]
        |row| {
            let pairs = &table[2 * half + row][2 * x..2 * (x + S::f32s::LEN)];
            (0..pairs.len())
                .step_by(16)
                .for_each(|line| prefetch(pairs.as_ptr().wrapping_add(TABLE_LEAD + line)));
            load::<S, S::f32s>(simd, pairs, 0)
                .deinterleave(load::<S, S::f32s>(simd, pairs, S::f32s::LEN))
                .into()
        },
    )
}

impl Warp {
    #[inline(always)]
    fn warp<S: Simd, const BILINEAR: bool>(&self, simd: S, tile: &Tile) {
        let (inputs, mut sink) = (tile.inputs, tile.sink::<u8>(0));
        let area = bordered(inputs.valid(0), &self.input, self.border);
        let mut sampler = Sampler::<S, BILINEAR>::new(simd, inputs.image(0), area, self.border);
        for top in tile.rows().step_by(BLOCK_ROWS) {
            let (out, ys) = (sink.several(top), unrolled(|row| (top + row as i32).min(tile.rows().end - 1)));
            match self.mapping {
                Mapping::Affine => {
                    let lines = Lines::<2>::new(inputs.items(1), ys);
                    sampler.fill(
                        out,
                        #[inline(always)]
                        |x, half| lines.positions(simd, x, half),
                    );
                }
                Mapping::Perspective => {
                    let lines = Lines::<3>::new(inputs.items(1), ys);
                    sampler.fill(
                        out,
                        #[inline(always)]
                        |x, half| lines.positions(simd, x, half),
                    );
                }
                Mapping::Table => {
                    let table = ys.map(|y| tile.source::<f32>(1).row(y));
                    sampler.fill(
                        out,
                        #[inline(always)]
                        |x, half| listed_positions(simd, &table, x, half),
                    );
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

    fn gpu(&self, gpu: &mut Lowering) {
        tiles::warp(gpu, self.mapping, self.is_bilinear, self.border);
    }
}
