//! Runs a group on several workers.

use std::slice;

use parking_lot::Mutex;

use super::bare::SpareBits;
use super::frame::{Frames, framed_rows};
use super::*;
use crate::cpu::shares::Shares;
use crate::stage::simd::*;
use crate::stage::*;
use crate::types::{Error, Result};

/// What the workers of one run of a group keep.
pub struct Crew {
    workers: Vec<Mutex<Worker>>,
    shares: Shares,
}

#[repr(align(128))]
struct Worker {
    /// By operation; absent for a copy.
    stages: Vec<Option<Box<dyn AnyRowStage>>>,
    progress: Vec<Progress>,
    /// The sources and then the sinks of every pass, in order.
    rows: Vec<Rows>,
    /// By operation: see [`framed_rows`].
    framed: Vec<Range<i32>>,
    frames: Frames,
    spare_bits: SpareBits,
}

impl Group {
    pub fn crew(&self) -> Crew {
        let fork = |op: &Op| if let Body::Rows(stage) = &op.body { Some(stage.fork()) } else { None };
        let passes = &self.general.passes;
        let worker = |_| Worker {
            stages: self.ops.iter().map(fork).collect(),
            framed: vec![0..0; self.ops.len()],
            frames: Frames::default(),
            spare_bits: SpareBits::default(),
            progress: Vec::with_capacity(passes.len()),
            rows: Vec::with_capacity(passes.iter().map(|pass| pass.sources.len() + pass.sinks.len()).sum()),
        };
        Crew {
            workers: (0..self.workers).map(worker).map(Mutex::new).collect(),
            shares: Shares::new(self.workers),
        }
    }

    /// A failure comes with the index of the operation that caused it.
    ///
    /// # Safety
    /// The views of the values that the group reads or stores meet the terms of [`Outputs::new`], except that an
    /// input that it [reads ahead](Group::reads_ahead) may be an output too. Nothing else uses `scratch`.
    pub unsafe fn run(
        &self,
        crew: &mut Crew,
        views: &mut [View],
        scratch: &[Buffer],
        machine: &Machine,
    ) -> Result<(), (usize, Error)> {
        let Crew { workers, shares } = crew;
        assert!(scratch[..self.workers].iter().all(|buffer| buffer.size() >= self.scratch));
        for (index, op) in self.ops.iter().enumerate() {
            // SAFETY: the caller's promise.
            let inputs = unsafe { Inputs::new(views, &op.ports) };
            let mut stages = workers.iter_mut().filter_map(|worker| worker.get_mut().stages[index].as_mut());
            stages.try_for_each(|stage| stage.begin(inputs)).map_err(|error| (index, error))?;
            let valid = workers[0].get_mut().stages[index].as_ref().and_then(|stage| stage.valid(inputs));
            op.ports.mark_valid(views, valid);
        }

        let views = &*views;
        let route =
            self.shortcut.as_ref().filter(|route| route.is_open(&self.ops, views)).unwrap_or(&self.general);
        shares.deal(route.steps);
        (machine.broadcast)(self.workers, &|index| {
            let (worker, steps) = (&mut workers[index].lock(), shares.steps(index));
            // SAFETY: the caller's promise. Each worker has its own scratch, and each step goes to one worker.
            unsafe { route.work(&self.ops, worker, steps, views, scratch[index].base(), machine) };
        });

        let (first, others) = workers.split_first_mut().expect("a group has a worker");
        for (index, (op, stage)) in self.ops.iter().zip(&mut first.get_mut().stages).enumerate() {
            let reduces = op.ports.writes.iter().any(|value| views[value.index()].plane().is_none());
            if let Some(stage) = stage.as_mut().filter(|_| reduces) {
                let partials = others.iter_mut().filter_map(|other| other.get_mut().stages[index].as_mut());
                partials.for_each(|partial| stage.merge(&mut **partial));
                // SAFETY: the caller's promise, and the workers are done.
                let (inputs, outputs) =
                    unsafe { (Inputs::new(views, &op.ports), Outputs::new(views, &op.ports)) };
                stage.finish(inputs, &outputs).map_err(|error| (index, error))?;
            }
        }
        Ok(())
    }
}

impl Route {
    /// Finds the rows of every pass for one worker.
    fn bind(&self, rows: &mut Vec<Rows>, views: &[View], scratch: *mut u8) {
        let bind = |lane: usize, left: u32| match &self.lanes[lane] {
            Lane { ring: Some(ring), plane, .. } => ring.bind(plane, scratch, left),
            Lane { value, .. } => views[value.index()].rows(),
        };
        rows.clear();
        for pass in &self.passes {
            let source = |(lane, footprint): (usize, Footprint)| bind(lane, footprint.radius().x);
            let sink = |lane: usize| {
                let (rows, Lane { plane, ring, .. }) = (bind(lane, 0), &self.lanes[lane]);
                let len = plane.format.bytes(pass.width as usize);
                let is_aligned = (rows.base.addr() | rows.stride as usize | len | pass.width as usize)
                    .is_multiple_of(ALIGNMENT);
                Rows { len, streams: self.is_far && is_aligned && ring.is_none(), ..rows }
            };
            let first = rows.len();
            rows.extend(pass.sources.iter().map(|lane| lane.map_or(Rows::NONE, source)));
            rows.extend(pass.sinks.iter().map(|lane| lane.map_or(Rows::NONE, sink)));
            if self.is_ragged(pass) {
                rows[first..].iter_mut().for_each(Rows::keep_apart);
            }
        }
    }

    unsafe fn work(
        &self,
        ops: &[Op],
        worker: &mut Worker,
        steps: impl Iterator<Item = u32>,
        views: &[View],
        scratch: *mut u8,
        machine: &Machine,
    ) {
        self.bind(&mut worker.rows, views, scratch);
        worker.progress.clear();
        worker.progress.resize(self.passes.len(), Progress::default());
        for (framed, op) in worker.framed.iter_mut().zip(ops) {
            *framed = framed_rows(&op.ports, views);
        }
        for lane in &self.lanes {
            // SAFETY: the scratch memory is this worker's, and holds the group's rings.
            lane.ring.iter().for_each(|ring| unsafe { ring.prepare(&lane.plane, scratch) });
        }
        for step in steps {
            self.plan_step(step, &mut worker.progress);
            let mut rows = &worker.rows[..];
            for (pass, Progress { held, due }) in self.passes.iter().zip(&mut worker.progress) {
                let (sources, sinks);
                (sources, rows) = rows.split_at(pass.sources.len());
                (sinks, rows) = rows.split_at(pass.sinks.len());
                if due.start >= due.end {
                    continue;
                }
                // SAFETY: a pass that writes to whole images delivers, so these rows are its alone. Its rings have
                // room for the rows, and are other lanes than its sources.
                unsafe {
                    match pass.op.and_then(|op| Some((op, worker.stages[op].as_mut()?))) {
                        Some((op, stage)) => {
                            let (ports, framed) = (&ops[op].ports, &worker.framed[op]);
                            let inputs = Inputs::new(views, ports);
                            let mut make = |rows: Range<i32>, sources: &[Rows]| {
                                if !rows.is_empty() {
                                    stage.rows(machine.level, &Tile::new(inputs, rows, sources, sinks));
                                }
                            };
                            let [start, end] =
                                [framed.start, framed.end].map(|y| y.clamp(due.start, due.end));
                            let last_byte = self.last_byte(pass, views);
                            worker.spare_bits.save(sinks, last_byte, due);
                            make(due.start..start, sources);
                            if start < end {
                                worker.frames.around(ports, views, &(start..end), sources, |sources| {
                                    make(start..end, sources)
                                });
                            }
                            make(end..due.end, sources);
                            worker.spare_bits.restore(sinks, last_byte, due);
                        }
                        None => self.copy_rows(pass, &sources[0], &sinks[0], due.clone(), views, machine),
                    }
                }
                for lane in pass.sinks.iter().flatten().map(|&lane| &self.lanes[lane]) {
                    let Some(ring) = &lane.ring else { continue };
                    // SAFETY: as for `prepare`.
                    unsafe { ring.add_edges(&lane.plane, scratch, due.clone()) };
                    let start = if held.end == due.start { held.start } else { due.start };
                    *held = start.max(due.end - ring.rows)..due.end;
                }
            }
        }
    }

    /// The bits that a pass may change in the last byte of each row of its first sink.
    fn last_byte(&self, pass: &Pass, views: &[View]) -> u8 {
        let lane = pass.sinks.first().copied().flatten().map(|lane| &self.lanes[lane]);
        let whole = lane.filter(|lane| lane.ring.is_none());
        whole.map_or(u8::MAX, |lane| views[lane.value.index()].layout.last_byte)
    }

    unsafe fn copy_rows(
        &self,
        pass: &Pass,
        from: &Rows,
        to: &Rows,
        rows: Range<i32>,
        views: &[View],
        machine: &Machine,
    ) {
        let last_byte = self.last_byte(pass, views);
        // Adjacent rows go in one piece, for which the processor need not read the lines that it overwrites.
        let joins = from.are_adjacent() && to.are_adjacent() && from.len == to.len && last_byte == u8::MAX;
        let (len, rows) =
            if joins { (rows.len() * to.len, rows.start..rows.start + 1) } else { (to.len, rows) };
        for y in rows {
            // SAFETY: both lanes have this many bytes there, and they are different memory.
            unsafe {
                if to.streams && last_byte == u8::MAX {
                    let (from, to) =
                        (slice::from_raw_parts(from.at(y), len), slice::from_raw_parts_mut(to.at(y), len));
                    vectorized!(machine.level, |simd| copy_blocks(simd, from, Outlet::new(to, true)));
                } else {
                    copy_row(from.at(y), to.at(y), len, last_byte);
                }
            }
        }
    }
}

#[inline(always)]
fn copy_blocks<S: Simd>(simd: S, from: &[u8], mut to: Outlet<u8>) {
    for x in blocks(to.len(), S::u8s::LEN) {
        to.store(x, [u8::load(simd, from, x)]);
    }
}
