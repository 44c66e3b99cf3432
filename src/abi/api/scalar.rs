//! Scalars: one number or struct.

use std::ffi::c_void;
use std::sync::Arc;

use super::data::{copy_whole, real, virtual_in};
use super::query::query;
use crate::abi::amd;
use crate::abi::boundary::*;
use crate::object::{Context, Data, Reference};
use crate::stage::ScalarDesc;
use crate::types::c::*;
use crate::types::{ItemType, Result, ensure};

/// Creates a scalar with the value at `ptr`, or with zero if that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateScalar(
    context: vx_context,
    data_type: vx_enum,
    ptr: *const c_void,
) -> vx_scalar {
    // SAFETY: the contract of the entry point.
    create(context, |context| unsafe { holding(&context, context.item_type(data_type)?, ptr) })
}

/// Like `vxCreateScalar`, and checks that `size` bytes hold the type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateScalarWithSize(
    context: vx_context,
    data_type: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_scalar {
    create(context, |context| {
        let item = context.item_type(data_type)?;
        if !ptr.is_null() && item != ItemType::STRING {
            check_size(item, size)?;
        }
        // SAFETY: the contract of the entry point.
        unsafe { holding(&context, item, ptr) }
    })
}

/// Creates a scalar that only the nodes of `graph` can access.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualScalar(graph: vx_graph, data_type: vx_enum) -> vx_scalar {
    create(graph, |graph| {
        virtual_in(&graph, ScalarDesc { item: graph.header().context().open_item_type(data_type)? })
    })
}

/// Gives up one count of a scalar, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseScalar(scalar: *mut vx_scalar) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(scalar) }
}

/// Reads an attribute from `vx_scalar_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryScalar(
    scalar: vx_scalar,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(scalar, |scalar| query(&scalar, attribute, out))
}

/// Copies the value out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`).
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyScalar(
    scalar: vx_scalar,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(scalar, |scalar| unsafe { copy_whole(&scalar, user_ptr, access(usage, user_mem_type)?) })
}

/// Like `vxCopyScalar`, and checks that `size` bytes hold the type.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyScalarWithSize(
    scalar: vx_scalar,
    size: vx_size,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(scalar, |scalar| {
        if amd::string::is_string(&scalar) {
            // SAFETY: the contract of the entry point.
            return unsafe { amd::string::copy(&scalar, user_ptr, size, host_access(usage, user_mem_type)?) };
        }
        check_size(scalar.described::<ScalarDesc>().item, size)?;
        // SAFETY: the contract of the entry point.
        unsafe { copy_whole(&scalar, user_ptr, access(usage, user_mem_type)?) }
    })
}

unsafe fn holding(context: &Arc<Context>, item: ItemType, value: *const c_void) -> Result<Arc<Data>> {
    let scalar = real(context, ScalarDesc { item })?;
    if !value.is_null() {
        // SAFETY: the contract of the entry point.
        unsafe { copy_whole(&scalar, value, VX_WRITE_ONLY) }?;
    }
    Ok(scalar)
}

fn check_size(item: ItemType, size: vx_size) -> Result<()> {
    ensure!(
        size >= item.size,
        VX_ERROR_INVALID_PARAMETERS,
        "the size is {size}; {item:?} has {} bytes",
        item.size
    );
    Ok(())
}
