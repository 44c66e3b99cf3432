//! Hysteresis on a GPU, in three launches however the ridges wind.
//!
//! A thread has a word of 32 weak marks, and each run of marks in it is a node of a union-find forest. A node's label
//! is its parent, which never has a greater number. Node 0 is the parent of every run with a strong mark, so the edges
//! are its tree. A block joins the runs of its tile in its own memory; then come the seams between tiles.

use crate::kernels::marks;
use crate::kernels::prelude::*;
use crate::types::ItemType;

/// Words across and rows down.
const TILE: [u32; 2] = [4, 64];
/// A word has at most 16 runs.
const NODES: u32 = 16 * TILE[0] * TILE[1];

const RUNS: &str = "FUNCTION uint run_starts(uint bits) { return bits & ~(bits << 1); }
// The carry of the sum goes through the run, and stops behind it.
FUNCTION uint first_run(uint bits) { return bits & ~(bits + (bits & (0u - bits))); }
// Of the runs that start at a place or before it, the last.
FUNCTION int run_at(uint bits, int place) { return popcount(run_starts(bits) << (31 - place)) - 1; }
// Neighbouring threads have neighbouring nodes.
FUNCTION uint tile_node(int word, int row, int run) {
    return 1 + (run * TILE_ROWS + (uint)row % TILE_ROWS) * TILE_WORDS + (uint)word % TILE_WORDS;
}
FUNCTION uint tile_start(int word, int row, int words) {
    return ((uint)row / TILE_ROWS * ((uint)words / TILE_WORDS) + (uint)word / TILE_WORDS) * TILE_NODES;
}";

/// For labels in the memory `SPACE`. Only a root gets a new tree, by an exchange that fails if it has stopped being
/// one. Any other label only moves up its own tree, so those stores may race.
const TREES: &str = "FUNCTION uint root_in_SPACE(volatile SPACE uint *labels, uint node) {
    for (uint parent = node ? labels[node] : 0; parent != node;) {
        const uint above = parent ? labels[parent] : 0;
        if (above != parent) labels[node] = above;
        node = parent;
        parent = above;
    }
    return node;
}
FUNCTION void join_in_SPACE(SPACE uint *labels, uint a, uint b) {
    while (a != b) {
        a = root_in_SPACE(labels, a);
        b = root_in_SPACE(labels, b);
        const uint low = min(a, b), high = max(a, b), old = low == high ? low : atomic_cmpxchg(labels + high, high, low);
        a = old == high ? low : old;
        b = low;
    }
}";

/// Joins the runs of the word `own` to those that they touch in the word to its left and the three above it. Two runs
/// in one column of words are joined where the later one starts.
fn joins(within_tile: bool) -> String {
    let [own, other] = ["x, y", "word, row"].map(|place| match within_tile {
        true => String::new(),
        false => format!("tile_start({place}, runs_width) + "),
    });
    let join = if within_tile { "join_in_LOCAL(tile" } else { "join_in_GLOBAL(labels" };
    format!(
        "if (own) for (int side = 0; side < 4; side++) {{
            const int dx = side ? side - 2 : -1, dy = side ? -1 : 0, word = x + dx, row = y + dy;
            const bool is_in_tile = (uint)(LOCAL_X + dx) < TILE_WORDS && LOCAL_Y + dy >= 0;
            if (is_in_tile != {within_tile} || (uint)word >= (uint)runs_width || row < 0) continue;
            const uint other = runs_at(word, row);
            uint contacts = dx < 0 ? own & other >> 31 : dx > 0 ? own & other << 31
                : (run_starts(own) & (other | other << 1)) | (run_starts(other) & own << 1);
            for (; contacts; contacts &= contacts - 1) {{
                const int place = lowest_mark(contacts), run = run_at(other, dx ? 31 - place : place);
                {join}, {own}tile_node(x, y, run_at(own, place)), {other}tile_node(word, row, run));
            }}
        }}"
    )
}

const PLANT: &str = "SHARED uint tile[1 + TILE_NODES];
    const bool is_valid = y >= weak_top && y < weak_bottom;
    const uint own = is_valid ? word_of_marks(weak_row(y), x, weak_left, weak_right) : 0;
    const uint seeds = own ? word_of_marks(strong_row(y), x, weak_left, weak_right) : 0;
    runs_row(y)[x] = own;
    int count = 0;
    for (uint rest = own; rest; rest ^= first_run(rest)) {
        const uint node = tile_node(x, y, count++);
        tile[node] = first_run(rest) & seeds ? 0 : node;
    }
    BARRIER();";
const PUBLISH: &str = "BARRIER();
    const uint start = tile_start(x, y, runs_width);
    for (int run = 0; run < count; run++) {
        const uint node = tile_node(x, y, run), root = root_in_LOCAL(tile, node);
        labels[start + node] = root ? start + root : 0;
    }";

/// The rest of a row's last byte may be pixels of another image.
const HARVEST: &str = "const uint start = tile_start(x, y, runs_width);
    uint found = 0;
    int run = 0;
    for (uint rest = runs_at(x, y); rest; rest ^= first_run(rest))
        if (root_in_GLOBAL(labels, start + tile_node(x, y, run++)) == 0) found |= first_run(rest);
    if (y < edges_height) UNROLL for (int byte = 0; byte < 4; byte++) {
        const int index = 4 * x + byte, room = edges_width - 8 * index;
        if (room > 0) edges_row(y)[index] = found >> 8 * byte | (room < 8 ? edges_row(y)[index] >> room << room : 0);
    }";

fn launch<'a>(gpu: &'a mut Lowering, runs: Image, space: &str, code: String) -> &'a mut Shader {
    let [words, rows] = TILE;
    let sizes = format!("enum {{ TILE_WORDS = {words}, TILE_ROWS = {rows}, TILE_NODES = {NODES} }};");
    let shader = gpu.grid([runs.width, runs.height], TILE, code).function(sizes);
    shader.function(marks::LOWEST).function(RUNS).function(TREES.replace("SPACE", space))
}

pub fn add(gpu: &mut Lowering) {
    let (width, height) = gpu.input(0).size();
    let [across, down] = [width.div_ceil(32 * TILE[0]), height.div_ceil(TILE[1])];
    // The valid weak marks, in aligned words and whole tiles.
    let runs = gpu.temporary(ImageDesc::new(across * TILE[0], down * TILE[1], U32));
    let nodes = 1 + across as usize * down as usize * NODES as usize;
    if u32::try_from(nodes).is_err() {
        return;
    }
    let labels = gpu.temporary(TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[nodes])).value;

    launch(gpu, runs, "LOCAL", [PLANT, &joins(true), PUBLISH].join("\n"))
        .function(marks::WORD)
        .bind(&["weak", "strong"], &[])
        .write("runs", runs.value)
        .write("labels", labels);
    launch(gpu, runs, "GLOBAL", format!("const uint own = runs_at(x, y);\n{}", joins(false)))
        .read("runs", runs.whole())
        .update("labels", labels);
    launch(gpu, runs, "GLOBAL", HARVEST.into())
        .read("runs", runs.whole())
        .update("labels", labels)
        .bind(&[], &["edges"]);
}
