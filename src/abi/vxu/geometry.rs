//! Operations that move pixels.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxScaleImageNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuScaleImage(
    context: vx_context,
    src: vx_image,
    dst: vx_image,
    r#type: vx_enum,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_SCALE_IMAGE, &[&src, &dst, &choice(r#type)]))
}

/// Runs `vxWarpAffineNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuWarpAffine(
    context: vx_context,
    input: vx_image,
    matrix: vx_matrix,
    r#type: vx_enum,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_WARP_AFFINE, &[&input, &matrix, &choice(r#type), &output])
    })
}

/// Runs `vxWarpPerspectiveNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuWarpPerspective(
    context: vx_context,
    input: vx_image,
    matrix: vx_matrix,
    r#type: vx_enum,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_WARP_PERSPECTIVE, &[&input, &matrix, &choice(r#type), &output])
    })
}

/// Runs `vxRemapNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuRemap(
    context: vx_context,
    input: vx_image,
    table: vx_remap,
    policy: vx_enum,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_REMAP, &[&input, &table, &choice(policy), &output])
    })
}
