// User kernels on an OpenCL device: that of FERROVX_DEVICE, or else PoCL.
#include <numeric>
#include <utility>
#include <vector>

#include <VX/vx_compatibility.h>

#include "opencl.h"

static void *queue_of(vx_graph graph) {
    void *queue;
    CHECK_OK(vxQueryGraph(graph, VX_GRAPH_ATTRIBUTE_AMD_OPENCL_COMMAND_QUEUE, &queue, sizeof queue));
    return queue;
}

static void generated_and_built_in_nodes_mix_on_either_side(vx_context context) {
    const char *kernels[] = {"not", "test.add_one", "test.add_one", "test.add_one_by_maps",
                             "not", "test.add_one"};
    for (unsigned on_cpu : {0u, 1u, 2u, 4u, 18u, 33u, 63u}) {
        vx_graph graph = vxCreateGraph(context);
        vx_image input = filled_image(context, 301, 223, 0), whole = filled_image(context, 320, 230, 7),
                 from = input;
        vx_rectangle_t window = {3, 2, 304, 225};
        std::vector<vx_node> nodes;
        for (unsigned index = 0; index < 6; index++) {
            vx_image to = index == 5 ? vxCreateImageFromROI(whole, &window) : virtual_image(graph);
            nodes.push_back(unary_node(graph, kernels[index], std::exchange(from, to), to));
            if (on_cpu >> index & 1) CHECK_OK(vxSetNodeTarget(nodes.back(), VX_TARGET_STRING, "cpu"));
        }
        for (vx_uint8 value : {20, 30, 40}) {
            fill_image(input, value);
            CHECK_OK(vxProcessGraph(graph));
            CHECK(pixel_at(whole, 3, 2) == value - 2 && pixel_at(whole, 303, 224) == value - 2);
            CHECK(pixel_at(whole, 2, 2) == 7 && pixel_at(whole, 304, 224) == 7);
        }
        for (unsigned index = 0; index < 6; index++)
            CHECK_EQ(device_type_of(nodes[index]) == AGO_TARGET_AFFINITY_CPU,
                     (on_cpu >> index & 1) || index == 3);
        CHECK_OK(vxReleaseGraph(&graph));
    }
}

static void data_stays_on_the_device_until_the_host_changes_it(vx_context context) {
    vx_graph graph = vxCreateGraph(context);
    vx_image input = filled_image(context, 64, 8, 1), output = filled_image(context, 64, 8, 0);
    unary_node(graph, "test.add_one", input, output);
    CHECK(DeviceImage(input).buffer == nullptr);
    CHECK_OK(vxProcessGraph(graph));
    DeviceImage there(input);
    fill_buffer(queue_of(graph), there.buffer, there.offset, there.bytes(), 50);
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(output, 63, 7), 51);

    fill_image(input, 9);
    CHECK_OK(vxDirective(REF(input), VX_DIRECTIVE_AMD_COPY_TO_OPENCL));
    void *buffer = new_buffer(context, there.bytes());
    copy_buffer(queue_of(graph), there.buffer, there.offset, buffer, 0, there.bytes());
    vx_imagepatch_addressing_t layout = {64, 8, 1, vx_int32(there.stride), 0, 0, 0, 0, 0};
    vx_image wrapped =
        vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &layout, &buffer, VX_MEMORY_TYPE_OPENCL);
    CHECK_ATTRIBUTE(vxQueryImage, wrapped, VX_IMAGE_MEMORY_TYPE, vx_enum, VX_MEMORY_TYPE_OPENCL);
    vxNotNode(graph, wrapped, filled_image(context, 64, 8, 0));
    CHECK_OK(vxProcessGraph(graph));
    CHECK_EQ(pixel_at(wrapped, 63, 7), 9);
    CHECK_REFUSED(vxQueryImage(input, VX_IMAGE_ATTRIBUTE_AMD_HIP_BUFFER, &buffer, sizeof buffer),
                  VX_ERROR_NOT_SUPPORTED, "but the device is");
}

static void tensors_are_viewed_and_aliased(vx_context context) {
    vx_size dims[] = {5, 3, 4}, start[] = {1, 1, 2}, end[] = {5, 3, 4}, cube[] = {4, 2, 2}, line[] = {16};
    float given[60], found[16];
    for (bool is_virtual : {false, true}) {
        vx_graph graph = vxCreateGraph(context);
        vx_tensor input = vxCreateTensor(context, 3, dims, VX_TYPE_FLOAT32, 0);
        vx_tensor doubled = vxCreateVirtualTensor(graph, 3, cube, VX_TYPE_FLOAT32, 0);
        vx_tensor flat = is_virtual ? vxCreateVirtualTensor(graph, 1, line, VX_TYPE_FLOAT32, 0)
                                    : vxCreateTensor(context, 1, line, VX_TYPE_FLOAT32, 0);
        vx_tensor output = vxCreateTensor(context, 1, line, VX_TYPE_FLOAT32, 0);
        unary_node(graph, "test.twice", vxCreateTensorFromView(input, 3, start, end), doubled);
        unary_node(graph, "test.reshape", doubled, flat);
        unary_node(graph, "test.twice", flat, output);
        for (float first : {0.f, 100.f}) {
            std::iota(given, given + 60, first);
            copy_tensor(input, given, VX_WRITE_ONLY);
            CHECK_OK(vxVerifyGraph(graph));
            CHECK_OK(vxProcessGraph(graph));
            copy_tensor(output, found, VX_READ_ONLY);
            for (int index = 0; index < 16; index++)
                CHECK(found[index] ==
                      4 * given[1 + index % 4 + 5 * (1 + index / 4 % 2) + 15 * (2 + index / 8)]);
        }
        CHECK_EQ(vxIsTensorAliased(doubled, 0, flat), is_virtual);
        if (is_virtual)
            CHECK_REFUSED(vxAliasTensor(flat, 0, doubled), VX_ERROR_INVALID_PARAMETERS, "inside itself");
    }
}

static void nodes_provide_buffers(vx_context context) {
    void *frames[] = {new_buffer(context, 32 + 48 * 4), new_buffer(context, 32 + 48 * 4)};
    vx_graph decoding = vxCreateGraph(context), encoding = vxCreateGraph(context);
    vx_image input = filled_image(context, 40, 4, 0), output = filled_image(context, 40, 4, 0);
    vx_reference encoded = REF(virtual_image(encoding));
    vx_reference decoded = REF(vxCreateVirtualImage(decoding, 40, 4, VX_DF_IMAGE_U8));
    vxNotNode(encoding, input, (vx_image)encoded);
    vx_node encoder = add_node(encoding, "test.encoder", 1, &encoded);
    vx_node decoder = add_node(decoding, "test.decoder", 1, &decoded);
    unary_node(decoding, "test.add_one", decoded, output);
    CHECK_REFUSED(vxProcessGraph(encoding), VX_ERROR_NOT_ALLOCATED, "gave parameter 0 no buffer");
    for (int index = 0; index < 2; index++) {
        fill_image(input, 10 + index);
        CHECK_OK(vxSetModuleHandle(encoder, "buffer", frames[index]));
        CHECK_OK(vxProcessGraph(encoding));
    }
    for (int index = 0; index < 2; index++) {
        CHECK_OK(vxSetModuleHandle(decoder, "buffer", frames[index]));
        CHECK_OK(vxProcessGraph(decoding));
        CHECK_EQ(pixel_at(output, 39, 3), 246 - index);
    }
    CHECK_EQ(DeviceImage(decoded).stride, 48);
}

// A graph of one kernel, whose first parameter is a tensor of results.
struct Probe {
    vx_graph graph;
    vx_tensor results;

    Probe(vx_context context, const char *source, std::vector<void *> inputs = {}, vx_size count = 32)
        : graph(vxCreateGraph(context)), results(vxCreateTensor(context, 1, &count, VX_TYPE_INT32, 0)) {
        inputs.insert(inputs.begin(), results);
        vx_node node = add_node(graph, "test.given", inputs.size(), (vx_reference *)inputs.data());
        CHECK_OK(vxSetModuleHandle(node, "source", const_cast<char *>(source)));
    }

    void expect(const std::vector<vx_int64> &expected) const {
        if (vxProcessGraph(graph) != VX_SUCCESS) FAIL("%s", captured_log()->text);
        vx_int32 found[32];
        copy_tensor(results, found, VX_READ_ONLY);
        for (size_t index = 0; index < expected.size(); index++)
            if (found[index] != vx_int32(expected[index])) FAIL("result %zu is %#x", index, found[index]);
    }
};

static void each_kind_of_parameter_makes_its_arguments_anew_at_each_launch(vx_context context) {
    vx_int8 small = -5;
    vx_uint64 large = 0x700000009;
    vx_int32 cells[] = {1, 2, 3, 4, 5, 6}, lower = -7, upper = 8, scale = 2;
    vx_int16 shorts[] = {2, 0, 0, 0, 0, 0, 0, 0, 6};
    vx_scalar scalar = vxCreateScalar(context, VX_TYPE_INT8, &small);
    vx_array array = vxCreateArray(context, VX_TYPE_INT32, 9);
    vx_matrix matrix = vxCreateMatrix(context, VX_TYPE_INT32, 2, 3);
    vx_lut table = vxCreateLUT(context, VX_TYPE_INT16, 9);
    vx_threshold range = vxCreateThreshold(context, VX_THRESHOLD_TYPE_RANGE, VX_TYPE_INT16);
    vx_convolution weights = vxCreateConvolution(context, 3, 3);
    vx_remap remap = vxCreateRemap(context, 100, 100, 5, 2);
    CHECK_OK(vxAddArrayItems(array, 2, cells, 4));
    CHECK_OK(vxWriteMatrix(matrix, cells));
    CHECK_OK(vxCopyLUT(table, shorts, VX_WRITE_ONLY, VX_MEMORY_TYPE_HOST));
    CHECK_OK(vxSetThresholdAttribute(range, VX_THRESHOLD_THRESHOLD_LOWER, &lower, 4));
    CHECK_OK(vxSetThresholdAttribute(range, VX_THRESHOLD_THRESHOLD_UPPER, &upper, 4));
    CHECK_OK(vxWriteConvolutionCoefficients(weights, shorts));
    CHECK_OK(vxSetConvolutionAttribute(weights, VX_CONVOLUTION_SCALE, &scale, 4));
    CHECK_OK(vxSetRemapPoint(remap, 1, 1, 2.5f, 3));
    Probe probe(context, R"(
        typedef struct { float at[9]; } Weights;
        __kernel void work(__global int *results, uint offset, uint4 strides, int small, uint large,
                           __global uchar *items, uint first, uint count, __global int *cells, uint columns, uint rows,
                           __global short *table, uint entries, uint zero, int2 range, Weights weights,
                           __global short2 *points, uint stride) {
            int all[] = {offset, strides.w, small, large, count, ((__global int *)(items + first))[count - 1],
                         columns, rows, cells[5], entries, zero, table[8], range.x, range.y, weights.at[0],
                         stride, points[6].x, points[6].y};
            for (int i = 0; i < 18; i++) results[i] = all[i];
        })",
                {scalar, nullptr, vxCreateScalar(context, VX_TYPE_UINT64, &large), array, matrix, table,
                 range, weights, remap});
    probe.expect({0, 4, -5, 9, 2, 2, 2, 3, 6, 9, 4, 6, -7, 8, 3, 20, 20, 24});

    small = 100;
    CHECK_OK(vxWriteScalarValue(scalar, &small));
    CHECK_OK(vxAddArrayItems(array, 1, &cells[4], 4));
    CHECK_OK(vxSetRemapPoint(remap, 1, 1, 99, 3));
    probe.expect({0, 4, 100, 9, 3, 5, 2, 3, 6, 9, 4, 6, -7, 8, 3, 20, -1, -1});
}

static void the_media_operations_are_there(vx_context context) {
    Probe(context, R"(
        #pragma OPENCL EXTENSION cl_amd_media_ops : enable
        #pragma OPENCL EXTENSION cl_amd_media_ops2 : enable
        __kernel void work(__global uint *results, uint offset, uint4 strides) {
            uint a = 0x04FF0201, b = 0x01000503;
            uint all[] = {amd_pack((float4)(-3, 2.5f, 3.5f, 300)), amd_unpack0(a), amd_unpack1(a), amd_unpack2(a),
                amd_unpack3(a), amd_bitalign(a, b, 36u), amd_bytealign(a, b, 5u), amd_lerp(a, b, 0x100u), amd_sad(a, b, 1u),
                amd_sadhi(a, b, 1u), amd_sad4((uint4)a, (uint4)b, 1u), amd_msad(a, b, 1u), amd_sadw(a, b, 1u), amd_sadd(b, a, 1u),
                amd_qsad((ulong)a, b, 2ul), amd_mqsad((ulong)a, b, 2ul), amd_bfe(a, 16u, 8u), amd_bfe((int)a, 16u, 8u),
                amd_bfm(3u, 4u), amd_min3(3, -1, 2), amd_max3(3u, 9u, 2u), amd_median3(3.f, 9.f, 5.f), FROM_THE_ENVIRONMENT};
            for (int i = 0; i < 23; i++) results[i] = all[i];
        })")
        .expect({0xFF040200,
                 1,
                 2,
                 255,
                 4,
                 0x10100050,
                 0x01010005,
                 0x027F0402,
                 264,
                 263 * 65536 + 1,
                 1053,
                 9,
                 0x302 + 0x3FF + 1,
                 0x03FEFCFF,
                 256 * 65536 + 265,
                 252 * 65536 + 10,
                 255,
                 -1,
                 0x70,
                 -1,
                 9,
                 5,
                 42});
}

static void faults_of_a_module_are_explained(vx_context context) {
    CHECK_REFUSED(vxVerifyGraph(Probe(context, nullptr).graph), VX_FAILURE, "no source");
    CHECK_REFUSED(vxVerifyGraph(Probe(context, "__kernel void work() { missing(); }").graph), VX_FAILURE,
                  "missing");
    CHECK_REFUSED(vxProcessGraph(Probe(context, "__kernel void work(int a) {}").graph),
                  VX_ERROR_INVALID_PARAMETERS, "has 1 arguments; the node's parameters make 3");
    Probe planes(context, "", {vxCreateImage(context, 4, 4, VX_DF_IMAGE_NV12)});
    CHECK_REFUSED(vxVerifyGraph(planes.graph), VX_ERROR_INVALID_TYPE, "parameter 1 is image 4x4 NV12");
    vx_graph graph = vxCreateGraph(context);
    unary_node(graph, "test.nowhere", planes.results, Probe(context, "").results);
    CHECK_REFUSED(vxVerifyGraph(graph), VX_ERROR_INVALID_VALUE, "supports the targets 0x0");
}

// Takes the first device whose platform or own name has FERROVX_DEVICE in it, as an application would.
static void the_application_can_bring_its_context(vx_context context, const char *wish) {
    CHECK(dlopen("libOpenCL.so.1", RTLD_NOW));
    void *platforms[8] = {}, *own = nullptr, *found = &found;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT, &found, 0));
    CHECK(found == nullptr);
    CHECK_OK(opencl<int>("clGetPlatformIDs", 8, platforms, nullptr));
    for (void *platform : platforms) {
        const vx_uint64 any_type = 0xFFFFFFFF;
        const int platform_name = 0x902, device_name = 0x102B;
        char names[2][256] = {};
        void *device;
        if (own || !platform || opencl<int>("clGetDeviceIDs", platform, any_type, 1, &device, nullptr))
            continue;
        CHECK_OK(opencl<int>("clGetPlatformInfo", platform, platform_name, sizeof *names, names[0], nullptr));
        CHECK_OK(opencl<int>("clGetDeviceInfo", device, device_name, sizeof *names, names[1], nullptr));
        if (strcasestr(names[0], wish) || strcasestr(names[1], wish))
            own = opencl<void *>("clCreateContext", nullptr, 1, &device, nullptr, nullptr, nullptr);
    }
    CHECK_OK(vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT, &own, sizeof own));
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT, void *, own);
    CHECK_REFUSED(
        vxSetContextAttribute(context, VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT, &context, sizeof own),
        VX_FAILURE, "already opened");
}

int main() {
    setenv("FERROVX_DEVICE", "Portable", 0);
    setenv("AGO_OPENCL_BUILD_OPTIONS", "-DFROM_THE_ENVIRONMENT=42", 1);
    unsetenv("FERROVX_TARGET");
    vx_context context = vxCreateContext();
    capture_log(context);
    the_application_can_bring_its_context(context, getenv("FERROVX_DEVICE"));
    CHECK_OK(vxLoadKernels(context, "amd_kernels"));
    generated_and_built_in_nodes_mix_on_either_side(context);
    data_stays_on_the_device_until_the_host_changes_it(context);
    tensors_are_viewed_and_aliased(context);
    nodes_provide_buffers(context);
    each_kind_of_parameter_makes_its_arguments_anew_at_each_launch(context);
    the_media_operations_are_there(context);
    faults_of_a_module_are_explained(context);
    CHECK_OK(vxReleaseContext(&context));
    puts("passed");
}
