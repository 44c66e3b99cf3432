//! Thresholds: one or two limits, and the values of pixels that pass or fail them.

use std::ffi::c_void;
use std::mem::offset_of;

use super::data::{self, real, virtual_in};
use super::query::query;
use crate::abi::boundary::{self, *};
use crate::abi::compatibility;
use crate::object::{Context, Data, Reference, Region, Usage};
use crate::stage::{ThresholdDesc, Thresholds};
use crate::types::c::*;
use crate::types::{Result, ensure, parse_enum};

/// Creates a threshold with limits of 0. Pixels that pass get every bit set, and the others 0.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateThresholdForImage(
    context: vx_context,
    thresh_type: vx_enum,
    input_format: vx_df_image,
    output_format: vx_df_image,
) -> vx_threshold {
    create(context, |context| real(&context, describe(&context, thresh_type, input_format, output_format)?))
}

/// Creates a threshold that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualThresholdForImage(
    graph: vx_graph,
    thresh_type: vx_enum,
    input_format: vx_df_image,
    output_format: vx_df_image,
) -> vx_threshold {
    create(graph, |graph| {
        virtual_in(&graph, describe(graph.header().context(), thresh_type, input_format, output_format)?)
    })
}

/// Gives up one count of a threshold, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseThreshold(thresh: *mut vx_threshold) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(thresh) }
}

/// Reads an attribute from `vx_threshold_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryThreshold(
    thresh: vx_threshold,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(thresh, |thresh| query(&thresh, attribute, out))
}

/// Sets one of the values that `vx_compatibility.h` names. The attributes of OpenVX 1.3 are all read-only.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetThresholdAttribute(
    thresh: vx_threshold,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(thresh, |threshold| {
        if compatibility::threshold::ATTRIBUTES.contains(&attribute) {
            return compatibility::threshold::set(&threshold, attribute, &value);
        }
        Err(read_only(boundary::attribute::<vx_threshold_attribute_e>(attribute)?))
    })
}

/// Copies the limit of a binary threshold out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyThresholdValue(
    thresh: vx_threshold,
    value_ptr: *mut vx_pixel_value_t,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(thresh, |threshold| {
        check_kind(&threshold, VX_THRESHOLD_TYPE_BINARY)?;
        // SAFETY: the contract of the entry point.
        unsafe {
            copy(&threshold, [value_ptr], access(usage, user_mem_type)?, [offset_of!(Thresholds, lower)])
        }
    })
}

/// Copies the limits of a range threshold out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyThresholdRange(
    thresh: vx_threshold,
    lower_value_ptr: *mut vx_pixel_value_t,
    upper_value_ptr: *mut vx_pixel_value_t,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(thresh, |threshold| {
        check_kind(&threshold, VX_THRESHOLD_TYPE_RANGE)?;
        let (values, usage) = ([lower_value_ptr, upper_value_ptr], access(usage, user_mem_type)?);
        // SAFETY: the contract of the entry point.
        unsafe {
            copy(&threshold, values, usage, [offset_of!(Thresholds, lower), offset_of!(Thresholds, upper)])
        }
    })
}

/// Copies the values of pixels that pass and that fail out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyThresholdOutput(
    thresh: vx_threshold,
    true_value_ptr: *mut vx_pixel_value_t,
    false_value_ptr: *mut vx_pixel_value_t,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(thresh, |threshold| {
        let (values, usage) = ([true_value_ptr, false_value_ptr], access(usage, user_mem_type)?);
        // SAFETY: the contract of the entry point.
        unsafe {
            copy(
                &threshold,
                values,
                usage,
                [offset_of!(Thresholds, on_true), offset_of!(Thresholds, on_false)],
            )
        }
    })
}

fn describe(
    context: &Context,
    kind: vx_enum,
    input: vx_df_image,
    output: vx_df_image,
) -> Result<ThresholdDesc> {
    let kind = Some(parse_enum("the threshold type", kind)?);
    Ok(ThresholdDesc { kind, input: context.format(input)?, output: context.format(output)? })
}

pub(in crate::abi) fn check_kind(threshold: &Data, wanted: vx_threshold_type_e) -> Result<()> {
    let desc: ThresholdDesc = threshold.described();
    ensure!(
        desc.kind == Some(wanted),
        VX_ERROR_NOT_COMPATIBLE,
        "it is {}; it must be {wanted:?}",
        threshold.desc()
    );
    Ok(())
}

/// Copies the fields at these offsets of [`Thresholds`].
unsafe fn copy<const N: usize>(
    threshold: &Data,
    values: [*mut vx_pixel_value_t; N],
    usage: Usage,
    fields: [usize; N],
) -> Result<()> {
    values.iter().try_for_each(|&value| not_null("the pointer to a value", value))?;
    values.into_iter().zip(fields).try_for_each(|(value, offset)| {
        let patch = threshold.patch(Region::Bytes { offset, size: size_of::<vx_pixel_value_t>() }, usage)?;
        // SAFETY: the contract of the entry point.
        unsafe { data::copy(&patch, value.cast(), &[]) }
    })
}
