/* With no usable GPU, graphs run on the processor, and a node that names the GPU says why it cannot. */
#include <stdlib.h>
#include <string.h>

#include "check.h"

static char message[VX_MAX_LOG_MESSAGE_LEN];

static void VX_CALLBACK keep(vx_context context, vx_reference subject, vx_status status,
                             const vx_char *text) {
    (void)context, (void)subject, (void)status;
    strcpy(message, text);
}

int main(void) {
    setenv("FERROVX_DEVICE", "no such device", 1);
    setenv("FERROVX_TARGET", "gpu", 1);
    vx_context context = vxCreateContext();
    vxRegisterLogCallback(context, keep, vx_false_e);
    vx_graph graph = vxCreateGraph(context);
    vx_node node = vxNotNode(graph, vxCreateImage(context, 64, 4, VX_DF_IMAGE_U8),
                             vxCreateImage(context, 64, 4, VX_DF_IMAGE_U8));
    CHECK(vxProcessGraph(graph) == VX_SUCCESS);

    CHECK(vxSetNodeTarget(node, VX_TARGET_STRING, "gpu") == VX_SUCCESS);
    CHECK(vxVerifyGraph(graph) == VX_ERROR_NOT_SUPPORTED);
    CHECK(strstr(message, "its target is the GPU: no device matches FERROVX_DEVICE=\"no such device\""));

    CHECK(vxSetNodeTarget(node, VX_TARGET_ANY, NULL) == VX_SUCCESS);
    CHECK(vxProcessGraph(graph) == VX_SUCCESS);
    return vxReleaseContext(&context);
}
