//! The mean gradient magnitude and the histogram of orientations of each cell of an image.

use super::{Convention, output};
use crate::kernels::prelude::*;

pub static HOG_CELLS: Kernel = Kernel {
    name: "org.khronos.openvx.hog_cells",
    id: VX_KERNEL_HOG_CELLS as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("cell_width", VX_TYPE_SCALAR),
        Param::input("cell_height", VX_TYPE_SCALAR),
        Param::input("num_bins", VX_TYPE_SCALAR),
        Param::output("magnitudes", VX_TYPE_TENSOR).optional(),
        Param::output("bins", VX_TYPE_TENSOR),
    ],
    expand,
};

/// With these, the votes of a cell add up to less than 2^32.
const MAX_CELL_SIDE: u32 = 256;
const VOTE_UNIT: f32 = 1.0 / 128.0;
const MAX_BINS: u32 = 360;

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let mut count = |index: usize, most: u32| {
        let value: i32 = node.constant(index, VX_TYPE_INT32)?;
        u32::try_from(value).ok().filter(|count| (1..=most).contains(count)).ok_or_else(|| {
            node.reject(
                index,
                VX_ERROR_INVALID_VALUE,
                format_args!("is {value}; it must be from 1 to {most}"),
            )
        })
    };
    let width = count(1, input.width.min(MAX_CELL_SIDE))?;
    let height = count(2, input.height.min(MAX_CELL_SIDE))?;
    let bins = count(3, MAX_BINS)?;
    let (columns, rows) = (input.width / width, input.height / height);
    let dims = [columns, rows, bins].map(|dim| dim as usize);
    let histograms = output(node, 5, &dims)?;
    let magnitudes = match node.has(4) {
        true => output(node, 4, &dims[..2])?,
        false => node.temporary(TensorDesc::new(histograms.item, 0, &dims[..2])),
    };

    let (convention, area) = (Convention::of(&histograms), (width * height) as f32);
    let stored = |tensor: &TensorDesc| VOTE_UNIT * 2f32.powi(tensor.fixed_point.into());
    let (unit, scales) = match convention {
        Convention::Specification => (VOTE_UNIT, [stored(&magnitudes) / area, stored(&histograms)]),
        Convention::Suite => (area, [1.0; 2]),
    };
    let votes = node.temporary(input.with_format(U32));
    node.rows(Votes { unit, bins }, &[input.window(1, 1, node.border)], &[votes.value]);
    let tallies = node.temporary(ImageDesc::new(columns.saturating_mul(bins), rows, U32));
    let cells = votes.scaled(height, 1, Radius::default(), Border::Replicate);
    node.rows(Tally { width: width as usize, height: height as i32, dims }, &[cells], &[tallies.value]);
    node.task(Publish { convention, scales, dims }, &[tallies.value], &[magnitudes.value, histograms.value]);
    Ok(())
}

/// The arctangent on 0..=1 as a polynomial in the odd powers, highest first.
const ARCTANGENT: [f32; 7] = [
    0.001_084_164_5,
    -0.005_348_380_5,
    0.012_672_62,
    -0.021_061_583,
    0.031_525_135,
    -0.053_026_24,
    0.159_154_32,
];

/// The direction of each gradient in turns, from 0 up to 1, to within 1e-7.
#[inline(always)]
fn turns<S: Simd>(simd: S, x: S::f32s, y: S::f32s) -> S::f32s {
    let (across, down) = (x.abs(), y.abs());
    let tangent = across.min(down) / across.max(down).max(1.0);
    let (square, mut sum) = (tangent * tangent, S::f32s::splat(simd, ARCTANGENT[0]));
    for coefficient in &ARCTANGENT[1..] {
        sum = sum.mul_add_precise(square, *coefficient);
    }
    let mut angle = sum * tangent;
    for (is_mirrored, axis) in [(down.simd_gt(across), 0.25), (x.simd_lt(0.0), 0.5), (y.simd_lt(0.0), 1.0)] {
        angle = is_mirrored.select(S::f32s::splat(simd, axis) - angle, angle);
    }
    angle
}

/// A gradient that lies on the boundary between two bins belongs to the second.
const NUDGE: f32 = 2e-7;

/// Gives each pixel its bin in the upper half of a word, and its magnitude in units in the lower half.
#[derive(Clone)]
struct Votes {
    unit: f32,
    bins: u32,
}

impl RowStage for Votes {
    fn cost(&self) -> u32 {
        70
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<i32>(0));
        for y in tile.rows() {
            let ([above, row, below], out) = ([-1, 0, 1].map(|dy| source.row(y + dy)), sink.row(y));
            for x in blocks(out.len(), S::u8s::LEN) {
                let [left, right, up, down]: [[S::i32s; 4]; 4] = unrolled(
                    #[inline(always)]
                    |i| widen_twice::<S>(load(simd, [row, row, above, below][i], x + [0, 2, 1, 1][i])),
                );
                let votes = unrolled(
                    #[inline(always)]
                    |i| {
                        let (gx, gy): (S::f32s, S::f32s) =
                            ((right[i] - left[i]).to_float(), (down[i] - up[i]).to_float());
                        let bin: S::i32s = ((turns(simd, gx, gy) + NUDGE) * self.bins as f32).to_int();
                        bin << 16 | ((gx * gx + gy * gy).sqrt() / self.unit).to_int::<S::i32s>()
                    },
                );
                i32::store::<S>(out, x, votes);
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let sum = ARCTANGENT[1..]
            .iter()
            .fold(format!("{:?}f", ARCTANGENT[0]), |sum, term| format!("fma({sum}, square, {term:?}f)"));
        let code = format!("const float gx = src(1, 0) - src(-1, 0), gy = src(0, 1) - src(0, -1), across = fabs(gx), down = fabs(gy);
            const float tangent = min(across, down) / max(max(across, down), 1.0f), square = tangent * tangent;
            float angle = {sum} * tangent;
            if (down > across) angle = 0.25f - angle;
            if (gx < 0) angle = 0.5f - angle;
            if (gy < 0) angle = 1.0f - angle;
            dst = (int)((angle + {NUDGE:?}f) * bins) << 16 | (int)(sqrt(gx * gx + gy * gy) / unit);");
        gpu.map(&["src"], &["dst"], code)
            .constants("float unit, bins", [self.unit, self.bins as f32].map(f32::to_bits));
    }
}

#[inline(always)]
fn widen_twice<S: Simd>(bytes: S::u8s) -> [S::i32s; 4] {
    let (low, high) = bytes.widen();
    let ((a, b), (c, d)) = (low.cast_signed().widen(), high.cast_signed().widen());
    [a, b, c, d]
}

/// Adds up the votes of each row of cells, into one row with the bins of each cell side by side.
#[derive(Clone)]
struct Tally {
    width: usize,
    height: i32,
    dims: [usize; 3],
}

impl RowStage for Tally {
    fn cost(&self) -> u32 {
        (100 * self.width * self.height as usize / self.dims[2]) as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, _: S, tile: &Tile) {
        let ([columns, _, bins], source, mut sink) = (self.dims, tile.source::<u32>(0), tile.sink::<u32>(0));
        for y in tile.rows() {
            let out = sink.row(y);
            out.fill(0);
            for row in (y * self.height..(y + 1) * self.height).map(|y| source.row(y)) {
                // Across the cells, so that no addition waits for the one before.
                for column in 0..self.width {
                    let cells =
                        out[..columns * bins].chunks_exact_mut(bins).zip(row.chunks_exact(self.width));
                    cells.for_each(|(tally, votes)| {
                        tally[votes[column] as usize >> 16] += votes[column] & 0xffff
                    });
                }
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code = "if (x < tallies_width && y < tallies_height) {
                uint sum = 0;
                for (int row = y * height; row < (y + 1) * height; row++) for (int column = 0; column < width; column++) {
                    const uint vote = votes_at(x / bins * width + column, row);
                    sum += vote >> 16 == x % bins ? vote & 0xffff : 0;
                }
                tallies_row(y)[x] = sum;
            }";
        let (tallies, sizes) = (gpu.output(0), [self.width as u32, self.height as u32, self.dims[2] as u32]);
        gpu.grid([tallies.width, tallies.height], [64, 2], code)
            .bind(&["votes"], &["tallies"])
            .constants("int width, height, bins", sizes);
    }
}

/// Scales the tallies into the two tensors.
#[derive(Clone)]
struct Publish {
    convention: Convention,
    /// From a sum of votes to a stored magnitude, and to a stored bin.
    scales: [f32; 2],
    dims: [usize; 3],
}

impl Task for Publish {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let ([columns, rows, bins], tallies) = (self.dims, inputs.image::<u32>(0));
        let stored = |sum: u32, scale: f32| (sum as f32 * scale + 0.5) as i16;
        let cells = |y: usize| tallies.row(y as i32).chunks_exact(bins);
        let cycles = (columns * rows * bins) as u64;
        machine.for_each(cycles, outputs.items::<i16>(0).chunks_mut(columns).enumerate(), |(y, out)| {
            out.iter_mut()
                .zip(cells(y))
                .for_each(|(out, cell)| *out = stored(cell.iter().sum(), self.scales[0]));
        });
        let (histograms, scale) = (outputs.items::<i16>(1), self.scales[1]);
        match self.convention {
            Convention::Suite => {
                machine.for_each(cycles, histograms.chunks_mut(columns * bins).enumerate(), |(y, out)| {
                    let sums = tallies.row(y as i32);
                    out.iter_mut().zip(sums).for_each(|(out, &sum)| *out = sum.min(i16::MAX as u32) as i16);
                });
            }
            Convention::Specification => {
                machine.for_each(2 * cycles, histograms.chunks_mut(columns).enumerate(), |(line, out)| {
                    let (bin, y) = (line / rows, line % rows);
                    out.iter_mut().zip(cells(y)).for_each(|(out, cell)| *out = stored(cell[bin], scale));
                });
            }
        }
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let [columns, rows, bins] = self.dims;
        let code = "uint all = 0;
            for (int bin = 0; bin < bins; bin++) {
                const uint sum = tallies_at(index % columns * bins + bin, index / columns);
                histograms[index * cell_step + bin * bin_step] = min(to_int(sum * bin_scale + 0.5f), 32767);
                all += sum;
            }
            magnitudes[index] = min(to_int(all * magnitude_scale + 0.5f), 32767);";
        let (cell_step, bin_step) = self.convention.strides(columns * rows, bins);
        gpu.map_items(&["tallies"], &["magnitudes", "histograms"], code)
            .constants(
                "int columns, bins, cell_step, bin_step",
                [columns, bins, cell_step, bin_step].map(|size| size as u32),
            )
            .constants("float magnitude_scale, bin_scale", self.scales.map(f32::to_bits));
    }
}
