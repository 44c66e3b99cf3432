//! The accumulating nodes whose settings are plain numbers.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// `accum = alpha * input + (1 - alpha) * accum` on U8 images, where `alpha` is from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn vxAccumulateWeightedImageNodeX(
    graph: vx_graph,
    input: vx_image,
    alpha: vx_float32,
    accum: vx_image,
) -> vx_node {
    let alpha = Plain(VX_TYPE_FLOAT32, alpha);
    create(graph, |graph| node(&graph, VX_KERNEL_ACCUMULATE_WEIGHTED, &[&input, &alpha, &accum]))
}

/// Adds the squares of a U8 image to an S16 image, with saturation, after shifting them right by 0 to 15 bits.
#[unsafe(no_mangle)]
pub extern "C" fn vxAccumulateSquareImageNodeX(
    graph: vx_graph,
    input: vx_image,
    shift: vx_uint32,
    accum: vx_image,
) -> vx_node {
    let shift = Plain(VX_TYPE_UINT32, shift);
    create(graph, |graph| node(&graph, VX_KERNEL_ACCUMULATE_SQUARE, &[&input, &shift, &accum]))
}
