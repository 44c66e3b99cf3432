//! Sharing an OpenCL device with the application: its context, its queues and its kernels.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use opencl_sys::*;

use super::api::{Api, Owned, api, call, query};
use super::program::Kernel;
use super::queue::CommandQueue;
use super::{DeviceId, OpenCl};
use crate::gpu::{BufferSharing, Device, GuestArguments, GuestCompiler, GuestKernel, Handle, Interop, Queue};
use crate::types::diagnostics::dump;
use crate::types::{Result, ensure};

/// AMD's extensions, and their functions for other devices.
const MEDIA_OPS: [(&str, &str); 2] = [
    ("cl_amd_media_ops", include_str!("media_ops.cl")),
    ("cl_amd_media_ops2", include_str!("media_ops2.cl")),
];

/// The first device of a context of the application's.
///
/// # Safety
/// `context` is a live `cl_context`.
pub unsafe fn adopt(context: Handle) -> Result<Box<dyn Device>> {
    let (api, context) = (api()?, std::ptr::with_exposed_provenance_mut(context.0));
    // SAFETY: the caller's promise. The query gets the room that it is told of, and the count is taken here.
    unsafe {
        let devices = query::<usize>(|room, to, size| {
            call!(api, clGetContextInfo(context, CL_CONTEXT_DEVICES, room, to, size))
        })?;
        let id = DeviceId { api, raw: std::ptr::with_exposed_provenance_mut(devices[0]) };
        call!(api, clRetainContext(context))?;
        Ok(Box::new(OpenCl::in_context(Owned::new(context, api.clReleaseContext), id)?))
    }
}

impl Interop for OpenCl {
    fn native(&self) -> usize {
        self.context.raw.expose_provenance()
    }

    fn shared_queue(&self, properties: u64) -> Result<Box<dyn Queue>> {
        // The steps of a plan rely on their order.
        Ok(Box::new(CommandQueue::with_properties(
            self,
            properties & !CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        )?))
    }

    fn enter(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        action()
    }

    fn guest_compiler(&self) -> Option<&dyn GuestCompiler> {
        Some(self)
    }

    fn buffer_sharing(&self) -> Option<&dyn BufferSharing> {
        Some(self)
    }
}

/// Adds what a source that was written for AMD's compiler lacks on a device with these extensions. Its lines keep
/// their numbers.
fn supplemented(source: &str, extensions: &str) -> String {
    let has = |name| extensions.split_whitespace().any(|extension| extension == name);
    let (mut prelude, mut lines) = (String::new(), source.lines().collect::<Vec<_>>());
    if has("cl_khr_fp16") {
        prelude += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
    }
    for (name, functions) in MEDIA_OPS.into_iter().filter(|(name, _)| !has(name)) {
        let pragma = format!("#pragmaOPENCLEXTENSION{name}:enable");
        let enables = |line: &&mut &str| line.split_whitespace().collect::<String>().starts_with(&pragma);
        if lines.iter_mut().filter(enables).map(std::mem::take).count() > 0 {
            prelude += functions;
        }
    }
    format!("{prelude}#line 1\n{}\n", lines.join("\n"))
}

impl GuestCompiler for OpenCl {
    fn build(&self, source: &str, options: &str, kernel: &str) -> Result<Box<dyn GuestKernel>> {
        let source = supplemented(source, &self.id.text(CL_DEVICE_EXTENSIONS)?);
        dump("module-kernel", "cl", &source);
        let name = CString::new(kernel).unwrap_or_default();
        let (api, mut kernel) = (self.api, self.kernel(self.program(&source)?, options, &name)?);
        let raw = kernel.kernel.get_mut().raw;
        // SAFETY: the kernel is live, and the query gets the room that it is told of.
        let parameters = query::<u32>(|room, to, size| unsafe {
            call!(api, clGetKernelInfo(raw, CL_KERNEL_NUM_ARGS, room, to, size))
        })?[0];
        Ok(Box::new(Guest { api, kernel, parameters: parameters as usize }))
    }
}

struct Guest {
    api: &'static Api,
    kernel: Kernel,
    parameters: usize,
}

impl GuestKernel for Guest {
    unsafe fn launch(
        &mut self,
        queue: Handle,
        arguments: &GuestArguments,
        global: [usize; 3],
        local: Option<[usize; 3]>,
    ) -> Result<()> {
        let (api, kernel, given) = (self.api, self.kernel.kernel.get_mut().raw, arguments.iter().len());
        ensure!(
            given == self.parameters,
            VX_ERROR_INVALID_PARAMETERS,
            "the generated kernel has {} arguments; the node's parameters make {given}",
            self.parameters
        );
        for (index, bytes) in (0..).zip(arguments.iter()) {
            // SAFETY: the caller's promise. The driver copies the bytes.
            unsafe { call!(api, clSetKernelArg(kernel, index, bytes.len(), bytes.as_ptr().cast())) }
                .map_err(|error| error.within(format_args!("argument {index} of the generated kernel")))?;
        }
        let queue = std::ptr::with_exposed_provenance_mut(queue.0);
        let (global, local) = (global.as_ptr(), local.as_ref().map_or(null(), |local| local.as_ptr()));
        // SAFETY: the caller's promise, and each size has three entries.
        unsafe {
            call!(api, clEnqueueNDRangeKernel(queue, kernel, 3, null(), global, local, 0, null(), null_mut()))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_extensions_that_are_enabled_and_missing_are_supplied() {
        let source = "  #pragma OPENCL EXTENSION cl_amd_media_ops2: enable // why\r\nkernel";
        assert_eq!(
            supplemented(source, "cl_amd_media_ops"),
            format!("{}#line 1\n\nkernel\n", MEDIA_OPS[1].1)
        );
        assert!(supplemented(source, "a cl_amd_media_ops2").starts_with("#line 1\n  #pragma"));
    }
}
