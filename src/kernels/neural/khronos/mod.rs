//! The kernels of `vx_khr_nn.h`. Those with weights are in [`weighted`].

pub mod weighted;

use super::activation::Activation;
use super::axis::{Axis, Window};
use super::normalization::Normalization;
use super::numbers::{Seen, TYPES, as_floats};
use super::pooling::{Pool, Pooling};
use super::regions::RegionPooling;
use super::softmax::Softmax;
use crate::kernels::prelude::*;
use crate::kernels::tensor::operands::*;
use crate::types::{ItemType, ensure, parse_enum};

const INPUT: Param = Param::input("inputs", VX_TYPE_TENSOR);
const OUTPUT: Param = Param::output("outputs", VX_TYPE_TENSOR);

pub static POOLING: Kernel = Kernel {
    name: "org.khronos.nn_extension.pooling_layer",
    id: VX_KERNEL_POOLING_LAYER as vx_enum,
    params: &[
        INPUT,
        Param::input("pooling_type", VX_TYPE_ENUM),
        Param::input("pooling_size_x", VX_TYPE_SIZE),
        Param::input("pooling_size_y", VX_TYPE_SIZE),
        Param::input("pooling_padding_x", VX_TYPE_SIZE),
        Param::input("pooling_padding_y", VX_TYPE_SIZE),
        Param::input("rounding", VX_TYPE_ENUM),
        OUTPUT,
    ],
    expand: pool,
};

pub static ROI_POOLING: Kernel = Kernel {
    name: "org.khronos.nn_extension.roi_pooling_layer",
    id: VX_KERNEL_ROI_POOLING_LAYER as vx_enum,
    params: &[
        INPUT,
        Param::input("input_rois", VX_TYPE_TENSOR),
        options_param("roi_pool_params", VX_TYPE_NN_ROI_POOL_PARAMS),
        OUTPUT,
    ],
    expand: pool_regions,
};

pub static SOFTMAX: Kernel = Kernel {
    name: "org.khronos.nn_extension.softmax_layer",
    id: VX_KERNEL_SOFTMAX_LAYER as vx_enum,
    params: &[INPUT, OUTPUT],
    expand: softmax,
};

pub static ACTIVATION: Kernel = Kernel {
    name: "org.khronos.nn_extension.activation_layer",
    id: VX_KERNEL_ACTIVATION_LAYER as vx_enum,
    params: &[
        INPUT,
        Param::input("function", VX_TYPE_ENUM),
        Param::input("a", VX_TYPE_FLOAT32),
        Param::input("b", VX_TYPE_FLOAT32),
        OUTPUT,
    ],
    expand: activate,
};

const NORM_TYPE: Param = Param::input("type", VX_TYPE_ENUM);
const NORM_SIZE: Param = Param::input("normalization_size", VX_TYPE_SIZE);
const ALPHA: Param = Param::input("alpha", VX_TYPE_FLOAT32);
const BETA: Param = Param::input("beta", VX_TYPE_FLOAT32);

pub static LOCAL_RESPONSE_NORMALIZATION: Kernel = Kernel {
    name: "org.khronos.nn_extension.local_response_normalization_layer",
    id: VX_KERNEL_LOCAL_RESPONSE_NORMALIZATION_LAYER as vx_enum,
    params: &[INPUT, NORM_TYPE, NORM_SIZE, ALPHA, BETA, Param::input("bias", VX_TYPE_FLOAT32), OUTPUT],
    expand: |node| node.constant(5, VX_TYPE_FLOAT32).and_then(|bias| normalize(node, bias, 6)),
};

/// The form of OpenVX 1.2, which has no bias.
pub static NORMALIZATION: Kernel = Kernel {
    name: "org.khronos.nn_extension.normalization_layer",
    id: VX_KERNEL_NORMALIZATION_LAYER,
    params: &[INPUT, NORM_TYPE, NORM_SIZE, ALPHA, BETA, OUTPUT],
    expand: |node| normalize(node, 1.0, 5),
};

const fn options_param(name: &'static str, item: vx_nn_type_e) -> Param {
    Param { kind: item as vx_enum, ..Param::input(name, VX_TYPE_SCALAR) }
}

/// The struct in a parameter from [`options_param`].
fn options<T: bytemuck::Pod>(node: &mut Node, index: usize) -> Result<T> {
    let (item, wanted) = (node.get::<ScalarDesc>(index)?.item, ItemType::standard(node.params[index].kind));
    node.require(index, VX_ERROR_INVALID_TYPE, ("type", item), wanted.as_slice())?;
    Ok(bytemuck::pod_read_unaligned(&node.constant_bytes(index)?))
}

/// The first input, of at least this rank.
fn input(node: &Node, least_rank: usize) -> Result<Tensor> {
    let input = tensor(node, 0, TYPES)?;
    if !(0..16).contains(&input.fixed_point) {
        let complaint = format_args!("has fixed point {}; it must be from 0 to 15", input.fixed_point);
        return Err(node.reject(0, VX_ERROR_INVALID_FORMAT, complaint));
    }
    if input.rank < least_rank {
        let complaint =
            format_args!("has rank {}; it must be [width, height, channels] and any batches", input.rank);
        return Err(node.reject(0, VX_ERROR_INVALID_DIMENSION, complaint));
    }
    Ok(input)
}

/// An output with the input's type. The sizes that are 0 are the application's choice.
fn output(node: &mut Node, index: usize, input: &Tensor, dims: &[&[usize]]) -> Result<Tensor> {
    node.output(index, TensorDesc::new(input.item, input.fixed_point, &dims.concat()))
}

/// Adds one layer between tensors of any of the types.
fn add(node: &mut Node, layer: impl Task, seen: Seen, inputs: &[Tensor], output: Tensor) -> Result<()> {
    as_floats(node, seen, (inputs, output), |node, reads, write| {
        node.task(layer, reads, &[write]);
        Ok(())
    })
}

/// The axis with the least stride that gives the output's size.
fn slide(window: Window, input: usize, output: usize, rounding: vx_nn_rounding_type_e) -> Result<Axis> {
    let travel = window.travel(input)?;
    let (stride, moves) = match rounding {
        VX_NN_DS_SIZE_ROUNDING_FLOOR => (travel / output + 1, travel / (travel / output + 1)),
        VX_NN_DS_SIZE_ROUNDING_CEILING => {
            let stride = travel.div_ceil((output - 1).max(1)).max(1);
            (stride, travel.div_ceil(stride))
        }
    };
    ensure!(
        moves + 1 == output,
        VX_ERROR_INVALID_DIMENSION,
        "no stride turns the input's side of {input} into the output's of {output}, with a window that spans {} and \
         {rounding:?}",
        window.extent()
    );
    window.sliding(input, stride, output)
}

fn pool(node: &mut Node) -> Result<()> {
    let input = input(node, 3)?;
    let (kind, rounding) =
        (node.choice(1, vx_nn_pooling_type_e::ALL)?, node.choice(6, vx_nn_rounding_type_e::ALL)?);
    let output = output(node, 7, &input, &[&[0, 0], &input.shape()[2..]])?;
    let padding = [node.constant(4, VX_TYPE_SIZE)?, node.constant(5, VX_TYPE_SIZE)?];
    let [across, down] = [0, 1].map(|axis| {
        let window = Window::new(node.constant(2 + axis, VX_TYPE_SIZE)?, 1, [padding[axis]; 2])?;
        slide(window, input.dims[axis], output.dims[axis], rounding)
    });
    let (pool, zeros) = match kind {
        VX_NN_POOLING_MAX => (Pool::Max, padding),
        VX_NN_POOLING_AVG => (Pool::Mean, Pooling::ALL_ZEROS),
    };
    add(node, Pooling { pool, axes: [across?, down?], zeros }, Seen::Integer, &[input], output)
}

fn pool_regions(node: &mut Node) -> Result<()> {
    let (input, corners) = (input(node, 3)?, tensor(node, 1, TYPES)?);
    node.require(0, VX_ERROR_INVALID_DIMENSION, ("rank", input.rank), &[3, 4])?;
    let kind: vx_nn_pooling_type_e = parse_enum("pool_type", options(node, 2)?)?;
    node.require(2, VX_ERROR_NOT_SUPPORTED, ("pool_type", kind), &[VX_NN_POOLING_MAX])?;
    let ([width, height, channels, ..], regions, batches) =
        (input.dims, corners.dims[1], &input.shape()[3..]);
    node.require(
        1,
        VX_ERROR_INVALID_DIMENSION,
        ("shape", corners.shape()),
        &[&[&[4, regions], batches].concat()],
    )?;
    let output = output(node, 3, &input, &[&[0, 0, channels, regions], batches])?;
    let cells = [output.dims[0], output.dims[1]];
    add(
        node,
        RegionPooling { input: [width, height], cells, channels, regions },
        Seen::Integer,
        &[input, corners],
        output,
    )
}

fn softmax(node: &mut Node) -> Result<()> {
    let input = input(node, 1)?;
    let (output, axis) = (node.output(1, input.desc)?, if input.rank > 2 { 2 } else { 0 });
    add(node, Softmax::along(input.shape(), axis..axis + 1), Seen::Value, &[input], output)
}

fn activate(node: &mut Node) -> Result<()> {
    let (input, a, b) =
        (input(node, 1)?, node.constant(2, VX_TYPE_FLOAT32)?, node.constant(3, VX_TYPE_FLOAT32)?);
    let activation = match node.choice(1, vx_nn_activation_function_e::ALL)? {
        VX_NN_ACTIVATION_LOGISTIC => Activation::Logistic,
        VX_NN_ACTIVATION_HYPERBOLIC_TAN => Activation::Tanh(a, b),
        VX_NN_ACTIVATION_RELU => Activation::RELU,
        VX_NN_ACTIVATION_BRELU => Activation::Clamp(0.0, a),
        VX_NN_ACTIVATION_SOFTRELU => Activation::Softplus,
        VX_NN_ACTIVATION_ABS => Activation::Abs,
        VX_NN_ACTIVATION_SQUARE => Activation::Square,
        VX_NN_ACTIVATION_SQRT => Activation::Sqrt,
        VX_NN_ACTIVATION_LINEAR => Activation::Linear(a, b),
    };
    let output = node.output(4, input.desc)?;
    add(node, activation, Seen::Value, &[input], output)
}

fn normalize(node: &mut Node, bias: f32, output: usize) -> Result<()> {
    let (input, size) = (input(node, 3)?, node.constant::<usize>(2, VX_TYPE_SIZE)?);
    if size % 2 == 0 {
        return Err(node.reject(2, VX_ERROR_INVALID_VALUE, format_args!("is {size}; it must be odd")));
    }
    let [width, height, channels, ..] = input.dims;
    let (sides, window) = match node.choice(1, vx_nn_norm_type_e::ALL)? {
        VX_NN_NORMALIZATION_SAME_MAP => ([width, height], [size, size]),
        VX_NN_NORMALIZATION_ACROSS_MAPS => ([width * height, channels], [1, size]),
    };
    let layer = Normalization {
        alpha: node.constant(3, VX_TYPE_FLOAT32)?,
        beta: node.constant(4, VX_TYPE_FLOAT32)?,
        bias,
    };
    let output = node.output(output, input.desc)?;
    as_floats(node, Seen::Value, (&[input], output), |node, reads, write| {
        layer.add(node, sides, window, [reads[0], write])
    })
}
