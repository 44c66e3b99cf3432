//! Operations that sum up the valid region of an image.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// The mean and standard deviation of a U8 or U1 image, as `VX_TYPE_FLOAT32`. `stddev` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn vxMeanStdDevNode(
    graph: vx_graph,
    input: vx_image,
    mean: vx_scalar,
    stddev: vx_scalar,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_MEAN_STDDEV, &[&input, &mean, &stddev]))
}

/// Counts the pixels of a U8 image that fall in each bin. Those outside the distribution's range are left out.
#[unsafe(no_mangle)]
pub extern "C" fn vxHistogramNode(
    graph: vx_graph,
    input: vx_image,
    distribution: vx_distribution,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_HISTOGRAM, &[&input, &distribution]))
}

/// Spreads the values of a U8 image so that its histogram is as even as it can be.
#[unsafe(no_mangle)]
pub extern "C" fn vxEqualizeHistNode(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_EQUALIZE_HISTOGRAM, &[&input, &output]))
}

/// Makes each U32 pixel the sum of the U8 pixels above and left of it, itself included, modulo 2^32.
#[unsafe(no_mangle)]
pub extern "C" fn vxIntegralImageNode(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_INTEGRAL_IMAGE, &[&input, &output]))
}

/// The least and greatest value of a U8 or S16 image. The `VX_TYPE_COORDINATES2D` locations, in row order and as
/// many as fit, and the `VX_TYPE_SIZE` counts are optional.
#[unsafe(no_mangle)]
pub extern "C" fn vxMinMaxLocNode(
    graph: vx_graph,
    input: vx_image,
    minVal: vx_scalar,
    maxVal: vx_scalar,
    minLoc: vx_array,
    maxLoc: vx_array,
    minCount: vx_scalar,
    maxCount: vx_scalar,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_MINMAXLOC, &[&input, &minVal, &maxVal, &minLoc, &maxLoc, &minCount, &maxCount])
    })
}
