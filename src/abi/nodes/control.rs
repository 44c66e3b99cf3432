//! Operations that steer data through a graph.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// Copies a data object, and all that it contains, to another of the same kind, type and size.
#[unsafe(no_mangle)]
pub extern "C" fn vxCopyNode(graph: vx_graph, input: vx_reference, output: vx_reference) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_COPY, &[&input, &output]))
}

/// As `vxCopyNode`, from the input that a `VX_TYPE_BOOL` scalar picks at each run.
#[unsafe(no_mangle)]
pub extern "C" fn vxSelectNode(
    graph: vx_graph,
    condition: vx_scalar,
    true_value: vx_reference,
    false_value: vx_reference,
    output: vx_reference,
) -> vx_node {
    create(graph, |graph| node(&graph, VX_KERNEL_SELECT, &[&condition, &true_value, &false_value, &output]))
}

/// Applies a `vx_scalar_operation_e` to two scalars. An integer result wraps, and a float one that goes to an
/// integer is rounded to zero and saturates. An integer divided by an integer zero gives 0, as does the
/// remainder.
#[unsafe(no_mangle)]
pub extern "C" fn vxScalarOperationNode(
    graph: vx_graph,
    scalar_operation: vx_enum,
    a: vx_scalar,
    b: vx_scalar,
    output: vx_scalar,
) -> vx_node {
    create(graph, |graph| {
        node(&graph, VX_KERNEL_SCALAR_OPERATION, &[&choice(scalar_operation), &a, &b, &output])
    })
}
