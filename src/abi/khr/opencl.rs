//! Sharing an OpenCL context, a queue and buffers with the application.

use std::ptr::null_mut;

use crate::abi::boundary::{Outgoing, hand_out};
use crate::gpu::{Gpu, Handle, Language};
use crate::graph::{Settings, Target};
use crate::object::{Context, Coordination};
use crate::types::c::*;
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{Result, contain_panic};

// The header takes these from `CL/cl.h`.
#[allow(non_camel_case_types)]
type cl_context = *mut std::ffi::c_void;
#[allow(non_camel_case_types)]
type cl_command_queue = *mut std::ffi::c_void;

/// Whether a query is for one of these handles. Only its size tells it from an attribute of pipelining.
pub(in crate::abi) fn is_asked(attribute: vx_enum, out: &Outgoing, handles: &[vx_enum]) -> bool {
    handles.contains(&attribute) && out.size != size_of::<vx_uint32>()
}

pub(in crate::abi) fn query(context: &Context, attribute: vx_enum, out: Outgoing) -> Result<()> {
    let Coordination { gpu, stream, .. } = context.coordination()?;
    out.put(if attribute == VX_CONTEXT_CL_CONTEXT { gpu.interop().native() } else { stream.native()?.0 })
}

/// Creates a context whose nodes run on the first device of `opencl_context`, and that hands buffers over on an
/// in-order queue of that. The library chooses whichever is NULL. A process has one OpenCL context: for another one,
/// as for any failure, the result is NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateContextFromCL(
    opencl_context: cl_context,
    opencl_command_queue: cl_command_queue,
) -> vx_context {
    let [given, queue] = [opencl_context, opencl_command_queue]
        .map(|raw| (!raw.is_null()).then(|| Handle(raw.expose_provenance())));
    let create = || {
        // SAFETY: the contract of the entry point.
        let coordination = unsafe {
            let gpu = given
                .map_or_else(|| Gpu::speaking(Language::OpenCl, None), |given| Gpu::in_context(given))?;
            Coordination::chosen(gpu, queue)?
        };
        let context = Context::new();
        context.coordinate(coordination);
        let settings = Settings::of(&context);
        let default = &mut settings.targets.lock().default;
        *default = default.or(Target::GpuIfAny);
        Ok(hand_out(&*context))
    };
    contain_panic(create).unwrap_or_else(|error| {
        report(Verbosity::Error, format_args!("vxCreateContextFromCL: {error}"));
        null_mut()
    })
}
