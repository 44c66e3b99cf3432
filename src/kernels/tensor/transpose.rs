//! Exchanges two axes of a tensor of any type.

use super::operands::Tensor;
use crate::kernels::prelude::*;

pub static TRANSPOSE: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_transpose",
    id: VX_KERNEL_TENSOR_TRANSPOSE as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_TENSOR),
        Param::output("output", VX_TYPE_TENSOR),
        Param::input("dimension1", VX_TYPE_SIZE),
        Param::input("dimension2", VX_TYPE_SIZE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input: Tensor = node.get(0)?;
    let mut axes = [0; 2];
    for (index, axis) in (2..).zip(&mut axes) {
        *axis = node.constant(index, VX_TYPE_SIZE)?;
        if *axis >= input.rank {
            let complaint = format_args!("is {axis}; it must be below the input's rank, {}", input.rank);
            return Err(node.reject(index, VX_ERROR_INVALID_VALUE, complaint));
        }
    }
    let output = node.output(1, swapped(&input, axes))?;
    if axes[0] == axes[1] {
        return node.copy(input.value, output.value);
    }
    node.task(Transpose::new(&input, axes), &[input.value], &[output.value]);
    Ok(())
}

fn swapped(tensor: &TensorDesc, [a, b]: [usize; 2]) -> TensorDesc {
    let mut swapped = *tensor;
    swapped.dims.swap(a, b);
    swapped
}

/// The transpose of a matrix, as a temporary.
pub fn transposed(node: &mut Node, matrix: Tensor) -> Tensor {
    let output = node.temporary(swapped(&matrix, [0, 1]));
    node.task(Transpose::new(&matrix, [0, 1]), &[matrix.value], &[output.value]);
    output
}

/// How much of each input row a thread takes at a time: a cache line, or a few if they come from memory.
const BAND_BYTES: [usize; 2] = [64, 256];

/// Turns `[outer][rows][between][columns]` into `[outer][columns][between][rows]`.
#[derive(Clone, Copy)]
struct Transpose {
    /// Bytes that move together: an element, with all the axes below the first of the two.
    cell: usize,
    columns: usize,
    between: usize,
    rows: usize,
}

/// One matrix of cells to transpose. The pitches are the bytes from one row to the next.
struct Sheet<'a> {
    from: &'a [u8],
    from_pitch: usize,
    to: &'a mut [u8],
    to_pitch: usize,
    columns: usize,
    rows: usize,
}

impl Sheet<'_> {
    #[inline(always)]
    fn by_cells(self, cell: usize) {
        for row in 0..self.rows {
            let cells = self.from[row * self.from_pitch..][..self.columns * cell].chunks_exact(cell);
            for (column, from) in cells.enumerate() {
                self.to[column * self.to_pitch + row * cell..][..cell].copy_from_slice(from);
            }
        }
    }

    /// Takes squares with a vector for each row. Interleaving the first half of the rows with the second, log₂ of
    /// their number times over, leaves the columns in order. That is done in two parts, which each fit the registers.
    #[inline(always)]
    fn by_squares<S: Simd, V: SimdBase<S, ByteVector = S::u8s>>(self, simd: S) {
        let (cell, quarter, zero) = (S::u8s::LEN / V::LEN, V::LEN / 4, V::from_bytes(S::u8s::splat(simd, 0)));
        if self.columns.min(self.rows) < V::LEN {
            return self.by_cells(cell);
        }
        let mut quarters = [[zero; 16]; 4];
        for row in blocks(self.rows, V::LEN) {
            for column in blocks(self.columns, V::LEN) {
                for i in 0..quarter {
                    let mut four: [V; 4] = unrolled(
                        #[inline(always)]
                        |j| {
                            let start = (row + j * quarter + i) * self.from_pitch + column * cell;
                            // The processor cannot foresee accesses that go down the columns.
                            prefetch(self.from.as_ptr().wrapping_add(start + V::LEN * self.from_pitch));
                            V::from_bytes(load(simd, self.from, start))
                        },
                    );
                    shuffle(&mut four, 4);
                    for (quarter, &vector) in quarters.iter_mut().zip(&four) {
                        quarter[i] = vector;
                    }
                }
                for (j, quarters) in quarters.iter().enumerate() {
                    let mut columns: [V; 16] = unrolled(
                        #[inline(always)]
                        |i| quarters[i % quarter],
                    );
                    shuffle(&mut columns, quarter);
                    for (i, vector) in columns[..quarter].iter().enumerate() {
                        let start = (column + j * quarter + i) * self.to_pitch + row * cell;
                        prefetch(self.to.as_ptr().wrapping_add(start + 2 * ALIGNMENT));
                        store(self.to, start, vector.to_bytes());
                    }
                }
            }
        }
    }
}

/// Interleaves the halves of the first `count` vectors, log₂ `count` times over.
#[inline(always)]
fn shuffle<S: Simd, V: SimdBase<S>, const N: usize>(vectors: &mut [V; N], count: usize) {
    macro_rules! rounds {
        ($($least:literal)+) => {$(if count >= $least {
            let before = *vectors;
            for i in 0..count / 2 {
                (vectors[2 * i], vectors[2 * i + 1]) = before[i].interleave(before[i + count / 2]);
            }
        })+};
    }
    rounds!(2 4 8 16);
}

impl Transpose {
    fn new(input: &TensorDesc, [a, b]: [usize; 2]) -> Self {
        let (low, high) = (a.min(b), a.max(b));
        Self {
            cell: input.item.size * input.dims[..low].iter().product::<usize>(),
            columns: input.dims[low],
            between: input.dims[low + 1..high].iter().product(),
            rows: input.dims[high],
        }
    }

    /// Writes the columns that `to` has room for. `from` starts at the first of them.
    #[inline(always)]
    fn band<S: Simd>(self, simd: S, from: &[u8], to: &mut [u8]) {
        let Self { cell, columns, between, rows } = self;
        let (from_pitch, to_pitch) = (between * columns * cell, between * rows * cell);
        let count = to.len() / to_pitch;
        for index in 0..between {
            let (from, to) = (&from[index * columns * cell..], &mut to[index * rows * cell..]);
            let sheet = Sheet { from, from_pitch, to, to_pitch, columns: count, rows };
            match cell {
                1 => sheet.by_squares::<S, S::u8s>(simd),
                2 => sheet.by_squares::<S, S::u16s>(simd),
                4 => sheet.by_squares::<S, S::u32s>(simd),
                _ => sheet.by_cells(cell),
            }
        }
    }
}

impl Task for Transpose {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (input, output) = (inputs.items::<u8>(0), outputs.items::<u8>(0));
        // Accesses that go down the columns miss the cache much sooner than others.
        let is_far = machine.overflows_cache(6 * input.len());
        let (width, pitch) = (
            BAND_BYTES[usize::from(is_far)].div_ceil(self.cell).max(16),
            self.between * self.rows * self.cell,
        );
        let (cell, volume) = (self.cell, self.columns * pitch);
        let bands = input.chunks(volume).zip(output.chunks_mut(volume)).flat_map(|(from, mut to)| {
            // The last band takes the odd columns too, which alone would be too few for vectors.
            let count = (self.columns / width).max(1);
            (0..count).filter_map(move |band| {
                let len = if band + 1 < count { width * pitch } else { to.len() };
                Some((&from[band * width * cell..], to.split_off_mut(..len)?))
            })
        });

        machine.for_each(input.len() as u64 / 8, bands, |(from, to)| {
            vectorized!(machine.level, |simd| self.band(simd, from, to));
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let Self { cell, columns, between, rows } = *self;
        let layout = Layout::of(&gpu.desc(gpu.write(0)), 0);
        let shader = if matches!(cell, 1 | 2 | 4) && columns.min(rows) >= TILE / 8 {
            let sheets = layout.allocation() / (cell * columns * rows);
            let tiles = sheets * columns.div_ceil(TILE) * rows.div_ceil(TILE);
            let code = format!("enum {{ TILE = {TILE} }};\n{}", BY_TILES.replace("CELL", bits_type(cell)));
            gpu.grid([32 * tiles as u32, 8], [32, 8], code).bind(&["src"], &["dst"])
        } else {
            gpu.map_items(&["src"], &["dst"], &BY_ITEMS.replace("ITEM", bits_type(layout.element)))
                .constant("cell", (cell / layout.element) as i32)
        };
        shader.constants("uint columns, between, rows", [columns, between, rows].map(|size| size as u32));
    }
}

/// The side of the square of cells that a block on a GPU takes.
const TILE: usize = 64;

/// A square goes through the block's memory, so both its loads and its stores run along rows. Past the edge of the
/// matrix, loads repeat its last cells. The odd pitch spreads a column over the banks.
const BY_TILES: &str = "SHARED uint tile[TILE][TILE + 1];
    const uint across = (columns + TILE - 1) / TILE, down = (rows + TILE - 1) / TILE;
    const uint left = GROUP_X % across * TILE, top = GROUP_X / across % down * TILE, sheet = GROUP_X / across / down;
    const uint start = sheet / between * between * rows * columns, middle = sheet % between;
    GLOBAL const CELL *from = (GLOBAL const CELL *)src + start + middle * columns;
    GLOBAL CELL *to = (GLOBAL CELL *)dst + start + middle * rows;
    UNROLL for (int j = 0; j < TILE; j += 8) UNROLL for (int i = 0; i < TILE; i += 32) {
        const uint column = min(left + LOCAL_X + i, columns - 1), row = min(top + LOCAL_Y + j, rows - 1);
        tile[LOCAL_Y + j][LOCAL_X + i] = from[row * (between * columns) + column];
    }
    BARRIER();
    UNROLL for (int j = 0; j < TILE; j += 8) {
        const uint column = left + LOCAL_Y + j, row = top + LOCAL_X;
        GLOBAL CELL *line = to + (column * (between * rows) + row);
        UNROLL for (int i = 0; i < TILE; i += 32) if (column < columns && row + i < rows) line[i] = tile[LOCAL_X + i][LOCAL_Y + j];
    }";

const BY_ITEMS: &str = "uint rest = index / cell;
    const uint row = rest % rows, middle = (rest /= rows) % between, column = (rest /= between) % columns;
    const uint from = (((rest / columns * rows + row) * between + middle) * columns + column) * cell + index % cell;
    ((GLOBAL ITEM *)dst)[index] = ((GLOBAL const ITEM *)src)[from];";
