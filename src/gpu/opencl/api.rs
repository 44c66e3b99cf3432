//! The functions of the OpenCL loader, and their errors.

use std::ffi::c_void;
use std::sync::OnceLock;

use libloading::Library;
use opencl_sys::cl_function_types::*;
use opencl_sys::*;

use crate::types::c::*;
use crate::types::{Error, Result, error};

/// Takes the function out of one of the optional types of `opencl_sys`.
pub trait Present {
    type Function;
}

impl<F> Present for Option<F> {
    type Function = F;
}

macro_rules! functions {
    ($($name:ident: $type:ty,)+) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $(pub $name: <$type as Present>::Function,)+
            _library: Library,
        }

        impl Api {
            fn open() -> Result<Self, libloading::Error> {
                // SAFETY: this is the OpenCL loader, whose functions have the types of the Khronos headers.
                unsafe {
                    let library = Library::new("libOpenCL.so.1")?;
                    Ok(Self { $($name: *library.get(stringify!($name).as_bytes())?,)+ _library: library })
                }
            }
        }
    };
}

functions! {
    clGetPlatformIDs: clGetPlatformIDs_t,
    clGetPlatformInfo: clGetPlatformInfo_t,
    clGetDeviceIDs: clGetDeviceIDs_t,
    clGetDeviceInfo: clGetDeviceInfo_t,
    clCreateContext: clCreateContext_t,
    clGetContextInfo: clGetContextInfo_t,
    clRetainContext: clRetainContext_t,
    clReleaseContext: clReleaseContext_t,
    clCreateCommandQueue: clCreateCommandQueue_t,
    clGetCommandQueueInfo: clGetCommandQueueInfo_t,
    clRetainCommandQueue: clRetainCommandQueue_t,
    clReleaseCommandQueue: clReleaseCommandQueue_t,
    clCreateBuffer: clCreateBuffer_t,
    clGetMemObjectInfo: clGetMemObjectInfo_t,
    clReleaseMemObject: clReleaseMemObject_t,
    clCreateProgramWithSource: clCreateProgramWithSource_t,
    clCreateProgramWithBinary: clCreateProgramWithBinary_t,
    clBuildProgram: clBuildProgram_t,
    clGetProgramInfo: clGetProgramInfo_t,
    clGetProgramBuildInfo: clGetProgramBuildInfo_t,
    clReleaseProgram: clReleaseProgram_t,
    clCreateKernel: clCreateKernel_t,
    clGetKernelInfo: clGetKernelInfo_t,
    clSetKernelArg: clSetKernelArg_t,
    clReleaseKernel: clReleaseKernel_t,
    clEnqueueNDRangeKernel: clEnqueueNDRangeKernel_t,
    clEnqueueReadBuffer: clEnqueueReadBuffer_t,
    clEnqueueWriteBuffer: clEnqueueWriteBuffer_t,
    clEnqueueReadBufferRect: clEnqueueReadBufferRect_t,
    clEnqueueWriteBufferRect: clEnqueueWriteBufferRect_t,
    clEnqueueCopyBuffer: clEnqueueCopyBuffer_t,
    clEnqueueCopyBufferRect: clEnqueueCopyBufferRect_t,
    clEnqueueMapBuffer: clEnqueueMapBuffer_t,
    clEnqueueUnmapMemObject: clEnqueueUnmapMemObject_t,
    clFinish: clFinish_t,
    clGetEventProfilingInfo: clGetEventProfilingInfo_t,
    clReleaseEvent: clReleaseEvent_t,
}

pub fn api() -> Result<&'static Api> {
    static API: OnceLock<Result<Api>> = OnceLock::new();
    let open =
        || Api::open().map_err(|cause| error!(VX_ERROR_NOT_SUPPORTED, "OpenCL cannot be loaded: {cause}"));
    API.get_or_init(open).as_ref().map_err(Clone::clone)
}

/// Calls a function that returns a status. The caller answers for the arguments.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),*)) => {
        $crate::gpu::opencl::api::check(stringify!($name), ($api.$name)($($argument),*))
    };
}

/// Calls a function that returns an object and takes its status last. The caller answers for the arguments.
macro_rules! create {
    ($api:expr, $name:ident($($argument:expr),*)) => {{
        let mut code = 0;
        let object = ($api.$name)($($argument,)* &mut code);
        $crate::gpu::opencl::api::check(stringify!($name), code).map(|()| object)
    }};
}

pub(super) use {call, create};

pub fn check(function: &str, code: cl_int) -> Result<()> {
    let status = match code {
        CL_SUCCESS => return Ok(()),
        CL_MEM_OBJECT_ALLOCATION_FAILURE | CL_OUT_OF_HOST_MEMORY | CL_INVALID_BUFFER_SIZE => {
            VX_ERROR_NO_MEMORY
        }
        CL_OUT_OF_RESOURCES => VX_ERROR_NO_RESOURCES,
        _ => VX_FAILURE,
    };
    Err(Error::new(status.raw(), format_args!("{function} failed with {} ({code})", name(code))))
}

fn name(code: cl_int) -> &'static str {
    macro_rules! names {
        ($($name:ident)+) => { match code { $($name => stringify!($name),)+ _ => "an error of the driver's own" } };
    }
    names! {
        CL_DEVICE_NOT_FOUND CL_DEVICE_NOT_AVAILABLE CL_COMPILER_NOT_AVAILABLE CL_MEM_OBJECT_ALLOCATION_FAILURE
        CL_OUT_OF_RESOURCES CL_OUT_OF_HOST_MEMORY CL_PROFILING_INFO_NOT_AVAILABLE CL_MEM_COPY_OVERLAP
        CL_BUILD_PROGRAM_FAILURE CL_MAP_FAILURE CL_MISALIGNED_SUB_BUFFER_OFFSET
        CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST CL_INVALID_VALUE CL_INVALID_DEVICE_TYPE CL_INVALID_PLATFORM
        CL_INVALID_DEVICE CL_INVALID_CONTEXT CL_INVALID_QUEUE_PROPERTIES CL_INVALID_COMMAND_QUEUE
        CL_INVALID_HOST_PTR CL_INVALID_MEM_OBJECT CL_INVALID_BINARY CL_INVALID_BUILD_OPTIONS CL_INVALID_PROGRAM
        CL_INVALID_PROGRAM_EXECUTABLE CL_INVALID_KERNEL_NAME CL_INVALID_KERNEL_DEFINITION CL_INVALID_KERNEL
        CL_INVALID_ARG_INDEX CL_INVALID_ARG_VALUE CL_INVALID_ARG_SIZE CL_INVALID_KERNEL_ARGS
        CL_INVALID_WORK_DIMENSION CL_INVALID_WORK_GROUP_SIZE CL_INVALID_WORK_ITEM_SIZE CL_INVALID_GLOBAL_OFFSET
        CL_INVALID_EVENT_WAIT_LIST CL_INVALID_EVENT CL_INVALID_OPERATION CL_INVALID_BUFFER_SIZE
        CL_INVALID_GLOBAL_WORK_SIZE CL_INVALID_PROPERTY CL_PLATFORM_NOT_FOUND_KHR
    }
}

/// Asks one of the `clGet…Info` functions for the size of an answer, and then for the answer.
pub fn query<T: bytemuck::Pod>(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Vec<T>> {
    let mut bytes = 0;
    ask(0, std::ptr::null_mut(), &mut bytes)?;
    let mut answer = vec![T::zeroed(); bytes.div_ceil(size_of::<T>()).max(1)];
    ask(bytes, answer.as_mut_ptr().cast(), std::ptr::null_mut())?;
    Ok(answer)
}

pub fn query_text(ask: impl Fn(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<String> {
    Ok(String::from_utf8_lossy(&query(ask)?).trim_end_matches('\0').trim().into())
}

/// An object of the driver, which is released with this.
pub struct Owned {
    pub raw: *mut c_void,
    release: unsafe extern "C" fn(*mut c_void) -> cl_int,
}

// SAFETY: OpenCL's functions are thread-safe, except for `clSetKernelArg`, which is called under a lock.
unsafe impl Send for Owned {}
// SAFETY: as above.
unsafe impl Sync for Owned {}

impl Owned {
    /// # Safety
    /// `release` is the function for this kind of object, and the caller hands over one count of it.
    pub unsafe fn new(raw: *mut c_void, release: unsafe extern "C" fn(*mut c_void) -> cl_int) -> Self {
        Self { raw, release }
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        // SAFETY: the promise of `new`.
        unsafe { (self.release)(self.raw) };
    }
}
