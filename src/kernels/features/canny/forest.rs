//! Hysteresis on a GPU, in three launches however the ridges wind.
//!
//! A block has a tile, and a thread a word of 32 marks. The strong marks first flood a few steps along the weak ones,
//! which makes most edges *sure*. Each run of the marks that are still *open* is a node of a union-find forest. A
//! node's label is its parent, which never has a greater number. Node 0 stands for all sure marks, so the other edges
//! are its tree. A block joins the runs of its tile in its own memory; then come the seams between tiles.

use crate::kernels::marks;
use crate::kernels::prelude::*;
use crate::types::ItemType;

/// Words across and rows down.
const TILE: [u32; 2] = [4, 64];
/// A word has at most 16 runs.
const NODES: u32 = 16 * TILE[0] * TILE[1];

const RUNS: &str = "#define UNMARKED 0xffffffffu
FUNCTION uint run_starts(uint bits) { return bits & ~(bits << 1); }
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

/// The words of a tile, in a frame of zeros.
const FRAMES: &str = "enum { PITCH = TILE_WORDS + 2, FRAME = PITCH * (TILE_ROWS + 2) };
FUNCTION uint column_of_three(LOCAL const uint *word) { return word[-PITCH] | word[0] | word[PITCH]; }
FUNCTION uint near_marks(LOCAL const uint *word) {
    const uint own = column_of_three(word);
    return column_of_three(word - 1) >> 31 | own << 1 | own | own >> 1 | column_of_three(word + 1) << 31;
}";

/// The two frames take turns. They end with the sure marks in the second, and the open ones in the first.
const FLOOD: &str = "SHARED uint tile[1 + TILE_NODES], frames[2 * FRAME];
    const bool is_valid = y >= weak_top && y < weak_bottom;
    const uint ridges = is_valid ? word_of_marks(weak_row(y), x, weak_left, weak_right) : 0;
    uint reached = is_valid ? word_of_marks(strong_row(y), x, weak_left, weak_right) : 0;
    for (int word = THREAD; word < 2 * FRAME; word += BLOCK_THREADS) frames[word] = 0;
    BARRIER();
    LOCAL uint *framed = frames + (LOCAL_Y + 1) * PITCH + LOCAL_X + 1;
    uint seeds = reached;
    UNROLL for (int turn = 0; turn < 4; turn++) {
        // A carry goes on to the end of the run.
        reached = seeds | (ridges & ~(ridges + seeds));
        framed[turn % 2 * FRAME] = reached;
        BARRIER();
        seeds = ridges & near_marks(framed + turn % 2 * FRAME);
    }
    const uint own = ridges & ~reached;
    sure_row(y)[x] = reached;
    open_row(y)[x] = *framed = own;
    int count = 0;
    for (uint rest = own; rest; rest ^= first_run(rest)) {
        const uint node = tile_node(x, y, count++);
        tile[node] = first_run(rest) & seeds ? 0 : node;
    }
    BARRIER();";

/// Joins the runs of a word to those that they touch in the three words above it and in the word to its left. Two
/// runs in one column of words are joined where the later one starts. All contacts share one loop, as bits 0 to 31
/// and three more, since the threads of a wavefront wait for each other's.
const PLANT: &str = "const uint above = framed[-PITCH];
    uint straight = (run_starts(own) & (above | above << 1)) | (run_starts(above) & own << 1);
    uint sideways = (own & framed[-1] >> 31) | (own & framed[-PITCH - 1] >> 31) << 1 | (own >> 31 & framed[1 - PITCH]) << 2;
    while (straight | sideways) {
        int dx = 0, dy = -1, place = lowest_mark(straight);
        if (straight) {
            straight &= straight - 1;
        } else {
            dx = sideways & 3 ? -1 : 1, dy = sideways & 1 ? 0 : -1, place = dx < 0 ? 0 : 31;
            sideways &= sideways - 1;
        }
        const int run = run_at(framed[dy * PITCH + dx], dx ? 31 - place : place);
        join_in_LOCAL(tile, tile_node(x, y, run_at(own, place)), tile_node(x + dx, y + dy, run));
    }
    BARRIER();
    const uint start = tile_start(x, y, open_width);
    for (int run = 0; run < count; run++) {
        const uint node = tile_node(x, y, run), root = root_in_LOCAL(tile, node);
        labels[start + node] = root ? start + root : 0;
    }";

/// A thread has a pixel of the tile's top row or left column, and looks at the three pixels across the seam. If the
/// middle one is marked, the others are joined to it already.
const SEAMS: &str = "const bool is_top = THREAD < 32 * TILE_WORDS;
    const int along = is_top ? THREAD : THREAD - 32 * TILE_WORDS;
    if (!is_top && along >= TILE_ROWS) return;
    const int column = GROUP_X * 32 * TILE_WORDS + (is_top ? along : 0), row = GROUP_Y * TILE_ROWS + (is_top ? 0 : along);
    uint nodes[4];
    UNROLL for (int i = 0; i < 4; i++) {
        const int across = i ? -1 : 0, aside = i < 2 ? 0 : 2 * i - 5;
        const int at_x = column + (is_top ? aside : across), at_y = row + (is_top ? across : aside);
        const int word = clamp(at_x >> 5, 0, open_width - 1), line = clamp(at_y, 0, open_height - 1), place = at_x & 31;
        const uint runs = open_at(word, line), edges = sure_at(word, line);
        const uint node = tile_start(word, line, open_width) + tile_node(word, line, run_at(runs, place));
        nodes[i] = word != at_x >> 5 || line != at_y ? UNMARKED : runs >> place & 1 ? node : edges >> place & 1 ? 0 : UNMARKED;
    }
    const uint first = nodes[1] != UNMARKED ? nodes[1] : min(nodes[2], nodes[3]);
    const uint second = nodes[1] != UNMARKED ? UNMARKED : max(nodes[2], nodes[3]);
    if (nodes[0] == UNMARKED) return;
    if (first != UNMARKED) join_in_GLOBAL(labels, nodes[0], first);
    if (second != UNMARKED) join_in_GLOBAL(labels, nodes[0], second);";

/// Several runs take their first two steps together, since each step waits for memory and few runs need a third. The
/// rest of a row's last byte may be pixels of another image.
const HARVEST: &str = "const uint start = tile_start(x, y, open_width);
    uint found = sure_at(x, y), rest = open_at(x, y);
    for (int run = 0; rest; run += 4) {
        uint runs[4], parents[4], ancestors[4];
        UNROLL for (int i = 0; i < 4; i++) {
            rest ^= runs[i] = first_run(rest);
            parents[i] = runs[i] ? labels[start + tile_node(x, y, run + i)] : 0;
        }
        UNROLL for (int i = 0; i < 4; i++) ancestors[i] = parents[i] ? labels[parents[i]] : 0;
        UNROLL for (int i = 0; i < 4; i++)
            if (!ancestors[i] || (ancestors[i] != parents[i] && !root_in_GLOBAL(labels, ancestors[i]))) found |= runs[i];
    }
    if (y < edges_height) UNROLL for (int byte = 0; byte < 4; byte++) {
        const int index = 4 * x + byte, room = edges_width - 8 * index;
        if (room > 0) edges_row(y)[index] = found >> 8 * byte | (room < 8 ? edges_row(y)[index] >> room << room : 0);
    }";

fn launch<'a>(gpu: &'a mut Lowering, marks: Image, space: &str, code: &str) -> &'a mut Shader {
    let [words, rows] = TILE;
    let sizes = format!("enum {{ TILE_WORDS = {words}, TILE_ROWS = {rows}, TILE_NODES = {NODES} }};");
    let shader = gpu.grid([marks.width, marks.height], TILE, code).function(sizes);
    shader.function(marks::LOWEST).function(RUNS).function(TREES.replace("SPACE", space))
}

pub fn add(gpu: &mut Lowering) {
    let (width, height) = gpu.input(0).size();
    let [across, down] = [width.div_ceil(32 * TILE[0]), height.div_ceil(TILE[1])];
    // In aligned words and whole tiles.
    let [sure, open] = [(); 2].map(|()| gpu.temporary(ImageDesc::new(across * TILE[0], down * TILE[1], U32)));
    let nodes = 1 + across as usize * down as usize * NODES as usize;
    if u32::try_from(nodes).is_err() {
        return;
    }
    let labels = gpu.temporary(TensorDesc::new(ItemType::of(VX_TYPE_UINT32), 0, &[nodes])).value;

    launch(gpu, open, "LOCAL", &[FLOOD, PLANT].join("\n"))
        .function(marks::WORD)
        .function(FRAMES)
        .bind(&["weak", "strong"], &[])
        .write("sure", sure.value)
        .write("open", open.value)
        .write("labels", labels);
    for (code, outputs) in [(SEAMS, &[][..]), (HARVEST, &["edges"])] {
        launch(gpu, open, "GLOBAL", code)
            .read("sure", sure.whole())
            .read("open", open.whole())
            .update("labels", labels)
            .bind(&[], outputs);
    }
}
