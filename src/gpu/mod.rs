//! Runs shaders on a GPU: the device trait and its back ends, the generator of kernels, and their launches.

mod cache;
mod choose;
mod detour;
mod device;
#[cfg(feature = "hip")]
pub mod hip;
mod interop;
mod launch;
#[cfg(feature = "opencl")]
mod opencl;
mod source;
mod stream;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

pub use detour::{Detours, Usage};
pub use device::*;
pub use interop::{BufferSharing, GuestArguments, GuestCompiler, GuestKernel, Interop};
pub use launch::{Arguments, Launch};
pub use source::{Budget, complete, domain};
pub use stream::{Place, Stream, Ticket};

use crate::stage::{ALIGNMENT, Buffer};
use crate::types::Result;
use crate::types::diagnostics::dump;

/// Offsets and indices in kernels are 32-bit, so larger data stays on the processor.
pub const MAX_BYTES: usize = i32::MAX as usize - (1 << 16);

type Slot = Arc<Mutex<Option<Arc<dyn Program>>>>;

/// An open device, with what all the contexts of a process share on it.
pub struct Gpu {
    device: Box<dyn Device>,
    /// By source. Each has a lock of its own, so that a slow build delays only those who need it.
    programs: Mutex<HashMap<String, Slot>>,
    spare_streams: Mutex<Vec<Arc<Stream>>>,
}

impl Gpu {
    pub fn new(device: Box<dyn Device>) -> Self {
        Self { device, programs: Mutex::default(), spare_streams: Mutex::default() }
    }

    pub fn info(&self) -> &Info {
        self.device.info()
    }

    /// Kernels may touch a few bytes past the data, up to the end of a vector.
    pub fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        self.device.allocate(bytes.next_multiple_of(ALIGNMENT).max(ALIGNMENT))
    }

    /// Host memory that the device reaches at the full speed of the bus. It is not zeroed.
    pub fn pinned(&self, bytes: usize) -> Result<Buffer> {
        let (start, lender) = self.device.pinned(bytes + ALIGNMENT)?;
        // SAFETY: the device allocated this many bytes for the lender's lifetime.
        Ok(unsafe { Buffer::lent(start, bytes, lender) })
    }

    /// A kernel from its source in the dialect, compiled at most once.
    pub fn program(&self, source: &str) -> Result<Arc<dyn Program>> {
        let slot = self.programs.lock().entry(source.into()).or_default().clone();
        let mut slot = slot.lock();
        if let Some(program) = &*slot {
            return Ok(program.clone());
        }
        dump("kernel", "c", source);
        let text = complete(self.info().prelude, self.info().is_gpu, source);
        Ok(slot.insert(cache::load_or_build(&*self.device, &text)?).clone())
    }

    /// A queue that no other plan uses until it is [given back](Gpu::give_back).
    pub fn stream(&self, is_timed: bool) -> Result<Arc<Stream>> {
        let mut spare = self.spare_streams.lock();
        match spare.iter().rposition(|stream| stream.is_timed == is_timed) {
            Some(index) => Ok(spare.swap_remove(index)),
            None => Ok(Arc::new(Stream::new(self.device.queue(is_timed)?, is_timed))),
        }
    }

    pub fn give_back(&self, stream: Arc<Stream>) {
        const MAX_SPARE: usize = 16;
        let mut spare = self.spare_streams.lock();
        if spare.len() < MAX_SPARE {
            spare.push(stream);
        }
    }
}
