//! Code of the application that works on an object through raw addresses, on the host or on the device.
//!
//! It may keep them. So a host copy whose address was handed out is volatile from then on, and never moves.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::{Access, Mirror};
use crate::gpu::{Gpu, Language, Place, Stream};
use crate::object::{Data, Reference};
use crate::stage::{ALIGNMENT, Desc, Layout};
use crate::types::{Result, bail, ensure};

/// The wish that a tensor lie inside another on the device.
#[derive(Clone)]
pub(super) struct Alias {
    master: Weak<Data>,
    offset: usize,
}

/// The bytes before and after a part on the device. Kernels that were written for MIVisionX read up to three rows
/// and 256 bytes beyond an image.
pub(super) fn margin(root: &Data, desc: &Desc, layout: &Layout) -> usize {
    if !root.header().context().has_device_kernels.load(Relaxed) || desc.plane(0).is_none() {
        return 0;
    }
    // Whole rows keep the corners of transfers within a row, and four of them keep the alignment.
    let stride = layout.strides()[1] as usize;
    stride * (3 + 256usize.div_ceil(stride)).next_multiple_of(4)
}

/// A place further into its buffer. An address takes the step itself, for modules that ask for no offset.
pub(super) fn advanced(mut place: Place, bytes: usize, language: Language) -> Place {
    *match language {
        Language::Hip => &mut place.buffer.0,
        Language::OpenCl => &mut place.offset,
    } += bytes;
    place
}

impl Data {
    /// The address of the first element on the host, or null if the contents are in device memory of the caller's.
    pub fn expose_on_host(&self) -> Result<*mut u8> {
        if self.is_lent() {
            return Ok(std::ptr::null_mut());
        }
        self.root().residence.is_raw_on_host.store(true, Relaxed);
        Ok(self.visit(0, Access::Change)?.memory.base)
    }

    /// As [`Data::place_on_device`], for code that may keep the buffer.
    pub fn expose_on_device(&self) -> Result<Place> {
        self.root().residence.is_raw_on_device.store(true, Relaxed);
        self.place_on_device()
    }

    /// Where the first part is on the device. Until it is there, the buffer is null.
    pub fn place_on_device(&self) -> Result<Place> {
        let site = self.site(0)?;
        let layout = Layout::of(&site.root.desc(), site.part);
        let present = site.root.residence.mirrors.get().and_then(|mirrors| {
            mirrors.lock()[site.part]
                .as_ref()
                .filter(|mirror| mirror.layout == layout)
                .map(|mirror| mirror.place)
        });
        Ok(present.unwrap_or(Place::whole(Default::default(), &layout)).at(&site.start))
    }

    /// Whether code of the application may hold an address of the contents.
    pub fn is_exposed(&self) -> bool {
        let residence = &self.root().residence;
        residence.is_raw_on_host.load(Relaxed)
            || residence.is_raw_on_device.load(Relaxed)
            || self.items().iter().any(|item| item.is_exposed())
    }

    /// Waits for the transfers that code with the host's address cannot know of.
    pub fn await_host_copy(&self, access: Access) -> Result<()> {
        self.items().iter().try_for_each(|item| item.await_host_copy(access))?;
        let parts = if self.root().residence.is_raw_on_host.load(Relaxed) { self.desc().parts() } else { 0 };
        (0..parts).try_for_each(|part| self.visit(part, access).map(drop))
    }

    /// A number that differs after the contents may have changed through the library.
    pub fn changes(&self) -> u64 {
        self.root().residence.changes.load(Relaxed)
    }

    pub(super) fn count_change(&self) {
        // Writers that race may count as one.
        self.root().residence.changes.store(self.changes() + 1, Relaxed);
    }

    /// Records that the commands on `stream` so far may read a part.
    pub fn mark_in_use(&self, (gpu, stream): (&'static Gpu, &Arc<Stream>), part: usize) -> Result<()> {
        Self::mirror(&self.site(part)?, gpu)
            .map(|mut mirror| (mirror.pending, mirror.is_only_read) = (Some(stream.ticket()), false))
    }

    /// Brings the copies that the device has up to date.
    pub fn upload(&self) -> Result<()> {
        self.items().iter().try_for_each(|item| item.upload())?;
        for part in 0..self.desc().parts() {
            let site = self.site(part)?;
            let mirrors = site.root.residence.mirrors.get();
            let Some(gpu) = mirrors.and_then(|mirrors| Some(mirrors.lock()[site.part].as_ref()?.gpu)) else {
                bail!(VX_ERROR_NOT_ALLOCATED, "it has no device buffer, since no GPU node uses it")
            };
            let stream = gpu.stream(false)?;
            self.enter_gpu((gpu, &stream), part, Access::Read).map(drop).and(stream.finish())?;
            gpu.give_back(stream);
        }
        Ok(())
    }

    fn wished_master(&self) -> Option<(Arc<Self>, usize)> {
        let Alias { master, offset } = self.residence.alias.lock().clone()?;
        Some((master.upgrade()?, offset))
    }

    /// Asks that this tensor lie in the device memory of `master`. Both are virtual, and neither is a view.
    pub fn wish_alias(self: &Arc<Self>, master: &Arc<Self>, offset: usize) -> Result<()> {
        let mut masters = std::iter::successors(Some(master.clone()), |next| Some(next.wished_master()?.0));
        ensure!(
            !masters.any(|master| Arc::ptr_eq(&master, self)),
            VX_ERROR_INVALID_PARAMETERS,
            "a tensor cannot lie inside itself"
        );
        *self.residence.alias.lock() = Some(Alias { master: Arc::downgrade(master), offset });
        Ok(())
    }

    /// Grants the wishes of this tensor and of its masters, where they fit. Built-in kernels write whole vectors, so
    /// a tensor fits only if no neighbour shares one with it.
    pub fn grant_alias(&self, gpu: &'static Gpu) -> Result<()> {
        let Some((master, offset)) = self.wished_master() else { return Ok(()) };
        master.grant_alias(gpu)?;
        let [own, outer] = [self, &master].map(|data| Layout::of(&data.desc(), 0));
        let (end, room) = (offset.saturating_add(own.allocation()), outer.allocation());
        if !offset.is_multiple_of(ALIGNMENT) || !(end == room || end < room && end.is_multiple_of(ALIGNMENT))
        {
            return Ok(());
        }
        let mut outer = Self::mirror(&master.site(0)?, gpu)?;
        let place = advanced(Place { strides: own.strides(), ..outer.place }, offset, gpu.info().language);
        // The host's zeros must never overwrite what the other has put there.
        (outer.host_is_current, outer.device_is_current) = (false, true);
        let stream = gpu.stream(false)?;
        gpu.give_back(stream.clone());
        let pending = Some(outer.pending.get_or_insert(stream.ticket()).clone());
        let mirror = Mirror { pending, ..Mirror::on_device(gpu, outer.allocation.clone(), place, own) };
        drop(outer);
        [self, &master].iter().for_each(|data| data.residence.is_raw_on_device.store(true, Relaxed));
        self.residence.mirrors.get_or_init(Box::default).lock()[0] = Some(mirror);
        Ok(())
    }

    /// Whether this tensor does lie in the device memory of `master`, this far from its start.
    pub fn is_aliased(&self, master: &Self, offset: usize) -> bool {
        let start = |data: &Self| {
            let mirrors = data.residence.mirrors.get()?.lock();
            let Mirror { allocation, place, .. } = mirrors[0].as_ref()?;
            Some((allocation.as_ref()?.handle(), place.buffer.0 + place.offset))
        };
        let is_there = |((own, at), (outer, base)): ((_, usize), (_, usize))| {
            own == outer && at.checked_sub(base) == Some(offset)
        };
        start(self).zip(start(master)).is_some_and(is_there)
    }
}
