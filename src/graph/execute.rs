//! Verifying and running a graph.

use std::sync::atomic::Ordering::Relaxed;

use super::compile::{Survey, compile};
use super::pilot::{Order, Pilot};
use super::pipeline::Pipeline;
use super::plan::{Executable, now, record};
use super::*;
use crate::object::Data;
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{Error, Result, error};

#[derive(Default)]
pub struct Engine {
    /// Absent until the graph is verified.
    pub executable: Option<Executable>,
    /// Present if the context leaves the choice of the target open.
    pilot: Option<Pilot>,
    /// Whether user nodes may be on the GPU, so that the others should join them.
    follows_vendor: bool,
    /// Runs the plan of the executable for frames that overlap.
    pub pipeline: Option<Arc<Pipeline>>,
}

impl Engine {
    /// Waits for the frames in flight. No others can start while the engine is held.
    pub fn drain(&self) {
        self.pipeline.iter().for_each(|pipeline| pipeline.drain());
    }

    /// Makes it safe to change the plan or its cast.
    pub fn halt(&mut self) {
        self.drain();
        self.pipeline = None;
    }

    fn automatic_target(&self) -> Target {
        let is_on_gpu = self.follows_vendor || self.pilot.as_ref().is_some_and(Pilot::is_on_gpu);
        if is_on_gpu { Target::GpuIfAny } else { Target::Cpu }
    }
}

impl State {
    /// Records the end of a run, with its start and duration if it was timed. Tells whether its plan still stands.
    pub fn conclude(&mut self, is_success: bool, times: Option<(u64, u64)>) -> bool {
        times.inspect(|&(start, duration)| record(&mut self.performance, start, duration));
        let is_unedited = self.phase != VX_GRAPH_STATE_UNVERIFIED;
        if is_unedited {
            self.phase = if is_success { VX_GRAPH_STATE_COMPLETED } else { VX_GRAPH_STATE_ABANDONED };
        }
        is_unedited
    }
}

fn reentered() -> Error {
    error!(VX_ERROR_GRAPH_SCHEDULED, "it cannot be verified or run from one of its own callbacks")
}

impl Graph {
    /// Waits until no other thread verifies or runs the graph.
    pub(super) fn in_turn<R>(&self, action: impl FnOnce(&mut Engine) -> Result<R>) -> Result<R> {
        if self.runner.is_inside_frame() {
            return Err(reentered());
        }
        self.with_engine(|engine| {
            engine.drain();
            action(engine)
        })
    }

    /// As [`Graph::in_turn`], but frames may be in flight.
    pub(super) fn with_engine<R>(&self, action: impl FnOnce(&mut Engine) -> Result<R>) -> Result<R> {
        let turn = self.engine.lock();
        action(&mut *turn.try_borrow_mut().map_err(|_| reentered())?)
    }

    fn survey(&self, automatic: Target) -> Result<Survey> {
        Survey::of_graph(self.header.context(), &self.scope, self.nodes(), automatic)
    }

    fn build(&self, automatic: Target) -> Result<Executable> {
        let survey = self.survey(automatic)?;
        Executable::new(compile(&survey)?, survey.cast)
    }

    fn check(&self) -> Result<()> {
        compile(&self.survey(Target::Cpu)?).map(drop)
    }

    /// Finds the faults that verification would find in the nodes, without allocating or initializing.
    pub fn validate(&self) -> Result<()> {
        self.in_turn(|_| self.check())
    }

    pub fn verify(&self) -> Result<()> {
        self.in_turn(|engine| self.recompile(engine))
    }

    /// Verifies the graph unless it is verified, without waiting for a run in progress.
    pub(super) fn verify_if_needed(&self) -> Result<()> {
        if self.is_verified() { Ok(()) } else { self.verify() }
    }

    fn recompile(&self, engine: &mut Engine) -> Result<()> {
        engine.halt();
        let nodes = {
            let mut state = self.state.lock();
            (state.phase, state.rebound) = (VX_GRAPH_STATE_UNVERIFIED, false);
            state.nodes.clone()
        };
        let stale = engine.executable.take();
        stale.iter().flat_map(Executable::nodes).chain(&nodes).for_each(|node| node.deinitialize());
        drop(stale);

        let is_open = Settings::of(self.header.context()).targets.lock().default == Target::Any;
        self.regenerate(|| self.check())?;
        // An initializer prepares its node for one side, so such a graph cannot move.
        let mut vendors = self.nodes();
        vendors.retain(|node| node.kernel.hooks().may_use_device());
        engine.pilot = (is_open && vendors.is_empty()).then(Pilot::default);
        engine.follows_vendor = vendors.iter().any(|node| node.target() != Target::Cpu);
        let compiled = self.build(engine.automatic_target())?;
        compiled.nodes().iter().try_for_each(|node| node.initialize().map_err(|error| error.within(node)))?;
        if self.runner.is_pipelined() {
            engine.pipeline = Some(Pipeline::new(self, &compiled)?);
        }
        self.state.lock().phase = VX_GRAPH_STATE_VERIFIED;
        engine.executable = Some(compiled);
        Ok(())
    }

    /// Prepares a run, with the plan for the graph as it is now: the last one, if nothing that it depends on has changed.
    pub(super) fn refresh<'a>(&self, engine: &'a mut Engine) -> Result<&'a mut Executable> {
        let (phase, rebound) = {
            let mut state = self.state.lock();
            (state.phase, std::mem::take(&mut state.rebound))
        };
        let is_recast = rebound || engine.executable.as_ref().is_some_and(Executable::is_outdated);
        if is_recast {
            engine.halt();
        }
        let target = engine.automatic_target();
        let serves =
            engine.executable.as_mut().filter(|_| phase != VX_GRAPH_STATE_UNVERIFIED).is_some_and(|last| {
                match is_recast {
                    true => self.survey(target).is_ok_and(|survey| last.adopt(survey).is_none()),
                    false => last.constants_hold(),
                }
            });
        if !serves {
            self.recompile(engine)?;
        }
        let executable = engine.executable.as_mut().expect("the graph is verified");
        if let Some(stream) = self.vendor.present_stream().filter(|stream| !executable.runs_on(stream)) {
            // The run must follow what the application has put there.
            stream.native().and_then(|_| stream.finish())?;
        }
        Ok(executable)
    }

    /// Runs the graph once, on this thread and with nothing else in flight.
    pub(super) fn run(&self) -> Result<()> {
        self.in_turn(|engine| {
            let executable = self.refresh(engine)?;
            self.state.lock().phase = VX_GRAPH_STATE_RUNNING;
            let (start, is_timed) = (now(), self.header.context().timing.load(Relaxed));
            let (result, end) = executable.run(is_timed.then_some(start));
            let duration = if is_timed { end } else { now() } - start;
            let cost = duration + executable.take_fetch_time();

            let mut state = self.state.lock();
            let is_unedited = state.conclude(result.is_ok(), is_timed.then_some((start, duration)));
            if result.as_ref().err().is_none_or(|error| error.status == VX_ERROR_GRAPH_ABANDONED.raw()) {
                state.auto_aged.iter().for_each(|delay| delay.age());
            }
            drop(state);
            self.announce_run(executable, &result);
            if is_unedited {
                self.steer(engine, cost, result.is_ok());
            }
            result
        })
    }

    /// Tells the pilot about a run, and does what it says. The nodes stay initialised.
    pub(super) fn steer(&self, engine: &mut Engine, cost: u64, is_success: bool) {
        let Some(pilot) = &mut engine.pilot else { return };
        let order = match is_success {
            true => pilot.observe(cost),
            false => pilot.retreat(),
        };
        if order != Order::Stay {
            engine.halt();
        }
        let outcome = match order {
            Order::Stay => return,
            Order::Prepare => {
                self.survey(Target::GpuUnopened).and_then(|survey| compile(&survey)).map(|plan| {
                    let sources = plan.launches().map(|launch| launch.source().into()).collect();
                    if let Some(pilot) = &mut engine.pilot {
                        pilot.prepare(sources);
                    }
                })
            }
            Order::Move => self.build(engine.automatic_target()).map(|moved| engine.executable = Some(moved)),
        };
        if let Err(error) = outcome {
            report(Verbosity::Info, format_args!("a graph stays on the processor: {error}"));
            engine.pilot = None;
            // The attempt may have left virtual objects unsettled.
            engine.executable = self.build(Target::Cpu).ok().or(engine.executable.take());
        }
    }

    /// Verifies the graph if that is needed, and gives the objects whose contents decide how its nodes run.
    pub(super) fn fixed_objects(&self) -> Result<Vec<Arc<Data>>> {
        self.in_turn(|engine| {
            let Executable { plan, cast, .. } = self.refresh(engine)?;
            Ok(plan.constants.iter().map(|(slot, _)| cast.bindings[*slot].current().clone()).collect())
        })
    }

    /// The plan of a verified graph, as text.
    pub fn plan_text(&self) -> Option<String> {
        self.in_turn(|engine| Ok(engine.executable.as_ref().map(Executable::to_string))).ok()?
    }
}
