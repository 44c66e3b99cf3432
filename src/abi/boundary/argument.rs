//! Plain arguments that many functions take.

use std::sync::Arc;

use crate::gpu::Language;
use crate::object::{Context, Data, Usage};
use crate::stage::{Desc, Memory};
use crate::types::c::*;
use crate::types::{Error, Result, ensure, error, parse_enum};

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

/// The refusal to read an attribute.
pub fn write_only(attribute: impl CEnum) -> Error {
    error!(VX_ERROR_NOT_SUPPORTED, "{attribute:?} cannot be read")
}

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
        match vx_memory_type_amd_e::from_raw(memory_type) {
            Some(VX_MEMORY_TYPE_OPENCL) => Data::in_device_memory(context, Language::OpenCl, desc, parts),
            Some(VX_MEMORY_TYPE_HIP) => Data::in_device_memory(context, Language::Hip, desc, parts),
            None => host_memory(memory_type).and_then(|()| Data::borrowed(context, desc, parts)),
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
pub fn access(usage: vx_enum, memory_type: vx_enum) -> Result<Usage> {
    match memory_type {
        VX_MEMORY_TYPE_OPENCL_BUFFER => Ok(Usage { accessor: parse_enum("usage", usage)?, is_shared: true }),
        _ => host_access(usage, memory_type).map(Usage::from),
    }
}

/// As [`access`], for what only the host can do.
pub fn host_access(usage: vx_enum, memory_type: vx_enum) -> Result<vx_accessor_e> {
    host_memory(memory_type)?;
    parse_enum("usage", usage)
}
