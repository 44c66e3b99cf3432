//! The extremes on a GPU: their values, then marks on the pixels that have them, and lists of the marks.

use super::Extreme;
use crate::kernels::marks::{self, List};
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
const VALUES: &str = "
    if (x == 0 && y == 0) {
        *least = keys[0] ? extreme_of(keys[0], 0) : 0;
        *most = keys[1] ? extreme_of(keys[1], 1) : 0;
    }";
const PLACE: &str = "item[0] = column;\nitem[1] = y;";

pub fn add(gpu: &mut Lowering, sides: &[Extreme; 2]) {
    let (input, keys) = (gpu.input(0), gpu.temporary(TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[2])));
    let mut outputs = (0..).map(|index| gpu.write(index));
    let mut next = |is_present: bool| is_present.then(|| outputs.next()).flatten();
    let outputs = sides.each_ref().map(|side| [next(true), next(side.capacity > 0), next(side.is_counted)]);

    gpu.clear(keys.value);
    gpu.map(&["src"], &[], PIXEL).around(BEFORE, AFTER).update("keys", keys.value);
    let mut lists = Vec::new();
    for (side, [_, places, total]) in outputs.into_iter().enumerate() {
        if places.or(total).is_some() {
            let marks = gpu.temporary(input.with_format(U1));
            gpu.map(&["src"], &[], format!("mark = src == extreme_of(keys[{side}], {side});"))
                .function(VALUE)
                .read("keys", keys.whole())
                .write("mark", marks.value);
            lists.push(List { marks, items: places.map(|places| (places, PLACE)), total });
        }
    }

    // The values are not worth a launch of their own if there is another.
    let last = if lists.is_empty() { gpu.grid([1, 1], [1, 1], "") } else { marks::list(gpu, &lists) };
    last.function(VALUE).read("keys", keys.whole()).code += VALUES;
    for (name, value) in ["least", "most"].into_iter().zip(outputs.iter().filter_map(|[value, ..]| *value)) {
        last.write(name, value);
    }
}
