//! The application's own types of scalars and array items.

use crate::abi::boundary::*;
use crate::types::c::*;
use crate::types::{bail, ensure};

/// Makes a type for structs of `size` bytes; `VX_TYPE_INVALID` on failure.
#[unsafe(no_mangle)]
pub extern "C" fn vxRegisterUserStruct(context: vx_context, size: vx_size) -> vx_enum {
    fallback(context, VX_TYPE_INVALID.raw(), |context| Ok(context.register_struct(size, None)?.id))
}

/// Like `vxRegisterUserStruct`, with a name that is NULL or shorter than `VX_MAX_REFERENCE_NAME`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxRegisterUserStructWithName(
    context: vx_context,
    size: vx_size,
    type_name: *const vx_char,
) -> vx_enum {
    // SAFETY: the contract of the entry point.
    let name = unsafe { text("type_name", type_name) }.ok();
    fallback(context, VX_TYPE_INVALID.raw(), |context| Ok(context.register_struct(size, name)?.id))
}

/// Copies the name of a user struct into a buffer of `name_size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetUserStructNameByEnum(
    context: vx_context,
    user_struct_type: vx_enum,
    type_name: *mut vx_char,
    name_size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(type_name.cast(), name_size) };
    let result = status(context, |context| {
        let known =
            context.user_structs.lock().iter().find(|known| known.item.id == user_struct_type).cloned();
        // The Khronos suite wants the specification's own types to count as nameless, not as wrong.
        ensure!(
            known.is_some() || vx_type_e::from_raw(user_struct_type).is_some(),
            VX_ERROR_INVALID_PARAMETERS,
            "the type is {user_struct_type:#x}; it must be a user struct of this context"
        );
        let Some(name) = known.and_then(|known| known.name) else {
            bail!(VX_FAILURE, "the type {user_struct_type:#x} was not registered with a name")
        };
        let name = name.as_bytes_with_nul();
        ensure!(
            name_size >= name.len(),
            VX_ERROR_NO_MEMORY,
            "name_size is {name_size}; the name needs {}",
            name.len()
        );
        out.put_all(name)
    });
    // Unlike all others, this function has no status of its own for a bad handle.
    if result == VX_ERROR_INVALID_REFERENCE.raw() { VX_ERROR_INVALID_PARAMETERS.raw() } else { result }
}

/// Finds the first user struct that was registered under a name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetUserStructEnumByName(
    context: vx_context,
    type_name: *const vx_char,
    user_struct_type: *mut vx_enum,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let name = unsafe { text("type_name", type_name) }.map_err(|error| error.with_status(VX_FAILURE))?;
        let known =
            context.user_structs.lock().iter().find(|known| known.name.as_deref() == Some(name)).cloned();
        let Some(known) = known else { bail!(VX_FAILURE, "no user struct is called {name:?}") };
        // SAFETY: the contract of the entry point.
        unsafe { write("user_struct_type", user_struct_type, known.item.id) }
    })
}
