use openvx::abi::compatibility::accumulate::*;

use crate::harness::*;

pub const RECIPES: &[Recipe] = &[
    not,
    uniform,
    add_or_subtract,
    abs_diff,
    multiply,
    weighted_average,
    table_lookup,
    threshold,
    convert_depth,
    magnitude,
    phase,
    accumulate,
];

type Binary = extern "C" fn(vx_graph, vx_image, vx_image, vx_image) -> vx_node;
type WithPolicy = extern "C" fn(vx_graph, vx_image, vx_image, vx_enum, vx_image) -> vx_node;

/// Saturates if the policy says so. A picture wraps by itself.
fn limit(value: i64, format: Format, policy: vx_convert_policy_e) -> i64 {
    match (policy, format) {
        (VX_CONVERT_POLICY_WRAP, _) => value,
        (_, U8) => value.clamp(0, 255),
        _ => value.clamp(-32768, 32767),
    }
}

/// Two inputs of one size and format.
fn alike(scene: &mut Scene, formats: &[Format]) -> [Image; 2] {
    let a = scene.input(formats);
    let b = match scene.choose(&[true, false]) {
        true => scene.fresh((a.width, a.height), a.format),
        false => scene.input_sized((a.width, a.height), &[a.format]),
    };
    [a, b]
}

/// Two inputs of U8 or S16, and a format for their result.
fn mixed(scene: &mut Scene) -> ([Image; 2], Format) {
    let (a, format) = (scene.input(&[U8, U8, S16]), scene.choose(&[U8, U8, S16]));
    let b = scene.input_sized((a.width, a.height), &[format]);
    let b = if a.handle == b.handle { scene.fresh((a.width, a.height), format) } else { b };
    let format = if (a.format, b.format) == (U8, U8) { scene.choose(&[U8, U8, S16]) } else { S16 };
    ([a, b], format)
}

fn not(scene: &mut Scene) {
    let input = scene.input(&[U8, U1]);
    let output = scene.output(Picture::pointwise([&input], input.format, |[pixel]| !pixel));
    scene.node(Border::Undefined, |graph| vxNotNode(graph, input.handle, output));
}

fn uniform(scene: &mut Scene) {
    let (node, other, f) = scene.choose(&[
        (vxAndNode as Binary, U1, (|a, b| a & b) as fn(i64, i64) -> i64),
        (vxOrNode, U1, |a, b| a | b),
        (vxXorNode, U1, |a, b| a ^ b),
        (vxMinNode, S16, i64::min),
        (vxMaxNode, S16, i64::max),
    ]);
    let [a, b] = alike(scene, &[U8, other]);
    let output = scene.output(Picture::pointwise([&a, &b], a.format, |[a, b]| f(a, b)));
    scene.node(Border::Undefined, |graph| node(graph, a.handle, b.handle, output));
}

fn add_or_subtract(scene: &mut Scene) {
    let (node, sign) = scene.choose(&[(vxAddNode as WithPolicy, 1), (vxSubtractNode, -1)]);
    let (([a, b], format), policy) = (mixed(scene), scene.choose(vx_convert_policy_e::ALL));
    let output =
        scene.output(Picture::pointwise([&a, &b], format, |[a, b]| limit(a + sign * b, format, policy)));
    scene.node(Border::Undefined, |graph| node(graph, a.handle, b.handle, policy.raw(), output));
}

fn abs_diff(scene: &mut Scene) {
    let ([a, b], format) = mixed(scene);
    let output = scene.output(Picture::pointwise([&a, &b], format, |[a, b]| (a - b).abs().min(32767)));
    scene.node(Border::Undefined, |graph| vxAbsDiffNode(graph, a.handle, b.handle, output));
}

/// A scale of each of the kinds that have a path of their own.
pub fn some_scale(scene: &mut Scene) -> f32 {
    let rng = scene.vary();
    let [shift, long_shift] = [1..=16, 0..=32].map(|powers| 0.5f32.powi(rng.i32(powers)));
    let any_size = rng.f32() * 2f32.powi(rng.i32(-16..=18));
    [1.0, 1.0 / 255.0, shift, long_shift, rng.f32() / 64.0, any_size, 2.5, 1.5, 0.0][rng.usize(..9)]
}

pub fn scaled(product: i64, scale: f64, rounding: vx_round_policy_e) -> i64 {
    let exact = product as f64 * scale;
    (if rounding == VX_ROUND_POLICY_TO_ZERO { exact } else { exact.round_ties_even() }) as i64
}

fn multiply_images(scene: &mut Scene, [a, b]: [Image; 2], format: Format, scale: f32) {
    let (policy, rounding) = (scene.choose(vx_convert_policy_e::ALL), scene.choose(vx_round_policy_e::ALL));
    let product = |[a, b]: [i64; 2]| limit(scaled(a * b, scale.into(), rounding), format, policy);
    let output = scene.output(Picture::pointwise([&a, &b], format, product));
    let scale = scene.scalar(VX_TYPE_FLOAT32, scale);
    scene.node(Border::Undefined, |graph| {
        vxMultiplyNode(graph, a.handle, b.handle, scale, policy.raw(), rounding.raw(), output)
    });
}

fn multiply(scene: &mut Scene) {
    let ((inputs, format), scale) = (mixed(scene), some_scale(scene));
    multiply_images(scene, inputs, format, scale);
}

#[test]
fn every_product_of_bytes_is_scaled_exactly() {
    for seed in 0..8 {
        check_graph_with_gpu_cases(seed, 4, &|scene| {
            scene.keeps_outputs = true;
            let inputs =
                [0, 1].map(|axis| scene.given(Picture::of_pixels(256, 256, U8, |x, y| [x, y][axis].into())));
            for scale in [1.0 / 255.0, some_scale(scene)] {
                multiply_images(scene, inputs.clone(), U8, scale);
            }
        });
    }
}

fn some_alpha(scene: &mut Scene) -> f32 {
    let rng = scene.vary();
    [0.0, 1.0, 0.5, rng.f32(), rng.f32(), rng.f32()][rng.usize(..6)]
}

fn weighted(alpha: f32, [a, b]: [i64; 2]) -> i64 {
    ((1.0 - alpha) * b as f32 + alpha * a as f32) as i64
}

fn weighted_average(scene: &mut Scene) {
    let ([a, b], alpha) = (alike(scene, &[U8]), some_alpha(scene));
    let output = scene.output(Picture::pointwise([&a, &b], U8, |pixels| weighted(alpha, pixels)));
    let alpha = scene.scalar(VX_TYPE_FLOAT32, alpha);
    scene.node(Border::Undefined, |graph| vxWeightedAverageNode(graph, a.handle, alpha, b.handle, output));
}

/// A table of random entries, and the function that it stands for.
pub fn some_table(scene: &mut Scene, item: vx_type_e) -> (vx_lut, impl Fn(i64) -> i64 + use<>) {
    let is_signed = item == VX_TYPE_INT16;
    let count = scene.choose(if is_signed { &[65536, 65535, 1001, 2, 1] } else { &[256, 256, 256, 100, 1] });
    let table = scene.object(|context| vxCreateLUT(context, item.raw(), count));
    let mut words: Vec<i16> = (0..count).map(|_| scene.vary().i16(..)).collect();
    ok(unsafe { vxCopyLUT(table, words.as_mut_ptr().cast(), WRITE, HOST) });
    let entry = move |value: i64| match is_signed {
        true => words[(value + count as i64 / 2).clamp(0, count as i64 - 1) as usize].into(),
        false => bytemuck::cast_slice::<_, u8>(&words)[(value as usize).min(count - 1)].into(),
    };
    (table, entry)
}

fn table_lookup(scene: &mut Scene) {
    let input = scene.input(&[U8, S16]);
    let (table, entry) = some_table(scene, if input.format == U8 { VX_TYPE_UINT8 } else { VX_TYPE_INT16 });
    let output = scene.output(Picture::pointwise([&input], input.format, |[pixel]| entry(pixel)));
    scene.node(Border::Undefined, |graph| vxTableLookupNode(graph, input.handle, table, output));
}

fn threshold(scene: &mut Scene) {
    let (input, format) = (scene.input(&[U8, S16]), scene.choose(&[U8, U1]));
    let kind = scene.choose(vx_threshold_type_e::ALL);
    let threshold = scene
        .object(|context| vxCreateThresholdForImage(context, kind.raw(), input.format.code(), format.code()));
    let (rng, ends) = (scene.vary(), [i64::MIN, i64::MAX]);
    let [lower, upper] = ends.map(|end| match rng.u8(..5) {
        0 => limit(end, input.format, VX_CONVERT_POLICY_SATURATE),
        _ => input.planes[0][rng.usize(..input.planes[0].len())],
    });
    let [on_true, on_false] = [(); 2].map(|()| rng.i64(0..if format == U1 { 2 } else { 256 }));
    let mut values: [vx_pixel_value_t; 4] =
        [lower, upper, on_true, on_false].map(|value| bytemuck::cast([value, 0]));
    let [first, second, third, fourth] = values.each_mut();
    ok(match kind {
        VX_THRESHOLD_TYPE_BINARY => unsafe { vxCopyThresholdValue(threshold, first, WRITE, HOST) },
        VX_THRESHOLD_TYPE_RANGE => unsafe { vxCopyThresholdRange(threshold, first, second, WRITE, HOST) },
    });
    ok(unsafe { vxCopyThresholdOutput(threshold, third, fourth, WRITE, HOST) });

    let output = scene.output(Picture::pointwise([&input], format, |[pixel]| {
        let passes =
            if kind == VX_THRESHOLD_TYPE_BINARY { pixel > lower } else { (lower..=upper).contains(&pixel) };
        if passes { on_true } else { on_false }
    }));
    scene.node(Border::Undefined, |graph| vxThresholdNode(graph, input.handle, threshold, output));
}

fn convert_depth(scene: &mut Scene) {
    let (input, policy) = (scene.input(&[U8, S16, U1]), scene.choose(vx_convert_policy_e::ALL));
    let others: Vec<_> = [U8, S16, U1].into_iter().filter(|&format| format != input.format).collect();
    let (format, rng) = (scene.choose(&others), scene.vary());
    let shift = if rng.u8(..4) == 0 { [i32::MIN, -1, 8, 40][rng.usize(..4)] } else { rng.i32(0..8) };
    let output = scene.output(Picture::pointwise([&input], format, |[pixel]| match (input.format, format) {
        (U1, _) | (_, U1) => -i64::from(pixel != 0),
        (U8, _) => pixel << shift.clamp(0, 15),
        _ => limit(pixel >> shift.clamp(0, 15), U8, policy),
    }));
    let shift = scene.scalar(VX_TYPE_INT32, shift);
    scene.node(Border::Undefined, |graph| {
        vxConvertDepthNode(graph, input.handle, output, policy.raw(), shift)
    });
}

fn magnitude(scene: &mut Scene) {
    let [x, y] = alike(scene, &[S16]);
    let length = |[x, y]: [i64; 2]| (((x * x + y * y) as f64).sqrt() + 0.5).min(32767.0) as i64;
    let output = scene.output(Picture::pointwise([&x, &y], S16, length));
    scene.node(Border::Undefined, |graph| vxMagnitudeNode(graph, x.handle, y.handle, output));
}

fn phase(scene: &mut Scene) {
    let [x, y] = alike(scene, &[S16]);
    let thousandths =
        |[x, y]: [i64; 2]| ((y as f64).atan2(x as f64) * 128_000.0 / std::f64::consts::PI) as i64;
    let expected = Picture { format: U8, ..Picture::pointwise([&x, &y], S32, thousandths) };
    let output = scene.output_within(expected, |expected, actual| {
        (actual * 1000 - expected + 520).rem_euclid(256_000) <= 2 * 520
    });
    scene.node(Border::Undefined, |graph| vxPhaseNode(graph, x.handle, y.handle, output));
}

fn accumulate(scene: &mut Scene) {
    let (input, kind) = (scene.input(&[U8]), scene.choose(&[0, 1, 2]));
    let (alpha, shift) = (some_alpha(scene), scene.vary().u32(..16));
    let format = if kind == 1 { U8 } else { S16 };
    let before = Picture::of_pixels(input.width, input.height, format, |_, _| scene.vary().i64(..));
    let sums = scene.object(|context| vxCreateImage(context, input.width, input.height, format.code()));
    before.upload(sums);
    let after = Picture::pointwise([&input, &before], format, |[pixel, sum]| match kind {
        0 => (sum + pixel).min(32767),
        1 => weighted(alpha, [pixel, sum]),
        _ => (sum + ((pixel * pixel) >> shift)).min(32767),
    });
    scene.output_in(sums, after, |expected, actual| expected == actual);
    let (alpha, shift) = (scene.scalar(VX_TYPE_FLOAT32, alpha), scene.scalar(VX_TYPE_UINT32, shift));
    scene.node(Border::Undefined, |graph| match kind {
        0 => vxAccumulateImageNode(graph, input.handle, sums),
        1 => vxAccumulateWeightedImageNode(graph, input.handle, alpha, sums),
        _ => vxAccumulateSquareImageNode(graph, input.handle, shift, sums),
    });
}
