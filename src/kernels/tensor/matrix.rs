//! The product of two matrices, plus a third. Each sum is exact, and is then rounded to nearest and saturated.
//!
//! Numbers are widened to 16 bits and multiplied in pairs into 32-bit sums. The largest numbers present decide how
//! many products those can take before they are added to 64-bit sums.

use super::operands::*;
use super::transpose::transposed;
use crate::kernels::pointwise::line::Depth;
use crate::kernels::prelude::*;

pub static MATRIX_MULTIPLY: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_matrix_multiply",
    id: VX_KERNEL_TENSOR_MATRIX_MULTIPLY as vx_enum,
    params: &[
        Param::input("input1", VX_TYPE_TENSOR),
        Param::input("input2", VX_TYPE_TENSOR),
        Param::input("input3", VX_TYPE_TENSOR).optional(),
        Param::input("matrix_multiply_params", VX_TYPE_TENSOR_MATRIX_MULTIPLY_PARAMS),
        Param::output("output", VX_TYPE_TENSOR),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let first = tensor(node, 0, INTEGERS)?;
    if !(0..16).contains(&first.fixed_point) {
        let complaint = format_args!("has fixed point {}; it must be from 0 to 15", first.fixed_point);
        return Err(node.reject(0, VX_ERROR_INVALID_FORMAT, complaint));
    }
    let transposes: [vx_bool; 3] = node.constant(3, VX_TYPE_TENSOR_MATRIX_MULTIPLY_PARAMS)?;
    let matrix = |node: &mut Node, index: usize| -> Result<Tensor> {
        let matrix = tensor_like(node, index, &first)?;
        node.require(index, VX_ERROR_INVALID_DIMENSION, ("rank", matrix.rank), &[2])?;
        Ok(if transposes[index] != 0 { transposed(node, matrix) } else { matrix })
    };
    let (left, right) = (matrix(node, 0)?, matrix(node, 1)?);
    let ([inner, rows, ..], columns) = (left.dims, right.dims[0]);
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("a row count, as it is used, of", right.dims[1]), &[inner])?;
    let output = node.output(4, TensorDesc::new(first.item, first.fixed_point, &[columns, rows]))?;
    let mut reads = vec![left.value, right.value];
    if node.has(2) {
        let addend = matrix(node, 2)?;
        let shape = ("a shape, as it is used, of", addend.shape());
        node.require(2, VX_ERROR_INVALID_DIMENSION, shape, &[output.shape()])?;
        reads.push(addend.value);
    }
    let product = Product {
        depth: depth(&first),
        fraction: first.fixed_point as u32,
        has_addend: node.has(2),
        inner,
        columns,
    };
    let pairs = inner.div_ceil(2);
    let mut room = |count: usize| {
        let desc = TensorDesc::new(crate::types::ItemType::of(VX_TYPE_INT16), 0, &[2 * pairs, count]);
        Desc::from(desc).check_limits().map(|()| node.temporary(desc).value)
    };
    let writes = [output.value, room(rows.next_multiple_of(ROWS))?, room(columns.next_multiple_of(PANEL))?];
    node.task(product, &reads, &writes);
    Ok(())
}

/// Rows of the output that are computed together.
const ROWS: usize = 4;
/// Columns of the right matrix that are stored together: two of the widest vectors of sums.
const PANEL: usize = 32;

/// Its second and third outputs are scratch space for the packed factors.
#[derive(Clone, Copy)]
struct Product {
    depth: Depth,
    fraction: u32,
    has_addend: bool,
    inner: usize,
    columns: usize,
}

/// The factors, with the numbers of each two neighbouring terms of a sum side by side.
struct Factors<'a> {
    /// Row by row.
    left: &'a [[i16; 2]],
    /// Panel by panel, then pair by pair.
    right: &'a [[i16; 2]],
    /// How many pairs a 32-bit sum can take.
    run: usize,
    /// Whether the left numbers are taken a byte at a time, because whole ones would allow only short runs.
    split: bool,
}

/// Converts numbers to 16 bits, and returns the largest magnitude.
#[inline(always)]
fn widen(depth: Depth, from: &[u8], to: &mut [i16]) -> u16 {
    match depth {
        Depth::Unsigned8 => to.iter_mut().zip(from).for_each(|(to, &byte)| *to = byte.into()),
        Depth::Signed8 => to.iter_mut().zip(from).for_each(|(to, &byte)| *to = (byte as i8).into()),
        Depth::Signed16 => bytemuck::cast_slice_mut(to)[..from.len()].copy_from_slice(from),
    }
    to.iter().fold(0, |largest, number| largest.max(number.unsigned_abs()))
}

impl Product {
    #[inline(always)]
    fn pack<'a>(&self, inputs: Inputs, left: &'a mut [i16], right: &'a mut [[i16; 2]]) -> Factors<'a> {
        let (size, pairs) = (self.depth.size(), self.inner.div_ceil(2));
        let (mut largest_left, mut largest_right) = (1, 1);
        left.fill(0);
        for (from, to) in inputs.items::<u8>(0).chunks(self.inner * size).zip(left.chunks_mut(2 * pairs)) {
            largest_left = largest_left.max(widen(self.depth, from, to));
        }
        for (pair, rows) in inputs.items::<u8>(1).chunks(2 * self.columns * size).enumerate() {
            for (panel, start) in (0..self.columns).step_by(PANEL).enumerate() {
                let mut words = [[0; PANEL]; 2];
                for (row, words) in rows.chunks(self.columns * size).zip(&mut words) {
                    let from = &row[start * size..row.len().min((start + PANEL) * size)];
                    largest_right = largest_right.max(widen(self.depth, from, words));
                }
                for (column, to) in right[(panel * pairs + pair) * PANEL..][..PANEL].iter_mut().enumerate() {
                    *to = [words[0][column], words[1][column]];
                }
            }
        }
        let run = |left: u16| i32::MAX as usize / (2 * usize::from(left) * usize::from(largest_right));
        let split = run(largest_left) < pairs.min(16);
        Factors {
            left: bytemuck::cast_slice(left),
            right,
            run: run(if split { 255 } else { largest_left }),
            split,
        }
    }

    /// Computes up to [`ROWS`] rows of the output from `first`.
    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S, factors: &Factors, first: usize, addend: Option<&[u8]>, out: &mut [u8]) {
        let (size, pairs, width) = (self.depth.size(), self.inner.div_ceil(2), 2 * S::i32s::LEN);
        let left = &factors.left[first * pairs..][..ROWS * pairs];
        for column in (0..self.columns).step_by(width) {
            let panel = &factors.right[column / PANEL * pairs * PANEL..][..pairs * PANEL];
            let mut sums = [[1_i64 << self.fraction >> 1; PANEL]; ROWS];
            for start in (0..pairs).step_by(factors.run) {
                let terms = start..pairs.min(start + factors.run);
                let left = unrolled(|row| &left[row * pairs..][terms.clone()]);
                let tile =
                    Terms { left, right: &panel[start * PANEL..terms.end * PANEL], column: column % PANEL };
                if factors.split {
                    tile.add_to(
                        simd,
                        &mut sums,
                        8,
                        #[inline(always)]
                        |left| left >> 8,
                    );
                    tile.add_to(
                        simd,
                        &mut sums,
                        0,
                        #[inline(always)]
                        |left| left & 0xff,
                    );
                } else {
                    tile.add_to(
                        simd,
                        &mut sums,
                        0,
                        #[inline(always)]
                        |left| left,
                    );
                }
            }
            let bytes = column * size..self.columns.min(column + width) * size;
            for (row, out) in out.chunks_mut(self.columns * size).enumerate() {
                let mut words = [0; PANEL];
                if let Some(addend) = addend {
                    widen(self.depth, &addend[(first + row) * out.len()..][bytes.clone()], &mut words);
                }
                self.finish(&sums[row], words, &mut out[bytes.clone()]);
            }
        }
    }

    #[inline(always)]
    fn finish(&self, sums: &[i64; PANEL], mut words: [i16; PANEL], out: &mut [u8]) {
        let (lowest, highest) = match self.depth {
            Depth::Unsigned8 => (0, 255),
            Depth::Signed8 => (-128, 127),
            Depth::Signed16 => (-32768, 32767),
        };
        for (word, sum) in words.iter_mut().zip(sums) {
            *word = (sum >> self.fraction).wrapping_add((*word).into()).max(lowest).min(highest) as i16;
        }
        match self.depth {
            Depth::Signed16 => out.copy_from_slice(&bytemuck::cast_slice(&words)[..out.len()]),
            _ => out.iter_mut().zip(words).for_each(|(out, word)| *out = word as u8),
        }
    }
}

/// One run of the terms of the sums of [`ROWS`] rows and two vectors of columns.
struct Terms<'a> {
    left: [&'a [[i16; 2]]; ROWS],
    right: &'a [[i16; 2]],
    /// Within the panel.
    column: usize,
}

impl Terms<'_> {
    /// Adds the terms to `sums`, with some `part` of each left number, which is worth `1 << shift`.
    #[inline(always)]
    fn add_to<S: Simd>(
        &self,
        simd: S,
        sums: &mut [[i64; PANEL]; ROWS],
        shift: u32,
        part: impl Fn(S::i16s) -> S::i16s,
    ) {
        let lanes = S::i32s::LEN;
        let mut partial = [[S::i32s::splat(simd, 0); 2]; ROWS];
        for (pair, right) in self.right.chunks_exact(PANEL).enumerate() {
            let right = right[self.column..][..2 * lanes].as_flattened();
            let right: Wide<S> = [load(simd, right, 0), load(simd, right, 2 * lanes)];
            for (partial, left) in partial.iter_mut().zip(self.left) {
                let left = part(S::i32s::splat(simd, bytemuck::cast(left[pair])).bitcast());
                partial[0] += left.pairwise_dot_product(right[0]);
                partial[1] += left.pairwise_dot_product(right[1]);
            }
        }
        for (sums, partial) in sums.iter_mut().zip(partial) {
            for (half, partial) in partial.into_iter().enumerate() {
                let (low, high) = partial.widen();
                for (x, wide) in [(half * lanes, low), (half * lanes + lanes / 2, high)] {
                    let sum = load::<S, S::i64s>(simd, sums, x) + (wide << shift);
                    store(sums, x, sum);
                }
            }
        }
    }
}

impl Task for Product {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (output, left, right) = (outputs.items::<u8>(0), outputs.items(1), outputs.items(2));
        let factors = vectorized!(machine.level, |_simd| self.pack(inputs, left, right));
        let addend = self.has_addend.then(|| inputs.items(2));
        let cycles = (output.len() as u64).saturating_mul(self.inner as u64) / 32;
        let bands = output.chunks_mut(ROWS * self.columns * self.depth.size()).enumerate();
        machine.for_each(cycles, bands, |(band, out)| {
            vectorized!(machine.level, |simd| self.rows(simd, &factors, band * ROWS, addend, out));
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let Desc::Tensor(TensorDesc { dims: [columns, rows, ..], .. }) = gpu.desc(gpu.write(0)) else {
            return;
        };
        let addend = if self.has_addend { " + addend[y * columns + x]" } else { "" };
        let result = self
            .depth
            .narrowed(true, &format!("(int)(sum < -99999 ? -99999 : sum > 99999 ? 99999 : sum){addend}"));
        let code = format!("SHARED int a[16][16], b[16][16];
            int64 sum = 1 << fraction >> 1;
            for (int start = 0; start < inner; start += 16) {{
                a[LOCAL_Y][LOCAL_X] = y < rows && start + LOCAL_X < inner ? left[y * inner + start + LOCAL_X] : 0;
                b[LOCAL_Y][LOCAL_X] = x < columns && start + LOCAL_Y < inner ? right[(start + LOCAL_Y) * columns + x] : 0;
                BARRIER();
                UNROLL for (int term = 0; term < 16; term++) sum += (int64)a[LOCAL_Y][term] * b[term][LOCAL_X];
                BARRIER();
            }}
            sum >>= fraction;
            if (x < columns && y < rows) dst[y * columns + x] = {result};");
        gpu.grid([columns as u32, rows as u32], [16, 16], code)
            .bind(&["left", "right", "addend"], &["dst"])
            .constants(
                "int columns, rows, inner, fraction",
                [columns as u32, rows as u32, self.inner as u32, self.fraction],
            );
    }
}
