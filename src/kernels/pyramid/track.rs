//! Optical flow on a GPU: a kernel for each level, between one that makes the first guesses and one that rounds the
//! last. A keypoint is seven words, of which the first two are its place and the sixth is its status.
//!
//! A block tracks one point at a time. Its threads are the lanes of a [`Window`](super::window::Window), so they add
//! the same floats in the same order. All of them get the same sums, and so take the same branches.

use crate::kernels::prelude::*;

/// More than any device runs at once.
const MAX_BLOCKS: usize = 1 << 14;

pub const START: &str = "if (index < points_count) UNROLL for (int axis = 0; axis < 2; axis++)
    guesses[2 * index + axis] = as_int((float)(is_guided ? estimates : points)[7 * index + axis]);";

pub const FINISH: &str = "const int count = min(points_count, (uint)min(points_capacity, found_capacity));
    if (index == 0) found_count = count;
    if (index < count) {
        GLOBAL int *point = found + 7 * index;
        UNROLL for (int i = 0; i < 7; i++) point[i] = points[7 * index + i];
        const float u = as_float(guesses[2 * index]), v = as_float(guesses[2 * index + 1]);
        const float start_u = point[0], start_v = point[1];
        const bool is_tracked = point[5] != 0
            && is_near_frame(start_u, start_v, 0.5f, before_left, before_top, before_right, before_bottom)
            && is_near_frame(u, v, 0.5f, after_left, after_top, after_right, after_bottom);
        if (is_tracked) point[0] = (int)round(u), point[1] = (int)round(v);
        else point[5] = 0;
    }";

/// As [`Frame::is_near`](super::window::Frame::is_near). Nothing is near an empty region.
pub const IS_NEAR: &str =
    "FUNCTION bool is_near_frame(float u, float v, float margin, int left, int top, int right, int bottom) {
    return left < right && top < bottom
        && left - margin < u && u < (right - 1) + margin && top - margin < v && v < (bottom - 1) + margin;
}";

const HELPERS: &str =
    "FUNCTION float part_way(float a, float b, float fraction) { return a + (b - a) * fraction; }
FUNCTION float sum_of_lanes(LOCAL const float *lanes) {
    float sums[4];
    UNROLL for (int i = 0; i < 4; i++) sums[i] = (lanes[i] + lanes[i + 8]) + (lanes[i + 4] + lanes[i + 12]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}";

/// Each thread keeps the pixels and the gradients of its own columns of the old frame.
const CAPTURE: &str = "float kept[RUNS][SIDE][3], xx = 0, xy = 0, yy = 0;
    if (is_usable) {
        const float corner_u = start_u - (SIDE + 1) / 2.0f, corner_v = start_v - (SIDE + 1) / 2.0f;
        const float across = corner_u - floor(corner_u), down = corner_v - floor(corner_v);
        for (int run = 0; run < RUNS; run++) {
            const int column = (int)floor(corner_u) + 16 * run + LOCAL_X, top = (int)floor(corner_v);
            const float gain = 16 * run + LOCAL_X < SIDE ? 1.0f / 32 : 0.0f;
            float upper[3] = {0}, rises[3] = {0}, sums[3] = {0}, centre = 0;
            UNROLL for (int row = 0; row < SIDE + 3; row++) {
                float pixels[3];
                UNROLL for (int i = 0; i < 3; i++) {
                    const int left = column + i, line = top + row;
                    const float lower = part_way(before(left, line), before(left + 1, line), across);
                    pixels[i] = part_way(upper[i], lower, down);
                    upper[i] = lower;
                }
                UNROLL for (int i = 0; i < 2; i++) rises[i] = rises[i + 1], sums[i] = sums[i + 1];
                rises[2] = pixels[2] - pixels[0];
                sums[2] = (pixels[0] + pixels[2]) * 3 + pixels[1] * 10;
                if (row >= 3) {
                    const float in_x = ((rises[0] + rises[2]) * 3 + rises[1] * 10) * gain;
                    const float in_y = (sums[2] - sums[0]) * gain;
                    kept[run][row - 3][0] = centre, kept[run][row - 3][1] = in_x, kept[run][row - 3][2] = in_y;
                    xx += in_x * in_x, xy += in_x * in_y, yy += in_y * in_y;
                }
                centre = pixels[1];
            }
        }
    }
    lanes[0][LOCAL_X] = xx, lanes[1][LOCAL_X] = xy, lanes[2][LOCAL_X] = yy;
    BARRIER();
    xx = sum_of_lanes(lanes[0]), xy = sum_of_lanes(lanes[1]), yy = sum_of_lanes(lanes[2]);
    BARRIER();";

const MISMATCH: &str = "const float corner_u = u - (SIDE - 1) / 2.0f, corner_v = v - (SIDE - 1) / 2.0f;
    const float across = corner_u - floor(corner_u), down = corner_v - floor(corner_v);
    float in_x = 0, in_y = 0;
    for (int run = 0; run < RUNS; run++) {
        const int column = (int)floor(corner_u) + 16 * run + LOCAL_X, top = (int)floor(corner_v);
        float upper = part_way(after(column, top), after(column + 1, top), across);
        UNROLL for (int row = 0; row < SIDE; row++) {
            const int line = top + row + 1;
            const float lower = part_way(after(column, line), after(column + 1, line), across);
            const float difference = kept[run][row][0] - part_way(upper, lower, down);
            in_x += difference * kept[run][row][1], in_y += difference * kept[run][row][2];
            upper = lower;
        }
    }
    lanes[0][LOCAL_X] = in_x, lanes[1][LOCAL_X] = in_y;
    BARRIER();
    in_x = sum_of_lanes(lanes[0]), in_y = sum_of_lanes(lanes[1]);
    BARRIER();";

/// Improves the guesses at one level. Where the largest level loses a point, its guess becomes NaN.
pub fn refine<'a>(gpu: &'a mut Lowering, capacity: usize, side: usize) -> &'a mut Shader {
    let code = format!(
        "enum {{ SIDE = {side}, RUNS = (SIDE + 15) / 16 }};
        SHARED float lanes[3][16];
        const int count = min(points_count, (uint)points_capacity);
        for (int index = GROUP_X; index < count; index += {MAX_BLOCKS}) {{
            const float start_u = points[7 * index] * scale, start_v = points[7 * index + 1] * scale;
            float u = as_float(guesses[2 * index]) * scale, v = as_float(guesses[2 * index + 1]) * scale;
            bool is_usable = points[7 * index + 5] != 0 && after_left < after_right && after_top < after_bottom
                && is_near_frame(start_u, start_v, SIDE, before_left, before_top, before_right, before_bottom);
            {CAPTURE}
            const float determinant = xx * yy - xy * xy;
            is_usable &= xx > least && (xx - least) * (yy - least) > xy * xy && determinant > least_determinant;
            const float inverse[3] = {{yy / determinant, -xy / determinant, xx / determinant}};
            float last_u = 0, last_v = 0;
            int remaining = is_usable ? iterations : 0;
            while (remaining > 0 && is_near_frame(u, v, SIDE, after_left, after_top, after_right, after_bottom)) {{
                {MISMATCH}
                const float step_u = inverse[0] * in_x + inverse[1] * in_y;
                const float step_v = inverse[1] * in_x + inverse[2] * in_y;
                const float both_u = step_u + last_u, both_v = step_v + last_v;
                const bool is_small = step_u * step_u + step_v * step_v <= epsilon * epsilon;
                const bool undoes = !is_small && both_u * both_u + both_v * both_v <= epsilon * epsilon;
                u += undoes ? step_u / 2 : step_u, v += undoes ? step_v / 2 : step_v;
                last_u = step_u, last_v = step_v;
                remaining = is_small || undoes ? 0 : remaining - 1;
            }}
            if (LOCAL_X == 0 && is_usable && remaining == 0)
                guesses[2 * index] = as_int(u / scale), guesses[2 * index + 1] = as_int(v / scale);
            else if (LOCAL_X == 0 && is_largest)
                guesses[2 * index] = 0x7fc00000;
        }}"
    );
    gpu.grid([16 * capacity.min(MAX_BLOCKS) as u32, 1], [16, 1], code).function(IS_NEAR).function(HELPERS)
}
