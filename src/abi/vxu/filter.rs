//! Operations on the neighbourhood of each pixel.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxBox3x3Node` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuBox3x3(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_BOX_3x3, &[&input, &output]))
}

/// Runs `vxGaussian3x3Node` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuGaussian3x3(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_GAUSSIAN_3x3, &[&input, &output]))
}

/// Runs `vxMedian3x3Node` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMedian3x3(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_MEDIAN_3x3, &[&input, &output]))
}

/// Runs `vxErode3x3Node` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuErode3x3(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_ERODE_3x3, &[&input, &output]))
}

/// Runs `vxDilate3x3Node` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuDilate3x3(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_DILATE_3x3, &[&input, &output]))
}

/// Runs `vxSobel3x3Node` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuSobel3x3(
    context: vx_context,
    input: vx_image,
    output_x: vx_image,
    output_y: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_SOBEL_3x3, &[&input, &output_x, &output_y]))
}

/// Runs `vxNonLinearFilterNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuNonLinearFilter(
    context: vx_context,
    function: vx_enum,
    input: vx_image,
    mask: vx_matrix,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_NON_LINEAR_FILTER, &[&choice(function), &input, &mask, &output])
    })
}

/// Runs `vxConvolveNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuConvolve(
    context: vx_context,
    input: vx_image,
    conv: vx_convolution,
    output: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_CUSTOM_CONVOLUTION, &[&input, &conv, &output]))
}
