/* Virtual objects, views and the caller's memory, as graphs use them. */
#include "check.h"

#include <VX/vx_compatibility.h>

#define HOST VX_MEMORY_TYPE_HOST
static const vx_status GONE = VX_ERROR_OPTIMIZED_AWAY;
static const vx_rectangle_t FIRST = {0, 0, 1, 1};
static vx_context context;

static vx_status read_pixel(vx_image image, vx_uint32 x, vx_uint32 y, vx_uint8 *value) {
    vx_imagepatch_addressing_t addr = {.stride_x = 1, .stride_y = 1};
    return vxCopyImagePatch(image, &(vx_rectangle_t){x, y, x + 1, y + 1}, 0, &addr, value, VX_READ_ONLY,
                            HOST);
}

static void check_pixel(vx_image image, vx_uint32 x, vx_uint32 y, vx_uint8 expected) {
    vx_uint8 value;
    CHECK_OK(read_pixel(image, x, y, &value));
    CHECK_EQ(value, expected);
}

/* An 8x4 IYUV image whose samples count up from 0 in Y, from 100 in U and from 200 in V. */
static vx_image counting(void) {
    vx_image image = vxCreateImage(context, 8, 4, VX_DF_IMAGE_IYUV);
    for (vx_uint32 plane = 0; plane < 3; plane++) {
        vx_uint8 samples[32];
        for (int i = 0; i < 32; i++) samples[i] = plane * 100 + i;
        vx_imagepatch_addressing_t addr = {.stride_x = 1, .stride_y = plane ? 4 : 8};
        CHECK_OK(vxCopyImagePatch(image, &(vx_rectangle_t){0, 0, 8, 4}, plane, &addr, samples, VX_WRITE_ONLY,
                                  HOST));
    }
    return image;
}

static void the_application_cannot_reach_virtual_contents(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_uint8 data[64] = {0};
    vx_pixel_value_t value;
    vx_image image = vxCreateVirtualImage(graph, 2, 2, VX_DF_IMAGE_YUV4),
             real = vxCreateImage(context, 1, 1, VX_DF_IMAGE_U8);
    vx_image images[] = {
        image,
        vxCreateImageFromROI(image, &FIRST),
        vxCreateImageFromChannel(image, VX_CHANNEL_V),
        vxGetPyramidLevel(vxCreateVirtualPyramid(graph, 1, 0.5f, 2, 2, VX_DF_IMAGE_U8), 0),
        (vx_image)vxGetObjectArrayItem(vxCreateVirtualObjectArray(graph, (vx_reference)real, 1), 0),
    };
    for (size_t i = 0; i < COUNT_OF(images); i++)
        CHECK_REFUSED(read_pixel(images[i], 0, 0, data), GONE, "it is virtual");

    vx_tensor tensor = vxCreateVirtualTensor(graph, 1, (vx_size[]){2}, VX_TYPE_INT8, 0);
    CHECK_STATUS(vxCopyTensorPatch(vxCreateTensorFromView(tensor, 1, NULL, NULL), 1, NULL, NULL,
                                   (vx_size[]){1}, data, VX_READ_ONLY, HOST),
                 GONE);
    CHECK_STATUS(vxSwapTensorHandle(tensor, data, NULL), VX_ERROR_INVALID_PARAMETERS);
    CHECK_STATUS(vxSetImagePixelValues(image, &(vx_pixel_value_t){.U8 = 0}), VX_ERROR_INVALID_REFERENCE);
    CHECK_STATUS(vxAddArrayItems(vxCreateVirtualArray(graph, VX_TYPE_UINT8, 4), 1, data, 1), GONE);
    CHECK_STATUS(vxAddArrayItems(vxCreateVirtualArray(graph, 0, 0), 1, data, 1), GONE);
    CHECK_STATUS(vxCopyScalar(vxCreateVirtualScalar(graph, VX_TYPE_INT8), data, VX_READ_ONLY, HOST), GONE);
    CHECK_STATUS(vxCopyLUT(vxCreateVirtualLUT(graph, VX_TYPE_UINT8, 4), data, VX_READ_ONLY, HOST), GONE);
    CHECK_STATUS(vxCopyMatrix(vxCreateVirtualMatrix(graph, VX_TYPE_UINT8, 2, 2), data, VX_READ_ONLY, HOST),
                 GONE);
    CHECK_STATUS(vxCopyDistribution(vxCreateVirtualDistribution(graph, 2, 0, 2), data, VX_READ_ONLY, HOST),
                 GONE);
    CHECK_STATUS(
        vxCopyConvolutionCoefficients(vxCreateVirtualConvolution(graph, 3, 3), data, VX_READ_ONLY, HOST),
        GONE);
    CHECK_STATUS(vxSetRemapPoint(vxCreateVirtualRemap(graph, 1, 1, 1, 1), 0, 0, 0, 0), GONE);
    vx_threshold threshold =
        vxCreateVirtualThresholdForImage(graph, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8);
    CHECK_STATUS(vxCopyThresholdValue(threshold, &value, VX_READ_ONLY, HOST), GONE);

    vx_image open = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_U8);
    CHECK_NOT_CREATED(vxCreateImageFromROI(open, &FIRST), VX_ERROR_INVALID_PARAMETERS,
                      "within (0, 0)..(0, 0)");
    CHECK_NOT_CREATED(vxCreateDelay(context, (vx_reference)open, 2), VX_ERROR_INVALID_DIMENSION,
                      "the exemplar");
}

static vx_status copy_through_a_formatless_region(vx_rectangle_t rect, vx_image result) {
    vx_graph graph = vxCreateGraph(context);
    vx_image whole = vxCreateVirtualImage(graph, 8, 4, VX_DF_IMAGE_VIRT);
    CHECK_CREATED(vxChannelExtractNode(graph, vxCreateImageFromROI(whole, &rect), VX_CHANNEL_V, result));
    CHECK_CREATED(vxCopyNode(graph, (vx_reference)counting(), (vx_reference)whole));
    return vxProcessGraph(graph);
}

static void views_of_virtual_images_inherit_what_is_open(void) {
    vx_image result = vxCreateImage(context, 2, 1, VX_DF_IMAGE_U8);
    CHECK_OK(copy_through_a_formatless_region((vx_rectangle_t){4, 2, 8, 4}, result));
    check_pixel(result, 0, 0, 206);
    check_pixel(result, 1, 0, 207);
    CHECK_REFUSED(copy_through_a_formatless_region((vx_rectangle_t){3, 1, 7, 3}, result),
                  VX_ERROR_INVALID_PARAMETERS, "multiples of 2x2");

    vx_graph graph = vxCreateGraph(context);
    vx_image sizeless = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_IYUV);
    result = vxCreateImage(context, 4, 2, VX_DF_IMAGE_U8);
    CHECK_CREATED(vxNotNode(graph, vxCreateImageFromChannel(sizeless, VX_CHANNEL_U), result));
    CHECK_CREATED(vxCopyNode(graph, (vx_reference)counting(), (vx_reference)sizeless));
    CHECK_OK(vxProcessGraph(graph));
    check_pixel(result, 3, 1, 255 - 107);
}

static void runs_follow_swapped_handles(void) {
    vx_uint8 frames[2][2][6] = {{{1, 0, 2}, {3, 0, 4}}, {{5, 0, 6}, {7, 0, 8}}};
    vx_imagepatch_addressing_t addr = {.dim_x = 2, .dim_y = 2, .stride_x = 2, .stride_y = 6};
    vx_image input = vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &addr, &(void *){NULL}, HOST);
    vx_image inverse = vxCreateImage(context, 1, 1, VX_DF_IMAGE_U8);
    vx_size two = 2, one = 1;
    vx_tensor from = vxCreateTensorFromHandle(context, 1, &two, VX_TYPE_UINT8, 0, &one, (void *)8, HOST);
    vx_tensor to = vxCreateTensorFromHandle(context, 1, &two, VX_TYPE_UINT8, 0, &one, (void *)16, HOST);

    vx_graph graph = vxCreateGraph(context);
    CHECK_CREATED(vxNotNode(graph, vxCreateImageFromROI(input, &(vx_rectangle_t){1, 1, 2, 2}), inverse));
    CHECK_CREATED(vxCopyNode(graph, (vx_reference)from, (vx_reference)to));
    CHECK_OK(vxVerifyGraph(graph));
    for (int i = 0; i < 2; i++) {
        vx_uint8 copied[3] = {9, 9, 9}, expected[3] = {frames[i][0][0], 0, 9};
        CHECK_OK(vxSwapImageHandle(input, &(void *){frames[i]}, NULL, 1));
        CHECK_OK(vxSwapTensorHandle(from, frames[i], NULL));
        CHECK_OK(vxSwapTensorHandle(to, copied, NULL));
        CHECK_OK(vxProcessGraph(graph));
        check_pixel(inverse, 0, 0, 255 - frames[i][1][2]);
        CHECK_SAME_BYTES(copied, expected, 3);
    }
    CHECK_OK(vxSwapImageHandle(input, NULL, NULL, 1));
    CHECK_OK(vxSwapTensorHandle(to, NULL, NULL));
    CHECK_REFUSED(vxProcessGraph(graph), VX_ERROR_NO_MEMORY, "its handle is NULL");
}

static vx_status VX_CALLBACK accept(vx_node node, const vx_reference parameters[], vx_uint32 count,
                                    vx_meta_format metas[]) {
    (void)node, (void)parameters, (void)count, (void)metas;
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK write_while_reading(vx_node node, const vx_reference parameters[],
                                                 vx_uint32 count) {
    (void)node, (void)count;
    vx_imagepatch_addressing_t addr;
    void *base = NULL;
    CHECK_OK(vxAccessImagePatch((vx_image)parameters[0], &FIRST, 0, &addr, &base, VX_READ_ONLY));
    *(vx_uint8 *)base = 55;
    return vxCommitImagePatch((vx_image)parameters[0], &FIRST, 0, &addr, base);
}

static void a_kernel_writes_its_virtual_output_through_a_read_only_access(void) {
    vx_enum id;
    CHECK_OK(vxAllocateUserKernelId(context, &id));
    vx_kernel kernel = vxAddUserKernel(context, "test.write", id, write_while_reading, 1, accept, NULL, NULL);
    CHECK_OK(vxAddParameterToKernel(kernel, 0, VX_OUTPUT, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
    CHECK_OK(vxFinalizeKernel(kernel));

    vx_graph graph = vxCreateGraph(context);
    vx_image between = vxCreateVirtualImage(graph, 1, 1, VX_DF_IMAGE_U8),
             result = vxCreateImage(context, 1, 1, VX_DF_IMAGE_U8);
    CHECK_OK(vxSetParameterByIndex(vxCreateGenericNode(graph, kernel), 0, (vx_reference)between));
    CHECK_CREATED(vxNotNode(graph, between, result));
    CHECK_OK(vxProcessGraph(graph));
    check_pixel(result, 0, 0, 200);
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    the_application_cannot_reach_virtual_contents();
    views_of_virtual_images_inherit_what_is_open();
    runs_follow_swapped_handles();
    a_kernel_writes_its_virtual_output_through_a_read_only_access();
    CHECK_OK(vxReleaseContext(&context));
}
