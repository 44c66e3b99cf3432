//! Kernels: looking them up, adding user kernels, and loading modules of them.

use std::ffi::c_void;
use std::sync::Arc;

use crate::abi::amd;
use crate::abi::boundary::*;
use crate::abi::khr::pipelining::attributes as pipelining;
use crate::graph::{Catalog, Parameter, UserKernel, Validator};
use crate::object::{Context, Reference};
use crate::stage::{Direction, Param};
use crate::types::c::*;
use crate::types::{Result, ensure, parse_enum};

/// A name in the fixed-size form of the C interface.
fn padded(name: &[u8]) -> [vx_char; VX_MAX_KERNEL_NAME] {
    std::array::from_fn(|index| name.get(index).copied().unwrap_or(0) as vx_char)
}

/// Answers the attributes of a context that concern its kernels.
pub(super) fn query_catalog(
    context: &Arc<Context>,
    attribute: vx_context_attribute_e,
    out: Outgoing,
) -> Result<()> {
    let catalog = Catalog::of(context);
    let info =
        |(enumeration, name): (vx_enum, Vec<u8>)| vx_kernel_info_t { enumeration, name: padded(&name) };
    match attribute {
        VX_CONTEXT_MODULES => out.put(catalog.module_count() as vx_uint32),
        VX_CONTEXT_UNIQUE_KERNELS => out.put(catalog.list().len() as vx_uint32),
        _ => out.put_all(&catalog.list().into_iter().map(info).collect::<Vec<_>>()),
    }
}

/// Makes a module that is part of the application known to `vxLoadKernels`. `unpublish` may be NULL. Three NULLs
/// register nothing, and succeed as they do in MIVisionX.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxRegisterKernelLibrary(
    context: vx_context,
    module: *const vx_char,
    publish: vx_publish_kernels_f,
    unpublish: vx_unpublish_kernels_f,
) -> vx_status {
    status(context, |context| {
        if module.is_null() && publish.is_none() && unpublish.is_none() {
            return Ok(());
        }
        // SAFETY: the contract of the entry point.
        Catalog::of(&context).register(unsafe { text("module", module)? }, publish, unpublish)
    })
}

/// Publishes the kernels of a registered module, or else of `lib<module>.so`, which is found as by `dlopen`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxLoadKernels(context: vx_context, module: *const vx_char) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(context, |context| Catalog::of(&context).load(&context, unsafe { text("module", module)? }))
}

/// Removes the kernels of a loaded module, after calling its `vxUnpublishKernels` if it has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxUnloadKernels(context: vx_context, module: *const vx_char) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(context, |context| Catalog::of(&context).unload(&context, unsafe { text("module", module)? }))
}

/// Finds a kernel by a name such as `org.khronos.openvx.sobel_3x3`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetKernelByName(context: vx_context, name: *const vx_char) -> vx_kernel {
    // SAFETY: the contract of the entry point.
    create(context, |context| Catalog::of(&context).by_name(&context, unsafe { text("name", name)? }))
}

/// Finds a kernel by its number.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetKernelByEnum(context: vx_context, kernel: vx_enum) -> vx_kernel {
    create(context, |context| Catalog::of(&context).by_id(&context, kernel))
}

/// Reads one of `vx_kernel_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryKernel(
    kernel: vx_kernel,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(kernel, |kernel| {
        if let Some(attribute) = CEnum::from_raw(attribute) {
            return pipelining::query_kernel(&kernel, attribute, out);
        }
        match self::attribute(attribute)? {
            VX_KERNEL_PARAMETERS => out.put(kernel.param_count() as vx_uint32),
            VX_KERNEL_NAME => out.put_all(kernel.name.as_bytes_with_nul()),
            VX_KERNEL_ENUM => out.put(kernel.id),
            VX_KERNEL_LOCAL_DATA_SIZE => out.put(kernel.local_data_size()),
        }
    })
}

/// Releases a kernel and sets the handle to NULL. The kernel stays available in its context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseKernel(kernel: *mut vx_kernel) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(kernel) }
}

/// Starts a user kernel; add its parameters, then finalize it. It takes precedence over a built-in kernel of the
/// same name or number, and never runs on two threads at once. All but `func_ptr` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAddUserKernel(
    context: vx_context,
    name: *const vx_char,
    enumeration: vx_enum,
    func_ptr: vx_kernel_f,
    numParams: vx_uint32,
    validate: vx_kernel_validate_f,
    init: vx_kernel_initialize_f,
    deinit: vx_kernel_deinitialize_f,
) -> vx_kernel {
    create(context, |context| {
        let code = UserKernel {
            run: func_ptr,
            validator: Validator::Whole(validate),
            initialize: init,
            deinitialize: deinit,
        };
        // SAFETY: the contract of the entry point.
        Catalog::of(&context).add(
            &context,
            unsafe { text("name", name)? },
            enumeration,
            numParams as usize,
            code,
        )
    })
}

/// Makes a user kernel available, once all its parameters are added.
#[unsafe(no_mangle)]
pub extern "C" fn vxFinalizeKernel(kernel: vx_kernel) -> vx_status {
    status(kernel, |kernel| kernel.finalize())
}

/// Describes one parameter of a user kernel. `data_type` is a type of data object, `VX_TYPE_REFERENCE` for any, or
/// the type of a scalar's value.
#[unsafe(no_mangle)]
pub extern "C" fn vxAddParameterToKernel(
    kernel: vx_kernel,
    index: vx_uint32,
    dir: vx_enum,
    data_type: vx_enum,
    state: vx_enum,
) -> vx_status {
    status(kernel, |kernel| {
        let direction = match dir {
            VX_BIDIRECTIONAL => Direction::Both,
            _ if parse_enum::<vx_direction_e>("dir", dir)? == VX_INPUT => Direction::Input,
            _ => Direction::Output,
        };
        let is_object = data_type == VX_TYPE_REFERENCE.raw()
            || (VX_TYPE_DELAY.raw()..=VX_TYPE_USER_DATA_OBJECT.raw()).contains(&data_type)
                && vx_type_e::from_raw(data_type).is_some();
        if !is_object {
            let item = kernel.header().context().item_type(data_type);
            item.map_err(|error| error.with_status(VX_ERROR_INVALID_PARAMETERS))?;
        }
        let writes_delay = data_type == VX_TYPE_DELAY.raw() && direction != Direction::Input;
        ensure!(!writes_delay, VX_ERROR_INVALID_PARAMETERS, "a delay cannot be an output; its slots can");
        let required = parse_enum::<vx_parameter_state_e>("state", state)? == VX_PARAMETER_STATE_REQUIRED;
        kernel.set_param(index as usize, Param { name: "", direction, kind: data_type, required })
    })
}

/// Removes a user kernel that no node uses from its context, and releases it.
#[unsafe(no_mangle)]
pub extern "C" fn vxRemoveKernel(kernel: vx_kernel) -> vx_status {
    status(kernel, |kernel| {
        Catalog::of(kernel.header().context()).remove(&kernel)?;
        kernel.header().handle.release();
        Ok(())
    })
}

/// Sets `VX_KERNEL_LOCAL_DATA_SIZE` of a user kernel that is not finalized yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetKernelAttribute(
    kernel: vx_kernel,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    if amd::owns(attribute) {
        return status(kernel, |kernel| amd::kernel::set(&kernel, attribute, &value));
    }
    status(kernel, |kernel| {
        if let Some(attribute) = CEnum::from_raw(attribute) {
            return pipelining::set_kernel(&kernel, attribute, &value);
        }
        match self::attribute(attribute)? {
            VX_KERNEL_LOCAL_DATA_SIZE => kernel.set_local_data_size(value.get()?),
            other => Err(read_only(other)),
        }
    })
}

/// Gives the description of one parameter of a kernel.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetKernelParameterByIndex(kernel: vx_kernel, index: vx_uint32) -> vx_parameter {
    create(kernel, |kernel| Parameter::of_kernel(&kernel, index as usize))
}
