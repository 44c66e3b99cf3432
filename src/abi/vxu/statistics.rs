//! Operations that sum up the valid region of an image.

use crate::abi::boundary::{Place, status};
use crate::abi::call::*;
use crate::types::c::*;

/// Runs `vxHistogramNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuHistogram(
    context: vx_context,
    input: vx_image,
    distribution: vx_distribution,
) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_HISTOGRAM, &[&input, &distribution]))
}

/// Runs `vxEqualizeHistNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuEqualizeHist(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_EQUALIZE_HISTOGRAM, &[&input, &output]))
}

/// Runs `vxIntegralImageNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuIntegralImage(context: vx_context, input: vx_image, output: vx_image) -> vx_status {
    status(context, |context| immediate(&context, VX_KERNEL_INTEGRAL_IMAGE, &[&input, &output]))
}

/// Runs `vxMinMaxLocNode` at once.
#[unsafe(no_mangle)]
pub extern "C" fn vxuMinMaxLoc(
    context: vx_context,
    input: vx_image,
    minVal: vx_scalar,
    maxVal: vx_scalar,
    minLoc: vx_array,
    maxLoc: vx_array,
    minCount: vx_scalar,
    maxCount: vx_scalar,
) -> vx_status {
    status(context, |context| {
        immediate(
            &context,
            VX_KERNEL_MINMAXLOC,
            &[&input, &minVal, &maxVal, &minLoc, &maxLoc, &minCount, &maxCount],
        )
    })
}

/// Runs `vxMeanStdDevNode` at once. `stddev` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxuMeanStdDev(
    context: vx_context,
    input: vx_image,
    mean: *mut vx_float32,
    stddev: *mut vx_float32,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let places = unsafe { [Some(Place::new("mean", mean)?), Place::new("stddev", stddev).ok()] };
        let result = || Plain(VX_TYPE_FLOAT32, 0f32).scalar(&context);
        let results = [result()?, result()?];
        immediate(&context, VX_KERNEL_MEAN_STDDEV, &[&input, &results[0], &results[1]])?;
        for (place, result) in places.into_iter().flatten().zip(results) {
            place.set(result.read(bytemuck::pod_read_unaligned)?);
        }
        Ok(())
    })
}
