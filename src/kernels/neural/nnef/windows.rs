//! The operations that slide a window over `[batch, channel, y, x]`, and `linear`, which shares their bias.

use super::operations::{Results, binary};
use super::*;
use crate::kernels::neural::axis::{Axis, Window};
use crate::kernels::neural::binary::Operator;
use crate::kernels::neural::convolution::{Bias, Convolution};
use crate::kernels::neural::pooling::{Pool, Pooling};

/// A tensor of a known rank, with its shape.
type Ranked<const RANK: usize> = (Tensor, [usize; RANK]);

fn ranked<const RANK: usize>(model: &mut Model, call: &Arguments, name: &str) -> Result<Ranked<RANK>> {
    let tensor = model.input(call, name)?;
    let Ok(shape) = tensor.shape[..].try_into() else {
        bail!(VX_ERROR_NOT_SUPPORTED, "{name} has the shape {:?}; it must have rank {RANK}", tensor.shape);
    };
    Ok((tensor, shape))
}

/// How a window moves along one axis.
#[derive(Clone, Copy)]
struct Motion {
    taps: usize,
    stride: usize,
    dilation: usize,
    /// Without one, the window stops at every stride's start.
    padding: Option<[usize; 2]>,
}

impl Motion {
    /// One for each of `taps`.
    fn all(call: &Arguments, taps: &[usize]) -> Result<Vec<Self>> {
        let rank = taps.len();
        let is_padded = !call.or("padding", Vec::<[usize; 2]>::new())?.is_empty();
        let padding = call.each("padding", rank, [0; 2])?;
        let (stride, dilation) =
            (call.each::<usize>("stride", rank, 1)?, call.each::<usize>("dilation", rank, 1)?);
        ensure!(
            !stride.contains(&0) && !dilation.contains(&0),
            VX_ERROR_INVALID_VALUE,
            "strides and dilations must be at least 1"
        );
        let motion = |axis: usize| Self {
            taps: taps[axis],
            stride: stride[axis],
            dilation: dilation[axis],
            padding: is_padded.then_some(padding[axis]),
        };
        Ok((0..rank).map(motion).collect())
    }

    fn extent(&self) -> Result<usize> {
        Ok(Window::new(self.taps, self.dilation, [0; 2])?.extent())
    }

    /// The window over an axis of this size, and how often it stops.
    fn over(&self, size: usize) -> Result<(Window, usize)> {
        let needed = ((size.div_ceil(self.stride) - 1) * self.stride + self.extent()?).saturating_sub(size);
        let window =
            Window::new(self.taps, self.dilation, self.padding.unwrap_or([needed / 2, needed.div_ceil(2)]))?;
        Ok((window, window.travel(size)? / self.stride + 1))
    }

    fn sliding(&self, input: usize) -> Result<Axis> {
        let (window, output) = self.over(input)?;
        window.sliding(input, self.stride, output)
    }

    fn spreading(&self, input: usize, output: Option<usize>) -> Result<Axis> {
        let whole = (input - 1) * self.stride + self.extent()?;
        let cut = self.padding.map(|[before, after]| whole.saturating_sub(before + after));
        let output = output.or(cut).unwrap_or(input * self.stride);
        ensure!(output > 0, VX_ERROR_INVALID_DIMENSION, "the output has a side of 0");
        let (window, stops) = self.over(output)?;
        ensure!(
            stops == input,
            VX_ERROR_INVALID_DIMENSION,
            "an output side of {output} needs an input side of {stops}, not {input}"
        );
        window.spreading(input, self.stride, output)
    }
}

fn shape_after(batches: usize, channels: usize, [across, down]: &[Axis; 2]) -> Vec<usize> {
    vec![batches, channels, down.output, across.output]
}

/// Adds the layer, with the call's bias inside it if that is one number for each channel.
fn with_bias(
    model: &mut Model,
    call: &Arguments,
    layer: Convolution,
    [input, filter]: [&Tensor; 2],
    shape: Vec<usize>,
) -> Results {
    let bias = Some(call.or("bias", Operand::Number(0.0))?).filter(|&bias| bias != Operand::Number(0.0));
    let Some(bias) = bias.map(|bias| model.operand(bias)).transpose()? else {
        return Ok(vec![model.layer(layer.task(), &[input, filter], shape)?]);
    };
    // A bias of rank 1 lies along the channels, unlike an operand that broadcasts.
    let is_by_channel = bias.len() == shape[1] && bias.shape.get(1).is_none_or(|&size| size == shape[1]);
    if is_by_channel {
        return Ok(vec![model.layer(
            Convolution { bias: Bias::ByChannel, ..layer }.task(),
            &[input, filter, &bias],
            shape,
        )?]);
    }
    ensure!(
        bias.len() == 1,
        VX_ERROR_INVALID_DIMENSION,
        "bias has the shape {:?}; it must be [1, {}] or one number",
        bias.shape,
        shape[1]
    );
    let sums = model.layer(layer.task(), &[input, filter], shape)?;
    Ok(vec![binary(model, &sums, Operator::Add, &Tensor { shape: Vec::new(), ..bias })?])
}

/// What `conv` and `deconv` share: the input, the filter, and the motion down and across.
fn filtering(model: &mut Model, call: &Arguments) -> Result<([Ranked<4>; 2], Vec<Motion>)> {
    let (input, filter) = (ranked(model, call, "input")?, ranked(model, call, "filter")?);
    call.choice("border", "constant", &["constant"])?;
    let motions = Motion::all(call, &filter.1[2..])?;
    Ok(([input, filter], motions))
}

fn check_filter(fits: bool, filter: &Tensor, channels: usize, groups: usize) -> Result<()> {
    ensure!(
        fits,
        VX_ERROR_INVALID_DIMENSION,
        "filter has the shape {:?}, which does not fit {channels} channels in {groups} groups",
        filter.shape
    );
    Ok(())
}

pub fn convolve(model: &mut Model, call: &Arguments) -> Results {
    let ([(input, [batches, channels, height, width]), (filter, [filters, inputs, ..])], motions) =
        filtering(model, call)?;
    let groups = Some(call.or("groups", 1)?).filter(|&groups| groups > 0).unwrap_or(channels);
    check_filter(inputs * groups == channels && filters.is_multiple_of(groups), &filter, channels, groups)?;
    let axes = [motions[1].sliding(width)?, motions[0].sliding(height)?];
    let layer = Convolution {
        axes,
        inputs,
        outputs: filters / groups,
        groups,
        batches,
        bias: Bias::None,
        exact: None,
    };
    with_bias(model, call, layer, [&input, &filter], shape_after(batches, filters, &axes))
}

pub fn deconvolve(model: &mut Model, call: &Arguments) -> Results {
    let ([(input, [batches, channels, height, width]), (filter, [filters, outputs, rows, columns])], motions) =
        filtering(model, call)?;
    let wanted: Vec<usize> = call.or("output_shape", Vec::new())?;
    let groups = [call.or("groups", 1)?, wanted.get(1).copied().unwrap_or(0)]
        .into_iter()
        .find(|&groups| groups > 0)
        .unwrap_or(channels);
    check_filter(filters == channels && channels.is_multiple_of(groups), &filter, channels, groups)?;
    let axes = [
        motions[1].spreading(width, wanted.get(3).copied())?,
        motions[0].spreading(height, wanted.get(2).copied())?,
    ];
    let shape = shape_after(batches, outputs * groups, &axes);
    ensure!(
        wanted.is_empty() || wanted == shape,
        VX_ERROR_INVALID_DIMENSION,
        "output_shape must be {shape:?}"
    );

    // The filter has its input channels outermost.
    let (inputs, taps) = (channels / groups, rows * columns);
    let order = vec![groups, outputs, inputs, taps];
    let walk = Tensor::walk(0, &order, &[inputs * outputs * taps, taps, outputs * taps, 1]);
    let filter = model.layer(Rearrange(walk), &[&filter], order)?;
    let layer = Convolution { axes, inputs, outputs, groups, batches, bias: Bias::None, exact: None };
    with_bias(model, call, layer, [&input, &filter], shape)
}

pub fn linear(model: &mut Model, call: &Arguments) -> Results {
    let ((input, [batches, inputs]), (filter, [outputs, terms])) =
        (ranked(model, call, "input")?, ranked(model, call, "filter")?);
    check_filter(terms == inputs, &filter, inputs, 1)?;
    let layer = Convolution::fully_connected(inputs, outputs, batches, Bias::None)?;
    with_bias(model, call, layer, [&input, &filter], vec![batches, outputs])
}

/// Doubling is the deconvolution of each plane with a tent.
pub fn upsample(model: &mut Model, call: &Arguments) -> Results {
    let (input, [batches, channels, height, width]) = ranked(model, call, "input")?;
    ensure!(call.get::<Vec<usize>>("factor")? == [2, 2], VX_ERROR_NOT_SUPPORTED, "factor must be [2, 2]");
    call.choice("border", "replicate", &["constant"])?;
    let (tent, padding): (&[f32], _) =
        match call.choice("method", "symmetric", &["symmetric", "asymmetric"])? {
            "symmetric" => (&[0.25, 0.75, 0.75, 0.25], [1, 1]),
            _ => (&[0.5, 1.0, 0.5], [1, 0]),
        };
    let weights: Vec<_> = tent.iter().flat_map(|down| tent.iter().map(move |across| down * across)).collect();
    let filter = model.numbers(vec![weights.len()], &weights)?;
    let motion = Motion { taps: tent.len(), stride: 2, dilation: 1, padding: Some(padding) };
    let axes = [motion.spreading(width, None)?, motion.spreading(height, None)?];
    let layer = Convolution { axes, ..Convolution::fully_connected(1, 1, batches * channels, Bias::None)? };
    Ok(vec![model.layer(layer.task(), &[&input, &filter], shape_after(batches, channels, &axes))?])
}

pub fn pool(model: &mut Model, call: &Arguments, pool: Pool) -> Results {
    let (input, [batches, channels, height, width]) = ranked(model, call, "input")?;
    let motions = Motion::all(call, &call.get::<Vec<usize>>("size")?)?;
    let stays = |motion: &Motion| {
        motion.taps == 1 && motion.stride == 1 && motion.padding.is_none_or(|padding| padding == [0; 2])
    };
    ensure!(
        motions.len() == 4 && motions[..2].iter().all(stays),
        VX_ERROR_NOT_SUPPORTED,
        "size must have 4 items, and the window must not move or reach along batches and channels"
    );
    let zeros = match call.choice("border", "constant", &["constant", "ignore"])? {
        "constant" => Pooling::ALL_ZEROS,
        _ => [0; 2],
    };
    let axes = [motions[3].sliding(width)?, motions[2].sliding(height)?];
    Ok(vec![model.layer(Pooling { pool, axes, zeros }, &[&input], shape_after(batches, channels, &axes))?])
}
