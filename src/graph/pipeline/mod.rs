//! Frames that overlap.
//!
//! A frame is one run of a plan. It has a thread and a *lane* to itself: an executable with its own private data and
//! GPU stream. Frames leave each stage in their order, and enter one only when the frame before has finished with
//! what the two share there. So the results are those of running them one after another.

mod casting;
mod stages;

use std::sync::atomic::Ordering::Relaxed;

use casting::Casting;
use parking_lot::Condvar;
use smallvec::SmallVec;
use stages::Stage;

use super::execute::Engine;
use super::plan::{Executable, now};
use super::*;
use crate::object::Data;
use crate::stage::Direction;
use crate::types::{Result, contain_panic};

type Objects = SmallVec<[Arc<Data>; 16]>;

pub struct Pipeline {
    lanes: Vec<Mutex<Executable>>,
    casting: Casting,
    stages: Vec<Stage>,
    nodes: Vec<Arc<Node>>,
    aged: Vec<Arc<Delay>>,
    /// The graph parameters without a queue.
    plain: Vec<usize>,
    progress: Mutex<Progress>,
    advanced: Condvar,
}

#[derive(Default)]
struct Progress {
    admitted: usize,
    /// By stage: how many frames have left it.
    passed: Vec<usize>,
    /// When the last frame ended.
    last_end: u64,
    /// For the pilot: the time that this frame added to the stream, and whether it succeeded.
    sample: Option<(u64, bool)>,
}

impl Progress {
    fn in_flight(&self) -> usize {
        self.admitted - self.passed[self.passed.len() - 1]
    }
}

impl Pipeline {
    /// `model` is the graph's own executable, whose nodes are initialized.
    pub fn new(graph: &Graph, model: &Executable) -> Result<Arc<Self>> {
        let Executable { plan, cast, .. } = model;
        let depth = match graph.wished_depth() {
            // Such nodes share one stream, and have arranged the buffers of their virtual data.
            _ if cast.nodes.iter().any(|node| node.kernel.hooks().may_use_device()) => 1,
            0 => stages::natural_depth(plan, cast),
            wished => wished as usize,
        };
        let kept = cast.nodes.iter().map(|node| node.kernel.pipeup().inputs as usize).max().unwrap_or(0);
        let aged = graph.state.lock().auto_aged.clone();
        let casting = Casting::new(plan, cast, graph.queue_roles()?, &aged, depth + kept)?;
        let trigger =
            graph.trigger().and_then(|own| cast.nodes.iter().position(|node| Arc::ptr_eq(node, &own)));
        let stages = stages::stages(plan, cast, &casting, trigger);
        let lane = |_| Executable::new(plan.clone(), cast.clone()).map(Mutex::new);
        let (lanes, queued) = ((0..depth).map(lane).collect::<Result<_>>()?, graph.queued());
        graph.expect_frames(&casting.roles, depth, stages.iter().any(|stage| stage.foreign.is_some()));
        Ok(Arc::new(Self {
            lanes,
            casting,
            progress: Mutex::new(Progress { passed: vec![0; stages.len()], ..Progress::default() }),
            stages,
            nodes: cast.nodes.clone(),
            aged,
            plain: (0..graph.parameter_count()).filter(|index| !queued.contains(index)).collect(),
            advanced: Condvar::new(),
        }))
    }

    pub fn drain(&self) {
        self.advanced.wait_while(&mut self.progress.lock(), |progress| progress.in_flight() > 0);
    }

    /// `objects` are those that the frame has taken from the queues.
    fn admit(self: &Arc<Self>, objects: &[Arc<Data>]) -> Result<Frame> {
        // The graph may have been verified with other descriptions since they were enqueued.
        let whole = |(role, data): (&schedule::Role, _)| role.check(data).and_then(|()| role.whole(data));
        let queued = self.casting.roles.iter().zip(objects).map(whole).collect::<Result<Objects>>()?;
        let mut progress = self.progress.lock();
        self.advanced.wait_while(&mut progress, |progress| progress.in_flight() == self.lanes.len());
        let number = progress.admitted;
        let Executable { plan, cast, .. } = &mut *self.lane(number).lock();
        self.casting.recast((plan, cast), number, progress.in_flight(), &queued);
        progress.admitted += 1;
        Ok(Frame { pipeline: self.clone(), number, queued })
    }

    fn lane(&self, frame: usize) -> &Mutex<Executable> {
        &self.lanes[frame % self.lanes.len()]
    }
}

impl Graph {
    /// Makes the next frame, of these objects from the queues. If that fails, they go back at once.
    pub(super) fn admit(&self, objects: &[Arc<Data>]) -> Result<Frame> {
        self.with_engine(|engine| {
            contain_panic(|| self.current_pipeline(engine)?.admit(objects)).inspect_err(|_| {
                engine.drain();
                self.give_back(0..objects.len());
                self.announce(Topic::Completed);
            })
        })
    }

    /// The pipeline for the graph as it is now. A new one starts only when the old one is empty.
    fn current_pipeline(&self, engine: &mut Engine) -> Result<Arc<Pipeline>> {
        let sample = engine.pipeline.as_ref().and_then(|pipeline| pipeline.progress.lock().sample.take());
        if let Some((cost, is_success)) = sample.filter(|_| self.is_verified()) {
            self.steer(engine, cost, is_success);
        }
        self.refresh(engine)?;
        if let (None, Some(model)) = (&engine.pipeline, &engine.executable) {
            engine.pipeline = Some(Pipeline::new(self, model)?);
        }
        Ok(engine.pipeline.clone().expect("a verified graph has an executable"))
    }
}

pub struct Frame {
    pipeline: Arc<Pipeline>,
    number: usize,
    /// By queue.
    queued: Objects,
}

impl Frame {
    /// Waits until the frame before has left a stage.
    fn follow(&self, stage: usize) {
        let Pipeline { progress, advanced, .. } = &*self.pipeline;
        advanced.wait_while(&mut progress.lock(), |progress| progress.passed[stage] < self.number);
    }

    fn enter(&self, stage: &Stage, lane: &Executable) {
        stage.follows.inspect(|&stage| self.follow(stage));
        if let Some((node, call)) = stage.foreign {
            self.pipeline.nodes[node].frame.lock().clone_from(&lane.cast.arguments[call]);
        }
    }

    /// Makes the results of a stage complete, and the application's where it will look for them.
    fn complete(&self, stage: &Stage, lane: &Executable) -> Result<()> {
        let mut outputs = stage
            .frees
            .iter()
            .filter(|&&queue| self.pipeline.casting.roles[queue].direction != Direction::Input);
        outputs.try_for_each(|&queue| self.queued[queue].prefetch()).and(lane.synchronize())
    }

    /// Tells the application of the end of a stage, once the frame before has.
    fn report(&self, graph: &Graph, index: usize, is_success: bool) {
        let Pipeline { stages, nodes, .. } = &*self.pipeline;
        self.follow(index);
        graph.give_back(stages[index].frees.iter().copied());
        for &node in stages[index].completes.iter().filter(|_| is_success) {
            graph.announce(Topic::NodeCompleted(nodes[node].header().handle));
        }
    }

    fn leave(&self, graph: &Graph, index: usize, is_success: bool) {
        self.report(graph, index, is_success);
        self.pipeline.progress.lock().passed[index] += 1;
        self.pipeline.advanced.notify_all();
    }

    pub fn run(self, graph: &Graph) -> Result<()> {
        let Pipeline { stages, nodes, .. } = &*self.pipeline;
        let (start, is_timed) = (now(), graph.header.context().timing.load(Relaxed));
        // The stage that the frame is in, or will be once it has entered the first.
        let (mut lane, mut current) = (self.pipeline.lane(self.number).lock(), 0);
        let forget = |stage: &Stage| stage.foreign.inspect(|&(node, _)| nodes[node].frame.lock().clear());
        let pace = |lane: &Executable, step| {
            if step > 0 {
                if step < stages[current + 1].first_step {
                    return Ok(false);
                }
                self.complete(&stages[current], lane)?;
                forget(&stages[current]);
                self.leave(graph, current, true);
                current += 1;
            }
            self.enter(&stages[current], lane);
            Ok(true)
        };
        let result = contain_panic(|| lane.run_paced(is_timed.then_some(start), pace).0);
        forget(&stages[current]);
        // A run that panicked may have left commands behind.
        let result = result.and(contain_panic(|| self.complete(&stages[current], &lane)));
        if let (Err(error), Some(node)) = (&result, lane.culprit) {
            graph.announce_status(Topic::NodeFailed(nodes[node].header().handle), error.status);
        }
        drop(lane);
        (current..stages.len() - 1).for_each(|stage| self.leave(graph, stage, result.is_ok()));
        self.retire(graph, (start, is_timed), result.is_ok());
        result
    }

    /// Leaves the last stage.
    fn retire(&self, graph: &Graph, (start, is_timed): (u64, bool), is_success: bool) {
        let Pipeline { stages, aged, plain, progress, advanced, .. } = &*self.pipeline;
        self.report(graph, stages.len() - 1, is_success);
        let end = now();
        graph.state.lock().conclude(is_success, is_timed.then_some((start, end - start)));
        // A frame that is being admitted must see the delays and the count of frames agree.
        let mut progress = progress.lock();
        aged.iter().for_each(|delay| delay.age());
        plain.iter().for_each(|&index| graph.announce(Topic::Consumed(index)));
        graph.announce(Topic::Completed);
        progress.sample = Some((end - start.max(progress.last_end), is_success));
        progress.last_end = end;
        progress.passed[stages.len() - 1] += 1;
        advanced.notify_all();
    }
}
