//! Descriptors of the neighbourhood of each pixel, and comparisons with a template.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxLBPNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuLBP(
    context: vx_context,
    input: vx_image,
    format: vx_enum,
    kernel_size: vx_int8,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_LBP,
            &[&input, &choice(format), &Plain(VX_TYPE_INT8, kernel_size), &output],
        )
    })
}

/// Runs `vxMatchTemplateNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMatchTemplate(
    context: vx_context,
    src: vx_image,
    templateImage: vx_image,
    matchingMethod: vx_enum,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_MATCH_TEMPLATE,
            &[&src, &templateImage, &choice(matchingMethod), &output],
        )
    })
}
