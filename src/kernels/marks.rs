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

/// The valid marks of a plane, and where they go.
pub struct List<'a> {
    pub marks: Image,
    /// An array, and statements that fill `item`, a pointer to its `int`s, for the mark at `column` and `y`.
    pub items: Option<(Value, &'a str)>,
    /// A scalar for the number of marks, which includes those that do not fit.
    pub total: Option<Value>,
}

/// In the code below, `@` stands for the number of a list.
const NAMES: [[&str; 4]; 2] =
    [["marks0", "items0", "total0", "ints0"], ["marks1", "items1", "total1", "ints1"]];

/// Both launches have a block for each row.
const THREADS: u32 = 128;

const COUNT: &str = "if (x == 0) sum = 0;
    BARRIER();
    part = 0;
    if (y >= marks@_top && y < marks@_bottom) for (int word = x; 32 * word < marks@_right; word += BLOCK_THREADS)
        part += popcount(word_of_marks(marks@_row(y), word, marks@_left, marks@_right));
    if (part) atomic_add(&sum, part);
    BARRIER();
    if (x == 0) counts[@ * marks@_height + y] = sum;";

/// Leaves `earlier`, the number of marks above the row, if the row has a use for it.
const EARLIER: &str = "const uint own@ = counts[@ * marks@_height + y];
    const bool is_last@ = y == marks@_height - 1;
    if (x == 0) earlier[@] = 0;
    BARRIER();
    part = 0;
    if (own@ || is_last@) for (int row = x; row < y; row += BLOCK_THREADS) part += counts[@ * marks@_height + row];
    if (part) atomic_add(earlier + @, part);
    BARRIER();";

/// Each thread takes a run of words.
const ITEMS: &str = "const int run@ = marks@_right / (32 * BLOCK_THREADS) + 1;
    const int end@ = own@ && earlier[@] < items@_capacity ? (x + 1) * run@ : 0;
    part = 0;
    for (int word = x * run@; word < end@; word++)
        part += popcount(word_of_marks(marks@_row(y), word, marks@_left, marks@_right));
    parts[x] = part;
    BARRIER();
    if (part) {
        uint next = earlier[@];
        for (int other = 0; other < x; other++) next += parts[other];
        for (int word = x * run@; word < end@; word++) {
            uint bits = word_of_marks(marks@_row(y), word, marks@_left, marks@_right);
            for (; bits && next < items@_capacity; bits &= bits - 1) {
                const int column = 32 * word + lowest_mark(bits);
                GLOBAL int *item = items@ + ints@ * next++;
                FILL
            }
        }
    }
    if (x == 0 && is_last@) items@_count = earlier[@] + own@;";
const TOTAL: &str = "if (x == 0 && is_last@) *total@ = earlier[@] + own@;";

/// Makes one list, or two from planes of one size. Returns the shader that fills the items, to bind what they need.
pub fn list<'a>(gpu: &'a mut Lowering, lists: &[List]) -> &'a mut Shader {
    let height = lists[0].marks.height;
    let counts =
        gpu.temporary(TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[lists.len() * height as usize]));
    let mut counting = String::from("SHARED uint sum;\nuint part;");
    let mut listing = String::from("SHARED uint earlier[2], parts[BLOCK_THREADS];\nuint part;");
    let mut ints = Vec::new();
    for (index, list) in lists.iter().enumerate() {
        let numbered = |code: &str| format!("\n{}", code.replace('@', &index.to_string()));
        counting += &numbered(COUNT);
        listing += &numbered(EARLIER);
        listing.extend(list.items.map(|(_, fill)| numbered(ITEMS).replace("FILL", fill)));
        listing.extend(list.total.map(|_| numbered(TOTAL)));
        let item = list.items.and_then(|(array, _)| Some(ArrayDesc::within(&gpu.desc(array))?.item));
        ints.push(item.map_or(0, |item| item.size / size_of::<i32>()));
    }

    let shader =
        gpu.grid([THREADS, height], [THREADS, 1], counting).function(WORD).write("counts", counts.value);
    for (list, [marks, ..]) in lists.iter().zip(NAMES) {
        shader.read(marks, list.marks.whole());
    }
    let shader = gpu.grid([THREADS, height], [THREADS, 1], listing).function(WORD).function(LOWEST);
    for ((list, ints), [marks, items, total, ints_name]) in lists.iter().zip(ints).zip(NAMES) {
        shader.read(marks, list.marks.whole()).constant(ints_name, ints as i32);
        list.items.map(|(array, _)| shader.write(items, array));
        list.total.map(|scalar| shader.write(total, scalar));
    }
    shader.read("counts", counts.whole())
}
