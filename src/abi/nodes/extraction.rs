//! Descriptors of the neighbourhood of each pixel, and comparisons with a template.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// The local binary pattern of each pixel of a U8 image. `kernel_size` is 3 or 5, and for `VX_MLBP` only 5.
#[unsafe(no_mangle)]
pub extern "C" fn vxLBPNode(
    graph: vx_graph,
    input: vx_image,
    format: vx_enum,
    kernel_size: vx_int8,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_LBP, &[&input, &choice(format), &Plain(VX_TYPE_INT8, kernel_size), &output])
    })
}

/// Compares a U8 template of up to 65535 pixels with a U8 image. The S16 output has a pixel for each place where
/// the template fits. The normalised methods are scaled by 2^15, and all results saturate.
#[unsafe(no_mangle)]
pub extern "C" fn vxMatchTemplateNode(
    graph: vx_graph,
    src: vx_image,
    templateImage: vx_image,
    matchingMethod: vx_enum,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_MATCH_TEMPLATE, &[&src, &templateImage, &choice(matchingMethod), &output])
    })
}
