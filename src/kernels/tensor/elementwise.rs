//! Sums, differences and products of two tensors. Either input is repeated along its axes of length 1.

use super::dense::map_numbers;
use super::operands::*;
use super::pieces::{Spread, for_each_line};
use crate::kernels::pointwise::binary::{Binary, Operator};
use crate::kernels::pointwise::line::{Arithmetic, Depths, Lines, saturates};
use crate::kernels::pointwise::multiply::{Multiply, rounds};
use crate::kernels::prelude::*;

const FIRST: Param = Param::input("input1", VX_TYPE_TENSOR);
const SECOND: Param = Param::input("input2", VX_TYPE_TENSOR);
const OUTPUT: Param = Param::output("output", VX_TYPE_TENSOR);
const WITH_POLICY: &[Param] = &[FIRST, SECOND, Param::input("policy", VX_TYPE_ENUM), OUTPUT];

pub static ADD: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_add",
    id: VX_KERNEL_TENSOR_ADD as vx_enum,
    params: WITH_POLICY,
    expand: |node| expand_binary(node, Operator::Add),
};

pub static SUBTRACT: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_subtract",
    id: VX_KERNEL_TENSOR_SUBTRACT as vx_enum,
    params: WITH_POLICY,
    expand: |node| expand_binary(node, Operator::Subtract),
};

pub static MULTIPLY: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_multiply",
    id: VX_KERNEL_TENSOR_MULTIPLY as vx_enum,
    params: &[
        FIRST,
        SECOND,
        Param::input("scale", VX_TYPE_SCALAR),
        Param::input("overflow_policy", VX_TYPE_ENUM),
        Param::input("rounding_policy", VX_TYPE_ENUM),
        OUTPUT,
    ],
    expand: expand_multiply,
};

fn expand_binary(node: &mut Node, operator: Operator) -> Result<()> {
    let tensors @ [a, b, output] = tensors(node, 3)?;
    let binary = Binary { operator, depths: Depths::all(depth(&a), saturates(node, 2)?) };
    node.task(Elementwise::new(binary, tensors), &[a.value, b.value], &[output.value]);
    Ok(())
}

fn expand_multiply(node: &mut Node) -> Result<()> {
    let tensors @ [a, b, output] = tensors(node, 5)?;
    let scale = node.scalar(2, VX_TYPE_FLOAT32)?;
    let multiply = Multiply::new(Depths::all(depth(&a), saturates(node, 3)?), rounds(node, 4)?, unit(&a));
    node.task(Elementwise::new(multiply, tensors), &[a.value, b.value, scale.value], &[output.value]);
    Ok(())
}

/// The two inputs, and their output at this index.
fn tensors(node: &mut Node, output: usize) -> Result<[Tensor; 3]> {
    let a = tensor(node, 0, INTEGERS)?;
    let b = tensor_like(node, 1, &a)?;
    if a.dims.iter().zip(b.dims).any(|(&a, b)| a != b && a.min(b) > 1) {
        let complaint = format_args!(
            "has shape {:?}; each dimension must be 1 or match {:?}, where that is not 1",
            b.shape(),
            a.shape()
        );
        return Err(node.reject(1, VX_ERROR_INVALID_DIMENSION, complaint));
    }
    let dims = std::array::from_fn(|axis| a.dims[axis].max(b.dims[axis]));
    Ok([a, b, node.output(output, TensorDesc { dims, rank: a.rank.max(b.rank), ..*a })?])
}

#[derive(Clone)]
struct Elementwise<A> {
    arithmetic: A,
    spreads: [Spread; 2],
    size: usize,
}

impl<A> Elementwise<A> {
    fn new(arithmetic: A, [a, b, output]: [Tensor; 3]) -> Self {
        Self { arithmetic, spreads: [a, b].map(|input| Spread::new(&input, &output)), size: output.item.size }
    }
}

impl<A: Arithmetic> Task for Elementwise<A> {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        self.arithmetic.begin(inputs)?;
        let sources = [0, 1].map(|index| (&self.spreads[index], inputs.items(index)));
        let sink = (self.size, outputs.items(0));
        for_each_line(machine, self.arithmetic.cost(), sources, sink, |inputs, output| {
            vectorized!(machine.level, |simd| self.arithmetic.compute(simd, Lines::One(inputs, output)));
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        if self.spreads.iter().all(Spread::is_whole) {
            return self.arithmetic.equip(map_numbers(gpu, &["a", "b"], &self.arithmetic.expression()));
        }
        let names = ["first_axes", "second_axes"];
        let [a, b] = [0, 1].map(|input| self.spreads[input].index(names[input]));
        let code = format!(
            "const int a = first[{a}], b = second[{b}];\ndst[index] = {};",
            self.arithmetic.expression()
        );
        let shader = gpu.map_items(&["first", "second"], &["dst"], &code);
        self.spreads.iter().zip(names).for_each(|(spread, name)| spread.equip(shader, name));
        self.arithmetic.equip(shader);
    }
}
