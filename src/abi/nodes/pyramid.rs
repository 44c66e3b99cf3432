//! Making pyramids, and tracking points through them.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// Blurs a U8 or U1 image with a window of 1, 3 or 5 pixels a side, and keeps its even rows and columns.
#[unsafe(no_mangle)]
pub extern "C" fn vxHalfScaleGaussianNode(
    graph: vx_graph,
    input: vx_image,
    output: vx_image,
    kernel_size: vx_int32,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_HALFSCALE_GAUSSIAN, &[&input, &output, &Plain(VX_TYPE_INT32, kernel_size)])
    })
}

/// Copies a U8 image to level 0, and makes each further level by blurring and shrinking the one before.
#[unsafe(no_mangle)]
pub extern "C" fn vxGaussianPyramidNode(graph: vx_graph, input: vx_image, gaussian: vx_pyramid) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_GAUSSIAN_PYRAMID, &[&input, &gaussian]))
}

/// Splits a U8 or S16 image into an S16 pyramid of details, and a rest of half the size of its last level.
#[unsafe(no_mangle)]
pub extern "C" fn vxLaplacianPyramidNode(
    graph: vx_graph,
    input: vx_image,
    laplacian: vx_pyramid,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_LAPLACIAN_PYRAMID, &[&input, &laplacian, &output]))
}

/// The inverse of `vxLaplacianPyramidNode`. Only the final result is saturated to U8.
#[unsafe(no_mangle)]
pub extern "C" fn vxLaplacianReconstructNode(
    graph: vx_graph,
    laplacian: vx_pyramid,
    input: vx_image,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_LAPLACIAN_RECONSTRUCT, &[&laplacian, &input, &output]))
}

/// Tracks keypoints from one U8 pyramid to another by the Lucas-Kanade method. A lost point keeps its old position
/// and gets a `tracking_status` of 0.
#[unsafe(no_mangle)]
pub extern "C" fn vxOpticalFlowPyrLKNode(
    graph: vx_graph,
    old_images: vx_pyramid,
    new_images: vx_pyramid,
    old_points: vx_array,
    new_points_estimates: vx_array,
    new_points: vx_array,
    termination: vx_enum,
    epsilon: vx_scalar,
    num_iterations: vx_scalar,
    use_initial_estimate: vx_scalar,
    window_dimension: vx_size,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_OPTICAL_FLOW_PYR_LK,
            &[
                &old_images,
                &new_images,
                &old_points,
                &new_points_estimates,
                &new_points,
                &choice(termination),
                &epsilon,
                &num_iterations,
                &use_initial_estimate,
                &Plain(VX_TYPE_SIZE, window_dimension),
            ],
        )
    })
}
