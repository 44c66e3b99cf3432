//! Reads a model in NNEF, and lowers its operations to layers.
//!
//! Shapes are in NNEF's order here, with the fastest axis last.

mod arguments;
mod files;
mod operations;
mod syntax;
mod windows;

use std::collections::HashMap;
use std::path::Path;

use arguments::{Arguments, Operand};
use files::Folder;
use syntax::{Assignment, Parser};

use super::movement::{Rearrange, Walk};
use crate::kernels::prelude::*;
use crate::types::limits::*;
use crate::types::{Error, ItemType, bail, ensure, error};

const GRAPH_FILE: &str = "graph.nnef";

/// Makes the next constant of the network, and lets a function fill it.
pub type Store<'a> = dyn FnMut(TensorDesc, &mut dyn FnMut(&mut [f32]) -> Result<()>) -> Result<()> + 'a;

pub fn load(path: &Path, store: &mut Store) -> Result<Network> {
    let place = |path: &Path| path.to_string_lossy().escape_debug().to_string();
    let folder = Folder::new(path).map_err(|error| error.within(place(path)))?;
    let file = place(&path.join(GRAPH_FILE));
    let text = folder.text(GRAPH_FILE).map_err(|error| error.within(&file))?;
    let at = |line: usize, error: Error| error.within(format_args!("{file}:{line}"));

    let mut parser = Parser::new(&text);
    let [inputs, outputs] = parser.head().map_err(|error| at(parser.line, error))?;
    let head_line = parser.line;
    let mut model = Model {
        folder,
        store,
        program: Program::default(),
        tensors: HashMap::new(),
        variables: HashMap::new(),
        externals: Vec::new(),
        constants: Vec::new(),
    };
    while let Some((line, assignment)) = parser.assignment().map_err(|error| at(parser.line, error))? {
        let operation = assignment.operation;
        model.assign(assignment).map_err(|error| at(line, error.within(operation)))?;
    }
    model.finish(&inputs, &outputs).map_err(|error| at(head_line, error))
}

/// Several may share a value, so reshaping costs nothing.
#[derive(Clone)]
struct Tensor {
    value: Value,
    shape: Vec<usize>,
}

impl Tensor {
    fn len(&self) -> usize {
        self.shape.iter().product()
    }

    fn strides(&self) -> Vec<usize> {
        (0..self.shape.len()).map(|axis| self.shape[axis + 1..].iter().product()).collect()
    }

    /// A walk in which each axis of `shape` has this stride.
    fn walk(start: usize, shape: &[usize], strides: &[usize]) -> Walk {
        Walk::new(start, shape.iter().copied().zip(strides.iter().copied()).rev())
    }

    /// Repeats the axes of size 1, and those that are missing at the end, to fill `shape`.
    fn repeated(&self, shape: &[usize]) -> Walk {
        let mut strides = self.strides();
        strides
            .iter_mut()
            .zip(&self.shape)
            .filter(|(_, size)| **size == 1)
            .for_each(|(stride, _)| *stride = 0);
        strides.resize(shape.len(), 0);
        Self::walk(0, shape, &strides)
    }
}

/// The count of the numbers in a tensor of this shape, if there can be one.
fn count(shape: &[usize]) -> Result<usize> {
    let rank = shape.len();
    ensure!(
        rank <= MAX_TENSOR_RANK,
        VX_ERROR_INVALID_DIMENSION,
        "a tensor has rank {rank}; the limit is {MAX_TENSOR_RANK}"
    );
    let count = shape.iter().fold(1, |count: usize, &size| count.saturating_mul(size));
    ensure!(
        (1..=MAX_MODEL_NUMBERS).contains(&count),
        VX_ERROR_INVALID_DIMENSION,
        "a tensor has the shape {shape:?}; it must have 1 to {MAX_MODEL_NUMBERS} numbers"
    );
    Ok(count)
}

struct Model<'a, 'store> {
    folder: Folder,
    store: &'a mut Store<'store>,
    program: Program,
    tensors: HashMap<&'a str, Tensor>,
    /// By label.
    variables: HashMap<&'a str, Tensor>,
    externals: Vec<Value>,
    constants: Vec<Value>,
}

impl<'a> Model<'a, '_> {
    fn assign(
        &mut self,
        Assignment { results, operation, generic, arguments }: Assignment<'a>,
    ) -> Result<()> {
        let Some(&(_, params, lower)) = operations::ALL.iter().find(|(name, ..)| *name == operation) else {
            bail!(VX_ERROR_NOT_SUPPORTED, "the operation is not supported");
        };
        ensure!(
            generic.is_none_or(|kind| kind == "scalar"),
            VX_ERROR_NOT_SUPPORTED,
            "the type must be scalar"
        );
        let tensors = lower(self, &Arguments::new(params, arguments)?)?;
        ensure!(
            tensors.len() == results.len(),
            VX_ERROR_INVALID_FORMAT,
            "it has {} results, but {} are named",
            tensors.len(),
            results.len()
        );
        for (name, tensor) in results.into_iter().zip(tensors) {
            ensure!(
                self.tensors.insert(name, tensor).is_none(),
                VX_ERROR_INVALID_FORMAT,
                "{name} is defined twice"
            );
        }
        Ok(())
    }

    fn named(&self, name: &str) -> Result<Tensor> {
        self.tensors
            .get(name)
            .cloned()
            .ok_or_else(|| error!(VX_ERROR_INVALID_FORMAT, "{name} is not defined"))
    }

    fn desc(&self, tensor: &Tensor) -> TensorDesc {
        *TensorDesc::within(&self.program.desc(tensor.value)).expect("a model has only tensors")
    }

    /// A tensor of floats.
    fn operand(&mut self, operand: Operand) -> Result<Tensor> {
        match operand {
            Operand::Number(number) => self.numbers(Vec::new(), &[number]),
            Operand::Name(name) => {
                let tensor = self.named(name)?;
                let is_float = self.desc(&tensor).item.is_float();
                ensure!(
                    is_float,
                    VX_ERROR_NOT_SUPPORTED,
                    "{name} holds integers, so it can only be an output"
                );
                Ok(tensor)
            }
        }
    }

    fn input(&mut self, call: &Arguments, name: &str) -> Result<Tensor> {
        self.operand(call.get(name)?)
    }

    fn tensor(&mut self, item: vx_type_e, shape: Vec<usize>) -> Result<Tensor> {
        ensure!(
            self.program.operands.len() < MAX_MODEL_TENSORS,
            VX_ERROR_NO_RESOURCES,
            "the limit is {MAX_MODEL_TENSORS} tensors"
        );
        let desc = TensorDesc::new(ItemType::of(item), 0, &[count(&shape)?]);
        Ok(Tensor { value: self.program.temporary(desc).value, shape })
    }

    fn constant(
        &mut self,
        shape: Vec<usize>,
        fill: &mut dyn FnMut(&mut [f32]) -> Result<()>,
    ) -> Result<Tensor> {
        let tensor = self.tensor(VX_TYPE_FLOAT32, shape)?;
        let desc = self.desc(&tensor);
        (self.store)(desc, fill)?;
        self.constants.push(tensor.value);
        Ok(tensor)
    }

    /// A constant with as many numbers as these.
    fn numbers(&mut self, shape: Vec<usize>, numbers: &[f32]) -> Result<Tensor> {
        self.constant(shape, &mut |stored| {
            stored.copy_from_slice(numbers);
            Ok(())
        })
    }

    fn layer_of(
        &mut self,
        item: vx_type_e,
        layer: impl Task,
        inputs: &[&Tensor],
        shape: Vec<usize>,
    ) -> Result<Tensor> {
        let output = self.tensor(item, shape)?;
        let reads = inputs.iter().map(|input| Read::whole(input.value)).collect();
        let ports = Ports { reads, writes: [output.value].into_iter().collect() };
        self.program.ops.push(Op { origin: 0, ports, body: Body::Task(Box::new(layer)) });
        Ok(output)
    }

    /// Adds a layer whose output is floats of this shape.
    fn layer(&mut self, layer: impl Task, inputs: &[&Tensor], shape: Vec<usize>) -> Result<Tensor> {
        self.layer_of(VX_TYPE_FLOAT32, layer, inputs, shape)
    }

    fn finish(mut self, inputs: &[&str], outputs: &[&str]) -> Result<Network> {
        ensure!(
            !outputs.is_empty() && inputs.len() + outputs.len() <= MAX_KERNEL_PARAMETERS,
            VX_ERROR_INVALID_FORMAT,
            "the graph must have an output, and at most {MAX_KERNEL_PARAMETERS} inputs and outputs"
        );
        let (mut params, mut values, mut terminals) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &name) in inputs.iter().chain(outputs).enumerate() {
            let (mut tensor, is_input) = (self.named(name)?, index < inputs.len());
            let item = self.desc(&tensor).item;
            if is_input {
                let is_own = self.externals.contains(&tensor.value) && !values.contains(&tensor.value);
                ensure!(
                    is_own,
                    VX_ERROR_INVALID_FORMAT,
                    "the input {name} must come from an external of its own"
                );
            } else if values.contains(&tensor.value) || self.constants.contains(&tensor.value) {
                let copy = Rearrange(Walk::new(0, [(tensor.len(), 1)]));
                tensor = self.layer_of(item.name(), copy, &[&tensor], tensor.shape.clone())?;
            }
            let dims: Vec<_> =
                if tensor.shape.is_empty() { vec![1] } else { tensor.shape.into_iter().rev().collect() };
            terminals.push(Terminal { name: name.into(), desc: TensorDesc::new(item, 0, &dims) });
            params.push(if is_input {
                Param::input("", VX_TYPE_TENSOR)
            } else {
                Param::output("", VX_TYPE_TENSOR)
            });
            values.push(tensor.value);
        }
        ensure!(
            self.externals.len() == inputs.len(),
            VX_ERROR_INVALID_FORMAT,
            "an external is not an input of the graph"
        );
        values.extend(self.constants);
        params.resize(values.len(), Param::input("", VX_TYPE_TENSOR));
        Ok(Network { program: self.program, params, values, terminals })
    }
}
