use crate::harness::*;

pub const RECIPES: &[Recipe] = &[canny, fast, harris, non_max, hough];

/// Mostly what another node made. Otherwise shapes under a little noise, whose edges are long, winding and faint.
fn subject(scene: &mut Scene) -> Image {
    let input = scene.input(&[U8]);
    if scene.choose(&[true, true, false]) {
        return input;
    }
    let rng = scene.vary();
    let (period, noise) = (f64::from(rng.u8(2..20)), rng.i64(1..12));
    let picture = Picture::of_pixels(input.width, input.height, U8, |x, y| {
        let wave = (f64::from(x) / period).sin() + (f64::from(y) / period + f64::from(x) / 50.0).cos();
        i64::from(wave > 0.3) * i64::from(10 + (x + 3 * y) % 200) + rng.i64(0..noise)
    });
    scene.given(picture)
}

/// The Sobel gradients in x and in y.
fn gradients(input: &Picture, side: i32, border: Border) -> [Picture; 2] {
    let (smooth, derive): (&[i64], &[i64]) = match side {
        3 => (&[1, 2, 1], &[-1, 0, 1]),
        5 => (&[1, 4, 6, 4, 1], &[-1, -2, 0, 2, 1]),
        _ => (&[1, 6, 15, 20, 15, 6, 1], &[-1, -4, -5, 0, 5, 4, 1]),
    };
    [(derive, smooth), (smooth, derive)].map(|(across, down)| {
        input.windowed((side as u32 / 2, side as u32 / 2), border, S32, |at| {
            let row = |dy| (-side / 2..).zip(across).map(|(dx, weight)| weight * at(dx, dy)).sum::<i64>();
            (-side / 2..).zip(down).map(|(dy, weight)| weight * row(dy)).sum()
        })
    })
}

fn canny(scene: &mut Scene) {
    let (input, side, kind) = (subject(scene), scene.choose(&[3, 3, 5, 7]), scene.choose(&[U8, S16]));
    let most = if kind == U8 { 255 } else { [900, 9000, i16::MAX][side as usize / 2 - 1] };
    let limits = [most / 3, most].map(|most| scene.vary().i16(if kind == U8 { 0 } else { -20 }..=most));
    find_edges(scene, input, side, kind, limits);
}

/// `kind` is the format of the limits.
fn find_edges(scene: &mut Scene, input: Image, side: i32, kind: Format, limits: [i16; 2]) {
    let (border, format, norm) = (scene.border(), scene.choose(&[U8, U1]), scene.choose(vx_norm_type_e::ALL));
    let range = VX_THRESHOLD_TYPE_RANGE.raw();
    let threshold = scene.object(|context| vxCreateThresholdForImage(context, range, kind.code(), U8.code()));
    let [mut lower, mut upper] = limits.map(|limit| bytemuck::cast([limit, 0, 0, 0, 0, 0, 0, 0]));
    ok(unsafe { vxCopyThresholdRange(threshold, &mut lower, &mut upper, WRITE, HOST) });

    let length = |[x, y]: [i64; 2]| match (norm, side) {
        (VX_NORM_L1, _) => x.abs() + y.abs(),
        (VX_NORM_L2, 7) => ((x as f32 * x as f32 + y as f32 * y as f32).to_bits() >> 2).into(),
        (VX_NORM_L2, _) => x * x + y * y,
    };
    let [lower, upper] = limits.map(|limit| length([limit.max(0).into(), 0]));
    let [dx, dy] = gradients(&input, side, border);
    let lengths = Picture::pointwise([&dx, &dy], S32, length);
    let beyond = if border == Border::Undefined { border } else { Border::Constant(0) };
    let mut edges = lengths.windowed((1, 1), beyond, format, |_| 0);
    let is_ridge = |x, y, length: i64| {
        let (gx, gy, at) =
            (dx.at(x, y), dy.at(x, y), |right, down| lengths.at_or(x + right, y + down, beyond));
        let (sum, turn) = (gx.abs() + gy.abs(), (gx * gy).signum() as i32);
        match () {
            () if sum * sum < 2 * gx * gx => length > at(-1, 0) && length >= at(1, 0),
            () if sum * sum < 2 * gy * gy => length > at(0, -1) && length >= at(0, 1),
            () => length > at(-turn, -1) && length > at(turn, 1),
        }
    };
    let places = edges.valid_pixels().map(|(x, y, _)| (x as i32, y as i32));
    let (mut front, weak): (Vec<_>, Vec<_>) = places
        .filter(|&(x, y)| lengths.at(x, y) > lower && is_ridge(x, y, lengths.at(x, y)))
        .partition(|&(x, y)| lengths.at(x, y) > upper);
    let mut weak = std::collections::HashSet::<_>::from_iter(weak);
    while let Some((x, y)) = front.pop() {
        edges.planes[0][(y * input.width as i32 + x) as usize] = if format == U1 { 1 } else { 255 };
        front.extend((0..9).filter_map(|i| weak.take(&(x + i % 3 - 1, y + i / 3 - 1))));
    }
    let output = scene.output(edges);
    scene.node(border, |graph| {
        vxCannyEdgeDetectorNode(graph, input.handle, threshold, side, norm.raw(), output)
    });
}

/// Faint walls of a random maze, a few of whose pixels are bright.
#[test]
fn edges_are_followed_however_far_they_wind() {
    for seed in 0..4 {
        check_graph_with_gpu_cases(seed, 4, &|scene| {
            scene.keeps_outputs = true;
            let (cell, rng) = (scene.choose(&[1, 3, 5]), scene.vary());
            let walls = Picture::of_pixels(400, 200, U8, |_, _| 20 * i64::from(rng.bool()));
            let shade = |x, y| if rng.u32(..20_000) == 0 { 255 } else { walls.at(x / cell, y / cell) };
            let maze = Picture::of_pixels(walls.width, walls.height, U8, shade);
            let input = scene.given(maze);
            find_edges(scene, input, 3, U8, [10, 200]);
        });
    }
}

/// Noise of full contrast has steep gradients just either side of each angle at which the directions part.
#[test]
fn steep_gradients_get_their_exact_directions() {
    for seed in 0..4 {
        check_graph_with_gpu_cases(seed, 4, &|scene| {
            scene.keeps_outputs = true;
            let rng = scene.vary();
            let noise = Picture::of_pixels(400, 200, U8, |_, _| [0, 255, rng.i64(0..256)][rng.usize(..3)]);
            let input = scene.given(noise);
            find_edges(scene, input, 3, U8, [10, 10]);
        });
    }
}

#[test]
fn corners_of_very_long_rows_are_listed_in_order() {
    check_graph(0, &|scene| {
        let input = scene.fresh((9000, 9), U8);
        list_fast_corners(scene, input, 1.0, 50_000);
    });
}

/// `at` gives nothing for a pixel that is to be ignored.
fn is_peak(radius: i32, at: impl Fn(i32, i32) -> Option<i64>) -> bool {
    let mut window = (-radius..=radius).flat_map(|dy| (-radius..=radius).map(move |dx| (dy, dx)));
    window.all(|(dy, dx)| if (dy, dx) > (0, 0) { at(0, 0) > at(dx, dy) } else { at(0, 0) >= at(dx, dy) })
}

fn corners(scores: &Picture, only_peaks: bool, strength: impl Fn(i64) -> f32) -> Vec<vx_keypoint_t> {
    let pixels = scores.valid_pixels().map(|(x, y, score)| (x as i32, y as i32, score));
    let stands_out = |x, y| is_peak(1, |dx, dy| Some(scores.at_or(x + dx, y + dy, Border::Constant(0))));
    pixels
        .filter(|&(x, y, score)| score > 0 && (!only_peaks || stands_out(x, y)))
        .map(|(x, y, score)| vx_keypoint_t {
            x,
            y,
            strength: strength(score),
            tracking_status: 1,
            ..Default::default()
        })
        .collect()
}

const CAPACITIES: &[usize] = &[1, 7, 100, 50_000];

/// An array that must hold the first of these, and perhaps a scalar that must count them all.
fn listing(scene: &mut Scene, capacity: usize, expected: Vec<vx_keypoint_t>) -> (vx_array, vx_scalar) {
    let array = scene.object(|context| vxCreateArray(context, VX_TYPE_KEYPOINT.raw(), capacity));
    let count = scene.choose(&[true, false]).then(|| scene.scalar(VX_TYPE_SIZE, 77usize));
    scene.observe(move || {
        let actual = read_array::<vx_keypoint_t>(array);
        assert_eq!(actual, expected[..expected.len().min(capacity)]);
        count.inspect(|&count| assert_eq!(read_scalar::<usize>(count), expected.len()));
        actual
    });
    (array, count.unwrap_or_default())
}

fn fast(scene: &mut Scene) {
    let (input, limit, capacity) =
        (subject(scene), scene.vary().f32().powi(3) * 255.9, scene.choose(CAPACITIES));
    list_fast_corners(scene, input, limit, capacity);
}

fn list_fast_corners(scene: &mut Scene, input: Image, limit: f32, capacity: usize) {
    const ACROSS: [i32; 16] = [0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1];
    let (border, only_peaks) = (scene.border(), scene.choose(&[true, false]));
    let contrasts = input.windowed((3, 3), border, U8, |at| {
        let circle: [_; 16] = std::array::from_fn(|i| at(ACROSS[i], ACROSS[(i + 4) % 16]) - at(0, 0));
        let arc = |start: usize, sign: i64| (start..start + 9).map(|i| sign * circle[i % 16]).min();
        let arcs = (0..16).flat_map(|start| [arc(start, 1), arc(start, -1)]).flatten();
        arcs.max().filter(|&contrast| contrast > limit as i64).unwrap_or(0)
    });
    let threshold = scene.scalar(VX_TYPE_FLOAT32, limit);
    let found = corners(&contrasts, only_peaks, |contrast| contrast as f32 - 1.0);
    let (array, count) = listing(scene, capacity, found);
    scene.node(border, |graph| {
        vxFastCornersNode(graph, input.handle, threshold, only_peaks.into(), array, count)
    });
}

fn harris(scene: &mut Scene) {
    let (input, border) = (subject(scene), scene.border());
    let [side, block] = [(); 2].map(|()| scene.choose(&[3, 5, 7]));
    let rng = scene.vary();
    let settings = [
        [-1.0, 0.0, 1e-8, 1e-4][rng.usize(..4)],
        [0.0, 2.1, 3.0, 5.0, 30.0, 100.0, f32::MAX][rng.usize(..7)],
        rng.f32() * 0.2,
    ];
    let [limit, least_distance, k] = settings;
    let [dx, dy] = gradients(&input, side, border);
    let beyond = border.constant().map_or(border, |_| Border::Constant(0));
    let products = [(&dx, &dx), (&dx, &dy), (&dy, &dy)].map(|(a, b)| {
        let product = Picture::pointwise([a, b], U32, |[a, b]| (a as f32 * b as f32).to_bits().into());
        product.windowed((block as u32 / 2, block as u32 / 2), beyond, U32, |at| {
            let column = |x| (-block / 2..=block / 2).map(|y| f32::from_bits(at(x, y) as u32)).sum::<f32>();
            (-block / 2..=block / 2).map(column).sum::<f32>().to_bits().into()
        })
    });
    let scale = (1.0 / f64::from((255 * block) << (side - 1)).powi(4)) as f32;
    let responses = Picture::pointwise(products.each_ref(), U32, |sums| {
        let [xx, xy, yy] = sums.map(|bits| f32::from_bits(bits as u32));
        let response = (xx * yy - xy * xy - (xx + yy) * (xx + yy) * k) * scale;
        if response > limit.max(0.0) { response.to_bits().into() } else { 0 }
    });
    let (mut peaks, mut kept) = (corners(&responses, true, |bits| f32::from_bits(bits as u32)), Vec::new());
    peaks.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    for peak in peaks {
        let square = |other: &vx_keypoint_t| f64::from((peak.x - other.x).pow(2) + (peak.y - other.y).pow(2));
        if kept.iter().all(|other| square(other) >= f64::from(least_distance).powi(2)) {
            kept.push(peak);
        }
    }
    let [threshold, distance, k] = settings.map(|value| scene.scalar(VX_TYPE_FLOAT32, value));
    let capacity = scene.choose(CAPACITIES);
    let (array, count) = listing(scene, capacity, kept);
    scene.node(border, |graph| {
        vxHarrisCornersNode(graph, input.handle, threshold, distance, k, side, block, array, count)
    });
}

fn non_max(scene: &mut Scene) {
    let (input, border) = (scene.input(&[U8, S16]), scene.border());
    let radius = scene.choose(&[0, 1, 1, 1, 2, 3, 6]).min((input.width.min(input.height) - 1) / 2);
    let mask =
        scene.choose(&[true, false]).then(|| scene.input_sized((input.width, input.height), &[U8, U1]));
    let lowest = if input.format == U8 { 0 } else { i16::MIN.into() };
    const MASKED: i64 = 1 << 20;
    let marked = Picture::pointwise([&input, mask.as_ref().unwrap_or(&input)], S32, |[pixel, bit]| {
        if mask.is_some() && bit != 0 { pixel + 2 * MASKED } else { pixel }
    });
    let output = scene.output(marked.windowed((radius, radius), border, input.format, |at| {
        let is_kept = at(0, 0) > MASKED
            || is_peak(radius as i32, |dx, dy| Some(at(dx, dy)).filter(|&pixel| pixel < MASKED));
        if is_kept { at(0, 0) } else { lowest }
    }));
    let mask = mask.map(|mask| mask.handle).unwrap_or_default();
    scene.node(border, |graph| {
        vxNonMaxSuppressionNode(graph, input.handle, mask, 2 * radius as i32 + 1, output)
    });
}

/// Which segments are found is the library's choice, so this holds them only to the rules, and to each other.
fn hough(scene: &mut Scene) {
    let input = scene.input(&[U8, U1]);
    let settings = vx_hough_lines_p_t {
        rho: scene.choose(&[0.5, 1.0, 3.0]),
        theta: scene.choose(&[0.03, 0.4, 9.0]),
        threshold: scene.choose(&[0, 5, 30]),
        line_length: scene.choose(&[0, 10]),
        line_gap: scene.choose(&[0, 3, i32::MAX]),
        theta_max: scene.choose(&[0.0, 1.0, 100.0]),
        theta_min: scene.choose(&[0.0, -0.5]),
    };
    let capacity = scene.choose(&[3, 50_000]);
    let array = scene.object(|context| vxCreateArray(context, VX_TYPE_LINE_2D.raw(), capacity));
    let (count, image) = (scene.scalar(VX_TYPE_SIZE, 77usize), input.clone());
    scene.observe(move || {
        let lines = read_array::<vx_line2d_t>(array);
        assert_eq!(lines.len(), read_scalar::<usize>(count).min(capacity));
        let points: Vec<_> =
            image.valid_pixels().filter(|pixel| pixel.2 != 0).map(|(x, y, _)| (y, x)).collect();
        let is_point = |x: f32, y: f32| points.binary_search(&(y as u32, x as u32)).is_ok();
        for &line @ vx_line2d_t { start_x, start_y, end_x, end_y } in &lines {
            assert!(start_x <= end_x && is_point(start_x, start_y) && is_point(end_x, end_y), "{line:?}");
            assert!((end_x - start_x).hypot(end_y - start_y) >= settings.line_length as f32, "{line:?}");
        }
        lines
    });
    scene.node(Border::Undefined, |graph| unsafe {
        vxHoughLinesPNode(graph, input.handle, &settings, array, count)
    });
}
