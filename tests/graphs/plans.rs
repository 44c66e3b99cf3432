//! What the compiler makes of graphs, as their printed plans show.

use openvx::abi::inspect;

use crate::harness::*;

pub struct Sketch {
    pub session: Session,
    pub graph: vx_graph,
}

impl Sketch {
    pub fn new() -> Self {
        let session = Session::new();
        Self { graph: made(vxCreateGraph(session.context)), session }
    }

    fn open(&self) -> vx_image {
        made(vxCreateVirtualImage(self.graph, 0, 0, Virt.code()))
    }

    /// `count` nodes from a 4K input to an output, with virtual images between them.
    pub fn chain(
        &self,
        count: usize,
        node: extern "C" fn(vx_graph, vx_image, vx_image) -> vx_node,
    ) -> Vec<vx_node> {
        let ends = [(); 2].map(|()| self.session.image(3840, 2160, U8));
        let images: Vec<_> =
            [ends[0]].into_iter().chain((1..count).map(|_| self.open())).chain([ends[1]]).collect();
        images.windows(2).map(|pair| made(node(self.graph, pair[0], pair[1]))).collect()
    }

    pub fn plan(&self) -> String {
        ok(vxVerifyGraph(self.graph));
        inspect::plan(self.graph).unwrap()
    }

    /// A figure from the plan's first line.
    pub fn figure(&self, name: &str) -> usize {
        let plan = self.plan();
        plan.split(name).nth(1).unwrap().split([',', '\n']).next().unwrap().trim().parse().unwrap()
    }
}

#[test]
fn a_chain_of_windows_is_one_step_with_no_whole_intermediate() {
    let sketch = Sketch::new();
    sketch.chain(4, vxGaussian3x3Node);
    assert_eq!((sketch.figure("steps"), sketch.figure("buffers")), (1, 0));
}

#[test]
fn forty_virtual_images_in_a_row_share_a_few_buffers() {
    for node in [vxMedian3x3Node, vxEqualizeHistNode] {
        let sketch = Sketch::new();
        sketch.chain(41, node);
        assert!(sketch.figure("buffer bytes") <= 3 * 3840 * 2160, "{}", sketch.plan());
    }
}

#[test]
fn results_that_nobody_reads_are_not_computed() {
    let sketch = Sketch::new();
    sketch.chain(1, vxErode3x3Node);
    made(vxBox3x3Node(sketch.graph, sketch.session.image(64, 64, U8), sketch.open()));
    assert!(!sketch.plan().contains("Box3x3"), "{}", sketch.plan());
}

#[test]
fn a_reduction_fuses_behind_its_producer() {
    let sketch = Sketch::new();
    let (blurred, mean) = (sketch.open(), new_scalar(sketch.session.context, VX_TYPE_FLOAT32, 0f32));
    made(vxBox3x3Node(sketch.graph, sketch.session.image(640, 480, U8), blurred));
    made(vxMeanStdDevNode(sketch.graph, blurred, mean, std::ptr::null_mut()));
    assert_eq!((sketch.figure("steps"), sketch.plan().contains("in a ring")), (1, true));
}

#[test]
fn a_callback_ends_a_fused_group() {
    extern "C" fn carry_on(_: vx_node) -> vx_action {
        VX_ACTION_CONTINUE.raw()
    }
    let sketch = Sketch::new();
    ok(vxAssignNodeCallback(sketch.chain(4, vxBox3x3Node)[1], Some(carry_on)));
    assert_eq!(sketch.figure("steps"), 3);
}
