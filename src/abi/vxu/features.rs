//! Detectors of edges, corners and lines.

use crate::abi::boundary::{read, status};
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxCannyEdgeDetectorNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuCannyEdgeDetector(
    context: vx_context,
    input: vx_image,
    hyst: vx_threshold,
    gradient_size: vx_int32,
    norm_type: vx_enum,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_CANNY_EDGE_DETECTOR,
            &[&input, &hyst, &Plain(VX_TYPE_INT32, gradient_size), &choice(norm_type), &output],
        )
    })
}

/// Runs `vxFastCornersNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuFastCorners(
    context: vx_context,
    input: vx_image,
    strength_thresh: vx_scalar,
    nonmax_suppression: vx_bool,
    corners: vx_array,
    num_corners: vx_scalar,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_FAST_CORNERS,
            &[&input, &strength_thresh, &Plain(VX_TYPE_BOOL, nonmax_suppression), &corners, &num_corners],
        )
    })
}

/// Runs `vxHarrisCornersNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuHarrisCorners(
    context: vx_context,
    input: vx_image,
    strength_thresh: vx_scalar,
    min_distance: vx_scalar,
    sensitivity: vx_scalar,
    gradient_size: vx_int32,
    block_size: vx_int32,
    corners: vx_array,
    num_corners: vx_scalar,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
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

/// Runs `vxNonMaxSuppressionNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuNonMaxSuppression(
    context: vx_context,
    input: vx_image,
    mask: vx_image,
    win_size: vx_int32,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_NON_MAX_SUPPRESSION,
            &[&input, &mask, &Plain(VX_TYPE_INT32, win_size), &output],
        )
    })
}

/// Runs `vxHoughLinesPNode` at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxuHoughLinesP(
    context: vx_context,
    input: vx_image,
    params: *const vx_hough_lines_p_t,
    lines_array: vx_array,
    num_lines: vx_scalar,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let params = Plain(VX_TYPE_HOUGH_LINES_PARAMS, unsafe { read("params", params) }?);
        immediate(&context, VX_KERNEL_HOUGH_LINES_P, &[&input, &params, &lines_array, &num_lines])
    })
}
