//! The coefficients of custom convolutions.

use std::ffi::c_void;

use super::data::{copy_whole, real, virtual_in};
use super::query::query;
use crate::abi::boundary::{self, *};
use crate::stage::{ConvolutionDesc, Desc};
use crate::types::c::*;
use crate::types::ensure;

/// Creates a convolution of zeros with scale 1. Its sides are odd, from 3 to `VX_CONTEXT_CONVOLUTION_MAX_DIMENSION`.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateConvolution(
    context: vx_context,
    columns: vx_size,
    rows: vx_size,
) -> vx_convolution {
    create(context, |context| real(&context, ConvolutionDesc { columns, rows, scale: 1 }))
}

/// Creates a convolution that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualConvolution(
    graph: vx_graph,
    columns: vx_size,
    rows: vx_size,
) -> vx_convolution {
    create(graph, |graph| virtual_in(&graph, ConvolutionDesc { columns, rows, scale: 1 }))
}

/// Gives up one count of a convolution, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseConvolution(conv: *mut vx_convolution) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(conv) }
}

/// Reads an attribute from `vx_convolution_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryConvolution(
    conv: vx_convolution,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(conv, |conv| query(&conv, attribute, out))
}

/// Sets `VX_CONVOLUTION_SCALE`, the power of two that the weighted sum is divided by.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetConvolutionAttribute(
    conv: vx_convolution,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(conv, |convolution| {
        let scale: u32 = match boundary::attribute(attribute)? {
            VX_CONVOLUTION_SCALE => value.get()?,
            other => return Err(read_only(other)),
        };
        ensure!(
            scale.is_power_of_two(),
            VX_ERROR_INVALID_PARAMETERS,
            "the scale is {scale}; it must be a power of two"
        );
        convolution.edit(|desc| {
            if let Desc::Convolution(convolution) = desc {
                convolution.scale = scale;
            }
        });
        Ok(())
    })
}

/// Copies all `vx_int16` coefficients, row by row, out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyConvolutionCoefficients(
    conv: vx_convolution,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(conv, |conv| unsafe { copy_whole(&conv, user_ptr, access(usage, user_mem_type)?) })
}
