// Graphs that run by themselves, kernels that keep buffers, events and timeouts.
#include <algorithm>
#include <atomic>
#include <deque>
#include <string>

#include "queues.h"

namespace {

vx_context context;

/* A source of frames that count up, an inverter and a sink. */
struct Stream {
    vx_graph graph = vxCreateGraph(context);
    vx_node source, sink;

    static vx_kernel kernel(vx_kernel_f run, vx_enum direction, vx_uint32 depth) {
        vx_enum id;
        CHECK_OK(vxAllocateUserKernelId(context, &id));
        vx_kernel made = vxAddUserKernel(context, std::to_string(id).c_str(), id, run, 1, NULL, NULL, NULL);
        vx_enum side = direction == VX_INPUT ? VX_KERNEL_PIPEUP_INPUT_DEPTH : VX_KERNEL_PIPEUP_OUTPUT_DEPTH;
        CHECK_OK(vxSetKernelAttribute(made, side, &depth, sizeof depth));
        CHECK_ATTRIBUTE(vxQueryKernel, made, side, vx_uint32, depth);
        CHECK_OK(vxAddParameterToKernel(made, 0, direction, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
        CHECK_OK(vxFinalizeKernel(made));
        return made;
    }

    Stream(vx_kernel_f produce, vx_kernel_f consume, vx_uint32 depth = 1) {
        vx_image raw = vxCreateVirtualImage(graph, 8, 8, VX_DF_IMAGE_U8), inverse = open_image(graph);
        source = vxCreateGenericNode(graph, kernel(produce, VX_OUTPUT, depth));
        sink = vxCreateGenericNode(graph, kernel(consume, VX_INPUT, depth));
        CHECK_OK(vxSetParameterByIndex(source, 0, vx_reference(raw)));
        CHECK_OK(vxSetParameterByIndex(sink, 0, vx_reference(inverse)));
        vxNotNode(graph, raw, inverse);
    }

    void start(vx_node trigger) {
        CHECK_OK(vxEnableGraphStreaming(graph, trigger));
        CHECK_OK(vxVerifyGraph(graph));
        CHECK_OK(vxStartGraphStreaming(graph));
    }
};

std::atomic<int> produced, consumed;

vx_status VX_CALLBACK count_up(vx_node, const vx_reference *data, vx_uint32) {
    filled(data[0], 255 - produced++ % 256);
    return VX_SUCCESS;
}

vx_status VX_CALLBACK expect_next(vx_node, const vx_reference *data, vx_uint32) {
    CHECK_EQ(value_of(data[0]), consumed++ % 256);
    return VX_SUCCESS;
}

void await_completions(vx_graph graph, int count) {
    vx_event_t event;
    for (vx_uint64 last = 0; count--; last = event.timestamp) {
        CHECK_OK(vxWaitGraphEvent(graph, &event, vx_false_e));
        CHECK(event.type == VX_EVENT_GRAPH_COMPLETED && event.event_info.graph_completed.graph == graph);
        CHECK(event.timestamp >= last);
    }
}

void a_stream_loses_no_frame_and_can_start_again() {
    produced = consumed = 0;
    Stream stream(count_up, expect_next);
    CHECK_OK(vxRegisterGraphEvent(vx_reference(stream.graph), VX_EVENT_GRAPH_COMPLETED, 0, 0));
    CHECK_STATUS(vxStopGraphStreaming(stream.graph), VX_FAILURE);
    stream.start(NULL);
    CHECK_REFUSED(vxScheduleGraph(stream.graph), VX_ERROR_GRAPH_SCHEDULED, "it is streaming");
    await_completions(stream.graph, 150);
    CHECK_OK(vxWaitGraph(stream.graph));
    CHECK_OK(vxVerifyGraph(stream.graph));
    CHECK_OK(vxStopGraphStreaming(stream.graph));
    CHECK_EQ(consumed, produced);

    int before = produced;
    CHECK_OK(vxStartGraphStreaming(stream.graph));
    await_completions(stream.graph, before + 150);
    CHECK_OK(vxReleaseGraph(&stream.graph));
    CHECK(consumed == produced && produced >= before + 150);
}

void a_trigger_holds_the_next_frame_back_and_a_failure_ends_the_stream() {
    produced = consumed = 0;
    Stream stream(
        [](vx_node node, const vx_reference *data, vx_uint32 count) {
            CHECK_EQ(consumed, produced);
            return produced == 100 ? vx_status(VX_ERROR_NO_RESOURCES) : count_up(node, data, count);
        },
        expect_next);
    CHECK_OK(vxRegisterEvent(vx_reference(stream.source), VX_EVENT_NODE_ERROR, 0, 0));
    stream.start(stream.sink);
    vx_event_t event;
    CHECK_OK(vxWaitEvent(context, &event, vx_false_e));
    CHECK_STATUS(vxStopGraphStreaming(stream.graph), VX_ERROR_NO_RESOURCES);
    CHECK_EQ(consumed, 100);
    CHECK_ATTRIBUTE(vxQueryGraph, stream.graph, VX_GRAPH_STATE, vx_enum, VX_GRAPH_STATE_ABANDONED);
    while (vxWaitEvent(context, &event, vx_true_e) == VX_SUCCESS) CHECK_EQ(event.type, VX_EVENT_NODE_ERROR);
}

void a_node_can_stop_its_stream_but_not_wait_for_it() {
    static vx_graph graph;
    static Counter stopped;
    produced = 0;
    Stream stream(count_up, [](vx_node, const vx_reference *, vx_uint32) {
        CHECK_STATUS(vxVerifyGraph(graph), VX_ERROR_GRAPH_SCHEDULED);
        CHECK_OK(vxStopGraphStreaming(graph));
        CHECK_STATUS(vxWaitGraph(graph), VX_ERROR_GRAPH_SCHEDULED);
        stopped.add();
        return vx_status(VX_SUCCESS);
    });
    graph = stream.graph;
    stream.start(NULL);
    stopped.await(1);
    CHECK_OK(vxStopGraphStreaming(graph));
}

bool is_piping_up(vx_node node) {
    vx_enum state;
    CHECK_OK(vxQueryNode(node, VX_NODE_STATE, &state, sizeof state));
    return state == VX_NODE_STATE_PIPEUP;
}

void kernels_get_the_buffers_that_they_keep() {
    static Objects primed;
    static std::deque<vx_reference> shown;
    produced = consumed = 0;
    Stream stream(
        [](vx_node node, const vx_reference *data, vx_uint32 count) {
            CHECK(std::count(primed.begin(), primed.end(), data[0]) == 0);
            CHECK_EQ(is_piping_up(node), primed.size() < 2);
            if (!is_piping_up(node)) return count_up(node, data, count);
            primed.push_back(data[0]);
            return vx_status(VX_SUCCESS);
        },
        [](vx_node node, const vx_reference *data, vx_uint32 count) {
            CHECK_EQ(is_piping_up(node), consumed < 2);
            int frame = consumed - int(shown.size());
            for (vx_reference kept : shown) CHECK_EQ(value_of(kept), frame++ % 256);
            shown.push_back(data[0]);
            if (shown.size() > 2) shown.pop_front();
            return expect_next(node, data, count);
        },
        3);
    CHECK_OK(vxRegisterGraphEvent(vx_reference(stream.graph), VX_EVENT_GRAPH_COMPLETED, 0, 0));
    stream.start(stream.source);
    await_completions(stream.graph, 100);
    CHECK_OK(vxStopGraphStreaming(stream.graph));
}

void a_kept_input_is_dequeued_later() {
    vx_graph graph = vxCreateGraph(context);
    Objects inputs = images(context, 3);
    vx_kernel_f ignore = [](vx_node, const vx_reference *, vx_uint32) { return vx_status(VX_SUCCESS); };
    CHECK_OK(
        vxSetParameterByIndex(vxCreateGenericNode(graph, Stream::kernel(ignore, VX_INPUT, 2)), 0, inputs[0]));
    CHECK_OK(configure(graph, {inputs}));
    CHECK_OK(vxRegisterGraphEvent(vx_reference(graph), VX_EVENT_GRAPH_COMPLETED, 0, 0));
    CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 0, inputs.data(), 3));
    await_completions(graph, 3);
    CHECK_EQ(done_count(graph, 0), 2);
    CHECK_OK(vxWaitGraph(graph));
    CHECK_EQ(done_count(graph, 0), 3);
}

void a_plain_run_has_events_and_a_timeout_too() {
    static Counter allowed;
    produced = 0;
    Stream stream(count_up, [](vx_node, const vx_reference *, vx_uint32) {
        allowed.await(1);
        return vx_status(VX_SUCCESS);
    });
    vx_graph graph = stream.graph;
    CHECK_STATUS(vxRegisterEvent(vx_reference(graph), VX_EVENT_NODE_ERROR, 0, 0), VX_ERROR_NOT_SUPPORTED);
    CHECK_STATUS(vxRegisterEvent(vx_reference(graph), VX_EVENT_GRAPH_PARAMETER_CONSUMED, 0, 0),
                 VX_ERROR_INVALID_PARAMETERS);
    for (vx_uint32 value : {1, 2})
        CHECK_OK(vxRegisterEvent(vx_reference(stream.sink), VX_EVENT_NODE_COMPLETED, 0, value));
    CHECK_OK(vxRegisterGraphEvent(vx_reference(graph), VX_EVENT_GRAPH_COMPLETED, 0, 3));
    CHECK_OK(vxDisableGraphEvents(graph));
    vx_uint32 limit = 1;
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_EVENT_TIMEOUT, &limit, sizeof limit));
    for (vx_enum timeout : {VX_GRAPH_TIMEOUT, VX_GRAPH_EVENT_TIMEOUT})
        CHECK_OK(set_number(graph, timeout, limit));

    vx_event_t event;
    CHECK_STATUS(vxProcessGraph(graph), VX_ERROR_TIMEOUT);
    CHECK_STATUS(vxWaitEvent(context, &event, vx_false_e), VX_ERROR_TIMEOUT);
    allowed.add();
    CHECK_OK(set_number(graph, VX_GRAPH_TIMEOUT, VX_TIMEOUT_WAIT_FOREVER));
    CHECK_OK(vxWaitGraph(graph));
    CHECK_OK(vxWaitEvent(context, &event, vx_false_e));
    CHECK(event.app_value == 2 && event.event_info.node_completed.node == stream.sink);
    CHECK_STATUS(vxWaitGraphEvent(graph, &event, vx_false_e), VX_ERROR_TIMEOUT);

    CHECK_STATUS(vxSendUserGraphEvent(graph, 4, &limit), VX_FAILURE);
    CHECK_OK(vxEnableGraphEvents(graph));
    CHECK_OK(vxSendUserGraphEvent(graph, 5, &limit));
    CHECK_OK(vxWaitGraphEvent(graph, &event, vx_false_e));
    CHECK(event.app_value == 5 && event.event_info.user_event.user_event_parameter == &limit);
    CHECK_STATUS(vxWaitEvent(context, &event, vx_true_e), VX_FAILURE);
}

} // namespace

int main() {
    context = vxCreateContext();
    capture_log(context);
    a_stream_loses_no_frame_and_can_start_again();
    a_trigger_holds_the_next_frame_back_and_a_failure_ends_the_stream();
    a_node_can_stop_its_stream_but_not_wait_for_it();
    kernels_get_the_buffers_that_they_keep();
    a_kept_input_is_dequeued_later();
    a_plain_run_has_events_and_a_timeout_too();
    CHECK_OK(vxReleaseContext(&context));
}
