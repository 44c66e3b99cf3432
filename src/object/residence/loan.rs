//! Objects in device memory of the caller's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Mirror;
use crate::gpu::{Direction, Gpu, Handle, Language, MAX_BYTES, Place, Stream};
use crate::object::{Context, Coordination, Data, Reference, Storage};
use crate::stage::{Desc, Layout, Memory, Strides};
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{MAX_PLANES, Result, ensure};

/// The place of a `cl_mem` or of an address. Kernels judge alignment by the offset, so the buffer of the latter
/// starts at an aligned address.
fn place_at(gpu: &Gpu, handle: *mut u8, strides: Strides) -> Place {
    let offset = if gpu.info().language == Language::Hip { handle.addr() % 16 } else { 0 };
    Place { buffer: Handle(handle.expose_provenance() - offset), offset, strides }
}

impl Data {
    /// An object in OpenCL buffers, or in memory from `hipMalloc`. A base may be null.
    ///
    /// # Safety
    /// Each part lies there, on the device that the library uses, until it is swapped out or the object is gone.
    pub unsafe fn in_device_memory(
        context: &Arc<Context>,
        language: Language,
        desc: Desc,
        parts: &[Memory],
    ) -> Result<Arc<Self>> {
        let gpu = Gpu::speaking(language, None).map_err(|error| error.within("the memory type"))?;
        let stream = gpu.stream(false)?;
        gpu.give_back(stream.clone());
        let mut mirrors: [_; MAX_PLANES] = Default::default();
        for (part, (memory, mirror)) in parts.iter().zip(&mut mirrors).enumerate() {
            let (layout, mut strides) = (Layout::of(&desc, part), memory.strides);
            let (dense, is_plane) = (layout.strides(), desc.plane(part).is_some());
            for axis in (0..strides.len()).filter(|&axis| !is_plane || axis != 1) {
                let (given, needed) = (std::mem::replace(&mut strides[axis], dense[axis]), dense[axis]);
                ensure!(
                    given == needed || layout.dims[axis] == 1,
                    VX_ERROR_INVALID_PARAMETERS,
                    "the stride of dimension {axis} is {given}; in device memory it must be {needed}"
                );
            }
            ensure!(
                strides[1] > 0
                    && Memory { base: std::ptr::null_mut(), strides }.span(&layout).len() <= MAX_BYTES,
                VX_ERROR_INVALID_PARAMETERS,
                "the row stride is {}; in device memory rows must run forwards, and span less than 2 GiB",
                strides[1]
            );
            let lent = Mirror::on_device(gpu, None, place_at(gpu, memory.base, strides), layout);
            *mirror = Some(Mirror { pending: Some(stream.ticket()), ..lent });
        }
        let data = Self::new(context, desc, Storage::owned(), None)?;
        data.residence.mirrors.get_or_init(|| Box::new(mirrors.into()));
        data.residence.is_lent.store(true, Relaxed);
        data.follow_coordination()?;
        Ok(data)
    }

    /// Makes the next use of buffers that were just lent follow what the application has put on the shared queue.
    fn follow_coordination(&self) -> Result<()> {
        let Some(Coordination { gpu, stream, .. }) = self.header().context().coordination.get() else {
            return Ok(());
        };
        stream.native()?;
        (0..self.desc().parts()).try_for_each(|part| self.mark_in_use((gpu, stream), part))
    }

    /// Lets a node provide the device buffer of a virtual image, through [`Data::edit_user_buffer`].
    pub fn take_user_buffers(&self, (gpu, stream): (&'static Gpu, &Arc<Stream>)) -> Result<()> {
        let desc = self.desc();
        let is_whole = self.scope.is_some() && std::ptr::eq(self.root(), self);
        ensure!(
            is_whole && matches!(desc, Desc::Image(_)) && desc.parts() == 1,
            VX_ERROR_INVALID_PARAMETERS,
            "the node provides its device buffer, so it must be a virtual image of one plane"
        );
        let layout = Layout::of(&desc, 0);
        // Modules that do not ask for the stride expect that of MIVisionX.
        let mut place = Place::whole(Handle::default(), &layout);
        place.strides[1] = (layout.element * layout.dims[0]).next_multiple_of(16) as isize;
        let mirror = Mirror { pending: Some(stream.ticket()), ..Mirror::on_device(gpu, None, place, layout) };
        self.residence.mirrors.get_or_init(Box::default).lock()[0] = Some(mirror);
        self.residence.is_lent.store(true, Relaxed);
        self.residence.takes_user_buffer.store(true, Relaxed);
        Ok(())
    }

    pub fn takes_user_buffer(&self) -> bool {
        self.residence.takes_user_buffer.load(Relaxed)
    }

    /// # Safety
    /// The buffer is null, or holds the image at that offset for as long as a run or the host uses it.
    pub unsafe fn edit_user_buffer(&self, buffer: Option<Handle>, offset: Option<usize>) -> Result<()> {
        ensure!(
            self.takes_user_buffer(),
            VX_ERROR_INVALID_PARAMETERS,
            "no node has asked to provide its device buffer"
        );
        let mut mirrors = self.residence.mirrors.get_or_init(Box::default).lock();
        if let Some(Mirror { place, .. }) = &mut mirrors[0] {
            (place.buffer, place.offset) = (buffer.unwrap_or(place.buffer), offset.unwrap_or(place.offset));
        }
        Ok(())
    }

    /// The back end of the device memory that the contents are in, if that is the caller's.
    pub fn lender(&self) -> Option<Language> {
        Gpu::present().filter(|_| self.is_lent()).map(|gpu| gpu.info().language)
    }

    /// Whether the contents are in device memory of the caller's.
    pub fn is_lent(&self) -> bool {
        self.root().residence.is_lent.load(Relaxed)
    }

    /// For a root: once the host has finished with it, takes the host's changes back to the caller's memory.
    pub(in crate::object) fn return_loans(&self) {
        let Some(mirrors) = self.residence.mirrors.get().filter(|_| self.is_lent()) else { return };
        for (part, mirror) in mirrors.lock().iter_mut().flatten().enumerate().filter(|_| !self.is_volatile(0))
        {
            if let Some(ticket) = mirror.pending.clone().filter(|_| !mirror.device_is_current) {
                let started = self
                    .site(part)
                    .and_then(|site| mirror.transfer(&site, Direction::Upload, &ticket.stream, 0));
                _ = started.and(ticket.stream.finish()).inspect_err(|error| report(Verbosity::Error, error));
            }
            (mirror.host_is_current, mirror.device_is_current) = (false, true);
        }
    }

    /// As [`Data::swap`], for a root that is lent.
    pub(in crate::object) fn swap_loans(&self, bases: &[*mut u8]) -> Result<[*mut u8; MAX_PLANES]> {
        let mut previous = [std::ptr::null_mut(); MAX_PLANES];
        let mut mirrors = self.residence.mirrors.get_or_init(Box::default).lock();
        for ((Mirror { gpu, place, .. }, previous), &base) in
            mirrors.iter_mut().flatten().zip(&mut previous).zip(bases)
        {
            *previous = std::ptr::with_exposed_provenance_mut(place.buffer.0 + place.offset);
            *place = place_at(gpu, base, place.strides);
        }
        drop(mirrors);
        self.follow_coordination().map(|()| previous)
    }
}
