//! Warping on a GPU, with the arithmetic of [`locate`](super::locate) and [`sampler`](super::sampler).
//!
//! A block makes a tile of 128×16 pixels. Threads that load together sample 16 adjacent pixels of a few rows, which
//! lie in few cache lines at any angle. The tile then goes through shared memory, so that the stores are wide.

use super::bordered;
use super::warp::Mapping;
use crate::kernels::prelude::*;

/// Fractions and shares have 15 bits.
const BLEND: &str =
    "FUNCTION int weigh_two(int a, int b, int share) { return a * (32768 - share) + b * share; }
// The result has six bits of fraction.
FUNCTION int blend_four(int a, int b, int c, int d, int across, int down) {
    const int upper = (weigh_two(a, b, across) + 256) >> 9, lower = (weigh_two(c, d, across) + 256) >> 9;
    return (weigh_two(upper, lower, down) + 0x4000) >> 15;
}";

/// How the position `u`, `v` becomes a `sample`.
struct Method {
    /// Added to every position.
    shift: &'static str,
    /// For one that is at least at the area's first pixel, and before its last.
    inside: &'static str,
    /// For any, given the nearest place in the area.
    anywhere: &'static str,
    /// What a constant border then does.
    fade: &'static str,
    /// The sample as a pixel.
    pixel: &'static str,
}

const NEAREST: Method = Method {
    shift: " + 0.5f",
    inside: "const int sample = origin[(int)v * src_stride + (int)u];",
    anywhere: "int sample = src_at((int)near_u, (int)near_v);",
    fade: "if (!(u >= near_u && u - near_u < 1 && v >= near_v && v - near_v < 1)) sample = outside;",
    pixel: "sample",
};

const BILINEAR: Method = Method {
    shift: "",
    inside: "const int fine_u = (int)(u * 32768), fine_v = (int)(v * 32768);
        GLOBAL const uchar *upper = origin + ((fine_v >> 15) * src_stride + (fine_u >> 15));
        GLOBAL const uchar *lower = upper + src_stride;
        const int sample = blend_four(upper[0], upper[1], lower[0], lower[1], fine_u & 32767, fine_v & 32767);",
    anywhere: "const int left = (int)near_u, right = min(left + 1, (int)last_u);
        const int top = (int)near_v, bottom = min(top + 1, (int)last_v);
        int sample = blend_four(src_at(left, top), src_at(right, top), src_at(left, bottom), src_at(right, bottom),
            (int)((near_u - left) * 32768), (int)((near_v - top) * 32768));",
    fade: "const float share = fmax(1 - fabs(u - near_u), 0.0f) * fmax(1 - fabs(v - near_v), 0.0f);
        sample += mul_round(sample - 64 * outside, (int)((share - 1) * 32768));",
    pixel: "(sample + 32) >> 6",
};

pub fn warp(gpu: &mut Lowering, mapping: Mapping, is_bilinear: bool, border: Border) {
    let Method { shift, inside, anywhere, fade, pixel } = if is_bilinear { BILINEAR } else { NEAREST };
    let fade = if border.constant().is_some() { fade } else { "" };
    let line = |index: usize, count: usize| {
        format!(
            "(column * matrix[{index}] + (matrix[{count} + {index}] * y + matrix[2 * {count} + {index}]))"
        )
    };
    let column = "const float column = (float)(start + LOCAL_X) + 16 * i;";
    let position = match mapping {
        Mapping::Affine => format!("{column}\nconst float u = {}, v = {};", line(0, 2), line(1, 2)),
        Mapping::Perspective => format!(
            "{column}\nconst float scale = 1 / {}, u = {} * scale, v = {} * scale;",
            line(2, 3),
            line(0, 3),
            line(1, 3)
        ),
        Mapping::Table => {
            "GLOBAL const uint2 *pairs = (GLOBAL const uint2 *)places_row(min(y, dst_height - 1));
            const uint2 pair = pairs[min(start + LOCAL_X + 16 * i, dst_width - 1)];
            const float u = as_float(pair.x), v = as_float(pair.y);"
                .into()
        }
    };
    // The tile's rows are padded to start in different banks. From 65536 on, a position with its fraction is no `int`.
    let code = format!(
        "SHARED uint2 tile[16][18];
        LOCAL uchar *made = (LOCAL uchar *)tile[LOCAL_Y];
        GLOBAL const uchar *origin = src_row(0);
        const int start = 128 * GROUP_X;
        float us[8], vs[8];
        bool are_inside = true;
        UNROLL for (int i = 0; i < 8; i++) {{
            {position}
            us[i] = u{shift};
            vs[i] = v{shift};
            are_inside &= (us[i] >= first_u) & (us[i] < fmin(last_u, 65536.0f));
            are_inside &= (vs[i] >= first_v) & (vs[i] < fmin(last_v, 65536.0f));
        }}
        if (are_inside) UNROLL for (int i = 0; i < 8; i++) {{
            const float u = us[i], v = vs[i];
            {inside}
            made[LOCAL_X + 16 * i] = {pixel};
        }} else UNROLL for (int i = 0; i < 8; i++) {{
            const float u = us[i], v = vs[i];
            const float near_u = fmin(fmax(u, first_u), last_u), near_v = fmin(fmax(v, first_v), last_v);
            {anywhere}
            {fade}
            made[LOCAL_X + 16 * i] = {pixel};
        }}
        BARRIER();
        if (y < dst_height) {{
            if (8 * x + 8 <= dst_width) ((GLOBAL uint2 *)dst_row(y))[x] = tile[LOCAL_Y][LOCAL_X];
            else for (int i = 8 * x; i < dst_width; i++) dst_row(y)[i] = made[i - start];
        }}"
    );

    let (input, output) = (gpu.input(0).desc, gpu.output(0));
    let shader = gpu.grid([output.width.div_ceil(8), output.height], [16, 16], code).function(BLEND);
    shader.constant("outside", (border.constant().unwrap_or(0) as u8).into());
    shader.uniforms("float first_u, first_v, last_u, last_v", move |inputs| {
        let area = bordered(inputs.valid(0), &input, border);
        Ok([area.start_x, area.start_y, area.end_x - 1, area.end_y - 1].map(|edge| (edge as f32).to_bits()))
    });
    match mapping {
        Mapping::Table => shader.bind(&["src", "places"], &["dst"]),
        _ => shader.bind(&["src"], &["dst"]).uniforms("float matrix[9]", |inputs| {
            Ok(std::array::from_fn::<_, 9, _>(|index| inputs.items(1).get(index).copied().unwrap_or(0)))
        }),
    };
}
