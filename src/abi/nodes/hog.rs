//! Histograms of oriented gradients.

use crate::abi::boundary::{create, read};
use crate::abi::call::*;
use crate::types::c::*;

/// The mean gradient magnitude and the histogram of orientations of each cell of a U8 image, as INT16 tensors.
/// `magnitudes` may be NULL. If `bins` has the fixed point 8, the results are those that the Khronos suite
/// expects; with any other, those of the specification.
#[unsafe(no_mangle)]
pub extern "C" fn vxHOGCellsNode(
    graph: vx_graph,
    input: vx_image,
    cell_width: vx_int32,
    cell_height: vx_int32,
    num_bins: vx_int32,
    magnitudes: vx_tensor,
    bins: vx_tensor,
) -> vx_node {
    let [width, height, count] = [cell_width, cell_height, num_bins].map(|value| Plain(VX_TYPE_INT32, value));
    create(graph, |graph| {
        node(&graph, VX_KERNEL_HOG_CELLS, &[&input, &width, &height, &count, &magnitudes, &bins])
    })
}

/// The L2-Hys descriptor of each window, from the outputs of `vxHOGCellsNode`. `magnitudes` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxHOGFeaturesNode(
    graph: vx_graph,
    input: vx_image,
    magnitudes: vx_tensor,
    bins: vx_tensor,
    params: *const vx_hog_t,
    hog_param_size: vx_size,
    features: vx_tensor,
) -> vx_node {
    // Clients pass a count of structs as often as a size.
    let _ = hog_param_size;
    create(graph, |graph| {
        // SAFETY: the contract of the entry point.
        let params = Plain(VX_TYPE_HOG_PARAMS, unsafe { read("params", params) }?);
        node(&graph, VX_KERNEL_HOG_FEATURES, &[&input, &magnitudes, &bins, &params, &features])
    })
}
