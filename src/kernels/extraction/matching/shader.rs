//! Template matching on a GPU. A thread has eight neighbouring windows, and takes eight columns of the template at a
//! step, so two loads serve 64 terms.

use super::template::Term;
use crate::kernels::prelude::*;

/// Past the end of the row, the pixels are arbitrary.
const EIGHT: &str = "FUNCTION void eight_pixels(int *to, GLOBAL const uchar *row, int group, int width) {
    const uint2 words = ((GLOBAL const uint2 *)row)[min(group, (width - 1) >> 3)];
    UNROLL for (int i = 0; i < 8; i++) to[i] = byte_of(i < 4 ? words.x : words.y, i & 3);
}";

/// `steps` take the energy from each window to the next. The compiler drops the sums that a method does not use.
const MATCH: &str = "if (8 * x >= dst_width || y >= dst_height) return;
    uint sums[8] = {0}, steps[8] = {0}, energy = 0, own_energy = 0;
    for (int row = 0; row < pattern_height; row++) {
        GLOBAL const uchar *line = src_row(y + row);
        int seen[16], own[8];
        eight_pixels(seen, line, x, src_width);
        UNROLL for (int i = 0; i < 7; i++) {
            const int entering = line[min(8 * x + pattern_width + i, src_width - 1)];
            steps[i] += entering * entering - seen[i] * seen[i];
        }
        for (int group = 0; 8 * group < pattern_width; group++) {
            eight_pixels(seen + 8, line, x + group + 1, src_width);
            eight_pixels(own, pattern_row(row), group, pattern_width);
            UNROLL for (int column = 0; column < 8; column++) if (8 * group + column < pattern_width) {
                const int b = own[column];
                energy += seen[column] * seen[column];
                own_energy += b * b;
                UNROLL for (int i = 0; i < 8; i++) {
                    const int a = seen[column + i];
                    sums[i] += TERM;
                }
            }
            UNROLL for (int i = 0; i < 8; i++) seen[i] = seen[8 + i];
        }
    }
    uint scores[8];
    UNROLL for (int i = 0; i < 8; i++) {
        const uint sum = SUM;
        scores[i] = SCORE;
        energy += steps[i];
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
        Term::Product => "a * b",
        Term::Distance => "iabs(a - b)",
        Term::Xor => "a ^ b",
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
    let (code, output) =
        (MATCH.replace("TERM", term).replace("SUM", sum).replace("SCORE", score), gpu.output(0));
    gpu.grid([output.width.div_ceil(8), output.height], [32, 8], code)
        .function(EIGHT)
        .bind(&["src", "pattern"], &["dst"]);
}
