/* What a verified graph does when the application changes it, and which graphs are refused. */
#include <VX/vxu.h>

#include "pixels.h"

static vx_image open_image(vx_graph graph) { return vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT); }

static vx_image region(vx_image image, vx_uint32 start_x, vx_uint32 end_x) {
    vx_rectangle_t rect = {start_x, 0, end_x, 8};
    return vxCreateImageFromROI(image, &rect);
}

static int callbacks;

static vx_action VX_CALLBACK abandon(vx_node node) {
    callbacks += node != NULL;
    return VX_ACTION_ABANDON;
}

static void edits_of_fused_nodes_take_effect(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image middle = open_image(graph), output = filled_image(context, 70, 9, 0),
             spare = filled_image(context, 70, 9, 0);
    vx_node first = vxNotNode(graph, filled_image(context, 70, 9, 165), middle);
    vx_node box = vxBox3x3Node(graph, middle, output), other = vxNotNode(graph, middle, spare);
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 0, 0), 90);

    vx_border_t black = {.mode = VX_BORDER_CONSTANT};
    CHECK_OK(vxSetNodeAttribute(box, VX_NODE_BORDER, &black, sizeof black));
    CHECK_OK(vxRemoveNode(&other));
    CHECK_OK(vxuNot(context, spare, spare));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 0, 0), 40);
    CHECK_EQ(pixel_at(spare, 0, 0), 90);

    CHECK_OK(vxSetParameterByIndex(first, 0, (vx_reference)filled_image(context, 70, 9, 255)));
    CHECK_OK(vxAssignNodeCallback(first, abandon));
    CHECK_STATUS(vxProcessGraph(graph), VX_ERROR_GRAPH_ABANDONED);
    CHECK_EQ(callbacks, 1);
    CHECK_EQ(pixel_at(output, 0, 0), 40);
}

static void a_changed_policy_takes_effect(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image input = filled_image(context, 8, 8, 200), output = filled_image(context, 8, 8, 0);
    vx_node node = vxAddNode(graph, input, input, VX_CONVERT_POLICY_SATURATE, output);
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 0, 0), 255);
    vx_scalar policy;
    vx_enum wrap = VX_CONVERT_POLICY_WRAP;
    CHECK_OK(vxQueryParameter(vxGetParameterByIndex(node, 2), VX_PARAMETER_REF, &policy, sizeof policy));
    CHECK_OK(vxCopyScalar(policy, &wrap, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 0, 0), 144);
}

static void a_graph_parameter_reaches_every_connected_node(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image input = filled_image(context, 8, 8, 1), middle = open_image(graph),
             output = filled_image(context, 8, 8, 0);
    vx_node node = vxMedian3x3Node(graph, input, middle);
    CHECK_CREATED(vxAddNode(graph, input, middle, VX_CONVERT_POLICY_WRAP, output));
    CHECK_OK(vxAddParameterToGraph(graph, vxGetParameterByIndex(node, 0)));
    CHECK_OK(vxVerifyGraph(graph));
    CHECK_OK(vxSetGraphParameterByIndex(graph, 0, (vx_reference)filled_image(context, 8, 8, 21)));
    CHECK(vxIsGraphVerified(graph));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 3, 3), 42);
    CHECK_REFUSED(
        vxSetGraphParameterByIndex(graph, 0, (vx_reference)vxCreateLUT(context, VX_TYPE_UINT8, 256)),
        VX_ERROR_INVALID_TYPE, "parameter 0 (input)");
    CHECK(vxIsGraphVerified(graph));
}

static void a_delay_feeds_a_result_back(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_delay delay = vxCreateDelay(context, (vx_reference)filled_image(context, 8, 8, 0), 2);
    vx_image now = (vx_image)vxGetReferenceFromDelay(delay, 0),
             before = (vx_image)vxGetReferenceFromDelay(delay, -1);
    CHECK_CREATED(vxAddNode(graph, before, filled_image(context, 8, 8, 3), VX_CONVERT_POLICY_WRAP, now));
    CHECK_OK(vxRegisterAutoAging(graph, delay));
    for (int frame = 0; frame < 5; frame++) CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at((vx_image)vxGetReferenceFromDelay(delay, -1), 0, 0), 15);
}

static void regions_of_one_image_order_their_nodes(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image both = vxCreateVirtualImage(graph, 160, 8, VX_DF_IMAGE_U8),
             output = filled_image(context, 160, 8, 0);
    CHECK_CREATED(vxNotNode(graph, both, output));
    CHECK_CREATED(vxNotNode(graph, filled_image(context, 80, 8, 1), region(both, 0, 80)));
    CHECK_CREATED(vxNotNode(graph, filled_image(context, 80, 8, 2), region(both, 80, 160)));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 79, 7) * 10 + pixel_at(output, 80, 0), 12);
    CHECK_CREATED(vxNotNode(graph, filled_image(context, 2, 8, 0), region(both, 79, 81)));
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_MULTIPLE_WRITERS, "node 3");
}

/* In place, shifted, and through a window: each result is that of separate images. */
static void an_output_may_overlap_an_input(vx_context context) {
    enum { WIDTH = 100, SHIFT = 3 };
    vx_uint8 original[8][WIDTH + SHIFT];
    for (size_t index = 0; index < sizeof original; index++)
        original[index / sizeof *original][index % sizeof *original] = (vx_uint8)(index * index >> 3);
    vx_imagepatch_addressing_t layout = {
        .dim_x = WIDTH + SHIFT, .dim_y = 8, .stride_x = 1, .stride_y = WIDTH + SHIFT};
    vx_status (*const calls[])(vx_context, vx_image, vx_image) = {vxuNot, vxuMedian3x3, vxuEqualizeHist};
    for (size_t variant = 0; variant < 2 * COUNT_OF(calls); variant++) {
        vx_uint8 pixels[sizeof original];
        void *base = memcpy(pixels, original, sizeof original);
        vx_image whole =
            vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &layout, &base, VX_MEMORY_TYPE_HOST);
        vx_uint32 shift = variant % 2 * SHIFT;
        vx_image input = region(whole, 0, WIDTH), output = region(whole, shift, shift + WIDTH);
        vx_image expected = filled_image(context, WIDTH, 8, 0);
        CHECK_OK(calls[variant / 2](context, input, expected));
        CHECK_OK(calls[variant / 2](context, input, output));
        for (vx_uint32 index = 0; index < 8 * WIDTH; index++)
            CHECK_EQ(pixel_at(output, index % WIDTH, index / WIDTH),
                     pixel_at(expected, index % WIDTH, index / WIDTH));
    }
}

static void unsound_graphs_are_refused(vx_context context) {
    vx_image a = filled_image(context, 8, 8, 0), b = filled_image(context, 8, 8, 0);
    vx_graph cycle = vxCreateGraph(context), unwritten = vxCreateGraph(context);
    vx_graph foreign = vxCreateGraph(context), incomplete = vxCreateGraph(context);
    CHECK_CREATED(vxNotNode(cycle, a, b));
    CHECK_CREATED(vxNotNode(cycle, b, a));
    CHECK_REFUSED(vxVerifyGraph(cycle), VX_ERROR_INVALID_GRAPH, "cycle");
    CHECK_CREATED(vxNotNode(unwritten, open_image(unwritten), b));
    CHECK_REFUSED(vxProcessGraph(unwritten), VX_ERROR_INVALID_GRAPH,
                  "parameter 0 (input) is virtual, and no node writes it");
    CHECK_CREATED(vxNotNode(foreign, a, open_image(cycle)));
    CHECK_REFUSED(vxScheduleGraph(foreign), VX_ERROR_INVALID_SCOPE, "its own graph");
    CHECK_CREATED(vxCreateGenericNode(incomplete, vxGetKernelByEnum(context, VX_KERNEL_NOT)));
    CHECK_REFUSED(vxVerifyGraph(incomplete), VX_ERROR_NOT_SUFFICIENT,
                  "org.khronos.openvx.not): parameter 0 (input) is not set");
    CHECK_NOT_CREATED(vxNotNode(incomplete, a, NULL), VX_ERROR_INVALID_REFERENCE, "vxNotNode");
    CHECK_ATTRIBUTE(vxQueryGraph, incomplete, VX_GRAPH_NUMNODES, vx_uint32, 1);
}

int main(void) {
    vx_context context = vxCreateContext();
    capture_log(context);
    edits_of_fused_nodes_take_effect(context);
    a_changed_policy_takes_effect(context);
    a_graph_parameter_reaches_every_connected_node(context);
    a_delay_feeds_a_result_back(context);
    regions_of_one_image_order_their_nodes(context);
    an_output_may_overlap_an_input(context);
    unsound_graphs_are_refused(context);
    CHECK_OK(vxReleaseContext(&context));
}
