//! A plan with the objects and the memory that one run at a time needs.

use std::sync::Arc;

use super::*;
use crate::cpu::{Crew, Detours, run_task};
use crate::graph::Node;
use crate::graph::compile::{Cast, Survey};
use crate::stage::{Buffer, Desc, View};
use crate::types::c::VX_SUCCESS;
use crate::types::{MAX_PLANES, Result};

pub struct Executable {
    pub(super) plan: Plan,
    pub(super) cast: Cast,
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
    /// By node: when it started in this run, and for how long it has worked.
    times: Vec<(u64, u64)>,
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

impl Executable {
    /// Allocates all that the runs need, the memory of the application's objects included.
    pub fn new(plan: Plan, cast: Cast) -> Result<Self> {
        for (_, binding) in plan.shape.slots.iter().zip(&cast.bindings).filter(|(slot, _)| slot.is_visible) {
            let root = binding.current().root();
            if !root.storage.is_borrowed() && root.desc().is_complete() {
                (0..root.desc().parts()).try_for_each(|part| root.memory(part).map(drop))?;
            }
        }

        let buffers =
            plan.memory.buffers.iter().map(|&size| Buffer::new(size)).collect::<Result<Vec<_>>>()?;
        let mut views = Vec::with_capacity(plan.program.value_count());
        for operand in &plan.program.operands {
            let part = |part| operand.desc.plane(part).map_or(operand.desc, Desc::Image);
            views.extend((0..MAX_PLANES).map(part).map(View::new));
        }
        for (view, home) in views.iter_mut().zip(&plan.memory.homes) {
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
            Work::Foreign(_) => State::None,
        };
        let states = plan.steps.iter().map(state).collect();
        let (revisions, times) = (revisions(&cast), vec![(0, 0); cast.nodes.len()]);
        Ok(Self {
            plan,
            cast,
            revisions,
            views,
            states,
            buffers,
            scratch,
            detours: Detours::default(),
            times,
        })
    }

    pub fn nodes(&self) -> &[Arc<Node>] {
        &self.cast.nodes
    }

    /// The memory that the plan itself holds.
    pub fn bytes(&self) -> usize {
        self.buffers.iter().chain(&self.scratch).map(Buffer::size).sum()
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
        let mut clock = start.unwrap_or(0);
        self.times.fill((0, 0));
        for index in 0..self.plan.steps.len() {
            let result = self.run_step(index);
            let Step { shares, work, .. } = &self.plan.steps[index];
            let ended = if start.is_some() { now() } else { 0 };
            if let Err((node, error)) = result {
                let status = if matches!(work, Work::Foreign(Foreign::Callback)) {
                    VX_SUCCESS as i32
                } else {
                    error.status
                };
                self.cast.nodes.get(node).inspect(|node| node.outcome.lock().0 = status);
                return (Err(self.cast.blame(node, error)), ended);
            }
            if start.is_some() {
                let mut at = clock;
                for &(node, share) in shares {
                    let (began, worked) = &mut self.times[node];
                    let duration = ((ended - clock) as f32 * share) as u64;
                    (*began, *worked) = (if *began == 0 { at } else { *began }, *worked + duration);
                    at += duration;
                }
                clock = ended;
            }
        }
        for (node, &(began, worked)) in self.cast.nodes.iter().zip(&self.times) {
            let (status, counters) = &mut *node.outcome.lock();
            *status = VX_SUCCESS as i32;
            start.inspect(|&start| record(counters, began.max(start), worked));
        }
        (Ok(()), clock)
    }

    /// A failure comes with the node that caused it.
    fn run_step(&mut self, index: usize) -> Result<(), (usize, crate::types::Error)> {
        let Self { plan, cast, views, states, scratch, detours, .. } = self;
        let Step { work, exposed, shares } = &plan.steps[index];
        let mut culprit = shares[0].0;
        let mut run = || {
            match work {
                Work::Foreign(Foreign::UserKernel { call }) => {
                    return cast.nodes[culprit].run(&cast.arguments[*call]);
                }
                Work::Foreign(Foreign::Callback) => return cast.nodes[culprit].call_back(),
                Work::Group(_) | Work::Task(..) => {}
            }
            // Objects are bound step by step, since a user kernel may have swapped their memory.
            for &Exposure { value, written, .. } in exposed {
                let (data, view) = (cast.bindings[value.operand()].current(), &mut views[value.index()]);
                view.memory = data.memory(value.part())?;
                if let Some(plane) = view.plane().filter(|_| !written) {
                    let image = plan.program.operands[value.operand()].desc.plane(0).unwrap_or(*plane);
                    let shrink = image.width / plane.width;
                    view.valid = plane.bounds().intersect(&data.valid().map(|edge| edge / shrink));
                }
            }
            // SAFETY: the cast keeps the objects' memory alive and `self` the buffers; the application does not
            // touch either during a run. Private values that are alive together have different buffers, and the
            // detours make the others regular and distinct.
            unsafe {
                detours.around(views, exposed, |views| match (work, &mut states[index]) {
                    (Work::Group(group), State::Crew(crew)) => {
                        group.run(crew, views, scratch, &plan.machine).map_err(|(op, error)| {
                            culprit = group.ops[op].origin;
                            error
                        })
                    }
                    (Work::Task(_, ports), State::Task(task)) => {
                        run_task(&mut **task, ports, views, &plan.machine)
                    }
                    _ => unreachable!("each step has its own kind of state"),
                })?;
            }
            for Exposure { value, .. } in
                exposed.iter().filter(|exposure| exposure.written && exposure.value.part() == 0)
            {
                if views[value.index()].plane().is_some() {
                    cast.bindings[value.operand()].current().written(views[value.index()].valid);
                }
            }
            Ok(())
        };
        run().map_err(|error| (culprit, error))
    }
}
