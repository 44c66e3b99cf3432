/* Tensors: patches, views, the caller's memory, and slices as images. */
#include "check.h"

#include <stdint.h>

#define HOST VX_MEMORY_TYPE_HOST
#define SIZES(...) ((const vx_size[]){__VA_ARGS__})
static const vx_status BAD = VX_ERROR_INVALID_PARAMETERS;
static const vx_size DIMS[] = {5, 4, 3}, PACKED[] = {2, 10, 40};
static vx_context context;

/* The digits of each element are its coordinates. */
static vx_tensor numbered(void) {
    vx_int16 values[3][4][5];
    for (int i = 0; i < 60; i++) values[i / 20][i / 5 % 4][i % 5] = i / 20 * 100 + i / 5 % 4 * 10 + i % 5;
    vx_tensor tensor = vxCreateTensor(context, 3, DIMS, VX_TYPE_INT16, 0);
    CHECK_OK(vxCopyTensorPatch(tensor, 3, NULL, NULL, PACKED, values, VX_WRITE_ONLY, HOST));
    return tensor;
}

static void views_and_patches_select_the_same_elements(void) {
    vx_tensor tensor = numbered(), outer = vxCreateTensorFromView(tensor, 3, SIZES(1, 1, 1), DIMS);
    vx_tensor inner = vxCreateTensorFromView(outer, 3, SIZES(1, 2, 0), SIZES(3, 3, 2));
    vx_int16 values[6] = {0}, expected[6] = {132, 133, 0, 232, 233, 0};
    CHECK_OK(vxCopyTensorPatch(inner, 3, NULL, NULL, SIZES(2, 4, 6), values, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(values, expected, sizeof values);

    vx_map_id id;
    vx_size strides[3] = {0, 0, 99};
    void *base;
    CHECK_OK(vxMapTensorPatch(outer, 2, SIZES(2, 1), NULL, &id, strides, &base, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(strides, SIZES(2, 10, 99), sizeof strides);
    CHECK_EQ(*(vx_int16 *)base, 123);
    CHECK_OK(vxUnmapTensorPatch(outer, id));

    CHECK_NOT_CREATED(vxCreateTensorFromView(outer, 3, SIZES(0, 0, 0), DIMS), BAD,
                      "it must be within [4, 3, 2]");
    CHECK_REFUSED(vxCopyTensorPatch(tensor, 4, NULL, NULL, PACKED, values, VX_READ_ONLY, HOST), BAD,
                  "it must be 1 to 3");
    CHECK_REFUSED(vxCopyTensorPatch(tensor, 3, NULL, NULL, SIZES(2, 10, 39), values, VX_READ_ONLY, HOST), BAD,
                  "dimension 2 is 39");
}

static void a_placeholder_is_not_touched_before_the_swap(void) {
    void *placeholder = (void *)8, *previous;
    vx_tensor tensor =
        vxCreateTensorFromHandle(context, 2, SIZES(2, 2), VX_TYPE_UINT8, 0, SIZES(1, 3), placeholder, HOST);
    vx_tensor column = vxCreateTensorFromView(tensor, 2, SIZES(1, 0), SIZES(2, 2));
    char memory[] = ".....";
    CHECK_OK(vxSwapTensorHandle(tensor, memory, &previous));
    CHECK_EQ(previous, placeholder);
    CHECK_OK(vxCopyTensorPatch(column, 2, NULL, NULL, SIZES(1, 1), "ab", VX_WRITE_ONLY, HOST));
    CHECK(strcmp(memory, ".a..b") == 0);

    CHECK_REFUSED(vxSwapTensorHandle(column, memory, NULL), BAD, "not created from a handle");
    CHECK_OK(vxSwapTensorHandle(tensor, NULL, NULL));
    CHECK_REFUSED(vxCopyTensorPatch(column, 2, NULL, NULL, SIZES(1, 1), memory, VX_READ_ONLY, HOST),
                  VX_ERROR_NO_MEMORY, "its handle is NULL");
    CHECK_NOT_CREATED(vxCreateTensorFromHandle(context, 1, DIMS, VX_TYPE_INT16, 0, SIZES(4), memory, HOST),
                      BAD, "the first stride is 4; it must be 2");
}

static void the_memory_of_the_library_can_be_swapped_out_and_back(void) {
    vx_tensor tensor = numbered();
    vx_int16 other[60] = {[1] = -7}, value;
    void *own;
    CHECK_OK(vxSwapTensorHandle(tensor, other, &own));
    CHECK_EQ(((vx_int16 *)own)[59], 234);
    CHECK_OK(vxCopyTensorPatch(tensor, 1, SIZES(1), SIZES(2), PACKED, &value, VX_READ_ONLY, HOST));
    CHECK_EQ(value, -7);
    CHECK_OK(vxSwapTensorHandle(tensor, own, NULL));
    CHECK_OK(vxCopyTensorPatch(tensor, 1, SIZES(1), SIZES(2), PACKED, &value, VX_READ_ONLY, HOST));
    CHECK_EQ(value, 1);
}

static void slices_are_images(vx_size jump) {
    vx_tensor tensor = numbered();
    vx_rectangle_t rect = {1, 2, 3, 4};
    vx_object_array slices = vxCreateImageObjectArrayFromTensor(tensor, &rect, 2, jump, VX_DF_IMAGE_S16);
    CHECK_NOT_CREATED(vxCreateImageObjectArrayFromTensor(tensor, &rect, 3, jump, VX_DF_IMAGE_S16), BAD,
                      "of 3 slices");
    CHECK_NOT_CREATED(vxCreateImageObjectArrayFromTensor(tensor, &rect, 2, jump, VX_DF_IMAGE_U8),
                      VX_ERROR_INVALID_FORMAT, "VX_TYPE_INT16");
    CHECK_OK(vxReleaseTensor(&tensor));

    vx_image row =
        vxCreateImageFromROI((vx_image)vxGetObjectArrayItem(slices, 1), &(vx_rectangle_t){0, 1, 2, 2});
    vx_imagepatch_addressing_t addr = {.stride_x = 2, .stride_y = 4};
    vx_int16 pixels[2];
    CHECK_OK(vxCopyImagePatch(row, &(vx_rectangle_t){0, 0, 2, 1}, 0, &addr, pixels, VX_READ_ONLY, HOST));
    CHECK(pixels[0] == 231 && pixels[1] == 232);
}

static void bad_tensors_are_not_created(void) {
    CHECK_NOT_CREATED(vxCreateTensor(context, 0, DIMS, VX_TYPE_INT8, 0), BAD, "is 0; it must be 1 to 6");
    CHECK_NOT_CREATED(vxCreateTensor(context, 7, DIMS, VX_TYPE_INT8, 0), BAD, "is 7; it must be 1 to 6");
    CHECK_NOT_CREATED(vxCreateTensor(context, 2, NULL, VX_TYPE_INT8, 0), BAD, "dims is NULL");
    CHECK_NOT_CREATED(vxCreateTensor(context, 2, SIZES(3, 0), VX_TYPE_INT8, 0), VX_ERROR_INVALID_DIMENSION,
                      "[3, 0]");
    CHECK_NOT_CREATED(vxCreateTensor(context, 2, SIZES(SIZE_MAX / 2 + 1, 2), VX_TYPE_INT8, 0),
                      VX_ERROR_NO_MEMORY, "the limit");
    CHECK_NOT_CREATED(vxCreateTensor(context, 2, DIMS, VX_TYPE_INVALID, 0), VX_ERROR_INVALID_TYPE, "no type");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    views_and_patches_select_the_same_elements();
    a_placeholder_is_not_touched_before_the_swap();
    the_memory_of_the_library_can_be_swapped_out_and_back();
    slices_are_images(2);
    slices_are_images(2 * PACKED[2]);
    bad_tensors_are_not_created();
    CHECK_OK(vxReleaseContext(&context));
}
