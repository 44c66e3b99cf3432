//! The normalization layer of OpenVX 1.2.

use crate::abi::boundary::create;
use crate::abi::call::*;
use crate::types::c::*;

/// `vxLocalResponseNormalizationLayer` with a bias of 1.
#[unsafe(no_mangle)]
pub extern "C" fn vxNormalizationLayer(
    graph: vx_graph,
    inputs: vx_tensor,
    r#type: vx_enum,
    normalization_size: vx_size,
    alpha: vx_float32,
    beta: vx_float32,
    outputs: vx_tensor,
) -> vx_node {
    let (kind, size) = (choice(r#type), Plain(VX_TYPE_SIZE, normalization_size));
    let [alpha, beta] = [alpha, beta].map(|number| Plain(VX_TYPE_FLOAT32, number));
    create(graph, |graph| {
        node(&graph, VX_KERNEL_NORMALIZATION_LAYER, &[&inputs, &kind, &size, &alpha, &beta, &outputs])
    })
}
