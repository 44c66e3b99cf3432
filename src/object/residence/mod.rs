//! Keeps the host's and the GPU's copies of an object coherent, moving data only when the other side needs it.
//!
//! The state belongs to the root, so views share it. Memory that can change without notice (the caller's, or any
//! that the host is using just now) is *volatile*: the host's copy is then always the current one, and every run
//! moves just the window that it uses. Device memory that the caller has *lent* is the opposite: the host gets a fresh
//! copy whenever it looks, and what it changes goes back at once.

mod exchange;
mod loan;
mod raw;

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, fence};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};

use super::Data;
use super::storage::Site;
use crate::gpu::{Allocation, Direction, Gpu, Handle, Language, MAX_BYTES, Place, Stream, Ticket};
use crate::stage::{Layout, Memory};
use crate::types::{MAX_PLANES, Result, ensure};

/// Smaller transfers gain nothing from pinned memory.
const LEAST_PINNED: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Residence {
    /// How many accesses of the host are in progress.
    visitors: AtomicUsize,
    /// Whether the GPU's copies are memory of the caller's.
    is_lent: AtomicBool,
    /// Whether those are set anew by a node.
    takes_user_buffer: AtomicBool,
    /// Whether an address was handed out.
    is_raw_on_host: AtomicBool,
    is_raw_on_device: AtomicBool,
    changes: AtomicU64,
    alias: Mutex<Option<raw::Alias>>,
    /// Whether the host has looked at the contents since [`Data::prefetch`].
    is_watched: AtomicBool,
    /// Absent until a GPU first uses the object.
    mirrors: OnceLock<Box<Mutex<[Option<Mirror>; MAX_PLANES]>>>,
}

/// The GPU's copy of one part of a root.
struct Mirror {
    gpu: &'static Gpu,
    /// Absent if the memory is lent.
    allocation: Option<Arc<dyn Allocation>>,
    place: Place,
    layout: Layout,
    host_is_current: bool,
    device_is_current: bool,
    /// The last commands that touch either copy.
    pending: Option<Ticket>,
    /// Whether those commands only read, so that other streams may read beside them.
    is_only_read: bool,
    transfers: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    /// Writes some of the part.
    Change,
    /// Writes all of it.
    Replace,
}

/// The host's use of a part. Its memory is current, and stays in place for as long as this lives.
pub struct Visit<'a> {
    pub memory: Memory,
    root: &'a Data,
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        self.root.residence.visitors.fetch_sub(1, SeqCst);
        self.root.return_loans();
    }
}

impl Mirror {
    /// A copy that is the current one.
    fn on_device(
        gpu: &'static Gpu,
        allocation: Option<Arc<dyn Allocation>>,
        place: Place,
        layout: Layout,
    ) -> Self {
        let (host_is_current, device_is_current) = (false, true);
        Self {
            gpu,
            allocation,
            place,
            layout,
            host_is_current,
            device_is_current,
            pending: None,
            is_only_read: false,
            transfers: 0,
        }
    }

    fn place(&self) -> Result<Place> {
        ensure!(
            self.place.buffer != Handle::default(),
            VX_ERROR_NO_MEMORY,
            "it has no memory: its handle is NULL"
        );
        Ok(self.place)
    }

    fn is_lent(&self) -> bool {
        self.allocation.is_none()
    }

    /// Starts to copy all of the root's part. `own_visits` are those of the caller, which holds no address yet.
    fn transfer(
        &mut self,
        site: &Site,
        direction: Direction,
        stream: &Arc<Stream>,
        own_visits: usize,
    ) -> Result<()> {
        // Pinning costs more than a transfer, so it waits for the second.
        let (root, size) = (site.root, self.layout.allocation());
        (self.transfers, self.is_only_read) = (self.transfers.saturating_add(1), false);
        if self.transfers > 1 && size >= LEAST_PINNED && !root.is_volatile(own_visits) {
            root.storage.pin(site.part, || {
                self.pending.iter().try_for_each(Ticket::wait).and_then(|()| self.gpu.pinned(size))
            });
        }
        let (desc, host) = (root.desc(), root.storage.memory(&root.desc(), site.part)?);
        // Nothing shares a byte with the end of a row that the library allocated.
        let mut layout = self.layout;
        layout.last_byte |= if root.storage.is_borrowed() { 0 } else { u8::MAX };
        self.pending = Some(stream.ticket());
        // SAFETY: both copies hold the layout. Whoever uses either next waits for the ticket, or is on the stream.
        unsafe { stream.transfer(direction, &desc, &layout, host, self.place()?) }?;
        self.pending = Some(stream.ticket());
        Ok(())
    }
}

impl Data {
    /// Gives the host a part to use. Memory of the library's is allocated by the first call.
    pub fn visit(&self, part: usize, access: Access) -> Result<Visit<'_>> {
        let site = self.site(part)?;
        let root = site.root;
        root.residence.visitors.fetch_add(1, SeqCst);
        let mut visit = Visit { memory: Memory::NULL, root };
        if let Some(mirrors) = root.residence.mirrors.get()
            && let Some(mirror) = &mut mirrors.lock()[site.part]
        {
            let is_replaced = access == Access::Replace && std::ptr::eq(root, self) && !mirror.is_lent();
            let is_outgrown = mirror.layout != Layout::of(&root.desc(), site.part);
            if let Some(Ticket { stream, .. }) =
                mirror.pending.clone().filter(|_| !mirror.host_is_current && !is_replaced && !is_outgrown)
            {
                let start = Instant::now();
                mirror.transfer(&site, Direction::Download, &stream, 1).and(stream.finish())?;
                stream.fetch_time.fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
            }
            mirror.pending.iter().try_for_each(Ticket::wait)?;
            root.residence.is_watched.store(true, Relaxed);
            mirror.host_is_current = true;
            mirror.device_is_current &= access == Access::Read;
        }
        if access != Access::Read {
            root.count_change();
        }
        visit.memory = site.memory()?;
        Ok(visit)
    }

    /// Brings a result to the host, if the host has looked at the one before.
    pub fn prefetch(&self) -> Result<()> {
        self.items().iter().try_for_each(|item| item.prefetch())?;
        let is_watched = &self.root().residence.is_watched;
        if is_watched.load(Relaxed) && !self.is_lent() {
            (0..self.desc().parts()).try_for_each(|part| self.visit(part, Access::Read).map(drop))?;
            is_watched.store(false, Relaxed);
        }
        Ok(())
    }

    fn is_volatile(&self, own_visits: usize) -> bool {
        fence(SeqCst);
        self.residence.visitors.load(SeqCst) > own_visits
            || self.maps.are_open()
            || self.storage.is_borrowed()
            || self.residence.is_raw_on_host.load(Relaxed)
    }

    fn mirror<'a>(site: &Site<'a>, gpu: &'static Gpu) -> Result<MappedMutexGuard<'a, Mirror>> {
        let (mut mirrors, desc) =
            (site.root.residence.mirrors.get_or_init(Box::default).lock(), site.root.desc());
        let layout = Layout::of(&desc, site.part);
        // Only a virtual object, at a new verification, changes its layout.
        mirrors[site.part].take_if(|mirror| mirror.layout != layout);
        if mirrors[site.part].is_none() {
            let margin = raw::margin(site.root, &desc, &layout);
            let size = layout.allocation() + 2 * margin;
            ensure!(size <= MAX_BYTES, VX_ERROR_NO_MEMORY, "{desc} is too large for a GPU");
            let allocation = gpu.allocate(size)?;
            // Modules take the offset of an image from a handle to be 0.
            let front = if site.root.storage.is_borrowed() && gpu.info().language == Language::OpenCl {
                0
            } else {
                margin
            };
            let place = raw::advanced(Place::whole(allocation.handle(), &layout), front, gpu.info().language);
            let fresh = Mirror::on_device(gpu, Some(allocation.into()), place, layout);
            mirrors[site.part] = Some(Mirror { host_is_current: true, device_is_current: false, ..fresh });
        }
        Ok(MutexGuard::map(mirrors, |mirrors| mirrors[site.part].as_mut().expect("it was just made")))
    }

    fn inspect_mirror<R>(&self, part: usize, inspect: impl FnOnce(&Mirror) -> R) -> Option<R> {
        let site = self.site(part).ok()?;
        site.root.residence.mirrors.get()?.lock()[site.part].as_ref().map(inspect)
    }

    pub(super) fn is_current_on_device(&self, part: usize) -> bool {
        self.inspect_mirror(part, |mirror| mirror.device_is_current) == Some(true)
    }

    pub(super) fn buffer_on_device(&self, part: usize) -> Option<Handle> {
        self.inspect_mirror(part, |mirror| mirror.place.buffer)
    }

    /// Allocates the GPU's copy of a part.
    pub fn reserve_on(&self, gpu: &'static Gpu, part: usize) -> Result<()> {
        Self::mirror(&self.site(part)?, gpu).map(drop)
    }

    /// Starts to copy only the window of a volatile part.
    fn transfer_window(
        &self,
        part: usize,
        site: &Site,
        mirror: &mut Mirror,
        direction: Direction,
        stream: &Arc<Stream>,
    ) -> Result<()> {
        let desc = self.desc();
        if desc.plane(part).is_none() {
            return mirror.transfer(site, direction, stream, 0);
        }
        mirror.pending = Some(stream.ticket());
        // SAFETY: the window lies in both copies. Whoever uses either next waits for the ticket, or is on the stream.
        unsafe {
            stream.transfer(
                direction,
                &desc,
                &Layout::of(&desc, part),
                site.memory()?,
                mirror.place()?.at(&site.start),
            )
        }?;
        mirror.pending = Some(stream.ticket());
        Ok(())
    }

    /// Makes a part ready for the next commands on `stream`. If they write it, [`Data::leave_gpu`] must follow,
    /// with the flag that this returns.
    pub fn enter_gpu(
        &self,
        (gpu, stream): (&'static Gpu, &Arc<Stream>),
        part: usize,
        access: Access,
    ) -> Result<(Place, bool)> {
        let site = self.site(part)?;
        let mut mirror = Self::mirror(&site, gpu)?;
        let only_reads = access == Access::Read && mirror.device_is_current;
        mirror.is_only_read &= only_reads;
        let is_foreign = |ticket: &&Ticket| !Arc::ptr_eq(&ticket.stream, stream);
        if let Some(ticket) = mirror.pending.as_ref().filter(is_foreign).filter(|_| !mirror.is_only_read) {
            ticket.wait()?;
            mirror.is_only_read = only_reads;
        }
        let is_volatile = site.root.is_volatile(0) && mirror.host_is_current;
        let is_window = is_volatile && self.desc().plane(part).is_some();
        let is_needed = access != Access::Replace || !is_window && !std::ptr::eq(site.root, self);
        if site.root.storage.is_borrowed() {
            // The caller may have taken its memory back.
            site.memory()?;
        }
        if is_needed && !mirror.device_is_current {
            match is_volatile {
                true => self.transfer_window(part, &site, &mut mirror, Direction::Upload, stream)?,
                false => mirror.transfer(&site, Direction::Upload, stream, 0)?,
            }
            mirror.device_is_current = !is_volatile;
        }
        mirror.pending = Some(stream.ticket());
        Ok((mirror.place()?.at(&site.start), is_volatile))
    }

    /// Records that the last commands on `stream` write a part.
    pub fn leave_gpu(
        &self,
        (gpu, stream): (&'static Gpu, &Arc<Stream>),
        part: usize,
        was_volatile: bool,
    ) -> Result<()> {
        let site = self.site(part)?;
        let mut mirror = Self::mirror(&site, gpu)?;
        mirror.pending = Some(stream.ticket());
        self.count_change();
        // The host may have changed another window of the root in the meantime.
        let is_overtaken = !std::ptr::eq(site.root, self) && !mirror.device_is_current;
        if mirror.host_is_current && (was_volatile || is_overtaken || site.root.is_volatile(0)) {
            mirror.device_is_current = false;
            return self.transfer_window(part, &site, &mut mirror, Direction::Download, stream);
        }
        (mirror.host_is_current, mirror.device_is_current) = (false, true);
        Ok(())
    }
}
