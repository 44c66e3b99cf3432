//! Replaces each number of a tensor by its entry in a table, as for images.

use super::dense::map_numbers;
use super::operands::*;
use super::pieces::{Spread, for_each_line};
use crate::kernels::pointwise::lookup::Lookup;
use crate::kernels::prelude::*;

pub static TABLE_LOOKUP: Kernel = Kernel {
    name: "org.khronos.openvx.tensor_table_lookup",
    id: VX_KERNEL_TENSOR_TABLE_LOOKUP as vx_enum,
    params: &[
        Param::input("input1", VX_TYPE_TENSOR),
        Param::input("lut", VX_TYPE_LUT),
        Param::output("output", VX_TYPE_TENSOR),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = tensor(node, 0, &[VX_TYPE_INT16, VX_TYPE_UINT8])?;
    let (lookup, table) = Lookup::new(node, depth(&input))?;
    // The table's entries may have any fixed point.
    let fixed_point = node.get::<TensorDesc>(2)?.fixed_point;
    let output = node.output(2, TensorDesc { fixed_point, ..*input })?;
    let task = TensorLookup { lookup, spread: Spread::new(&input, &output), size: input.item.size };
    node.task(task, &[input.value, table.value], &[output.value]);
    Ok(())
}

#[derive(Clone)]
struct TensorLookup {
    lookup: Lookup,
    spread: Spread,
    size: usize,
}

impl Task for TensorLookup {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        RowStage::begin(&mut self.lookup, inputs)?;
        let (source, sink) = ([(&self.spread, inputs.items(0))], (self.size, outputs.items(0)));
        for_each_line(machine, RowStage::cost(&self.lookup), source, sink, |[line], out| {
            vectorized!(machine.level, |simd| self.lookup.line(simd, inputs, line, out));
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        map_numbers(gpu, &["number"], self.lookup.expression()).bind(&["", "table"], &[]);
    }
}
