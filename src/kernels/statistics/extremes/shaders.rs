//! The extremes on a GPU, in two launches with a block for each band of rows. The first notes each band's own extremes
//! and how often they occur. In the second, the bands that hold those of the image list their places.
//!
//! A key grows with how extreme a pixel is, and is never zero. A thread takes a piece of 16 bytes at a time.

use super::Extreme;
use crate::kernels::marks;
use crate::kernels::prelude::*;
use crate::types::ItemType;

const THREADS: u32 = 256;
/// Each block of the second launch reads the notes of all.
const MAX_BANDS: u32 = 3 * THREADS;

/// For pixels of `BITS` bits and the C type `TYPE`.
const PIECES: &str = "enum { PIECE_PIXELS = 128 / BITS };
FUNCTION int pixel_of_piece(uint4 piece, int index) {
    const int word = index * BITS / 32;
    return (TYPE)((word == 0 ? piece.x : word == 1 ? piece.y : word == 2 ? piece.z : piece.w) >> index * BITS % 32);
}
// A bit for each pixel of a piece that lies from column `left` to before `right`.
FUNCTION uint valid_of_piece(int piece, int left, int right) {
    return (1u << min(right - piece * PIECE_PIXELS, (int)PIECE_PIXELS)) - (1u << max(left - piece * PIECE_PIXELS, 0));
}
FUNCTION uint equal_of_piece(GLOBAL const TYPE *row, int piece, int left, int right, int value) {
    const uint4 pixels = ((GLOBAL const uint4 *)row)[piece];
    uint equal = 0;
    UNROLL for (int i = 0; i < PIECE_PIXELS; i++) if (pixel_of_piece(pixels, i) == value) equal |= 1u << i;
    return equal & valid_of_piece(piece, left, right);
}
FUNCTION int extreme_of(uint key, int side) { return side ? (int)key - 32769 : 32768 - (int)key; }";

const BAND: &str = "const int top = max(GROUP_X * band_rows, src_top);
    const int bottom = src_left < src_right ? min((GROUP_X + 1) * band_rows, src_bottom) : 0;
    const int first_piece = src_left / PIECE_PIXELS, end_piece = (src_right + PIECE_PIXELS - 1) / PIECE_PIXELS;";

/// A band's notes are the keys of both sides, and then their counts.
const NOTE: &str = "SHARED uint found[4];
    if (LOCAL_X < 4) found[LOCAL_X] = 0;
    BARRIER();
    int least = 32768, most = -32769;
    for (int piece = first_piece + LOCAL_X; piece < end_piece; piece += BLOCK_THREADS) {
        const uint valid = valid_of_piece(piece, src_left, src_right);
        for (int row = top; row < bottom; row++) {
            const uint4 pixels = ((GLOBAL const uint4 *)src_row(row))[piece];
            if (valid == (1u << PIECE_PIXELS) - 1) {
                UNROLL for (int i = 0; i < PIECE_PIXELS; i++)
                    least = min(least, pixel_of_piece(pixels, i)), most = max(most, pixel_of_piece(pixels, i));
            } else {
                UNROLL for (int i = 0; i < PIECE_PIXELS; i++) if (valid >> i & 1)
                    least = min(least, pixel_of_piece(pixels, i)), most = max(most, pixel_of_piece(pixels, i));
            }
        }
    }
    const uint keys[2] = {(uint)(32768 - least), (uint)(most + 32769)};
    UNROLL for (int side = 0; side < 2; side++) atomic_max(found + side, keys[side]);
    BARRIER();
    UNROLL for (int side = 0; side < 2; side++) if ((counted_sides >> side & 1) && keys[side] == found[side]) {
        uint count = 0;
        for (int piece = first_piece + LOCAL_X; piece < end_piece; piece += BLOCK_THREADS)
            for (int row = top; row < bottom; row++)
                count += popcount(equal_of_piece(src_row(row), piece, src_left, src_right, side ? most : least));
        atomic_add(found + 2 + side, count);
    }
    BARRIER();
    if (LOCAL_X < 4) notes[LOCAL_X * bands + GROUP_X] = found[LOCAL_X];";

/// `y` is the side.
const COMPARE: &str = "SHARED uint best, earlier, all, parts[BLOCK_THREADS], listed;
    if (LOCAL_X == 0) best = earlier = all = listed = 0;
    uint keys[BANDS_EACH], counts[BANDS_EACH], key = 0, own_earlier = 0, own_all = 0;
    const uint band_key = notes[y * bands + GROUP_X];
    UNROLL for (int i = 0; i < BANDS_EACH; i++) {
        const int band = i * BLOCK_THREADS + LOCAL_X;
        keys[i] = band < bands ? notes[y * bands + band] : 0;
        counts[i] = band < bands ? notes[(2 + y) * bands + band] : 0;
        key = max(key, keys[i]);
    }
    BARRIER();
    atomic_max(&best, key);
    BARRIER();
    UNROLL for (int i = 0; i < BANDS_EACH; i++) if (keys[i] == best) {
        own_all += counts[i];
        if (i * BLOCK_THREADS + LOCAL_X < GROUP_X) own_earlier += counts[i];
    }
    atomic_add(&all, own_all);
    atomic_add(&earlier, own_earlier);
    BARRIER();
    const int value = best ? extreme_of(best, y) : 0;
    GLOBAL int *places = 0;
    uint capacity = 0;";

/// The band goes through its pieces in row order until the list is full.
const LIST: &str = "uint next = earlier;
    for (int row = top, start = first_piece; row < bottom && band_key == best && next < capacity;) {
        const int piece = start + LOCAL_X;
        uint equal = piece < end_piece ? equal_of_piece(src_row(row), piece, src_left, src_right, value) : 0;
        parts[LOCAL_X] = popcount(equal);
        if (equal) atomic_add(&listed, (uint)popcount(equal));
        BARRIER();
        if (equal) for (int other = 0; other < LOCAL_X; other++) next += parts[other];
        for (; equal && next < capacity; equal &= equal - 1, next++) {
            places[2 * next] = piece * PIECE_PIXELS + lowest_mark(equal);
            places[2 * next + 1] = row;
        }
        next = earlier + listed;
        start += BLOCK_THREADS;
        if (start >= end_piece) start = first_piece, row++;
        BARRIER();
    }";

/// By side: the value, the places and their number.
const OUTPUTS: [[&str; 3]; 2] = [["least", "lows", "low_total"], ["most", "highs", "high_total"]];

pub fn add(gpu: &mut Lowering, sides: &[Extreme; 2]) {
    let input = gpu.input(0);
    let band_rows = input.height.div_ceil(MAX_BANDS);
    let bands = input.height.div_ceil(band_rows);
    let notes = gpu.temporary(TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[4 * bands as usize]));

    let mut listing = format!("enum {{ BANDS_EACH = {} }};\n{COMPARE}\n", MAX_BANDS / THREADS);
    let (mut outputs, mut counted_sides) = (Vec::new(), 0);
    for (side, (extreme, [value, list, total])) in sides.iter().zip(OUTPUTS).enumerate() {
        let once = format!("if (x == 0 && y == {side})");
        outputs.push(value);
        listing += &format!("{once} *{value} = value;\n");
        if extreme.capacity > 0 {
            outputs.push(list);
            listing += &format!("{once} {list}_count = all;\n");
            listing += &format!("if (y == {side}) places = {list}, capacity = {list}_capacity;\n");
        }
        if extreme.is_counted {
            outputs.push(total);
            listing += &format!("{once} *{total} = all;\n");
        }
        counted_sides |= i32::from(extreme.capacity > 0 || extreme.is_counted) << side;
    }

    let (kind, bits) = if input.format == U8 { ("uchar", "8") } else { ("short", "16") };
    let equip = |shader: &mut Shader| {
        shader.function(PIECES.replace("TYPE", kind).replace("BITS", bits)).read("src", input.whole());
        shader.constant("bands", bands as i32).constant("band_rows", band_rows as i32);
    };
    let noting = gpu.grid([bands * THREADS, 1], [THREADS, 1], [BAND, NOTE].join("\n"));
    equip(noting.constant("counted_sides", counted_sides).write("notes", notes.value));
    let listing = gpu.grid([bands * THREADS, 2], [THREADS, 1], [BAND, &listing, LIST].join("\n"));
    equip(listing.function(marks::LOWEST).read("notes", notes.whole()).bind(&[], &outputs));
}
