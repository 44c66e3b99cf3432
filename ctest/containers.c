/* Pyramids, object arrays and delays. */
#include "check.h"

#include <math.h>

static const vx_status BAD = VX_ERROR_INVALID_PARAMETERS;
static vx_context context;

static void check_widths(vx_float32 scale, const vx_uint32 widths[5]) {
    vx_pyramid pyramid = vxCreatePyramid(context, 5, scale, widths[0], 1, VX_DF_IMAGE_U8);
    for (vx_uint32 level = 0; level < 5; level++)
        CHECK_ATTRIBUTE(vxQueryImage, vxGetPyramidLevel(pyramid, level), VX_IMAGE_WIDTH, vx_uint32,
                        widths[level]);
    CHECK_NOT_CREATED(vxGetPyramidLevel(pyramid, 5), BAD, "the index is 5; it must be below 5");
}

static void pyramids(void) {
    check_widths(VX_SCALE_PYRAMID_HALF, (vx_uint32[]){9, 5, 3, 2, 1});
    check_widths(VX_SCALE_PYRAMID_ORB, (vx_uint32[]){640, 539, 453, 381, 320});
    check_widths(1.5f, (vx_uint32[]){3, 5, 8, 12, 18});
    CHECK_NOT_CREATED(vxCreatePyramid(context, 0, 0.5f, 8, 8, VX_DF_IMAGE_U8), BAD, "levels is 0");
    CHECK_NOT_CREATED(vxCreatePyramid(context, 2, NAN, 8, 8, VX_DF_IMAGE_U8), BAD, "the scale is NaN");
    CHECK_NOT_CREATED(vxCreatePyramid(context, 2, 1e30f, 8, 8, VX_DF_IMAGE_NV12), VX_ERROR_INVALID_DIMENSION,
                      "the limit");
}

static vx_reference first_like(void *exemplar) {
    return vxGetObjectArrayItem(vxCreateObjectArray(context, exemplar, 1), 0);
}

static void items_take_the_description_and_nothing_else(void) {
    vx_image image = (vx_image)first_like(
        vxCreateUniformImage(context, 4, 2, VX_DF_IMAGE_RGB, &(vx_pixel_value_t){.U8 = 1}));
    CHECK_ATTRIBUTE(vxQueryImage, image, VX_IMAGE_FORMAT, vx_df_image, VX_DF_IMAGE_RGB);
    CHECK_ATTRIBUTE(vxQueryImage, image, VX_IMAGE_IS_UNIFORM, vx_bool, vx_false_e);

    vx_matrix matrix = (vx_matrix)first_like(vxCreateMatrixFromPattern(context, VX_PATTERN_BOX, 3, 3));
    CHECK_ATTRIBUTE(vxQueryMatrix, matrix, VX_MATRIX_PATTERN, vx_enum, VX_PATTERN_OTHER);

    vx_pixel_value_t on_true = {.U8 = 7}, on_false = {.U8 = 8};
    vx_threshold exemplar =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8);
    CHECK_OK(vxCopyThresholdOutput(exemplar, &on_true, &on_false, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    CHECK_OK(vxCopyThresholdOutput((vx_threshold)first_like(exemplar), &on_true, &on_false, VX_READ_ONLY,
                                   VX_MEMORY_TYPE_HOST));
    CHECK(on_true.U8 == 255 && on_false.U8 == 0);
}

static void bad_containers_are_not_created(void) {
    vx_reference scalar = (vx_reference)vxCreateScalar(context, VX_TYPE_INT8, NULL);
    vx_reference array = (vx_reference)vxCreateObjectArray(context, scalar, 1000);
    vx_uint32 before;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_REFERENCES, &before, sizeof before));
    CHECK_NOT_CREATED(vxCreateObjectArray(context, scalar, 0), BAD, "the count is 0");
    CHECK_NOT_CREATED(vxCreateDelay(context, scalar, (vx_size)-1), BAD, "it must be 1 to 65536");
    CHECK_NOT_CREATED(vxCreateDelay(context, array, 60000), VX_ERROR_NO_RESOURCES, "objects in all");
    CHECK_NOT_CREATED(vxCreateObjectArray(context, array, 2), VX_ERROR_INVALID_TYPE,
                      "the exemplar is an object array");
    CHECK_NOT_CREATED(vxCreateDelay(context, (vx_reference)context, 2), VX_ERROR_INVALID_REFERENCE,
                      "context");
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_REFERENCES, vx_uint32, before);
}

static void aging_moves_objects_into_the_past(void) {
    vx_delay delay = vxCreateDelay(context, (vx_reference)vxCreateScalar(context, VX_TYPE_INT32, NULL), 3);
    for (vx_int32 frame = 0; frame < 8; frame++) {
        CHECK_OK(vxCopyScalar((vx_scalar)vxGetReferenceFromDelay(delay, 0), &frame, VX_WRITE_ONLY,
                              VX_MEMORY_TYPE_HOST));
        for (vx_int32 age = 0, value; age < 3 && age <= frame; age++) {
            CHECK_OK(vxCopyScalar((vx_scalar)vxGetReferenceFromDelay(delay, -age), &value, VX_READ_ONLY,
                                  VX_MEMORY_TYPE_HOST));
            CHECK_EQ(value, frame - age);
        }
        CHECK_OK(vxAgeDelay(delay));
    }
    CHECK_NOT_CREATED(vxGetReferenceFromDelay(delay, 1), BAD, "it must be -2 to 0");
    CHECK_NOT_CREATED(vxGetReferenceFromDelay(delay, -3), BAD, "it must be -2 to 0");

    /* A slot is only lent: a release does not harm it, and it goes with the delay unless it is retained. */
    vx_reference lent = vxGetReferenceFromDelay(delay, 0), kept = vxGetReferenceFromDelay(delay, -1);
    CHECK_OK(vxReleaseReference(&(vx_reference){lent}));
    CHECK_OK(vxGetStatus(lent));
    CHECK_OK(vxRetainReference(kept));
    CHECK_OK(vxReleaseDelay(&delay));
    CHECK_STATUS(vxGetStatus(lent), VX_ERROR_INVALID_REFERENCE);
    CHECK_OK(vxGetStatus(kept));
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    pyramids();
    items_take_the_description_and_nothing_else();
    bad_containers_are_not_created();
    aging_moves_objects_into_the_past();
    CHECK_OK(vxReleaseContext(&context));
}
