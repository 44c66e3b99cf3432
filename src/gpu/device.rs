//! What a back end provides.

use std::any::Any;
use std::ptr::NonNull;
use std::sync::Arc;

use super::Interop;
use crate::types::Result;

/// A device that could be opened.
pub struct Candidate {
    /// The back end, the platform and the device's own name.
    pub name: String,
    pub is_gpu: bool,
    pub is_amd: bool,
    /// The back end, with the number of the OpenCL platform or of the HIP device.
    pub origin: (Language, usize),
    pub open: Box<dyn FnOnce() -> Result<Box<dyn Device>>>,
}

pub struct Info {
    pub name: String,
    /// Everything besides the source that a compiled program depends on.
    pub identity: String,
    /// Multiprocessors, compute units or cores.
    pub units: u32,
    pub is_gpu: bool,
    pub language: Language,
    /// The definitions that make the dialect this device's language.
    pub prelude: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Language {
    OpenCl,
    Hip,
}

pub trait Device: Interop + Send + Sync {
    fn info(&self) -> &Info;
    fn allocate(&self, bytes: usize) -> Result<Box<dyn Allocation>>;
    /// Page-locked host memory, and what frees it.
    fn pinned(&self, bytes: usize) -> Result<(NonNull<u8>, Box<dyn Send + Sync>)>;
    /// Compiles a source whose one kernel is called `run`. The bytes let [`Device::load`] skip that.
    fn build(&self, source: &str) -> Result<(Arc<dyn Program>, Vec<u8>)>;
    fn load(&self, binary: &[u8]) -> Result<Arc<dyn Program>>;
    fn queue(&self, is_timed: bool) -> Result<Box<dyn Queue>>;
}

/// Device memory, as a kernel's argument names it: a `cl_mem` or an address.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[repr(transparent)]
pub struct Handle(pub usize);

/// Frees its memory when it is dropped.
pub trait Allocation: Send + Sync {
    fn handle(&self) -> Handle;
}

pub trait Program: Any + Send + Sync {}

/// Rows of bytes on the host and on the device.
#[derive(Debug, Clone, Copy)]
pub struct Transfer {
    pub direction: Direction,
    pub host: *mut u8,
    pub host_stride: usize,
    pub buffer: Handle,
    pub offset: usize,
    pub device_stride: usize,
    pub row_bytes: usize,
    pub rows: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Upload,
    Download,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    pub blocks: [u32; 2],
    /// Threads in a block.
    pub block: [u32; 2],
}

/// Commands that run in order, and may still run after the call that added them.
pub trait Queue: Send {
    /// # Safety
    /// The rows lie in live memory on both sides, which nothing else touches until the queue has finished.
    unsafe fn transfer(&mut self, transfer: &Transfer) -> Result<()>;

    /// The kernel takes each of the buffers, and then one struct of the words.
    ///
    /// # Safety
    /// The buffers hold all that the kernel accesses, and live until the queue has finished.
    unsafe fn launch(
        &mut self,
        program: &Arc<dyn Program>,
        grid: Grid,
        buffers: &[Handle],
        words: &[u32],
    ) -> Result<()>;

    /// The `cl_command_queue` or `hipStream_t`. Commands that are added to it now follow all earlier ones.
    fn native(&mut self) -> Result<Handle>;

    /// Waits for all commands. A timed queue appends the nanoseconds that each launch since the last wait took.
    fn finish(&mut self, durations: &mut Vec<u64>) -> Result<()>;
}
