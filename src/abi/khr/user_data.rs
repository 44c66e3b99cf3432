//! User data objects: bytes that pass between the application's kernels.

use std::ffi::{CStr, c_void};

use crate::abi::api::data::{copy, map, real, virtual_in};
use crate::abi::api::query::query;
use crate::abi::boundary::{self, *};
use crate::object::Region;
use crate::stage::{TypeName, UserDataDesc};
use crate::types::Result;
use crate::types::c::*;

unsafe fn describe(type_name: *const vx_char, size: vx_size) -> Result<UserDataDesc> {
    // SAFETY: the contract of the entry point.
    let name = unsafe { text("type_name", type_name) }.map_or(&[][..], CStr::to_bytes);
    Ok(UserDataDesc { name: TypeName::new(name)?, size })
}

/// Creates an object that holds a copy of `size` bytes at `ptr`, or zeros if that is NULL. `type_name` is NULL or
/// shorter than `VX_MAX_REFERENCE_NAME`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateUserDataObject(
    context: vx_context,
    type_name: *const vx_char,
    size: vx_size,
    ptr: *const c_void,
) -> vx_user_data_object {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        let object = real(&context, unsafe { describe(type_name, size) }?)?;
        if !ptr.is_null() {
            // SAFETY: the contract of the entry point.
            unsafe { copy(&object.patch(Region::Bytes { offset: 0, size }, VX_WRITE_ONLY)?, ptr, &[]) }?;
        }
        Ok(object)
    })
}

/// Creates an object that only the nodes of `graph` can access. Verification decides a size of 0, and then a name
/// that is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateVirtualUserDataObject(
    graph: vx_graph,
    type_name: *const vx_char,
    size: vx_size,
) -> vx_user_data_object {
    // SAFETY: the contract of the entry point.
    create(graph, |graph| virtual_in(&graph, unsafe { describe(type_name, size) }?))
}

/// Gives up one count of a user data object, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseUserDataObject(user_data_object: *mut vx_user_data_object) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(user_data_object) }
}

/// Reads an attribute from `vx_user_data_object_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryUserDataObject(
    user_data_object: vx_user_data_object,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(user_data_object, |object| query(&object, attribute, out))
}

/// Sets `VX_USER_DATA_OBJECT_VALID_SIZE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetUserDataObjectAttribute(
    user_data_object: vx_user_data_object,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(user_data_object, |object| match boundary::attribute(attribute)? {
        VX_USER_DATA_OBJECT_VALID_SIZE => object.set_valid_size(value.get()?),
        other => Err(read_only(other)),
    })
}

/// Copies bytes out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`). A size of 0 reaches to the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyUserDataObject(
    user_data_object: vx_user_data_object,
    offset: vx_size,
    size: vx_size,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(user_data_object, |object| {
        let patch = object.patch(Region::Bytes { offset, size }, access(usage, user_mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe { copy(&patch, user_ptr, &[]) }
    })
}

/// Gives the address of some bytes. A size of 0 reaches to the end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapUserDataObject(
    user_data_object: vx_user_data_object,
    offset: vx_size,
    size: vx_size,
    map_id: *mut vx_map_id,
    ptr: *mut *mut c_void,
    usage: vx_enum,
    mem_type: vx_enum,
    flags: vx_uint32,
) -> vx_status {
    status(user_data_object, |object| {
        let patch = object.patch(Region::Bytes { offset, size }, access(usage, mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe { map(&object, patch, flags, map_id, ptr) }.map(drop)
    })
}

/// Ends the access that `vxMapUserDataObject` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapUserDataObject(
    user_data_object: vx_user_data_object,
    map_id: vx_map_id,
) -> vx_status {
    status(user_data_object, |object| object.unmap(map_id))
}
