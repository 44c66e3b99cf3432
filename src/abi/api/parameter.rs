//! The parameters of nodes.

use std::ffi::c_void;
use std::ptr::null_mut;

use crate::abi::boundary::*;
use crate::graph::{Argument, Parameter};
use crate::object::{Context, MetaFormat, Reference};
use crate::stage::{Direction, Param};
use crate::types::c::*;
use crate::types::{Result, bail};

/// The argument that a handle stands for. NULL leaves a parameter unset.
pub fn argument(context: &Context, value: vx_reference) -> Result<Option<Argument>> {
    (!value.is_null()).then(|| Argument::new(resolve_in(context, value)?)).transpose()
}

pub(in crate::abi) fn direction_code(direction: Direction) -> vx_enum {
    match direction {
        Direction::Input => VX_INPUT.raw(),
        Direction::Output => VX_OUTPUT.raw(),
        Direction::Both => VX_BIDIRECTIONAL,
    }
}

pub(in crate::abi) fn state_code(param: &Param) -> vx_enum {
    if param.required { VX_PARAMETER_STATE_REQUIRED } else { VX_PARAMETER_STATE_OPTIONAL }.raw()
}

/// Gives one parameter of a node.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetParameterByIndex(node: vx_node, index: vx_uint32) -> vx_parameter {
    create(node, |node| Parameter::of_node(&node, index as usize))
}

/// Releases a parameter and sets the handle to NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseParameter(param: *mut vx_parameter) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(param) }
}

/// Sets one parameter of a node; NULL unsets an optional one. An object with the description of the previous one
/// keeps the graph verified.
#[unsafe(no_mangle)]
pub extern "C" fn vxSetParameterByIndex(node: vx_node, index: vx_uint32, value: vx_reference) -> vx_status {
    status(node, |node| node.set_argument(index as usize, argument(node.header().context(), value)?))
}

/// As `vxSetParameterByIndex`, for a parameter that came from a node.
#[unsafe(no_mangle)]
pub extern "C" fn vxSetParameterByReference(parameter: vx_parameter, value: vx_reference) -> vx_status {
    status(parameter, |parameter| match &parameter.node {
        Some(node) => node.set_argument(parameter.index, argument(node.header().context(), value)?),
        None => bail!(VX_ERROR_INVALID_PARAMETERS, "it came from a kernel; only that of a node can be set"),
    })
}

/// Reads one of `vx_parameter_attribute_e`. A reference or a meta format that it gives must be released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryParameter(
    parameter: vx_parameter,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    let give = |out: Outgoing, object: &dyn Reference| {
        let handle = object.header().handle;
        out.put::<vx_reference>(handle.as_ptr()).map(|()| handle.retain())
    };
    status(parameter, |parameter| {
        let param = parameter.param;
        let argument = || parameter.node.as_ref()?.present_argument(parameter.index);
        match self::attribute(attribute)? {
            VX_PARAMETER_INDEX => out.put(parameter.index as vx_uint32),
            VX_PARAMETER_TYPE => out.put(param.kind),
            VX_PARAMETER_DIRECTION => out.put(direction_code(param.direction)),
            VX_PARAMETER_STATE => out.put(state_code(&param)),
            VX_PARAMETER_REF => match argument() {
                Some(argument) => give(out, argument.object()),
                None => out.put::<vx_reference>(null_mut()),
            },
            VX_PARAMETER_META_FORMAT => match argument()
                .and_then(|argument| argument.desc())
                .or(parameter.wanted)
            {
                Some(desc) => give(out, &*MetaFormat::uncounted(parameter.header().context(), desc)),
                None => {
                    bail!(VX_ERROR_NOT_SUPPORTED, "it is not set to a data object, so it has no meta format")
                }
            },
        }
    })
}
