//! Operations on the neighbourhood of each pixel.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// The mean of each 3x3 window of a U8 image, rounded down.
#[unsafe(no_mangle)]
pub extern "C" fn vxBox3x3Node(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_BOX_3x3, &[&input, &output]))
}

/// Blurs a U8 image with the weights 1 2 1 in both directions, rounding down.
#[unsafe(no_mangle)]
pub extern "C" fn vxGaussian3x3Node(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_GAUSSIAN_3x3, &[&input, &output]))
}

/// The median of each 3x3 window of a U8 or U1 image.
#[unsafe(no_mangle)]
pub extern "C" fn vxMedian3x3Node(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_MEDIAN_3x3, &[&input, &output]))
}

/// The least pixel of each 3x3 window of a U8 or U1 image.
#[unsafe(no_mangle)]
pub extern "C" fn vxErode3x3Node(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_ERODE_3x3, &[&input, &output]))
}

/// The greatest pixel of each 3x3 window of a U8 or U1 image.
#[unsafe(no_mangle)]
pub extern "C" fn vxDilate3x3Node(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_DILATE_3x3, &[&input, &output]))
}

/// The S16 gradients of a U8 image. Either output may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn vxSobel3x3Node(
    graph: vx_graph,
    input: vx_image,
    output_x: vx_image,
    output_y: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_SOBEL_3x3, &[&input, &output_x, &output_y]))
}

/// The median, minimum or maximum of the pixels of a U8 or U1 image under the nonzero entries of a
/// `VX_TYPE_UINT8` mask of up to 9x9.
#[unsafe(no_mangle)]
pub extern "C" fn vxNonLinearFilterNode(
    graph: vx_graph,
    function: vx_enum,
    input: vx_image,
    mask: vx_matrix,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_NON_LINEAR_FILTER, &[&choice(function), &input, &mask, &output])
    })
}

/// Convolves a U8 image, divides by the convolution's scale towards zero, and saturates to U8 or S16.
#[unsafe(no_mangle)]
pub extern "C" fn vxConvolveNode(
    graph: vx_graph,
    input: vx_image,
    conv: vx_convolution,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_CUSTOM_CONVOLUTION, &[&input, &conv, &output]))
}
