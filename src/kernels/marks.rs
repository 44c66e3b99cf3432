//! On a GPU: U1 planes that mark a few pixels, and lists of those pixels in row order.

use crate::kernels::prelude::*;
use crate::types::ItemType;

/// Those of 32 marks that lie from column `left` to before `right`. Rows of bits start anywhere, so it loads bytes.
pub const WORD: &str = "FUNCTION uint word_of_marks(GLOBAL const uchar *row, int word, int left, int right) {
    const int first = max(left - 32 * word, 0), end = min(right - 32 * word, 32);
    if (first >= end) return 0;
    uint bits = 0;
    UNROLL for (int byte = 0; byte < 4; byte++) if (8 * byte < end) bits |= (uint)row[4 * word + byte] << 8 * byte;
    return bits & ~0u << first & ~0u >> (32 - end);
}";
pub const LOWEST: &str = "FUNCTION int lowest_mark(uint bits) { return 31 - clz(bits & (0u - bits)); }";

/// Both launches have a block for each row.
const THREADS: u32 = 128;

const COUNT: &str = "SHARED uint sum;
    if (x == 0) sum = 0;
    BARRIER();
    uint part = 0;
    if (y >= marks_top && y < marks_bottom) for (int word = x; 32 * word < marks_right; word += BLOCK_THREADS)
        part += popcount(word_of_marks(marks_row(y), word, marks_left, marks_right));
    if (part) atomic_add(&sum, part);
    BARRIER();
    if (x == 0) counts[y] = sum;";

/// `earlier` is the number of marks above the row, if the row has a use for it. Each thread takes a run of words.
const LIST: &str = "SHARED uint earlier, parts[BLOCK_THREADS];
    const uint own = counts[y];
    const bool is_last = y == marks_height - 1;
    if (x == 0) earlier = 0;
    BARRIER();
    uint part = 0;
    if (own || is_last) for (int row = x; row < y; row += BLOCK_THREADS) part += counts[row];
    if (part) atomic_add(&earlier, part);
    BARRIER();
    const int run = marks_right / (32 * BLOCK_THREADS) + 1;
    const int end = own && earlier < items_capacity ? (x + 1) * run : 0;
    part = 0;
    for (int word = x * run; word < end; word++)
        part += popcount(word_of_marks(marks_row(y), word, marks_left, marks_right));
    parts[x] = part;
    BARRIER();
    if (part) {
        uint next = earlier;
        for (int other = 0; other < x; other++) next += parts[other];
        for (int word = x * run; word < end; word++) {
            uint bits = word_of_marks(marks_row(y), word, marks_left, marks_right);
            for (; bits && next < items_capacity; bits &= bits - 1) {
                const int column = 32 * word + lowest_mark(bits);
                GLOBAL int *item = items + item_ints * next++;
                FILL
            }
        }
    }
    if (x == 0 && is_last) items_count = earlier + own;";

/// Lists the valid marks of a plane in the array `items`. The statements `fill` set `item`, a pointer to its `int`s,
/// for the mark at `column` and `y`. The scalar `total` gets the number of marks, with those that do not fit.
///
/// Returns the shader that fills the items, to bind what they need.
pub fn list<'a>(
    gpu: &'a mut Lowering,
    marks: Image,
    (items, fill): (Value, &str),
    total: Option<Value>,
) -> &'a mut Shader {
    let counts = gpu.temporary(TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[marks.height as usize]));
    let item_size = ArrayDesc::within(&gpu.desc(items)).map_or(0, |array| array.item.size);
    let (rows, block) = ([THREADS, marks.height], [THREADS, 1]);
    gpu.grid(rows, block, COUNT).function(WORD).read("marks", marks.whole()).write("counts", counts.value);

    let shader = gpu.grid(rows, block, LIST.replace("FILL", fill)).function(WORD).function(LOWEST);
    shader.read("marks", marks.whole()).read("counts", counts.whole()).write("items", items);
    if let Some(total) = total {
        shader.write("total", total).code += "\nif (x == 0 && is_last) *total = earlier + own;";
    }
    shader.constant("item_ints", (item_size / size_of::<i32>()) as i32)
}
