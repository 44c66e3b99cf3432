//! Reading and writing small objects whole, and remap tables point by point.

use std::ffi::c_void;

use crate::abi::api::data::{copy, copy_whole};
use crate::abi::boundary::*;
use crate::object::{Data, Region};
use crate::types::c::*;
use crate::types::{Rect, Result};

/// Copies the value of a scalar out.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReadScalarValue(scalar: vx_scalar, ptr: *mut c_void) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(scalar, |scalar| unsafe { copy_whole(&scalar, ptr, VX_READ_ONLY) })
}

/// Copies the value of a scalar in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxWriteScalarValue(scalar: vx_scalar, ptr: *const c_void) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(scalar, |scalar| unsafe { copy_whole(&scalar, ptr, VX_WRITE_ONLY) })
}

/// Copies all cells of a matrix out, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReadMatrix(mat: vx_matrix, array: *mut c_void) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(mat, |matrix| unsafe { copy_whole(&matrix, array, VX_READ_ONLY) })
}

/// Copies all cells of a matrix in, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxWriteMatrix(mat: vx_matrix, array: *const c_void) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(mat, |matrix| unsafe { copy_whole(&matrix, array, VX_WRITE_ONLY) })
}

/// Copies all coefficients of a convolution out, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReadConvolutionCoefficients(
    conv: vx_convolution,
    array: *mut vx_int16,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(conv, |convolution| unsafe { copy_whole(&convolution, array.cast(), VX_READ_ONLY) })
}

/// Copies all coefficients of a convolution in, row by row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxWriteConvolutionCoefficients(
    conv: vx_convolution,
    array: *const vx_int16,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(conv, |convolution| unsafe { copy_whole(&convolution, array.cast(), VX_WRITE_ONLY) })
}

/// Sets the source position of one pixel of the destination.
#[unsafe(no_mangle)]
pub extern "C" fn vxSetRemapPoint(
    table: vx_remap,
    dst_x: vx_uint32,
    dst_y: vx_uint32,
    src_x: vx_float32,
    src_y: vx_float32,
) -> vx_status {
    status(table, |table| copy_point(&table, dst_x, dst_y, &mut [src_x, src_y], VX_WRITE_ONLY))
}

/// Gives the source position of one pixel of the destination.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetRemapPoint(
    table: vx_remap,
    dst_x: vx_uint32,
    dst_y: vx_uint32,
    src_x: *mut vx_float32,
    src_y: *mut vx_float32,
) -> vx_status {
    status(table, |table| {
        // SAFETY: the contract of the entry point.
        let (src_x, src_y) = unsafe { (Place::new("src_x", src_x)?, Place::new("src_y", src_y)?) };
        let mut position = [0.0; 2];
        copy_point(&table, dst_x, dst_y, &mut position, VX_READ_ONLY)?;
        src_x.set(position[0]);
        src_y.set(position[1]);
        Ok(())
    })
}

fn copy_point(table: &Data, x: u32, y: u32, position: &mut [f32; 2], usage: vx_accessor_e) -> Result<()> {
    let point = Rect { start_x: x, start_y: y, end_x: x.saturating_add(1), end_y: y.saturating_add(1) };
    // SAFETY: `position` is one element of a remap table.
    unsafe { copy(&table.patch(Region::Plane(0, point), usage)?, position.as_mut_ptr().cast(), &[]) }
}
