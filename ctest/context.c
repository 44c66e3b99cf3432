/* A context's settings, its log, its user structs and identifiers, and what every handle can do. */
#include "check.h"

static vx_context context;

static void texts_are_cut_and_terminated(void) {
    char text[VX_MAX_IMPLEMENTATION_NAME];
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_IMPLEMENTATION, text, sizeof text));
    CHECK(strncmp(text, "FerroVX ", 8) == 0);
    memset(text, '*', sizeof text);
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_IMPLEMENTATION, text, 4));
    CHECK_SAME_BYTES(text, "Fer\0*", 5);

    vx_size size;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_EXTENSIONS_SIZE, &size, sizeof size));
    char *extensions = malloc(size);
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_EXTENSIONS, extensions, size));
    CHECK_EQ(strlen(extensions) + 1, size);
    free(extensions);
}

static void the_immediate_border_keeps_its_last_good_value(void) {
    vx_border_t border = {.mode = VX_BORDER_CONSTANT, .constant_value.U8 = 7}, wrong = {.mode = 5};
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_IMMEDIATE_BORDER, &border, sizeof border));
    CHECK_REFUSED(vxSetContextAttribute(context, VX_CONTEXT_IMMEDIATE_BORDER, &wrong, sizeof wrong),
                  VX_ERROR_INVALID_VALUE, "the border mode is 0x5; it must be VX_BORDER_UNDEFINED");
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_IMMEDIATE_BORDER, &wrong, sizeof wrong));
    CHECK_SAME_BYTES(&wrong, &border, sizeof border);

    vx_enum policy = VX_BORDER_POLICY_RETURN_ERROR;
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_IMMEDIATE_BORDER_POLICY, &policy, sizeof policy));
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_IMMEDIATE_BORDER_POLICY, vx_enum, policy);
    CHECK_REFUSED(vxSetContextAttribute(context, VX_CONTEXT_VERSION, &policy, 2), VX_ERROR_NOT_SUPPORTED,
                  "VX_CONTEXT_VERSION cannot be set");
}

static void hints_and_directives(void) {
    vx_reference self = (vx_reference)context,
                 scalar = (vx_reference)vxCreateScalar(context, VX_TYPE_INT8, NULL);
    CHECK_OK(vxHint(scalar, VX_HINT_PERFORMANCE_HIGH_SPEED, NULL, 0));
    CHECK_REFUSED(vxHint(self, 1, NULL, 0), VX_ERROR_NOT_SUPPORTED, "the hint is 0x1");
    CHECK_OK(vxDirective(self, VX_DIRECTIVE_ENABLE_PERFORMANCE));
    CHECK_REFUSED(vxDirective(scalar, VX_DIRECTIVE_ENABLE_PERFORMANCE), VX_ERROR_NOT_SUPPORTED,
                  "only to a context");

    clear_log();
    vxAddLogEntry(scalar, VX_SUCCESS, "not an error");
    CHECK_OK(vxDirective(self, VX_DIRECTIVE_DISABLE_LOGGING));
    vxAddLogEntry(scalar, VX_FAILURE, "while disabled");
    CHECK_OK(vxDirective(self, VX_DIRECTIVE_ENABLE_LOGGING));
    vxAddLogEntry(scalar, VX_FAILURE, "while enabled");
    CHECK(strcmp(captured_log()->text, "while enabled\n") == 0);
}

static void user_structs(void) {
    vx_enum plain = vxRegisterUserStruct(context, 5),
            named = vxRegisterUserStructWithName(context, 24, "pose");
    CHECK(plain >= VX_TYPE_USER_STRUCT_START && named != plain);
    CHECK_ATTRIBUTE(vxQueryArray, vxCreateArray(context, named, 1), VX_ARRAY_ITEMSIZE, vx_size, 24);

    char name[5];
    vx_enum found = 0;
    CHECK_OK(vxGetUserStructNameByEnum(context, named, name, sizeof name));
    CHECK_OK(vxGetUserStructEnumByName(context, name, &found));
    CHECK_EQ(found, named);
    CHECK_REFUSED(vxGetUserStructNameByEnum(context, named, name, 4), VX_ERROR_NO_MEMORY, "the name needs 5");
    CHECK_REFUSED(vxGetUserStructNameByEnum(context, plain, name, 5), VX_FAILURE,
                  "not registered with a name");
    CHECK_REFUSED(vxGetUserStructNameByEnum(context, named + 1, name, 5), VX_ERROR_INVALID_PARAMETERS,
                  "user struct");
    CHECK_REFUSED(vxGetUserStructEnumByName(context, "post", &found), VX_FAILURE, "\"post\"");
    CHECK_REFUSED(vxRegisterUserStruct(context, 0), VX_TYPE_INVALID, "the size is 0");

    while (named < VX_TYPE_USER_STRUCT_END) CHECK_EQ(vxRegisterUserStruct(context, 1), ++named);
    CHECK_REFUSED(vxRegisterUserStruct(context, 1), VX_TYPE_INVALID, "user structs are taken");
}

static void identifiers_are_given_once(void) {
    vx_enum id;
    CHECK_REFUSED(vxAllocateUserKernelId(context, NULL), VX_ERROR_INVALID_PARAMETERS,
                  "pKernelEnumId is NULL");
    for (vx_enum index = 0; index < 4096; index++) {
        CHECK_OK(vxAllocateUserKernelId(context, &id));
        CHECK_EQ((vx_uint32)id, ((vx_uint32)VX_ID_USER << 20) + index);
    }
    CHECK_REFUSED(vxAllocateUserKernelId(context, &id), VX_ERROR_NO_RESOURCES, "all 4096");
    for (vx_enum library = 1; library <= 255; library++) {
        CHECK_OK(vxAllocateUserKernelLibraryId(context, &id));
        CHECK_EQ(id, library);
    }
    CHECK_REFUSED(vxAllocateUserKernelLibraryId(context, &id), VX_ERROR_NO_RESOURCES, "all 255");
}

static void names_show_in_the_log_as_text(void) {
    vx_array array = vxCreateArray(context, VX_TYPE_UINT8, 1);
    vx_reference reference = (vx_reference)array;
    CHECK_OK(vxSetReferenceName(reference, "left\n%s"));
    CHECK_REFUSED(vxTruncateArray(array, 1), VX_ERROR_INVALID_PARAMETERS,
                  "vxTruncateArray: array \"left\\n%s\": ");
    CHECK_EQ(captured_log()->last_reference, reference);

    char long_name[200] = "", *name;
    memset(long_name, 'x', sizeof long_name - 1);
    CHECK_OK(vxSetReferenceName(reference, long_name));
    CHECK_OK(vxQueryReference(reference, VX_REFERENCE_NAME, &name, sizeof name));
    CHECK_EQ(strlen(name), VX_MAX_REFERENCE_NAME - 1);
    CHECK_OK(vxSetReferenceName(reference, NULL));
    CHECK_EQ(strlen(name), 0);
}

static void bad_handles_are_refused(void) {
    vx_image image = vxCreateImage(context, 2, 2, VX_DF_IMAGE_U8), released = image;
    CHECK_OK(vxReleaseImage(&image));
    CHECK_EQ(image, NULL);
    /* This takes the released image's place in the library's table. */
    vx_scalar scalar = vxCreateScalar(context, VX_TYPE_INT8, NULL);
    vx_image failed = vxCreateImage(context, 0, 0, VX_DF_IMAGE_U8);

    vx_image handles[] = {NULL,  released, (vx_image)1, (vx_image)-1, (vx_image)&image, (vx_image)scalar,
                          failed};
    for (size_t i = 0; i < COUNT_OF(handles); i++) {
        vx_uint32 width = 99;
        CHECK_STATUS(vxQueryImage(handles[i], VX_IMAGE_WIDTH, &width, sizeof width),
                     VX_ERROR_INVALID_REFERENCE);
        CHECK_STATUS(vxReleaseImage(&handles[i]), VX_ERROR_INVALID_REFERENCE);
        CHECK_EQ(width, 99);
    }
    CHECK_LOGGED("expected a vx_image, but got a handle of type scalar");
    CHECK_ATTRIBUTE(vxQueryReference, (vx_reference)scalar, VX_REFERENCE_COUNT, vx_uint32, 1);
    CHECK_STATUS(vxGetStatus((vx_reference)released), VX_ERROR_INVALID_REFERENCE);
    CHECK_STATUS(vxGetStatus(NULL), VX_ERROR_NO_RESOURCES);
    CHECK_EQ(vxGetContext((vx_reference)scalar), context);
    CHECK_EQ(vxGetContext((vx_reference)released), NULL);
    CHECK_EQ(vxCreateImage(NULL, 2, 2, VX_DF_IMAGE_U8), NULL);

    vx_context other = vxCreateContext();
    capture_log(other);
    CHECK_NOT_CREATED(vxCreateDelay(other, (vx_reference)scalar, 2), VX_ERROR_INVALID_REFERENCE,
                      "does not belong to this context");
    CHECK_OK(vxReleaseContext(&other));
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    texts_are_cut_and_terminated();
    the_immediate_border_keeps_its_last_good_value();
    hints_and_directives();
    user_structs();
    identifiers_are_given_once();
    names_show_in_the_log_as_text();
    bad_handles_are_refused();
    CHECK_OK(vxReleaseContext(&context));
}
