//! A plan with the objects and the memory that one run at a time needs.

use std::sync::Arc;

use smallvec::SmallVec;

use super::device::OnDevice;
use super::*;
use crate::cpu::{Crew, Detours, run_task};
use crate::gpu::{Gpu, Stream};
use crate::graph::compile::{Cast, Survey};
use crate::graph::{Node, Target};
use crate::object::Access;
use crate::stage::{Buffer, Desc, View};
use crate::types::c::VX_SUCCESS;
use crate::types::{Error, MAX_PLANES, Result};

pub struct Executable {
    /// First, so that it stops before the memory that it uses is freed.
    device: Option<OnDevice>,
    pub plan: Arc<Plan>,
    /// Any cast of the plan's shape may take its place between runs.
    pub cast: Cast,
    /// The node that failed the last run, if one did.
    pub culprit: Option<usize>,
    /// The sum of the revisions of the cast's objects, when they were last compared with the plan.
    revisions: u64,
    /// By value.
    views: Vec<View>,
    /// By step.
    states: Vec<State>,
    /// The homes of private values, which `views` point into.
    buffers: Vec<Buffer>,
    /// By worker.
    scratch: Vec<Buffer>,
    detours: Detours,
    /// By step: the nanoseconds that it took in this run.
    durations: Vec<u64>,
    /// By node: when it started in this run, and for how long it has worked.
    times: Vec<(u64, u64)>,
    /// Whether the last run stopped before its end.
    has_failed: bool,
}

enum State {
    Crew(Crew),
    Task(Box<dyn AnyTask>),
    None,
}

fn revisions(cast: &Cast) -> u64 {
    cast.bindings.iter().map(|binding| binding.current().revision()).sum()
}

fn constants_hold(plan: &Plan, cast: &Cast) -> bool {
    let holds =
        |(slot, bytes): &(OperandId, Vec<u8>)| cast.bindings[*slot].current().read(|now| now == bytes);
    plan.constants.iter().all(|constant| holds(constant).unwrap_or(false))
}

fn exchange(plan: &Plan, cast: &Cast, call: usize) -> Result<()> {
    let slot = |position: usize| plan.shape.calls[call].arguments[position].expect("both are required");
    cast.bindings[slot(0)].current().exchange(cast.bindings[slot(1)].current())
}

/// Tells each built-in node on which side it runs. User nodes learn it when they are asked for their targets.
fn tell_places(plan: &Plan, cast: &Cast) {
    cast.nodes
        .iter()
        .for_each(|node| node.setup.lock().placed = (!node.is_user_node()).then_some(Target::Cpu));
    let on_gpu = plan.launches().flat_map(|launch| &launch.ops).filter_map(|op| cast.nodes.get(op.origin));
    on_gpu.for_each(|node| node.setup.lock().placed = Some(Target::Gpu));
}

impl Executable {
    /// Allocates all that the runs need, the memory of the application's objects included.
    pub fn new(plan: impl Into<Arc<Plan>>, cast: Cast) -> Result<Self> {
        let plan: Arc<Plan> = plan.into();
        for (_, binding) in plan.shape.slots.iter().zip(&cast.bindings).filter(|(slot, _)| slot.is_visible) {
            binding.current().reserve()?;
        }

        let mut crosses = vec![false; plan.memory.host.buffers.len()];
        for (value, _) in plan.steps.iter().flat_map(|step| &step.crossings) {
            plan.memory.host.homes[value.index()].inspect(|&buffer| crosses[buffer] = true);
        }
        let buffer = |(&size, crosses): (&usize, bool)| {
            if crosses { Gpu::get()?.pinned(size) } else { Buffer::new(size) }
        };
        let buffers = plan.memory.host.buffers.iter().zip(crosses).map(buffer).collect::<Result<Vec<_>>>()?;
        let mut views = Vec::with_capacity(plan.program.value_count());
        for operand in &plan.program.operands {
            let part = |part| operand.desc.plane(part).map_or(operand.desc, Desc::Image);
            views.extend((0..MAX_PLANES).map(part).map(View::new));
        }
        for (view, home) in views.iter_mut().zip(&plan.memory.host.homes) {
            home.inspect(|&buffer| view.memory = buffers[buffer].memory(&view.layout));
        }

        let groups = || {
            plan.steps
                .iter()
                .filter_map(|step| if let Work::Group(group) = &step.work { Some(group) } else { None })
        };
        let workers = groups().map(|group| group.workers).max().unwrap_or(0);
        let size = |worker| {
            groups().filter(|group| group.workers > worker).map(|group| group.scratch).max().unwrap_or(0)
        };
        let scratch = (0..workers).map(|worker| Buffer::new(size(worker))).collect::<Result<_>>()?;
        let state = |step: &Step| match &step.work {
            Work::Group(group) => State::Crew(group.crew()),
            Work::Task(task, _) => State::Task(task.fork()),
            Work::Launch(..) | Work::Foreign(_) => State::None,
        };
        let states = plan.steps.iter().map(state).collect();
        tell_places(&plan, &cast);
        let (revisions, times) = (revisions(&cast), vec![(0, 0); cast.nodes.len()]);
        Ok(Self {
            device: OnDevice::new(&plan, &cast, &views)?,
            durations: vec![0; plan.steps.len()],
            plan,
            cast,
            culprit: None,
            revisions,
            views,
            states,
            buffers,
            scratch,
            detours: Detours::default(),
            times,
            has_failed: false,
        })
    }

    pub fn runs_on(&self, stream: &Arc<Stream>) -> bool {
        self.device.as_ref().is_some_and(|device| device.runs_on(stream))
    }

    pub fn nodes(&self) -> &[Arc<Node>] {
        &self.cast.nodes
    }

    /// The nanoseconds that fetching results from the GPU has cost the host since the last call.
    pub fn take_fetch_time(&self) -> u64 {
        self.device.as_ref().map_or(0, OnDevice::take_fetch_time)
    }

    /// The memory that the plan itself holds.
    pub fn bytes(&self) -> usize {
        let on_host: usize = self.buffers.iter().chain(&self.scratch).map(Buffer::size).sum();
        on_host + self.plan.memory.device.buffers.iter().sum::<usize>()
    }

    /// Whether the application has changed the description of one of the objects.
    pub fn is_outdated(&self) -> bool {
        revisions(&self.cast) != self.revisions
    }

    pub fn constants_hold(&self) -> bool {
        constants_hold(&self.plan, &self.cast)
    }

    /// Takes on the objects of a survey if the plan serves them, and otherwise gives the survey back.
    pub fn adopt(&mut self, survey: Survey) -> Option<Survey> {
        if survey.shape.calls != self.plan.shape.calls
            || survey.shape != self.plan.shape
            || !constants_hold(&self.plan, &survey.cast)
        {
            return Some(survey);
        }
        let slots = survey.shape.slots.iter().zip(&survey.cast.bindings).zip(&self.plan.program.operands);
        for ((_, binding), settled) in slots.filter(|((slot, _), _)| slot.is_virtual) {
            let data = binding.current();
            data.settle(data.declared().settle(settled.desc).unwrap_or(settled.desc));
        }
        self.revisions = revisions(&survey.cast);
        self.cast = survey.cast;
        None
    }

    /// Lets go of the objects. The next run must follow an [`Executable::adopt`].
    pub fn dismiss_cast(&mut self) {
        self.cast = Cast::default();
    }

    /// Runs the plan. Given the time of the start, it updates the nodes' counters and also returns that of the end.
    pub fn run(&mut self, start: Option<u64>) -> (Result<()>, u64) {
        self.run_paced(start, |_, _| Ok(false))
    }

    /// Waits for what the steps so far have started on the GPU.
    pub fn synchronize(&self) -> Result<()> {
        self.device.as_ref().map_or(Ok(()), OnDevice::synchronize)
    }

    /// As [`Executable::run`], calling `pace` before each step. That tells whether it may have waited.
    pub fn run_paced(
        &mut self,
        start: Option<u64>,
        mut pace: impl FnMut(&Self, usize) -> Result<bool>,
    ) -> (Result<()>, u64) {
        self.culprit = None;
        let mut clock = start.unwrap_or(0);
        let is_first_since_failure = std::mem::replace(&mut self.has_failed, true);
        if let Some(device) = self.device.as_ref().filter(|_| is_first_since_failure)
            && let Err(error) = device.upload_tables(&self.plan, &self.views)
        {
            return (Err(error), clock);
        }
        if let Some(Err(error)) = self.device.as_ref().map(|device| device.begin(&self.plan, &self.cast)) {
            return (Err(error), start.map_or(0, |_| now()));
        }
        let mut result = (0..self.plan.steps.len()).try_for_each(|index| {
            if pace(self, index)? && start.is_some() {
                clock = now();
            }
            let result = self.run_step(index);
            if start.is_some() {
                let began = std::mem::replace(&mut clock, now());
                self.durations[index] = clock - began;
            }
            result.map_err(|(node, error)| {
                let is_callback = matches!(self.plan.steps[index].work, Work::Foreign(Foreign::Callback));
                let status = if is_callback { VX_SUCCESS as i32 } else { error.status };
                self.cast.nodes.get(node).inspect(|node| node.outcome.lock().0 = status);
                self.culprit = (!is_callback).then_some(node);
                self.cast.blame(node, error)
            })
        });
        if let Some(device) = &mut self.device {
            result = result.and(device.finish(start.map(|_| &mut self.durations[..])));
            clock = start.map_or(0, |_| now());
        }
        if result.is_ok() {
            self.has_failed = false;
            self.credit_nodes(start);
        }
        (result, clock)
    }

    /// Tells each node that it succeeded, and gives it its share of the steps' time.
    fn credit_nodes(&mut self, start: Option<u64>) {
        if let Some(mut clock) = start {
            self.times.fill((0, 0));
            for (step, &duration) in self.plan.steps.iter().zip(&self.durations) {
                for &(node, share) in &step.shares {
                    let ((began, worked), duration) =
                        (&mut self.times[node], (duration as f32 * share) as u64);
                    (*began, *worked) = (if *began == 0 { clock } else { *began }, *worked + duration);
                    clock += duration;
                }
            }
        }
        for (node, &(began, worked)) in self.cast.nodes.iter().zip(&self.times) {
            let (status, counters) = &mut *node.outcome.lock();
            *status = VX_SUCCESS as i32;
            start.inspect(|&start| record(counters, began.max(start), worked));
        }
    }

    /// A failure comes with the node that caused it.
    fn run_step(&mut self, index: usize) -> Result<(), (usize, Error)> {
        let Self { plan, cast, views, states, scratch, detours, device, .. } = self;
        let Step { work, exposed, crossings, shares } = &plan.steps[index];
        let mut culprit = shares[0].0;
        let data = |value: Value| cast.bindings[value.operand()].current();
        let mut run = || {
            let usages = match work {
                Work::Foreign(foreign) => {
                    let on_device = device.as_mut().map_or(Ok(None), |device| device.hand_over(index))?;
                    let node = || &cast.nodes[culprit];
                    return match (*foreign, on_device) {
                        (Foreign::UserKernel { call }, Some(on_device)) => {
                            on_device.run(node(), &cast.arguments[call])
                        }
                        (Foreign::UserKernel { call }, None) => node().run_on_host(&cast.arguments[call]),
                        (Foreign::Exchange { call }, _) => exchange(plan, cast, call),
                        (Foreign::Callback, _) => node().call_back(),
                    };
                }
                Work::Launch(_, usages) => &usages[..],
                Work::Group(_) | Work::Task(..) => &[],
            };
            let on_host = exposed.iter().map(|exposure| (exposure.value, exposure.written));
            let objects = on_host.chain(usages.iter().map(|(value, usage)| (*value, usage.is_written)));

            for &(value, direction) in crossings {
                device.iter().try_for_each(|device| device.cross(value, direction, &views[value.index()]))?;
            }
            // Objects are bound step by step, since a user kernel may have swapped their memory.
            let mut visits = SmallVec::<[_; 8]>::new();
            for &Exposure { value, written, .. } in exposed {
                let visit =
                    data(value).visit(value.part(), if written { Access::Replace } else { Access::Read })?;
                views[value.index()].memory = visit.memory;
                visits.push(visit);
            }
            for (value, _) in objects.clone().filter(|&(_, written)| !written) {
                let view = &mut views[value.index()];
                if let Some(plane) = view.plane() {
                    let image = plan.program.operands[value.operand()].desc.plane(0).unwrap_or(*plane);
                    let shrink = image.width / plane.width;
                    view.valid = plane.bounds().intersect(&data(value).valid().map(|edge| edge / shrink));
                }
            }
            // SAFETY: the cast keeps the objects' memory alive and `self` the buffers; the application does not
            // touch either during a run. Private values that are alive together have different buffers, and the
            // detours make the others regular and distinct.
            unsafe {
                detours.around(views, exposed, |views| {
                    let result = match (work, &mut states[index], &mut *device) {
                        (Work::Group(group), State::Crew(crew), _) => {
                            group.run(crew, views, scratch, &plan.machine)
                        }
                        (Work::Task(_, ports), State::Task(task), _) => {
                            run_task(&mut **task, ports, views, &plan.machine).map_err(|error| (0, error))
                        }
                        (Work::Launch(launch, _), _, Some(device)) => {
                            device.launch(index, launch, usages, cast, views)
                        }
                        _ => unreachable!("each step has its own kind of state"),
                    };
                    result.map_err(|(op, error)| {
                        culprit = shares[op].0;
                        error
                    })
                })?;
            }
            for (value, _) in objects.filter(|&(value, written)| written && value.part() == 0) {
                if views[value.index()].plane().is_some() {
                    data(value).written(views[value.index()].valid);
                }
            }
            Ok(())
        };
        run().map_err(|error| (culprit, error))
    }
}
