//! Plain arguments that many functions take.

use std::sync::Arc;

use crate::object::{Context, Data};
use crate::stage::{Desc, Memory};
use crate::types::c::*;
use crate::types::{Error, Format, Result, ensure, error, parse_enum};

/// Reads a member of an enumeration that vendors extend, so that an unknown one is merely unsupported.
pub fn supported<E: CEnum>(what: &str, raw: vx_enum) -> Result<E> {
    parse_enum(what, raw).map_err(|error| error.with_status(VX_ERROR_NOT_SUPPORTED))
}

/// Reads an attribute of one kind of object.
pub fn attribute<A: CEnum>(raw: vx_enum) -> Result<A> {
    supported("the attribute", raw)
}

/// Reads the new value of an attribute of a context or a node.
pub fn enum_value<E: CEnum>(what: &str, raw: vx_enum) -> Result<E> {
    parse_enum(what, raw).map_err(|error| error.with_status(VX_ERROR_INVALID_VALUE))
}

/// The refusal to set an attribute.
pub fn read_only(attribute: impl CEnum) -> Error {
    error!(VX_ERROR_NOT_SUPPORTED, "{attribute:?} cannot be set")
}

/// Reads a format of the specification, which may be `VX_DF_IMAGE_VIRT`.
pub fn image_format(code: vx_df_image) -> Result<Format> {
    vx_df_image_e::from_raw(code as vx_enum).and(Format::from_code(code)).ok_or_else(|| {
        let characters = code.to_le_bytes();
        error!(
            VX_ERROR_INVALID_FORMAT,
            "the format is \"{}\"; it must be a member of vx_df_image_e",
            characters.escape_ascii()
        )
    })
}

/// `VX_MEMORY_TYPE_HIP` of AMD's `vx_ext_amd.h`.
pub const HIP_MEMORY: vx_enum = 0xE003;

/// Wraps memory of the caller's, on the host or on the device.
///
/// # Safety
/// The parts lie in memory of that type until they are swapped out or the object is gone.
pub unsafe fn wrap(
    context: &Arc<Context>,
    desc: Desc,
    memory_type: vx_enum,
    parts: &[Memory],
) -> Result<Arc<Data>> {
    // SAFETY: the caller's promise.
    unsafe {
        match memory_type {
            HIP_MEMORY => Data::in_hip_memory(context, desc, parts),
            _ => host_memory(memory_type).and_then(|()| Data::borrowed(context, desc, parts)),
        }
    }
}

fn host_memory(memory_type: vx_enum) -> Result<()> {
    ensure!(
        memory_type == VX_MEMORY_TYPE_HOST.raw(),
        VX_ERROR_INVALID_PARAMETERS,
        "the memory type is {memory_type:#x}; it must be VX_MEMORY_TYPE_HOST"
    );
    Ok(())
}

/// Reads the usage and the memory type of a copy or a map.
pub fn host_access(usage: vx_enum, memory_type: vx_enum) -> Result<vx_accessor_e> {
    host_memory(memory_type)?;
    parse_enum("usage", usage)
}
