//! The accumulating kernels of OpenVX 1.2 and earlier, which read and write `accum`.

use crate::abi::boundary::{create, status};
use crate::abi::call::*;
use crate::types::c::*;

/// Adds a U8 image to an S16 image, with saturation.
#[unsafe(no_mangle)]
pub extern "C" fn vxAccumulateImageNode(graph: vx_graph, input: vx_image, accum: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_ACCUMULATE, &[&input, &accum]))
}

/// `accum = alpha * input + (1 - alpha) * accum`, as in `vxWeightedAverageNode`.
#[unsafe(no_mangle)]
pub extern "C" fn vxAccumulateWeightedImageNode(
    graph: vx_graph,
    input: vx_image,
    alpha: vx_scalar,
    accum: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_ACCUMULATE_WEIGHTED, &[&input, &alpha, &accum]))
}

/// Adds the squares of a U8 image to an S16 image, with saturation, after shifting them right by a
/// `VX_TYPE_UINT32` from 0 to 15.
#[unsafe(no_mangle)]
pub extern "C" fn vxAccumulateSquareImageNode(
    graph: vx_graph,
    input: vx_image,
    shift: vx_scalar,
    accum: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_ACCUMULATE_SQUARE, &[&input, &shift, &accum]))
}

/// Runs `vxAccumulateImageNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuAccumulateImage(context: vx_context, input: vx_image, accum: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_ACCUMULATE, &[&input, &accum]))
}

/// Runs `vxAccumulateWeightedImageNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuAccumulateWeightedImage(
    context: vx_context,
    input: vx_image,
    alpha: vx_scalar,
    accum: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_ACCUMULATE_WEIGHTED, &[&input, &alpha, &accum]))
}

/// Runs `vxAccumulateSquareImageNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuAccumulateSquareImage(
    context: vx_context,
    input: vx_image,
    shift: vx_scalar,
    accum: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_ACCUMULATE_SQUARE, &[&input, &shift, &accum]))
}
