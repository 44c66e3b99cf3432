//! Sharing the device with code of the application, which speaks OpenCL or HIP itself.

use super::{Gpu, Handle, Language, Place, Queue, Stream};
use crate::stage::Layout;
use crate::types::{Result, ensure};

/// What a back end provides for such code.
pub trait Interop {
    /// The `cl_context`, or the number of the HIP device.
    fn native(&self) -> usize;
    /// A queue that keeps its order with whatever else such code does. `properties` are those of OpenCL.
    fn shared_queue(&self, properties: u64) -> Result<Box<dyn Queue>>;
    /// Calls `action` with the device current on this thread.
    fn enter(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()>;
    /// Absent unless the back end is OpenCL.
    fn guest_compiler(&self) -> Option<&dyn GuestCompiler>;
    /// Absent unless the back end is OpenCL.
    fn buffer_sharing(&self) -> Option<&dyn BufferSharing> {
        None
    }
}

/// What the Khronos extension for OpenCL needs.
pub trait BufferSharing {
    /// # Safety
    /// `queue` is a live `cl_command_queue`.
    unsafe fn adopt_queue(&self, queue: Handle) -> Result<Box<dyn Queue>>;

    /// Starts to copy a grid between two buffers, unless it reaches past the end of one.
    ///
    /// # Safety
    /// The queue and the buffers are live.
    unsafe fn copy(&self, queue: Handle, to: &Place, from: &Place, layout: &Layout) -> Result<()>;
}

pub trait GuestCompiler {
    fn build(&self, source: &str, options: &str, kernel: &str) -> Result<Box<dyn GuestKernel>>;
}

/// An OpenCL kernel that the application wrote.
pub trait GuestKernel: Send + Sync {
    /// Without a local size the driver chooses one.
    ///
    /// # Safety
    /// `queue` is of this device. The buffers hold all that the kernel accesses, until the queue has finished.
    unsafe fn launch(
        &mut self,
        queue: Handle,
        arguments: &GuestArguments,
        global: [usize; 3],
        local: Option<[usize; 3]>,
    ) -> Result<()>;
}

/// The bytes of each argument of a launch.
#[derive(Default)]
pub struct GuestArguments {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl GuestArguments {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.ends.clear();
    }

    pub fn push<T: bytemuck::Pod>(&mut self, parts: impl IntoIterator<Item = T>) {
        parts.into_iter().for_each(|part| self.bytes.extend(bytemuck::bytes_of(&part)));
        self.ends.push(self.bytes.len());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u8]> {
        let start = |index: usize| index.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        self.ends.iter().enumerate().map(move |(index, &end)| &self.bytes[start(index)..end])
    }
}

impl Gpu {
    pub fn interop(&self) -> &dyn Interop {
        &*self.device
    }

    pub fn buffer_sharing(&self) -> Result<&dyn BufferSharing> {
        self.check_speaks(Language::OpenCl)?;
        Ok(self.device.buffer_sharing().expect("OpenCL shares its buffers"))
    }

    /// # Safety
    /// `queue` is a live `cl_command_queue`.
    pub unsafe fn adopted_stream(&self, queue: Handle) -> Result<Stream> {
        // SAFETY: the caller's promise.
        Ok(Stream::new(unsafe { self.buffer_sharing()?.adopt_queue(queue) }?, false))
    }

    pub fn shared_stream(&self, properties: u64) -> Result<Stream> {
        Ok(Stream::new(self.device.shared_queue(properties)?, false))
    }

    pub fn check_speaks(&self, language: Language) -> Result<()> {
        let (own, name) = (self.info().language, &self.info().name);
        ensure!(
            own == language,
            VX_ERROR_NOT_SUPPORTED,
            "{language:?} is needed, but the device is {name:?}"
        );
        Ok(())
    }
}
