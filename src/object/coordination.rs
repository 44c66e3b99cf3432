//! Copies and maps in OpenCL buffers. They take their place on a queue that the application shares, and wait for
//! it only when data has to come from the host or go there.

use std::ptr::null_mut;
use std::sync::Arc;

use super::{Access, Context, Data, Reference};
use crate::gpu::{Allocation, Gpu, Handle, Language, Place, Stream};
use crate::stage::{Layout, Memory};
use crate::types::c::*;
use crate::types::{Result, ensure};

pub struct Coordination {
    pub gpu: &'static Gpu,
    pub stream: Arc<Stream>,
    /// Whether the context was created for OpenCL.
    is_chosen: bool,
}

impl Coordination {
    /// # Safety
    /// `queue` is a live `cl_command_queue`.
    pub unsafe fn chosen(gpu: &'static Gpu, queue: Option<Handle>) -> Result<Self> {
        // SAFETY: the caller's promise.
        let stream =
            queue.map_or_else(|| gpu.shared_stream(0), |queue| unsafe { gpu.adopted_stream(queue) })?;
        Ok(Self { gpu, stream: Arc::new(stream), is_chosen: true })
    }

    fn device(&self) -> (&'static Gpu, &Arc<Stream>) {
        (self.gpu, &self.stream)
    }
}

impl Context {
    /// For a new context.
    pub fn coordinate(&self, coordination: Coordination) {
        self.coordination.get_or_init(|| coordination);
    }

    /// A context that was not created for OpenCL gets a queue of the library's at the first call.
    pub fn coordination(&self) -> Result<&Coordination> {
        if let Some(coordination) = self.coordination.get() {
            return Ok(coordination);
        }
        let gpu = Gpu::speaking(Language::OpenCl, None)?;
        let stream = Arc::new(gpu.shared_stream(0)?);
        Ok(self.coordination.get_or_init(|| Coordination { gpu, stream, is_chosen: false }))
    }

    pub fn is_from_opencl(&self) -> bool {
        self.coordination.get().is_some_and(|coordination| coordination.is_chosen)
    }
}

/// A part that the queue may use. An address of its memory is an offset in the buffer.
pub(super) struct Entered {
    part: usize,
    buffer: Handle,
    was_volatile: bool,
}

/// A patch of such a part.
pub(super) struct SharedPatch {
    pub entered: Entered,
    pub memory: Memory,
    pub layout: Layout,
    pub usage: vx_accessor_e,
}

/// An open map of one.
pub(super) struct SharedMap {
    patch: SharedPatch,
    /// A buffer cannot start in the middle of another, so any other patch is shown in a copy.
    copy: Option<Box<dyn Allocation>>,
}

/// The application passes a `cl_mem` where the host's memory has its address.
fn place_of(memory: &Memory) -> Place {
    Place { buffer: Handle(memory.base.expose_provenance()), offset: 0, strides: memory.strides }
}

fn memory_of(place: &Place) -> Memory {
    Memory { base: std::ptr::with_exposed_provenance_mut(place.buffer.0), strides: place.strides }
}

impl SharedPatch {
    fn place(&self) -> Place {
        Place { buffer: self.entered.buffer, offset: self.memory.base.addr(), strides: self.memory.strides }
    }
}

impl Data {
    fn coordination(&self) -> Result<&Coordination> {
        self.header().context().coordination()
    }

    /// Makes a part current on the device, for the next commands on the queue.
    pub(super) fn enter_queue(&self, part: usize, access: Access) -> Result<(Entered, Memory)> {
        let (coordination, was_there) = (self.coordination()?, self.is_current_on_device(part));
        let (place, was_volatile) = self.enter_gpu(coordination.device(), part, access)?;
        if !was_there {
            // The application may free the host's copy as soon as the call returns.
            coordination.stream.finish()?;
        }
        let memory = Memory { base: null_mut::<u8>().wrapping_add(place.offset), strides: place.strides };
        Ok((Entered { part, buffer: place.buffer, was_volatile }, memory))
    }

    /// Makes whatever uses the patch next follow all that is on the queue now.
    fn leave_queue(&self, SharedPatch { entered, usage, .. }: &SharedPatch) -> Result<()> {
        let coordination = self.coordination()?;
        coordination.stream.native()?;
        if *usage == VX_READ_ONLY {
            return self.mark_in_use(coordination.device(), entered.part);
        }
        self.leave_gpu(coordination.device(), entered.part, entered.was_volatile)?;
        // Otherwise the result is on its way to memory that the application can see.
        if self.is_current_on_device(entered.part) { Ok(()) } else { coordination.stream.finish() }
    }

    /// # Safety
    /// The buffer of `other` is live.
    unsafe fn copy_on_queue(&self, patch: &SharedPatch, other: &Place, usage: vx_accessor_e) -> Result<()> {
        let (Coordination { gpu, stream, .. }, own) = (self.coordination()?, patch.place());
        let (to, from) = if usage == VX_READ_ONLY { (other, &own) } else { (&own, other) };
        // SAFETY: the caller's promise, and the object keeps its own buffer.
        unsafe { gpu.buffer_sharing()?.copy(stream.native()?, to, from, &patch.layout) }
    }

    /// # Safety
    /// `patch` is of this object, and the base of `other` is a live `cl_mem`.
    pub(super) unsafe fn copy_shared(&self, patch: &SharedPatch, other: &Memory) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.copy_on_queue(patch, &place_of(other), patch.usage) }?;
        self.leave_queue(patch)
    }

    /// The base of the result is a `cl_mem`.
    pub(super) fn map_shared(&self, patch: SharedPatch) -> Result<(SharedMap, Memory)> {
        if patch.memory.base.is_null() {
            let memory = memory_of(&patch.place());
            return Ok((SharedMap { patch, copy: None }, memory));
        }
        let copy = self.coordination()?.gpu.allocate(patch.layout.allocation())?;
        let place = Place::whole(copy.handle(), &patch.layout);
        if patch.usage != VX_WRITE_ONLY {
            // SAFETY: the buffer was just made.
            unsafe { self.copy_on_queue(&patch, &place, VX_READ_ONLY) }?;
        }
        Ok((SharedMap { patch, copy: Some(copy) }, memory_of(&place)))
    }

    pub(super) fn unmap_shared(&self, SharedMap { patch, copy }: SharedMap) -> Result<()> {
        let is_in_place = self.buffer_on_device(patch.entered.part) == Some(patch.entered.buffer);
        ensure!(is_in_place, VX_FAILURE, "its memory was swapped while it was mapped");
        if let Some(copy) = copy.filter(|_| patch.usage != VX_READ_ONLY) {
            // SAFETY: OpenCL keeps a buffer until the commands that use it have ended.
            unsafe {
                self.copy_on_queue(&patch, &Place::whole(copy.handle(), &patch.layout), VX_WRITE_ONLY)
            }?;
        }
        self.leave_queue(&patch)
    }
}
