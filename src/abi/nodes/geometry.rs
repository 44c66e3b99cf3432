//! Operations that move pixels.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// Scales a U8 or U1 image to the size of `dst`, by nearest-neighbour, bilinear or area interpolation.
#[unsafe(no_mangle)]
pub extern "C" fn vxScaleImageNode(
    graph: vx_graph,
    src: vx_image,
    dst: vx_image,
    r#type: vx_enum,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_SCALE_IMAGE, &[&src, &dst, &choice(r#type)]))
}

/// Samples a U8 or U1 image where a `VX_TYPE_FLOAT32` matrix of 2 columns and 3 rows puts each output pixel, by
/// nearest-neighbour or bilinear interpolation.
#[unsafe(no_mangle)]
pub extern "C" fn vxWarpAffineNode(
    graph: vx_graph,
    input: vx_image,
    matrix: vx_matrix,
    r#type: vx_enum,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_WARP_AFFINE, &[&input, &matrix, &choice(r#type), &output]))
}

/// As `vxWarpAffineNode`, for a U8 image and a 3x3 matrix whose last column gives the denominator.
#[unsafe(no_mangle)]
pub extern "C" fn vxWarpPerspectiveNode(
    graph: vx_graph,
    input: vx_image,
    matrix: vx_matrix,
    r#type: vx_enum,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_WARP_PERSPECTIVE, &[&input, &matrix, &choice(r#type), &output])
    })
}

/// Samples a U8 image at the positions in a table, by nearest-neighbour or bilinear interpolation.
#[unsafe(no_mangle)]
pub extern "C" fn vxRemapNode(
    graph: vx_graph,
    input: vx_image,
    table: vx_remap,
    policy: vx_enum,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_REMAP, &[&input, &table, &choice(policy), &output]))
}
