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
/// The extent of the window of a layer, and its padding.
pub const MAX_LAYER_WINDOW: usize = 1 << 16;
/// The length of an axis that such a window slides along.
pub const MAX_LAYER_SIDE: usize = 1 << 28;
/// Numbers in one tensor of an imported model, and tensors in the model.
pub const MAX_MODEL_NUMBERS: usize = i32::MAX as usize;
pub const MAX_MODEL_TENSORS: usize = 1 << 16;
/// Lines and bytes in one import of graph text, with each repetition, macro and file counted where it is used.
pub const MAX_TEXT_LINES: usize = 200_000;
pub const MAX_TEXT_BYTES: usize = 32 << 20;
/// Bytes in one statement of it, once its variables are replaced.
pub const MAX_TEXT_LINE: usize = 8192;
/// Macros and files that call each other.
pub const MAX_TEXT_DEPTH: usize = 16;
/// Runs of one graph that overlap, and sets of buffers that a kernel takes before it gives one back.
pub const MAX_PIPELINE_DEPTH: u32 = 64;
/// Events that wait in one queue.
pub const MAX_EVENTS: usize = 1 << 20;
/// Data objects in one export, with the items of containers.
pub const MAX_EXPORTED_OBJECTS: usize = 1 << 20;
/// Containers inside each other there.
pub const MAX_EXPORTED_DEPTH: usize = 16;
