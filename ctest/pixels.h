/* Filling and reading U8 images, and a user kernel that adds one to each pixel. */
#ifndef FERROVX_PIXELS_H
#define FERROVX_PIXELS_H

#include "check.h"

static inline vx_image filled_image(vx_context context, vx_uint32 width, vx_uint32 height, vx_uint8 value) {
    vx_image image = vxCreateImage(context, width, height, VX_DF_IMAGE_U8);
    vx_pixel_value_t pixel;
    memset(&pixel, value, sizeof pixel);
    CHECK_OK(vxSetImagePixelValues(image, &pixel));
    return image;
}

static inline vx_uint8 pixel_at(vx_image image, vx_uint32 x, vx_uint32 y) {
    vx_rectangle_t place = {x, y, x + 1, y + 1};
    vx_imagepatch_addressing_t layout;
    memset(&layout, 0, sizeof layout);
    layout.stride_x = layout.stride_y = 1;
    vx_uint8 value = 0;
    CHECK_OK(vxCopyImagePatch(image, &place, 0, &layout, &value, VX_READ_ONLY, VX_MEMORY_TYPE_HOST));
    return value;
}

static inline vx_status VX_CALLBACK validate_alike(vx_node node, const vx_reference parameters[],
                                                   vx_uint32 count, vx_meta_format metas[]) {
    (void)node, (void)count;
    return vxSetMetaFormatFromReference(metas[1], parameters[0]);
}

static inline vx_status VX_CALLBACK increment(vx_node node, const vx_reference parameters[],
                                              vx_uint32 count) {
    (void)node, (void)count;
    vx_rectangle_t all = {0, 0, 0, 0};
    vx_imagepatch_addressing_t layouts[2];
    vx_map_id maps[2];
    void *pixels[2];
    CHECK_OK(vxQueryImage((vx_image)parameters[0], VX_IMAGE_WIDTH, &all.end_x, sizeof all.end_x));
    CHECK_OK(vxQueryImage((vx_image)parameters[0], VX_IMAGE_HEIGHT, &all.end_y, sizeof all.end_y));
    for (int side = 0; side < 2; side++) {
        CHECK_OK(vxMapImagePatch((vx_image)parameters[side], &all, 0, &maps[side], &layouts[side],
                                 &pixels[side], side ? VX_WRITE_ONLY : VX_READ_ONLY, VX_MEMORY_TYPE_HOST, 0));
        CHECK_EQ(layouts[side].stride_x, 1);
    }
    for (vx_uint32 index = 0; index < all.end_x * all.end_y; index++) {
        vx_uint8 *from = (vx_uint8 *)vxFormatImagePatchAddress1d(pixels[0], index, &layouts[0]);
        *(vx_uint8 *)vxFormatImagePatchAddress1d(pixels[1], index, &layouts[1]) = (vx_uint8)(*from + 1);
    }
    for (int side = 0; side < 2; side++) CHECK_OK(vxUnmapImagePatch((vx_image)parameters[side], maps[side]));
    return VX_SUCCESS;
}

/* Gives a new user kernel an input and an output image, and finalizes it. */
static inline vx_kernel image_to_image(vx_kernel kernel) {
    CHECK_OK(vxAddParameterToKernel(kernel, 0, VX_INPUT, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
    CHECK_OK(vxAddParameterToKernel(kernel, 1, VX_OUTPUT, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
    CHECK_OK(vxFinalizeKernel(kernel));
    return kernel;
}

static inline vx_kernel add_filter(vx_context context, const char *name, vx_kernel_f run) {
    vx_enum id;
    CHECK_OK(vxAllocateUserKernelId(context, &id));
    return image_to_image(vxAddUserKernel(context, name, id, run, 2, validate_alike, NULL, NULL));
}

static inline vx_node filter_node(vx_graph graph, vx_kernel kernel, vx_image input, vx_image output) {
    vx_node node = vxCreateGenericNode(graph, kernel);
    CHECK_OK(vxSetParameterByIndex(node, 0, (vx_reference)input));
    CHECK_OK(vxSetParameterByIndex(node, 1, (vx_reference)output));
    return node;
}

#endif
