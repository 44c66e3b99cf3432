/* Images in the caller's memory: any layout, and swapping. */
#include "check.h"

enum { WIDTH = 5, HEIGHT = 3, GUARD = 0xA5 };
static const vx_rectangle_t WHOLE = {0, 0, WIDTH, HEIGHT};
static vx_context context;

static vx_image wrap(void *base, vx_int32 stride_x, vx_int32 stride_y) {
    vx_imagepatch_addressing_t addr = {
        .dim_x = WIDTH, .dim_y = HEIGHT, .stride_x = stride_x, .stride_y = stride_y};
    return vxCreateImageFromHandle(context, VX_DF_IMAGE_U16, &addr, &base, VX_MEMORY_TYPE_HOST);
}

static vx_status map(vx_image image, vx_map_id *id, void **base) {
    vx_imagepatch_addressing_t addr;
    return vxMapImagePatch(image, &(vx_rectangle_t){0, 0, 1, 1}, 0, id, &addr, base, VX_READ_ONLY,
                           VX_MEMORY_TYPE_HOST, 0);
}

static void only_the_pixels_change(int offset, vx_int32 stride_x, vx_int32 stride_y, vx_uint32 flags) {
    vx_uint8 memory[256], expected[256];
    memset(memory, GUARD, sizeof memory);
    memset(expected, GUARD, sizeof expected);
    vx_image image = wrap(memory + offset, stride_x, stride_y);
    CHECK_ATTRIBUTE(vxQueryImage, image, VX_IMAGE_MEMORY_TYPE, vx_enum, VX_MEMORY_TYPE_HOST);
    CHECK_OK(vxSetImagePixelValues(image, &(vx_pixel_value_t){.U16 = 0x0102}));

    vx_map_id id;
    vx_imagepatch_addressing_t addr;
    void *base;
    CHECK_OK(
        vxMapImagePatch(image, &WHOLE, 0, &id, &addr, &base, VX_READ_AND_WRITE, VX_MEMORY_TYPE_HOST, flags));
    if (flags == VX_NOGAP_X) CHECK_EQ(addr.stride_x, 2);
    if (flags == 0 || stride_x == 2)
        CHECK(base == memory + offset && addr.stride_x == stride_x && addr.stride_y == stride_y);
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            *(vx_uint8 *)vxFormatImagePatchAddress2d(base, x, y, &addr) += y * WIDTH + x;
            memcpy(&expected[offset + y * stride_y + x * stride_x], &(vx_uint16){0x0102 + y * WIDTH + x}, 2);
        }
    }
    CHECK_OK(vxUnmapImagePatch(image, id));
    CHECK_SAME_BYTES(memory, expected, sizeof memory);
    CHECK_OK(vxReleaseImage(&image));
}

static void views_follow_a_swap(void) {
    vx_uint16 first[HEIGHT][WIDTH], second[HEIGHT][WIDTH];
    vx_image image = wrap(first, 2, 2 * WIDTH),
             region = vxCreateImageFromROI(image, &(vx_rectangle_t){2, 1, 4, 3});
    void *next = second, *previous = NULL, *base;
    vx_map_id id;

    CHECK_OK(map(region, &id, &base));
    CHECK_REFUSED(vxSwapImageHandle(image, &next, &previous, 1), VX_FAILURE, "1 open maps");
    CHECK_OK(vxUnmapImagePatch(region, id));
    CHECK_REFUSED(vxSwapImageHandle(image, &next, &previous, 2), VX_ERROR_INVALID_PARAMETERS,
                  "num_planes is 2");
    CHECK_REFUSED(vxSwapImageHandle(image, &(void *){NULL}, &previous, 1), VX_ERROR_INVALID_PARAMETERS,
                  "new_ptrs is NULL");
    CHECK_REFUSED(vxSwapImageHandle(region, &next, &previous, 1), VX_ERROR_INVALID_PARAMETERS,
                  "not created from a handle");
    CHECK_EQ(previous, NULL);

    /* One array may both give and receive. */
    CHECK_OK(vxSwapImageHandle(image, &next, &next, 1));
    CHECK_EQ(next, first);
    CHECK_OK(map(region, &id, &base));
    CHECK_EQ(base, &second[1][2]);

    /* The region's open map goes with it. */
    CHECK_OK(vxReleaseImage(&region));
    CHECK_OK(vxSwapImageHandle(image, NULL, &previous, 1));
    CHECK_EQ(previous, second);
    CHECK_REFUSED(map(image, &id, &base), VX_ERROR_NO_MEMORY, "its handle is NULL");
    CHECK_REFUSED(vxSetImagePixelValues(image, &(vx_pixel_value_t){.U16 = 1}), VX_ERROR_NO_MEMORY,
                  "its handle is NULL");
}

static void a_refused_map_leaves_none_open(void) {
    vx_uint16 pixels[HEIGHT][WIDTH];
    vx_image image = wrap(pixels, 2, 2 * WIDTH);
    vx_map_id id;
    void *base;
    CHECK_REFUSED(map(image, NULL, &base), VX_ERROR_INVALID_PARAMETERS, "map_id is NULL");
    CHECK_REFUSED(map(image, &id, NULL), VX_ERROR_INVALID_PARAMETERS, "ptr is NULL");
    CHECK_OK(vxSwapImageHandle(image, NULL, NULL, 1));
}

static void each_plane_has_its_own_layout(void) {
    vx_uint8 luma[2][4] = {0}, chroma[2][3] = {0};
    vx_imagepatch_addressing_t addrs[] = {{.dim_x = 4, .dim_y = 2, .stride_x = 1, .stride_y = 4},
                                          {.stride_x = 3}};
    vx_image image = vxCreateImageFromHandle(context, VX_DF_IMAGE_NV21, addrs, (void *[]){luma, chroma},
                                             VX_MEMORY_TYPE_HOST);
    CHECK_OK(vxSetImagePixelValues(image, &(vx_pixel_value_t){.YUV = {1, 2, 3}}));
    CHECK_SAME_BYTES(luma, "\1\1\1\1\1\1\1\1", sizeof luma);
    CHECK_SAME_BYTES(chroma, "\3\2\0\3\2\0", sizeof chroma);

    addrs[1].stride_x = 1;
    CHECK_NOT_CREATED(vxCreateImageFromHandle(context, VX_DF_IMAGE_NV21, addrs, (void *[]){luma, chroma},
                                              VX_MEMORY_TYPE_HOST),
                      VX_ERROR_INVALID_PARAMETERS,
                      "plane 1: the stride of dimension 0 is 1; it must be at least 2");
    CHECK_NOT_CREATED(wrap(luma, 2, 9), VX_ERROR_INVALID_PARAMETERS, "is 9; it must be at least 10");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    for (int offset = 100; offset < 104; offset++)
        for (int stride_x = 2; stride_x < 6; stride_x++)
            for (int padding = 0; padding < 4; padding++)
                for (vx_uint32 flags = 0; flags <= VX_NOGAP_X; flags++) {
                    only_the_pixels_change(offset, stride_x, WIDTH * stride_x + padding, flags);
                    only_the_pixels_change(offset, stride_x, -WIDTH * stride_x - padding, flags);
                }
    views_follow_a_swap();
    a_refused_map_leaves_none_open();
    each_plane_has_its_own_layout();
    CHECK_OK(vxReleaseContext(&context));
}
