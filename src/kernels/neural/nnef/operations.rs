//! The operations that a model may use. Those with a window are in [`windows`].

use super::*;
use crate::kernels::neural::activation::Activation;
use crate::kernels::neural::binary::{Binary, Operator};
use crate::kernels::neural::movement::Concatenate;
use crate::kernels::neural::pooling::Pool;
use crate::kernels::neural::reduction::{Reduction, Summary};
use crate::kernels::neural::softmax::Softmax;

pub type Results = Result<Vec<Tensor>>;
type Lower = for<'a> fn(&mut Model<'a, '_>, &Arguments<'a>) -> Results;

const POOL: &str = "input size border padding stride dilation";

/// Each with its parameters.
pub const ALL: &[(&str, &str, Lower)] = &[
    ("external", "shape", external),
    ("variable", "shape label", variable),
    ("constant", "shape value", constant),
    ("conv", "input filter bias border padding stride dilation groups", windows::convolve),
    ("deconv", "input filter bias border padding stride dilation output_shape groups", windows::deconvolve),
    ("linear", "input filter bias", windows::linear),
    ("multilinear_upsample", "input factor method border", windows::upsample),
    ("max_pool", POOL, |model, call| windows::pool(model, call, Pool::Max)),
    ("avg_pool", POOL, |model, call| windows::pool(model, call, Pool::Mean)),
    ("max_reduce", "input axes", |model, call| reduce(model, call, Summary::Max)),
    ("mean_reduce", "input axes", |model, call| reduce(model, call, Summary::Mean)),
    ("argmax_reduce", "input axes", |model, call| reduce(model, call, Summary::ArgMax)),
    ("softmax", "x axes", softmax),
    ("relu", "x", |model, call| unary(model, call, Activation::RELU)),
    ("sigmoid", "x", |model, call| unary(model, call, Activation::Logistic)),
    ("tanh", "x", |model, call| unary(model, call, Activation::Tanh(1.0, 1.0))),
    ("add", "x y", |model, call| chain(model, call, &[(Operator::Add, "y")])),
    ("sub", "x y", |model, call| chain(model, call, &[(Operator::Subtract, "y")])),
    ("mul", "x y", |model, call| chain(model, call, &[(Operator::Multiply, "y")])),
    ("div", "x y", |model, call| chain(model, call, &[(Operator::Divide, "y")])),
    ("min", "x y", |model, call| chain(model, call, &[(Operator::Min, "y")])),
    ("max", "x y", |model, call| chain(model, call, &[(Operator::Max, "y")])),
    ("clamp", "x a b", |model, call| chain(model, call, &[(Operator::Min, "b"), (Operator::Max, "a")])),
    ("batch_normalization", "input mean variance offset scale epsilon", normalize_batch),
    ("concat", "values axis", concatenate),
    ("split", "value axis ratios", split),
    ("reshape", "input shape axis_start axis_count", reshape),
    ("squeeze", "input axes", squeeze),
];

fn external(model: &mut Model, call: &Arguments) -> Results {
    let tensor = model.tensor(VX_TYPE_FLOAT32, call.get("shape")?)?;
    model.externals.push(tensor.value);
    Ok(vec![tensor])
}

fn variable<'a>(model: &mut Model<'a, '_>, call: &Arguments<'a>) -> Results {
    let (shape, label): (Vec<usize>, &str) = (call.get("shape")?, call.get("label")?);
    if let Some(known) = model.variables.get(label).filter(|known| known.shape == shape) {
        return Ok(vec![known.clone()]);
    }
    count(&shape)?;
    let name = format!("{label}.dat");
    let read = model
        .folder
        .tensor(&name, &shape)
        .and_then(|mut file| model.constant(shape, &mut |numbers| file.read(numbers)));
    let tensor = read.map_err(|error| error.within(name.escape_debug()))?;
    model.variables.insert(label, tensor.clone());
    Ok(vec![tensor])
}

fn constant(model: &mut Model, call: &Arguments) -> Results {
    let (shape, numbers): (Vec<usize>, Vec<f32>) = (call.get("shape")?, call.get("value")?);
    let (given, wanted) = (numbers.len(), count(&shape)?);
    if given == wanted {
        return Ok(vec![model.numbers(shape, &numbers)?]);
    }
    ensure!(given == 1, VX_ERROR_INVALID_VALUE, "value has {given} numbers; it must have 1 or {wanted}");
    let number = model.numbers(Vec::new(), &numbers)?;
    Ok(vec![model.layer(Rearrange(number.repeated(&shape)), &[&number], shape)?])
}

fn unary(model: &mut Model, call: &Arguments, activation: Activation) -> Results {
    let input = model.input(call, "x")?;
    Ok(vec![model.layer(activation, &[&input], input.shape.clone())?])
}

pub fn binary(model: &mut Model, a: &Tensor, operator: Operator, b: &Tensor) -> Result<Tensor> {
    let size = |axis| match [a, b].map(|tensor| tensor.shape.get(axis).copied().unwrap_or(1)) {
        [size, 1] | [1, size] => Ok(size),
        [size, other] if size == other => Ok(size),
        _ => Err(error!(
            VX_ERROR_INVALID_DIMENSION,
            "the shapes {:?} and {:?} do not broadcast", a.shape, b.shape
        )),
    };
    let shape = (0..a.shape.len().max(b.shape.len())).map(size).collect::<Result<Vec<_>>>()?;
    count(&shape)?;
    model.layer(Binary { operator, walks: [a.repeated(&shape), b.repeated(&shape)] }, &[a, b], shape)
}

/// Joins `x` with each of these arguments in turn.
fn chain(model: &mut Model, call: &Arguments, steps: &[(Operator, &str)]) -> Results {
    let mut result = model.input(call, "x")?;
    for &(operator, name) in steps {
        let other = model.input(call, name)?;
        result = binary(model, &result, operator, &other)?;
    }
    Ok(vec![result])
}

/// The statistics become a factor and a shift first, so that the input is passed over only twice.
fn normalize_batch(model: &mut Model, call: &Arguments) -> Results {
    let [input, mean, variance] = ["input", "mean", "variance"].map(|name| model.input(call, name));
    let [offset, scale] = [("offset", 0.0), ("scale", 1.0)]
        .map(|(name, default)| model.operand(call.or(name, Operand::Number(default))?));
    let mut deviation = variance?;
    for step in [Activation::Linear(1.0, call.or("epsilon", 0.0)?), Activation::Sqrt] {
        deviation = model.layer(step, &[&deviation], deviation.shape.clone())?;
    }
    let factor = binary(model, &scale?, Operator::Divide, &deviation)?;
    let centre = binary(model, &mean?, Operator::Multiply, &factor)?;
    let shift = binary(model, &offset?, Operator::Subtract, &centre)?;
    let scaled = binary(model, &input?, Operator::Multiply, &factor)?;
    Ok(vec![binary(model, &scaled, Operator::Add, &shift)?])
}

fn check_axis(axis: usize, tensor: &Tensor) -> Result<usize> {
    let rank = tensor.shape.len();
    ensure!(axis < rank, VX_ERROR_INVALID_VALUE, "the axis is {axis}; it must be below the rank, {rank}");
    Ok(axis)
}

/// The sizes of a tensor after, along and before neighbouring axes.
fn around(tensor: &Tensor, mut axes: Vec<usize>) -> Result<[usize; 3]> {
    axes.sort_unstable();
    let (first, end) = (
        axes.first().copied().unwrap_or(0),
        axes.last().map_or(Ok(0), |&last| check_axis(last, tensor).map(|last| last + 1))?,
    );
    ensure!(
        axes.iter().copied().eq(first..end),
        VX_ERROR_NOT_SUPPORTED,
        "the axes must be neighbours, each named once"
    );
    Ok([&tensor.shape[end..], &tensor.shape[first..end], &tensor.shape[..first]]
        .map(|sizes| sizes.iter().product()))
}

fn reduce(model: &mut Model, call: &Arguments, summary: Summary) -> Results {
    let (input, axes) = (model.input(call, "input")?, call.get::<Vec<usize>>("axes")?);
    let ([inner, count, _], mut shape) = (around(&input, axes.clone())?, input.shape.clone());
    axes.into_iter().for_each(|axis| shape[axis] = 1);
    let item = if summary == Summary::ArgMax { VX_TYPE_INT32 } else { VX_TYPE_FLOAT32 };
    Ok(vec![model.layer_of(item, Reduction { summary, inner, count }, &[&input], shape)?])
}

fn softmax(model: &mut Model, call: &Arguments) -> Results {
    let input = model.input(call, "x")?;
    let [inner, count, outer] = around(&input, call.or("axes", vec![1])?)?;
    Ok(vec![model.layer(Softmax { inner, count, outer }, &[&input], input.shape.clone())?])
}

fn concatenate(model: &mut Model, call: &Arguments) -> Results {
    let values = call.get::<Vec<Operand>>("values")?.into_iter().map(|value| model.operand(value));
    let values = values.collect::<Result<Vec<_>>>()?;
    let Some(first) = values.first() else { bail!(VX_ERROR_INVALID_VALUE, "values is empty") };
    let (axis, mut shape) = (check_axis(call.get("axis")?, first)?, first.shape.clone());
    for value in &values {
        shape[axis] = value.shape.get(axis).copied().unwrap_or(0);
        ensure!(
            value.shape == shape,
            VX_ERROR_INVALID_DIMENSION,
            "the shapes {:?} and {:?} may differ only along axis {axis}",
            first.shape,
            value.shape
        );
    }
    shape[axis] = values.iter().map(|value| value.shape[axis]).sum();
    let rows = shape[..axis].iter().product();
    let layer = Concatenate { widths: values.iter().map(|value| value.len() / rows).collect(), rows };
    Ok(vec![model.layer(layer, &values.iter().collect::<Vec<_>>(), shape)?])
}

fn split(model: &mut Model, call: &Arguments) -> Results {
    let (input, ratios) = (model.input(call, "value")?, call.get::<Vec<usize>>("ratios")?);
    let (axis, strides, parts) =
        (check_axis(call.get("axis")?, &input)?, input.strides(), ratios.iter().sum::<usize>());
    let size = input.shape[axis];
    ensure!(
        size.is_multiple_of(parts),
        VX_ERROR_INVALID_VALUE,
        "the ratios add up to {parts}; that must divide {size}"
    );
    let (mut shape, mut start) = (input.shape.clone(), 0);
    let part = |ratio: usize| {
        shape[axis] = size / parts * ratio;
        let walk = Tensor::walk(start, &shape, &strides);
        start += shape[axis] * strides[axis];
        model.layer(Rearrange(walk), &[&input], shape.clone())
    };
    ratios.into_iter().map(part).collect()
}

fn reshape(model: &mut Model, call: &Arguments) -> Results {
    let (input, sizes) = (model.input(call, "input")?, call.get::<Vec<i32>>("shape")?);
    let (start, rank) = (call.or("axis_start", 0)?, input.shape.len());
    let end = usize::try_from(call.or("axis_count", -1)?).map_or(rank, |count| start + count);
    ensure!(
        start <= end && end <= rank,
        VX_ERROR_INVALID_VALUE,
        "the axes are {start}..{end}; the rank is {rank}"
    );
    // 0 keeps a size, and -1 takes what is left.
    let size = |(axis, &size): (usize, &i32)| match size {
        0 => input.shape.get(axis).copied().unwrap_or(0),
        -1 => 1,
        _ => usize::try_from(size).unwrap_or(0),
    };
    let middle: Vec<_> = (start..).zip(&sizes).map(size).collect();
    let mut shape = [&input.shape[..start], &middle, &input.shape[end..]].concat();
    let known = count(&shape)?;
    let open: Vec<_> = (start..).zip(&sizes).filter(|(_, size)| **size == -1).collect();
    if let [(axis, _)] = open[..] {
        shape[axis] = input.len() / known;
    }
    ensure!(
        open.len() < 2 && shape.iter().product::<usize>() == input.len(),
        VX_ERROR_INVALID_DIMENSION,
        "{:?} cannot become {sizes:?}",
        input.shape
    );
    Ok(vec![Tensor { shape, ..input }])
}

fn squeeze(model: &mut Model, call: &Arguments) -> Results {
    let (input, axes) = (model.input(call, "input")?, call.get::<Vec<usize>>("axes")?);
    for &axis in &axes {
        let size = input.shape[check_axis(axis, &input)?];
        ensure!(size == 1, VX_ERROR_INVALID_DIMENSION, "axis {axis} has the size {size}; it must have 1");
    }
    let shape =
        (0..).zip(&input.shape).filter(|(axis, _)| !axes.contains(axis)).map(|(_, &size)| size).collect();
    Ok(vec![Tensor { shape, ..input }])
}
