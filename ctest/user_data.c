/* User data objects. */
#include <VX/vx_khr_user_data_object.h>

#include "check.h"

static vx_context context;

static vx_status copy(vx_user_data_object object, vx_size offset, vx_size size, void *bytes, vx_enum usage) {
    return vxCopyUserDataObject(object, offset, size, bytes, usage, VX_MEMORY_TYPE_HOST);
}

static vx_status set_valid_size(vx_user_data_object object, vx_size size) {
    return vxSetUserDataObjectAttribute(object, VX_USER_DATA_OBJECT_VALID_SIZE, &size, sizeof size);
}

static void accesses_stay_within_the_bytes(void) {
    vx_user_data_object object = vxCreateUserDataObject(context, "word", 6, "abcdef");
    char bytes[] = "......", *mapped;
    vx_map_id map;
    CHECK_OK(copy(object, 4, 0, bytes, VX_READ_ONLY));
    CHECK_SAME_BYTES(bytes, "ef....", 6);
    CHECK_OK(
        vxMapUserDataObject(object, 1, 2, &map, (void **)&mapped, VX_READ_AND_WRITE, VX_MEMORY_TYPE_HOST, 0));
    mapped[1] = mapped[0];
    CHECK_OK(vxUnmapUserDataObject(object, map));

    const vx_size beyond[][2] = {{6, 0}, {0, 7}, {5, 2}, {2, SIZE_MAX}, {SIZE_MAX, 2}};
    for (size_t i = 0; i < COUNT_OF(beyond); i++) {
        CHECK_REFUSED(copy(object, beyond[i][0], beyond[i][1], bytes, VX_WRITE_ONLY),
                      VX_ERROR_INVALID_PARAMETERS, "within the 6 bytes");
    }
    CHECK_OK(copy(object, 0, 0, bytes, VX_READ_ONLY));
    CHECK_SAME_BYTES(bytes, "abbdef", 6);
    CHECK_REFUSED(set_valid_size(object, 7), VX_ERROR_INVALID_VALUE, "at most 6");
    CHECK_ATTRIBUTE(vxQueryUserDataObject, object, VX_USER_DATA_OBJECT_VALID_SIZE, vx_size, 6);
}

static void bad_descriptions_are_refused(void) {
    char name[VX_MAX_REFERENCE_NAME + 1] = "";
    memset(name, 'n', VX_MAX_REFERENCE_NAME);
    CHECK_NOT_CREATED(vxCreateUserDataObject(context, name, 1, NULL), VX_ERROR_INVALID_PARAMETERS,
                      "64 bytes");
    CHECK_CREATED(vxCreateUserDataObject(context, name + 1, 1, NULL));
    CHECK_NOT_CREATED(vxCreateUserDataObject(context, NULL, 0, NULL), VX_ERROR_INVALID_DIMENSION,
                      "size of 0");
    CHECK_NOT_CREATED(vxCreateUserDataObject(context, NULL, SIZE_MAX, NULL), VX_ERROR_NO_MEMORY, "limit");
}

static void a_graph_carries_the_bytes_the_valid_size_and_the_type(void) {
    vx_graph graph = vxCreateGraph(context);
    vx_user_data_object from = vxCreateUserDataObject(context, "word", 4, "abcd"),
                        between = vxCreateVirtualUserDataObject(graph, NULL, 0),
                        to = vxCreateUserDataObject(context, "word", 4, NULL);
    CHECK_OK(set_valid_size(from, 3));
    vxCopyNode(graph, (vx_reference)from, (vx_reference)between);
    vx_node last = vxCopyNode(graph, (vx_reference)between, (vx_reference)to);
    CHECK_OK(vxProcessGraph(graph));
    char bytes[4];
    CHECK_OK(copy(to, 0, 4, bytes, VX_READ_ONLY));
    CHECK_SAME_BYTES(bytes, "abcd", 4);
    CHECK_ATTRIBUTE(vxQueryUserDataObject, to, VX_USER_DATA_OBJECT_VALID_SIZE, vx_size, 3);
    CHECK_STATUS(copy(between, 0, 4, bytes, VX_READ_ONLY), VX_ERROR_OPTIMIZED_AWAY);

    CHECK_OK(vxSetParameterByIndex(last, 1, (vx_reference)vxCreateUserDataObject(context, "other", 4, NULL)));
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_INVALID_TYPE, "it must be user data \"word\" of 4 bytes");
}

int main(void) {
    context = vxCreateContext();
    capture_log(context);
    accesses_stay_within_the_bytes();
    bad_descriptions_are_refused();
    a_graph_carries_the_bytes_the_valid_size_and_the_type();
    CHECK_OK(vxReleaseContext(&context));
}
