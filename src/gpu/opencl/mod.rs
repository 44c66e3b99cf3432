//! The back end for any vendor's OpenCL 1.2.

mod api;
mod interop;
mod program;
mod queue;
mod sharing;

use std::ptr::{NonNull, null, null_mut};
use std::sync::Arc;

use api::{Api, Owned, api, call, create, query, query_text};
pub use interop::adopt;
use opencl_sys::*;

use super::{Allocation, Candidate, Device, Handle, Info, Language, Program, Queue};
use crate::types::{Result, ensure, error};

const PRELUDE: &str = "#pragma OPENCL FP_CONTRACT OFF
typedef long int64;
typedef ulong uint64;
#define KERNEL(x, y) __kernel __attribute__((reqd_work_group_size(x, y, 1))) void
#define FUNCTION static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define RESTRICT restrict
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define GROUP_X ((int)get_group_id(0))
#define GROUP_Y ((int)get_group_id(1))
#define LOCAL_X ((int)get_local_id(0))
#define LOCAL_Y ((int)get_local_id(1))
#ifdef __NV_CL_C_VERSION
// The instruction saturates, and gives 0 for a NaN.
FUNCTION int to_int(float a) { int b; asm(\"cvt.rzi.s32.f32 %0, %1;\" : \"=r\"(b) : \"f\"(a)); return b; }
#define rough_sqrt native_sqrt
#if NVIDIA_GENERATION >= 7
#define dot_bytes dp4a
FUNCTION uint dp4a(uint a, uint b, uint c) { asm(\"dp4a.u32.u32 %0, %1, %2, %0;\" : \"+r\"(c) : \"r\"(a), \"r\"(b)); return c; }
#endif
#define RARELY(number) asm volatile(\"\" : \"+r\"(number))
FUNCTION uint permute(uint a, uint b, uint c) { uint d; asm(\"prmt.b32 %0, %1, %2, %3;\" : \"=r\"(d) : \"r\"(a), \"r\"(b), \"r\"(c)); return d; }
#define permute permute
#else
#define rough_sqrt sqrt
#define RARELY(number)
FUNCTION int to_int(float a) { return a != a ? 0 : a >= 2147483648.0f ? 2147483647 : (int)max(a, -2147483648.0f); }
#endif
#if NVIDIA_GENERATION >= 9
FUNCTION uint pair_min(uint a, uint b) { uint c; asm(\"min.u16x2 %0, %1, %2;\" : \"=r\"(c) : \"r\"(a), \"r\"(b)); return c; }
FUNCTION uint pair_max(uint a, uint b) { uint c; asm(\"max.u16x2 %0, %1, %2;\" : \"=r\"(c) : \"r\"(a), \"r\"(b)); return c; }
#else
FUNCTION uint pair_min(uint a, uint b) { return as_uint(min(as_ushort2(a), as_ushort2(b))); }
FUNCTION uint pair_max(uint a, uint b) { return as_uint(max(as_ushort2(a), as_ushort2(b))); }
#endif";

/// The handles that one of the `clGet…IDs` functions lists.
fn list<T>(ask: impl Fn(u32, *mut *mut T, *mut u32) -> Result<()>) -> Result<Vec<*mut T>> {
    let mut count = 0;
    ask(0, null_mut(), &mut count)?;
    let mut handles = vec![null_mut(); count as usize];
    ask(count, handles.as_mut_ptr(), null_mut())?;
    Ok(handles)
}

pub fn candidates() -> Result<Vec<Candidate>> {
    let api = api()?;
    let mut candidates = Vec::new();
    // SAFETY: here and below, each query gets the room that it is told of.
    let platforms = list(|room, to, count| unsafe { call!(api, clGetPlatformIDs(room, to, count)) })?;
    for (index, platform) in platforms.into_iter().enumerate() {
        // SAFETY: as above.
        let devices = list(|room, to, count| unsafe {
            call!(api, clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, to, count))
        });
        // A platform whose hardware is absent fails here, and must not hide the others.
        for id in devices.unwrap_or_default() {
            let id = DeviceId { api, raw: id };
            candidates.push(Candidate {
                name: id.name()?,
                is_gpu: id.is_gpu()?,
                is_amd: id.platform_text(CL_PLATFORM_VENDOR)?.contains("Advanced Micro Devices"),
                origin: (Language::OpenCl, index),
                open: Box::new(move || Ok(Box::new(OpenCl::open(platform, id)?))),
            });
        }
    }
    Ok(candidates)
}

#[derive(Clone, Copy)]
struct DeviceId {
    api: &'static Api,
    raw: cl_device_id,
}

// SAFETY: a device's handle is valid on any thread.
unsafe impl Send for DeviceId {}
// SAFETY: as above.
unsafe impl Sync for DeviceId {}

impl DeviceId {
    fn name(&self) -> Result<String> {
        Ok(format!("OpenCL, {}, {}", self.platform_text(CL_PLATFORM_NAME)?, self.text(CL_DEVICE_NAME)?))
    }

    fn is_gpu(&self) -> Result<bool> {
        // A simulator claims every type.
        let types = self.number::<cl_device_type>(CL_DEVICE_TYPE)?;
        Ok(types & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU) == CL_DEVICE_TYPE_GPU)
    }

    fn platform_text(&self, name: cl_platform_info) -> Result<String> {
        let platform = std::ptr::with_exposed_provenance_mut(self.number(CL_DEVICE_PLATFORM)?);
        // SAFETY: the query gets the room that it is told of.
        query_text(|room, to, size| unsafe {
            call!(self.api, clGetPlatformInfo(platform, name, room, to, size))
        })
    }

    fn text(&self, name: cl_device_info) -> Result<String> {
        // SAFETY: the query gets the room that it is told of.
        query_text(|room, to, size| unsafe {
            call!(self.api, clGetDeviceInfo(self.raw, name, room, to, size))
        })
    }

    fn number<T: bytemuck::Pod>(&self, name: cl_device_info) -> Result<T> {
        // SAFETY: as above.
        Ok(query(|room, to, size| unsafe {
            call!(self.api, clGetDeviceInfo(self.raw, name, room, to, size))
        })?[0])
    }
}

struct OpenCl {
    api: &'static Api,
    id: DeviceId,
    context: Owned,
    /// Maps and unmaps pinned memory.
    service: Arc<Owned>,
    options: String,
    info: Info,
}

impl OpenCl {
    fn open(platform: cl_platform_id, id: DeviceId) -> Result<Self> {
        let (api, properties) = (id.api, [CL_CONTEXT_PLATFORM, platform as cl_context_properties, 0]);
        // SAFETY: the list of properties ends with zero, and the context gets its own release function.
        let context = unsafe {
            let context = create!(api, clCreateContext(properties.as_ptr(), 1, &id.raw, None, null_mut()))?;
            Owned::new(context, api.clReleaseContext)
        };
        Self::in_context(context, id)
    }

    fn in_context(context: Owned, id: DeviceId) -> Result<Self> {
        let (api, name, is_gpu) = (id.api, id.name()?, id.is_gpu()?);
        let version = id.platform_text(CL_PLATFORM_VERSION)?;
        // SAFETY: the handles are live, and the queue gets its own release function.
        let service = unsafe {
            let service = create!(api, clCreateCommandQueue(context.raw, id.raw, 0))?;
            Arc::new(Owned::new(service, api.clReleaseCommandQueue))
        };
        let floats = id.number::<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG)?;
        let exact = if floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0 {
            " -cl-fp32-correctly-rounded-divide-sqrt"
        } else {
            ""
        };
        let generation = match id.text(CL_DEVICE_EXTENSIONS)?.contains("cl_nv_device_attribute_query") {
            true => id.number::<u32>(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV)?,
            false => 0,
        };
        let options = format!("-cl-std=CL1.2 -w{exact} -DNVIDIA_GENERATION={generation}");
        let identity = format!("{name}\n{version}\n{}\n{options}", id.text(CL_DRIVER_VERSION)?);
        let units = id.number::<u32>(CL_DEVICE_MAX_COMPUTE_UNITS)?.max(1);
        Ok(Self {
            api,
            id,
            context,
            service,
            options,
            info: Info { name, identity, units, is_gpu, language: Language::OpenCl, prelude: PRELUDE },
        })
    }

    fn buffer(&self, flags: cl_mem_flags, bytes: usize) -> Result<Owned> {
        // NVIDIA's driver takes any size, and fails only at the first use.
        let memory = self.id.number::<u64>(CL_DEVICE_GLOBAL_MEM_SIZE)?;
        ensure!(
            bytes as u64 <= memory,
            VX_ERROR_NO_MEMORY,
            "{bytes} bytes of device memory are wanted, of {memory}"
        );
        // SAFETY: no host memory is passed, and the buffer gets its own release function.
        let buffer = unsafe {
            create!(self.api, clCreateBuffer(self.context.raw, CL_MEM_READ_WRITE | flags, bytes, null_mut()))
                .map(|buffer| Owned::new(buffer, self.api.clReleaseMemObject))
        };
        buffer.map_err(|error| error.within(format_args!("{bytes} bytes of device memory")))
    }
}

impl Allocation for Owned {
    fn handle(&self) -> Handle {
        Handle(self.raw.expose_provenance())
    }
}

/// A buffer in host memory that stays mapped, which is how OpenCL offers pinned memory.
struct Mapped {
    api: &'static Api,
    queue: Arc<Owned>,
    buffer: Owned,
    address: usize,
}

impl Drop for Mapped {
    fn drop(&mut self) {
        let (queue, address) = (self.queue.raw, std::ptr::with_exposed_provenance_mut(self.address));
        // SAFETY: the buffer is mapped at this address, and nobody uses it any more.
        unsafe {
            (self.api.clEnqueueUnmapMemObject)(queue, self.buffer.raw, address, 0, null(), null_mut());
            (self.api.clFinish)(queue);
        }
    }
}

impl Device for OpenCl {
    fn info(&self) -> &Info {
        &self.info
    }

    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        Ok(Box::new(self.buffer(0, bytes)?))
    }

    fn pinned(&self, bytes: usize) -> Result<(NonNull<u8>, Box<dyn Send + Sync>)> {
        let (api, queue, buffer) =
            (self.api, self.service.clone(), self.buffer(CL_MEM_ALLOC_HOST_PTR, bytes)?);
        let access = CL_MAP_READ | CL_MAP_WRITE;
        // SAFETY: the range is the buffer's.
        let start = unsafe {
            create!(
                api,
                clEnqueueMapBuffer(
                    queue.raw,
                    buffer.raw,
                    CL_BLOCKING,
                    access,
                    0,
                    bytes,
                    0,
                    null(),
                    null_mut()
                )
            )
        }?;
        let start = NonNull::new(start.cast())
            .ok_or_else(|| error!(VX_ERROR_NO_MEMORY, "clEnqueueMapBuffer gave NULL"))?;
        Ok((start, Box::new(Mapped { api, queue, buffer, address: start.as_ptr().expose_provenance() })))
    }

    fn build(&self, source: &str) -> Result<(Arc<dyn Program>, Vec<u8>)> {
        let kernel = self.kernel_from_source(source)?;
        let binary = kernel.binary(self.api).unwrap_or_default();
        Ok((Arc::new(kernel), binary))
    }

    fn load(&self, binary: &[u8]) -> Result<Arc<dyn Program>> {
        Ok(Arc::new(self.kernel_from_binary(binary)?))
    }

    fn queue(&self, is_timed: bool) -> Result<Box<dyn Queue>> {
        Ok(Box::new(queue::CommandQueue::new(self, is_timed)?))
    }
}
