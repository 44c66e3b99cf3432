// The macros and tags that clients use mean what the Khronos headers make them mean.
#include <type_traits>

#include <VX/vx_compatibility.h>

#include "check.h"

#if !(VX_VERSION > VX_VERSION_1_0 && VX_VERSION == (VX_VERSION_MAJOR(1) | VX_VERSION_MINOR(3)))
#error "versions must compare in the preprocessor"
#endif

static_assert(VX_DF_IMAGE('N', 'V', '1', '2') == VX_DF_IMAGE_NV12);
static_assert(VX_ENUM_BASE(VX_ID_KHRONOS, VX_ENUM_BORDER) + 2 == VX_BORDER_REPLICATE);
static_assert(VX_ATTRIBUTE_BASE(VX_ID_KHRONOS, VX_TYPE_IMAGE) + 1 == VX_IMAGE_HEIGHT);
static_assert(VX_KERNEL_BASE(VX_ID_AMD, 3) == 0xD03000);
static_assert(VX_VENDOR(VX_KERNEL_BASE(VX_ID_USER, 3)) == VX_ID_USER);
static_assert(VX_LIBRARY(VX_KERNEL_BASE(VX_ID_USER, 3)) == 3);
static_assert(VX_TYPE(VX_LUT_COUNT) == VX_TYPE_LUT);
static_assert(VX_ENUM_TYPE(VX_NORM_L2) == VX_ENUM_NORM_TYPE);

// A queried scale is a float, and would not equal a double of the same digits.
static_assert(std::is_same_v<decltype(VX_SCALE_PYRAMID_ORB), float>);
static_assert(std::is_same_v<decltype(VX_VENDOR_MASK), vx_uint32>);

static_assert(std::is_same_v<struct _vx_image *, vx_image>);
static_assert(std::is_same_v<struct _vx_rectangle_t, vx_rectangle_t>);
static_assert(std::is_same_v<union _vx_pixel_value_t, vx_pixel_value_t>);
static_assert(std::is_same_v<struct _vx_border_mode_t, vx_border_t>);
static_assert(std::is_same_v<enum vx_type_e, decltype(VX_TYPE_IMAGE)>);

int main() {
    vx_int32 spaced[] = {1, 0, 2, 0, 3, 0};
    vxArrayItem(vx_int32, spaced, 1 + 1, 4 + 4) += 10;
    CHECK_EQ(spaced[4], 13);

    vx_imagepatch_addressing_t addressing = VX_IMAGEPATCH_ADDR_INIT;
    vx_perf_t times = VX_PERF_INIT;
    CHECK_EQ(addressing.stride_x_bits + times.max, 0);
}
