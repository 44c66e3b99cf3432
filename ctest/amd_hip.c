/* User kernels on the stream of a HIP device. It is skipped without one of the NVIDIA platform. */
#include "amd.h"

static void stream_and_built_in_nodes_mix(vx_context context, const char *target) {
    vx_graph graph = vxCreateGraph(context);
    vx_image input = filled_image(context, 1001, 600, 0), whole = filled_image(context, 1024, 610, 7);
    vx_rectangle_t window = {3, 2, 1004, 602};
    vx_image steps[] = {virtual_image(graph), virtual_image(graph), virtual_image(graph),
                        virtual_image(graph)};
    vx_node first = vxNotNode(graph, input, steps[0]),
            own = unary_node(graph, "test.add_one", steps[0], steps[1]);
    unary_node(graph, "test.on_host", steps[1], steps[2]);
    CHECK_OK(vxSetNodeTarget(first, VX_TARGET_STRING, target));
    CHECK_OK(vxSetNodeTarget(vxNotNode(graph, steps[2], steps[3]), VX_TARGET_STRING, target));
    unary_node(graph, "test.add_one", steps[3], vxCreateImageFromROI(whole, &window));
    for (int value = 20; value < 26; value++) {
        fill_image(input, value);
        /* A scheduled run is on a thread that has never used the device. */
        CHECK_OK(value % 2 ? vxScheduleGraph(graph) | vxWaitGraph(graph) : vxProcessGraph(graph));
        CHECK(pixel_at(whole, 3, 2) == value - 1 && pixel_at(whole, 1003, 601) == value - 1);
        CHECK(pixel_at(whole, 2, 2) == 7 && pixel_at(whole, 1004, 601) == 7);
    }
    CHECK_EQ(device_type_of(own), AGO_TARGET_AFFINITY_GPU);
    CHECK_EQ(device_type_of(first) == AGO_TARGET_AFFINITY_CPU, strcmp(target, "cpu") == 0);
    CHECK_OK(vxReleaseGraph(&graph));
}

static void kept_buffers_follow_views_and_new_arguments(vx_context context) {
    vx_size dims[] = {5, 4}, start[] = {1, 2}, end[] = {4, 4}, inner[] = {3, 2};
    vx_int32 given[20], found[6];
    vx_graph graph = vxCreateGraph(context);
    vx_tensor output = vxCreateTensor(context, 2, inner, VX_TYPE_INT32, 0);
    vx_node node = unary_node(graph, "test.add_one", NULL, output);
    for (int round = 0; round < 3; round++) {
        vx_tensor input = vxCreateTensor(context, 2, dims, VX_TYPE_INT32, 0);
        for (int index = 0; index < 20; index++) given[index] = 20 * round + index;
        copy_tensor(input, given, VX_WRITE_ONLY);
        CHECK_OK(vxSetParameterByIndex(node, 0, REF(vxCreateTensorFromView(input, 2, start, end))));
        CHECK_OK(vxProcessGraph(graph));
        copy_tensor(output, found, VX_READ_ONLY);
        for (int index = 0; index < 6; index++)
            CHECK_EQ(found[index], given[11 + index % 3 + index / 3 * 5] + 0x01010101);
    }
}

int main(void) {
    setenv("FERROVX_DEVICE", "HIP, Nvidia", 1);
    unsetenv("FERROVX_TARGET");
    vx_context context = vxCreateContext();
    capture_log(context);
    int device = 0;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_ATTRIBUTE_AMD_HIP_DEVICE, &device, 0));
    CHECK_EQ(device, -1);
    if (vxQueryContext(context, VX_CONTEXT_ATTRIBUTE_AMD_HIP_DEVICE, &device, sizeof device) != VX_SUCCESS) {
        CHECK_LOGGED("no device matches");
        printf("skipped: %s", captured_log()->text);
        return EXIT_SKIPPED;
    }
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_HIP_DEVICE, &device, sizeof device));
    CHECK_OK(vxLoadKernels(context, "amd_stream"));
    add_filter(context, "test.on_host", increment);
    stream_and_built_in_nodes_mix(context, "cpu");
    kept_buffers_follow_views_and_new_arguments(context);
    stream_and_built_in_nodes_mix(context, "any");
    CHECK_OK(vxReleaseContext(&context));
    puts("passed");
}
