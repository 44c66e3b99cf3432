//! What a plan with launches needs on the GPU, and the steps that run there.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use smallvec::SmallVec;

use super::*;
use crate::gpu::{self, Allocation, Arguments, Detours, Direction, Gpu, Place, Stream};
use crate::graph::compile::Cast;
use crate::graph::vendor::DeviceNode;
use crate::object::Access;
use crate::stage::{Memory, Op, Table, View};
use crate::types::{Error, Result};

pub struct OnDevice {
    gpu: &'static Gpu,
    stream: Arc<Stream>,
    /// By step; absent for those on the host.
    programs: Vec<Option<Arc<dyn gpu::Program>>>,
    /// By step; present for a user node whose data is on the device.
    user_nodes: Vec<Option<DeviceNode>>,
    /// Whether the stream is the one that the graph shares with the application.
    is_shared: bool,
    /// The homes of private values and of tables, which `places` point into.
    _buffers: Vec<Box<dyn Allocation>>,
    /// By value.
    places: Vec<Place>,
    /// The objects' values that this run has already brought to the GPU, or made there.
    present: Vec<bool>,
    detours: Detours,
    arguments: Arguments,
    /// Each step of this run that was a launch, with the number of kernels that it started.
    launches: Vec<(usize, u64)>,
    durations: Vec<u64>,
}

fn tables(plan: &Plan) -> impl Iterator<Item = &Table> {
    plan.launches().flat_map(|launch| &launch.ops).filter_map(Op::shader).flat_map(|shader| &shader.tables)
}

impl OnDevice {
    /// Compiles the kernels and allocates the memory, that of the objects included. Absent if no step needs it.
    pub fn new(plan: &Plan, cast: &Cast, views: &[View]) -> Result<Option<Self>> {
        let place = |step: &Step| {
            let Work::Foreign(Foreign::UserKernel { call }) = step.work else { return Ok(None) };
            let (node, target) = (step.shares[0].0, plan.shape.calls[call].target);
            DeviceNode::new(&cast.nodes[node], target, &cast.arguments[call])
                .map_err(|error| cast.blame(node, error))
        };
        let user_nodes = plan.steps.iter().map(place).collect::<Result<Vec<_>>>()?;
        if plan.launches().next().is_none() && user_nodes.iter().all(Option::is_none) {
            return Ok(None);
        }
        let gpu = Gpu::get()?;
        let prepare = |step: &Step| {
            let Work::Launch(launch, usages) = &step.work else { return Ok(None) };
            let reserve = |(value, _): &(Value, _)| {
                cast.bindings[value.operand()].current().reserve_on(gpu, value.part())
            };
            let program = usages.iter().try_for_each(reserve).and_then(|()| gpu.program(launch.source()));
            program.map(Some).map_err(|error| cast.blame(step.shares[0].0, error))
        };
        let programs = plan.steps.iter().map(prepare).collect::<Result<_>>()?;
        let mut buffers =
            plan.memory.device.buffers.iter().map(|&size| gpu.allocate(size)).collect::<Result<Vec<_>>>()?;
        let place = |(home, view): (&Option<usize>, &View)| {
            home.map_or(Place::default(), |buffer| Place::whole(buffers[buffer].handle(), &view.layout))
        };
        let mut places: Vec<_> = plan.memory.device.homes.iter().zip(views).map(place).collect();
        let shared = cast.nodes.first().and_then(|node| node.vendor.present_stream());
        let stream = shared.cloned().map_or_else(|| gpu.stream(plan.shape.is_profiled), Ok)?;
        for Table { value, .. } in tables(plan) {
            let layout = &views[value.index()].layout;
            let buffer = gpu.allocate(layout.allocation())?;
            places[value.index()] = Place::whole(buffer.handle(), layout);
            buffers.push(buffer);
        }
        let device = Self {
            gpu,
            stream,
            programs,
            user_nodes,
            is_shared: shared.is_some(),
            places,
            _buffers: buffers,
            present: vec![false; views.len()],
            detours: Detours::default(),
            arguments: Arguments::default(),
            launches: Vec::new(),
            durations: Vec::new(),
        };
        device.upload_tables(plan, views).map(|()| Some(device))
    }

    /// Gives the tables their first entries. A run that stops early may leave counts in those that accumulate.
    pub fn upload_tables(&self, plan: &Plan, views: &[View]) -> Result<()> {
        let uploads = tables(plan).try_for_each(|Table { value, entries, .. }| {
            let (View { desc, layout, .. }, place) = (&views[value.index()], self.places[value.index()]);
            let host = Memory { base: entries.as_ptr().cast_mut().cast(), strides: layout.strides() };
            // SAFETY: both sides hold the layout, an upload only reads the entries, and the wait below ends it.
            unsafe { self.stream.transfer(Direction::Upload, desc, layout, host, place) }
        });
        uploads.and(self.stream.finish())
    }

    pub fn synchronize(&self) -> Result<()> {
        self.stream.finish()
    }

    /// Takes a private value to the other side.
    pub fn cross(&self, value: Value, direction: Direction, view: &View) -> Result<()> {
        // SAFETY: the value has a home on both sides, and the wait ends the transfer.
        let started = unsafe {
            self.stream.transfer(direction, &view.desc, &view.layout, view.memory, self.places[value.index()])
        };
        started.and(self.stream.finish())
    }

    pub fn runs_on(&self, stream: &Arc<Stream>) -> bool {
        Arc::ptr_eq(&self.stream, stream)
    }

    /// Starts a run: user nodes provide the buffers that earlier steps write.
    pub fn begin(&self, plan: &Plan, cast: &Cast) -> Result<()> {
        for (step, _) in plan.steps.iter().zip(&self.user_nodes).filter(|(_, node)| node.is_some()) {
            if let (Work::Foreign(Foreign::UserKernel { call }), node) = (&step.work, step.shares[0].0) {
                cast.nodes[node]
                    .update_buffer(&cast.arguments[*call])
                    .map_err(|error| cast.blame(node, error))?;
            }
        }
        Ok(())
    }

    /// Prepares for code of the application, which may change any object. Unless the step is a user node on the
    /// device, which is returned, that code sees the end of all that such nodes have started.
    pub fn hand_over(&mut self, step: usize) -> Result<Option<&mut DeviceNode>> {
        self.present.fill(false);
        if self.is_shared && self.user_nodes[step].is_none() {
            self.stream.finish()?;
        }
        Ok(self.user_nodes[step].as_mut())
    }

    /// A failure comes with the index of the operation that caused it, if one did.
    ///
    /// # Safety
    /// What the launch reads on the host meets the terms of [`Inputs::new`](crate::stage::Inputs::new), and the
    /// cast lives until [`OnDevice::finish`].
    pub unsafe fn launch(
        &mut self,
        step: usize,
        launch: &Launch,
        usages: &[(Value, Usage)],
        cast: &Cast,
        views: &mut [View],
    ) -> Result<(), (usize, Error)> {
        let Self { gpu, stream, places, present, detours, .. } = self;
        let (data, unblamed) = (|value: Value| cast.bindings[value.operand()].current(), |error| (0, error));
        let mut volatile = SmallVec::<[bool; 8]>::new();
        for &(value, Usage { is_read, is_written, .. }) in usages {
            let was_present = std::mem::replace(&mut present[value.index()], true);
            if is_written || !was_present {
                let access = match (is_read, is_written) {
                    (true, true) => Access::Change,
                    (true, false) => Access::Read,
                    (false, _) => Access::Replace,
                };
                let (place, is_volatile) =
                    data(value).enter_gpu((gpu, stream), value.part(), access).map_err(unblamed)?;
                places[value.index()] = place;
                volatile.extend(is_written.then_some(is_volatile));
            }
        }

        let (before, output) = (
            stream.launches(),
            usages.last().map(|&(value, _)| (places[value.index()], views[value.index()].layout)),
        );
        let divert = |&(value, mut usage): &(Value, Usage)| {
            let (view, place) = (&views[value.index()], &mut places[value.index()]);
            usage.is_overwritten &= !(usage.is_in_place && output == Some((*place, view.layout)));
            // SAFETY: the object holds its layout there, and the cast keeps it alive.
            unsafe { detours.divert((gpu, stream), (value, view, place), usage) }
        };
        let program = self.programs[step].as_ref().expect("a launch has its program");
        let result = usages.iter().try_for_each(divert).map_err(unblamed).and_then(|()| {
            // SAFETY: the caller's promise. Private values have their homes, and the detours made the rest regular.
            unsafe { launch.run((gpu.info(), stream, program), views, places, &mut self.arguments) }
        });
        // SAFETY: nothing has moved since the detours began.
        let ended = unsafe { detours.end(stream, views, places, result.is_ok()) };
        self.launches.push((step, stream.launches() - before));
        result.and(ended.map_err(unblamed))?;

        let outputs = usages.iter().filter(|(_, usage)| usage.is_written);
        let leave = |(&(value, _), was_volatile): (&(Value, _), _)| {
            data(value).leave_gpu((gpu, stream), value.part(), was_volatile)
        };
        outputs.zip(volatile).try_for_each(leave).map_err(unblamed)
    }

    /// Ends a run. If they are wanted, it corrects the `durations` of the launches, which so far are only those of
    /// starting them: by the device's own clock if the plan is profiled, and otherwise by sharing out the wait.
    pub fn finish(&mut self, durations: Option<&mut [u64]>) -> Result<()> {
        let (start, result) = (now(), self.stream.finish());
        self.stream.take_durations(&mut self.durations);
        if let Some(durations) = durations {
            let (share, mut measured) =
                ((now() - start) / self.launches.len().max(1) as u64, self.durations.iter());
            for &(step, kernels) in &self.launches {
                let profiled = measured.by_ref().take(kernels as usize).sum();
                durations[step] = if self.stream.is_timed { profiled } else { durations[step] + share };
            }
        }
        self.launches.clear();
        self.present.fill(false);
        result
    }

    /// The nanoseconds that fetching this plan's results has cost the host since the last call.
    pub fn take_fetch_time(&self) -> u64 {
        self.stream.fetch_time.swap(0, Relaxed)
    }
}

impl Drop for OnDevice {
    fn drop(&mut self) {
        // A run that panicked may have left commands behind.
        if self.stream.finish().is_ok() && !self.is_shared {
            self.gpu.give_back(self.stream.clone());
        }
    }
}
