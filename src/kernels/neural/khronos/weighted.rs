//! The kernels of `vx_khr_nn.h` that have weights.
//!
//! For UINT8, the conformance suite demands two things that the specification does not say. They are marked below,
//! and apply to no other type.

use bytemuck::{Pod, Zeroable};

use super::*;
use crate::kernels::neural::convolution::{Bias, Convolution, Exact};
use crate::kernels::neural::numbers::range;
use crate::types::bail;

const WEIGHTS: Param = Param::input("weights", VX_TYPE_TENSOR);
const BIASES: Param = Param::input("biases", VX_TYPE_TENSOR).optional();

pub static CONVOLUTION: Kernel = Kernel {
    name: "org.khronos.nn_extension.convolution_layer",
    id: VX_KERNEL_CONVOLUTION_LAYER as vx_enum,
    params: &[
        INPUT,
        WEIGHTS,
        BIASES,
        options_param("convolution_params", VX_TYPE_NN_CONVOLUTION_PARAMS),
        OUTPUT,
    ],
    expand: convolve,
};

pub static DECONVOLUTION: Kernel = Kernel {
    name: "org.khronos.nn_extension.deconvolution_layer",
    id: VX_KERNEL_DECONVOLUTION_LAYER as vx_enum,
    params: &[
        INPUT,
        WEIGHTS,
        BIASES,
        options_param("deconvolution_params", VX_TYPE_NN_DECONVOLUTION_PARAMS),
        OUTPUT,
    ],
    expand: deconvolve,
};

pub static FULLY_CONNECTED: Kernel = Kernel {
    name: "org.khronos.nn_extension.fully_connected_layer",
    id: VX_KERNEL_FULLY_CONNECTED_LAYER as vx_enum,
    params: &[
        INPUT,
        WEIGHTS,
        BIASES,
        Param::input("overflow_policy", VX_TYPE_ENUM),
        Param::input("rounding_policy", VX_TYPE_ENUM),
        OUTPUT,
    ],
    expand: connect,
};

/// [`vx_nn_convolution_params_t`] as plain bytes, with a name for the gap in it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct ConvolutionOptions {
    padding: [usize; 2],
    policies: [vx_enum; 2],
    size_rounding: vx_enum,
    gap: u32,
    dilation: [usize; 2],
}

impl From<vx_nn_convolution_params_t> for ConvolutionOptions {
    fn from(params: vx_nn_convolution_params_t) -> Self {
        Self {
            padding: [params.padding_x, params.padding_y],
            policies: [params.overflow_policy, params.rounding_policy],
            size_rounding: params.down_scale_size_rounding,
            gap: 0,
            dilation: [params.dilation_x, params.dilation_y],
        }
    }
}

fn convolve(node: &mut Node) -> Result<()> {
    let ConvolutionOptions { padding, policies, size_rounding, dilation, .. } = options(node, 3)?;
    let rounding = parse_enum("down_scale_size_rounding", size_rounding)?;
    windowed(node, policies, |axis, [input, weights, output]| {
        let window = Window::new(weights.dims[axis], dilation[axis].saturating_add(1), [padding[axis]; 2])?;
        let mut slid = slide(window, input.dims[axis], output.dims[axis], rounding)?;
        // The suite puts zeros before the first weight too.
        if input.item == VX_TYPE_UINT8 {
            slid.start += dilation[axis] as isize;
        }
        Ok(slid)
    })
}

fn deconvolve(node: &mut Node) -> Result<()> {
    let params: vx_nn_deconvolution_params_t = options(node, 3)?;
    windowed(node, [params.overflow_policy, params.rounding_policy], |axis, [input, weights, output]| {
        let (padding, extra) = [(params.padding_x, params.a_x), (params.padding_y, params.a_y)][axis];
        let (window, from, to) =
            (Window::new(weights.dims[axis], 1, [padding; 2])?, input.dims[axis], output.dims[axis]);
        let spread = window.travel(to)?.checked_sub(extra);
        let upscale = spread.map(|spread| spread.checked_div(from - 1).unwrap_or(extra + 1));
        let Some(upscale) =
            upscale.filter(|&upscale| extra < upscale && spread == Some(upscale * (from - 1)))
        else {
            bail!(
                VX_ERROR_INVALID_DIMENSION,
                "the output has a side of {to}; it must be ({from} - 1) * upscale - 2 * {padding} + {} + {extra}, for \
                 an upscale above {extra}",
                window.extent()
            );
        };
        let mut spreading = window.spreading(from, upscale, to)?.turned();
        // The suite cuts the upscaled input to the size of the original.
        if input.item == VX_TYPE_UINT8 {
            spreading.visible = from.div_ceil(upscale);
        }
        Ok(spreading)
    })
}

/// A layer with weights of `[x, y, inputs, outputs]`. `axis` gets the input, the weights and the output.
fn windowed(
    node: &mut Node,
    policies: [vx_enum; 2],
    axis: impl Fn(usize, [Tensor; 3]) -> Result<Axis>,
) -> Result<()> {
    let input = input(node, 3)?;
    let weights = tensor_like(node, 1, &input)?;
    let ([_, _, inputs, outputs, ..], batches) = (weights.dims, &input.shape()[3..]);
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("rank", weights.rank), &[4])?;
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("a count of input channels of", inputs), &[input.dims[2]])?;
    let output = output(node, 4, &input, &[&[0, 0, outputs], batches])?;
    let axes = [axis(0, [input, weights, output])?, axis(1, [input, weights, output])?];
    let (batches, bias) = (batches.iter().product(), bias(node, &input, &[&[outputs], &output.dims[..3]])?);
    let layer =
        Convolution { axes, inputs, outputs, groups: 1, batches, bias, exact: exact(&input, policies)? };
    finish(node, layer, output)
}

fn connect(node: &mut Node) -> Result<()> {
    let input = input(node, 1)?;
    let weights = tensor_like(node, 1, &input)?;
    // The output's rank tells how many of the input's dimensions are batches.
    let batch_rank = node.get::<TensorDesc>(5)?.rank.saturating_sub(1).min(input.rank - 1);
    let (core, batches) = input.shape().split_at(input.rank - batch_rank);
    let (inputs, outputs) = (core.iter().product(), weights.dims[weights.rank - 1]);
    let mut shapes = vec![vec![inputs, outputs], [core, &[outputs]].concat()];
    shapes.dedup();
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("shape", weights.shape().to_vec()), &shapes)?;
    let output = output(node, 5, &input, &[&[outputs], batches])?;
    let policies = [node.constant(3, VX_TYPE_ENUM)?, node.constant(4, VX_TYPE_ENUM)?];
    let layer = Convolution::fully_connected(
        inputs,
        outputs,
        batches.iter().product(),
        bias(node, &input, &[&[outputs]])?,
    )?;
    finish(node, Convolution { exact: exact(&input, policies)?, ..layer }, output)
}

fn bias(node: &Node, input: &Tensor, shapes: &[&[usize]]) -> Result<Bias> {
    if !node.has(2) {
        return Ok(Bias::None);
    }
    let bias = tensor_like(node, 2, input)?;
    node.require(2, VX_ERROR_INVALID_DIMENSION, ("shape", bias.shape()), shapes)?;
    Ok(if bias.rank == 1 { Bias::ByChannel } else { Bias::ByPlace })
}

/// Floats have no use for the policies.
fn exact(input: &Tensor, [overflow, rounding]: [vx_enum; 2]) -> Result<Option<Exact>> {
    let Some(range) = range(input.item.name()) else { return Ok(None) };
    Ok(Some(Exact {
        fraction: input.fixed_point as u32,
        rounds_to_even: VX_ROUND_POLICY_TO_NEAREST_EVEN == parse_enum("rounding_policy", rounding)?,
        saturates: VX_CONVERT_POLICY_SATURATE == parse_enum("overflow_policy", overflow)?,
        range,
    }))
}

fn finish(node: &mut Node, layer: Convolution, output: Tensor) -> Result<()> {
    let inputs: Vec<Tensor> =
        (0..3).filter(|&index| node.has(index)).map(|index| node.get(index)).collect::<Result<_>>()?;
    add(node, layer.task(), Seen::Integer, &inputs, output)
}
