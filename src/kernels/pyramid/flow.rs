//! Pyramidal Lucas-Kanade optical flow.
//!
//! Each level refines the motion that the smaller ones found. A small level that cannot tell is skipped; only the
//! largest decides that a point is lost.

use super::track;
use super::window::{Frame, Point, Window};
use crate::kernels::prelude::*;
use crate::types::limits::MAX_OPTICAL_FLOW_WINDOW;
use crate::types::{ItemType, ensure};

pub static OPTICAL_FLOW_PYR_LK: Kernel = Kernel {
    name: "org.khronos.openvx.optical_flow_pyr_lk",
    id: VX_KERNEL_OPTICAL_FLOW_PYR_LK as vx_enum,
    params: &[
        Param::input("old_images", VX_TYPE_PYRAMID),
        Param::input("new_images", VX_TYPE_PYRAMID),
        Param::input("old_points", VX_TYPE_ARRAY),
        Param::input("new_points_estimates", VX_TYPE_ARRAY),
        Param::output("new_points", VX_TYPE_ARRAY),
        Param::input("termination", VX_TYPE_ENUM),
        Param::input("epsilon", VX_TYPE_FLOAT32),
        Param::input("num_iterations", VX_TYPE_UINT32),
        Param::input("use_initial_estimate", VX_TYPE_BOOL),
        Param::input("window_dimension", VX_TYPE_SIZE),
    ],
    expand,
};

/// At one level. It ends a search that never gets within its epsilon.
const MAX_ITERATIONS: u32 = 1000;
/// The specification's limits, for gradients in units of 32 grey levels a pixel. The eigenvalue is that of the mean
/// over the window.
const MIN_DETERMINANT: f32 = 1e-7;
const MIN_EIGENVALUE: f32 = 1e-4;
/// The inputs before the old levels, which the new levels follow.
const FIRST_LEVEL: usize = 5;

fn expand(node: &mut Node) -> Result<()> {
    let (old, new) = (node.get::<PyramidDesc>(0)?, node.get::<PyramidDesc>(1)?);
    for (index, pyramid) in [old, new].iter().enumerate() {
        node.require(index, VX_ERROR_INVALID_FORMAT, ("format", pyramid.base.format), &[U8])?;
    }
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("size", new.base.size()), &[old.base.size()])?;
    node.require(1, VX_ERROR_INVALID_DIMENSION, ("levels", new.levels), &[old.levels])?;
    node.require(1, VX_ERROR_INVALID_VALUE, ("scale", new.scale), &[old.scale])?;
    let (points, estimates) = (node.get::<ArrayDesc>(2)?, node.get::<ArrayDesc>(3)?);
    for (index, array) in [(2, points), (3, estimates)] {
        node.require(index, VX_ERROR_INVALID_TYPE, ("type", array.item), &[ItemType::of(VX_TYPE_KEYPOINT)])?;
    }
    let output = node.output(4, points.desc)?;
    let termination = node.choice(5, vx_termination_criteria_e::ALL)?;
    let side: usize = node.constant(9, VX_TYPE_SIZE)?;
    if !(1..=MAX_OPTICAL_FLOW_WINDOW).contains(&side) {
        let complaint = format!("is {side}; it must be 1 to {MAX_OPTICAL_FLOW_WINDOW}");
        return Err(node.reject(9, VX_ERROR_INVALID_VALUE, complaint));
    }
    let mut reads = vec![points.value, estimates.value];
    for (index, item) in [(6, VX_TYPE_FLOAT32), (7, VX_TYPE_UINT32), (8, VX_TYPE_BOOL)] {
        reads.push(node.scalar(index, item)?.value);
    }
    reads.extend([old, new].iter().flat_map(|pyramid| node.levels(pyramid)).map(|level| level.value));
    let scales = std::iter::successors(Some(1.0), |scale| Some(scale * old.scale)).take(old.levels).collect();
    node.task(OpticalFlow { scales, termination, side, windows: Vec::new() }, &reads, &[output.value]);
    Ok(())
}

#[derive(Clone)]
struct OpticalFlow {
    /// Of each level.
    scales: Vec<f32>,
    termination: vx_termination_criteria_e,
    side: usize,
    /// One for each share of the points.
    windows: Vec<Window>,
}

/// Where the search for each of the old points starts.
fn estimates(inputs: Inputs<'_>) -> Result<&[vx_keypoint_t]> {
    let old_points = inputs.array::<vx_keypoint_t>(0);
    let estimates = if is_guided(inputs) { inputs.array(1) } else { old_points };
    ensure!(
        estimates.len() >= old_points.len(),
        VX_ERROR_INVALID_PARAMETERS,
        "new_points_estimates has {} items; it must have one for each of the {} old points",
        estimates.len(),
        old_points.len()
    );
    Ok(estimates)
}

fn is_guided(inputs: Inputs) -> bool {
    inputs.value::<vx_bool>(4) != 0
}

/// The epsilon and the number of iterations that end a search.
fn limits(inputs: Inputs, termination: vx_termination_criteria_e) -> (f32, u32) {
    let (epsilon, iterations) = match termination {
        VX_TERM_CRITERIA_ITERATIONS => (0.0, inputs.value(3)),
        VX_TERM_CRITERIA_EPSILON => (inputs.value(2), u32::MAX),
        VX_TERM_CRITERIA_BOTH => (inputs.value(2), inputs.value(3)),
    };
    (epsilon, iterations.min(MAX_ITERATIONS))
}

/// What the eigenvalues and the determinant of a window's matrix of gradients must exceed.
#[inline(always)]
fn least_texture(side: usize) -> [f32; 2] {
    const UNIT: f32 = 32.0 * 32.0;
    [MIN_EIGENVALUE * UNIT * (side * side) as f32, MIN_DETERMINANT * UNIT * UNIT]
}

impl Task for OpticalFlow {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (old_points, estimates) = (inputs.array::<vx_keypoint_t>(0), estimates(inputs)?);
        let (epsilon, iterations) = limits(inputs, self.termination);
        let search = Search { inputs, scales: &self.scales, epsilon, iterations };

        let points = outputs.array(0).assign(old_points.iter().copied());
        let cycles = (points.len() * self.scales.len() * self.side * self.side.div_ceil(16) * 150) as u64;
        // Points differ in how long they take, so each worker has several shares to even that out.
        let shares = 8 * machine.workers(cycles);
        if self.windows.len() < shares {
            self.windows.resize(shares, Window::new(self.side));
        }
        let share = points.len().div_ceil(shares).max(1);
        let work = points.chunks_mut(share).zip(estimates.chunks(share)).zip(&mut self.windows);
        machine.for_each(cycles, work, |((points, estimates), window)| {
            vectorized!(machine.level, |simd| for (point, estimate) in points.iter_mut().zip(estimates) {
                if point.tracking_status == 0 {
                    continue;
                }
                let [start, guess] = [&*point, estimate].map(|point| [point.x as f32, point.y as f32]);
                match search.track(simd, window, start, guess) {
                    Some([x, y]) => (point.x, point.y) = (x.round() as i32, y.round() as i32),
                    None => point.tracking_status = 0,
                }
            });
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let [points, others] = [0, 1].map(|index| gpu.read(index));
        let capacity = ArrayDesc::within(&gpu.desc(points.value)).expect("the points are an array").capacity;
        let guesses = gpu.temporary(ArrayDesc { item: ItemType::of(VX_TYPE_COORDINATES2DF), capacity });
        let frames = |gpu: &Lowering, level: usize| {
            [0, self.scales.len()]
                .map(|first| gpu.input(FIRST_LEVEL + first + level).anywhere(Border::Replicate))
        };

        // Only the host can refuse estimates that are too few.
        let may_be_few = others.value != points.value;
        if may_be_few {
            (0..2).for_each(|index| gpu.inspect(index));
        }
        gpu.each(capacity, track::START)
            .bind(&["points", "estimates"], &[])
            .write("guesses", guesses.value)
            .uniforms("int is_guided", move |inputs| {
                may_be_few.then(|| estimates(inputs)).transpose()?;
                Ok([is_guided(inputs).into()])
            });
        for (level, &scale) in self.scales.iter().enumerate().rev() {
            let ([old, new], termination) = (frames(gpu, level), self.termination);
            track::refine(gpu, capacity, self.side)
                .read("points", points)
                .read("before", old)
                .read("after", new)
                .update("guesses", guesses.value)
                .constant("is_largest", (level == 0).into())
                .constants("float scale", [scale.to_bits()])
                .constants("float least, least_determinant", least_texture(self.side).map(f32::to_bits))
                .uniforms("float epsilon; int iterations", move |inputs| {
                    let (epsilon, iterations) = limits(inputs, termination);
                    Ok([epsilon.to_bits(), iterations])
                });
        }
        let [old, new] = frames(gpu, 0);
        gpu.each(capacity, track::FINISH)
            .function(track::IS_NEAR)
            .bind(&["points"], &["found"])
            .read("before", old)
            .read("after", new)
            .read("guesses", guesses.whole());
    }
}

struct Search<'a> {
    inputs: Inputs<'a>,
    scales: &'a [f32],
    epsilon: f32,
    iterations: u32,
}

/// The inverse of a window's matrix of gradients, as xx, xy and yy, unless the window has too little texture.
#[inline(always)]
fn invert([xx, xy, yy]: [f32; 3], side: usize) -> Option<[f32; 3]> {
    let (determinant, [least, least_determinant]) = (xx * yy - xy * xy, least_texture(side));
    let eigenvalues_suffice = xx > least && (xx - least) * (yy - least) > xy * xy;
    (eigenvalues_suffice && determinant > least_determinant)
        .then(|| [yy, -xy, xx].map(|entry| entry / determinant))
}

impl<'a> Search<'a> {
    /// The old and the new frame, if both have valid pixels at this level.
    #[inline(always)]
    fn frames(&self, level: usize) -> Option<[Frame<'a>; 2]> {
        let frames = [0, self.scales.len()].map(|first| {
            let index = FIRST_LEVEL + first + level;
            Frame { source: self.inputs.image(index), valid: self.inputs.valid(index) }
        });
        frames.iter().all(|frame| !frame.valid.is_empty()).then_some(frames)
    }

    /// Where a point has gone, unless it is lost.
    #[inline(always)]
    fn track<S: Simd>(&self, simd: S, window: &mut Window, start: Point, mut guess: Point) -> Option<Point> {
        let [old, new] = self.frames(0).filter(|[old, _]| old.is_near(start, 0.5))?;
        for (level, &scale) in self.scales.iter().enumerate().rev() {
            let Some(frames) = (if level == 0 { Some([old, new]) } else { self.frames(level) }) else {
                continue;
            };
            let [start, from] = [start, guess].map(|point| point.map(|place| place * scale));
            match self.refine(simd, window, &frames, start, from) {
                Some(found) => guess = found.map(|place| place / scale),
                None if level == 0 => return None,
                None => {}
            }
        }
        new.is_near(guess, 0.5).then_some(guess)
    }

    #[inline(always)]
    fn refine<S: Simd>(
        &self,
        simd: S,
        window: &mut Window,
        [old, new]: &[Frame; 2],
        start: Point,
        mut guess: Point,
    ) -> Option<Point> {
        let margin = window.side as f32;
        if !old.is_near(start, margin) {
            return None;
        }
        let [xx, xy, yy] = invert(window.capture(simd, old, start), window.side)?;
        let is_small = |x: f32, y: f32| x * x + y * y <= self.epsilon * self.epsilon;
        let mut last_step = [0.0; 2];
        for _ in 0..self.iterations {
            if !new.is_near(guess, margin) {
                return None;
            }
            let [in_x, in_y] = window.mismatch(simd, new, guess);
            let [x, y] = [xx * in_x + xy * in_y, xy * in_x + yy * in_y];
            if is_small(x, y) {
                return Some([guess[0] + x, guess[1] + y]);
            }
            // A step that undoes the last one would go on doing so, with the answer in between.
            if is_small(x + last_step[0], y + last_step[1]) {
                return Some([guess[0] + x / 2.0, guess[1] + y / 2.0]);
            }
            (guess, last_step) = ([guess[0] + x, guess[1] + y], [x, y]);
        }
        Some(guess)
    }
}
