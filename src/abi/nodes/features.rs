//! Detectors of edges, corners and lines.

use crate::abi::boundary::{create, read};
use crate::abi::call::*;
use crate::types::c::*;

/// Marks the edges of a U8 image with 255 in a U8 image, or with 1 in a U1 image. `hyst` is a range for U8 or S16,
/// and `gradient_size` is 3, 5 or 7.
#[unsafe(no_mangle)]
pub extern "C" fn vxCannyEdgeDetectorNode(
    graph: vx_graph,
    input: vx_image,
    hyst: vx_threshold,
    gradient_size: vx_int32,
    norm_type: vx_enum,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_CANNY_EDGE_DETECTOR,
            &[&input, &hyst, &Plain(VX_TYPE_INT32, gradient_size), &choice(norm_type), &output],
        )
    })
}

/// Lists the FAST-9 corners of a U8 image in row order, as many as fit. The `VX_TYPE_FLOAT32` threshold is at least
/// 0 and below 256. The optional `VX_TYPE_SIZE` count includes those that do not fit.
#[unsafe(no_mangle)]
pub extern "C" fn vxFastCornersNode(
    graph: vx_graph,
    input: vx_image,
    strength_thresh: vx_scalar,
    nonmax_suppression: vx_bool,
    corners: vx_array,
    num_corners: vx_scalar,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_FAST_CORNERS,
            &[&input, &strength_thresh, &Plain(VX_TYPE_BOOL, nonmax_suppression), &corners, &num_corners],
        )
    })
}

/// Lists the Harris corners of a U8 image from the strongest down, as many as fit. The three settings are
/// `VX_TYPE_FLOAT32`, and each size is 3, 5 or 7. The optional `VX_TYPE_SIZE` count includes those that do not fit.
#[unsafe(no_mangle)]
pub extern "C" fn vxHarrisCornersNode(
    graph: vx_graph,
    input: vx_image,
    strength_thresh: vx_scalar,
    min_distance: vx_scalar,
    sensitivity: vx_scalar,
    gradient_size: vx_int32,
    block_size: vx_int32,
    corners: vx_array,
    num_corners: vx_scalar,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_HARRIS_CORNERS,
            &[
                &input,
                &strength_thresh,
                &min_distance,
                &sensitivity,
                &Plain(VX_TYPE_INT32, gradient_size),
                &Plain(VX_TYPE_INT32, block_size),
                &corners,
                &num_corners,
            ],
        )
    })
}

/// Keeps the local maxima of a U8 or S16 image, and gives other pixels the lowest value. Pixels that are not zero
/// in the optional U8 or U1 mask stay as they are and suppress nothing. `win_size` is odd.
#[unsafe(no_mangle)]
pub extern "C" fn vxNonMaxSuppressionNode(
    graph: vx_graph,
    input: vx_image,
    mask: vx_image,
    win_size: vx_int32,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_NON_MAX_SUPPRESSION,
            &[&input, &mask, &Plain(VX_TYPE_INT32, win_size), &output],
        )
    })
}

/// Lists the line segments among the pixels of a U8 or U1 image that are not zero, alike at every run. Angles are
/// restricted only if `theta_max` is above `theta_min`. The `VX_TYPE_SIZE` count is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxHoughLinesPNode(
    graph: vx_graph,
    input: vx_image,
    params: *const vx_hough_lines_p_t,
    lines_array: vx_array,
    num_lines: vx_scalar,
) -> vx_node {
    create(graph, |graph| {
        // SAFETY: the contract of the entry point.
        let params = Plain(VX_TYPE_HOUGH_LINES_PARAMS, unsafe { read("params", params) }?);
        node(&graph, VX_KERNEL_HOUGH_LINES_P, &[&input, &params, &lines_array, &num_lines])
    })
}
