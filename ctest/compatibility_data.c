/* The OpenVX 1.0 ways to reach data see the same contents as today's. */
#include "check.h"

#include <VX/vx_compatibility.h>

#define HOST VX_MEMORY_TYPE_HOST
static const vx_status BAD = VX_ERROR_INVALID_PARAMETERS;
static const vx_rectangle_t WHOLE = {0, 0, 3, 2}, RIGHT = {1, 0, 3, 2};
static vx_context context;

static void check_pixels(vx_image image, const char *expected) {
    char pixels[6];
    vx_imagepatch_addressing_t addr = {.stride_x = 1, .stride_y = 3};
    CHECK_OK(vxCopyImagePatch(image, &WHOLE, 0, &addr, pixels, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(pixels, expected, 6);
}

static void images(void) {
    vx_image image = vxCreateImage(context, 3, 2, VX_DF_IMAGE_U8);
    vx_imagepatch_addressing_t addr = VX_IMAGEPATCH_ADDR_INIT;
    char packed[] = "abcdef", spread[] = "........";
    void *base = packed;
    CHECK_OK(vxAccessImagePatch(image, &WHOLE, 0, &addr, &base, VX_WRITE_ONLY));
    CHECK(base == packed && addr.stride_x == 1 && addr.stride_y == 3 && addr.dim_x == 3);
    CHECK_OK(vxCommitImagePatch(image, &WHOLE, 0, &addr, base));
    check_pixels(image, "abcdef");

    /* Kernels in the field write through a read-only access. */
    base = NULL;
    CHECK_OK(vxAccessImagePatch(image, &RIGHT, 0, &addr, &base, VX_READ_ONLY));
    *(char *)vxFormatImagePatchAddress2d(base, 0, 1, &addr) = 'E';
    CHECK_OK(vxCommitImagePatch(image, &RIGHT, 0, &addr, base));
    check_pixels(image, "abcdEf");

    base = spread;
    addr = (vx_imagepatch_addressing_t){.stride_x = 2, .stride_y = 5};
    CHECK_OK(vxAccessImagePatch(image, &RIGHT, 0, &addr, &base, VX_READ_AND_WRITE));
    CHECK(strcmp(spread, "b.c..E.f") == 0);
    spread[0] = '!';
    CHECK_OK(vxCommitImagePatch(image, NULL, 0, &addr, base));
    CHECK_REFUSED(vxCommitImagePatch(image, &RIGHT, 0, &addr, base), BAD, "an open access");
    check_pixels(image, "abcdEf");

    vx_rectangle_t rect = {2, 0, 12, 4};
    CHECK_EQ(vxComputeImagePatchSize(vxCreateImage(context, 12, 4, VX_DF_IMAGE_RGB), &rect, 0), 120);
    CHECK_EQ(vxComputeImagePatchSize(vxCreateImage(context, 12, 4, VX_DF_IMAGE_NV12), &rect, 1), 20);
    CHECK_REFUSED(vxComputeImagePatchSize(image, &rect, 0), 0, "it must be within");
}

static void arrays_tables_and_distributions(void) {
    vx_array array = vxCreateArray(context, VX_TYPE_CHAR, 4);
    CHECK_OK(vxAddArrayItems(array, 4, "abcd", 1));
    char items[] = "...";
    void *base = items;
    vx_size stride = 2;
    CHECK_OK(vxAccessArrayRange(array, 1, 3, &stride, &base, VX_READ_AND_WRITE));
    CHECK(strcmp(items, "b.c") == 0);
    items[2] = 'C';
    CHECK_OK(vxCommitArrayRange(array, 1, 3, base));
    base = NULL;
    CHECK_OK(vxAccessArrayRange(array, 0, 4, &stride, &base, VX_READ_ONLY));
    CHECK_EQ(stride, 1);
    CHECK_SAME_BYTES(base, "abCd", 4);
    CHECK_OK(vxCommitArrayRange(array, 0, 0, base));

    vx_lut lut = vxCreateLUT(context, VX_TYPE_UINT8, 3);
    base = NULL;
    CHECK_OK(vxAccessLUT(lut, &base, VX_WRITE_ONLY));
    memcpy(base, "xyz", 3);
    CHECK_OK(vxCommitLUT(lut, base));
    CHECK_OK(vxCopyLUT(lut, items, VX_READ_ONLY, HOST));
    CHECK(strcmp(items, "xyz") == 0);

    vx_distribution distribution = vxCreateDistribution(context, 2, 0, 2);
    vx_uint32 given[2] = {5, 6}, back[2];
    base = given;
    CHECK_OK(vxAccessDistribution(distribution, &base, VX_WRITE_ONLY));
    CHECK_OK(vxCommitDistribution(distribution, base));
    CHECK_OK(vxCopyDistribution(distribution, back, VX_READ_ONLY, HOST));
    CHECK_SAME_BYTES(back, given, sizeof given);
}

#define CHECK_ROUND_TRIP(object, write, read, copy, size)                                                    \
    do {                                                                                                     \
        vx_int16 given[9] = {1, 2, 3, 4, 5, 6, 7, 8, 9}, old_way[9] = {0}, new_way[9] = {0};                 \
        CHECK_OK(write(object, given));                                                                      \
        CHECK_OK(read(object, old_way));                                                                     \
        CHECK_OK(copy(object, new_way, VX_READ_ONLY, HOST));                                                 \
        CHECK_SAME_BYTES(old_way, given, size);                                                              \
        CHECK_SAME_BYTES(old_way, new_way, sizeof new_way);                                                  \
    } while (0)

static void whole_values_and_remap_points(void) {
    vx_scalar scalar = vxCreateScalar(context, VX_TYPE_INT64, NULL);
    vx_matrix matrix = vxCreateMatrix(context, VX_TYPE_INT32, 2, 2);
    vx_convolution convolution = vxCreateConvolution(context, 3, 3);
    CHECK_ROUND_TRIP(scalar, vxWriteScalarValue, vxReadScalarValue, vxCopyScalar, 8);
    CHECK_ROUND_TRIP(matrix, vxWriteMatrix, vxReadMatrix, vxCopyMatrix, 16);
    CHECK_ROUND_TRIP(convolution, vxWriteConvolutionCoefficients, vxReadConvolutionCoefficients,
                     vxCopyConvolutionCoefficients, 18);

    vx_remap remap = vxCreateRemap(context, 9, 9, 3, 2);
    vx_coordinates2df_t table[2][3], point;
    CHECK_OK(vxSetRemapPoint(remap, 2, 1, 1.5f, 2.5f));
    CHECK_OK(vxGetRemapPoint(remap, 2, 1, &point.x, &point.y));
    CHECK_OK(
        vxCopyRemapPatch(remap, &WHOLE, sizeof table[0], table, VX_TYPE_COORDINATES2DF, VX_READ_ONLY, HOST));
    CHECK(point.x == 1.5f && point.y == 2.5f);
    CHECK_SAME_BYTES(&table[1][2], &point, sizeof point);
    CHECK_REFUSED(vxSetRemapPoint(remap, ~0u, 0, 0, 0), BAD, "it must be within");
}

static vx_status set(vx_threshold threshold, vx_enum attribute, vx_int32 value) {
    return vxSetThresholdAttribute(threshold, attribute, &value, sizeof value);
}

static void thresholds(void) {
    vx_pixel_value_t first, second;
    vx_threshold binary = vxCreateThreshold(context, VX_THRESHOLD_TYPE_BINARY, VX_TYPE_UINT8);
    CHECK_OK(set(binary, VX_THRESHOLD_THRESHOLD_VALUE, 200));
    CHECK_OK(set(binary, VX_THRESHOLD_TRUE_VALUE, 1));
    CHECK_OK(set(binary, VX_THRESHOLD_FALSE_VALUE, 2));
    CHECK_REFUSED(set(binary, VX_THRESHOLD_THRESHOLD_VALUE, 256), VX_ERROR_INVALID_VALUE, "0..=255");
    CHECK_REFUSED(set(binary, VX_THRESHOLD_THRESHOLD_UPPER, 1), VX_ERROR_NOT_COMPATIBLE,
                  "VX_THRESHOLD_TYPE_RANGE");
    CHECK_REFUSED(set(binary, VX_THRESHOLD_DATA_TYPE, VX_TYPE_INT16), VX_ERROR_NOT_SUPPORTED,
                  "cannot be set");
    CHECK_OK(vxCopyThresholdValue(binary, &first, VX_READ_ONLY, HOST));
    CHECK_EQ(first.U8, 200);
    CHECK_OK(vxCopyThresholdOutput(binary, &first, &second, VX_READ_ONLY, HOST));
    CHECK(first.U8 == 1 && second.U8 == 2);

    vx_threshold range = vxCreateThreshold(context, VX_THRESHOLD_TYPE_RANGE, VX_TYPE_INT16);
    memset(&first, 0x55, sizeof first);
    first.S16 = -5;
    CHECK_OK(vxCopyThresholdRange(range, &first, &first, VX_WRITE_ONLY, HOST));
    CHECK_OK(set(range, VX_THRESHOLD_THRESHOLD_UPPER, 300));
    CHECK_ATTRIBUTE(vxQueryThreshold, range, VX_THRESHOLD_THRESHOLD_LOWER, vx_int32, -5);
    CHECK_ATTRIBUTE(vxQueryThreshold, range, VX_THRESHOLD_THRESHOLD_UPPER, vx_int32, 300);
    CHECK_ATTRIBUTE(vxQueryThreshold, range, VX_THRESHOLD_INPUT_FORMAT, vx_df_image, VX_DF_IMAGE_S16);
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    images();
    arrays_tables_and_distributions();
    whole_values_and_remap_points();
    thresholds();
    CHECK_OK(vxReleaseContext(&context));
}
