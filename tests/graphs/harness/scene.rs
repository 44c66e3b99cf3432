//! Builds a random graph several times over, and compares the results.
//!
//! A script is played twice on each [`Scene`]: the first round creates the objects, and the second gives them all
//! new contents, so a result that was computed at verification, or kept from the last run, shows. The first scene
//! runs each node alone and holds it against its reference. The others run the whole graph, each with other
//! settings and other memory, and must give the first one's bits. For the first seeds, two more do so on the GPU:
//! one with all its nodes, and one with some. `GPU_CASES=n` sets the number of those seeds.

use std::ffi::c_void;
use std::ops::{Deref, RangeInclusive};
use std::rc::Rc;

use fastrand::Rng;
use openvx::abi::inspect::{self, Target, Tuning};

use super::backing::Backing;
use super::*;

/// An image of the scene. It dereferences to what it holds in this round.
#[derive(Clone)]
pub struct Image {
    pub handle: vx_image,
    picture: Rc<Picture>,
}

impl Deref for Image {
    type Target = Picture;

    fn deref(&self) -> &Picture {
        &self.picture
    }
}

type Tolerance = Box<dyn Fn(i64, i64) -> bool>;

/// What running node by node gave, in the order in which the script asked.
#[derive(Default)]
struct Truth {
    pictures: Vec<Rc<Picture>>,
    bytes: Vec<Vec<u8>>,
    /// The first picture of a node with a defined border whose inputs may not be valid all over. Outside its valid
    /// region, a GPU makes other pixels than the processor does, and later nodes may read those.
    first_framed: Option<usize>,
}

/// How a scene runs its nodes.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    OneByOne,
    OnCpu,
    OnGpu,
    /// Each node on either.
    Mixed,
}

pub struct Scene<'a> {
    session: Session,
    mode: Mode,
    /// Absent while nodes run one by one.
    graph: Option<vx_graph>,
    truth: &'a mut Truth,
    /// How much of the truth this scene has used.
    pictures_seen: usize,
    bytes_seen: usize,
    /// Decides the graph, alike in every round and scene.
    structure: Rng,
    /// Decides the contents, alike in every scene.
    contents: Rng,
    /// Decides where images are, differently in every scene.
    layout: Rng,
    size: (u32, u32),
    /// In the order of creation. In the second round, they are handed out again.
    objects: Vec<*mut c_void>,
    objects_seen: usize,
    backings: Vec<Backing>,
    virtuals: Vec<vx_image>,
    /// Makes no output virtual. One that nobody reads would not be computed.
    pub keeps_outputs: bool,
    /// What later nodes can read.
    images: Vec<Image>,
    unchecked: Vec<(vx_image, Rc<Picture>, Tolerance)>,
    observations: Vec<Box<dyn FnOnce() -> Vec<u8>>>,
}

/// Choices. Those of `choose` are the same in both rounds, and those of `vary` are not.
impl Scene<'_> {
    pub fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.structure.usize(..options.len())]
    }

    pub fn choose_in(&mut self, range: RangeInclusive<u32>) -> u32 {
        self.structure.u32(range)
    }

    pub fn border(&mut self) -> Border {
        let constant = self.choose_in(0..=1) * self.choose_in(0..=255);
        self.choose(&[Border::Undefined, Border::Replicate, Border::Constant(constant)])
    }

    /// A size of the kinds that break drivers: tiny, around a vector's width, or many steps tall.
    pub fn some_size(&mut self) -> (u32, u32) {
        let widths = [(1, 9), (1, 67), (60, 140), (60, 140), (505, 530), (128, 128)];
        let ((least, most), tallest) = (self.choose(&widths), self.choose(&[3, 20, 77]));
        (self.choose_in(least..=most), self.choose_in(1..=tallest))
    }

    pub fn vary(&mut self) -> &mut Rng {
        &mut self.contents
    }
}

/// Objects.
impl Scene<'_> {
    /// An object that is created in the first round. Write its contents in every round.
    pub fn object<T>(&mut self, create: impl FnOnce(vx_context) -> *mut T) -> *mut T {
        if self.objects_seen == self.objects.len() {
            self.objects.push(made(create(self.session.context)).cast());
        }
        self.objects_seen += 1;
        self.objects[self.objects_seen - 1].cast()
    }

    /// A scalar that holds `value` in this round.
    pub fn scalar<T: bytemuck::Pod>(&mut self, item: vx_type_e, value: T) -> vx_scalar {
        let scalar = self.object(|context| new_scalar(context, item, value));
        write_scalar(scalar, value);
        scalar
    }

    fn real_image(&mut self, like: &Picture) -> vx_image {
        let (mut layout, mut backing) = (self.layout.fork(), None);
        let image = self.object(|context| {
            let (image, made) = Backing::create(context, like, &mut layout);
            backing = Some(made);
            image
        });
        self.backings.extend(backing);
        image
    }

    /// A new input that holds `picture`.
    pub fn given(&mut self, picture: Picture) -> Image {
        let image = Image { handle: self.real_image(&picture), picture: Rc::new(picture) };
        image.upload(image.handle);
        self.images.push(image.clone());
        image
    }

    /// A new input of noise, of a few extreme values, or of smooth slopes.
    pub fn fresh(&mut self, (width, height): (u32, u32), format: Format) -> Image {
        let (step_x, step_y) = format.granularity();
        let (rng, top) = (&mut self.contents, 1i64 << (format.bits().min(32) - 1));
        let (kind, slope) = (rng.u8(..4), rng.i64(1..9));
        let sample = |_, x: i32, y: i32| match kind {
            0 => [0, -1, top, top - 1, 1][rng.usize(..5)],
            1 => (i64::from(x + 2 * y) * slope + rng.i64(0..4)) / 4,
            _ => rng.i64(..),
        };
        let picture = Picture::of_samples(
            width.next_multiple_of(step_x),
            height.next_multiple_of(step_y),
            format,
            sample,
        );
        self.given(picture)
    }

    fn pick(&mut self, fits: impl Fn(&Picture) -> bool) -> Option<Image> {
        let candidates: Vec<_> = self.images.iter().rev().filter(|image| fits(image)).cloned().collect();
        // Mostly the latest, which makes chains.
        let index = self.choose(&[0, 0, 0, 0, 0, 1, 1, 2, 4, usize::MAX]);
        candidates.get(index).or(candidates.last().filter(|_| index != usize::MAX)).cloned()
    }

    /// An image in one of these formats: usually the output of an earlier node.
    pub fn input(&mut self, formats: &[Format]) -> Image {
        let format = self.choose(formats);
        self.pick(|picture| formats.contains(&picture.format))
            .unwrap_or_else(|| self.fresh(self.size, format))
    }

    /// As [`Scene::input`], of this size. It must suit the formats.
    pub fn input_sized(&mut self, size: (u32, u32), formats: &[Format]) -> Image {
        let format = self.choose(formats);
        let fits =
            |picture: &Picture| formats.contains(&picture.format) && (picture.width, picture.height) == size;
        self.pick(fits).unwrap_or_else(|| self.fresh(size, format))
    }

    /// An output of the next node that must equal `expected`.
    pub fn output(&mut self, expected: Picture) -> vx_image {
        self.output_within(expected, |expected, actual| expected == actual)
    }

    /// An output of the next node whose samples `allowed` accepts, given the expected and the actual one.
    pub fn output_within(
        &mut self,
        expected: Picture,
        allowed: impl Fn(i64, i64) -> bool + 'static,
    ) -> vx_image {
        let Some(graph) = self.graph else {
            let handle = self.real_image(&expected);
            self.unchecked.push((handle, Rc::new(expected), Box::new(allowed)));
            return handle;
        };
        let is_virtual = match self.objects.get(self.objects_seen) {
            Some(&known) => self.virtuals.contains(&known.cast()),
            None => self.layout.u8(..5) < 3 && !self.keeps_outputs,
        };
        let handle = match is_virtual {
            true => self.object(|_| {
                vxCreateVirtualImage(graph, expected.width, expected.height, expected.format.code())
            }),
            false => self.real_image(&expected),
        };
        self.virtuals.extend(is_virtual.then_some(handle));
        self.expect_truth(handle, !is_virtual);
        handle
    }

    /// As [`Scene::output_within`], for an image that the caller made, such as a level of a pyramid.
    pub fn output_in(
        &mut self,
        handle: vx_image,
        expected: Picture,
        allowed: impl Fn(i64, i64) -> bool + 'static,
    ) {
        match self.graph {
            Some(_) => self.expect_truth(handle, true),
            None => self.unchecked.push((handle, Rc::new(expected), Box::new(allowed))),
        }
    }

    /// Whether this scene must give the truth's bits up to and including this picture.
    fn is_comparable(&self, picture: usize) -> bool {
        self.mode == Mode::OnCpu || self.truth.first_framed.is_none_or(|first| picture < first)
    }

    fn expect_truth(&mut self, handle: vx_image, is_readable: bool) {
        let picture = self.truth.pictures[self.pictures_seen].clone();
        self.pictures_seen += 1;
        if is_readable && self.is_comparable(self.pictures_seen - 1) {
            self.unchecked.push((handle, picture.clone(), Box::new(|expected, actual| expected == actual)));
        }
        self.images.push(Image { handle, picture });
    }

    /// Checks outputs of the next node that are not images, once it has run. `check` returns what it read, which
    /// must be the same in every scene.
    pub fn observe<T: bytemuck::Pod>(&mut self, check: impl FnOnce() -> Vec<T> + 'static) {
        self.observations.push(Box::new(|| bytemuck::cast_slice(&check()).to_vec()));
    }

    /// Adds a node, after its outputs.
    pub fn node(&mut self, border: Border, create: impl FnOnce(vx_graph) -> vx_node) {
        let graph = self.graph.unwrap_or_else(|| self.object(|context| vxCreateGraph(context)));
        let target = if self.mode == Mode::Mixed && self.layout.bool() { c"cpu" } else { c"any" };
        self.object(|_| {
            let node = made(create(graph));
            set_border(node, border);
            ok(unsafe { vxSetNodeTarget(node, VX_TARGET_STRING.raw(), target.as_ptr()) });
            node
        });
        if self.graph.is_none() {
            if border != Border::Undefined
                && self.images.iter().any(|image| image.valid != Some(image.bounds()))
            {
                self.truth.first_framed.get_or_insert(self.truth.pictures.len());
            }
            self.run(graph, border != Border::Undefined);
        }
    }

    /// Around a defined border's valid region, the references say nothing.
    fn run(&mut self, graph: vx_graph, only_valid_pixels: bool) {
        ok(vxProcessGraph(graph));
        let plan = || inspect::plan(graph).unwrap_or_default();
        if self.mode == Mode::OnGpu {
            assert_is_on_gpu(&plan());
        }
        for (handle, expected, allowed) in std::mem::take(&mut self.unchecked) {
            let picture = Rc::new(expected.download_like(handle));
            let expected = if only_valid_pixels { Rc::new(expected.framed_by(&picture)) } else { expected };
            if let Some(mismatch) = expected.mismatch(&picture, &allowed) {
                panic!(
                    "in a {}x{} {:?} output, {mismatch}\n{}",
                    expected.width,
                    expected.height,
                    expected.format,
                    plan()
                );
            }
            if self.graph.is_none() {
                self.truth.pictures.push(picture.clone());
                self.images.push(Image { handle, picture });
            }
        }
        for observe in std::mem::take(&mut self.observations) {
            match self.graph {
                None => self.truth.bytes.push(observe()),
                Some(_) if !self.is_comparable(self.pictures_seen) => {}
                Some(_) => {
                    assert!(observe() == self.truth.bytes[self.bytes_seen], "a result differs\n{}", plan())
                }
            }
            self.bytes_seen += 1;
        }
    }
}

fn assert_is_on_gpu(plan: &str) {
    /// The stages that the manual leaves to the processor.
    const ON_CPU: &[&str] = &["ScalarOperation", "Hough", "Spacing"];
    let steps = plan.split("\nstep ").skip(1).filter(|step| !step.contains("GPU kernel"));
    for stage in steps.flat_map(|step| step.lines().filter(|line| line.starts_with("  node"))) {
        assert!(ON_CPU.iter().any(|name| stage.contains(name)), "{stage} is not on the GPU\n{plan}");
    }
}

/// Names the case that a panic interrupts.
struct Case(String);

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the case was {}", self.0);
        }
    }
}

fn play(seed: u64, script: &dyn Fn(&mut Scene), tuning: Tuning, mode: Mode, layout: Rng, truth: &mut Truth) {
    let session = Session::new();
    inspect::tune(session.context, tuning).unwrap();
    inspect::aim(
        session.context,
        if matches!(mode, Mode::OnGpu | Mode::Mixed) { Target::Gpu } else { Target::Cpu },
    )
    .unwrap();
    let mut scene = Scene {
        mode,
        graph: (mode != Mode::OneByOne).then(|| made(vxCreateGraph(session.context))),
        session,
        truth,
        pictures_seen: 0,
        bytes_seen: 0,
        structure: Rng::with_seed(seed),
        contents: Rng::with_seed(!seed),
        layout,
        size: (0, 0),
        objects: Vec::new(),
        objects_seen: 0,
        backings: Vec::new(),
        virtuals: Vec::new(),
        keeps_outputs: false,
        images: Vec::new(),
        unchecked: Vec::new(),
        observations: Vec::new(),
    };
    for _round in 0..2 {
        (scene.structure, scene.objects_seen) = (Rng::with_seed(seed), 0);
        scene.images.clear();
        scene.size = scene.some_size();
        script(&mut scene);
        scene.graph.inspect(|&graph| scene.run(graph, false));
    }
    assert!(scene.backings.iter().all(Backing::is_intact), "memory outside an image was written");
}

pub fn number_from(variable: &str) -> Option<u64> {
    std::env::var(variable).ok().map(|text| text.parse().expect("a number"))
}

/// Compiling for a GPU is slow, so only the first seeds get there.
pub fn check_graph(seed: u64, script: &dyn Fn(&mut Scene)) {
    check_graph_with_gpu_cases(seed, 2, script);
}

pub fn check_graph_with_gpu_cases(seed: u64, gpu_cases: u64, script: &dyn Fn(&mut Scene)) {
    let (mut truth, mut rng) = (Truth::default(), Rng::with_seed(seed ^ 0x5eed));
    let mut plain = Tuning { group_size: 1, ..Tuning::default() };
    plain.machine.threads = 1;
    let mut case = Case(format!("SEED={seed}, node by node"));
    play(seed, script, plain, Mode::OneByOne, rng.fork(), &mut truth);
    for (name, level) in Tuning::levels() {
        let mut tuning = Tuning { strip_bytes: 1 << rng.u8(6..15), ..Tuning::default() };
        (tuning.machine.level, tuning.machine.threads, tuning.machine.grain) = (level, rng.usize(1..=5), 1);
        tuning.machine.cache_bytes *= rng.usize(..2);
        case.0 = format!("SEED={seed}, whole, {name}, {} threads", tuning.machine.threads);
        play(seed, script, tuning, Mode::OnCpu, rng.fork(), &mut truth);
    }
    if cfg!(feature = "gpu") && seed < number_from("GPU_CASES").unwrap_or(gpu_cases) {
        for (name, mode) in [("the GPU", Mode::OnGpu), ("both sides", Mode::Mixed)] {
            case.0 = format!("SEED={seed}, on {name}");
            play(seed, script, Tuning::default(), mode, rng.fork(), &mut truth);
        }
    }
}
