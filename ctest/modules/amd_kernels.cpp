// A module for OpenCL: kernels that generate their code, and kernels that enqueue on the node's queue.
#include <stdexcept>

#include "../opencl.h"

using Parameters = const vx_reference[];

template <vx_uint32 supported>
static vx_status VX_CALLBACK targets(vx_graph, vx_node, vx_bool, vx_uint32 &answer) {
    answer = supported;
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK never(vx_node, Parameters, vx_uint32) { return VX_ERROR_NOT_IMPLEMENTED; }
static vx_status VX_CALLBACK accept(vx_node, Parameters, vx_uint32, vx_meta_format[]) { return VX_SUCCESS; }

struct Code {
    std::string source;
    vx_uint32 dimensions;
    vx_size global[3], local;
};

template <Code (*write)(vx_node, Parameters)>
static vx_status VX_CALLBACK generate(vx_node node, Parameters parameters, vx_uint32, bool, char name[64],
                                      std::string &source, std::string &options, vx_uint32 &dimensions,
                                      vx_size global[], vx_size local[], vx_uint32 &, vx_uint32 &) {
    Code code = write(node, parameters);
    strcpy(name, "work");
    source += code.source;
    options += " -DONE=1 -DIMAGE_IN_A_LONG_OPTION_THAT_MAKES_THE_STRING_GROW";
    dimensions = code.dimensions;
    for (vx_uint32 axis = 0; axis < dimensions; axis++)
        global[axis] = code.global[axis], local[axis] = code.local;
    return VX_SUCCESS;
}

// Like many of AMD's kernels it reads beyond the image. Its work size comes from the update callback.
static Code add_one(vx_node, Parameters) {
    return {R"(
        __kernel void work(uint w, uint h, __global uchar *from, uint from_stride, uint from_offset,
                           uint w2, uint h2, __global uchar *to, uint to_stride, uint to_offset) {
            uint x = get_global_id(0), y = get_global_id(1);
            volatile __global uchar *pixel = from + (from_offset + y * from_stride + x);
            if (from_offset > 0 && pixel[-3 * (int)from_stride] + pixel[3 * from_stride] > 510) return;
            if (x < w && y < h2) to[to_offset + y * to_stride + x] = *pixel + ONE;
        })",
            2,
            {1, 1},
            4};
}

static vx_status VX_CALLBACK cover_image(vx_node, Parameters parameters, vx_uint32, vx_uint32 dimensions,
                                         vx_size global[], const vx_size local[]) {
    for (vx_uint32 axis = 0, side; axis < dimensions; axis++) {
        CHECK_OK(vxQueryImage((vx_image)parameters[0], axis ? VX_IMAGE_HEIGHT : VX_IMAGE_WIDTH, &side,
                              sizeof side));
        global[axis] = (side + local[axis] - 1) / local[axis] * local[axis];
    }
    return VX_SUCCESS;
}

static Code twice(vx_node, Parameters parameters) {
    Code code = {R"(
        #define AT(p, offset, s) *(__global float *)(p + offset + get_global_id(0) * s.x + get_global_id(1) * s.y + get_global_id(2) * s.z)
        __kernel void work(__global uchar *from, uint a, uint4 from_strides, __global uchar *to, uint b, uint4 to_strides) {
            AT(to, b, to_strides) = 2 * AT(from, a, from_strides);
        })",
                 3,
                 {1, 1, 1},
                 0};
    CHECK_OK(vxQueryTensor((vx_tensor)parameters[0], VX_TENSOR_DIMS, code.global, sizeof code.global));
    return code;
}

// The source is whatever the test has left in the graph. It runs once.
static Code given(vx_node node, Parameters) {
    void *source;
    CHECK_OK(vxGetModuleHandle(node, "source", &source));
    if (!source) throw std::runtime_error("no source");
    return {static_cast<const char *>(source), 1, {1}, 0};
}

static void *queue_of(vx_node node) {
    void *queue;
    CHECK_OK(vxQueryNode(node, VX_NODE_ATTRIBUTE_AMD_OPENCL_COMMAND_QUEUE, &queue, sizeof queue));
    return queue;
}

static vx_status VX_CALLBACK ask_for_alias(vx_node, Parameters parameters, vx_uint32, vx_meta_format[]) {
    vxAliasTensor((vx_tensor)parameters[0], 0, (vx_tensor)parameters[1]);
    return VX_SUCCESS;
}

// Tensors of 16 floats.
static vx_status VX_CALLBACK reshape(vx_node node, Parameters parameters, vx_uint32) {
    if (vxIsTensorAliased((vx_tensor)parameters[0], 0, (vx_tensor)parameters[1])) return VX_SUCCESS;
    void *buffers[2];
    for (int side = 0; side < 2; side++)
        CHECK_OK(vxQueryTensor((vx_tensor)parameters[side], VX_TENSOR_BUFFER_OPENCL, &buffers[side],
                               sizeof(void *)));
    copy_buffer(queue_of(node), buffers[0], 0, buffers[1], 0, 64);
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK provide_buffer(vx_node, Parameters, vx_uint32, vx_meta_format metas[]) {
    vx_bool yes = vx_true_e;
    return vxSetMetaFormatAttribute(metas[0], VX_IMAGE_ATTRIBUTE_AMD_ENABLE_USER_BUFFER_GPU, &yes,
                                    sizeof yes);
}

// Puts parameter 0 at offset 32 of the buffer that the test has left in the graph.
static vx_status VX_CALLBACK use_given_buffer(vx_node node, Parameters parameters, vx_uint32) {
    void *buffer;
    vx_uint32 offset = 32;
    CHECK_OK(vxGetModuleHandle(node, "buffer", &buffer));
    CHECK_OK(
        vxSetImageAttribute((vx_image)parameters[0], VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_OFFSET, &offset, 4));
    return vxSetImageAttribute((vx_image)parameters[0], VX_IMAGE_ATTRIBUTE_AMD_OPENCL_BUFFER, &buffer,
                               sizeof buffer);
}

static vx_status VX_CALLBACK idle(vx_node, Parameters, vx_uint32) { return VX_SUCCESS; }

template <class Value> static vx_kernel with(vx_kernel kernel, vx_enum attribute, Value value) {
    CHECK_OK(vxSetKernelAttribute(kernel, attribute, &value, sizeof value));
    return kernel;
}

template <Code (*write)(vx_node, Parameters), vx_uint32 supported>
static vx_kernel generating(vx_kernel kernel) {
    with<amd_kernel_query_target_support_f>(kernel, VX_KERNEL_ATTRIBUTE_AMD_QUERY_TARGET_SUPPORT,
                                            targets<supported>);
    return with<amd_kernel_opencl_codegen_callback_f>(kernel, VX_KERNEL_ATTRIBUTE_AMD_OPENCL_CODEGEN_CALLBACK,
                                                      generate<write>);
}

extern "C" vx_status VX_API_CALL vxPublishKernels(vx_context context) {
    auto start = [&](const char *name, const char *signature, vx_kernel_f run,
                     vx_kernel_validate_f validate) {
        return start_kernel(context, name, signature, run, validate, nullptr);
    };
    auto accessing = [](vx_kernel kernel) { return set_buffer_access(kernel), kernel; };
    constexpr vx_uint32 gpu = AGO_TARGET_AFFINITY_GPU, both = gpu | AGO_TARGET_AFFINITY_CPU;
    for (vx_kernel kernel : {
             with(generating<add_one, both>(start("test.add_one", "iI", increment, validate_alike)),
                  VX_KERNEL_ATTRIBUTE_AMD_OPENCL_GLOBAL_WORK_UPDATE_CALLBACK, cover_image),
             generating<twice, gpu>(start("test.twice", "tT", never, validate_alike)),
             generating<given, gpu>(start("test.given", "Trrrrrrrrrrr", never, accept)),
             generating<given, 0>(start("test.nowhere", "tT", never, accept)),
             accessing(start("test.reshape", "tT", reshape, ask_for_alias)),
             accessing(start("test.add_one_by_maps", "iI", increment, validate_alike)),
             start("test.decoder", "I", use_given_buffer, provide_buffer),
             with(start("test.encoder", "i", idle, accept),
                  VX_KERNEL_ATTRIBUTE_AMD_GPU_BUFFER_UPDATE_CALLBACK,
                  AgoKernelGpuBufferUpdateInfo{use_given_buffer, 0}),
         })
        CHECK_OK(vxFinalizeKernel(kernel));
    return VX_SUCCESS;
}
