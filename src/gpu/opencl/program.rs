//! Building kernels.

use std::ffi::{CStr, CString};
use std::ptr::null_mut;

use opencl_sys::*;
use parking_lot::Mutex;

use super::OpenCl;
use super::api::{Api, Owned, call, create, query, query_text};
use crate::gpu::Program;
use crate::types::{Error, Result};

pub struct Kernel {
    /// Locked from the first argument to the launch, since the arguments are the kernel's state.
    pub kernel: Mutex<Owned>,
    program: Owned,
}

impl Program for Kernel {}

impl Kernel {
    pub fn binary(&self, api: &Api) -> Result<Vec<u8>> {
        let ask = |name, room, to, size| {
            // SAFETY: each query gets the room that it is told of. The program is for one device.
            unsafe { call!(api, clGetProgramInfo(self.program.raw, name, room, to, size)) }
        };
        let mut binary =
            vec![0; query::<usize>(|room, to, size| ask(CL_PROGRAM_BINARY_SIZES, room, to, size))?[0]];
        let mut start = binary.as_mut_ptr();
        ask(CL_PROGRAM_BINARIES, size_of_val(&start), (&raw mut start).cast(), null_mut())?;
        Ok(binary)
    }
}

impl OpenCl {
    pub(super) fn program(&self, source: &str) -> Result<cl_program> {
        let (mut text, len) = (source.as_ptr().cast(), source.len());
        // SAFETY: the text has this length.
        unsafe { create!(self.api, clCreateProgramWithSource(self.context.raw, 1, &mut text, &len)) }
    }

    pub(super) fn kernel_from_source(&self, source: &str) -> Result<Kernel> {
        self.kernel(self.program(source)?, &self.options, c"run")
    }

    pub(super) fn kernel_from_binary(&self, binary: &[u8]) -> Result<Kernel> {
        let (context, mut start, len) = (self.context.raw, binary.as_ptr(), binary.len());
        // SAFETY: the binary has this length.
        let program = unsafe {
            create!(
                self.api,
                clCreateProgramWithBinary(context, 1, &self.id.raw, &len, &mut start, null_mut())
            )
        }?;
        self.kernel(program, &self.options, c"run")
    }

    /// Takes over a new program, and builds it.
    pub(super) fn kernel(&self, program: cl_program, options: &str, name: &CStr) -> Result<Kernel> {
        let (api, device, options) = (self.api, self.id.raw, CString::new(options).unwrap_or_default());
        // SAFETY: the handles are live, the strings end with zero, and each query gets the room that it is told of.
        unsafe {
            let program = Owned::new(program, api.clReleaseProgram);
            call!(api, clBuildProgram(program.raw, 1, &device, options.as_ptr(), None, null_mut())).map_err(
                |error| {
                    let log = query_text(|room, to, size| {
                        call!(
                            api,
                            clGetProgramBuildInfo(program.raw, device, CL_PROGRAM_BUILD_LOG, room, to, size)
                        )
                    });
                    Error::new(error.status, format_args!("{error}: {}", log.unwrap_or_default()))
                },
            )?;
            let kernel = create!(api, clCreateKernel(program.raw, name.as_ptr()))?;
            Ok(Kernel { kernel: Mutex::new(Owned::new(kernel, api.clReleaseKernel)), program })
        }
    }
}
