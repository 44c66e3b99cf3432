//! Operations on tensors. The integer types are `VX_TYPE_INT16`, `VX_TYPE_UINT8` and `VX_TYPE_INT8`.

use crate::abi::boundary::{read, status};
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxTensorAddNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTensorAdd(
    context: vx_context,
    input1: vx_tensor,
    input2: vx_tensor,
    policy: vx_enum,
    output: vx_tensor,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_TENSOR_ADD, &[&input1, &input2, &choice(policy), &output])
    })
}

/// Runs `vxTensorSubtractNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTensorSubtract(
    context: vx_context,
    input1: vx_tensor,
    input2: vx_tensor,
    policy: vx_enum,
    output: vx_tensor,
) -> vx_status {
    status(context, |context| {
        immediate(&context, VX_KERNEL_TENSOR_SUBTRACT, &[&input1, &input2, &choice(policy), &output])
    })
}

/// Runs `vxTensorMultiplyNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTensorMultiply(
    context: vx_context,
    input1: vx_tensor,
    input2: vx_tensor,
    scale: vx_scalar,
    overflow_policy: vx_enum,
    rounding_policy: vx_enum,
    output: vx_tensor,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_TENSOR_MULTIPLY,
            &[&input1, &input2, &scale, &choice(overflow_policy), &choice(rounding_policy), &output],
        )
    })
}

/// Runs `vxTensorTableLookupNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTensorTableLookup(
    context: vx_context,
    input1: vx_tensor,
    lut: vx_lut,
    output: vx_tensor,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_TENSOR_TABLE_LOOKUP, &[&input1, &lut, &output]))
}

/// Runs `vxTensorTransposeNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTensorTranspose(
    context: vx_context,
    input: vx_tensor,
    output: vx_tensor,
    dimension1: vx_size,
    dimension2: vx_size,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_TENSOR_TRANSPOSE,
            &[&input, &output, &Plain(VX_TYPE_SIZE, dimension1), &Plain(VX_TYPE_SIZE, dimension2)],
        )
    })
}

/// Runs `vxTensorConvertDepthNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuTensorConvertDepth(
    context: vx_context,
    input: vx_tensor,
    policy: vx_enum,
    norm: vx_scalar,
    offset: vx_scalar,
    output: vx_tensor,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_TENSOR_CONVERT_DEPTH,
            &[&input, &choice(policy), &norm, &offset, &output],
        )
    })
}

/// Runs `vxTensorMatrixMultiplyNode` at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxuTensorMatrixMultiply(
    context: vx_context,
    input1: vx_tensor,
    input2: vx_tensor,
    input3: vx_tensor,
    matrix_multiply_params: *const vx_tensor_matrix_multiply_params_t,
    output: vx_tensor,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let params = unsafe { read("matrix_multiply_params", matrix_multiply_params) }?;
        let params = Plain(VX_TYPE_TENSOR_MATRIX_MULTIPLY_PARAMS, params);
        immediate(&context, VX_KERNEL_TENSOR_MATRIX_MULTIPLY, &[&input1, &input2, &input3, &params, &output])
    })
}

/// Runs `vxBilateralFilterNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuBilateralFilter(
    context: vx_context,
    src: vx_tensor,
    diameter: vx_int32,
    sigmaSpace: vx_float32,
    sigmaValues: vx_float32,
    dst: vx_tensor,
) -> vx_status {
    let [space, values] = [sigmaSpace, sigmaValues].map(|sigma| Plain(VX_TYPE_FLOAT32, sigma));
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_BILATERAL_FILTER,
            &[&src, &Plain(VX_TYPE_INT32, diameter), &space, &values, &dst],
        )
    })
}
