/* The library as a platform of vx_khr_icd.h. */
#include <VX/vx_khr_icd.h>

#include "check.h"

int main(void) {
    vx_platform platforms[2] = {NULL, NULL};
    vx_size count = 0;
    CHECK_OK(vxIcdGetPlatforms(0, platforms, &count));
    CHECK(count == 1 && !platforms[0]);
    CHECK_OK(vxIcdGetPlatforms(2, platforms, &count));
    CHECK(count == 1 && platforms[0] && !platforms[1]);

    char extensions[512];
    CHECK_ATTRIBUTE(vxQueryPlatform, platforms[0], VX_CONTEXT_VERSION, vx_uint16, VX_VERSION);
    CHECK_OK(vxQueryPlatform(platforms[0], VX_CONTEXT_EXTENSIONS, extensions, sizeof extensions));
    CHECK(strstr(extensions, "vx_khr_pipelining"));
    CHECK_STATUS(vxQueryPlatform(platforms[0], VX_CONTEXT_VERSION, extensions, 1),
                 VX_ERROR_INVALID_PARAMETERS);
    CHECK_STATUS(vxQueryPlatform(platforms[0], VX_CONTEXT_REFERENCES, extensions, 4), VX_ERROR_NOT_SUPPORTED);
    CHECK_STATUS(vxQueryPlatform(NULL, VX_CONTEXT_VERSION, extensions, 2), VX_ERROR_INVALID_REFERENCE);

    vx_context context = vxCreateContextFromPlatform(platforms[0]);
    CHECK_CREATED(vxCreateGraph(context));
    CHECK_OK(vxReleaseContext(&context));
}
