//! Making pyramids, and tracking points through them.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxHalfScaleGaussianNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuHalfScaleGaussian(
    context: vx_context,
    input: vx_image,
    output: vx_image,
    kernel_size: vx_int32,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_HALFSCALE_GAUSSIAN,
            &[&input, &output, &Plain(VX_TYPE_INT32, kernel_size)],
        )
    })
}

/// Runs `vxGaussianPyramidNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuGaussianPyramid(
    context: vx_context,
    input: vx_image,
    gaussian: vx_pyramid,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_GAUSSIAN_PYRAMID, &[&input, &gaussian]))
}

/// Runs `vxLaplacianPyramidNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuLaplacianPyramid(
    context: vx_context,
    input: vx_image,
    laplacian: vx_pyramid,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_LAPLACIAN_PYRAMID, &[&input, &laplacian, &output])
    })
}

/// Runs `vxLaplacianReconstructNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuLaplacianReconstruct(
    context: vx_context,
    laplacian: vx_pyramid,
    input: vx_image,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_LAPLACIAN_RECONSTRUCT, &[&laplacian, &input, &output])
    })
}

/// Runs `vxOpticalFlowPyrLKNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuOpticalFlowPyrLK(
    context: vx_context,
    old_images: vx_pyramid,
    new_images: vx_pyramid,
    old_points: vx_array,
    new_points_estimates: vx_array,
    new_points: vx_array,
    termination: vx_enum,
    epsilon: vx_scalar,
    num_iterations: vx_scalar,
    use_initial_estimate: vx_scalar,
    window_dimension: vx_size,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_OPTICAL_FLOW_PYR_LK,
            &[
                &old_images,
                &new_images,
                &old_points,
                &new_points_estimates,
                &new_points,
                &choice(termination),
                &epsilon,
                &num_iterations,
                &use_initial_estimate,
                &Plain(VX_TYPE_SIZE, window_dimension),
            ],
        )
    })
}
