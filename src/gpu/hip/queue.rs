//! A stream that replays repeated launches as one captured graph.
//!
//! Launches are collected until something else needs the stream. A batch is known by all its arguments, so a changed
//! scalar or a swapped buffer simply makes another batch.

use std::any::Any;
use std::ffi::{c_uint, c_void};
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::Arc;

use hip_runtime_sys::{hipGraph_t, hipGraphExec, ihipEvent_t, ihipStream_t};
use smallvec::SmallVec;

use super::api::{Api, End, NON_BLOCKING, RELAXED_CAPTURE, Rows, call, fetch};
use super::{Context, Kernel, Owned};
use crate::gpu::{Direction, Grid, Handle, Program, Queue, Transfer};
use crate::types::Result;

/// Enough for the buffers of a queue of frames, or the slots of a delay.
const MAX_BATCHES: usize = 32;

#[derive(Default, Clone, PartialEq)]
struct Batch {
    /// Each with its function, and its numbers of buffers and of words.
    launches: Vec<(usize, Grid, usize, usize)>,
    buffers: Vec<Handle>,
    words: Vec<u32>,
}

pub struct HipQueue {
    /// Most recent last. A batch is captured when it comes for the second time.
    known: Vec<(Batch, Option<Owned<hipGraphExec>>)>,
    pending: Batch,
    /// Present if the queue is timed: the start and the end of each launch since the last wait.
    events: Option<Vec<[Owned<ihipEvent_t>; 2]>>,
    /// The capture of a blocking stream would make other threads' use of the null stream fail.
    can_capture: bool,
    stream: Owned<ihipStream_t>,
    context: Context,
    memory_types: [c_uint; 2],
}

impl HipQueue {
    pub(super) fn new(context: Context, memory_types: [c_uint; 2], is_timed: bool) -> Result<Self> {
        Ok(Self { events: is_timed.then(Vec::new), ..Self::with_flags(context, memory_types, NON_BLOCKING)? })
    }

    /// A stream that keeps its order with the null stream, on which modules copy.
    pub(super) fn shared(context: Context, memory_types: [c_uint; 2]) -> Result<Self> {
        Self::with_flags(context, memory_types, 0)
    }

    fn with_flags(context: Context, memory_types: [c_uint; 2], flags: c_uint) -> Result<Self> {
        // SAFETY: the functions are a pair.
        let stream =
            unsafe { context.own(context.api.destroy_stream, |api| fetch!(api, create_stream(flags))) }?;
        Ok(Self {
            known: Vec::new(),
            pending: Batch::default(),
            events: None,
            can_capture: flags == NON_BLOCKING,
            stream,
            context,
            memory_types,
        })
    }

    fn start_each(&self, api: &Api) -> Result<()> {
        let (mut buffers, mut words, stream) =
            (&self.pending.buffers[..], &self.pending.words[..], self.stream.raw);
        for &(function, Grid { blocks: [across, down], block: [x, y] }, buffer_count, word_count) in
            &self.pending.launches
        {
            let addresses = buffers[..buffer_count].iter().map(|buffer| std::ptr::from_ref(buffer).cast());
            let mut arguments: SmallVec<[*const c_void; 16]> =
                addresses.chain([words.as_ptr().cast()]).collect();
            let (function, arguments) =
                (with_exposed_provenance_mut(function), arguments.as_mut_ptr().cast());
            // SAFETY: the promise of `Queue::launch`. The runtime copies the arguments.
            unsafe {
                call!(api, launch(function, across, down, 1, x, y, 1, 0, stream, arguments, null_mut()))
            }?;
            (buffers, words) = (&buffers[buffer_count..], &words[word_count..]);
        }
        Ok(())
    }

    fn capture(&self, api: &Api) -> Result<Owned<hipGraphExec>> {
        let (context, stream, mut graph) = (self.context, self.stream.raw, hipGraph_t::default());
        // SAFETY: the stream is live, a capture that has begun always ends, and the functions are pairs.
        unsafe {
            call!(api, begin_capture(stream, RELAXED_CAPTURE))?;
            let started = self.start_each(api);
            let graph = context
                .own(api.destroy_graph, |api| call!(api, end_capture(stream, &mut graph)).map(|()| graph))?;
            started
                .and_then(|()| context.own(api.destroy_replay, |api| fetch!(api, instantiate(graph.raw, 0))))
        }
    }

    fn start_pending(&mut self, api: &Api) -> Result<()> {
        if self.pending.launches.len() < 2 || !self.can_capture {
            return self.start_each(api);
        }
        let Some(index) = self.known.iter().rposition(|(batch, _)| *batch == self.pending) else {
            self.known.drain(..self.known.len().saturating_sub(MAX_BATCHES - 1));
            self.known.push((self.pending.clone(), None));
            return self.start_each(api);
        };
        let (batch, replay) = self.known.remove(index);
        // A runtime that cannot capture can still launch.
        let replay = replay.or_else(|| self.capture(api).ok());
        let result = match &replay {
            // SAFETY: the graph has the very launches that are pending.
            Some(replay) => unsafe { call!(api, replay(replay.raw, self.stream.raw)) },
            None => self.start_each(api),
        };
        self.known.push((batch, replay));
        result
    }

    fn flush(&mut self, api: &Api) -> Result<()> {
        let result = self.start_pending(api);
        let Batch { launches, buffers, words } = &mut self.pending;
        launches.clear();
        buffers.clear();
        words.clear();
        result
    }

    fn event(&self) -> Result<Owned<ihipEvent_t>> {
        // SAFETY: the functions are a pair, and the stream is live.
        unsafe {
            let event =
                self.context.own(self.context.api.destroy_event, |api| fetch!(api, create_event(0)))?;
            call!(self.context.api, record(event.raw, self.stream.raw)).map(|()| event)
        }
    }
}

impl Queue for HipQueue {
    unsafe fn transfer(&mut self, transfer: &Transfer) -> Result<()> {
        let Transfer { direction, host, host_stride, buffer, offset, device_stride, row_bytes, rows } =
            *transfer;
        let (stream, device, [on_host, on_device]) = (self.stream.raw, buffer.0 + offset, self.memory_types);
        let ends = || {
            let host = End {
                memory_type: on_host,
                host: host.expose_provenance(),
                pitch: host_stride,
                ..End::default()
            };
            (host, End { memory_type: on_device, device, pitch: device_stride, ..End::default() })
        };
        self.context.clone().enter(|api| {
            self.flush(api)?;
            let (device, host) = (with_exposed_provenance_mut(device), host.cast());
            // SAFETY: the caller's promise.
            unsafe {
                match (direction, rows, ends()) {
                    (Direction::Upload, 1, _) => call!(api, upload(device, host, row_bytes, stream)),
                    (Direction::Download, 1, _) => call!(api, download(host, device, row_bytes, stream)),
                    (Direction::Upload, _, (from, to)) | (Direction::Download, _, (to, from)) => {
                        call!(api, copy_rows(&Rows { from, to, row_bytes, rows }, stream))
                    }
                }
            }
        })
    }

    unsafe fn launch(
        &mut self,
        program: &Arc<dyn Program>,
        grid: Grid,
        buffers: &[Handle],
        words: &[u32],
    ) -> Result<()> {
        let kernel: &Kernel = (&**program as &dyn Any).downcast_ref().expect("the program is of this device");
        self.pending.launches.push((kernel.function, grid, buffers.len(), words.len()));
        self.pending.buffers.extend(buffers);
        self.pending.words.extend(words);
        if self.events.is_none() {
            return Ok(());
        }
        self.context.clone().enter(|api| {
            let (start, started) = (self.event(), self.flush(api));
            let events = [start?, started.and_then(|()| self.event())?];
            self.events.get_or_insert_default().push(events);
            Ok(())
        })
    }

    fn native(&mut self) -> Result<Handle> {
        self.context.clone().enter(|api| self.flush(api))?;
        Ok(Handle(self.stream.raw.expose_provenance()))
    }

    fn finish(&mut self, durations: &mut Vec<u64>) -> Result<()> {
        self.context.clone().enter(|api| {
            let events = self.events.as_mut().map(std::mem::take).unwrap_or_default();
            // SAFETY: the stream and the events are live.
            unsafe {
                self.flush(api).and(call!(api, synchronize(self.stream.raw)))?;
                for [start, end] in events {
                    let milliseconds: f32 = fetch!(api, elapsed(start.raw, end.raw))?;
                    durations.push((milliseconds * 1e6) as u64);
                }
            }
            Ok(())
        })
    }
}
