/* What the tests of AMD's extension and their modules share. */
#ifndef FERROVX_AMD_H
#define FERROVX_AMD_H

#include <dlfcn.h>

#include <vx_ext_amd.h>

#include "pixels.h"

/* CTest's sign that a test cannot run here. */
#define EXIT_SKIPPED 77

#define REF(object) ((vx_reference)(object))

/* A function of a driver that the library has loaded, so that the tests need neither its headers nor a link.
 */
static inline void *driver_function(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_NOW | RTLD_NOLOAD), *function = handle ? dlsym(handle, name) : NULL;
    if (!function) FAIL("%s has no %s", library, name);
    return function;
}

/* Starts a kernel whose parameters are a letter each: Image, Tensor or Reference, and in lower case an input.
 */
static inline vx_kernel start_kernel(vx_context context, const char *name, const char *signature,
                                     vx_kernel_f run, vx_kernel_validate_f validate,
                                     vx_kernel_initialize_f initialize) {
    vx_enum id;
    CHECK_OK(vxAllocateUserKernelId(context, &id));
    vx_kernel kernel = vxAddUserKernel(context, name, id, run, 0, validate, initialize, NULL);
    for (vx_uint32 index = 0; signature[index]; index++) {
        char letter = signature[index], lower = (char)(letter | 0x20);
        vx_enum type = lower == 'i' ? VX_TYPE_IMAGE : lower == 't' ? VX_TYPE_TENSOR : VX_TYPE_REFERENCE;
        vx_enum state = lower == 'r' ? VX_PARAMETER_STATE_OPTIONAL : VX_PARAMETER_STATE_REQUIRED;
        CHECK_OK(vxAddParameterToKernel(kernel, index, letter == lower ? VX_INPUT : VX_OUTPUT, type, state));
    }
    return kernel;
}

static inline void set_buffer_access(vx_kernel kernel) {
    vx_bool yes = vx_true_e;
    CHECK_OK(
        vxSetKernelAttribute(kernel, VX_KERNEL_ATTRIBUTE_AMD_GPU_BUFFER_ACCESS_ENABLE, &yes, sizeof yes));
}

/* A node of the kernel with this name. */
static inline vx_node add_node(vx_graph graph, const char *name, size_t count,
                               const vx_reference arguments[]) {
    vx_node node = vxCreateGenericNode(graph, vxGetKernelByName(vxGetContext(REF(graph)), name));
    CHECK_CREATED(node);
    for (vx_uint32 index = 0; index < count; index++)
        CHECK_OK(vxSetParameterByIndex(node, index, arguments[index]));
    return node;
}

static inline vx_node unary_node(vx_graph graph, const char *name, void *input, void *output) {
    vx_reference arguments[] = {REF(input), REF(output)};
    return add_node(graph, name, 2, arguments);
}

static inline vx_uint32 device_type_of(vx_node node) {
    AgoTargetAffinityInfo affinity;
    CHECK_OK(vxQueryNode(node, VX_NODE_ATTRIBUTE_AMD_AFFINITY, &affinity, sizeof affinity));
    return affinity.device_type;
}

static inline vx_image virtual_image(vx_graph graph) {
    return vxCreateVirtualImage(graph, 0, 0, VX_DF_IMAGE_VIRT);
}

/* Copies all of a dense tensor of 4-byte elements. */
static inline void copy_tensor(vx_tensor tensor, void *elements, vx_enum usage) {
    vx_size rank, dims[6], strides[6] = {4, 0, 0, 0, 0, 0};
    CHECK_OK(vxQueryTensor(tensor, VX_TENSOR_NUMBER_OF_DIMS, &rank, sizeof rank));
    CHECK_OK(vxQueryTensor(tensor, VX_TENSOR_DIMS, dims, sizeof dims));
    for (vx_size axis = 1; axis < rank; axis++) strides[axis] = strides[axis - 1] * dims[axis - 1];
    CHECK_OK(vxCopyTensorPatch(tensor, rank, NULL, NULL, strides, elements, usage, VX_MEMORY_TYPE_HOST));
}

static inline void fill_image(vx_image image, vx_uint8 value) {
    vx_pixel_value_t pixel;
    memset(&pixel, value, sizeof pixel);
    CHECK_OK(vxSetImagePixelValues(image, &pixel));
}

#endif
