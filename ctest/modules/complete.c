/* A module with both entry points. */
#include "../pixels.h"

vx_status VX_API_CALL vxPublishKernels(vx_context context) {
    vx_kernel kernel = add_filter(context, "test.complete", increment);
    return vxReleaseKernel(&kernel);
}

vx_status VX_API_CALL vxUnpublishKernels(vx_context context) {
    return vxRemoveKernel(vxGetKernelByName(context, "test.complete"));
}
