//! The stated limits. They lie far above real use, and keep all size arithmetic inside 64 bits.

/// Width or height of an image, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 1 << 24;
/// Bytes in one data object.
pub const MAX_OBJECT_BYTES: usize = 1 << 40;
/// Items in an object array and slots in a delay.
pub const MAX_CONTAINER_ITEMS: usize = 1 << 16;
/// Objects in an object array or a delay, with those inside its items.
pub const MAX_NESTED_OBJECTS: usize = 1 << 20;
pub const MAX_PYRAMID_LEVELS: usize = 256;
pub const MAX_TENSOR_RANK: usize = 6;
pub const MAX_KERNEL_PARAMETERS: usize = 128;
/// Width or height of a custom convolution.
pub const MAX_CONVOLUTION_SIDE: usize = 15;
/// Width or height of the mask of a non-linear filter.
pub const MAX_NONLINEAR_SIDE: usize = 9;
/// Width and height of the window of optical flow.
pub const MAX_OPTICAL_FLOW_WINDOW: usize = 63;
