//! Fused groups: row stages that run together, a strip of rows at a time.
//!
//! The work is cut into steps. In each step, every pass that produces a result makes its share of the rows, and
//! every other pass makes the rows that its readers are about to need. Those lie in a [`Ring`], so an image between
//! two stages never leaves the cache.
//!
//! An image also goes through a ring to get a border or padding. That copy costs as much as a simple stage, so a
//! group has a second [`Route`] without it, for stages that [take bare rows](crate::stage::RowStage::takes_bare_rows).

mod bare;
mod build;
mod frame;
mod ring;
mod run;

use std::ops::Range;

use smallvec::SmallVec;

pub use build::Placement;
use ring::Ring;
pub use run::Crew;

use crate::stage::{Footprint, ImageDesc, Op, Value};

/// The pixels in the widest vector of bytes.
const BLOCK: u32 = 64;

pub struct Group {
    pub ops: Vec<Op>,
    general: Route,
    /// Taken in the runs whose memory and valid regions allow it.
    shortcut: Option<Route>,
    pub workers: usize,
    /// Bytes of rings for each worker.
    pub scratch: usize,
}

/// One way to carry out the operations of a group.
#[derive(Default)]
struct Route {
    lanes: Vec<Lane>,
    passes: Vec<Pass>,
    steps: u32,
    scratch: usize,
    /// Whether its whole images overflow the cache.
    is_far: bool,
}

/// The rows of a value, in one place.
struct Lane {
    value: Value,
    plane: ImageDesc,
    /// Absent for the value's whole image.
    ring: Option<Ring>,
    /// The pass that fills the ring.
    producer: usize,
}

/// A stage, or a copy between lanes.
struct Pass {
    /// Absent for a copy.
    op: Option<usize>,
    /// By position among the operation's inputs and outputs; absent for those that are not passed as rows.
    sources: SmallVec<[Option<(usize, Footprint)>; 3]>,
    sinks: SmallVec<[Option<usize>; 3]>,
    /// Pixels in a sink row: more than the plane has, if it is too narrow for a stage.
    width: u32,
    height: i32,
    /// Whether the pass has an effect outside the group, and so must make each row exactly once.
    delivers: bool,
    /// Whether the stage gets the rows of whole images as they are.
    is_bare: bool,
}

/// How far one worker is with a pass.
#[derive(Clone, Default)]
struct Progress {
    /// The rows that its rings hold.
    held: Range<i32>,
    /// The rows to make in this step.
    due: Range<i32>,
}

fn hull(a: &Range<i32>, b: Range<i32>) -> Range<i32> {
    if a.is_empty() { b } else { a.start.min(b.start)..a.end.max(b.end) }
}

impl Route {
    /// The first row of a step. It is even, since stencils make rows in pairs.
    fn top(&self, step: u32, height: i32) -> i32 {
        if step == self.steps {
            height
        } else {
            (height as u64 * u64::from(step) / u64::from(self.steps)) as i32 & !1
        }
    }

    /// Works out, from the last pass back, the rows that each must make in a step.
    fn plan_step(&self, step: u32, progress: &mut [Progress]) {
        progress.iter_mut().for_each(|pass| pass.due = 0..0);
        for (index, pass) in self.passes.iter().enumerate().rev() {
            let Progress { held, due } = &mut progress[index];
            if pass.delivers {
                *due = self.top(step, pass.height)..self.top(step + 1, pass.height);
            } else if held.contains(&due.start) {
                due.start = held.end;
            }
            let due = due.clone();
            for &(lane, footprint) in pass.sources.iter().flatten().filter(|_| !due.is_empty()) {
                if let Lane { ring: Some(_), producer, plane, .. } = &self.lanes[lane] {
                    let needed = footprint.rows(&due, plane.height as i32);
                    progress[*producer].due = hull(&progress[*producer].due, needed);
                }
            }
        }
    }

    /// Whether a stage reads a value in its whole image.
    fn reads_directly(&self, value: Value) -> bool {
        let direct =
            |&(lane, _): &(usize, _)| self.lanes[lane].value == value && self.lanes[lane].ring.is_none();
        self.passes.iter().any(|pass| pass.op.is_some() && pass.sources.iter().flatten().any(direct))
    }
}

impl Group {
    fn routes(&self) -> impl Iterator<Item = &Route> {
        self.shortcut.iter().chain([&self.general])
    }

    /// Whether a value is read only by copying its rows to a ring, in step with the outputs.
    pub fn reads_ahead(&self, value: Value) -> bool {
        let mut reads = self.ops.iter().flat_map(|op| &op.ports.reads);
        self.ops.len() == 1
            && reads.all(|read| read.value != value || read.footprint == Footprint::POINT)
            && !self.routes().any(|route| route.reads_directly(value))
    }

    /// The number of rows that a value has in its ring, if it has one.
    pub fn ring_rows(&self, value: Value) -> Option<i32> {
        let lanes = self.general.lanes.iter();
        lanes.filter(|lane| lane.value == value).find_map(|lane| Some(lane.ring.as_ref()?.rows))
    }
}
