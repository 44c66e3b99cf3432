use super::geometry::{nearest, valid_region};
use crate::harness::*;

pub const RECIPES: &[Recipe] = &[half_scale, gaussian_pyramid, laplacian_pyramid, reconstruct];

const FIVE: &[i64] = &[1, 4, 6, 4, 1];

fn halved(picture: &Picture) -> (u32, u32) {
    (picture.width.div_ceil(2), picture.height.div_ceil(2))
}

fn weighted_sum(weights: &[i64], at: impl Fn(i32, i32) -> i64) -> i64 {
    let taps = || (-(weights.len() as i32 / 2)..).zip(weights);
    taps()
        .flat_map(|(dy, a)| taps().map(move |(dx, b)| (dx, dy, a * b)))
        .map(|(dx, dy, weight)| weight * at(dx, dy))
        .sum()
}

fn shrunk(input: &Picture, size: (u32, u32), weights: &[i64], border: Border) -> Picture {
    let kept = |axis: usize, index: i32| match size == halved(input) {
        true => 2 * index,
        false => nearest(index, [input.width, input.height][axis], [size.0, size.1][axis]),
    };
    let picture = Picture::of_pixels(size.0, size.1, input.format, |x, y| {
        let sum = weighted_sum(weights, |dx, dy| input.at_or(kept(0, x) + dx, kept(1, y) + dy, border));
        let total = weighted_sum(weights, |_, _| 1);
        if input.format == U1 { i64::from(2 * sum > total) } else { sum.div_euclid(total) }
    });
    let reach = if border == Border::Undefined { weights.len() as i32 / 2 } else { 0 };
    let valid =
        valid_region(input, size, |axis, index| kept(axis, index) - reach..kept(axis, index) + reach + 1);
    Picture { valid, ..picture }
}

/// `fine + sign * UpSample(coarse)`, saturated.
fn with_enlarged(fine: &Picture, sign: i64, coarse: &Picture, format: Format) -> Picture {
    let spread =
        |x: i32, y: i32| if (x | y) & 1 == 0 { coarse.at_or(x / 2, y / 2, Border::Replicate) } else { 0 };
    let picture = Picture::of_pixels(fine.width, fine.height, format, |x, y| {
        let sum = fine.at(x, y) + sign * 4 * (weighted_sum(FIVE, |dx, dy| spread(x + dx, y + dy)) >> 8);
        if format == U8 { sum.clamp(0, 255) } else { sum.clamp(-32768, 32767) }
    });
    let valid =
        fine.valid.zip(coarse.valid).map(|(fine, coarse)| fine.intersect(&coarse.map(|place| 2 * place)));
    Picture { valid, ..picture }
}

fn half_scale(scene: &mut Scene) {
    let (input, border, weights) =
        (scene.input(&[U8, U8, U1]), scene.border(), scene.choose(&[FIVE, &[1, 2, 1], &[1]]));
    let output = scene.output(shrunk(&input, halved(&input), weights, border));
    scene.node(border, |graph| vxHalfScaleGaussianNode(graph, input.handle, output, weights.len() as i32));
}

fn pyramid(
    scene: &mut Scene,
    count: u32,
    scale: f32,
    (width, height): (u32, u32),
    format: Format,
) -> (vx_pyramid, Vec<vx_image>) {
    let pyramid =
        scene.object(|context| vxCreatePyramid(context, count as usize, scale, width, height, format.code()));
    (pyramid, (0..count).map(|level| scene.object(|_| vxGetPyramidLevel(pyramid, level))).collect())
}

fn size_of_image(image: vx_image) -> (u32, u32) {
    let side = |attribute: vx_image_attribute_e| {
        let mut side = 0u32;
        ok(unsafe { vxQueryImage(image, attribute.raw(), (&raw mut side).cast(), 4) });
        side
    };
    (side(VX_IMAGE_WIDTH), side(VX_IMAGE_HEIGHT))
}

fn gaussian_pyramid(scene: &mut Scene) {
    let (input, border, count) = (scene.input(&[U8]), scene.border(), scene.choose_in(1..=5));
    let scale = scene.choose(&[VX_SCALE_PYRAMID_HALF, VX_SCALE_PYRAMID_HALF, VX_SCALE_PYRAMID_ORB, 0.3]);
    let (handle, levels) = pyramid(scene, count, scale, (input.width, input.height), U8);
    let mut picture = Picture::clone(&input);
    for (index, level) in levels.into_iter().enumerate() {
        if index > 0 {
            picture = shrunk(&picture, size_of_image(level), FIVE, border);
        }
        scene.output_in(level, picture.clone(), |expected, actual| expected == actual);
    }
    scene.node(border, |graph| vxGaussianPyramidNode(graph, input.handle, handle));
}

fn laplacian_pyramid(scene: &mut Scene) {
    let (input, count) = (scene.input(&[U8, S16]), scene.choose_in(1..=4));
    let (handle, levels) = pyramid(scene, count, VX_SCALE_PYRAMID_HALF, (input.width, input.height), S16);
    let mut fine = Picture::clone(&input);
    for level in levels {
        let coarse = shrunk(&fine, halved(&fine), FIVE, Border::Replicate);
        scene.output_in(level, with_enlarged(&fine, -1, &coarse, S16), |expected, actual| expected == actual);
        fine = coarse;
    }
    let (rest, ignored) = (scene.output(fine), scene.choose(&[Border::Replicate, Border::Constant(7)]));
    scene.node(ignored, |graph| vxLaplacianPyramidNode(graph, input.handle, handle, rest));
}

fn reconstruct(scene: &mut Scene) {
    let (size, count) = (scene.some_size(), scene.choose_in(1..=4));
    let (handle, levels) = pyramid(scene, count, VX_SCALE_PYRAMID_HALF, size, S16);
    let most = [40, 300, 32767][scene.vary().usize(..3)];
    let mut fill = |level: vx_image| {
        let (width, height) = size_of_image(level);
        let detail = Picture::of_pixels(width, height, S16, |_, _| scene.vary().i64(-most..=most));
        detail.upload(level);
        detail
    };
    let details: Vec<_> = levels.into_iter().map(&mut fill).collect();
    let rest = scene.input_sized(halved(&details[details.len() - 1]), &[U8, S16]);
    let expected = details.iter().enumerate().rfold(Picture::clone(&rest), |coarse, (level, detail)| {
        with_enlarged(detail, 1, &coarse, if level == 0 { rest.format } else { S16 })
    });
    let output = scene.output(expected);
    scene.node(Border::Replicate, |graph| vxLaplacianReconstructNode(graph, handle, rest.handle, output));
}

fn keypoints(scene: &mut Scene, points: &[vx_keypoint_t]) -> vx_array {
    let array = scene.object(|context| vxCreateArray(context, VX_TYPE_KEYPOINT.raw(), 64));
    ok(vxTruncateArray(array, 0));
    ok(unsafe { vxAddArrayItems(array, points.len(), points.as_ptr().cast(), size_of::<vx_keypoint_t>()) });
    array
}

/// Hills and valleys, flat in the rows from 100 on, moved by `motion`. Only a part is valid, and noise is around it.
fn landscape(scene: &mut Scene, motion: [i32; 2], scale: f32) -> vx_pyramid {
    let valid = vx_rectangle_t { start_x: 6, start_y: 0, end_x: 200, end_y: 170 };
    let picture = Picture::of_pixels(200, 170, U8, |x, y| {
        let (u, v) = (f64::from(x - motion[0]), f64::from(y - motion[1]));
        let height = 50.0 * ((u / 7.0).sin() + (v / 6.0).cos()) + 20.0 * (u / 3.1).cos() * (v / 2.7).sin();
        if x < 6 { scene.vary().i64(..) } else { 128 + i64::from(y < 100) * height as i64 }
    });
    let image = scene.given(Picture { valid: Some(valid), ..picture });
    let (handle, _) = pyramid(scene, 3, scale, (200, 170), U8);
    scene.node(Border::Undefined, |graph| vxGaussianPyramidNode(graph, image.handle, handle));
    handle
}

fn flow(scene: &mut Scene) {
    let (side, scale) =
        (scene.choose(&[8, 9, 15, 16, 17, 33]), scene.choose(&[VX_SCALE_PYRAMID_HALF, VX_SCALE_PYRAMID_ORB]));
    let (termination, is_guided) = (scene.choose(vx_termination_criteria_e::ALL), scene.vary().bool());
    // With estimates, the motion is too great to find without them.
    let offset = i32::from(is_guided) * 25;
    let motion = [scene.vary().i32(-3..=3) + offset, scene.vary().i32(-3..=3)];
    let (old, new) = (landscape(scene, [0, 0], scale), landscape(scene, motion, scale));

    let rng = scene.vary();
    let point = |x, y| vx_keypoint_t {
        x,
        y,
        strength: f32::NAN,
        scale: 2.0,
        orientation: f32::INFINITY,
        tracking_status: 1,
        error: 4.0,
    };
    let mut points: Vec<_> =
        (0..rng.usize(1..50)).map(|_| point(rng.i32(30..140), rng.i32(25..70))).collect();
    let trackable = points.len();
    // Flat, invalid, outside, and lost before.
    points.extend([point(100, 140), point(2, 50), point(200, 50), point(i32::MIN, i32::MAX)]);
    points.push(vx_keypoint_t { tracking_status: 0, ..point(50, 50) });
    let mut estimates: Vec<_> = points.iter().map(|old| point(old.x.saturating_add(offset), old.y)).collect();
    if is_guided {
        points.push(point(50, 50));
        estimates.push(point(i32::MAX, i32::MIN));
    }
    let arrays = [keypoints(scene, &points), keypoints(scene, &estimates), keypoints(scene, &points[..1])];
    let epsilon = [0.01, 0.01, f32::NAN][scene.vary().usize(..3)];
    let settings = [
        scene.scalar(VX_TYPE_FLOAT32, epsilon),
        scene.scalar(VX_TYPE_UINT32, 20u32),
        scene.scalar(VX_TYPE_BOOL, i32::from(is_guided)),
    ];
    scene.observe(move || {
        let found = read_array::<vx_keypoint_t>(arrays[2]);
        assert_eq!(found.len(), points.len());
        for (index, (old, new)) in points.iter().zip(&found).enumerate() {
            let expected = match index < trackable {
                true => point(old.x + motion[0], old.y + motion[1]),
                false => vx_keypoint_t { tracking_status: 0, ..*old },
            };
            assert!(bytemuck::bytes_of(new) == bytemuck::bytes_of(&expected), "{new:?} is not {expected:?}");
        }
        found
    });
    add_flow(scene, [old, new], arrays, termination, settings, side);
}

fn add_flow(
    scene: &mut Scene,
    [old, new]: [vx_pyramid; 2],
    [from, estimates, to]: [vx_array; 3],
    termination: vx_termination_criteria_e,
    [epsilon, iterations, is_guided]: [vx_scalar; 3],
    side: usize,
) {
    scene.node(Border::Undefined, |graph| {
        vxOpticalFlowPyrLKNode(
            graph,
            old,
            new,
            from,
            estimates,
            to,
            termination.raw(),
            epsilon,
            iterations,
            is_guided,
            side,
        )
    });
}

#[test]
fn optical_flow_finds_a_known_motion_and_loses_what_it_cannot_track() {
    (0..16).for_each(|seed| check_graph(seed, &flow));
}

/// Between unrelated frames a search wanders, so the least difference in rounding ends at another pixel.
#[test]
fn optical_flow_wanders_alike_everywhere() {
    check_graph(0, &|scene| {
        let frames = [(); 2].map(|()| {
            let picture = Picture::of_pixels(90, 70, U8, |_, _| scene.vary().i64(..));
            let (image, (handle, _)) =
                (scene.given(picture), pyramid(scene, 2, VX_SCALE_PYRAMID_ORB, (90, 70), U8));
            scene.node(Border::Undefined, |graph| vxGaussianPyramidNode(graph, image.handle, handle));
            handle
        });
        let rng = scene.vary();
        let point = |_| vx_keypoint_t {
            x: rng.i32(0..90),
            y: rng.i32(0..70),
            tracking_status: 1,
            ..Default::default()
        };
        let points: Vec<_> = (0..64).map(point).collect();
        let from = keypoints(scene, &points);
        let settings = [
            scene.scalar(VX_TYPE_FLOAT32, 0f32),
            scene.scalar(VX_TYPE_UINT32, 100u32),
            scene.scalar(VX_TYPE_BOOL, 0),
        ];
        for side in [3, 17] {
            let to = keypoints(scene, &[]);
            scene.observe(move || read_array::<vx_keypoint_t>(to));
            add_flow(scene, frames, [from, from, to], VX_TERM_CRITERIA_ITERATIONS, settings, side);
        }
    });
}
