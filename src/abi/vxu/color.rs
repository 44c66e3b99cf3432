//! Conversions between colour formats, and between an image and its channels.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxColorConvertNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuColorConvert(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_COLOR_CONVERT, &[&input, &output]))
}

/// Runs `vxChannelExtractNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuChannelExtract(
    context: vx_context,
    input: vx_image,
    channel: vx_enum,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_CHANNEL_EXTRACT, &[&input, &choice(channel), &output])
    })
}

/// Runs `vxChannelCombineNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuChannelCombine(
    context: vx_context,
    plane0: vx_image,
    plane1: vx_image,
    plane2: vx_image,
    plane3: vx_image,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_CHANNEL_COMBINE, &[&plane0, &plane1, &plane2, &plane3, &output])
    })
}
