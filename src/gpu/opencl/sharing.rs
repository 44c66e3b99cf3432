//! A queue of the application's, and copies between its buffers and the library's.

use std::ffi::c_void;
use std::ptr::{null, null_mut, with_exposed_provenance_mut};

use opencl_sys::*;

use super::OpenCl;
use super::api::{Owned, call, query};
use super::queue::CommandQueue;
use crate::gpu::{BufferSharing, Handle, Place, Queue};
use crate::stage::{Layout, Memory};
use crate::types::{Result, ensure};

fn raw(handle: Handle) -> *mut c_void {
    with_exposed_provenance_mut(handle.0)
}

/// A dimension of a copy: its length, and its stride in the target and in the source.
type Axis = (usize, [usize; 2]);

/// The bytes that lie together on both sides, and the dimensions in which such runs repeat.
fn runs(layout: &Layout, places: [&Place; 2]) -> (usize, Vec<Axis>) {
    let axis = |axis: usize| (layout.dims[axis], places.map(|place| place.strides[axis] as usize));
    let (mut bytes, mut axes) = (layout.element, Vec::new());
    for (length, strides) in (0..layout.dims.len()).map(axis).filter(|&(length, _)| length > 1) {
        if axes.is_empty() && strides == [bytes; 2] { bytes *= length } else { axes.push((length, strides)) }
    }
    (bytes, axes)
}

impl OpenCl {
    /// # Safety
    /// The buffer is live.
    unsafe fn check_holds(&self, place: &Place, layout: &Layout) -> Result<()> {
        ensure!(
            place.strides.iter().all(|&stride| stride >= 0),
            VX_ERROR_INVALID_PARAMETERS,
            "a stride in an OpenCL buffer is negative"
        );
        // SAFETY: the caller's promise, and the query gets the room that it is told of.
        let size = query::<usize>(|room, to, size| unsafe {
            call!(self.api, clGetMemObjectInfo(raw(place.buffer), CL_MEM_SIZE, room, to, size))
        })?[0];
        let end = place.offset + Memory { base: null_mut(), strides: place.strides }.span(layout).end;
        ensure!(
            end <= size,
            VX_ERROR_INVALID_PARAMETERS,
            "the OpenCL buffer has {size} bytes; it needs {end}"
        );
        Ok(())
    }

    /// # Safety
    /// The queue and the buffers, target first, are live.
    unsafe fn copy_runs(
        &self,
        queue: Handle,
        buffers: [Handle; 2],
        offsets: [usize; 2],
        (bytes, axes): (usize, &[Axis]),
    ) -> Result<()> {
        let (api, [to, from]) = (self.api, buffers.map(raw));
        // SAFETY: the caller's promise. Each corner has three entries.
        unsafe {
            match *axes {
                [] => call!(
                    api,
                    clEnqueueCopyBuffer(
                        raw(queue),
                        from,
                        to,
                        offsets[1],
                        offsets[0],
                        bytes,
                        0,
                        null(),
                        null_mut()
                    )
                ),
                [(rows, strides)] => {
                    let corner =
                        |side: usize| [offsets[side] % strides[side], offsets[side] / strides[side], 0];
                    let corners = [corner(0), corner(1), [bytes, rows, 1]];
                    let [target, source, size] = corners.each_ref().map(|corner| corner.as_ptr());
                    call!(
                        api,
                        clEnqueueCopyBufferRect(
                            raw(queue),
                            from,
                            to,
                            source,
                            target,
                            size,
                            strides[1],
                            0,
                            strides[0],
                            0,
                            0,
                            null(),
                            null_mut()
                        )
                    )
                }
                [ref inner @ .., (length, strides)] => (0..length).try_for_each(|index| {
                    let offsets = [0, 1].map(|side| offsets[side] + index * strides[side]);
                    self.copy_runs(queue, buffers, offsets, (bytes, inner))
                }),
            }
        }
    }
}

impl BufferSharing for OpenCl {
    unsafe fn adopt_queue(&self, queue: Handle) -> Result<Box<dyn Queue>> {
        let (api, queue) = (self.api, raw(queue));
        // SAFETY: the caller's promise. Each query gets the room that it is told of, and the count is taken here.
        unsafe {
            let ask = |name| {
                query::<usize>(|room, to, size| {
                    call!(api, clGetCommandQueueInfo(queue, name, room, to, size))
                })
            };
            let is_own = ask(CL_QUEUE_CONTEXT)?[0] == self.context.raw.addr();
            ensure!(is_own, VX_ERROR_INVALID_PARAMETERS, "the queue belongs to another OpenCL context");
            let is_in_order =
                ask(CL_QUEUE_PROPERTIES)?[0] as u64 & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0;
            ensure!(is_in_order, VX_ERROR_INVALID_PARAMETERS, "the queue runs out of order");
            call!(api, clRetainCommandQueue(queue))?;
            Ok(Box::new(CommandQueue::around(api, Owned::new(queue, api.clReleaseCommandQueue))))
        }
    }

    unsafe fn copy(&self, queue: Handle, to: &Place, from: &Place, layout: &Layout) -> Result<()> {
        let (bytes, axes) = runs(layout, [to, from]);
        // SAFETY: the caller's promise.
        unsafe {
            self.check_holds(to, layout).and_then(|()| self.check_holds(from, layout))?;
            self.copy_runs(queue, [to.buffer, from.buffer], [to.offset, from.offset], (bytes, &axes))
        }
    }
}
