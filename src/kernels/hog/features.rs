//! The descriptor of each window: the histograms of its blocks, each normalised by L2-Hys.
//!
//! Windows share most of their blocks, so every block is normalised once and then copied.

use super::{Convention, output};
use crate::kernels::prelude::*;
use crate::kernels::tensor::operands::tensor;
use crate::types::ItemType;

pub static HOG_FEATURES: Kernel = Kernel {
    name: "org.khronos.openvx.hog_features",
    id: VX_KERNEL_HOG_FEATURES as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("magnitudes", VX_TYPE_TENSOR).optional(),
        Param::input("bins", VX_TYPE_TENSOR),
        Param::input("params", VX_TYPE_HOG_PARAMS),
        Param::output("features", VX_TYPE_TENSOR),
    ],
    expand,
};

/// One direction of the image. All but `cells` follow from the parameters, and all count cells or blocks.
#[derive(Clone, Copy)]
struct Axis {
    cells: usize,
    block_cells: usize,
    block_stride: usize,
    window_blocks: usize,
    window_stride: usize,
    windows: usize,
}

impl Axis {
    /// The sizes are in pixels. Fails with what is wrong with them.
    fn new(image: u32, [cell, block, window]: [i32; 3], params: &vx_hog_t) -> Result<Self, &'static str> {
        let sizes = [block, params.block_stride, window, params.window_stride];
        if cell <= 0 || sizes.iter().any(|&size| size <= 0 || size % cell != 0) {
            return Err("the sizes and strides of blocks and windows must be positive multiples of the cell");
        }
        if block > window || window as u32 > image {
            return Err("a block must fit in a window, and a window in the image");
        }
        let [block_cells, block_stride, window, window_stride] = sizes.map(|size| (size / cell) as usize);
        let cells = (image / cell as u32) as usize;
        let (window_blocks, windows) =
            ((window - block_cells) / block_stride + 1, (cells - window) / window_stride + 1);
        Ok(Self { cells, block_cells, block_stride, window_blocks, window_stride, windows })
    }

    /// The cells at which a block can start.
    fn starts(&self) -> usize {
        self.cells - self.block_cells + 1
    }

    fn start(&self, window: usize, block: usize) -> usize {
        window * self.window_stride + block * self.block_stride
    }
}

#[derive(Clone, Copy)]
struct Grid {
    x: Axis,
    y: Axis,
    bins: usize,
    convention: Convention,
}

impl Grid {
    fn block_len(&self) -> usize {
        self.x.block_cells * self.y.block_cells * self.bins
    }

    fn window_len(&self) -> usize {
        (self.x.window_blocks * self.y.window_blocks).saturating_mul(self.block_len())
    }
}

fn expand(node: &mut Node) -> Result<()> {
    let (input, bins) = (node.image(0, &[U8])?, tensor(node, 2, &[VX_TYPE_INT16])?);
    let params: vx_hog_t = node.constant(3, VX_TYPE_HOG_PARAMS)?;
    let axis = |image, sizes| {
        Axis::new(image, sizes, &params)
            .map_err(|rule| node.reject(3, VX_ERROR_INVALID_VALUE, format_args!("is {params:?}; {rule}")))
    };
    let x = axis(input.width, [params.cell_width, params.block_width, params.window_width])?;
    let y = axis(input.height, [params.cell_height, params.block_height, params.window_height])?;
    let grid = Grid { x, y, bins: params.num_bins.max(0) as usize, convention: Convention::of(&bins) };
    let dims = [x.cells, y.cells, grid.bins];
    node.require(2, VX_ERROR_INVALID_DIMENSION, ("shape", bins.shape()), &[&dims])?;
    let mut reads = vec![bins.value];
    if node.has(1) {
        let magnitudes = tensor(node, 1, &[VX_TYPE_INT16])?;
        node.require(1, VX_ERROR_INVALID_DIMENSION, ("shape", magnitudes.shape()), &[&dims[..2]])?;
        reads.push(magnitudes.value);
    }
    let features = output(node, 4, &[x.windows, y.windows, grid.window_len()])?;

    let blocks = node.temporary(TensorDesc::new(bins.item, 0, &[x.starts(), grid.block_len(), y.starts()]));
    let padded = grid.block_len().next_multiple_of(LANES);
    let scratch = node.temporary(TensorDesc::new(ItemType::of(VX_TYPE_FLOAT32), 0, &[padded, y.starts()]));
    let normalise = Normalise {
        grid,
        has_magnitudes: node.has(1),
        threshold: Some(params.threshold).filter(|&threshold| threshold > 0.0),
        one: 2f32.powi(features.fixed_point.into()),
    };
    node.task(normalise, &reads, &[blocks.value, scratch.value]);
    node.task(Concatenate(grid), &[blocks.value], &[features.value]);
    Ok(())
}

/// Squares are added in this many separate sums, whatever the width of a vector.
const LANES: usize = 16;

/// The length of a vector, but never zero.
#[inline(always)]
fn norm(squares: f32) -> f32 {
    (squares + 1e-14).sqrt()
}

#[inline(always)]
fn squares(values: &[f32]) -> f32 {
    let mut sums = [0.0; LANES];
    for chunk in values.as_chunks::<LANES>().0 {
        sums = unrolled(|lane| sums[lane] + chunk[lane] * chunk[lane]);
    }
    let sums: [f32; 4] = unrolled(|lane| (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]));
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Writes the block that starts at each cell, row by row.
#[derive(Clone)]
struct Normalise {
    grid: Grid,
    has_magnitudes: bool,
    /// Absent for a plain L2 norm.
    threshold: Option<f32>,
    /// The stored number that stands for 1.
    one: f32,
}

impl Normalise {
    /// Leaves the stored numbers of the block at this cell in `values`, whose padding stays zero.
    #[inline(always)]
    fn block(&self, histograms: &[i16], magnitudes: Option<&[i16]>, corner: usize, values: &mut [f32]) {
        let Grid { x, y, bins, convention } = self.grid;
        let (cell_step, bin_step) = convention.strides(x.cells * y.cells, bins);
        // The suite divides a block by the norm of its magnitudes, and truncates at every step.
        let is_suite = convention == Convention::Suite && magnitudes.is_some();
        let (mut outs, mut magnitude_squares) = (values.chunks_exact_mut(bins), 0.0);
        for row in 0..y.block_cells {
            for (cell, out) in (corner + row * x.cells..).take(x.block_cells).zip(&mut outs) {
                let magnitude = magnitudes.map_or(1.0, |magnitudes| f32::from(magnitudes[cell]));
                let weight = if is_suite { 1.0 } else { 1.0 / magnitude.max(0.5) };
                let histogram = histograms[cell * cell_step..].iter().step_by(bin_step);
                out.iter_mut().zip(histogram).for_each(|(out, &count)| *out = f32::from(count) * weight);
                magnitude_squares += magnitude * magnitude;
            }
        }
        let store = |number: f32| if is_suite { number.trunc() } else { number };
        let (length, most) =
            (norm(if is_suite { magnitude_squares } else { squares(values) }), self.threshold);
        let most = most.unwrap_or(f32::MAX);
        values.iter_mut().for_each(|value| *value = store((*value / length).min(most) * self.one));
        if self.threshold.is_some() {
            let length = norm(squares(values));
            values.iter_mut().for_each(|value| *value = store(*value / length * self.one));
        }
    }
}

impl Task for Normalise {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (Grid { x, convention, .. }, len) = (self.grid, self.grid.block_len());
        let (histograms, magnitudes) = (inputs.items(0), self.has_magnitudes.then(|| inputs.items(1)));
        let (blocks, scratch) = (outputs.items::<i16>(0), outputs.items::<f32>(1));
        let ((block_step, value_step), cycles) =
            (convention.strides(x.starts(), len), 4 * blocks.len() as u64);
        let rows = blocks.chunks_mut(x.starts() * len).zip(scratch.chunks_mut(len.next_multiple_of(LANES)));
        machine.for_each(cycles, rows.enumerate(), |(top, (row, values))| {
            vectorized!(machine.level, |_simd| {
                values.fill(0.0);
                for left in 0..x.starts() {
                    self.block(histograms, magnitudes, top * x.cells + left, values);
                    let out = row[left * block_step..].iter_mut().step_by(value_step);
                    out.zip(&values[..len]).for_each(|(out, value)| *out = value.round_ties_even() as i16);
                }
            });
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (Grid { x, y, bins, convention }, len) = (self.grid, self.grid.block_len());
        let is_suite = convention == Convention::Suite && self.has_magnitudes;
        let magnitude = if self.has_magnitudes { "(float)magnitudes[cell]" } else { "1.0f" };
        let (weight, store) = if is_suite { ("1.0f", "trunc") } else { ("1.0f / max(magnitude, 0.5f)", "") };
        // A thread has no room for its block, so it works the values out anew for each pass.
        let pass = |action: &str| {
            format!(
                "UNROLL for (int lane = 0; lane < 16; lane++) sums[lane] = 0.0f;
                magnitude_squares = 0.0f;
                for (int at = 0; at < len; at++) {{
                    const int cell = corner + at / bins / block_cells * cells + at / bins % block_cells;
                    const float magnitude = {magnitude};
                    float value = histograms[cell * cell_step + at % bins * bin_step] * ({weight});
                    if (at % bins == 0) magnitude_squares += magnitude * magnitude;
                    {action}
                    sums[at % 16] += value * value;
                }}
                UNROLL for (int lane = 0; lane < 4; lane++)
                    sums[lane] = (sums[lane] + sums[lane + 8]) + (sums[lane + 4] + sums[lane + 12]);
                squares = (sums[0] + sums[2]) + (sums[1] + sums[3]);\n"
            )
        };
        let clip = format!("value = {store}(min(value / first, most) * one);");
        let mut code = "const int corner = index / starts * cells + index % starts;\nfloat sums[16], squares, magnitude_squares;\n".to_owned();
        code += &pass("");
        code += &format!(
            "const float first = sqrt({} + 1e-14f);\n",
            if is_suite { "magnitude_squares" } else { "squares" }
        );
        let mut last = clip.clone();
        if self.threshold.is_some() {
            code += &(pass(&clip) + "const float second = sqrt(squares + 1e-14f);\n");
            last += &format!("value = {store}(value / second * one);");
        }
        let place = "index / starts * starts * len + index % starts * block_step + at * value_step";
        code += &pass(&format!("{last}\nblocks[{place}] = saturate_s16(to_int(rint(value)));"));
        let ((cell_step, bin_step), (block_step, value_step)) =
            (convention.strides(x.cells * y.cells, bins), convention.strides(x.starts(), len));
        let sizes =
            [x.cells, x.block_cells, x.starts(), bins, len, cell_step, bin_step, block_step, value_step];
        gpu.each(x.starts() * y.starts(), &code)
            .bind(&["histograms", "magnitudes"], &["blocks"])
            .constants(
                "int cells, block_cells, starts, bins, len, cell_step, bin_step, block_step, value_step",
                sizes.map(|size| size as u32),
            )
            .constants("float most, one", [self.threshold.unwrap_or(f32::MAX), self.one].map(f32::to_bits));
    }
}

/// Copies each window's blocks to its descriptor.
#[derive(Clone)]
struct Concatenate(Grid);

impl Task for Concatenate {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (Grid { x, y, convention, .. }, len) = (self.0, self.0.block_len());
        let (blocks, features) = (inputs.items::<i16>(0), outputs.items::<i16>(0));
        let cycles = features.len() as u64 / 4;
        // The row of blocks, and the place in it, of one block of one window.
        let find = |column: usize, row: usize, block: usize| {
            let top = y.start(row, block / x.window_blocks);
            (&blocks[top * x.starts() * len..], x.start(column, block % x.window_blocks))
        };
        match convention {
            Convention::Suite => {
                let rows = features.chunks_mut(x.windows * self.0.window_len());
                machine.for_each(cycles, rows.enumerate(), |(row, windows)| {
                    for (column, window) in windows.chunks_mut(self.0.window_len()).enumerate() {
                        for (block, out) in window.chunks_mut(len).enumerate() {
                            let (blocks, left) = find(column, row, block);
                            out.copy_from_slice(&blocks[left * len..][..len]);
                        }
                    }
                });
            }
            Convention::Specification => {
                let planes = features.chunks_mut(x.windows * y.windows);
                machine.for_each(cycles, planes.enumerate(), |(feature, plane)| {
                    for (row, out) in plane.chunks_mut(x.windows).enumerate() {
                        let (blocks, left) = find(0, row, feature / len);
                        let values = &blocks[feature % len * x.starts() + left..];
                        match x.window_stride {
                            1 => out.copy_from_slice(&values[..x.windows]),
                            step => out
                                .iter_mut()
                                .zip(values.iter().step_by(step))
                                .for_each(|(out, value)| *out = *value),
                        }
                    }
                });
            }
        }
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (Grid { x, y, convention, .. }, len) = (self.0, self.0.block_len());
        let (window_step, feature_step) = convention.strides(x.windows * y.windows, self.0.window_len());
        let (block_step, value_step) = convention.strides(x.starts(), len);
        let code = "const int window = index / window_step % (across * down), feature = index / feature_step % window_len;
            const int left = window % across * window_x + feature / len % window_blocks * block_x;
            const int top = window / across * window_y + feature / len / window_blocks * block_y;
            features[index] = blocks[top * starts * len + left * block_step + feature % len * value_step];";
        let words = |sizes: &[usize]| sizes.iter().map(|&size| size as u32).collect::<Vec<_>>();
        gpu.map_items(&["blocks"], &["features"], code)
            .constants(
                "int window_step, feature_step, block_step, value_step",
                words(&[window_step, feature_step, block_step, value_step]),
            )
            .constants(
                "int window_x, window_y, block_x, block_y",
                words(&[x.window_stride, y.window_stride, x.block_stride, y.block_stride]),
            )
            .constants(
                "int across, down, window_blocks, starts, len, window_len",
                words(&[x.windows, y.windows, x.window_blocks, x.starts(), len, self.0.window_len()]),
            );
    }
}
