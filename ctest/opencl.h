// The few OpenCL calls that the tests make on the library's own context and queues.
#ifndef FERROVX_OPENCL_H
#define FERROVX_OPENCL_H

#include "amd.h"

// The arguments must have the very types of the function's parameters.
template <class Result, class... Arguments> Result opencl(const char *name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(driver_function("libOpenCL.so.1", name))(arguments...);
}

inline void *new_buffer(vx_context context, size_t bytes) {
    void *own;
    CHECK_OK(vxQueryContext(context, VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT, &own, sizeof own));
    const vx_uint64 read_write = 1;
    return opencl<void *>("clCreateBuffer", own, read_write, bytes, nullptr, nullptr);
}

inline void fill_buffer(void *queue, void *buffer, size_t offset, size_t bytes, vx_uint8 value) {
    CHECK_OK(opencl<int>("clEnqueueFillBuffer", queue, buffer, &value, size_t(1), offset, bytes, 0, nullptr,
                         nullptr));
}

inline void copy_buffer(void *queue, void *from, size_t from_offset, void *to, size_t to_offset,
                        size_t bytes) {
    CHECK_OK(opencl<int>("clEnqueueCopyBuffer", queue, from, to, from_offset, to_offset, bytes, 0, nullptr,
                         nullptr));
}

struct DeviceImage {
    void *buffer;
    vx_uint32 offset, stride, height;

    explicit DeviceImage(void *handle) {
        vx_image image = static_cast<vx_image>(handle);
        CHECK_OK(vxQueryImage(image, VX_IMAGE_ATTRIBUTE_AMD_OPENCL_BUFFER, &buffer, sizeof buffer));
        CHECK_OK(vxQueryImage(image, VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_OFFSET, &offset, sizeof offset));
        CHECK_OK(vxQueryImage(image, VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_STRIDE, &stride, sizeof stride));
        CHECK_OK(vxQueryImage(image, VX_IMAGE_HEIGHT, &height, sizeof height));
    }

    size_t bytes() const { return size_t(stride) * height; }
};

#endif
