/* Images in the library's memory: patches of every format, regions, channels and single colours. */
#include "check.h"

enum { WIDTH = 24, HEIGHT = 6 };
static const vx_rectangle_t WHOLE = {0, 0, WIDTH, HEIGHT};

typedef struct {
    vx_df_image format;
    vx_uint32 plane, bytes, step;
    /* How a row starts when every pixel is the value with the bytes 1, 2, 3, 4. */
    vx_uint8 filled[4];
} plane_info;

static const plane_info PLANES[] = {
    {VX_DF_IMAGE_U8, 0, 1, 1, {1, 1, 1, 1}},   {VX_DF_IMAGE_U16, 0, 2, 1, {1, 2, 1, 2}},
    {VX_DF_IMAGE_S16, 0, 2, 1, {1, 2, 1, 2}},  {VX_DF_IMAGE_U32, 0, 4, 1, {1, 2, 3, 4}},
    {VX_DF_IMAGE_S32, 0, 4, 1, {1, 2, 3, 4}},  {VX_DF_IMAGE_RGB, 0, 3, 1, {1, 2, 3, 1}},
    {VX_DF_IMAGE_RGBX, 0, 4, 1, {1, 2, 3, 4}}, {VX_DF_IMAGE_RGBA, 0, 4, 1, {1, 2, 3, 4}},
    {VX_DF_IMAGE_YUYV, 0, 2, 1, {1, 2, 1, 3}}, {VX_DF_IMAGE_UYVY, 0, 2, 1, {2, 1, 3, 1}},
    {VX_DF_IMAGE_NV12, 0, 1, 1, {1, 1, 1, 1}}, {VX_DF_IMAGE_NV12, 1, 2, 2, {2, 3, 2, 3}},
    {VX_DF_IMAGE_NV21, 1, 2, 2, {3, 2, 3, 2}}, {VX_DF_IMAGE_IYUV, 1, 1, 2, {2, 2, 2, 2}},
    {VX_DF_IMAGE_IYUV, 2, 1, 2, {3, 3, 3, 3}}, {VX_DF_IMAGE_YUV4, 2, 1, 1, {3, 3, 3, 3}},
};

static vx_context context;

typedef struct {
    vx_map_id id;
    vx_imagepatch_addressing_t addr;
    void *base;
} mapping;

static mapping map(vx_image image, vx_rectangle_t rect, vx_uint32 plane, vx_enum usage) {
    mapping map;
    CHECK_OK(vxMapImagePatch(image, &rect, plane, &map.id, &map.addr, &map.base, usage, VX_MEMORY_TYPE_HOST,
                             VX_NOGAP_X));
    return map;
}

static vx_uint8 *pixel(const mapping *map, vx_uint32 x, vx_uint32 y) {
    return vxFormatImagePatchAddress2d(map->base, x, y, &map->addr);
}

/* Only the strides count, so the rest is rubbish. */
static vx_status copy(vx_image image, vx_rectangle_t rect, vx_uint32 plane, void *data, int stride_x,
                      int stride_y, vx_enum usage) {
    vx_imagepatch_addressing_t addr;
    memset(&addr, 0xEE, sizeof addr);
    addr.stride_x = stride_x;
    addr.stride_y = stride_y;
    return vxCopyImagePatch(image, &rect, plane, &addr, data, usage, VX_MEMORY_TYPE_HOST);
}

static void a_copy_a_map_and_a_region_agree(const plane_info *info) {
    vx_image image = vxCreateImage(context, WIDTH, HEIGHT, info->format);
    vx_rectangle_t rect = {4, 2, 10, 6};
    vx_uint8 given[4][6][5], back[4][6][5] = {0};
    for (size_t i = 0; i < sizeof given; i++) ((vx_uint8 *)given)[i] = (vx_uint8)(i + 1);
    CHECK_OK(copy(image, rect, info->plane, given, 5, 30, VX_WRITE_ONLY));

    mapping whole = map(image, WHOLE, info->plane, VX_READ_ONLY);
    CHECK(whole.addr.dim_x == WIDTH && whole.addr.dim_y == HEIGHT && whole.addr.step_x == info->step);
    CHECK_EQ(whole.addr.stride_x, info->bytes);
    for (vx_uint32 y = 0; y < HEIGHT; y++) {
        for (vx_uint32 x = 0; x < WIDTH; x++) {
            int inside = x >= 4 && x < 10 && y >= 2;
            const vx_uint8 zero[4] = {0},
                           *expected = inside ? given[(y - 2) / info->step][(x - 4) / info->step] : zero;
            CHECK_SAME_BYTES(pixel(&whole, x, y), expected, info->bytes);
            CHECK_EQ(vxFormatImagePatchAddress1d(whole.base, y * WIDTH + x, &whole.addr),
                     pixel(&whole, x, y));
        }
    }
    CHECK_EQ(pixel(&whole, WIDTH, 0), NULL);

    vx_image outer = vxCreateImageFromROI(image, &(vx_rectangle_t){2, 2, 20, 6});
    vx_image inner = vxCreateImageFromROI(outer, &(vx_rectangle_t){2, 0, 8, 4});
    CHECK_EQ(map(inner, (vx_rectangle_t){0, 0, 6, 4}, info->plane, VX_READ_ONLY).base, pixel(&whole, 4, 2));
    CHECK_OK(copy(inner, (vx_rectangle_t){0, 0, 6, 4}, info->plane, back, 5, 30, VX_READ_ONLY));
    for (vx_uint32 y = 0; y < 4; y++)
        for (vx_uint32 x = 0; x < 6; x++)
            for (vx_uint32 byte = 0; byte < 5; byte++) {
                int copied = y < 4 / info->step && x < 6 / info->step && byte < info->bytes;
                CHECK_EQ(back[y][x][byte], copied ? given[y][x][byte] : 0);
            }
}

static void one_colour_fills_each_plane(const plane_info *info) {
    vx_pixel_value_t value = {.reserved = {1, 2, 3, 4}};
    vx_image images[] = {vxCreateImage(context, WIDTH, HEIGHT, info->format),
                         vxCreateUniformImage(context, WIDTH, HEIGHT, info->format, &value)};
    CHECK_OK(vxSetImagePixelValues(images[0], &value));
    for (int i = 0; i < 2; i++) {
        mapping whole = map(images[i], WHOLE, info->plane, VX_READ_ONLY);
        CHECK_SAME_BYTES(pixel(&whole, 0, 0), info->filled, 4);
        CHECK_SAME_BYTES(pixel(&whole, WIDTH - 2, HEIGHT - 1), info->filled, info->bytes);
    }
}

static vx_uint32 bits_of_row(vx_image image) {
    vx_uint32 row = 0;
    CHECK_OK(copy(image, (vx_rectangle_t){0, 0, WIDTH, 1}, 0, &row, 0, 3, VX_READ_ONLY));
    return row;
}

static void one_bit_patches_touch_only_their_bits(void) {
    vx_image image = vxCreateImage(context, WIDTH, 1, VX_DF_IMAGE_U1);
    for (vx_uint32 start = 0; start < WIDTH; start++) {
        for (vx_uint32 end = start + 1; end <= WIDTH; end++) {
            vx_rectangle_t rect = {start, 0, end, 1};
            vx_uint32 ones = ~0u, span = (1u << end) - (1u << start);
            CHECK_OK(vxSetImagePixelValues(image, &(vx_pixel_value_t){.U1 = vx_false_e}));
            CHECK_OK(copy(image, rect, 0, &ones, 0, 4, VX_WRITE_ONLY));
            CHECK_EQ(bits_of_row(image), span);

            mapping patch = map(image, rect, 0, VX_READ_ONLY);
            CHECK(patch.addr.stride_x == 0 && patch.addr.stride_x_bits == 1);
            CHECK_EQ(patch.addr.dim_x, end - start / 8 * 8);
            CHECK_EQ(*pixel(&patch, patch.addr.dim_x - 1, 0), span >> (end - 1) / 8 * 8);
            CHECK_OK(vxUnmapImagePatch(image, patch.id));

            if (start % 8 == 0) {
                CHECK_OK(vxSetImagePixelValues(image, &(vx_pixel_value_t){.U1 = vx_true_e}));
                CHECK_OK(vxSetImagePixelValues(vxCreateImageFromROI(image, &rect),
                                               &(vx_pixel_value_t){.U1 = vx_false_e}));
                CHECK_EQ(bits_of_row(image), 0xFFFFFF & ~span);
            }
        }
    }
    CHECK_NOT_CREATED(vxCreateImageFromROI(image, &(vx_rectangle_t){3, 0, 16, 1}),
                      VX_ERROR_INVALID_PARAMETERS, "multiple of 8");
}

static void a_channel_shares_its_plane(void) {
    vx_image image = vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_IYUV);
    vx_image v =
        vxCreateImageFromChannel(vxCreateImageFromROI(image, &(vx_rectangle_t){4, 2, 12, 6}), VX_CHANNEL_V);
    CHECK_ATTRIBUTE(vxQueryImage, v, VX_IMAGE_FORMAT, vx_df_image, VX_DF_IMAGE_U8);
    CHECK_ATTRIBUTE(vxQueryImage, v, VX_IMAGE_WIDTH, vx_uint32, 4);
    mapping plane = map(image, WHOLE, 2, VX_READ_ONLY);
    CHECK_EQ(map(v, (vx_rectangle_t){1, 1, 2, 2}, 0, VX_READ_ONLY).base, pixel(&plane, 6, 4));

    CHECK_NOT_CREATED(vxCreateImageFromChannel(vxCreateImage(context, 2, 2, VX_DF_IMAGE_NV12), VX_CHANNEL_U),
                      VX_ERROR_INVALID_PARAMETERS, "VX_CHANNEL_U of 2x2 NV12 is not a plane");
    CHECK_NOT_CREATED(vxCreateImageFromROI(image, &(vx_rectangle_t){1, 0, 5, 2}), VX_ERROR_INVALID_PARAMETERS,
                      "multiples of 2x2");
}

static void uniform_images_and_their_views_are_read_only(void) {
    vx_pixel_value_t value = {.YUV = {1, 2, 3}};
    vx_image image = vxCreateUniformImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_YUV4, &value);
    vx_image all[] = {image, vxCreateImageFromROI(image, &WHOLE),
                      vxCreateImageFromChannel(image, VX_CHANNEL_U)};
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        vx_uint8 byte = 9;
        CHECK_REFUSED(copy(all[i], (vx_rectangle_t){0, 0, 1, 1}, 0, &byte, 1, 1, VX_WRITE_ONLY),
                      VX_ERROR_INVALID_PARAMETERS, "only VX_READ_ONLY");
        CHECK_REFUSED(vxSetImagePixelValues(all[i], &value), VX_ERROR_INVALID_REFERENCE, "uniform");
        CHECK_OK(vxQueryImage(all[i], VX_IMAGE_UNIFORM_VALUE, &value, sizeof value));
        CHECK_EQ(value.U8, i == 2 ? 2 : 1);
        CHECK_EQ(*(vx_uint8 *)map(all[i], WHOLE, 0, VX_READ_ONLY).base, value.U8);
    }
}

static void check_valid(vx_image image, vx_rectangle_t expected) {
    vx_rectangle_t valid;
    CHECK_OK(vxGetValidRegionImage(image, &valid));
    CHECK_SAME_BYTES(&valid, &expected, sizeof valid);
}

static void a_region_starts_with_its_share_of_the_valid_pixels(void) {
    vx_image image = vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_U8);
    vx_rectangle_t valid = {3, 1, 10, 5};
    CHECK_OK(vxSetImageValidRectangle(image, &valid));
    check_valid(vxCreateImageFromROI(image, &(vx_rectangle_t){1, 2, 20, 4}), (vx_rectangle_t){2, 0, 9, 2});
    CHECK_REFUSED(vxSetImageValidRectangle(image, &(vx_rectangle_t){0, 0, WIDTH + 1, 1}),
                  VX_ERROR_INVALID_PARAMETERS, "within (0, 0)..(24, 6)");
    CHECK_REFUSED(vxSetImageValidRectangle(image, &(vx_rectangle_t){5, 0, 4, 1}), VX_ERROR_INVALID_PARAMETERS,
                  "in order");
    check_valid(image, valid);
    CHECK_OK(vxSetImageValidRectangle(image, NULL));
    check_valid(image, WHOLE);
}

static void bad_patches_change_nothing(void) {
    vx_image image = vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_U16);
    vx_uint16 data[HEIGHT][WIDTH], zeros[HEIGHT][WIDTH] = {0};
    memset(data, 1, sizeof data);
    const vx_status bad = VX_ERROR_INVALID_PARAMETERS;
    CHECK_REFUSED(copy(image, (vx_rectangle_t){0, 0, WIDTH, 7}, 0, data, 2, 48, VX_WRITE_ONLY), bad,
                  "(0, 0)..(24, 7); it must be within");
    CHECK_REFUSED(copy(image, (vx_rectangle_t){4, 0, 4, 1}, 0, data, 2, 48, VX_WRITE_ONLY), bad, "not empty");
    CHECK_REFUSED(copy(image, WHOLE, 1, data, 2, 48, VX_WRITE_ONLY), bad,
                  "the plane is 1; it must be below 1");
    CHECK_REFUSED(copy(image, WHOLE, 0, data, 1, 48, VX_WRITE_ONLY), bad, "is 1; it must be at least 2");
    CHECK_REFUSED(copy(image, WHOLE, 0, data, 2, 47, VX_WRITE_ONLY), bad, "is 47; it must be at least 48");
    CHECK_REFUSED(copy(image, WHOLE, 0, data, 2, 48, VX_READ_AND_WRITE), bad, "a copy needs");
    CHECK_REFUSED(copy(image, WHOLE, 0, NULL, 2, 48, VX_WRITE_ONLY), bad, "is NULL");
    CHECK_OK(copy(image, WHOLE, 0, data, 2, 48, VX_READ_ONLY));
    CHECK_SAME_BYTES(data, zeros, sizeof data);

    mapping patch = map(image, WHOLE, 0, VX_READ_ONLY);
    CHECK_REFUSED(vxUnmapImagePatch(vxCreateImage(context, 1, 1, VX_DF_IMAGE_U8), patch.id), bad,
                  "open map of this object");
    CHECK_OK(vxUnmapImagePatch(image, patch.id));
    CHECK_REFUSED(vxUnmapImagePatch(image, patch.id), bad, "open map");
}

static void bad_images_are_not_created(void) {
    CHECK_NOT_CREATED(vxCreateImage(context, 0, 4, VX_DF_IMAGE_U8), VX_ERROR_INVALID_DIMENSION,
                      "image 0x4 U8");
    CHECK_NOT_CREATED(vxCreateImage(context, 639, 480, VX_DF_IMAGE_UYVY), VX_ERROR_INVALID_DIMENSION,
                      "multiple of 2x1");
    CHECK_NOT_CREATED(vxCreateImage(context, ~0u, ~0u, VX_DF_IMAGE_U32), VX_ERROR_INVALID_DIMENSION,
                      "the limit is");
    CHECK_NOT_CREATED(vxCreateImage(context, 1 << 24, 1 << 24, VX_DF_IMAGE_U8), VX_ERROR_NO_MEMORY,
                      "the limit of");
    CHECK_NOT_CREATED(vxCreateImage(context, 4, 4, VX_DF_IMAGE_VIRT), VX_ERROR_INVALID_FORMAT, "no format");
    CHECK_NOT_CREATED(vxCreateImage(context, 4, 4, VX_DF_IMAGE('B', 'G', 'R', 0)), VX_ERROR_INVALID_FORMAT,
                      "\"BGR\\x00\"");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    for (size_t i = 0; i < COUNT_OF(PLANES); i++) {
        a_copy_a_map_and_a_region_agree(&PLANES[i]);
        one_colour_fills_each_plane(&PLANES[i]);
    }
    one_bit_patches_touch_only_their_bits();
    a_channel_shares_its_plane();
    uniform_images_and_their_views_are_read_only();
    a_region_starts_with_its_share_of_the_valid_pixels();
    bad_patches_change_nothing();
    bad_images_are_not_created();
    CHECK_OK(vxReleaseContext(&context));
}
