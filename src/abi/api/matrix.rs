//! Matrices of numbers, and the masks of non-linear filters.

use std::ffi::c_void;

use super::data::{copy_whole, real, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::{Data, Reference};
use crate::stage::MatrixDesc;
use crate::types::c::*;
use crate::types::{ItemType, Result, ensure, parse_enum};

/// Creates a matrix of zeros.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateMatrix(
    context: vx_context,
    data_type: vx_enum,
    columns: vx_size,
    rows: vx_size,
) -> vx_matrix {
    create(context, |context| real(&context, MatrixDesc::new(context.item_type(data_type)?, columns, rows)))
}

/// Creates a matrix that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualMatrix(
    graph: vx_graph,
    data_type: vx_enum,
    columns: vx_size,
    rows: vx_size,
) -> vx_matrix {
    create(graph, |graph| {
        virtual_in(
            &graph,
            MatrixDesc::new(graph.header().context().open_item_type(data_type)?, columns, rows),
        )
    })
}

/// Creates a read-only matrix of `vx_uint8`, 255 inside the pattern and 0 outside, with its origin in the middle.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateMatrixFromPattern(
    context: vx_context,
    pattern: vx_enum,
    columns: vx_size,
    rows: vx_size,
) -> vx_matrix {
    create(context, |context| Data::from_pattern(&context, mask(pattern, columns, rows)?))
}

/// Like `vxCreateMatrixFromPattern`, with the origin at any cell.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateMatrixFromPatternAndOrigin(
    context: vx_context,
    pattern: vx_enum,
    columns: vx_size,
    rows: vx_size,
    origin_col: vx_size,
    origin_row: vx_size,
) -> vx_matrix {
    create(context, |context| {
        ensure!(
            origin_col < columns && origin_row < rows,
            VX_ERROR_INVALID_PARAMETERS,
            "the origin is ({origin_col}, {origin_row}); it must be within {columns}x{rows}"
        );
        let origin = vx_coordinates2d_t { x: origin_col as u32, y: origin_row as u32 };
        Data::from_pattern(&context, MatrixDesc { origin, ..mask(pattern, columns, rows)? })
    })
}

/// Gives up one count of a matrix, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseMatrix(mat: *mut vx_matrix) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(mat) }
}

/// Reads an attribute from `vx_matrix_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryMatrix(
    mat: vx_matrix,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(mat, |mat| query(&mat, attribute, out))
}

/// Copies all cells, row by row, out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyMatrix(
    matrix: vx_matrix,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(matrix, |matrix| unsafe { copy_whole(&matrix, user_ptr, access(usage, user_mem_type)?) })
}

fn mask(pattern: vx_enum, columns: usize, rows: usize) -> Result<MatrixDesc> {
    let pattern = parse_enum("the pattern", pattern)?;
    Ok(MatrixDesc { pattern, ..MatrixDesc::new(ItemType::of(VX_TYPE_UINT8), columns, rows) })
}
