//! Turns a list of row stages into passes over lanes.

use smallvec::smallvec;

use super::*;
use crate::cpu::Tuning;
use crate::stage::{Body, Program, Radius, Read};
use crate::types::Format;

/// What the rest of the plan means for a group.
pub struct Placement<'a> {
    pub program: &'a Program,
    /// Whether a value that the group writes is needed whole, after the group or by the application.
    pub is_stored: &'a dyn Fn(Value) -> bool,
    /// Whether an input may share memory with an output.
    pub is_aliased: &'a dyn Fn(Value) -> bool,
}

/// Whether stages cannot work on a plane's rows as they are.
fn needs_padding(plane: &ImageDesc) -> bool {
    plane.width < BLOCK
        || plane.format == Format::U1 && (plane.width < 8 * BLOCK || !plane.width.is_multiple_of(8))
}

/// The plane of an input that is passed as rows.
fn as_rows(read: &Read, program: &Program) -> Option<ImageDesc> {
    program.plane(read.value).filter(|_| read.footprint != Footprint::Whole)
}

/// The planes that an operation gets as rows.
fn planes(op: &Op, program: &Program) -> impl Iterator<Item = ImageDesc> {
    let outputs = op.ports.writes.iter().filter_map(|&value| program.plane(value));
    op.ports.reads.iter().filter_map(|read| as_rows(read, program)).chain(outputs)
}

/// Whether a stage can take bare rows, and may be spared a copy that way.
fn gains_by_bare_rows(op: &Op, program: &Program) -> bool {
    let is_window = |read: &Read| read.footprint.radius().x > 0;
    matches!(&op.body, Body::Rows(stage) if stage.takes_bare_rows())
        && planes(op, program).all(|plane| plane.width >= bare::LEAST_WIDTH)
        && (planes(op, program).any(|plane| needs_padding(&plane)) || op.ports.reads.iter().any(is_window))
}

impl Group {
    /// `ops` are row stages and copies of planes. Each comes after those whose outputs it reads, and does not read
    /// them whole.
    pub fn new(ops: Vec<Op>, placement: &Placement, tuning: &Tuning) -> Self {
        let gains = |op: &Op| gains_by_bare_rows(op, placement.program);
        let general = Route::new(&ops, placement, |_| false);
        let shortcut = ops.iter().any(gains).then(|| Route::new(&ops, placement, gains));
        let mut group = Self { ops, general, shortcut, workers: 1, scratch: 0 };
        let workers = tuning.machine.workers(group.cycles().sum());
        for route in group.shortcut.iter_mut().chain([&mut group.general]) {
            route.divide(workers, tuning);
            route.size_rings();
            let whole = route.lanes.iter().filter(|lane| lane.ring.is_none());
            let bytes = whole.map(|lane| lane.plane.row_bytes() * lane.plane.height as usize).sum();
            route.is_far = tuning.machine.overflows_cache(bytes);
            group.scratch = group.scratch.max(route.scratch);
        }
        group.workers = workers.min(group.general.steps as usize);
        group
    }

    /// The processor cycles that each operation is expected to take.
    pub fn cycles(&self) -> impl Iterator<Item = u64> {
        let Route { lanes, passes, .. } = self.shortcut.as_ref().unwrap_or(&self.general);
        self.ops.iter().enumerate().map(|(index, op)| {
            let makes = |pass: &&Pass| match pass.op {
                Some(stage) => stage == index,
                None => pass.sinks[0].is_some_and(|lane| op.ports.writes.contains(&lanes[lane].value)),
            };
            let Some(pass) = passes.iter().find(makes) else { return 0 };
            let sources = pass.sources.iter().flatten().map(|(lane, _)| lane);
            let mut formats =
                sources.chain(pass.sinks.iter().flatten()).map(|&lane| lanes[lane].plane.format);
            let is_bitwise = op.ports.reads.iter().all(|read| read.footprint == Footprint::POINT)
                && formats.all(|format| format == Format::U1);
            let block = if is_bitwise { 8 * BLOCK } else { BLOCK };
            let cost = if let Body::Rows(stage) = &op.body { stage.cost() } else { 2 };
            (u64::from(pass.width) * pass.height as u64).div_ceil(block.into()) * u64::from(cost)
        })
    }
}

impl Route {
    fn new(ops: &[Op], placement: &Placement, is_bare: impl Fn(&Op) -> bool) -> Self {
        let mut route = Self::default();
        for (index, op) in ops.iter().enumerate() {
            route.add(ops, index, placement, is_bare(op));
        }
        route
    }

    fn add(&mut self, ops: &[Op], index: usize, placement: &Placement, is_bare: bool) {
        let (op, program) = (&ops[index], placement.program);
        let (reads, writes) = (&op.ports.reads, &op.ports.writes);
        let is_stage = matches!(op.body, Body::Rows(_));

        let output = writes.iter().find_map(|&value| program.plane(value));
        let domain =
            output.or_else(|| as_rows(&reads[0], program)).expect("a row stage writes or reads rows");

        let padded = is_stage
            && !is_bare
            && output.is_some()
            && planes(op, program).any(|plane| needs_padding(&plane));
        let block =
            if planes(op, program).any(|plane| plane.format == Format::U1) { 8 * BLOCK } else { BLOCK };
        let width = if padded { domain.width.next_multiple_of(block) } else { domain.width };

        let source = |read: &Read| {
            let least_width =
                (padded || (placement.is_aliased)(read.value)).then_some(width * if padded { 2 } else { 1 });
            Some((self.lane_to_read(read, as_rows(read, program)?, least_width, is_bare), read.footprint))
        };
        let sources = reads.iter().map(source).collect();

        // A stage that feeds another also makes its neighbours' rows, so it cannot write to a whole image itself.
        let feeds = ops[index + 1..]
            .iter()
            .flat_map(|later| &later.ports.reads)
            .any(|read| writes.contains(&read.value));
        let sink = |&value: &Value| {
            let (plane, direct) = (program.plane(value)?, (placement.is_stored)(value) && !feeds && !padded);
            Some(self.new_lane(value, plane, (!direct).then_some(width)))
        };
        let sinks: SmallVec<_> = writes.iter().map(sink).collect();
        let (op, height) = (is_stage.then_some(index), domain.height as i32);
        self.passes.push(Pass {
            op,
            sources,
            sinks: sinks.clone(),
            width,
            height,
            delivers: !feeds,
            is_bare,
        });

        for lane in sinks.into_iter().flatten() {
            let Lane { value, plane, ref ring, .. } = self.lanes[lane];
            if ring.is_some() && (placement.is_stored)(value) {
                self.copy(lane, plane, None);
            }
        }
    }

    /// A lane for the next pass to fill: a ring of at least this width, or else the whole image.
    fn new_lane(&mut self, value: Value, plane: ImageDesc, ring_width: Option<u32>) -> usize {
        let ring = ring_width.map(|width| {
            let mut ring = Ring::default();
            ring.widen(width);
            ring
        });
        self.lanes.push(Lane { value, plane, ring, producer: self.passes.len() });
        self.lanes.len() - 1
    }

    /// Adds a pass that copies a lane to a new one, which it returns.
    fn copy(&mut self, from: usize, plane: ImageDesc, ring_width: Option<u32>) -> usize {
        let to = self.new_lane(self.lanes[from].value, plane, ring_width);
        self.passes.push(Pass {
            op: None,
            sources: smallvec![Some((from, Footprint::POINT))],
            sinks: smallvec![Some(to)],
            width: plane.width,
            height: plane.height as i32,
            delivers: ring_width.is_none(),
            is_bare: false,
        });
        to
    }

    /// A lane with the border that a reader needs. With `least_width`, it is a ring of that width.
    fn lane_to_read(
        &mut self,
        read: &Read,
        plane: ImageDesc,
        least_width: Option<u32>,
        is_bare: bool,
    ) -> usize {
        let radius = read.footprint.radius();
        let has_border = radius != Radius::default();
        let own = |lane: &Lane| lane.value == read.value;
        let fits = |ring: &Ring| !has_border || ring.can_have(read.border);
        let lane = self
            .lanes
            .iter()
            .position(|lane| own(lane) && lane.ring.as_ref().is_some_and(fits))
            .unwrap_or_else(|| {
                let first =
                    self.lanes.iter().position(own).unwrap_or_else(|| self.new_lane(read.value, plane, None));
                // A whole image can supply nothing but replicated rows above and below.
                let needs_ring = least_width.is_some()
                    || radius.x > 0 && !is_bare
                    || has_border && read.border.constant().is_some();
                if needs_ring || self.lanes[first].ring.is_some() {
                    self.copy(first, plane, Some(0))
                } else {
                    first
                }
            });
        if let Some(ring) = &mut self.lanes[lane].ring {
            ring.widen(least_width.unwrap_or(0));
            if has_border {
                ring.add_border(read.border, radius.x);
            }
        }
        lane
    }

    /// Chooses the number of steps.
    fn divide(&mut self, workers: usize, tuning: &Tuning) {
        let widest = self.lanes.iter().map(|lane| lane.plane.row_bytes()).max().unwrap_or(1);
        let tallest = self.lanes.iter().map(|lane| lane.plane.height as usize).max().unwrap_or(1);
        // Several steps a worker leave something to even out.
        let balanced = if workers > 1 { tallest / (4 * workers) } else { tallest };
        // Steps are short so that rows are still in cache for their next use. If they have none, long ones cost less.
        let uses = self.passes.iter().flat_map(|pass| {
            pass.sources.iter().flatten().map(|&(lane, _)| lane).chain(pass.sinks.iter().flatten().copied())
        });
        let stretch = if uses.count() == self.lanes.len() { 8 } else { 1 };
        let strip = (stretch * tuning.strip_bytes / widest).max(4).min(balanced).max(2) & !1;
        self.steps = tallest.div_ceil(strip) as u32;
    }

    /// Gives each ring the most rows that any step needs of it, which is when a worker starts there.
    fn size_rings(&mut self) {
        let mut progress = vec![Progress::default(); self.passes.len()];
        let mut most = vec![1; self.passes.len()];
        if self.lanes.iter().any(|lane| lane.ring.is_some()) {
            for step in 0..self.steps {
                self.plan_step(step, &mut progress);
                most.iter_mut().zip(&progress).for_each(|(most, pass)| *most = pass.due.len().max(*most));
            }
        }
        for Lane { plane, ring, producer, .. } in &mut self.lanes {
            if let Some(ring) = ring {
                ring.rows = most[*producer].next_power_of_two() as i32;
                self.scratch = ring.place(plane, self.scratch);
            }
        }
    }
}
