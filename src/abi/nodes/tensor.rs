//! Operations on tensors. The integer types are `VX_TYPE_INT16`, `VX_TYPE_UINT8` and `VX_TYPE_INT8`.

use crate::abi::boundary::{create, read};
use crate::abi::call::*;
use crate::types::c::*;

/// The sum of two tensors of INT16, UINT8 or INT8 with one fixed point. An input is repeated along its
/// dimensions of size 1.
#[unsafe(no_mangle)]
pub extern "C" fn vxTensorAddNode(
    graph: vx_graph,
    input1: vx_tensor,
    input2: vx_tensor,
    policy: vx_enum,
    output: vx_tensor,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_TENSOR_ADD, &[&input1, &input2, &choice(policy), &output]))
}

/// `input1 - input2`, for tensors as in `vxTensorAddNode`.
#[unsafe(no_mangle)]
pub extern "C" fn vxTensorSubtractNode(
    graph: vx_graph,
    input1: vx_tensor,
    input2: vx_tensor,
    policy: vx_enum,
    output: vx_tensor,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_TENSOR_SUBTRACT, &[&input1, &input2, &choice(policy), &output])
    })
}

/// `input1 * input2 * scale`, for tensors as in `vxTensorAddNode` and a scale as in `vxMultiplyNode`.
#[unsafe(no_mangle)]
pub extern "C" fn vxTensorMultiplyNode(
    graph: vx_graph,
    input1: vx_tensor,
    input2: vx_tensor,
    scale: vx_scalar,
    overflow_policy: vx_enum,
    rounding_policy: vx_enum,
    output: vx_tensor,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_TENSOR_MULTIPLY,
            &[&input1, &input2, &scale, &choice(overflow_policy), &choice(rounding_policy), &output],
        )
    })
}

/// As `vxTableLookupNode`, for a tensor of INT16 or UINT8.
#[unsafe(no_mangle)]
pub extern "C" fn vxTensorTableLookupNode(
    graph: vx_graph,
    input1: vx_tensor,
    lut: vx_lut,
    output: vx_tensor,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_TENSOR_TABLE_LOOKUP, &[&input1, &lut, &output]))
}

/// Exchanges two dimensions of a tensor of any type.
#[unsafe(no_mangle)]
pub extern "C" fn vxTensorTransposeNode(
    graph: vx_graph,
    input: vx_tensor,
    output: vx_tensor,
    dimension1: vx_size,
    dimension2: vx_size,
) -> vx_node {
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_TENSOR_TRANSPOSE,
            &[&input, &output, &Plain(VX_TYPE_SIZE, dimension1), &Plain(VX_TYPE_SIZE, dimension2)],
        )
    })
}

/// `(input - offset) / norm` between tensors of INT16, UINT8, INT8 or FLOAT32, rounded to zero. Both scalars
/// are `VX_TYPE_FLOAT32`.
#[unsafe(no_mangle)]
pub extern "C" fn vxTensorConvertDepthNode(
    graph: vx_graph,
    input: vx_tensor,
    policy: vx_enum,
    norm: vx_scalar,
    offset: vx_scalar,
    output: vx_tensor,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_TENSOR_CONVERT_DEPTH, &[&input, &choice(policy), &norm, &offset, &output])
    })
}

/// `input1 * input2 + input3` for matrices of INT16, UINT8 or INT8 with one fixed point, rounded to nearest and
/// saturated. The first dimension counts columns. `input3` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxTensorMatrixMultiplyNode(
    graph: vx_graph,
    input1: vx_tensor,
    input2: vx_tensor,
    input3: vx_tensor,
    matrix_multiply_params: *const vx_tensor_matrix_multiply_params_t,
    output: vx_tensor,
) -> vx_node {
    create(graph, |graph| {
        // SAFETY: the contract of the entry point.
        let params = unsafe { read("matrix_multiply_params", matrix_multiply_params) }?;
        let params = Plain(VX_TYPE_TENSOR_MATRIX_MULTIPLY_PARAMS, params);
        node(&graph, VX_KERNEL_TENSOR_MATRIX_MULTIPLY, &[&input1, &input2, &input3, &params, &output])
    })
}

/// Smooths a UINT8 or INT16 tensor of [width, height] or [channels, width, height] and keeps its edges.
/// `diameter` is 3, 5, 7 or 9, and `sigmaValues` counts stored units.
#[unsafe(no_mangle)]
pub extern "C" fn vxBilateralFilterNode(
    graph: vx_graph,
    src: vx_tensor,
    diameter: vx_int32,
    sigmaSpace: vx_float32,
    sigmaValues: vx_float32,
    dst: vx_tensor,
) -> vx_node {
    let [space, values] = [sigmaSpace, sigmaValues].map(|sigma| Plain(VX_TYPE_FLOAT32, sigma));
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_BILATERAL_FILTER,
            &[&src, &Plain(VX_TYPE_INT32, diameter), &space, &values, &dst],
        )
    })
}
