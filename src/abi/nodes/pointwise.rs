//! Operations in which each pixel depends only on the same pixel of the inputs.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// Inverts every bit of a U8 or U1 image.
#[unsafe(no_mangle)]
pub extern "C" fn vxNotNode(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_NOT, &[&input, &output]))
}

/// The bitwise AND of two U8 or two U1 images.
#[unsafe(no_mangle)]
pub extern "C" fn vxAndNode(graph: vx_graph, in1: vx_image, in2: vx_image, out: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_AND, &[&in1, &in2, &out]))
}

/// The bitwise OR of two U8 or two U1 images.
#[unsafe(no_mangle)]
pub extern "C" fn vxOrNode(graph: vx_graph, in1: vx_image, in2: vx_image, out: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_OR, &[&in1, &in2, &out]))
}

/// The bitwise exclusive OR of two U8 or two U1 images.
#[unsafe(no_mangle)]
pub extern "C" fn vxXorNode(graph: vx_graph, in1: vx_image, in2: vx_image, out: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_XOR, &[&in1, &in2, &out]))
}

/// The lesser pixel of two U8 or two S16 images.
#[unsafe(no_mangle)]
pub extern "C" fn vxMinNode(graph: vx_graph, in1: vx_image, in2: vx_image, out: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_MIN, &[&in1, &in2, &out]))
}

/// The greater pixel of two U8 or two S16 images.
#[unsafe(no_mangle)]
pub extern "C" fn vxMaxNode(graph: vx_graph, in1: vx_image, in2: vx_image, out: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_MAX, &[&in1, &in2, &out]))
}

/// The sum of two U8 or S16 images. It is S16, unless all three images are U8.
#[unsafe(no_mangle)]
pub extern "C" fn vxAddNode(
    graph: vx_graph,
    in1: vx_image,
    in2: vx_image,
    policy: vx_enum,
    out: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_ADD, &[&in1, &in2, &choice(policy), &out]))
}

/// `in1 - in2` for U8 or S16 images. It is S16, unless all three images are U8.
#[unsafe(no_mangle)]
pub extern "C" fn vxSubtractNode(
    graph: vx_graph,
    in1: vx_image,
    in2: vx_image,
    policy: vx_enum,
    out: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_SUBTRACT, &[&in1, &in2, &choice(policy), &out]))
}

/// The saturated distance between two U8 or S16 images. It can be U8 only if both are.
#[unsafe(no_mangle)]
pub extern "C" fn vxAbsDiffNode(graph: vx_graph, in1: vx_image, in2: vx_image, out: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_ABSDIFF, &[&in1, &in2, &out]))
}

/// `in1 * in2 * scale` for U8 or S16 images and any finite `VX_TYPE_FLOAT32` scale that is not negative. It is
/// S16, unless all three images are U8.
#[unsafe(no_mangle)]
pub extern "C" fn vxMultiplyNode(
    graph: vx_graph,
    in1: vx_image,
    in2: vx_image,
    scale: vx_scalar,
    overflow_policy: vx_enum,
    rounding_policy: vx_enum,
    out: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_MULTIPLY,
            &[&in1, &in2, &scale, &choice(overflow_policy), &choice(rounding_policy), &out],
        )
    })
}

/// `alpha * img1 + (1 - alpha) * img2` for U8 images, rounded down. `alpha` is a `VX_TYPE_FLOAT32` from 0 to 1.
#[unsafe(no_mangle)]
pub extern "C" fn vxWeightedAverageNode(
    graph: vx_graph,
    img1: vx_image,
    alpha: vx_scalar,
    img2: vx_image,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_WEIGHTED_AVERAGE, &[&img1, &alpha, &img2, &output]))
}

/// Replaces each pixel of a U8 or S16 image by its entry in a table of the same type. A pixel beyond the table
/// gets the nearest entry.
#[unsafe(no_mangle)]
pub extern "C" fn vxTableLookupNode(
    graph: vx_graph,
    input: vx_image,
    lut: vx_lut,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_TABLE_LOOKUP, &[&input, &lut, &output]))
}

/// Turns a U8 or S16 image into a U8 or U1 image of the threshold's two values. The formats are the
/// threshold's.
#[unsafe(no_mangle)]
pub extern "C" fn vxThresholdNode(
    graph: vx_graph,
    input: vx_image,
    thresh: vx_threshold,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_THRESHOLD, &[&input, &thresh, &output]))
}

/// Converts between U1, U8 and S16. The `VX_TYPE_INT32` shift, clamped to 0..15, goes left from U8 to S16 and
/// right from S16 to U8. A pixel that is not zero becomes a set bit, and a set bit becomes 255 or -1.
#[unsafe(no_mangle)]
pub extern "C" fn vxConvertDepthNode(
    graph: vx_graph,
    input: vx_image,
    output: vx_image,
    policy: vx_enum,
    shift: vx_scalar,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_CONVERTDEPTH, &[&input, &output, &choice(policy), &shift]))
}

/// The length of each S16 gradient, rounded to nearest and saturated to S16.
#[unsafe(no_mangle)]
pub extern "C" fn vxMagnitudeNode(
    graph: vx_graph,
    grad_x: vx_image,
    grad_y: vx_image,
    mag: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_MAGNITUDE, &[&grad_x, &grad_y, &mag]))
}

/// The direction of each S16 gradient, as U8 in 256ths of a turn.
#[unsafe(no_mangle)]
pub extern "C" fn vxPhaseNode(
    graph: vx_graph,
    grad_x: vx_image,
    grad_y: vx_image,
    orientation: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_PHASE, &[&grad_x, &grad_y, &orientation]))
}
