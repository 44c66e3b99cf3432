//! The layers of neural networks. Their tensors are all FLOAT32, FLOAT16, INT16, UINT8 or INT8, with one fixed point.

use std::sync::Arc;

use bytemuck::Pod;

use crate::abi::boundary::{create, read};
use crate::abi::call::*;
use crate::graph::Graph;
use crate::kernels::neural::khronos::weighted::ConvolutionOptions;
use crate::object::{Data, Reference};
use crate::types::c::*;
use crate::types::{ItemType, Result, ensure};

/// The caller's struct, as a scalar that holds a `Held`.
///
/// # Safety
/// `params` is null, or points to `size` bytes.
unsafe fn options<T: Copy, Held: Pod + From<T>>(
    graph: &Graph,
    item: vx_nn_type_e,
    params: *const T,
    size: vx_size,
) -> Result<Arc<Data>> {
    let wanted = size_of::<T>();
    ensure!(
        size == wanted,
        VX_ERROR_INVALID_PARAMETERS,
        "the size of the parameters is {size}; it must be {wanted}"
    );
    // SAFETY: the caller's promise, and the check above.
    let held = Held::from(unsafe { read("the pointer to the parameters", params) }?);
    Data::scalar(graph.header().context(), ItemType { id: item.raw(), size }, bytemuck::bytes_of(&held))
}

/// Convolves [width, height, channels, batches...] with weights of [x, y, input channels, output channels]. The
/// stride is the least that gives the output's size. `biases` is NULL, [channels] or [width, height, channels].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxConvolutionLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    weights: vx_tensor,
    biases: vx_tensor,
    convolution_params: *const vx_nn_convolution_params_t,
    size_of_convolution_params: vx_size,
    outputs: vx_tensor,
) -> vx_node {
    create(graph, |graph| {
        let (item, size) = (VX_TYPE_NN_CONVOLUTION_PARAMS, size_of_convolution_params);
        // SAFETY: the contract of the entry point.
        let params = unsafe { options::<_, ConvolutionOptions>(&graph, item, convolution_params, size) }?;
        node(&graph, VX_KERNEL_CONVOLUTION_LAYER.raw(), &[&inputs, &weights, &biases, &params, &outputs])
    })
}

/// Puts zeros between the input's numbers, as many as give the output's size, and convolves the result.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxDeconvolutionLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    weights: vx_tensor,
    biases: vx_tensor,
    deconvolution_params: *const vx_nn_deconvolution_params_t,
    size_of_deconv_params: vx_size,
    outputs: vx_tensor,
) -> vx_node {
    type Params = vx_nn_deconvolution_params_t;
    create(graph, |graph| {
        let (item, size) = (VX_TYPE_NN_DECONVOLUTION_PARAMS, size_of_deconv_params);
        // SAFETY: the contract of the entry point.
        let params = unsafe { options::<_, Params>(&graph, item, deconvolution_params, size) }?;
        node(&graph, VX_KERNEL_DECONVOLUTION_LAYER.raw(), &[&inputs, &weights, &biases, &params, &outputs])
    })
}

/// Turns [inputs, batches...] or [width, height, channels, batches...] into [outputs, batches...], with weights of
/// [inputs, outputs] or [width, height, channels, outputs]. `biases` is NULL or [outputs].
#[unsafe(no_mangle)]
pub extern "C" fn vxFullyConnectedLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    weights: vx_tensor,
    biases: vx_tensor,
    overflow_policy: vx_enum,
    rounding_policy: vx_enum,
    outputs: vx_tensor,
) -> vx_node {
    let [overflow, rounding] = [overflow_policy, rounding_policy].map(choice);
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_FULLY_CONNECTED_LAYER.raw(),
            &[&inputs, &weights, &biases, &overflow, &rounding, &outputs],
        )
    })
}

/// The maximum or the mean of each window, with zeros as padding. The stride is the least that gives the output's size.
#[unsafe(no_mangle)]
pub extern "C" fn vxPoolingLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    pooling_type: vx_enum,
    pooling_size_x: vx_size,
    pooling_size_y: vx_size,
    pooling_padding_x: vx_size,
    pooling_padding_y: vx_size,
    rounding: vx_enum,
    outputs: vx_tensor,
) -> vx_node {
    let [x, y, pad_x, pad_y] = [pooling_size_x, pooling_size_y, pooling_padding_x, pooling_padding_y]
        .map(|size| Plain(VX_TYPE_SIZE, size));
    let [kind, rounding] = [pooling_type, rounding].map(choice);
    create(graph, |graph| {
        node(
            &graph,
            VX_KERNEL_POOLING_LAYER.raw(),
            &[&inputs, &kind, &x, &y, &pad_x, &pad_y, &rounding, &outputs],
        )
    })
}

/// Pools each rectangle of [4, regions, batches] to the output's size: [width, height, channels, regions, batches].
/// A rectangle is its left, top, right and bottom pixel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxROIPoolingLayer(
    graph: vx_graph,
    input_data: vx_tensor,
    input_rois: vx_tensor,
    roi_pool_params: *const vx_nn_roi_pool_params_t,
    size_of_roi_params: vx_size,
    output_arr: vx_tensor,
) -> vx_node {
    type Params = vx_nn_roi_pool_params_t;
    create(graph, |graph| {
        // SAFETY: the contract of the entry point.
        let params = unsafe {
            options::<_, Params>(&graph, VX_TYPE_NN_ROI_POOL_PARAMS, roi_pool_params, size_of_roi_params)
        }?;
        node(&graph, VX_KERNEL_ROI_POOLING_LAYER.raw(), &[&input_data, &input_rois, &params, &output_arr])
    })
}

/// Softmax along the third dimension, or along the first of a tensor that has fewer.
#[unsafe(no_mangle)]
pub extern "C" fn vxSoftmaxLayer(graph: vx_graph, inputs: vx_tensor, outputs: vx_tensor) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_SOFTMAX_LAYER.raw(), &[&inputs, &outputs]))
}

/// Divides each number by `(bias + alpha * mean)^beta`, with the mean of the squares in a window of odd size around it.
#[unsafe(no_mangle)]
pub extern "C" fn vxLocalResponseNormalizationLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    r#type: vx_enum,
    normalization_size: vx_size,
    alpha: vx_float32,
    beta: vx_float32,
    bias: vx_float32,
    outputs: vx_tensor,
) -> vx_node {
    let (kernel, size) =
        (VX_KERNEL_LOCAL_RESPONSE_NORMALIZATION_LAYER.raw(), Plain(VX_TYPE_SIZE, normalization_size));
    let [alpha, beta, bias] = [alpha, beta, bias].map(|number| Plain(VX_TYPE_FLOAT32, number));
    create(graph, |graph| {
        node(&graph, kernel, &[&inputs, &choice(r#type), &size, &alpha, &beta, &bias, &outputs])
    })
}

/// Applies one of `vx_nn_activation_function_e` to each number.
#[unsafe(no_mangle)]
pub extern "C" fn vxActivationLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    function: vx_enum,
    a: vx_float32,
    b: vx_float32,
    outputs: vx_tensor,
) -> vx_node {
    let [a, b] = [a, b].map(|number| Plain(VX_TYPE_FLOAT32, number));
    create(graph, |graph| {
        node(&graph, VX_KERNEL_ACTIVATION_LAYER.raw(), &[&inputs, &choice(function), &a, &b, &outputs])
    })
}
