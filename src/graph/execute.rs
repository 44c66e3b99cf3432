//! Verifying and running a graph.

use std::sync::atomic::Ordering::Relaxed;

use super::compile::{Survey, compile};
use super::plan::{Executable, now, record};
use super::*;
use crate::types::{Result, error};

impl Graph {
    /// Waits until no other thread verifies or runs the graph.
    fn in_turn<R>(&self, action: impl FnOnce(&mut Option<Executable>) -> Result<R>) -> Result<R> {
        let turn = self.executable.lock();
        let busy = |_| {
            error!(VX_ERROR_GRAPH_SCHEDULED, "it cannot be verified or run from one of its own callbacks")
        };
        action(&mut *turn.try_borrow_mut().map_err(busy)?)
    }

    fn survey(&self) -> Result<Survey> {
        let nodes = self.state.lock().nodes.clone();
        Survey::of_graph(self.header.context(), &self.scope, nodes)
    }

    pub fn verify(&self) -> Result<()> {
        self.in_turn(|executable| self.recompile(executable).map(drop))
    }

    /// Verifies the graph unless it is verified, without waiting for a run in progress.
    pub(super) fn verify_if_needed(&self) -> Result<()> {
        if self.phase() == VX_GRAPH_STATE_UNVERIFIED { self.verify() } else { Ok(()) }
    }

    fn recompile<'a>(&self, executable: &'a mut Option<Executable>) -> Result<&'a mut Executable> {
        let nodes = {
            let mut state = self.state.lock();
            (state.phase, state.rebound) = (VX_GRAPH_STATE_UNVERIFIED, false);
            state.nodes.clone()
        };
        let stale = executable.take();
        stale.iter().flat_map(Executable::nodes).chain(&nodes).for_each(|node| node.deinitialize());
        drop(stale);

        let survey = self.survey()?;
        let compiled = Executable::new(compile(&survey)?, survey.cast)?;
        compiled.nodes().iter().try_for_each(|node| node.initialize().map_err(|error| error.within(node)))?;
        self.state.lock().phase = VX_GRAPH_STATE_VERIFIED;
        Ok(executable.insert(compiled))
    }

    /// The plan for the graph as it is now: the last one, if nothing that it depends on has changed.
    fn refresh<'a>(&self, executable: &'a mut Option<Executable>) -> Result<&'a mut Executable> {
        let (phase, rebound) = {
            let mut state = self.state.lock();
            (state.phase, std::mem::take(&mut state.rebound))
        };
        let serves = executable.as_mut().filter(|_| phase != VX_GRAPH_STATE_UNVERIFIED).is_some_and(|last| {
            match rebound || last.is_outdated() {
                true => self.survey().is_ok_and(|survey| last.adopt(survey).is_none()),
                false => last.constants_hold(),
            }
        });
        match (serves, executable) {
            (true, Some(last)) => Ok(last),
            (_, executable) => self.recompile(executable),
        }
    }

    pub fn process(&self) -> Result<()> {
        self.in_turn(|executable| {
            let executable = self.refresh(executable)?;
            self.state.lock().phase = VX_GRAPH_STATE_RUNNING;
            let start = self.header.context().timing.load(Relaxed).then(now);
            let (result, end) = executable.run(start);

            let mut state = self.state.lock();
            if state.phase == VX_GRAPH_STATE_RUNNING {
                state.phase =
                    if result.is_ok() { VX_GRAPH_STATE_COMPLETED } else { VX_GRAPH_STATE_ABANDONED };
            }
            if let Some(start) = start {
                record(&mut state.performance, start, end - start);
            }
            if result.as_ref().err().is_none_or(|error| error.status == VX_ERROR_GRAPH_ABANDONED.raw()) {
                state.auto_aged.iter().for_each(|delay| delay.age());
            }
            result
        })
    }

    /// The plan of a verified graph, as text.
    pub fn plan_text(&self) -> Option<String> {
        self.in_turn(|executable| Ok(executable.as_ref().map(Executable::to_string))).ok()?
    }
}
