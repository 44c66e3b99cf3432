//! Repeated calls and frames leave nothing behind. This counts the allocations of a whole process, so it has its own.
#![allow(
    clippy::undocumented_unsafe_blocks,
    reason = "every block is a call into the C interface or the allocator"
)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use openvx::abi::api::*;
use openvx::abi::inspect::{Target, aim};
use openvx::abi::khr::pipelining::*;
use openvx::abi::nodes::*;
use openvx::abi::vxu::*;
use openvx::types::Format;
use openvx::types::c::*;

struct Counting(AtomicUsize);

unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        self.0.fetch_add(layout.size(), Relaxed);
        ALLOCATIONS.fetch_add(1, Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        self.0.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static LIVE_BYTES: Counting = Counting(AtomicUsize::new(0));
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static TURN: parking_lot::Mutex<()> = parking_lot::Mutex::new(());

#[test]
fn ten_thousand_harris_calls_keep_memory_and_references_flat() {
    let _turn = TURN.lock();
    let (mut context, mut rng) = (vxCreateContext(), fastrand::Rng::with_seed(1));
    let mut pixels: Vec<_> = (0..48 * 32).map(|_| rng.u8(..)).collect();
    let addressing =
        vx_imagepatch_addressing_t { dim_x: 48, dim_y: 32, stride_x: 1, stride_y: 48, ..Default::default() };
    let (planes, host) = ([pixels.as_mut_ptr().cast()], VX_MEMORY_TYPE_HOST.raw());
    let image =
        unsafe { vxCreateImageFromHandle(context, Format::U8.code(), &addressing, planes.as_ptr(), host) };
    let [threshold, distance, k] = [1e-6f32, 5.0, 0.04]
        .map(|value| unsafe { vxCreateScalar(context, VX_TYPE_FLOAT32.raw(), (&raw const value).cast()) });
    let corners = vxCreateArray(context, VX_TYPE_KEYPOINT.raw(), 100);
    let after = |calls: usize| {
        for _ in 0..calls {
            assert_eq!(
                vxuHarrisCorners(context, image, threshold, distance, k, 3, 3, corners, std::ptr::null_mut()),
                0
            );
        }
        let (mut references, mut found) = (0u32, 0usize);
        unsafe {
            vxQueryContext(context, VX_CONTEXT_REFERENCES.raw(), (&raw mut references).cast(), 4);
            vxQueryArray(corners, VX_ARRAY_NUMITEMS.raw(), (&raw mut found).cast(), 8);
        }
        assert!(references > 0 && found > 0);
        (references, LIVE_BYTES.0.load(Relaxed))
    };
    let marks = [10, 5_000, 5_000].map(after);
    // The test runner allocates now and then, as when it starts the other test. A leak would show in both halves.
    let is_flat = marks.windows(2).any(|pair| pair[1].1 < pair[0].1 + 2_500);
    assert!(is_flat && marks[2].0 == marks[0].0, "references and bytes were {marks:?}");
    assert_eq!(unsafe { vxReleaseContext(&mut context) }, 0);
}

#[test]
fn scheduled_runs_and_queued_frames_allocate_nothing() {
    const ROUNDS: usize = 2_000;
    let (_turn, mut context) = (TURN.lock(), vxCreateContext());
    aim(context, Target::Cpu).unwrap();
    let images =
        || [(); 3].map(|()| vxCreateImage(context, 32, 8, Format::U8.code()).cast::<_vx_reference>());
    let (mut inputs, mut outputs) = (images(), images());
    let [plain, queued] = [(); 2].map(|()| vxCreateGraph(context));
    for graph in [plain, queued] {
        let between = vxCreateVirtualImage(graph, 0, 0, Format::Virt.code());
        extern "C" fn go_on(_: vx_node) -> vx_action {
            VX_ACTION_CONTINUE.raw()
        }
        vxAssignNodeCallback(vxNotNode(graph, inputs[0].cast(), between), Some(go_on));
        vxBox3x3Node(graph, between, outputs[0].cast());
    }
    let queues =
        [(0, &mut inputs), (1, &mut outputs)].map(|(index, list)| vx_graph_parameter_queue_params_t {
            graph_parameter_index: index,
            refs_list_size: 3,
            refs_list: list.as_mut_ptr(),
        });
    let mode = VX_GRAPH_SCHEDULE_MODE_QUEUE_AUTO.raw();
    assert_eq!(unsafe { vxSetGraphScheduleConfig(queued, mode, 2, queues.as_ptr()) }, 0);
    let mut allocations_after = |rounds| {
        for _ in 0..rounds {
            assert_eq!([vxScheduleGraph(plain), vxWaitGraph(plain)], [0; 2]);
            assert_eq!(unsafe { vxGraphParameterEnqueueReadyRef(queued, 0, inputs.as_ptr(), 3) }, 0);
            assert_eq!(unsafe { vxGraphParameterEnqueueReadyRef(queued, 1, outputs.as_ptr(), 3) }, 0);
            for (index, list) in [(0, &mut inputs), (1, &mut outputs)] {
                for image in list {
                    assert_eq!(unsafe { vxGraphParameterDequeueDoneRef(queued, index, image, 1, &mut 0) }, 0);
                }
            }
        }
        ALLOCATIONS.load(Relaxed)
    };
    let (warm, late) = (allocations_after(10), allocations_after(ROUNDS));
    // A thread may start late.
    assert!(late - warm < 100, "{ROUNDS} rounds made {} allocations", late - warm);
    assert_eq!(unsafe { vxReleaseContext(&mut context) }, 0);
}
