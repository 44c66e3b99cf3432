//! Copies a data object of any kind, with all that it contains.

use crate::kernels::prelude::*;

pub static COPY: Kernel = Kernel {
    name: "org.khronos.openvx.copy",
    id: VX_KERNEL_COPY as vx_enum,
    params: &[Param::input("input", VX_TYPE_REFERENCE), Param::output("output", VX_TYPE_REFERENCE)],
    expand: |node| matched(node, 0, 1)?.into_iter().try_for_each(|(from, to)| node.copy(from, to)),
};

/// Makes an output like an input, and pairs their values.
pub fn matched(node: &mut Node, input: usize, output: usize) -> Result<Vec<(Value, Value)>> {
    let (from, to) = (node.any(input)?.value.operand(), node.any(output)?.value.operand());
    settle_like(node.program, from, to).map_err(|error| error.within(node.params[output].label(output)))?;
    Ok(node.program.values(from).into_iter().zip(node.program.values(to)).collect())
}

fn settle_like(program: &mut Program, from: OperandId, to: OperandId) -> Result<()> {
    let (have, wanted) = (program.operands[to].desc, program.operands[from].desc);
    let settled = have.settle(wanted)?;
    // Settling lets an array have room to spare, which a copy may not.
    crate::types::ensure!(
        Layout::of(&settled, 0) == Layout::of(&wanted, 0),
        VX_ERROR_INVALID_DIMENSION,
        "it is {have}; it must be {wanted}"
    );
    program.operands[to].desc = settled;
    let mut items = program.operands[from].items.clone().into_iter().zip(program.operands[to].items.clone());
    items.try_for_each(|(from, to)| settle_like(program, from, to))
}
