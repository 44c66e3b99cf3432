//! The integral image on a GPU: the column sums of each band of rows, their sums down the bands, and then a block
//! for each band, which goes along it in tiles.

use crate::kernels::prelude::*;

const BAND: u32 = 8;

const COLUMNS: &str = "if (x < src_width && y < sums_height) {
        uint sum = 0;
        UNROLL for (int row = 8 * y; row < 8 * y + 8; row++) sum += src_is_valid(x, row) ? src_at(x, row) : 0;
        sums_row(y)[x] = sum;
    }";

/// Eight threads share a column.
const DOWN: &str = "SHARED uint parts[8][32];
    const int run = (sums_height + 7) / 8, start = y * run, end = x < sums_width ? min(start + run, sums_height) : 0;
    uint sum = 0;
    for (int band = start; band < end; band++) sum += sums_at(x, band);
    parts[y][LOCAL_X] = sum;
    BARRIER();
    sum = 0;
    for (int part = 0; part < y; part++) sum += parts[part][LOCAL_X];
    for (int band = start; band < end; band++) {
        above_row(band)[x] = sum;
        sum += sums_at(x, band);
    }";

/// A thread fills one column of a tile, scans eight pixels of one of its rows, and writes its column out. The tile
/// has a gap after every eight, so that neither kind of access meets in a bank.
const ACROSS: &str = "SHARED uint tile[8][288], ends[8][33];
    const int own = x + x / 8, line = x / 32, piece = x % 32;
    uint carry = 0;
    for (int column = x; column - x < dst_width; column += 256) {
        uint sum = column < dst_width ? above_at(column, y) : 0;
        UNROLL for (int row = 0; row < 8; row++)
            tile[row][own] = sum += src_is_valid(column, 8 * y + row) ? src_at(column, 8 * y + row) : 0;
        BARRIER();
        uint running[8];
        sum = 0;
        UNROLL for (int i = 0; i < 8; i++) running[i] = sum += tile[line][9 * piece + i];
        ends[line][piece] = sum;
        BARRIER();
        sum = carry;
        UNROLL for (int other = 0; other < 32; other++) {
            if (other == piece) sum = carry;
            carry += ends[line][other];
        }
        UNROLL for (int i = 0; i < 8; i++) tile[line][9 * piece + i] = sum + running[i];
        BARRIER();
        UNROLL for (int row = 0; row < 8; row++)
            if (column < dst_width && 8 * y + row < dst_height) dst_row(8 * y + row)[column] = tile[row][own];
    }";

pub fn add(gpu: &mut Lowering) {
    let (input, output) = (gpu.input(0), gpu.write(0));
    let bands = ImageDesc::new(input.width, input.height.div_ceil(BAND), U32);
    let (sums, above) = (gpu.temporary(bands), gpu.temporary(bands));
    gpu.grid([bands.width, bands.height], [128, 2], COLUMNS)
        .read("src", input.whole())
        .write("sums", sums.value);
    gpu.grid([bands.width, 8], [32, 8], DOWN).read("sums", sums.whole()).write("above", above.value);
    gpu.grid([256, bands.height], [256, 1], ACROSS)
        .read("src", input.whole())
        .read("above", above.whole())
        .write("dst", output);
}
