//! Contexts and their settings.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::Relaxed;

use super::kernel::query_catalog;
use crate::abi::amd;
use crate::abi::boundary::{self, *};
use crate::abi::khr::opencl;
use crate::graph::{EventQueue, vendor};
use crate::object::{Context, Reference};
use crate::types::c::*;
use crate::types::ensure;
use crate::types::limits::*;

const IMPLEMENTATION: &str = concat!("FerroVX ", env!("CARGO_PKG_VERSION"));

/// The names of the Khronos extensions that the library has.
const EXTENSIONS: &[&str] = &[
    "KHR_NN_8",
    "KHR_NN_16",
    "vx_khr_bidirectional_parameters",
    "vx_khr_import_kernel",
    "vx_khr_ix",
    "vx_khr_nn",
    #[cfg(feature = "opencl")]
    "vx_khr_opencl_interop",
    "vx_khr_pipelining",
    "vx_khr_swap_move",
    "vx_khr_user_data_object",
];

/// Creates a context that shares no object with any other.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateContext() -> vx_context {
    hand_out(&*Context::new())
}

/// Gives up one count of a context, and clears the handle. The last count takes all its objects with it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseContext(context: *mut vx_context) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(context) }
}

/// The context of an object, without a count; NULL if `reference` is not a handle.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetContext(reference: vx_reference) -> vx_context {
    lookup(reference).map_or(null_mut(), |object| Context::of(&object).header().handle.as_ptr())
}

/// Reads an attribute from `vx_context_attribute_e`. Texts are cut to the buffer, and always terminated.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryContext(
    context: vx_context,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    if amd::owns(attribute) {
        return status(context, |context| amd::context::query(&context, attribute, out));
    }
    status(context, |context| {
        if opencl::is_asked(attribute, &out, &[VX_CONTEXT_CL_CONTEXT, VX_CONTEXT_CL_COMMAND_QUEUE]) {
            return opencl::query(&context, attribute, out);
        }
        if attribute == VX_CONTEXT_EVENT_TIMEOUT.raw() {
            return out.put(EventQueue::of(&context).timeout.get());
        }
        match boundary::attribute(attribute)? {
            VX_CONTEXT_VENDOR_ID => out.put(VX_ID_DEFAULT as u16),
            VX_CONTEXT_VERSION => out.put(VX_VERSION),
            VX_CONTEXT_REFERENCES => out.put(context.objects()),
            VX_CONTEXT_IMPLEMENTATION => {
                ensure!(
                    size <= VX_MAX_IMPLEMENTATION_NAME,
                    VX_ERROR_INVALID_PARAMETERS,
                    "the size is {size}; the attribute has {VX_MAX_IMPLEMENTATION_NAME} bytes"
                );
                out.put_text(IMPLEMENTATION)
            }
            VX_CONTEXT_EXTENSIONS_SIZE => out.put(EXTENSIONS.join(" ").len() + 1),
            VX_CONTEXT_EXTENSIONS => out.put_text(&EXTENSIONS.join(" ")),
            VX_CONTEXT_CONVOLUTION_MAX_DIMENSION => out.put(MAX_CONVOLUTION_SIDE),
            VX_CONTEXT_OPTICAL_FLOW_MAX_WINDOW_DIMENSION => out.put(MAX_OPTICAL_FLOW_WINDOW),
            VX_CONTEXT_NONLINEAR_MAX_DIMENSION => out.put(MAX_NONLINEAR_SIDE),
            VX_CONTEXT_MAX_TENSOR_DIMS => out.put(MAX_TENSOR_RANK),
            VX_CONTEXT_IMMEDIATE_BORDER => out.put(context.immediate.lock().border),
            VX_CONTEXT_IMMEDIATE_BORDER_POLICY => out.put(context.immediate.lock().policy),
            attribute @ (VX_CONTEXT_UNIQUE_KERNELS | VX_CONTEXT_UNIQUE_KERNEL_TABLE | VX_CONTEXT_MODULES) => {
                query_catalog(&context, attribute, out)
            }
        }
    })
}

/// Sets `VX_CONTEXT_IMMEDIATE_BORDER` or `VX_CONTEXT_IMMEDIATE_BORDER_POLICY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetContextAttribute(
    context: vx_context,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(context, |context| {
        if amd::owns(attribute) {
            return amd::context::set(&context, attribute, &value);
        }
        if attribute == VX_CONTEXT_EVENT_TIMEOUT.raw() {
            return value.get().map(|limit| EventQueue::of(&context).timeout.set(limit));
        }
        match boundary::attribute(attribute)? {
            VX_CONTEXT_IMMEDIATE_BORDER => {
                let border: vx_border_t = value.get()?;
                enum_value::<vx_border_e>("the border mode", border.mode)?;
                context.immediate.lock().border = border;
            }
            VX_CONTEXT_IMMEDIATE_BORDER_POLICY => {
                context.immediate.lock().policy = enum_value("the policy", value.get()?)?;
            }
            other => return Err(read_only(other)),
        }
        Ok(())
    })
}

/// Accepts the hints of the specification. None of them changes what the library does.
#[unsafe(no_mangle)]
pub extern "C" fn vxHint(
    reference: vx_reference,
    hint: vx_enum,
    data: *const c_void,
    data_size: vx_size,
) -> vx_status {
    // Only vendors' hints carry data.
    let _ = (data, data_size);
    status(reference, |_| match hint {
        VX_HINT_SERIALIZE => Ok(()),
        _ => supported::<vx_hint_e>("the hint", hint).map(drop),
    })
}

/// Turns logging or performance counters on or off for a whole context. The counters need the context's own handle.
#[unsafe(no_mangle)]
pub extern "C" fn vxDirective(reference: vx_reference, directive: vx_enum) -> vx_status {
    status(reference, |object| {
        if amd::owns(directive) {
            return vendor::direct(object, supported("the directive", directive)?);
        }
        let context = Context::of(&object);
        match supported("the directive", directive)? {
            VX_DIRECTIVE_DISABLE_LOGGING => context.logging.store(false, Relaxed),
            VX_DIRECTIVE_ENABLE_LOGGING => context.logging.store(true, Relaxed),
            directive @ (VX_DIRECTIVE_DISABLE_PERFORMANCE | VX_DIRECTIVE_ENABLE_PERFORMANCE) => {
                ensure!(
                    object.header().kind == VX_TYPE_CONTEXT,
                    VX_ERROR_NOT_SUPPORTED,
                    "{directive:?} applies only to a context"
                );
                for flag in [&context.timing, &context.profiling] {
                    flag.store(directive == VX_DIRECTIVE_ENABLE_PERFORMANCE, Relaxed);
                }
            }
        }
        Ok(())
    })
}

/// Gives one of 4096 enumerators for user kernels, each once in a context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAllocateUserKernelId(
    context: vx_context,
    pKernelEnumId: *mut vx_enum,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        unsafe { Place::new("pKernelEnumId", pKernelEnumId) }?.set(context.allocate_kernel_id()?);
        Ok(())
    })
}

/// Gives one of the library numbers 1 to 255 for `VX_KERNEL_BASE(VX_ID_USER, library)`, each once in a context.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAllocateUserKernelLibraryId(
    context: vx_context,
    pLibraryId: *mut vx_enum,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        unsafe { Place::new("pLibraryId", pLibraryId) }?.set(context.allocate_library_id()?);
        Ok(())
    })
}
