//! An in-order command queue.

use std::any::Any;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use opencl_sys::*;

use super::OpenCl;
use super::api::{Api, Owned, call, create};
use super::program::Kernel;
use crate::gpu::{Direction, Grid, Handle, Program, Queue, Transfer};
use crate::types::Result;

pub struct CommandQueue {
    api: &'static Api,
    queue: Owned,
    /// Present if the queue is timed: one for each launch since the last wait.
    events: Option<Vec<Owned>>,
}

impl CommandQueue {
    pub(super) fn new(device: &OpenCl, is_timed: bool) -> Result<Self> {
        let queue = Self::with_properties(device, if is_timed { CL_QUEUE_PROFILING_ENABLE } else { 0 })?;
        Ok(Self { events: is_timed.then(Vec::new), ..queue })
    }

    pub(super) fn with_properties(device: &OpenCl, properties: cl_command_queue_properties) -> Result<Self> {
        let api = device.api;
        // SAFETY: the handles are live, and the queue gets its own release function.
        let queue = unsafe {
            let queue = create!(api, clCreateCommandQueue(device.context.raw, device.id.raw, properties))?;
            Owned::new(queue, api.clReleaseCommandQueue)
        };
        Ok(Self::around(api, queue))
    }

    pub(super) fn around(api: &'static Api, queue: Owned) -> Self {
        Self { api, queue, events: None }
    }
}

impl Queue for CommandQueue {
    unsafe fn transfer(&mut self, transfer: &Transfer) -> Result<()> {
        let Transfer { direction, host, host_stride, buffer, offset, device_stride, row_bytes, rows } =
            *transfer;
        let (api, queue, host) = (self.api, self.queue.raw, host.cast());
        let buffer = std::ptr::with_exposed_provenance_mut(buffer.0);
        macro_rules! line {
            ($name:ident) => {
                call!(
                    api,
                    $name(queue, buffer, CL_NON_BLOCKING, offset, row_bytes, host, 0, null(), null_mut())
                )
            };
        }
        macro_rules! rectangle {
            ($name:ident) => {{
                let corners =
                    [[offset % device_stride, offset / device_stride, 0], [0; 3], [row_bytes, rows, 1]];
                let [origin, zero, size] = corners.each_ref().map(|corner| corner.as_ptr());
                call!(
                    api,
                    $name(
                        queue,
                        buffer,
                        CL_NON_BLOCKING,
                        origin,
                        zero,
                        size,
                        device_stride,
                        0,
                        host_stride,
                        0,
                        host,
                        0,
                        null(),
                        null_mut()
                    )
                )
            }};
        }
        // SAFETY: the caller's promise.
        unsafe {
            match (direction, rows) {
                (Direction::Upload, 1) => line!(clEnqueueWriteBuffer),
                (Direction::Download, 1) => line!(clEnqueueReadBuffer),
                (Direction::Upload, _) => rectangle!(clEnqueueWriteBufferRect),
                (Direction::Download, _) => rectangle!(clEnqueueReadBufferRect),
            }
        }
    }

    unsafe fn launch(
        &mut self,
        program: &Arc<dyn Program>,
        grid: Grid,
        buffers: &[Handle],
        words: &[u32],
    ) -> Result<()> {
        let kernel: &Kernel = (&**program as &dyn Any).downcast_ref().expect("the program is of this device");
        let (api, kernel) = (self.api, kernel.kernel.lock());
        let block = grid.block.map(|threads| threads as usize);
        let threads = [0, 1].map(|axis| grid.blocks[axis] as usize * block[axis]);
        let mut event = null_mut();
        let wanted = if self.events.is_some() { &raw mut event } else { null_mut() };
        // SAFETY: the caller's promise. A handle has the bytes of its `cl_mem`, and the driver copies arguments.
        unsafe {
            for (index, buffer) in (0..).zip(buffers) {
                call!(
                    api,
                    clSetKernelArg(kernel.raw, index, size_of::<cl_mem>(), std::ptr::from_ref(buffer).cast())
                )?;
            }
            call!(
                api,
                clSetKernelArg(kernel.raw, buffers.len() as u32, size_of_val(words), words.as_ptr().cast())
            )?;
            let (threads, block) = (threads.as_ptr(), block.as_ptr());
            call!(
                api,
                clEnqueueNDRangeKernel(
                    self.queue.raw,
                    kernel.raw,
                    2,
                    null(),
                    threads,
                    block,
                    0,
                    null(),
                    wanted
                )
            )?;
            if let Some(events) = &mut self.events {
                events.push(Owned::new(event, api.clReleaseEvent));
            }
        }
        Ok(())
    }

    fn native(&mut self) -> Result<Handle> {
        Ok(Handle(self.queue.raw.expose_provenance()))
    }

    fn finish(&mut self, durations: &mut Vec<u64>) -> Result<()> {
        let (api, events) =
            (self.api, self.events.iter_mut().flat_map(|events| events.drain(..)).collect::<Vec<_>>());
        // SAFETY: the queue is live.
        unsafe { call!(api, clFinish(self.queue.raw)) }?;
        for event in events {
            let time = |name| {
                let mut time = 0u64;
                // SAFETY: the event is live, and the query gets the room that it is told of.
                unsafe {
                    call!(
                        api,
                        clGetEventProfilingInfo(event.raw, name, 8, (&raw mut time).cast(), null_mut())
                    )
                }
                .map(|()| time)
            };
            durations.push(time(CL_PROFILING_COMMAND_END)?.saturating_sub(time(CL_PROFILING_COMMAND_START)?));
        }
        Ok(())
    }
}
