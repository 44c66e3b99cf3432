/* A module that launches on the node's HIP stream. It is for HIP's NVIDIA platform, where that is a CUDA
 * stream. */
#include "../amd.h"

/* to[y * to_stride + x] = from[y * from_stride + x] + 1, with a block of one thread for each byte. */
static const char ADD_ONE[] =
    ".version 7.0\n.target sm_52\n.address_size 64\n"
    ".visible .entry add_one(.param .u64 from, .param .u64 from_stride,\n"
    "                        .param .u64 to, .param .u64 to_stride) {\n"
    "  .reg .b32 %word; .reg .b64 %column, %row, %address, %stride;\n"
    "  mov.u32 %word, %ctaid.x; cvt.u64.u32 %column, %word;\n"
    "  mov.u32 %word, %ctaid.y; cvt.u64.u32 %row, %word;\n"
    "  ld.param.u64 %address, [from]; ld.param.u64 %stride, [from_stride];\n"
    "  mad.lo.u64 %address, %row, %stride, %address; add.u64 %address, %address, %column;\n"
    "  ld.u8 %word, [%address]; add.u32 %word, %word, 1;\n"
    "  ld.param.u64 %address, [to]; ld.param.u64 %stride, [to_stride];\n"
    "  mad.lo.u64 %address, %row, %stride, %address; add.u64 %address, %address, %column;\n"
    "  st.u8 [%address], %word; ret;\n"
    "}\n";

#define CUDA(name, parameters) ((int(*) parameters)driver_function("libcuda.so.1", #name))

typedef struct {
    char *start;
    vx_size stride, size[2];
} grid;

typedef struct {
    void *function, *stream;
    grid from, to;
} launch;

/* Of an image, or of a tensor of two dimensions. */
static grid locate(vx_reference object) {
    grid found;
    vx_enum type;
    CHECK_OK(vxQueryReference(object, VX_REFERENCE_TYPE, &type, sizeof type));
    if (type == VX_TYPE_IMAGE) {
        vx_enum attributes[] = {VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_OFFSET,
                                VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_STRIDE, VX_IMAGE_WIDTH, VX_IMAGE_HEIGHT};
        vx_uint32 numbers[4];
        for (int index = 0; index < 4; index++)
            CHECK_OK(vxQueryImage((vx_image)object, attributes[index], &numbers[index], 4));
        CHECK_OK(vxQueryImage((vx_image)object, VX_IMAGE_ATTRIBUTE_AMD_HIP_BUFFER, &found.start,
                              sizeof found.start));
        CHECK(found.start);
        return (grid){found.start + numbers[0], numbers[1], {numbers[2], numbers[3]}};
    }
    vx_size offset, strides[4];
    CHECK_OK(vxQueryTensor((vx_tensor)object, VX_TENSOR_BUFFER_HIP, &found.start, sizeof found.start));
    CHECK_OK(vxQueryTensor((vx_tensor)object, VX_TENSOR_OFFSET_GPU, &offset, sizeof offset));
    CHECK_OK(vxQueryTensor((vx_tensor)object, VX_TENSOR_STRIDE_GPU, strides, sizeof strides));
    CHECK_OK(vxQueryTensor((vx_tensor)object, VX_TENSOR_DIMS, found.size, sizeof found.size));
    CHECK(found.start);
    return (grid){found.start + offset, strides[1], {found.size[0] * strides[0], found.size[1]}};
}

static launch *local_data(vx_node node) {
    launch *kept;
    CHECK_OK(vxQueryNode(node, VX_NODE_LOCAL_DATA_PTR, &kept, sizeof kept));
    return kept;
}

/* As AMD's modules do, it asks for the stream and the buffers only once. */
static vx_status VX_CALLBACK prepare(vx_node node, const vx_reference parameters[], vx_uint32 count) {
    (void)count;
    static void *module;
    launch *kept = local_data(node);
    if (!module) CHECK_OK(CUDA(cuModuleLoadData, (void **, const void *))(&module, ADD_ONE));
    CHECK_OK(CUDA(cuModuleGetFunction, (void **, void *, const char *))(&kept->function, module, "add_one"));
    kept->from = locate(parameters[0]), kept->to = locate(parameters[1]);
    return vxQueryNode(node, VX_NODE_ATTRIBUTE_AMD_HIP_STREAM, &kept->stream, sizeof kept->stream);
}

static vx_status VX_CALLBACK start(vx_node node, const vx_reference parameters[], vx_uint32 count) {
    (void)parameters, (void)count;
    launch *kept = local_data(node);
    void *arguments[] = {&kept->from.start, &kept->from.stride, &kept->to.start, &kept->to.stride};
    CHECK_OK(CUDA(cuLaunchKernel, (void *, int, int, int, int, int, int, int, void *, void **, void **))(
        kept->function, kept->to.size[0], kept->to.size[1], 1, 1, 1, 1, 0, kept->stream, arguments, NULL));
    return VX_SUCCESS;
}

static vx_status VX_CALLBACK only_gpu(vx_graph graph, vx_node node, vx_bool opencl_1_2, vx_uint32 *targets) {
    (void)graph, (void)node, (void)opencl_1_2;
    *targets = AGO_TARGET_AFFINITY_GPU;
    return VX_SUCCESS;
}

vx_status VX_API_CALL vxPublishKernels(vx_context context) {
    vx_kernel kernel = start_kernel(context, "test.add_one", "rR", start, validate_alike, prepare);
    amd_kernel_query_target_support_f targets = only_gpu;
    vx_size size = sizeof(launch);
    CHECK_OK(
        vxSetKernelAttribute(kernel, VX_KERNEL_ATTRIBUTE_AMD_QUERY_TARGET_SUPPORT, &targets, sizeof targets));
    CHECK_OK(vxSetKernelAttribute(kernel, VX_KERNEL_LOCAL_DATA_SIZE, &size, sizeof size));
    set_buffer_access(kernel);
    return vxFinalizeKernel(kernel);
}
