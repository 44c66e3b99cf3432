/* A module that fails halfway through publishing. */
#include "../pixels.h"

vx_status VX_API_CALL vxPublishKernels(vx_context context) {
    vx_kernel kernel = add_filter(context, "test.failing", increment);
    vxReleaseKernel(&kernel);
    return VX_ERROR_NO_RESOURCES;
}
