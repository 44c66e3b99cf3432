//! What only the GPU path has: its plans, the coherence of the two copies of an object, and the driver's errors.

use std::ptr::null_mut;

use openvx::abi::inspect::{self, Target};
use openvx::abi::vxu::*;
use openvx::gpu::{Gpu, Language};

use crate::harness::*;
use crate::plans::Sketch;

const SIZE: (u32, u32) = (333, 211);

fn on_gpu() -> Sketch {
    let sketch = Sketch::new();
    inspect::aim(sketch.session.context, Target::Gpu).unwrap();
    sketch
}

fn noise(seed: u64) -> Picture {
    let mut rng = fastrand::Rng::with_seed(seed);
    Picture::of_pixels(SIZE.0, SIZE.1, U8, |_, _| rng.i64(..))
}

fn inverted(picture: &Picture) -> Picture {
    Picture::pointwise([picture], U8, |[pixel]| 255 - pixel)
}

#[track_caller]
fn assert_holds(image: vx_image, expected: &Picture) {
    assert!(expected.download_like(image).planes == expected.planes);
}

/// A graph that inverts an image on this target.
fn inverter(session: &Session, target: &std::ffi::CStr, from: vx_image, to: vx_image) -> vx_graph {
    let graph = made(vxCreateGraph(session.context));
    ok(unsafe { vxSetNodeTarget(made(vxNotNode(graph, from, to)), VX_TARGET_STRING.raw(), target.as_ptr()) });
    graph
}

#[test]
fn a_chain_of_windows_is_one_kernel_with_no_buffer() {
    let sketch = on_gpu();
    sketch.chain(3, vxGaussian3x3Node);
    assert_eq!([sketch.figure("steps"), sketch.figure("buffers"), sketch.figure("GPU: buffers")], [1, 0, 0]);
}

#[test]
fn virtual_images_share_a_few_buffers_and_have_no_host_copy() {
    let sketch = on_gpu();
    sketch.chain(41, vxErode3x3Node);
    assert!(sketch.figure("buffers") == 0 && sketch.figure("GPU: buffers") <= 3, "{}", sketch.plan());
}

#[test]
fn scaling_reads_the_source_of_a_copy_that_was_removed() {
    for method in vx_interpolation_type_e::ALL {
        let Sketch { session, graph } = on_gpu();
        let (input, picture) = (session.image(SIZE.0, SIZE.1, U8), noise(1));
        let copy = made(vxCreateVirtualImage(graph, SIZE.0, SIZE.1, U8.code()));
        picture.upload(input);
        made(vxCopyNode(graph, input.cast(), copy.cast()));
        let [direct, copied] = [input, copy].map(|source| {
            let output = session.image(30, 20, U8);
            made(vxScaleImageNode(graph, source, output, method.raw()));
            output
        });
        ok(vxProcessGraph(graph));
        assert_holds(copied, &Picture::of_pixels(30, 20, U8, |_, _| 0).download_like(direct));
    }
}

#[test]
fn every_reader_sees_the_last_write_whichever_side_made_it() {
    let session = Session::new();
    let [a, b] = [(); 2].map(|()| session.image(SIZE.0, SIZE.1, U8));
    let graphs = [c"cpu", c"gpu"]
        .map(|target| [(a, b), (b, a)].map(|(from, to)| inverter(&session, target, from, to)));
    let (mut rng, mut held) = (fastrand::Rng::with_seed(1), [noise(0), noise(1)]);
    held[0].upload(a);
    held[1].upload(b);
    for turn in 0..200 {
        let own = rng.usize(..2);
        match rng.u8(..6) {
            0 => assert_holds([a, b][own], &held[own]),
            1 => {
                held[own] = noise(turn);
                held[own].upload([a, b][own]);
            }
            _ => {
                ok(vxProcessGraph(graphs[rng.usize(..2)][own]));
                held[1 - own] = inverted(&held[own]);
            }
        }
    }
}

#[test]
fn the_two_sides_can_write_neighbouring_regions_at_once() {
    let session = Session::new();
    let [input, output] = [(); 2].map(|()| session.image(SIZE.0, SIZE.1, U8));
    let graphs = [(c"cpu", 0, 101), (c"gpu", 101, SIZE.0)].map(|(target, start_x, end_x)| {
        let region = vx_rectangle_t { start_x, start_y: 0, end_x, end_y: SIZE.1 };
        let [from, to] = [input, output].map(|image| made(unsafe { vxCreateImageFromROI(image, &region) }));
        inverter(&session, target, from, to)
    });
    for frame in 0..60 {
        let picture = noise(frame);
        picture.upload(input);
        graphs.iter().cycle().skip(frame as usize).take(2).for_each(|&graph| ok(vxScheduleGraph(graph)));
        graphs.iter().for_each(|&graph| ok(vxWaitGraph(graph)));
        assert_holds(output, &inverted(&picture));
    }
}

#[test]
fn a_map_that_stays_open_keeps_its_address_and_stays_current() {
    let session = Session::new();
    let images = [(); 2].map(|()| session.image(SIZE.0, SIZE.1, U8));
    let graph = inverter(&session, c"gpu", images[0], images[1]);
    let [input, output] = images.map(|image| {
        let (mut id, mut layout, mut base) = (0, Default::default(), null_mut());
        let (whole, usage) = (vx_rectangle_t::of_size(SIZE.0, SIZE.1), VX_READ_AND_WRITE.raw());
        ok(unsafe { vxMapImagePatch(image, &whole, 0, &mut id, &mut layout, &mut base, usage, HOST, 0) });
        base.cast::<u8>()
    });
    for value in 0..5 {
        unsafe { input.write_volatile(value) };
        ok(vxProcessGraph(graph));
        assert_eq!(unsafe { output.read_volatile() }, !value);
    }
}

#[test]
fn a_channel_of_the_callers_memory_is_read_afresh_at_each_run() {
    let (session, (width, height)) = (Session::new(), (64, 6));
    let mut planes = [(); 3].map(|()| vec![0u8; width * height]);
    let layout =
        vx_imagepatch_addressing_t { dim_x: 64, dim_y: 6, stride_x: 1, stride_y: 64, ..Default::default() };
    let bases = planes.each_mut().map(|plane| plane.as_mut_ptr().cast());
    let image = made(unsafe {
        vxCreateImageFromHandle(session.context, Yuv4.code(), [layout; 3].as_ptr(), bases.as_ptr(), HOST)
    });
    let [u, v] =
        [VX_CHANNEL_U, VX_CHANNEL_V].map(|channel| made(vxCreateImageFromChannel(image, channel.raw())));
    let graph = inverter(&session, c"gpu", u, v);
    for value in [1, 2, 3] {
        unsafe { bases[1].write_bytes(value, width * height) };
        ok(vxProcessGraph(graph));
        assert!(planes[2].iter().all(|&pixel| pixel == !value));
    }
}

#[test]
fn tables_of_coordinates_are_selected_and_copied_there_too() {
    let sketch = on_gpu();
    let (context, whole) =
        (sketch.session.context, vx_rectangle_t { start_x: 0, start_y: 0, end_x: 37, end_y: 3 });
    let [on_true, on_false, chosen, copied] = [(); 4].map(|()| made(vxCreateRemap(context, 9, 9, 37, 3)));
    let transfer = |table, places: &mut [f32], usage: vx_accessor_e| {
        let (kind, host) = (VX_TYPE_COORDINATES2DF.raw(), VX_MEMORY_TYPE_HOST.raw());
        ok(unsafe {
            vxCopyRemapPatch(table, &whole, 37 * 8, places.as_mut_ptr().cast(), kind, usage.raw(), host)
        });
    };
    let places = |step: f32| (0..37 * 3 * 2).map(|index| index as f32 * step).collect::<Vec<_>>();
    transfer(on_true, &mut places(1.0), VX_WRITE_ONLY);
    transfer(on_false, &mut places(0.5), VX_WRITE_ONLY);
    let condition = new_scalar(context, VX_TYPE_BOOL, 0);
    made(vxSelectNode(sketch.graph, condition, on_true.cast(), on_false.cast(), chosen.cast()));
    made(vxCopyNode(sketch.graph, chosen.cast(), copied.cast()));
    assert_eq!(sketch.plan().matches("GPU kernel").count(), sketch.figure("steps"));
    for (truth, step) in [(1, 1.0), (0, 0.5)] {
        write_scalar(condition, truth);
        ok(vxProcessGraph(sketch.graph));
        let mut result = places(0.0);
        transfer(copied, &mut result, VX_READ_ONLY);
        assert_eq!(result, places(step));
    }
}

#[test]
fn immediate_calls_work_in_place() {
    let session = Session::new();
    ok(unsafe { vxSetImmediateModeTarget(session.context, VX_TARGET_STRING.raw(), c"GPU".as_ptr()) });
    let (image, picture) = (session.image(SIZE.0, SIZE.1, U8), noise(0));
    picture.upload(image);
    ok(vxuNot(session.context, image, image));
    ok(vxuDilate3x3(session.context, image, image));
    let most =
        |at: &dyn Fn(i32, i32) -> i64| (0..9).map(|index| at(index % 3 - 1, index / 3 - 1)).max().unwrap();
    assert_holds(image, &inverted(&picture).windowed((1, 1), Border::Replicate, U8, most));
}

#[test]
fn a_run_that_is_abandoned_adds_nothing_to_the_counts_of_the_next() {
    thread_local!(static ACTION: std::cell::Cell<vx_action_e> = const { std::cell::Cell::new(VX_ACTION_CONTINUE) });
    extern "C" fn decide(_: vx_node) -> vx_action {
        ACTION.get().raw()
    }
    // In one of the orders, the callback comes between the two launches of the histogram.
    for counts_first in [true, false] {
        let Sketch { session, graph } = on_gpu();
        let [input, output] = [(); 2].map(|()| session.image(SIZE.0, SIZE.1, U8));
        let distribution = made(vxCreateDistribution(session.context, 1, 0, 256));
        noise(0).upload(input);
        for counts in [counts_first, !counts_first] {
            match counts {
                true => _ = made(vxHistogramNode(graph, input, distribution)),
                false => ok(vxAssignNodeCallback(made(vxNotNode(graph, input, output)), Some(decide))),
            }
        }
        ACTION.set(VX_ACTION_ABANDON);
        assert_eq!(vxProcessGraph(graph), VX_ERROR_GRAPH_ABANDONED.raw());
        ACTION.set(VX_ACTION_CONTINUE);
        ok(vxProcessGraph(graph));
        let mut count = 0u32;
        ok(unsafe { vxCopyDistribution(distribution, (&raw mut count).cast(), READ, HOST) });
        assert_eq!(count, SIZE.0 * SIZE.1);
    }
}

#[test]
fn the_devices_clock_times_the_nodes_when_the_application_asks() {
    let sketch = on_gpu();
    ok(vxDirective(sketch.session.context.cast(), VX_DIRECTIVE_ENABLE_PERFORMANCE.raw()));
    let nodes = sketch.chain(2, vxEqualizeHistNode);
    (0..3).for_each(|_| ok(vxProcessGraph(sketch.graph)));
    let mut whole = vx_perf_t::default();
    ok(unsafe {
        vxQueryGraph(sketch.graph, VX_GRAPH_PERFORMANCE.raw(), (&raw mut whole).cast(), size_of_val(&whole))
    });
    for node in nodes {
        let mut own = vx_perf_t::default();
        ok(unsafe { vxQueryNode(node, VX_NODE_PERFORMANCE.raw(), (&raw mut own).cast(), size_of_val(&own)) });
        assert!(own.num == 3 && own.min > 1 && own.sum < whole.sum, "{own:?} in {whole:?}");
    }
}

#[test]
fn the_drivers_errors_are_named_and_leave_the_device_usable() {
    let gpu = Gpu::get().unwrap();
    let error = gpu.allocate(1 << 50).err().unwrap();
    assert!(
        error.status == VX_ERROR_NO_MEMORY.raw() && error.to_string().contains("bytes of device memory"),
        "{error}"
    );
    let error = gpu.program("KERNEL(1, 1) run(int a) { a = undeclared; }").err().unwrap();
    assert!(
        error.to_string().contains(" failed with ") && error.to_string().contains("undeclared"),
        "{error}"
    );
    let sketch = on_gpu();
    sketch.chain(1, vxNotNode);
    ok(vxProcessGraph(sketch.graph));
}

#[test]
fn images_wrap_hip_memory_at_any_alignment_or_say_why_not() {
    const HIP: vx_enum = 0xE003;
    let (session, gpu) = (Session::new(), Gpu::get().unwrap());
    let memories = [(); 3].map(|()| gpu.allocate(1 << 20).unwrap());
    let address = |index: usize, offset: usize| {
        std::ptr::with_exposed_provenance_mut(memories[index].handle().0 + offset)
    };
    for (offset, stride_y) in [(0, 336), (5, 333), (32, 512)] {
        let layout = vx_imagepatch_addressing_t {
            dim_x: SIZE.0,
            dim_y: SIZE.1,
            stride_x: 1,
            stride_y,
            ..Default::default()
        };
        let wrap = |index| unsafe {
            vxCreateImageFromHandle(session.context, U8.code(), &layout, &address(index, offset), HIP)
        };
        if gpu.info().language != Language::Hip {
            assert_eq!(vxGetStatus(wrap(0).cast()), VX_ERROR_NOT_SUPPORTED.raw());
            return assert!(take_log().contains("but the device is"));
        }
        // The memory is filled and read through other objects than those of the graphs.
        let [input, output] = [0, 1].map(|index| made(wrap(index)));
        for (seed, target) in (0..).zip([c"any", c"cpu", c"gpu"]) {
            let (graph, own) = (inverter(&session, target, input, output), 1 + seed as usize % 2);
            ok(unsafe { vxSwapImageHandle(output, &address(own, offset), null_mut(), 1) });
            noise(seed).upload(made(wrap(0)));
            ok(vxProcessGraph(graph));
            assert_holds(made(wrap(own)), &inverted(&noise(seed)));
            assert_eq!(inspect::plan(graph).unwrap().contains("GPU kernel"), target != c"cpu");
        }
    }
}
