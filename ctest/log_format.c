/* vxAddLogEntry formats any list of arguments, and cuts what does not fit. */
#include "check.h"

int main(void) {
    vx_context context = vxCreateContext();
    vx_reference reference = (vx_reference)context;
    capture_log(context);

    /* Enough integers and doubles to spill from the registers of both kinds. */
    vxAddLogEntry(reference, VX_FAILURE, "%s %d%d%d%d%d%d%d%d %g%g%g%g%g%g%g%g%g", "text", 1, 2, 3, 4, 5, 6,
                  7, 8, 1., 2., 3., 4., 5., 6., 7., 8., 9.5);
    CHECK_LOGGED("text 12345678 123456789.5\n");
    CHECK_EQ(captured_log()->last_reference, reference);
    CHECK_STATUS(captured_log()->last_status, VX_FAILURE);

    clear_log();
    vxAddLogEntry(reference, VX_FAILURE, "%5000d", 1);
    CHECK_EQ(strcspn(captured_log()->text, "\n"), VX_MAX_LOG_MESSAGE_LEN - 1);

    clear_log();
    vxAddLogEntry(reference, VX_FAILURE, NULL);
    CHECK_EQ(captured_log()->entries, 0);

    CHECK_OK(vxReleaseContext(&context));
}
