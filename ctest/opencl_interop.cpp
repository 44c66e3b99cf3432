// The application's OpenCL context, queue and buffers: on the platform that FERROVX_DEVICE names, or else on
// PoCL.
#define CL_TARGET_OPENCL_VERSION 120
#include <numeric>

#include <VX/vx_khr_opencl_interop.h>
#include <VX/vx_khr_user_data_object.h>

#include "queues.h"

namespace {

using Bytes = std::vector<vx_uint8>;

constexpr vx_enum BUFFER = VX_MEMORY_TYPE_OPENCL_BUFFER, HOST = VX_MEMORY_TYPE_HOST;
constexpr vx_uint32 WIDTH = 50, HEIGHT = 20;
constexpr vx_rectangle_t ALL = {0, 0, WIDTH, HEIGHT};

cl_device_id device;
cl_context opencl;
cl_command_queue queue;
cl_kernel add_one;
vx_context context;

void open_device() {
    cl_platform_id platforms[16];
    cl_uint count;
    CHECK_OK(clGetPlatformIDs(16, platforms, &count));
    const char *wish = getenv("FERROVX_DEVICE");
    for (cl_uint index = 0; index < count && !device; index++) {
        char name[256] = "OpenCL, ";
        CHECK_OK(clGetPlatformInfo(platforms[index], CL_PLATFORM_NAME, 200, name + strlen(name), nullptr));
        if (strstr(name, wish ? wish : "Portable"))
            clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    }
    CHECK(device);
    opencl = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueue(opencl, device, 0, nullptr);
    const char *source = "kernel void add_one(global uchar *from, int pitch, global uchar *to, int step) {"
                         "    int x = get_global_id(0), y = get_global_id(1);"
                         "    to[y * step + x] = from[y * pitch + x] + 1;"
                         "}";
    cl_program program = clCreateProgramWithSource(opencl, 1, &source, nullptr, nullptr);
    CHECK_OK(clBuildProgram(program, 1, &device, "", nullptr, nullptr));
    add_one = clCreateKernel(program, "add_one", nullptr);
}

Bytes ramp(size_t size) {
    Bytes bytes(size);
    std::iota(bytes.begin(), bytes.end(), 0);
    return bytes;
}

cl_mem buffer_of(Bytes bytes) {
    return clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr);
}

Bytes read(void *buffer, size_t size) {
    Bytes bytes(size);
    CHECK_OK(clEnqueueReadBuffer(queue, cl_mem(buffer), CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr));
    return bytes;
}

void fill(void *buffer, size_t size, vx_uint8 value, cl_event *after = nullptr) {
    CHECK_OK(clEnqueueFillBuffer(queue, cl_mem(buffer), &value, 1, 0, size, after ? 1 : 0, after, nullptr));
}

vx_imagepatch_addressing_t rows_of(vx_int32 stride, vx_int32 step = 1) {
    vx_imagepatch_addressing_t layout = {};
    layout.dim_x = WIDTH, layout.dim_y = HEIGHT, layout.stride_x = step, layout.stride_y = stride;
    return layout;
}

void the_context_and_the_queue_are_the_applications() {
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_CL_CONTEXT, cl_context, opencl);
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_CL_COMMAND_QUEUE, cl_command_queue, queue);
    CHECK_ATTRIBUTE(vxQueryContext, context, VX_CONTEXT_EVENT_TIMEOUT, vx_uint32, VX_TIMEOUT_WAIT_FOREVER);

    cl_context other = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    CHECK(!vxCreateContextFromCL(other, nullptr));
    CHECK(!vxCreateContextFromCL(opencl, clCreateCommandQueue(other, device, 0, nullptr)));
    CHECK(!vxCreateContextFromCL(
        opencl, clCreateCommandQueue(opencl, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr)));

    vx_context plain = vxCreateContext();
    cl_command_queue own;
    CHECK_ATTRIBUTE(vxQueryContext, plain, VX_CONTEXT_CL_CONTEXT, cl_context, opencl);
    CHECK_OK(vxQueryContext(plain, VX_CONTEXT_CL_COMMAND_QUEUE, &own, sizeof own));
    CHECK(own && own != queue);
    CHECK_OK(vxReleaseContext(&plain));
}

// The queue is held up until all the calls have returned, so none of them can have gone through the host.
void buffers_change_hands_without_waiting() {
    cl_mem first = buffer_of(Bytes(WIDTH * HEIGHT)), second = buffer_of(Bytes(WIDTH * HEIGHT)),
           result = buffer_of(Bytes(WIDTH * HEIGHT));
    vx_imagepatch_addressing_t packed = rows_of(WIDTH), mapped;
    vx_image own = filled_image(context, WIDTH, HEIGHT, 0);
    vx_image input = vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &packed, (void **)&first, BUFFER);
    vx_image output = vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &packed, (void **)&result, BUFFER);
    vx_graph graph = vxCreateGraph(context);
    vxAddNode(graph, input, own, VX_CONVERT_POLICY_WRAP, output);
    CHECK_OK(vxProcessGraph(graph));

    cl_event gate = clCreateUserEvent(opencl, nullptr);
    fill(second, WIDTH * HEIGHT, 30, &gate);
    void *previous, *part;
    vx_map_id map;
    vx_rectangle_t inside = {8, 4, 16, 5};
    CHECK_OK(vxSwapImageHandle(input, (void **)&second, &previous, 1));
    CHECK(previous == first);
    CHECK_OK(vxCopyImagePatch(own, &ALL, 0, &packed, second, VX_WRITE_ONLY, BUFFER));
    CHECK_OK(vxMapImagePatch(own, &inside, 0, &map, &mapped, &part, VX_WRITE_ONLY, BUFFER, 0));
    fill(part, 8, 5);
    CHECK_OK(vxUnmapImagePatch(own, map));
    CHECK_OK(clSetUserEventStatus(gate, CL_COMPLETE));

    CHECK_OK(vxProcessGraph(graph));
    Bytes sums = read(result, WIDTH * HEIGHT);
    for (vx_uint32 at = 0; at < WIDTH * HEIGHT; at++) CHECK_EQ(sums[at], at - (4 * WIDTH + 8) < 8 ? 35 : 60);
}

void copies_take_any_patch_and_any_strides() {
    vx_image image = filled_image(context, WIDTH, HEIGHT, 200);
    vx_rectangle_t window = {3, 2, 13, 6};
    vx_imagepatch_addressing_t sparse = rows_of(31, 3), packed = rows_of(10);
    cl_mem source = buffer_of(ramp(4 * 31)), target = buffer_of(Bytes(40));
    CHECK_OK(vxCopyImagePatch(image, &window, 0, &sparse, source, VX_WRITE_ONLY, BUFFER));
    CHECK_OK(vxCopyImagePatch(image, &window, 0, &packed, target, VX_READ_ONLY, BUFFER));
    Bytes copied = read(target, 40);
    for (vx_uint32 at = 0; at < 40; at++) {
        CHECK(copied[at] == at / 10 * 31 + at % 10 * 3 &&
              copied[at] == pixel_at(image, 3 + at % 10, 2 + at / 10));
    }
    CHECK(pixel_at(image, 2, 2) == 200 && pixel_at(image, 13, 5) == 200);
    CHECK_REFUSED(vxCopyImagePatch(image, &window, 0, &sparse, target, VX_WRITE_ONLY, BUFFER),
                  VX_ERROR_INVALID_PARAMETERS, "the OpenCL buffer has 40 bytes; it needs 121");

    vx_imagepatch_addressing_t bits = rows_of(8, 0);
    bits.stride_x_bits = 1;
    CHECK_REFUSED(vxCopyImagePatch(vxCreateImage(context, WIDTH, HEIGHT, VX_DF_IMAGE_U1), &window, 0, &bits,
                                   source, VX_WRITE_ONLY, BUFFER),
                  VX_ERROR_NOT_SUPPORTED, "a part of a byte");
}

void memory_of_the_host_is_complete_when_a_call_returns() {
    Bytes pixels(WIDTH * HEIGHT, 1);
    void *planes[] = {pixels.data()}, *buffer;
    vx_imagepatch_addressing_t layout = rows_of(WIDTH);
    vx_image image = vxCreateImageFromHandle(context, VX_DF_IMAGE_U8, &layout, planes, HOST);
    vx_map_id map;
    CHECK_OK(vxMapImagePatch(image, &ALL, 0, &map, &layout, &buffer, VX_READ_AND_WRITE, BUFFER, 0));
    fill(buffer, layout.stride_y, 9);
    CHECK_OK(vxUnmapImagePatch(image, map));
    CHECK(pixels[WIDTH - 1] == 9 && pixels[WIDTH] == 1);
}

void every_kind_of_object_goes_both_ways() {
    // Writes through a buffer and reads on the host, then the other way round.
    auto both_ways = [](size_t size, auto copy) {
        Bytes seen(size), other(size, 3);
        cl_mem buffer = buffer_of(ramp(size));
        CHECK_OK(copy(buffer, VX_WRITE_ONLY, BUFFER));
        CHECK_OK(copy(seen.data(), VX_READ_ONLY, HOST));
        CHECK_OK(copy(other.data(), VX_WRITE_ONLY, HOST));
        CHECK_OK(copy(buffer, VX_READ_ONLY, BUFFER));
        CHECK(seen == ramp(size) && read(buffer, size) == other);
    };
    const vx_size dims[] = {4, 3, 3}, start[] = {1, 1, 1}, strides[] = {2, 6, 12};
    const vx_rectangle_t corner = {1, 1, 3, 3};
    vx_scalar scalar = vxCreateScalar(context, VX_TYPE_INT32, dims);
    vx_array array = vxCreateArray(context, VX_TYPE_INT16, 9);
    vx_matrix matrix = vxCreateMatrix(context, VX_TYPE_INT32, 2, 3);
    vx_tensor tensor = vxCreateTensor(context, 3, dims, VX_TYPE_INT16, 0);
    vx_remap remap = vxCreateRemap(context, 4, 4, 4, 4);
    vx_threshold threshold =
        vxCreateThresholdForImage(context, VX_THRESHOLD_TYPE_BINARY, VX_DF_IMAGE_U8, VX_DF_IMAGE_U8);
    vx_user_data_object bytes = vxCreateUserDataObject(context, nullptr, 9, nullptr);
    CHECK_OK(vxAddArrayItems(array, 5, dims, 2));
    both_ways(4,
              [&](void *at, vx_enum usage, vx_enum type) { return vxCopyScalar(scalar, at, usage, type); });
    both_ways(6, [&](void *at, vx_enum usage, vx_enum type) {
        return vxCopyArrayRange(array, 1, 4, 2, at, usage, type);
    });
    both_ways(24,
              [&](void *at, vx_enum usage, vx_enum type) { return vxCopyMatrix(matrix, at, usage, type); });
    both_ways(24, [&](void *at, vx_enum usage, vx_enum type) {
        return vxCopyTensorPatch(tensor, 3, start, dims, strides, at, usage, type);
    });
    both_ways(32, [&](void *at, vx_enum usage, vx_enum type) {
        return vxCopyRemapPatch(remap, &corner, 16, at, VX_TYPE_COORDINATES2DF, usage, type);
    });
    both_ways(16, [&](void *at, vx_enum usage, vx_enum type) {
        return vxCopyThresholdValue(threshold, (vx_pixel_value_t *)at, usage, type);
    });
    both_ways(7, [&](void *at, vx_enum usage, vx_enum type) {
        return vxCopyUserDataObject(bytes, 2, 0, at, usage, type);
    });
}

vx_status VX_CALLBACK add_one_on_device(vx_node node, const vx_reference *images, vx_uint32) {
    cl_command_queue own;
    CHECK_OK(vxQueryNode(node, VX_NODE_CL_COMMAND_QUEUE, &own, sizeof own));
    CHECK_ATTRIBUTE(vxQueryNode, node, VX_NODE_STATE, vx_enum, VX_NODE_STATE_STEADY);
    vx_map_id maps[2];
    for (cl_uint side : {0, 1}) {
        vx_imagepatch_addressing_t layout;
        void *buffer;
        CHECK_OK(vxMapImagePatch(vx_image(images[side]), &ALL, 0, &maps[side], &layout, &buffer,
                                 side ? VX_WRITE_ONLY : VX_READ_ONLY, BUFFER, 0));
        CHECK_OK(clSetKernelArg(add_one, 2 * side, sizeof buffer, &buffer));
        CHECK_OK(clSetKernelArg(add_one, 2 * side + 1, sizeof layout.stride_y, &layout.stride_y));
    }
    const size_t size[] = {WIDTH, HEIGHT};
    CHECK_OK(clEnqueueNDRangeKernel(own, add_one, 2, nullptr, size, nullptr, 0, nullptr, nullptr));
    for (int side : {0, 1}) CHECK_OK(vxUnmapImagePatch(vx_image(images[side]), maps[side]));
    return VX_SUCCESS;
}

void a_user_kernel_works_on_the_queue_between_other_nodes() {
    vx_kernel kernel = vxAddUserKernel(context, "test.add_one", VX_KERNEL_BASE(VX_ID_USER, 1),
                                       add_one_on_device, 2, validate_alike, nullptr, nullptr);
    for (vx_bool flag : {vx_false_e, vx_true_e}) {
        CHECK_ATTRIBUTE(vxQueryKernel, kernel, VX_KERNEL_USE_OPENCL, vx_bool, vx_false_e);
        CHECK_OK(vxSetKernelAttribute(kernel, VX_KERNEL_USE_OPENCL, &flag, sizeof flag));
    }
    CHECK_ATTRIBUTE(vxQueryKernel, image_to_image(kernel), VX_KERNEL_USE_OPENCL, vx_bool, vx_true_e);
    for (const char *target : {"any", "cpu"}) {
        vx_graph graph = vxCreateGraph(context);
        Objects inputs = images(context, 3, WIDTH, HEIGHT), outputs = images(context, 3, WIDTH, HEIGHT);
        vx_image inverse = open_image(graph), raised = open_image(graph);
        CHECK_OK(vxSetNodeTarget(vxNotNode(graph, first(inputs), inverse), VX_TARGET_STRING, target));
        filter_node(graph, kernel, inverse, raised);
        CHECK_OK(vxSetNodeTarget(vxNotNode(graph, raised, first(outputs)), VX_TARGET_STRING, target));
        CHECK_OK(configure(graph, {inputs, outputs}));
        for (int round = 1; round < 20; round++) {
            for (int frame = 0; frame < 3; frame++)
                CHECK_OK(enqueue(graph, 0, filled(inputs[frame], 3 * round + frame)));
            CHECK_OK(vxGraphParameterEnqueueReadyRef(graph, 1, outputs.data(), 3));
            for (int frame = 0; frame < 3; frame++) {
                CHECK_EQ(pixel_at(vx_image(dequeue(graph, 1)), WIDTH - 1, HEIGHT - 1),
                         value_of(dequeue(graph, 0)) - 1);
            }
        }
    }
}

} // namespace

int main() {
    open_device();
    context = vxCreateContextFromCL(opencl, queue);
    CHECK_CREATED(context);
    capture_log(context);
    the_context_and_the_queue_are_the_applications();
    buffers_change_hands_without_waiting();
    copies_take_any_patch_and_any_strides();
    memory_of_the_host_is_complete_when_a_call_returns();
    every_kind_of_object_goes_both_ways();
    a_user_kernel_works_on_the_queue_between_other_nodes();
    CHECK_OK(vxReleaseContext(&context));
    CHECK_OK(clFinish(queue));
}
