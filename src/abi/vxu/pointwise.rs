//! Operations in which each pixel depends only on the same pixel of the inputs.

use crate::abi::boundary::status;
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxNotNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuNot(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_NOT, &[&input, &output]))
}

/// Runs `vxAndNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuAnd(context: vx_context, in1: vx_image, in2: vx_image, out: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_AND, &[&in1, &in2, &out]))
}

/// Runs `vxOrNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuOr(context: vx_context, in1: vx_image, in2: vx_image, out: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_OR, &[&in1, &in2, &out]))
}

/// Runs `vxXorNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuXor(context: vx_context, in1: vx_image, in2: vx_image, out: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_XOR, &[&in1, &in2, &out]))
}

/// Runs `vxMinNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMin(context: vx_context, in1: vx_image, in2: vx_image, out: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_MIN, &[&in1, &in2, &out]))
}

/// Runs `vxMaxNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMax(context: vx_context, in1: vx_image, in2: vx_image, out: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_MAX, &[&in1, &in2, &out]))
}

/// Runs `vxAddNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuAdd(
    context: vx_context,
    in1: vx_image,
    in2: vx_image,
    policy: vx_enum,
    out: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_ADD, &[&in1, &in2, &choice(policy), &out]))
}

/// Runs `vxSubtractNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuSubtract(
    context: vx_context,
    in1: vx_image,
    in2: vx_image,
    policy: vx_enum,
    out: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_SUBTRACT, &[&in1, &in2, &choice(policy), &out]))
}

/// Runs `vxAbsDiffNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuAbsDiff(context: vx_context, in1: vx_image, in2: vx_image, out: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_ABSDIFF, &[&in1, &in2, &out]))
}

/// Runs `vxMultiplyNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMultiply(
    context: vx_context,
    in1: vx_image,
    in2: vx_image,
    scale: vx_float32,
    overflow_policy: vx_enum,
    rounding_policy: vx_enum,
    out: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_MULTIPLY,
            &[
                &in1,
                &in2,
                &Plain(VX_TYPE_FLOAT32, scale),
                &choice(overflow_policy),
                &choice(rounding_policy),
                &out,
            ],
        )
    })
}

/// Runs `vxWeightedAverageNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuWeightedAverage(
    context: vx_context,
    img1: vx_image,
    alpha: vx_scalar,
    img2: vx_image,
    output: vx_image,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_WEIGHTED_AVERAGE, &[&img1, &alpha, &img2, &output])
    })
}

/// Runs `vxTableLookupNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTableLookup(
    context: vx_context,
    input: vx_image,
    lut: vx_lut,
    output: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_TABLE_LOOKUP, &[&input, &lut, &output]))
}

/// Runs `vxThresholdNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuThreshold(
    context: vx_context,
    input: vx_image,
    thresh: vx_threshold,
    output: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_THRESHOLD, &[&input, &thresh, &output]))
}

/// Runs `vxConvertDepthNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuConvertDepth(
    context: vx_context,
    input: vx_image,
    output: vx_image,
    policy: vx_enum,
    shift: vx_int32,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_CONVERTDEPTH,
            &[&input, &output, &choice(policy), &Plain(VX_TYPE_INT32, shift)],
        )
    })
}

/// Runs `vxMagnitudeNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMagnitude(
    context: vx_context,
    grad_x: vx_image,
    grad_y: vx_image,
    mag: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_MAGNITUDE, &[&grad_x, &grad_y, &mag]))
}

/// Runs `vxPhaseNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuPhase(
    context: vx_context,
    grad_x: vx_image,
    grad_y: vx_image,
    orientation: vx_image,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_PHASE, &[&grad_x, &grad_y, &orientation]))
}
