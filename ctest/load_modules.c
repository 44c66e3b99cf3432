/* Loading and unloading modules of user kernels. */
#include <VX/vxu.h>

#include "pixels.h"

static vx_graph graph_of(vx_context context, const char *name, vx_image output) {
    vx_graph graph = vxCreateGraph(context);
    vx_kernel kernel = vxGetKernelByName(context, name);
    vx_node node = filter_node(graph, kernel, filled_image(context, 9, 3, 41), output);
    CHECK_OK(vxReleaseNode(&node));
    CHECK_OK(vxReleaseKernel(&kernel));
    return graph;
}

static void a_module_loads_again_after_it_was_unloaded(vx_context context) {
    for (int round = 0; round < 3; round++) {
        CHECK_OK(vxLoadKernels(context, "complete"));
        CHECK_OK(vxLoadKernels(context, "complete"));
        CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_MODULES, vx_uint32, 1);
        vx_image output = filled_image(context, 9, 3, 0);
        vx_graph graph = graph_of(context, "test.complete", output);
        CHECK_OK(vxProcessGraph(graph));
        CHECK_EQ(pixel_at(output, 8, 2), 42);
        CHECK_REFUSED(vxUnloadKernels(context, "complete"), VX_FAILURE, "still used by 1 nodes");
        CHECK_OK(vxReleaseGraph(&graph));
        CHECK_OK(vxUnloadKernels(context, "complete"));
        CHECK_NOT_CREATED(vxGetKernelByName(context, "test.complete"), VX_ERROR_INVALID_PARAMETERS,
                          "test.complete");
    }
}

static void a_node_keeps_the_code_of_its_unloaded_module(vx_context context) {
    CHECK_OK(vxLoadKernels(context, "untidy"));
    vx_image output = filled_image(context, 9, 3, 0);
    vx_graph graph = graph_of(context, "test.untidy", output);
    CHECK_OK(vxUnloadKernels(context, "untidy"));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 0, 0), 42);
}

static void a_failed_load_says_why_and_leaves_nothing(vx_context context) {
    CHECK_REFUSED(vxLoadKernels(context, "absent"), VX_ERROR_INVALID_MODULE, "libabsent.so");
    CHECK_LOGGED("No such file");
    CHECK_REFUSED(vxLoadKernels(context, "vxu"), VX_ERROR_INVALID_MODULE, "vxPublishKernels");
    CHECK_REFUSED(vxLoadKernels(context, "failing"), VX_ERROR_NO_RESOURCES,
                  "vxPublishKernels of \"failing\"");
    CHECK(vxGetStatus((vx_reference)vxGetKernelByName(context, "test.failing")) != VX_SUCCESS);
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_MODULES, vx_uint32, 0);
    CHECK_REFUSED(vxUnloadKernels(context, "failing"), VX_ERROR_INVALID_PARAMETERS, "no module");
}

static vx_status VX_CALLBACK replace_not(vx_context context) {
    const char *name = "org.khronos.openvx.not";
    image_to_image(vxAddUserKernel(context, name, VX_KERNEL_NOT, increment, 2, validate_alike, NULL, NULL));
    return VX_SUCCESS;
}

static void a_registered_module_can_replace_a_built_in_kernel(vx_context context) {
    vx_image input = filled_image(context, 4, 4, 10), output = filled_image(context, 4, 4, 0);
    CHECK_OK(vxRegisterKernelLibrary(context, "own", replace_not, NULL));
    CHECK_OK(vxLoadKernels(context, "own"));
    CHECK_OK(vxuNot(context, input, output));
    CHECK_EQ(pixel_at(output, 0, 0), 11);
    CHECK_OK(vxUnloadKernels(context, "own"));
    CHECK_OK(vxuNot(context, input, output));
    CHECK_EQ(pixel_at(output, 0, 0), 245);
}

int main(void) {
    vx_context context = vxCreateContext();
    capture_log(context);
    a_module_loads_again_after_it_was_unloaded(context);
    a_node_keeps_the_code_of_its_unloaded_module(context);
    a_failed_load_says_why_and_leaves_nothing(context);
    a_registered_module_can_replace_a_built_in_kernel(context);

    CHECK_OK(vxLoadKernels(context, "complete"));
    CHECK_OK(vxLoadKernels(context, "untidy"));
    CHECK_OK(vxVerifyGraph(graph_of(context, "test.complete", filled_image(context, 9, 3, 0))));
    clear_log();
    CHECK_OK(vxReleaseContext(&context));
    CHECK_EQ(captured_log()->entries, 0);
}
