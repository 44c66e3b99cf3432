//! A queue that several threads may wait for, and the transfers of whole layouts through it.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use parking_lot::Mutex;

use super::{Direction, Grid, Handle, Program, Queue, Transfer};
use crate::stage::{ARRAY_HEADER, ArrayDesc, Buffer, Desc, Describes, Layout, Memory, Strides};
use crate::types::Result;

/// Where a value lies on the device.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Place {
    pub buffer: Handle,
    pub offset: usize,
    pub strides: Strides,
}

impl Place {
    /// All of a buffer, laid out as the library lays out host memory.
    pub fn whole(buffer: Handle, layout: &Layout) -> Self {
        Self { buffer, offset: 0, strides: layout.strides() }
    }

    /// The same grid, starting at another element.
    pub fn at(&self, index: &[usize]) -> Self {
        let offset: usize = index.iter().zip(self.strides).map(|(&i, stride)| i * stride as usize).sum();
        Self { offset: self.offset + offset, ..*self }
    }
}

pub struct Stream {
    state: Mutex<State>,
    /// How often the queue has been waited for.
    epoch: AtomicU64,
    pub is_timed: bool,
    /// Nanoseconds that the host has spent fetching this stream's results on demand.
    pub fetch_time: AtomicU64,
}

struct State {
    queue: Box<dyn Queue>,
    is_busy: bool,
    launches: u64,
    durations: Vec<u64>,
}

/// Stands for the commands that a stream has been given so far.
#[derive(Clone)]
pub struct Ticket {
    pub stream: Arc<Stream>,
    epoch: u64,
}

impl Ticket {
    pub fn wait(&self) -> Result<()> {
        if self.stream.epoch.load(Acquire) > self.epoch { Ok(()) } else { self.stream.finish() }
    }
}

impl Stream {
    pub(super) fn new(queue: Box<dyn Queue>, is_timed: bool) -> Self {
        let state = Mutex::new(State { queue, is_busy: false, launches: 0, durations: Vec::new() });
        Self { state, epoch: AtomicU64::new(0), is_timed, fetch_time: AtomicU64::new(0) }
    }

    pub fn ticket(self: &Arc<Self>) -> Ticket {
        Ticket { stream: self.clone(), epoch: self.epoch.load(Relaxed) }
    }

    fn enqueue<R>(&self, command: impl FnOnce(&mut dyn Queue) -> Result<R>) -> Result<R> {
        let mut state = self.state.lock();
        state.is_busy = true;
        command(&mut *state.queue)
    }

    /// As [`Queue::native`]. The next wait covers the commands that others have added until then.
    pub fn native(&self) -> Result<Handle> {
        self.enqueue(|queue| queue.native())
    }

    pub fn finish(&self) -> Result<()> {
        let State { queue, is_busy, durations, .. } = &mut *self.state.lock();
        let result = if std::mem::take(is_busy) { queue.finish(durations) } else { Ok(()) };
        self.epoch.fetch_add(1, Release);
        result
    }

    /// How many kernels the stream has ever started.
    pub fn launches(&self) -> u64 {
        self.state.lock().launches
    }

    /// Replaces `durations` with those of the launches that have finished since the last call.
    pub fn take_durations(&self, durations: &mut Vec<u64>) {
        durations.clear();
        durations.append(&mut self.state.lock().durations);
    }

    /// # Safety
    /// As for [`Queue::launch`].
    pub unsafe fn launch(
        &self,
        program: &Arc<dyn Program>,
        grid: Grid,
        buffers: &[Handle],
        words: &[u32],
    ) -> Result<()> {
        self.state.lock().launches += 1;
        // SAFETY: the caller's promise.
        self.enqueue(|queue| unsafe { queue.launch(program, grid, buffers, words) })
    }

    /// Starts to copy one value. On the device, the rows of a plane are packed and all else is dense.
    ///
    /// # Safety
    /// Both sides hold `layout`, and nothing else touches them until the stream has finished.
    pub unsafe fn transfer(
        &self,
        direction: Direction,
        desc: &Desc,
        layout: &Layout,
        host: Memory,
        place: Place,
    ) -> Result<()> {
        // Rows, and the bytes in each.
        let copy = |host: *mut u8, host_stride: isize, offset: usize, (rows, row_bytes): (usize, usize)| {
            let (host_stride, device_stride) = (host_stride as usize, place.strides[1] as usize);
            let is_linear = host_stride == row_bytes && device_stride == row_bytes;
            let (rows, row_bytes) = if is_linear { (1, rows * row_bytes) } else { (rows, row_bytes) };
            let (buffer, offset) = (place.buffer, place.offset + offset);
            let transfer =
                Transfer { direction, host, host_stride, buffer, offset, device_stride, row_bytes, rows };
            // SAFETY: the caller's promise.
            self.enqueue(|queue| unsafe { queue.transfer(&transfer) })
        };
        if let Some(array) = ArrayDesc::within(desc) {
            // The count comes first, so that the unused room stays where it is.
            copy(host.base, 0, 0, (1, size_of::<usize>()))?;
            if direction == Direction::Download {
                self.finish()?;
            }
            // SAFETY: an array starts with its aligned count, which no transfer is writing to.
            let count = unsafe { &mut *host.base.cast::<usize>() };
            if direction == Direction::Download {
                // Kernels count in the low word, and go on counting when the array is full.
                *count = array.capacity.min(*count as u32 as usize);
            }
            let (items, bytes) =
                (host.base.wrapping_add(ARRAY_HEADER), array.capacity.min(*count) * array.item.size);
            return if bytes > 0 { copy(items, 0, ARRAY_HEADER, (1, bytes)) } else { Ok(()) };
        }

        let (own, row_bytes) = (layout.strides(), layout.element * layout.dims[0]);
        let size = (layout.dims[1..].iter().product(), row_bytes);
        let agrees = |axis: usize| layout.dims[axis] == 1 || host.strides[axis] == own[axis];
        let rows_fit = match desc.plane(0) {
            Some(_) => agrees(0) && host.strides[1] >= row_bytes as isize,
            None => (0..own.len()).all(agrees),
        };
        if rows_fit && (direction == Direction::Upload || layout.last_byte == u8::MAX) {
            return copy(host.base, if desc.plane(0).is_some() { host.strides[1] } else { own[1] }, 0, size);
        }
        // Gaps, reversed rows and bytes that are shared with a neighbour are beyond a driver.
        let buffer = Buffer::new(layout.allocation())?;
        let staging = buffer.memory(layout);
        if direction == Direction::Upload {
            // SAFETY: the caller's promise, and the buffer holds the layout.
            unsafe { staging.copy_from(&host, layout) };
        }
        copy(staging.base, own[1], 0, size).and(self.finish())?;
        if direction == Direction::Download {
            // SAFETY: as above.
            unsafe { host.copy_from(&staging, layout) };
        }
        Ok(())
    }
}
