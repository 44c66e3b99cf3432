/* AMD's extension, as far as it needs no device. */
#include <VX/vx_compatibility.h>
#include <VX/vx_khr_icd.h>
#include <VX/vxu.h>

#include "amd.h"

_Static_assert(sizeof(AgoNodeMergeRule) == 1056 && sizeof(AgoGraphImportInfo) == 48, "AMD's layout");
_Static_assert(sizeof(AgoKernelGpuBufferUpdateInfo) == 16 && sizeof(AgoGraphExportInfo) == 336,
               "AMD's layout");

static void kept_addresses_stay_valid_and_current(vx_context context) {
    /* Large enough to be moved to pinned memory, if nobody had its address. */
    vx_image input = filled_image(context, 500, 300, 0), output = filled_image(context, 500, 300, 0);
    vx_graph graph = vxCreateGraph(context);
    vx_image before = filled_image(context, 500, 300, 0), after = virtual_image(graph);
    vxNotNode(graph, input, before);
    vx_node node = unary_node(graph, "test.add_one", before, after);
    vxNotNode(graph, after, output);
    for (int value = 10; value < 15; value++) {
        fill_image(input, value);
        CHECK_OK(vxProcessGraph(graph));
        CHECK_EQ(pixel_at(output, 499, 299), value - 1);
    }
    CHECK_EQ(device_type_of(node), AGO_TARGET_AFFINITY_CPU);

    CHECK_OK(vxSetParameterByIndex(node, 0, REF(input)));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 0, 0), 255 - 15);

    void *handle = &handle;
    CHECK_OK(vxGetModuleHandle(vxNotNode(vxCreateGraph(context), input, output), "addresses", &handle));
    CHECK(handle == NULL);
    CHECK_REFUSED(vxSetModuleInternalData(context, "absent", NULL, 0), VX_ERROR_INVALID_PARAMETERS,
                  "no module");
}

static void a_node_can_replace_itself(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image output = filled_image(context, 8, 8, 0);
    unary_node(graph, "test.become_not", filled_image(context, 8, 8, 5), output);
    for (int round = 0; round < 2; round++) CHECK_OK(vxVerifyGraph(graph));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 7, 7), 250);
    CHECK_ATTRIBUTE(vxQueryGraph, graph, VX_GRAPH_NUMNODES, vx_uint32, 1);
}

static void affinities_are_copied_when_graphs_and_nodes_are_made(void) {
    vx_context context = vxCreateContextFromPlatform(NULL);
    capture_log(context);
    vx_image a = filled_image(context, 8, 8, 0), b = filled_image(context, 8, 8, 0);
    vx_graph earlier = vxCreateGraph(context);
    AgoTargetAffinityInfo cpu = {AGO_TARGET_AFFINITY_CPU, 0, 7, 0}, found;
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_AFFINITY, &cpu, sizeof cpu));
    CHECK_EQ(device_type_of(vxNotNode(earlier, a, b)), 0);
    vx_node node = vxNotNode(vxCreateGraph(context), a, b);
    CHECK_OK(vxQueryNode(node, VX_NODE_ATTRIBUTE_AMD_AFFINITY, &found, sizeof found));
    CHECK_SAME_BYTES(&found, &cpu, sizeof cpu);
    found.device_type = 0x11;
    CHECK_REFUSED(vxSetNodeAttribute(node, VX_NODE_ATTRIBUTE_AMD_AFFINITY, &found, sizeof found),
                  VX_ERROR_INVALID_VALUE, "device_type is 0x11");
    CHECK_REFUSED(vxQueryGraph(earlier, VX_GRAPH_ATTRIBUTE_AMD_AFFINITY, &found, 4),
                  VX_ERROR_INVALID_PARAMETERS, "16 bytes");

    vx_uint32 threads = 3;
    CHECK_OK(vxSetGraphAttribute(earlier, VX_GRAPH_ATTRIBUTE_AMD_CPU_NUM_THREADS, &threads, sizeof threads));
    CHECK_ATTRIBUTE(vxQueryNode, vxNotNode(earlier, b, a), VX_NODE_ATTRIBUTE_AMD_CPU_NUM_THREADS, vx_uint32,
                    3);
    CHECK_OK(vxReleaseContext(&context));
}

static void strings_touch_only_their_characters(vx_context context) {
    char text[400], *kept;
    vx_scalar scalar = vxCreateScalarWithSize(context, VX_TYPE_STRING_AMD, "abc", 1);
    memset(text, '*', sizeof text);
    CHECK_OK(vxReadScalarValue(scalar, text));
    CHECK_SAME_BYTES(text, "abc\0*", 5);
    CHECK_REFUSED(vxCopyScalarWithSize(scalar, 3, text, VX_READ_ONLY, VX_MEMORY_TYPE_HOST),
                  VX_ERROR_INVALID_PARAMETERS, "4 bytes");
    CHECK_OK(vxQueryScalar(scalar, VX_SCALAR_BUFFER, &kept, sizeof kept));
    memset(text, 'x', sizeof text - 1), text[sizeof text - 1] = 0;
    CHECK_OK(vxCopyScalar(scalar, text, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    CHECK_EQ(strlen(kept), 255);
    CHECK_ATTRIBUTE(vxQueryScalar, vxCreateScalar(context, VX_TYPE_INT32, NULL), VX_SCALAR_BUFFER, void *,
                    NULL);
    CHECK_CREATED(vxCreateScalarWithSize(context, VX_TYPE_NN_CONVOLUTION_PARAMS, text, 48));
}

static void images_of_every_format_hold_and_copy_their_bytes(vx_context context) {
    vx_df_image wide = VX_DF_IMAGE('R', 'G', 'B', '4');
    CHECK_NOT_CREATED(vxCreateImage(context, 4, 4, wide), VX_ERROR_INVALID_FORMAT, "RGB4");
    AgoImageFormatDescription desc = {3, 1, 48, VX_COLOR_SPACE_DEFAULT, VX_CHANNEL_RANGE_FULL, 0};
    for (int round = 0; round < 2; round++)
        CHECK_OK(vxSetContextImageFormatDescription(context, wide, &desc));
    CHECK_REFUSED(vxSetContextImageFormatDescription(context, VX_DF_IMAGE_U8, &desc), VX_ERROR_INVALID_FORMAT,
                  "another meaning");
    desc.pixelSizeInBitsNum = 12;
    CHECK_REFUSED(vxSetContextImageFormatDescription(context, 1, &desc), VX_ERROR_INVALID_FORMAT,
                  "whole bytes");

    vx_df_image formats[] = {VX_DF_IMAGE_F16_AMD, VX_DF_IMAGE_F32_AMD, VX_DF_IMAGE_F64_AMD,
                             VX_DF_IMAGE_F32x3_AMD, wide};
    vx_int32 sizes[] = {2, 4, 8, 12, 6};
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        CHECK_OK(vxGetContextImageFormatDescription(context, formats[index], &desc));
        CHECK_EQ(desc.pixelSizeInBitsNum, 8 * sizes[index] * desc.pixelSizeInBitsDenom);
        vx_uint8 given[37 * 3 * 12], found[sizeof given];
        for (size_t byte = 0; byte < sizeof given; byte++) given[byte] = (vx_uint8)(byte * 89 + index);
        vx_image from = vxCreateImage(context, 37, 3, formats[index]),
                 to = vxCreateImage(context, 37, 3, formats[index]);
        CHECK_ATTRIBUTE(vxQueryImage, to, VX_IMAGE_FORMAT, vx_df_image, formats[index]);
        vx_rectangle_t all = {0, 0, 37, 3};
        vx_imagepatch_addressing_t layout = {.stride_x = sizes[index], .stride_y = 37 * sizes[index]};
        CHECK_OK(vxCopyImagePatch(from, &all, 0, &layout, given, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
        CHECK_OK(vxuCopy(context, REF(from), REF(to)));
        CHECK_OK(vxCopyImagePatch(to, &all, 0, &layout, found, VX_READ_ONLY, VX_MEMORY_TYPE_HOST));
        CHECK_SAME_BYTES(found, given, 3 * layout.stride_y);
    }
}

static void tensors_of_every_type_are_dense_up_to_rank_six(vx_context context) {
    vx_enum types[] = {VX_TYPE_BOOL,  VX_TYPE_INT8,   VX_TYPE_INT16,  VX_TYPE_INT32,   VX_TYPE_INT64,
                       VX_TYPE_UINT8, VX_TYPE_UINT16, VX_TYPE_UINT32, VX_TYPE_FLOAT16, VX_TYPE_FLOAT32};
    vx_size sizes[] = {4, 1, 2, 4, 8, 1, 2, 4, 2, 4}, dims[] = {3, 2, 2, 2, 2, 2},
            start[] = {1, 0, 0, 0, 0, 1};
    for (size_t index = 0; index < COUNT_OF(types); index++) {
        vx_tensor tensor = vxCreateTensor(context, 6, dims, types[index], 3);
        vx_tensor view = vxCreateTensorFromView(tensor, 6, start, dims);
        vx_size strides[8];
        char *whole, *part;
        CHECK_OK(vxQueryTensor(view, VX_TENSOR_STRIDE_GPU, strides, sizeof strides));
        CHECK_EQ(strides[5], 48 * sizes[index]);
        CHECK_ATTRIBUTE(vxQueryTensor, view, VX_TENSOR_OFFSET_GPU, vx_size, 49 * sizes[index]);
        CHECK_OK(vxQueryTensor(tensor, VX_TENSOR_BUFFER_HOST, &whole, sizeof whole));
        CHECK_OK(vxQueryTensor(view, VX_TENSOR_BUFFER_HOST, &part, sizeof part));
        CHECK_EQ(part - whole, 49 * sizes[index]);
        CHECK_ATTRIBUTE(vxQueryTensor, tensor, VX_TENSOR_FIXED_POINT_POSITION, vx_int8, index < 8 ? 3 : 0);
        CHECK_ATTRIBUTE(vxQueryTensor, tensor, VX_TENSOR_MEMORY_TYPE, vx_enum, VX_MEMORY_TYPE_NONE);
    }
}

static void names_and_directives(vx_context context) {
    char name[VX_MAX_KERNEL_NAME];
    vx_graph graph = vxCreateGraph(context);
    vx_image image = filled_image(context, 8, 8, 0);
    CHECK_OK(vxGetReferenceName(REF(unary_node(graph, "not", image, image)), name, sizeof name));
    CHECK(strcmp(name, "org.khronos.openvx.not") == 0);
    CHECK_OK(vxSetReferenceName(REF(image), "left eye"));
    CHECK_OK(vxGetReferenceName(REF(image), name, 5));
    CHECK(strcmp(name, "left") == 0);
    CHECK_NOT_CREATED(vxGetKernelByName(context, "com.amd.openvx.Not_U8_U8"), VX_ERROR_NOT_SUPPORTED,
                      "private");

    CHECK_OK(vxDirective(REF(vxCreateConvolution(context, 3, 3)), VX_DIRECTIVE_AMD_READ_ONLY));
    CHECK_OK(vxDirective(REF(graph), VX_DIRECTIVE_AMD_ENABLE_PROFILE_CAPTURE));
    CHECK_REFUSED(vxDirective(REF(image), VX_DIRECTIVE_AMD_READ_ONLY), VX_ERROR_NOT_SUPPORTED,
                  "does not apply");
    CHECK_REFUSED(vxDirective(REF(image), VX_DIRECTIVE_AMD_COPY_TO_OPENCL), VX_ERROR_NOT_ALLOCATED,
                  "no device buffer");
}

static void the_profile_has_a_row_for_each_node(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vxNotNode(graph, filled_image(context, 8, 8, 0), filled_image(context, 8, 8, 0));
    for (int round = 0; round < 3; round++) CHECK_OK(vxProcessGraph(graph));
    char name[] = "/tmp/ferrovx-profile-XXXXXX", table[512] = "";
    FILE *file = fdopen(mkstemp(name), "r");
    CHECK_OK(vxQueryGraph(graph, VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_PROFILE, name, 0));
    CHECK(fread(table, 1, sizeof table - 1, file) > 0 && remove(name) == 0 && fclose(file) == 0);
    CHECK(strstr(table, "PU,GRAPH\n     3,") && strstr(table, "PU,org.khronos.openvx.not\n"));
    CHECK_REFUSED(vxQueryGraph(graph, VX_GRAPH_ATTRIBUTE_AMD_PERFORMANCE_INTERNAL_PROFILE, "/", 0),
                  VX_FAILURE, "cannot be written");
}

int main(void) {
    vxRegisterLogCallback(NULL, append_to_log, vx_false_e);
    vx_context context = vxCreateContext();
    CHECK_OK(vxLoadKernels(context, "amd_host"));
    kept_addresses_stay_valid_and_current(context);
    a_node_can_replace_itself(context);
    affinities_are_copied_when_graphs_and_nodes_are_made();
    strings_touch_only_their_characters(context);
    images_of_every_format_hold_and_copy_their_bytes(context);
    tensors_of_every_type_are_dense_up_to_rank_six(context);
    names_and_directives(context);
    the_profile_has_a_row_for_each_node(context);
    CHECK_OK(vxReleaseContext(&context));
}
