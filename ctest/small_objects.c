/* The contents of scalars, arrays, tables, matrices, thresholds and remap tables. */
#include "check.h"

#include <stdint.h>

#define HOST VX_MEMORY_TYPE_HOST
static const vx_status BAD = VX_ERROR_INVALID_PARAMETERS;
static vx_context context;

static void scalars(void) {
    vx_rectangle_t given = {1, 2, 3, 4}, back[2] = {{0}, {9, 9, 9, 9}};
    vx_scalar scalar = vxCreateScalarWithSize(context, VX_TYPE_RECTANGLE, &given, sizeof given);
    CHECK_REFUSED(vxCopyScalarWithSize(scalar, 8, back, VX_WRITE_ONLY, HOST), BAD,
                  "VX_TYPE_RECTANGLE has 16 bytes");
    CHECK_REFUSED(vxCopyScalar(scalar, back, VX_WRITE_ONLY, 0), BAD, "it must be VX_MEMORY_TYPE_HOST");
    CHECK_REFUSED(vxCopyScalar(scalar, back, 0, HOST), BAD, "usage is 0x0");
    CHECK_OK(vxCopyScalarWithSize(scalar, sizeof back, back, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(&back[0], &given, sizeof given);
    CHECK_EQ(back[1].start_x, 9);
    CHECK_NOT_CREATED(vxCreateScalar(context, VX_TYPE_IMAGE, &given), VX_ERROR_INVALID_TYPE,
                      "the type is 0x80f");
}

static void check_items(vx_array array, const char *expected) {
    char items[16];
    CHECK_ATTRIBUTE(vxQueryArray, array, VX_ARRAY_NUMITEMS, vx_size, strlen(expected));
    CHECK_OK(vxCopyArrayRange(array, 0, strlen(expected), 1, items, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(items, expected, strlen(expected));
}

static void arrays(void) {
    vx_array array = vxCreateArray(context, VX_TYPE_CHAR, 6);
    CHECK_OK(vxAddArrayItems(array, 3, "a-b-c", 2));
    CHECK_OK(vxAddArrayItems(array, 2, "z", 0));
    CHECK_OK(vxAddArrayItems(array, 0, NULL, 1));
    CHECK_REFUSED(vxAddArrayItems(array, 2, "xy", 1), VX_FAILURE, "room for 1 more");
    CHECK_REFUSED(vxAddArrayItems(array, SIZE_MAX, "xy", 1), VX_FAILURE, "room for 1 more");
    CHECK_REFUSED(vxTruncateArray(array, 6), BAD, "at most the present 5");
    CHECK_REFUSED(vxCopyArrayRange(array, 4, 6, 1, "xy", VX_WRITE_ONLY, HOST), BAD,
                  "4..6; it must be within the 5 items");
    CHECK_REFUSED(vxCopyArrayRange(array, 0, 3, SIZE_MAX, "xy", VX_WRITE_ONLY, HOST), BAD,
                  "no memory is that large");
    check_items(array, "abczz");

    vx_map_id id;
    vx_size stride;
    void *base;
    CHECK_OK(vxMapArrayRange(array, 1, 3, &id, &stride, &base, VX_READ_AND_WRITE, HOST, 0));
    vxArrayItem(char, base, 1, stride) = 'C';
    CHECK_OK(vxUnmapArrayRange(array, id));
    CHECK_OK(vxTruncateArray(array, 4));
    check_items(array, "abCz");

    CHECK_NOT_CREATED(vxCreateArray(context, VX_TYPE_CHAR, 0), VX_ERROR_INVALID_DIMENSION, "size of 0");
    CHECK_NOT_CREATED(vxCreateArray(context, VX_TYPE_KEYPOINT, SIZE_MAX / 2), VX_ERROR_NO_MEMORY,
                      "the limit");
}

static void tables_and_distributions(void) {
    vx_map_id id;
    void *base;
    vx_int16 entries[3] = {-1, 0, 1};
    vx_lut lut = vxCreateLUT(context, VX_TYPE_INT16, 3);
    CHECK_OK(vxCopyLUT(lut, entries, VX_WRITE_ONLY, HOST));
    CHECK_OK(vxMapLUT(lut, &id, &base, VX_READ_ONLY, HOST, 0));
    CHECK_SAME_BYTES(base, entries, sizeof entries);
    CHECK_OK(vxUnmapLUT(lut, id));
    CHECK_REFUSED(vxMapLUT(lut, &id, &base, VX_READ_ONLY, HOST, 6), BAD, "flags is 0x6");
    CHECK_NOT_CREATED(vxCreateLUT(context, VX_TYPE_KEYPOINT, 3), VX_ERROR_INVALID_TYPE,
                      "it must be a number");

    vx_uint32 bins[3] = {9, 9, 9}, expected[3] = {0, 70000, 9};
    vx_distribution distribution = vxCreateDistribution(context, 2, 0, 256);
    CHECK_OK(vxMapDistribution(distribution, &id, &base, VX_READ_AND_WRITE, HOST, 0));
    ((vx_uint32 *)base)[1] = 70000;
    CHECK_OK(vxUnmapDistribution(distribution, id));
    CHECK_OK(vxCopyDistribution(distribution, bins, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(bins, expected, sizeof bins);
    CHECK_NOT_CREATED(vxCreateDistribution(context, 2, 0, 0), VX_ERROR_INVALID_DIMENSION, "size of 0");
}

static void check_pattern(vx_enum pattern, vx_size columns, vx_size rows, const char *picture) {
    vx_matrix matrix = vxCreateMatrixFromPattern(context, pattern, columns, rows);
    vx_uint8 cells[25] = {0};
    CHECK_REFUSED(vxCopyMatrix(matrix, cells, VX_WRITE_ONLY, HOST), BAD, "only VX_READ_ONLY");
    CHECK_OK(vxCopyMatrix(matrix, cells, VX_READ_ONLY, HOST));
    for (vx_size i = 0; i < columns * rows; i++) CHECK_EQ(cells[i], picture[i] == '#' ? 255 : 0);
}

static void matrices_and_convolutions(void) {
    check_pattern(VX_PATTERN_BOX, 2, 3, "######");
    check_pattern(VX_PATTERN_CROSS, 5, 3, "..#..#####..#..");
    check_pattern(VX_PATTERN_DISK, 5, 5, ".###.###############.###.");
    CHECK_NOT_CREATED(vxCreateMatrixFromPattern(context, VX_PATTERN_DISK, 4, 5), VX_ERROR_INVALID_DIMENSION,
                      "odd sides");
    CHECK_NOT_CREATED(vxCreateMatrixFromPatternAndOrigin(context, VX_PATTERN_BOX, 3, 3, 3, 0), BAD,
                      "the origin is (3, 0)");
    CHECK_NOT_CREATED(vxCreateMatrix(context, VX_TYPE_INT32, SIZE_MAX, SIZE_MAX), VX_ERROR_NO_MEMORY,
                      "the limit");

    vx_convolution convolution = vxCreateConvolution(context, 3, 5);
    vx_int16 given[15] = {1, -2, [14] = 300}, back[15];
    CHECK_OK(vxCopyConvolutionCoefficients(convolution, given, VX_WRITE_ONLY, HOST));
    CHECK_OK(vxSetConvolutionAttribute(convolution, VX_CONVOLUTION_SCALE, &(vx_uint32){1u << 31}, 4));
    CHECK_REFUSED(vxSetConvolutionAttribute(convolution, VX_CONVOLUTION_SCALE, &(vx_uint32){6}, 4), BAD,
                  "power of two");
    CHECK_ATTRIBUTE(vxQueryConvolution, convolution, VX_CONVOLUTION_SCALE, vx_uint32, 1u << 31);
    CHECK_OK(vxCopyConvolutionCoefficients(convolution, back, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(back, given, sizeof given);
    CHECK_NOT_CREATED(vxCreateConvolution(context, 4, 3), VX_ERROR_INVALID_DIMENSION,
                      "4x3; each side must be odd");
}

static void check_true_value(vx_df_image format, vx_pixel_value_t expected) {
    vx_threshold threshold =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, format);
    vx_pixel_value_t on_true, on_false;
    CHECK_OK(vxCopyThresholdOutput(threshold, &on_true, &on_false, VX_READ_ONLY, HOST));
    CHECK_EQ(on_true.U32, expected.U32);
    CHECK_EQ(on_false.U32, 0);
}

static void thresholds(void) {
    check_true_value(VX_DF_IMAGE_U1, (vx_pixel_value_t){.U1 = vx_true_e});
    check_true_value(VX_DF_IMAGE_U8, (vx_pixel_value_t){.U32 = 0xFF});
    check_true_value(VX_DF_IMAGE_S16, (vx_pixel_value_t){.U32 = 0xFFFF});
    check_true_value(VX_DF_IMAGE_NV12, (vx_pixel_value_t){.U32 = 0xFFFFFF});
    check_true_value(VX_DF_IMAGE_S32, (vx_pixel_value_t){.S32 = -1});

    vx_threshold range =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_RANGE, VX_DF_IMAGE_S16, VX_DF_IMAGE_U8);
    vx_pixel_value_t lower = {.S16 = -300}, upper = {.S16 = 400};
    CHECK_OK(vxCopyThresholdRange(range, &lower, &upper, VX_WRITE_ONLY, HOST));
    CHECK_REFUSED(vxCopyThresholdRange(range, &upper, NULL, VX_WRITE_ONLY, HOST), BAD, "is NULL");
    CHECK_REFUSED(vxCopyThresholdRange(range, &upper, &upper, VX_READ_AND_WRITE, HOST), BAD, "a copy needs");
    CHECK_REFUSED(vxCopyThresholdValue(range, &upper, VX_WRITE_ONLY, HOST), VX_ERROR_NOT_COMPATIBLE,
                  "it must be VX_THRESHOLD_TYPE_BINARY");
    CHECK_OK(vxCopyThresholdRange(range, &upper, &lower, VX_READ_ONLY, HOST));
    CHECK(upper.S16 == -300 && lower.S16 == 400);
}

static void a_remap_table_is_the_same_mapped_and_copied(void) {
    vx_remap remap = vxCreateRemap(context, 100, 100, 7, 4);
    vx_map_id id;
    vx_size stride;
    void *base;
    CHECK_OK(vxMapRemapPatch(remap, &(vx_rectangle_t){2, 1, 7, 4}, &id, &stride, &base,
                             VX_TYPE_COORDINATES2DF, VX_WRITE_ONLY, HOST));
    for (int y = 1; y < 4; y++)
        for (int x = 2; x < 7; x++)
            ((vx_coordinates2df_t *)((char *)base + (y - 1) * stride))[x - 2] = (vx_coordinates2df_t){x, y};
    CHECK_OK(vxUnmapRemapPatch(remap, id));

    vx_coordinates2df_t table[4][7];
    vx_rectangle_t whole = {0, 0, 7, 4};
    CHECK_OK(
        vxCopyRemapPatch(remap, &whole, sizeof table[0], table, VX_TYPE_COORDINATES2DF, VX_READ_ONLY, HOST));
    for (int y = 0; y < 4; y++)
        for (int x = 0; x < 7; x++) {
            int written = x >= 2 && y >= 1;
            CHECK(table[y][x].x == written * x && table[y][x].y == written * y);
        }
    CHECK_REFUSED(vxCopyRemapPatch(remap, &whole, 7, table, VX_TYPE_COORDINATES2DF, VX_READ_ONLY, HOST), BAD,
                  "at least 56");
    CHECK_REFUSED(vxCopyRemapPatch(remap, &whole, 56, table, VX_TYPE_COORDINATES2D, VX_READ_ONLY, HOST), BAD,
                  "it must be VX_TYPE_COORDINATES2DF");
    CHECK_NOT_CREATED(vxCreateRemap(context, 0, 1, 1, 1), VX_ERROR_INVALID_DIMENSION, "size of 0");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    scalars();
    arrays();
    tables_and_distributions();
    matrices_and_convolutions();
    thresholds();
    a_remap_table_is_the_same_mapped_and_copied();
    CHECK_OK(vxReleaseContext(&context));
}
