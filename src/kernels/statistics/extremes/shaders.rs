//! The extremes on a GPU: their values, then how often each row has them, and from that where each row's places go.

use super::Extreme;
use crate::kernels::prelude::*;
use crate::types::ItemType;

/// A key grows with how extreme a pixel is, and is never zero.
const BEFORE: &str = "int $least = 32768, $most = -32769;
    SHARED uint $block[2];
    if (THREAD < 2) $block[THREAD] = 0;
    BARRIER();";
const PIXEL: &str = "if (src_is_valid(x, y)) { $least = min($least, src); $most = max($most, src); }";
const AFTER: &str = "atomic_max($block, (uint)(32768 - $least));
    atomic_max($block + 1, (uint)($most + 32769));
    BARRIER();
    if (THREAD < 2) atomic_max(keys + THREAD, $block[THREAD]);";
const VALUE: &str =
    "FUNCTION int extreme_of(uint key, int side) { return side ? (int)key - 32769 : 32768 - (int)key; }";

/// A block for each row.
const COUNT: &str = "SHARED uint block[2];
    if (THREAD < 2) block[THREAD] = 0;
    BARRIER();
    const int least = extreme_of(keys[0], 0), most = extreme_of(keys[1], 1);
    uint lows = 0, highs = 0;
    if (y >= src_top && y < src_bottom) for (int column = src_left + x; column < src_right; column += BLOCK_THREADS) {
        lows += src_at(column, y) == least;
        highs += src_at(column, y) == most;
    }
    if (lows) atomic_add(block, lows);
    if (highs) atomic_add(block + 1, highs);
    BARRIER();
    if (THREAD < 2) hits[THREAD * src_height + y] = block[THREAD];";

/// A block for each row, whose threads take a run of pixels each. It leaves `earlier`, the hits above the row.
const PLACE: &str = "SHARED uint earlier, runs[BLOCK_THREADS];
    const uint own = hits[side * src_height + y];
    const bool is_needed = own || y == src_height - 1;
    if (x == 0) earlier = 0;
    BARRIER();
    uint part = 0;
    if (is_needed) for (int row = x; row < y; row += BLOCK_THREADS) part += hits[side * src_height + row];
    if (part) atomic_add(&earlier, part);
    BARRIER();";
const LIST: &str = "const int value = extreme_of(keys[side], side), run = (src_right - src_left) / BLOCK_THREADS + 1;
    const int start = src_left + x * run, end = own && earlier < places_capacity ? min(start + run, src_right) : 0;
    uint next = 0;
    for (int column = start; column < end; column++) next += src_at(column, y) == value;
    runs[x] = next;
    BARRIER();
    if (next) {
        next = earlier;
        for (int other = 0; other < x; other++) next += runs[other];
        for (int column = start; column < end && next < places_capacity; column++) if (src_at(column, y) == value) {
            places[2 * next] = column;
            places[2 * next++ + 1] = y;
        }
    }
    if (x == 0 && y == src_height - 1) places_count = earlier + own;";
const TOTAL: &str = "if (x == 0 && y == src_height - 1) *total = earlier + own;";

pub fn add(gpu: &mut Lowering, sides: &[Extreme; 2]) {
    let input = gpu.input(0);
    let words = |count: usize| TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[count]);
    let (keys, hits) = (gpu.temporary(words(2)), gpu.temporary(words(2 * input.height as usize)));
    let mut outputs = (0..).map(|index| gpu.write(index));
    let mut next = |is_present: bool| is_present.then(|| outputs.next()).flatten();
    let outputs = sides.each_ref().map(|side| [next(true), next(side.capacity > 0), next(side.is_counted)]);

    gpu.clear(keys.value);
    gpu.map(&["src"], &[], PIXEL).around(BEFORE, AFTER).update("keys", keys.value);
    let code =
        "*least = keys[0] ? extreme_of(keys[0], 0) : 0;\n*most = keys[1] ? extreme_of(keys[1], 1) : 0;";
    let values = gpu.grid([1, 1], [1, 1], code).function(VALUE).read("keys", keys.whole());
    for (name, value) in ["least", "most"].into_iter().zip(outputs.iter().filter_map(|[value, ..]| *value)) {
        values.write(name, value);
    }

    let by_rows = |gpu: &mut Lowering, code: &str, finish: &dyn Fn(&mut Shader)| {
        let shader = gpu.grid([128, input.height], [128, 1], code).function(VALUE);
        finish(shader.read("src", input.whole()).read("keys", keys.whole()));
    };
    if outputs.iter().any(|[_, places, total]| places.or(*total).is_some()) {
        by_rows(gpu, COUNT, &|shader| _ = shader.write("hits", hits.value));
    }
    for (side, [_, places, total]) in
        (0..).zip(outputs).filter(|(_, [_, places, total])| places.or(*total).is_some())
    {
        let code = [Some(PLACE), places.map(|_| LIST), total.map(|_| TOTAL)];
        by_rows(gpu, &code.into_iter().flatten().collect::<Vec<_>>().join("\n"), &|shader| {
            shader.read("hits", hits.whole()).constant("side", side);
            places.map(|places| shader.write("places", places));
            total.map(|total| shader.write("total", total));
        });
    }
}
