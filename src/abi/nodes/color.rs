//! Conversions between colour formats, and between an image and its channels.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// Converts between RGB and YUV formats, and between the two images' colour spaces and ranges. YUV4 is only an
/// output; NV21, UYVY and YUYV are only inputs, and the last two do not become YUV4.
#[unsafe(no_mangle)]
pub extern "C" fn vxColorConvertNode(graph: vx_graph, input: vx_image, output: vx_image) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_COLOR_CONVERT, &[&input, &output]))
}

/// One channel of a colour image, as a U8 image of that channel's own size. Numbered channels count in the
/// order R, G, B, A or Y, U, V.
#[unsafe(no_mangle)]
pub extern "C" fn vxChannelExtractNode(
    graph: vx_graph,
    input: vx_image,
    channel: vx_enum,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_CHANNEL_EXTRACT, &[&input, &choice(channel), &output]))
}

/// A colour image from U8 channels in the order R, G, B, A or Y, U, V, with chroma already at its own size.
/// `plane3` is NULL unless the output has four channels.
#[unsafe(no_mangle)]
pub extern "C" fn vxChannelCombineNode(
    graph: vx_graph,
    plane0: vx_image,
    plane1: vx_image,
    plane2: vx_image,
    plane3: vx_image,
    output: vx_image,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_CHANNEL_COMBINE, &[&plane0, &plane1, &plane2, &plane3, &output])
    })
}
