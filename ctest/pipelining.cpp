// Frames through queues: their results, their overlap, and what is refused.
#include <functional>
#include <thread>

#include <VX/vx_khr_bidirectional_parameters.h>
#include <VX/vx_khr_swap_move.h>

#include "queues.h"

namespace {

constexpr vx_uint32 WIDTH = 67, HEIGHT = 9;

vx_context context;
vx_kernel add_one, add_one_too;

using Pixels = std::vector<vx_uint8>;

Pixels &copy(vx_reference image, Pixels &pixels, vx_enum usage) {
    vx_rectangle_t all = {0, 0, WIDTH, HEIGHT};
    vx_imagepatch_addressing_t layout = {};
    layout.stride_x = 1, layout.stride_y = WIDTH;
    CHECK_OK(vxCopyImagePatch(vx_image(image), &all, 0, &layout, pixels.data(), usage, VX_MEMORY_TYPE_HOST));
    return pixels;
}

vx_reference with_noise(vx_reference image, unsigned seed) {
    Pixels pixels(WIDTH * HEIGHT);
    for (auto &pixel : pixels) pixel = vx_uint8((seed = seed * 1664525 + 1013904223) >> 24);
    copy(image, pixels, VX_WRITE_ONLY);
    return image;
}

Pixels pixels_of(vx_reference image) {
    Pixels pixels(WIDTH * HEIGHT);
    return copy(image, pixels, VX_READ_ONLY);
}

vx_image frame_of(vx_uint8 value) { return filled_image(context, WIDTH, HEIGHT, value); }

// Lets the other frames run ahead, if anything allows them to.
vx_status VX_CALLBACK dawdle(vx_node node, const vx_reference *parameters, vx_uint32 count) {
    std::this_thread::yield();
    return increment(node, parameters, count);
}

// Changes the node's output, which it finds through the node.
vx_action VX_CALLBACK brighten(vx_node node) {
    vx_parameter parameter = vxGetParameterByIndex(node, 1);
    vx_reference output;
    CHECK_OK(vxQueryParameter(parameter, VX_PARAMETER_REF, &output, sizeof output));
    const vx_reference both[] = {output, output};
    increment(node, both, 2);
    CHECK_OK(vxReleaseReference(&output));
    CHECK_OK(vxReleaseParameter(&parameter));
    return VX_ACTION_CONTINUE;
}

using Builder = std::function<void(vx_graph, vx_image input, vx_image output)>;

const Builder BUILDERS[] = {
    // Virtual data between user kernels, and a real image that all frames read.
    [](vx_graph graph, vx_image input, vx_image output) {
        vx_image a = open_image(graph), b = open_image(graph), c = open_image(graph);
        filter_node(graph, add_one, input, a);
        vxXorNode(graph, a, frame_of(0x55), b);
        filter_node(graph, add_one_too, b, c);
        vxXorNode(graph, a, c, output);
    },
    // A real image that all frames write.
    [](vx_graph graph, vx_image input, vx_image output) {
        vx_image shared = frame_of(0), after = open_image(graph);
        vxNotNode(graph, input, shared);
        filter_node(graph, add_one, shared, after);
        vxAddNode(graph, shared, after, VX_CONVERT_POLICY_WRAP, output);
    },
    // A loop through a delay.
    [](vx_graph graph, vx_image input, vx_image output) {
        vx_delay delay = vxCreateDelay(context, vx_reference(input), 3);
        auto slot = [&](int index) { return vx_image(vxGetReferenceFromDelay(delay, index)); };
        vx_image early = open_image(graph), sum = open_image(graph);
        filter_node(graph, add_one, input, early);
        vxAddNode(graph, early, slot(-2), VX_CONVERT_POLICY_WRAP, slot(0));
        vxXorNode(graph, slot(0), slot(-1), sum);
        filter_node(graph, add_one_too, sum, output);
        CHECK_OK(vxRegisterAutoAging(graph, delay));
    },
    // Virtual data that lasts from frame to frame.
    [](vx_graph graph, vx_image input, vx_image output) {
        vx_image mean = vxCreateVirtualImage(graph, WIDTH, HEIGHT, VX_DF_IMAGE_U8);
        vxAccumulateWeightedImageNodeX(graph, input, 0.25f, mean);
        filter_node(graph, add_one, mean, output);
    },
    // A region of virtual data, a move, and a callback.
    [](vx_graph graph, vx_image input, vx_image output) {
        vx_image whole = vxCreateVirtualImage(graph, WIDTH, HEIGHT, VX_DF_IMAGE_U8);
        vx_image moved = open_image(graph), inverse = open_image(graph);
        vx_rectangle_t all = {0, 0, WIDTH, HEIGHT};
        vxMoveNode(graph, vx_reference(input), vx_reference(moved));
        filter_node(graph, add_one, moved, whole);
        CHECK_OK(
            vxAssignNodeCallback(vxNotNode(graph, vxCreateImageFromROI(whole, &all), inverse), brighten));
        filter_node(graph, add_one_too, inverse, output);
    },
    // Built-in nodes alone.
    [](vx_graph graph, vx_image input, vx_image output) {
        vx_image smooth = open_image(graph);
        vxBox3x3Node(graph, input, smooth);
        vxEqualizeHistNode(graph, smooth, output);
    },
};

void each_frame_equals_its_own_synchronous_run(const Builder &build, vx_uint32 depth) {
    constexpr unsigned FRAMES = 120, BUFFERS = 5;
    Objects inputs = images(context, BUFFERS, WIDTH, HEIGHT),
            outputs = images(context, BUFFERS, WIDTH, HEIGHT);
    vx_graph plain = vxCreateGraph(context), queued = vxCreateGraph(context);
    vx_image input = frame_of(0), output = frame_of(0);
    build(plain, input, output);
    build(queued, first(inputs), first(outputs));
    CHECK_OK(configure(queued, {inputs, outputs}));
    CHECK_OK(set_number(queued, VX_GRAPH_PIPELINE_DEPTH, depth));
    CHECK_OK(vxVerifyGraph(queued));
    for (unsigned frame = 0; frame < FRAMES + BUFFERS; frame++) {
        vx_reference in = inputs[frame % BUFFERS], out = outputs[frame % BUFFERS];
        if (frame >= BUFFERS) {
            with_noise(vx_reference(input), frame - BUFFERS);
            CHECK_OK(vxProcessGraph(plain));
            CHECK(dequeue(queued, 0) == in && dequeue(queued, 1) == out);
            CHECK(pixels_of(out) == pixels_of(vx_reference(output)));
        }
        if (frame < FRAMES) {
            CHECK_OK(enqueue(queued, 1, out));
            CHECK_OK(enqueue(queued, 0, with_noise(in, frame)));
        }
    }
    CHECK_OK(vxWaitGraph(queued));
    CHECK_OK(vxReleaseGraph(&queued));
}

// The second kernel ends a frame only when the first has begun the next, and the test has its input back.
void frames_overlap_and_inputs_return_early() {
    static Counter begun, returned;
    vx_kernel early =
        add_filter(context, "test.early", [](vx_node node, const vx_reference *data, vx_uint32 count) {
            begun.add();
            return increment(node, data, count);
        });
    vx_kernel late =
        add_filter(context, "test.late", [](vx_node node, const vx_reference *data, vx_uint32 count) {
            begun.await(2);
            returned.await(2);
            return increment(node, data, count);
        });
    vx_graph graph = vxCreateGraph(context);
    Objects inputs = images(context, 2), outputs = images(context, 2);
    vx_image between = open_image(graph);
    filter_node(graph, early, first(inputs), between);
    filter_node(graph, late, between, first(outputs));
    CHECK_OK(configure(graph, {inputs, outputs}));
    CHECK_OK(vxVerifyGraph(graph));
    CHECK_ATTRIBUTE(vxQueryGraph, graph, VX_GRAPH_PIPELINE_DEPTH, vx_uint32, 2);
    CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 1, outputs.data(), 2));
    for (int frame : {0, 1}) CHECK_OK(enqueue(graph, 0, filled(inputs[frame], 10 * frame)));
    for (int frame : {0, 1}) CHECK(dequeue(graph, 0) == inputs[frame]);
    CHECK_ATTRIBUTE(vxQueryGraph, graph, VX_GRAPH_STATE, vx_enum, VX_GRAPH_STATE_RUNNING);

    vx_reference none;
    vx_uint32 count = 9;
    CHECK_OK(set_number(graph, VX_GRAPH_TIMEOUT, 1));
    CHECK_REFUSED(vxGraphParameterDequeueDoneRef(graph, 1, &none, 1, &count), VX_ERROR_TIMEOUT, "1 ms");
    CHECK_EQ(count, 0);
    CHECK_STATUS(vxWaitGraph(graph), VX_ERROR_TIMEOUT);
    CHECK_OK(set_number(graph, VX_GRAPH_TIMEOUT, VX_TIMEOUT_WAIT_FOREVER));

    returned.add(), returned.add();
    for (int frame : {0, 1}) CHECK_EQ(value_of(dequeue(graph, 1)), 10 * frame + 2);
}

void a_batch_runs_when_it_is_scheduled_and_an_edit_holds_for_the_next() {
    vx_graph graph = vxCreateGraph(context);
    Objects inputs = images(context, 3), outputs = images(context, 3);
    vx_node node = vxXorNode(graph, first(inputs), filled_image(context, 8, 8, 1), first(outputs));
    CHECK_OK(configure(graph, {inputs, outputs}, VX_GRAPH_SCHEDULE_MODE_QUEUE_MANUAL));
    CHECK_REFUSED(vxScheduleGraph(graph), VX_ERROR_NOT_SUFFICIENT, "no object");
    for (vx_uint8 mask : {1, 2}) {
        for (int frame = 0; frame < 3; frame++)
            CHECK_OK(enqueue(graph, 0, filled(inputs[frame], 16 * frame)));
        CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 1, outputs.data(), 3));
        CHECK_EQ(done_count(graph, 1), 0);
        CHECK_OK(vxScheduleGraph(graph));
        CHECK_OK(vxWaitGraph(graph));
        for (int frame = 0; frame < 3; frame++) {
            CHECK_EQ(value_of(dequeue(graph, 1)), value_of(dequeue(graph, 0)) + mask);
        }
        CHECK_OK(vxSetParameterByIndex(node, 1, vx_reference(filled_image(context, 8, 8, 2))));
    }
}

void a_failed_frame_is_reported_and_the_next_goes_on() {
    vx_kernel picky =
        add_filter(context, "test.picky", [](vx_node node, const vx_reference *data, vx_uint32 count) {
            return value_of(data[0]) == 1 ? vx_status(VX_ERROR_INVALID_VALUE) : increment(node, data, count);
        });
    vx_graph graph = vxCreateGraph(context);
    Objects inputs = images(context, 3), outputs = images(context, 3);
    vx_image between = open_image(graph);
    vx_node node = filter_node(graph, picky, first(inputs), between);
    filter_node(graph, add_one, between, first(outputs));
    CHECK_OK(configure(graph, {inputs, outputs}));
    CHECK_OK(vxRegisterGraphEvent(vx_reference(node), VX_EVENT_NODE_ERROR, 0, 7));
    CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 1, outputs.data(), 3));
    clear_log();
    for (int frame = 0; frame < 3; frame++) CHECK_OK(enqueue(graph, 0, filled(inputs[frame], frame)));
    CHECK_STATUS(vxWaitGraph(graph), VX_ERROR_INVALID_VALUE);
    CHECK_LOGGED("a frame of graph failed: node 0 (test.picky)");
    CHECK_OK(vxWaitGraph(graph));
    for (int value : {2, 0, 4}) CHECK_EQ(value_of(dequeue(graph, 1)), value);

    vx_event_t event;
    CHECK_OK(vxWaitGraphEvent(graph, &event, vx_true_e));
    CHECK(event.type == VX_EVENT_NODE_ERROR && event.app_value == 7 &&
          event.event_info.node_error.node == node);
    CHECK_EQ(event.event_info.node_error.status, VX_ERROR_INVALID_VALUE);
    CHECK_STATUS(vxWaitGraphEvent(graph, &event, vx_true_e), VX_FAILURE);
}

void only_objects_that_fit_enter_a_queue() {
    vx_graph graph = vxCreateGraph(context);
    Objects inputs = images(context, 1), outputs = images(context, 2), small = images(context, 1, 4, 4);
    vxNotNode(graph, first(inputs), first(outputs));
    CHECK_REFUSED(configure(graph, {inputs, small}), VX_ERROR_INVALID_PARAMETERS,
                  "no node has the first object");
    CHECK_REFUSED(configure(graph, {inputs, inputs}), VX_ERROR_INVALID_PARAMETERS, "of an earlier entry");
    CHECK_ATTRIBUTE(vxQueryGraph, graph, VX_GRAPH_NUMPARAMETERS, vx_uint32, 0);
    CHECK_OK(configure(graph, {inputs, {outputs[0], small[0]}}));
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_INVALID_DIMENSION,
                  "graph parameter 1: image: it is image 4x4");
    CHECK_OK(configure(graph, {inputs, {outputs[0]}}));
    CHECK_OK(vxVerifyGraph(graph));
    CHECK_REFUSED(configure(graph, {inputs}), VX_ERROR_NOT_SUPPORTED, "it is verified");
    CHECK_REFUSED(vxProcessGraph(graph), VX_ERROR_NOT_SUPPORTED, "it has queues");

    CHECK_STATUS(vxAddReferencesToGraphParameterList(graph, 1, 1, small.data()), VX_ERROR_INVALID_DIMENSION);
    CHECK_OK(vxAddReferencesToGraphParameterList(graph, 1, 1, &outputs[1]));
    vx_graph_parameter_config_t configs[2];
    CHECK_STATUS(vxGetGraphParameterConfig(graph, 1, configs), VX_ERROR_INVALID_PARAMETERS);
    CHECK_OK(vxGetGraphParameterConfig(graph, 2, configs));
    CHECK(configs[0].direction == VX_INPUT && configs[1].direction == VX_OUTPUT &&
          configs[1].refs_list_size == 2);
    Objects listed(2);
    CHECK_OK(vxGetGraphParameterRefsList(graph, 1, 2, listed.data()));
    CHECK(listed == outputs);
    CHECK_ATTRIBUTE(vxQueryReference, listed[1], VX_REFERENCE_COUNT, vx_uint32, 2);

    CHECK_STATUS(enqueue(graph, 0, small[0]), VX_ERROR_INVALID_DIMENSION);
    CHECK_REFUSED(enqueue(graph, 2, inputs[0]), VX_ERROR_INVALID_PARAMETERS, "has no queue");
    const vx_reference twice[] = {outputs[1], outputs[1]};
    CHECK_REFUSED(vxGraphParameterEnqueueReadyRef(graph, 1, twice, 2), VX_FAILURE, "already in a queue");
    CHECK_ATTRIBUTE(vxQueryReference, outputs[1], VX_REFERENCE_ENQUEUE_COUNT, vx_uint32, 0);
    CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 0, twice, 2));
    CHECK_ATTRIBUTE(vxQueryReference, outputs[1], VX_REFERENCE_ENQUEUE_COUNT, vx_uint32, 2);
    CHECK_OK(vxReleaseGraph(&graph));
    CHECK_ATTRIBUTE(vxQueryReference, outputs[1], VX_REFERENCE_ENQUEUE_COUNT, vx_uint32, 0);
}

void what_cannot_follow_a_queue_is_refused() {
    vx_graph graph = vxCreateGraph(context);
    Objects inputs = images(context, 2);
    vx_rectangle_t corner = {0, 0, 4, 4};
    vxNotNode(graph, first(inputs), filled_image(context, 8, 8, 0));
    vxNotNode(graph, vxCreateImageFromROI(first(inputs), &corner), filled_image(context, 4, 4, 0));
    CHECK_OK(configure(graph, {inputs}));
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_NOT_SUPPORTED,
                  "is a part of an object that a queue replaces");
}

void a_kernel_describes_its_parameters() {
    vx_kernel_parameter_config_t configs[2];
    CHECK_OK(vxGetKernelParameterConfig(vxGetKernelByEnum(context, VX_KERNEL_MOVE), 2, configs));
    CHECK(configs[0].direction == VX_BIDIRECTIONAL && configs[1].direction == VX_OUTPUT &&
          configs[1].index == 1);
    CHECK(configs[1].type == VX_TYPE_REFERENCE && configs[1].state == VX_PARAMETER_STATE_REQUIRED);
}

} // namespace

int main() {
    context = vxCreateContext();
    capture_log(context);
    add_one = add_filter(context, "test.add_one", dawdle);
    add_one_too = add_filter(context, "test.add_one_too", dawdle);
    for (const Builder &build : BUILDERS) {
        for (vx_uint32 depth : {0, 1, 4}) each_frame_equals_its_own_synchronous_run(build, depth);
    }
    frames_overlap_and_inputs_return_early();
    a_batch_runs_when_it_is_scheduled_and_an_edit_holds_for_the_next();
    a_failed_frame_is_reported_and_the_next_goes_on();
    only_objects_that_fit_enter_a_queue();
    what_cannot_follow_a_queue_is_refused();
    a_kernel_describes_its_parameters();
    CHECK_OK(vxReleaseContext(&context));
}
