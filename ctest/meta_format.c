/* What a validator says through a meta format becomes the description of a virtual output. */
#include "check.h"

#include <VX/vx_compatibility.h>

#define SET(meta, attribute, type, ...)                                                                      \
    vxSetMetaFormatAttribute(meta, attribute, &(type){__VA_ARGS__}, sizeof(type))

typedef vx_size six_sizes[6];
static vx_context context;
static void (*describe)(vx_meta_format meta);

static vx_status VX_CALLBACK validate(vx_node node, const vx_reference parameters[], vx_uint32 count,
                                      vx_meta_format metas[]) {
    (void)node, (void)parameters, (void)count;
    describe(metas[1]);
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK do_nothing(vx_node node, const vx_reference parameters[], vx_uint32 count) {
    (void)node, (void)parameters, (void)count;
    return VX_SUCCESS;
}

/* Adds a node from an 8x8 image to `output`, and verifies the graph. */
static vx_status verify(vx_graph graph, void *output, void (*validator)(vx_meta_format meta)) {
    vx_enum id, type;
    char name[32];
    CHECK_OK(vxQueryReference(output, VX_REFERENCE_TYPE, &type, sizeof type));
    CHECK_OK(vxAllocateUserKernelId(context, &id));
    snprintf(name, sizeof name, "test.describe%x", (unsigned)id);
    vx_kernel kernel = vxAddUserKernel(context, name, id, do_nothing, 2, validate, NULL, NULL);
    CHECK_OK(vxAddParameterToKernel(kernel, 0, VX_INPUT, VX_TYPE_IMAGE, VX_PARAMETER_STATE_REQUIRED));
    CHECK_OK(vxAddParameterToKernel(kernel, 1, VX_OUTPUT, type, VX_PARAMETER_STATE_REQUIRED));
    CHECK_OK(vxFinalizeKernel(kernel));

    vx_image input = vxCreateImage(context, 8, 8, VX_DF_IMAGE_U8);
    CHECK_OK(vxSetImageValidRectangle(input, &(vx_rectangle_t){1, 0, 8, 7}));
    vx_node node = vxCreateGenericNode(graph, kernel);
    CHECK_OK(vxSetParameterByIndex(node, 0, (vx_reference)input));
    CHECK_OK(vxSetParameterByIndex(node, 1, output));
    describe = validator;
    return vxVerifyGraph(graph);
}

static void an_image(vx_meta_format meta) {
    CHECK_OK(SET(meta, VX_IMAGE_WIDTH, vx_uint32, 8));
    CHECK_OK(SET(meta, VX_IMAGE_FORMAT, vx_df_image, VX_DF_IMAGE_S16));
    CHECK_OK(SET(meta, VX_IMAGE_HEIGHT, vx_uint32, 8));
    CHECK_OK(SET(meta, VX_META_FORMAT_ATTRIBUTE_DELTA_RECTANGLE, vx_delta_rectangle_t, 1, 1, -1, -1));

    CHECK_REFUSED(SET(meta, VX_IMAGE_WIDTH, vx_size, 9), VX_ERROR_INVALID_PARAMETERS, "the size is 8");
    CHECK_REFUSED(SET(meta, VX_IMAGE_FORMAT, vx_df_image, 1), VX_ERROR_INVALID_FORMAT, "the format is");
    CHECK_REFUSED(SET(meta, VX_IMAGE_PLANES, vx_size, 2), VX_ERROR_NOT_SUPPORTED, "cannot be set");
    CHECK_REFUSED(SET(meta, VX_ARRAY_CAPACITY, vx_size, 2), VX_ERROR_INVALID_TYPE, "one of VX_TYPE_IMAGE");
    CHECK_REFUSED(vxSetMetaFormatFromReference(meta, (vx_reference)vxCreateLUT(context, VX_TYPE_UINT8, 2)),
                  VX_ERROR_INVALID_TYPE, "it must be a VX_TYPE_IMAGE");
    CHECK_ATTRIBUTE(vxQueryMetaFormatAttribute, meta, VX_IMAGE_WIDTH, vx_uint32, 8);
    CHECK_ATTRIBUTE(vxQueryMetaFormatAttribute, meta, VX_IMAGE_FORMAT, vx_df_image, VX_DF_IMAGE_S16);
}

static void images(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_image image = vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT);
    CHECK_OK(verify(graph, image, an_image));
    CHECK_ATTRIBUTE(vxQueryImage, image, VX_IMAGE_HEIGHT, vx_uint32, 8);
    CHECK_ATTRIBUTE(vxQueryImage, image, VX_IMAGE_FORMAT, vx_df_image, VX_DF_IMAGE_S16);

    vx_rectangle_t valid, expected = {2, 1, 7, 6};
    CHECK_OK(vxProcessGraph(graph));
    CHECK_OK(vxGetValidRegionImage(image, &valid));
    CHECK_SAME_BYTES(&valid, &expected, sizeof valid);

    CHECK_REFUSED(verify(vxCreateGraph(context), vxCreateImage(context, 8, 9, VX_DF_IMAGE_S16), an_image),
                  VX_ERROR_INVALID_DIMENSION, "it must be image 8x8 S16");
}

/* Modules pass their whole array of sizes, with rubbish past the rank, before or after the rank itself. */
static void sizes_after_rank(vx_meta_format meta) {
    CHECK_OK(SET(meta, VX_TENSOR_NUMBER_OF_DIMS, vx_size, 2));
    CHECK_REFUSED(SET(meta, VX_TENSOR_DIMS, vx_size, 4), VX_ERROR_INVALID_PARAMETERS,
                  "must cover 2 dimensions");
    CHECK_OK(SET(meta, VX_TENSOR_DIMS, six_sizes, 4, 5, (vx_size)-1, 0, 7, 7));
    CHECK_OK(SET(meta, VX_TENSOR_DATA_TYPE, vx_enum, VX_TYPE_INT16));
}

static void sizes_before_rank(vx_meta_format meta) {
    CHECK_OK(SET(meta, VX_TENSOR_DIMS, six_sizes, 4, 5, (vx_size)-1, 0, 7, 7));
    CHECK_OK(SET(meta, VX_TENSOR_DATA_TYPE, vx_enum, VX_TYPE_INT16));
    CHECK_OK(SET(meta, VX_TENSOR_NUMBER_OF_DIMS, vx_size, 2));
}

static void like_a_tensor(vx_meta_format meta) {
    vx_tensor exemplar = vxCreateTensor(context, 2, (vx_size[]){4, 5}, VX_TYPE_UINT8, 0);
    CHECK_OK(vxSetMetaFormatFromReference(meta, (vx_reference)exemplar));
    CHECK_OK(SET(meta, VX_TENSOR_DATA_TYPE, vx_enum, VX_TYPE_INT16));
}

static void tensors(void (*validator)(vx_meta_format meta)) {
    vx_graph graph = vxCreateGraph(context);
    vx_size dims[2] = {0, 0};
    vx_tensor tensor = vxCreateVirtualTensor(graph, 2, dims, VX_TYPE_INVALID, 0);
    CHECK_OK(verify(graph, tensor, validator));
    CHECK_OK(vxQueryTensor(tensor, VX_TENSOR_DIMS, dims, sizeof dims));
    CHECK(dims[0] == 4 && dims[1] == 5);
    CHECK_ATTRIBUTE(vxQueryTensor, tensor, VX_TENSOR_DATA_TYPE, vx_enum, VX_TYPE_INT16);
}

static void an_array(vx_meta_format meta) {
    CHECK_OK(SET(meta, VX_ARRAY_ITEMTYPE, vx_enum, vxRegisterUserStruct(context, 11)));
    CHECK_OK(SET(meta, VX_ARRAY_CAPACITY, vx_size, 30));
}

static void a_pyramid(vx_meta_format meta) {
    CHECK_OK(SET(meta, VX_PYRAMID_WIDTH, vx_uint32, 9));
    CHECK_OK(SET(meta, VX_PYRAMID_HEIGHT, vx_uint32, 20));
    CHECK_OK(SET(meta, VX_PYRAMID_FORMAT, vx_df_image, VX_DF_IMAGE_U8));
}

static void a_matrix(vx_meta_format meta) {
    CHECK_OK(SET(meta, VX_MATRIX_COLUMNS, vx_size, 3));
    CHECK_OK(SET(meta, VX_MATRIX_ROWS, vx_size, 5));
}

static void say_nothing(vx_meta_format meta) { (void)meta; }

static void other_objects(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_array array = vxCreateVirtualArray(graph, 0, 0);
    CHECK_OK(verify(graph, array, an_array));
    CHECK_ATTRIBUTE(vxQueryArray, array, VX_ARRAY_ITEMSIZE, vx_size, 11);
    CHECK_ATTRIBUTE(vxQueryArray, array, VX_ARRAY_CAPACITY, vx_size, 30);

    graph = vxCreateGraph(context);
    vx_pyramid pyramid = vxCreateVirtualPyramid(graph, 2, VX_SCALE_PYRAMID_HALF, 0, 0, VX_DF_IMAGE_VIRT);
    vx_image level = vxGetPyramidLevel(pyramid, 1);
    CHECK_ATTRIBUTE(vxQueryImage, level, VX_IMAGE_WIDTH, vx_uint32, 0);
    CHECK_OK(verify(graph, pyramid, a_pyramid));
    CHECK_ATTRIBUTE(vxQueryImage, level, VX_IMAGE_WIDTH, vx_uint32, 5);

    graph = vxCreateGraph(context);
    vx_matrix matrix = vxCreateVirtualMatrix(graph, VX_TYPE_UINT8, 0, 0);
    vx_coordinates2d_t origin;
    CHECK_OK(verify(graph, matrix, a_matrix));
    CHECK_OK(vxQueryMatrix(matrix, VX_MATRIX_ORIGIN, &origin, sizeof origin));
    CHECK(origin.x == 1 && origin.y == 2);

    CHECK_OK(verify(vxCreateGraph(context), vxCreateMatrix(context, VX_TYPE_UINT8, 3, 3), say_nothing));
    CHECK_REFUSED(
        verify(vxCreateGraph(context), vxCreateMatrixFromPattern(context, VX_PATTERN_BOX, 3, 3), say_nothing),
        VX_ERROR_INVALID_PARAMETERS, "cannot be written");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    images();
    tensors(sizes_after_rank);
    tensors(sizes_before_rank);
    tensors(like_a_tensor);
    other_objects();
    CHECK_OK(vxReleaseContext(&context));
}
