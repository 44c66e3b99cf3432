/* A module for the processor that works as AMD's do: it keeps raw addresses, and state in the context and the
 * graph. */
#include "../amd.h"

typedef struct {
    vx_uint8 *pixels[2];
    vx_uint32 width, height, stride;
} addresses;

static vx_status VX_CALLBACK only_cpu(vx_graph graph, vx_node node, vx_bool opencl_1_2, vx_uint32 *targets) {
    (void)graph, (void)node, (void)opencl_1_2;
    *targets = AGO_TARGET_AFFINITY_CPU;
    return VX_SUCCESS;
}

/* A graph has one node of this kernel. */
static vx_status VX_CALLBACK keep_addresses(vx_node node, const vx_reference parameters[], vx_uint32 count) {
    addresses *kept;
    vx_size size;
    CHECK_OK(vxGetModuleInternalData(vxGetContext(REF(node)), "amd_host", (void **)&kept, &size));
    CHECK_EQ(size, sizeof *kept);
    for (vx_uint32 index = 0; index < count; index++)
        CHECK_OK(vxQueryImage((vx_image)parameters[index], VX_IMAGE_ATTRIBUTE_AMD_HOST_BUFFER,
                              &kept->pixels[index], 1));
    vx_image image = (vx_image)parameters[0];
    CHECK_OK(vxQueryImage(image, VX_IMAGE_WIDTH, &kept->width, sizeof kept->width));
    CHECK_OK(vxQueryImage(image, VX_IMAGE_HEIGHT, &kept->height, sizeof kept->height));
    CHECK_OK(
        vxQueryImage(image, VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_STRIDE, &kept->stride, sizeof kept->stride));
    return vxSetModuleHandle(node, "addresses", kept);
}

static vx_status VX_CALLBACK add_one(vx_node node, const vx_reference parameters[], vx_uint32 count) {
    (void)parameters, (void)count;
    addresses *kept;
    CHECK_OK(vxGetModuleHandle(node, "addresses", (void **)&kept));
    for (vx_uint32 y = 0; y < kept->height; y++)
        for (vx_uint32 x = y * kept->stride; x < y * kept->stride + kept->width; x++)
            kept->pixels[1][x] = kept->pixels[0][x] + 1;
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK become_not(vx_node node, amd_drama_add_node_f add, vx_bool *replace_original) {
    vx_reference arguments[2];
    for (vx_uint32 index = 0; index < 2; index++)
        CHECK_OK(vxQueryParameter(vxGetParameterByIndex(node, index), VX_PARAMETER_REF, &arguments[index],
                                  sizeof(vx_reference)));
    CHECK(*replace_original);
    return add(node, VX_KERNEL_NOT, arguments, 2);
}

vx_status VX_API_CALL vxPublishKernels(vx_context context) {
    static addresses kept;
    CHECK_OK(vxSetModuleInternalData(context, "amd_host", &kept, sizeof kept));

    vx_kernel kernel = start_kernel(context, "test.add_one", "iI", add_one, validate_alike, keep_addresses);
    amd_kernel_query_target_support_f targets = only_cpu;
    CHECK_OK(
        vxSetKernelAttribute(kernel, VX_KERNEL_ATTRIBUTE_AMD_QUERY_TARGET_SUPPORT, &targets, sizeof targets));
    CHECK_OK(vxFinalizeKernel(kernel));

    kernel = start_kernel(context, "test.become_not", "iI", increment, validate_alike, NULL);
    amd_kernel_node_regen_callback_f regenerate = become_not;
    CHECK_OK(vxSetKernelAttribute(kernel, VX_KERNEL_ATTRIBUTE_AMD_NODE_REGEN_CALLBACK, &regenerate,
                                  sizeof regenerate));
    CHECK_OK(vxFinalizeKernel(kernel));

    static AgoNodeMergeRule rule;
    return vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_SET_MERGE_RULE, &rule, sizeof rule);
}
