//! Histograms of oriented gradients.

use crate::abi::boundary::{read, status};
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxHOGCellsNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuHOGCells(
    context: vx_context,
    input: vx_image,
    cell_width: vx_int32,
    cell_height: vx_int32,
    num_bins: vx_int32,
    magnitudes: vx_tensor,
    bins: vx_tensor,
) -> vx_status {
    let [width, height, count] = [cell_width, cell_height, num_bins].map(|value| Plain(VX_TYPE_INT32, value));
    status(context, |context| {
        immediate(&context, VX_KERNEL_HOG_CELLS, &[&input, &width, &height, &count, &magnitudes, &bins])
    })
}

/// Runs `vxHOGFeaturesNode` at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxuHOGFeatures(
    context: vx_context,
    input: vx_image,
    magnitudes: vx_tensor,
    bins: vx_tensor,
    params: *const vx_hog_t,
    hog_param_size: vx_size,
    features: vx_tensor,
) -> vx_status {
    // Clients pass a count of structs as often as a size.
    let _ = hog_param_size;
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let params = Plain(VX_TYPE_HOG_PARAMS, unsafe { read("params", params) }?);
        immediate(&context, VX_KERNEL_HOG_FEATURES, &[&input, &magnitudes, &bins, &params, &features])
    })
}
