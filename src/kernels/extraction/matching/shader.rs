//! Template matching on a GPU. A thread has eight neighbouring windows, and takes eight columns of the template at a
//! step, so two loads serve 64 terms, four to a word.

use super::template::Term;
use crate::kernels::prelude::*;

/// Past the end of the row, the pixels are arbitrary.
const EIGHT: &str = "FUNCTION void eight_pixels(uint *to, GLOBAL const uchar *row, int group, int width) {
    const uint2 words = ((GLOBAL const uint2 *)row)[min(group, (width - 1) >> 3)];
    to[0] = words.x;
    to[1] = words.y;
}
FUNCTION uint distances(uint a, uint b, uint sum) {
    UNROLL for (int i = 0; i < 4; i++) sum += iabs(byte_of(a, i) - byte_of(b, i));
    return sum;
}";

/// Takes the bytes of a group of the template that `masks` leave. The compiler drops the sums that a method does not
/// use.
const STEP: &str = "uint own[2];
    eight_pixels(seen + 2, line, x + group + 1, src_width);
    eight_pixels(own, pattern_row(row), group, pattern_width);
    UNROLL for (int word = 0; word < 2; word++) {
        const uint b = own[word] & masks[word];
        own_energy = dot_bytes(b, b, own_energy);
        UNROLL for (int i = 0; i < 8; i++) {
            const uint a = (uint)((seen[word + i / 4] | (uint64)seen[word + i / 4 + 1] << 32) >> i % 4 * 8) & masks[word];
            energies[i] = dot_bytes(a, a, energies[i]);
            sums[i] = TERM;
        }
    }
    seen[0] = seen[2];
    seen[1] = seen[3];";

const MATCH: &str = "if (8 * x >= dst_width || y >= dst_height) return;
    uint sums[8] = {0}, energies[8] = {0}, own_energy = 0;
    const uint64 last_bytes = ((uint64)1 << pattern_width % 8 * 8) - 1;
    for (int row = 0; row < pattern_height; row++) {
        GLOBAL const uchar *line = src_row(y + row);
        uint seen[4];
        eight_pixels(seen, line, x, src_width);
        int group = 0;
        for (; group < pattern_width / 8; group++) {
            const uint masks[2] = {~0u, ~0u};
            STEP
        }
        if (last_bytes) {
            const uint masks[2] = {(uint)last_bytes, (uint)(last_bytes >> 32)};
            STEP
        }
    }
    uint scores[8];
    UNROLL for (int i = 0; i < 8; i++) {
        const uint energy = energies[i], sum = SUM;
        scores[i] = SCORE;
    }
    if (8 * x + 8 <= dst_width) {
        uint4 packed;
        packed.x = scores[0] | scores[1] << 16;
        packed.y = scores[2] | scores[3] << 16;
        packed.z = scores[4] | scores[5] << 16;
        packed.w = scores[6] | scores[7] << 16;
        ((GLOBAL uint4 *)dst_row(y))[x] = packed;
    } else {
        UNROLL for (int i = 0; i < 7; i++) if (8 * x + i < dst_width) dst_row(y)[8 * x + i] = scores[i];
    }";

pub fn add(gpu: &mut Lowering, method: vx_comp_metric_e) {
    let term = match super::term(method) {
        Term::Product => "dot_bytes(a, b, sums[i])",
        Term::Distance => "distances(a, b, sums[i])",
        Term::Xor => "dot_bytes(a ^ b, 0x01010101u, sums[i])",
    };
    let sum = match method {
        VX_COMPARE_L2 | VX_COMPARE_L2_NORM => "energy + own_energy - 2 * sums[i]",
        _ => "sums[i]",
    };
    let score = match method {
        VX_COMPARE_L2_NORM | VX_COMPARE_CCORR_NORM => {
            "(uint)min((float)sum * 32768.0f / max(sqrt((float)energy * (float)own_energy), 1.0f), 32767.0f)"
        }
        _ => "min(sum / (uint)(pattern_width * pattern_height), 32767u)",
    };
    let code = MATCH.replace("STEP", STEP).replace("TERM", term).replace("SUM", sum).replace("SCORE", score);
    let output = gpu.output(0);
    gpu.grid([output.width.div_ceil(8), output.height], [32, 8], code)
        .function(EIGHT)
        .bind(&["src", "pattern"], &["dst"]);
}
