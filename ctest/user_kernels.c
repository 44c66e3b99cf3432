/* User kernels among built-in ones, and their life cycle. */
#include <VX/vx_compatibility.h>

#include "pixels.h"

static void a_user_kernel_sees_whole_plain_images_between_fused_nodes(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image mask = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT);
    vx_image raised = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT);
    vx_image output = filled_image(context, 130, 70, 0);
    vx_threshold threshold =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8);
    vx_pixel_value_t level = {.U8 = 100};
    CHECK_OK(vxCopyThresholdValue(threshold, &level, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    /* In the reverse of the order in which they run. */
    CHECK_CREATED(vxNotNode(graph, raised, output));
    filter_node(graph, add_filter(context, "test.between", increment), mask, raised);
    CHECK_CREATED(vxThresholdNode(graph, filled_image(context, 130, 70, 7), threshold, mask));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 129, 69), 254);
}

static char events[32];

static void note(char event) { events[strlen(events)] = event; }

static vx_status VX_CALLBACK set_up(vx_node node, const vx_reference *parameters, vx_uint32 count) {
    (void)parameters, (void)count;
    vx_size size = 100;
    note('i');
    return vxSetNodeAttribute(node, VX_NODE_LOCAL_DATA_SIZE, &size, sizeof size);
}

static vx_status VX_CALLBACK use_local_data(vx_node node, const vx_reference *parameters, vx_uint32 count) {
    (void)parameters, (void)count;
    void *data = NULL;
    note('r');
    CHECK_OK(vxQueryNode(node, VX_NODE_LOCAL_DATA_PTR, &data, sizeof data));
    memset(data, 1, 100);
    CHECK_REFUSED(vxSetNodeAttribute(node, VX_NODE_LOCAL_DATA_PTR, &data, sizeof data),
                  VX_ERROR_NOT_SUPPORTED, "initializer");
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK tear_down(vx_node node, const vx_reference *parameters, vx_uint32 count) {
    (void)node, (void)count;
    note('d');
    return vxGetStatus(parameters[0]);
}

static void each_initialization_has_its_deinitialization(vx_context context) {
    vx_kernel kernel = image_to_image(
        vxAddUserKernel(context, "test.cycle", 0x7001, use_local_data, 2, validate_alike, set_up, tear_down));
    vx_graph graph = vxCreateGraph(context);
    vx_node node = filter_node(graph, kernel, filled_image(context, 8, 8, 0), filled_image(context, 8, 8, 0));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_OK(vxSetParameterByIndex(node, 0, (vx_reference)filled_image(context, 8, 8, 1)));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_OK(vxVerifyGraph(graph));
    CHECK_OK(vxRemoveNode(&node));
    node = filter_node(graph, kernel, filled_image(context, 8, 8, 0), filled_image(context, 8, 8, 0));
    CHECK_OK(vxVerifyGraph(graph));
    CHECK_OK(vxReleaseGraph(&graph));
    CHECK(strcmp(events, "irrdidid") == 0);
}

static vx_graph running;

static vx_status VX_CALLBACK run_own_graph(vx_node node, const vx_reference *parameters, vx_uint32 count) {
    (void)node, (void)parameters, (void)count;
    return vxProcessGraph(running);
}

static void a_failure_stops_the_graph_and_names_the_node(vx_context context) {
    running = vxCreateGraph(context);
    vx_image middle = filled_image(context, 8, 8, 0), output = filled_image(context, 8, 8, 5);
    vx_node node = filter_node(running, add_filter(context, "test.reentrant", run_own_graph),
                               filled_image(context, 8, 8, 0), middle);
    CHECK_OK(vxSetReferenceName((vx_reference)node, "two\nlines"));
    CHECK_CREATED(vxNotNode(running, middle, output));
    CHECK_REFUSED(vxProcessGraph(running), VX_ERROR_GRAPH_SCHEDULED,
                  "node 0 \"two\\nlines\" (test.reentrant)");
    CHECK_ATTRIBUTE(vxQueryNode, node, VX_NODE_STATUS, vx_status, VX_ERROR_GRAPH_SCHEDULED);
    CHECK_ATTRIBUTE(vxQueryGraph, running, VX_GRAPH_STATE, vx_enum, VX_GRAPH_STATE_ABANDONED);
    CHECK_EQ(pixel_at(output, 0, 0), 5);
}

static vx_status VX_CALLBACK check_input(vx_node node, vx_uint32 index) {
    return node && index == 0 ? VX_SUCCESS : VX_FAILURE;
}

static vx_status VX_CALLBACK describe_output(vx_node node, vx_uint32 index, vx_meta_format meta) {
    vx_uint32 width = 8;
    return node && index == 1 ? vxSetMetaFormatAttribute(meta, VX_IMAGE_WIDTH, &width, sizeof width)
                              : VX_FAILURE;
}

static void the_validators_of_openvx_1_0_work(vx_context context) {
    vx_kernel kernel = image_to_image(
        vxAddKernel(context, "test.old", 0x7002, increment, 2, check_input, describe_output, NULL, NULL));
    vx_graph graph = vxCreateGraph(context);
    vx_image output = filled_image(context, 8, 8, 0);
    vx_node node = filter_node(graph, kernel, filled_image(context, 8, 8, 1), output);
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 7, 7), 2);
    CHECK_OK(vxSetParameterByIndex(node, 1, (vx_reference)filled_image(context, 9, 8, 0)));
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_INVALID_DIMENSION, "parameter 1: it is image 9x8 U8");
}

int main(void) {
    vx_context context = vxCreateContext();
    capture_log(context);
    a_user_kernel_sees_whole_plain_images_between_fused_nodes(context);
    each_initialization_has_its_deinitialization(context);
    a_failure_stops_the_graph_and_names_the_node(context);
    the_validators_of_openvx_1_0_work(context);
    CHECK_OK(vxReleaseContext(&context));
}
