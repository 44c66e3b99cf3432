//! Objects in device memory of the caller's.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Mirror;
use crate::gpu::{Direction, Gpu, Handle, Language, MAX_BYTES, Place};
use crate::object::{Context, Data, Storage};
use crate::stage::{Desc, Layout, Memory, Strides};
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{MAX_PLANES, Result, ensure};

/// Kernels judge alignment by the offset, so the buffer starts at an aligned address.
fn place_at(address: *mut u8, strides: Strides) -> Place {
    let offset = address.expose_provenance() % 16;
    Place { buffer: Handle(address.addr() - offset), offset, strides }
}

impl Data {
    /// An object in memory from `hipMalloc`. A base may be null.
    ///
    /// # Safety
    /// Each part lies there, on the device that the library uses, until it is swapped out or the object is gone.
    pub unsafe fn in_hip_memory(context: &Arc<Context>, desc: Desc, parts: &[Memory]) -> Result<Arc<Self>> {
        let gpu = Gpu::get().map_err(|error| error.within("the memory type is VX_MEMORY_TYPE_HIP"))?;
        ensure!(
            gpu.info().language == Language::Hip,
            VX_ERROR_NOT_SUPPORTED,
            "the memory type is VX_MEMORY_TYPE_HIP, but the device is {:?}",
            gpu.info().name
        );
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
            let (place, pending) = (place_at(memory.base, strides), Some(stream.ticket()));
            let (host_is_current, device_is_current) = (false, true);
            *mirror = Some(Mirror {
                gpu,
                allocation: None,
                place,
                layout,
                host_is_current,
                device_is_current,
                pending,
                transfers: 0,
            });
        }
        let data = Self::new(context, desc, Storage::owned(), None)?;
        data.residence.mirrors.get_or_init(|| Box::new(mirrors.into()));
        data.residence.is_lent.store(true, Relaxed);
        Ok(data)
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
    pub(in crate::object) fn swap_loans(&self, bases: &[*mut u8]) -> [*mut u8; MAX_PLANES] {
        let mut previous = [std::ptr::null_mut(); MAX_PLANES];
        let mut mirrors = self.residence.mirrors.get_or_init(Box::default).lock();
        for ((Mirror { place, .. }, previous), &base) in
            mirrors.iter_mut().flatten().zip(&mut previous).zip(bases)
        {
            *previous = std::ptr::with_exposed_provenance_mut(place.buffer.0 + place.offset);
            *place = place_at(base, place.strides);
        }
        previous
    }
}
