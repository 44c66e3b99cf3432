//! What random graphs cannot show of the detectors: refusals, lines that are known, and use over a long time.

use std::f32::consts::PI;
use std::ptr::null_mut;

use openvx::abi::vxu::*;

use crate::harness::*;
use crate::refusals::refused;

const HOUGH: vx_hough_lines_p_t = vx_hough_lines_p_t {
    rho: 1.0,
    theta: PI / 180.0,
    threshold: 20,
    line_length: 30,
    line_gap: 4,
    theta_max: PI,
    theta_min: 0.0,
};

fn array(session: &Session, item: vx_type_e) -> vx_array {
    made(vxCreateArray(session.context, item.raw(), 100))
}

#[test]
fn settings_out_of_range_are_refused() {
    let session = Session::new();
    let (context, [input, output]) = (session.context, [(); 2].map(|()| session.image(17, 3, U8)));
    let (points, lines) = (array(&session, VX_TYPE_KEYPOINT), array(&session, VX_TYPE_LINE_2D));
    let value = |status, message| refused(status, VX_ERROR_INVALID_VALUE, message);
    let number = |value: f32| new_scalar(context, VX_TYPE_FLOAT32, value);
    let fast = |limit, list| vxuFastCorners(context, input, number(limit), 1, list, null_mut());
    let harris = |settings: [f32; 3], block| {
        let [threshold, distance, k] = settings.map(number);
        vxuHarrisCorners(context, input, threshold, distance, k, 3, block, points, null_mut())
    };
    let hough = |settings| unsafe { vxuHoughLinesP(context, input, &settings, lines, null_mut()) };
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        value(fast(bad, points), "(strength_thresh) is");
        value(harris([bad, 1.0, 0.1], 3), "(strength_thresh) is");
        value(harris([0.1, bad, 0.1], 3), "(min_distance) is");
        value(harris([0.1, 1.0, bad], 3), "(sensitivity) is");
        value(hough(vx_hough_lines_p_t { rho: bad, ..HOUGH }), "has rho");
        value(hough(vx_hough_lines_p_t { theta: bad, ..HOUGH }), "has theta");
        value(hough(vx_hough_lines_p_t { theta_min: bad, ..HOUGH }), "has theta_min");
    }
    value(fast(256.0, points), "is 256");
    value(harris([0.1, 1.0, 0.1], 4), "(block_size) has value 4");
    value(hough(vx_hough_lines_p_t { rho: 1e-30, ..HOUGH }), "past the limit");
    value(hough(vx_hough_lines_p_t { theta: 1e-30, ..HOUGH }), "past the limit");
    value(hough(vx_hough_lines_p_t { line_gap: -1, ..HOUGH }), "has line_gap -1");
    for side in [-1, 0, 2, 5] {
        value(vxuNonMaxSuppression(context, input, null_mut(), side, output), "(win_size) is");
    }
    value(vxuLBP(context, input, VX_MLBP.raw(), 3, output), "(kernel_size) has value 3");

    refused(fast(9.0, lines), VX_ERROR_INVALID_TYPE, "(corners)");
    let binary =
        made(vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY.raw(), U8.code(), U8.code()));
    refused(
        vxuCannyEdgeDetector(context, input, binary, 3, VX_NORM_L1.raw(), output),
        VX_ERROR_INVALID_TYPE,
        "(hyst)",
    );
    let matching = |width| {
        vxuMatchTemplate(
            context,
            input,
            session.image(width, 2, U8),
            VX_COMPARE_L2.raw(),
            session.image(17, 3, S16),
        )
    };
    refused(matching(18), VX_ERROR_INVALID_DIMENSION, "(templateImage) is 18x2");
    refused(matching(4), VX_ERROR_INVALID_DIMENSION, "it must be image 14x2");
}

#[test]
fn a_single_pixel_has_no_features() {
    let session = Session::new();
    let (context, [input, output]) = (session.context, [(); 2].map(|()| session.image(1, 1, U8)));
    Picture::of_pixels(1, 1, U8, |_, _| 200).upload(input);
    let (points, lines) = (array(&session, VX_TYPE_KEYPOINT), array(&session, VX_TYPE_LINE_2D));
    let [counts @ .., zero] = [VX_TYPE_SIZE, VX_TYPE_SIZE, VX_TYPE_SIZE, VX_TYPE_FLOAT32]
        .map(|item| new_scalar(context, item, usize::from(item == VX_TYPE_SIZE)));
    ok(vxuFastCorners(context, input, zero, 1, points, counts[0]));
    ok(vxuHarrisCorners(context, input, zero, zero, zero, 7, 7, points, counts[1]));
    ok(unsafe { vxuHoughLinesP(context, input, &HOUGH, lines, counts[2]) });
    assert_eq!(counts.map(read_scalar::<usize>), [0; 3]);
    let range = made(vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_RANGE.raw(), U8.code(), U8.code()));
    ok(vxuCannyEdgeDetector(context, input, range, 7, VX_NORM_L2.raw(), output));
    assert_eq!(Picture::of_pixels(1, 1, U8, |_, _| 0).download_like(output).at(0, 0), 0);
}

/// The segments found in a drawing of these, from left to right.
fn segments(drawn: &[[i32; 4]], settings: vx_hough_lines_p_t) -> Vec<[i32; 4]> {
    let (session, mut picture) = (Session::new(), Picture::of_pixels(900, 300, U1, |_, _| 0));
    for &[x0, y0, x1, y1] in drawn {
        let steps = (x1 - x0).max((y1 - y0).abs());
        for step in 0..=steps {
            let at = |from: i32, to: i32| {
                (f64::from(from) + f64::from((to - from) * step) / f64::from(steps)).round() as usize
            };
            picture.planes[0][900 * at(y0, y1) + at(x0, x1)] = 1;
        }
    }
    let (image, lines) = (session.image(900, 300, U1), array(&session, VX_TYPE_LINE_2D));
    picture.upload(image);
    ok(unsafe { vxuHoughLinesP(session.context, image, &settings, lines, null_mut()) });
    let mut found: Vec<_> =
        read_array::<[f32; 4]>(lines).iter().map(|line| line.map(|at| at as i32)).collect();
    found.sort_unstable();
    found
}

#[test]
fn a_line_at_any_angle_is_found_whole() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..100 {
        let (left, y0, y1) = (rng.i32(0..100), rng.i32(0..100), rng.i32(150..300));
        let (right, (y0, y1)) = (left + rng.i32(1..800), if rng.bool() { (y0, y1) } else { (y1, y0) });
        assert_eq!(segments(&[[left, y0, right, y1]], HOUGH), [[left, y0, right, y1]]);
    }
}

#[test]
fn gaps_lengths_and_angles_select_segments() {
    let drawn @ [left, right, _short, upright] =
        [[0, 9, 100, 9], [105, 9, 200, 9], [300, 0, 325, 0], [899, 50, 899, 299]];
    assert_eq!(segments(&drawn, HOUGH), [[0, 9, 200, 9], upright]);
    assert_eq!(segments(&drawn, vx_hough_lines_p_t { line_gap: 3, ..HOUGH }), [left, right, upright]);
    assert_eq!(segments(&drawn, vx_hough_lines_p_t { theta_min: -0.2, theta_max: 0.2, ..HOUGH }), [upright]);
    assert_eq!(segments(&drawn, vx_hough_lines_p_t { threshold: 240, ..HOUGH }), [upright]);
}
