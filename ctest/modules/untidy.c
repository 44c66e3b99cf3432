/* A module that has no vxUnpublishKernels, and keeps the handle of its kernel. */
#include "../pixels.h"

vx_status VX_API_CALL vxPublishKernels(vx_context context) {
    return vxGetStatus((vx_reference)add_filter(context, "test.untidy", increment));
}
