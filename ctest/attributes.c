/* Each query writes the right value and nothing more, and a refused one writes nothing. */
#include "check.h"

#include <VX/vx_compatibility.h>

enum { GUARD = 0xA5, ROOM = 64 };

static void check_guard(const vx_uint8 *buffer, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) CHECK_EQ(buffer[i], GUARD);
}

/* The value goes to an odd address. */
#define EXPECT(query, object, attribute, type, ...)                                                          \
    do {                                                                                                     \
        type expected = __VA_ARGS__;                                                                         \
        vx_uint8 buffer[ROOM];                                                                               \
        memset(buffer, GUARD, ROOM);                                                                         \
        CHECK_REFUSED(query(object, attribute, buffer + 1, sizeof expected - 1),                             \
                      VX_ERROR_INVALID_PARAMETERS, "the size is");                                           \
        CHECK_REFUSED(query(object, attribute, NULL, sizeof expected), VX_ERROR_INVALID_PARAMETERS,          \
                      "is NULL");                                                                            \
        CHECK_REFUSED(query(object, attribute + 0x40, buffer, sizeof expected), VX_ERROR_NOT_SUPPORTED,      \
                      #query);                                                                               \
        check_guard(buffer, 0, ROOM);                                                                        \
        CHECK_OK(query(object, attribute, buffer + 1, sizeof expected));                                     \
        CHECK_SAME_BYTES(buffer + 1, &expected, sizeof expected);                                            \
        check_guard(buffer, 0, 1);                                                                           \
        check_guard(buffer, 1 + sizeof expected, ROOM);                                                      \
    } while (0)

static void of_the_context(vx_context context) {
    EXPECT(vxQueryContext, context, VX_CONTEXT_VENDOR_ID, vx_uint16, VX_ID_DEFAULT);
    EXPECT(vxQueryContext, context, VX_CONTEXT_VERSION, vx_uint16, VX_VERSION_1_3);
    EXPECT(vxQueryContext, context, VX_CONTEXT_REFERENCES, vx_uint32, 0);
    EXPECT(vxQueryContext, context, VX_CONTEXT_MAX_TENSOR_DIMS, vx_size, 6);
    EXPECT(vxQueryContext, context, VX_CONTEXT_IMMEDIATE_BORDER_POLICY, vx_enum,
           VX_BORDER_POLICY_DEFAULT_TO_UNDEFINED);
    EXPECT(vxQueryReference, (vx_reference)context, VX_REFERENCE_TYPE, vx_enum, VX_TYPE_CONTEXT);
    EXPECT(vxQueryReference, (vx_reference)context, VX_REFERENCE_COUNT, vx_uint32, 1);
}

static void of_images(vx_context context) {
    vx_image image =
        vxCreateUniformImage(context, 6, 4, VX_DF_IMAGE_NV12, &(vx_pixel_value_t){.reserved = {1, 2, 3}});
    EXPECT(vxQueryImage, image, VX_IMAGE_WIDTH, vx_uint32, 6);
    EXPECT(vxQueryImage, image, VX_IMAGE_HEIGHT, vx_uint32, 4);
    EXPECT(vxQueryImage, image, VX_IMAGE_FORMAT, vx_df_image, VX_DF_IMAGE_NV12);
    EXPECT(vxQueryImage, image, VX_IMAGE_PLANES, vx_size, 2);
    EXPECT(vxQueryImage, image, VX_IMAGE_SPACE, vx_enum, VX_COLOR_SPACE_BT709);
    EXPECT(vxQueryImage, image, VX_IMAGE_RANGE, vx_enum, VX_CHANNEL_RANGE_FULL);
    EXPECT(vxQueryImage, image, VX_IMAGE_SIZE, vx_size, 36);
    EXPECT(vxQueryImage, image, VX_IMAGE_MEMORY_TYPE, vx_enum, VX_MEMORY_TYPE_NONE);
    EXPECT(vxQueryImage, image, VX_IMAGE_IS_UNIFORM, vx_bool, vx_true_e);
    EXPECT(vxQueryImage, image, VX_IMAGE_UNIFORM_VALUE, vx_pixel_value_t, {.reserved = {1, 2, 3}});

    vx_enum space = VX_COLOR_SPACE_BT601_625;
    CHECK_OK(vxSetImageAttribute(image, VX_IMAGE_SPACE, &space, sizeof space));
    CHECK_REFUSED(vxSetImageAttribute(image, VX_IMAGE_SPACE, &(vx_enum){1}, sizeof space),
                  VX_ERROR_INVALID_PARAMETERS, "the colour space is 0x1");
    CHECK_REFUSED(vxSetImageAttribute(image, VX_IMAGE_WIDTH, &space, sizeof space), VX_ERROR_NOT_SUPPORTED,
                  "VX_IMAGE_WIDTH cannot be set");
    EXPECT(vxQueryImage, image, VX_IMAGE_SPACE, vx_enum, space);

    /* Four-byte colour changed its code in OpenVX 1.3.2. Each program gets back the one that it gave. */
    EXPECT(vxQueryImage, vxCreateImage(context, 1, 1, VX_DF_IMAGE_RGBA), VX_IMAGE_FORMAT, vx_df_image,
           VX_DF_IMAGE('R', 'G', 'B', 'A'));
    EXPECT(vxQueryImage, vxCreateImage(context, 1, 1, VX_DF_IMAGE('R', 'G', 'B', 'X')), VX_IMAGE_FORMAT,
           vx_df_image, VX_DF_IMAGE('R', 'G', 'B', 'X'));

    vx_remap remap = vxCreateRemap(context, 2, 3, 4, 5);
    EXPECT(vxQueryRemap, remap, VX_REMAP_SOURCE_WIDTH, vx_uint32, 2);
    EXPECT(vxQueryRemap, remap, VX_REMAP_SOURCE_HEIGHT, vx_uint32, 3);
    EXPECT(vxQueryRemap, remap, VX_REMAP_DESTINATION_WIDTH, vx_uint32, 4);
    EXPECT(vxQueryRemap, remap, VX_REMAP_DESTINATION_HEIGHT, vx_uint32, 5);
}

static void of_tables(vx_context context) {
    vx_matrix matrix = vxCreateMatrix(context, VX_TYPE_FLOAT32, 3, 5);
    EXPECT(vxQueryMatrix, matrix, VX_MATRIX_TYPE, vx_enum, VX_TYPE_FLOAT32);
    EXPECT(vxQueryMatrix, matrix, VX_MATRIX_COLUMNS, vx_size, 3);
    EXPECT(vxQueryMatrix, matrix, VX_MATRIX_ROWS, vx_size, 5);
    EXPECT(vxQueryMatrix, matrix, VX_MATRIX_SIZE, vx_size, 60);
    EXPECT(vxQueryMatrix, matrix, VX_MATRIX_ORIGIN, vx_coordinates2d_t, {1, 2});
    EXPECT(vxQueryMatrix, matrix, VX_MATRIX_PATTERN, vx_enum, VX_PATTERN_OTHER);

    vx_convolution convolution = vxCreateConvolution(context, 3, 9);
    EXPECT(vxQueryConvolution, convolution, VX_CONVOLUTION_COLUMNS, vx_size, 3);
    EXPECT(vxQueryConvolution, convolution, VX_CONVOLUTION_ROWS, vx_size, 9);
    EXPECT(vxQueryConvolution, convolution, VX_CONVOLUTION_SCALE, vx_uint32, 1);
    EXPECT(vxQueryConvolution, convolution, VX_CONVOLUTION_SIZE, vx_size, 54);

    vx_distribution distribution = vxCreateDistribution(context, 5, -7, 30);
    EXPECT(vxQueryDistribution, distribution, VX_DISTRIBUTION_DIMENSIONS, vx_size, 1);
    EXPECT(vxQueryDistribution, distribution, VX_DISTRIBUTION_BINS, vx_size, 5);
    EXPECT(vxQueryDistribution, distribution, VX_DISTRIBUTION_OFFSET, vx_int32, -7);
    EXPECT(vxQueryDistribution, distribution, VX_DISTRIBUTION_RANGE, vx_uint32, 30);
    EXPECT(vxQueryDistribution, distribution, VX_DISTRIBUTION_WINDOW, vx_uint32, 6);
    EXPECT(vxQueryDistribution, distribution, VX_DISTRIBUTION_SIZE, vx_size, 20);

    vx_lut lut = vxCreateLUT(context, VX_TYPE_INT16, 101);
    EXPECT(vxQueryLUT, lut, VX_LUT_TYPE, vx_enum, VX_TYPE_INT16);
    EXPECT(vxQueryLUT, lut, VX_LUT_COUNT, vx_size, 101);
    EXPECT(vxQueryLUT, lut, VX_LUT_SIZE, vx_size, 202);
    EXPECT(vxQueryLUT, lut, VX_LUT_OFFSET, vx_uint32, 50);
}

static void of_values(vx_context context) {
    vx_scalar scalar = vxCreateScalar(context, VX_TYPE_KEYPOINT, NULL);
    EXPECT(vxQueryScalar, scalar, VX_SCALAR_TYPE, vx_enum, VX_TYPE_KEYPOINT);

    vx_threshold threshold =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_RANGE, VX_DF_IMAGE_S16, VX_DF_IMAGE_U8);
    EXPECT(vxQueryThreshold, threshold, VX_THRESHOLD_TYPE, vx_enum, VX_THRESHOLD_TYPE_RANGE);
    EXPECT(vxQueryThreshold, threshold, VX_THRESHOLD_INPUT_FORMAT, vx_df_image, VX_DF_IMAGE_S16);
    EXPECT(vxQueryThreshold, threshold, VX_THRESHOLD_OUTPUT_FORMAT, vx_df_image, VX_DF_IMAGE_U8);
    EXPECT(vxQueryThreshold, threshold, VX_THRESHOLD_DATA_TYPE, vx_enum, VX_TYPE_INT16);
    EXPECT(vxQueryThreshold, threshold, VX_THRESHOLD_TRUE_VALUE, vx_int32, 255);

    vx_array array = vxCreateArray(context, VX_TYPE_RECTANGLE, 7);
    EXPECT(vxQueryArray, array, VX_ARRAY_ITEMTYPE, vx_enum, VX_TYPE_RECTANGLE);
    EXPECT(vxQueryArray, array, VX_ARRAY_ITEMSIZE, vx_size, sizeof(vx_rectangle_t));
    EXPECT(vxQueryArray, array, VX_ARRAY_CAPACITY, vx_size, 7);
    EXPECT(vxQueryArray, array, VX_ARRAY_NUMITEMS, vx_size, 0);

    typedef vx_size shape[3];
    vx_tensor tensor = vxCreateTensor(context, 3, (shape){4, 5, 6}, VX_TYPE_INT16, 8);
    EXPECT(vxQueryTensor, tensor, VX_TENSOR_NUMBER_OF_DIMS, vx_size, 3);
    EXPECT(vxQueryTensor, tensor, VX_TENSOR_DIMS, shape, {4, 5, 6});
    EXPECT(vxQueryTensor, tensor, VX_TENSOR_DATA_TYPE, vx_enum, VX_TYPE_INT16);
    EXPECT(vxQueryTensor, tensor, VX_TENSOR_FIXED_POINT_POSITION, vx_int8, 8);

    vx_size roomy[5] = {9, 9, 9, 9, 9}, filled[5] = {4, 5, 6, 9, 9};
    CHECK_OK(vxQueryTensor(tensor, VX_TENSOR_DIMS, roomy, sizeof roomy));
    CHECK_SAME_BYTES(roomy, filled, sizeof roomy);
}

static void of_containers(vx_context context) {
    vx_pyramid pyramid = vxCreatePyramid(context, 3, VX_SCALE_PYRAMID_HALF, 9, 7, VX_DF_IMAGE_S16);
    EXPECT(vxQueryPyramid, pyramid, VX_PYRAMID_LEVELS, vx_size, 3);
    EXPECT(vxQueryPyramid, pyramid, VX_PYRAMID_SCALE, vx_float32, 0.5f);
    EXPECT(vxQueryPyramid, pyramid, VX_PYRAMID_WIDTH, vx_uint32, 9);
    EXPECT(vxQueryPyramid, pyramid, VX_PYRAMID_HEIGHT, vx_uint32, 7);
    EXPECT(vxQueryPyramid, pyramid, VX_PYRAMID_FORMAT, vx_df_image, VX_DF_IMAGE_S16);

    vx_object_array array = vxCreateObjectArray(context, (vx_reference)pyramid, 4);
    EXPECT(vxQueryObjectArray, array, VX_OBJECT_ARRAY_ITEMTYPE, vx_enum, VX_TYPE_PYRAMID);
    EXPECT(vxQueryObjectArray, array, VX_OBJECT_ARRAY_NUMITEMS, vx_size, 4);

    vx_delay delay = vxCreateDelay(context, (vx_reference)array, 2);
    EXPECT(vxQueryDelay, delay, VX_DELAY_TYPE, vx_enum, VX_TYPE_OBJECT_ARRAY);
    EXPECT(vxQueryDelay, delay, VX_DELAY_SLOTS, vx_size, 2);
}

int main(void) {
    vx_context context = vxCreateContext();
    capture_log(context);
    of_the_context(context);
    of_images(context);
    of_tables(context);
    of_values(context);
    of_containers(context);
    CHECK_OK(vxReleaseContext(&context));
}
