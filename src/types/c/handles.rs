//! Handles. C sees pointers to distinct incomplete structs; the values are keys and point at nothing.

/// Any object; every other handle converts to it by a cast.
pub type vx_reference = *mut _vx_reference;
pub struct _vx_reference(());

/// The owner of all other objects.
pub type vx_context = *mut _vx_context;
pub struct _vx_context(());

/// Nodes joined by their data, verified once and run many times.
pub type vx_graph = *mut _vx_graph;
pub struct _vx_graph(());

/// One use of a kernel in a graph.
pub type vx_node = *mut _vx_node;
pub struct _vx_node(());

/// An operation and its signature.
pub type vx_kernel = *mut _vx_kernel;
pub struct _vx_kernel(());

/// One parameter of a kernel, node or graph.
pub type vx_parameter = *mut _vx_parameter;
pub struct _vx_parameter(());

/// The shape that a user kernel's validator gives to an output.
pub type vx_meta_format = *mut _vx_meta_format;
pub struct _vx_meta_format(());

/// A ring of like objects that turns by one slot when aged.
pub type vx_delay = *mut _vx_delay;
pub struct _vx_delay(());

/// One or more planes of pixels.
pub type vx_image = *mut _vx_image;
pub struct _vx_image(());

/// Images of falling size.
pub type vx_pyramid = *mut _vx_pyramid;
pub struct _vx_pyramid(());

/// One value.
pub type vx_scalar = *mut _vx_scalar;
pub struct _vx_scalar(());

/// A list of items with a fixed capacity.
pub type vx_array = *mut _vx_array;
pub struct _vx_array(());

/// A fixed number of like objects.
pub type vx_object_array = *mut _vx_object_array;
pub struct _vx_object_array(());

/// A lookup table.
pub type vx_lut = *mut _vx_lut;
pub struct _vx_lut(());

/// A histogram.
pub type vx_distribution = *mut _vx_distribution;
pub struct _vx_distribution(());

/// Limits for pixels, and the values that mark passing and failing.
pub type vx_threshold = *mut _vx_threshold;
pub struct _vx_threshold(());

/// A two-dimensional table of numbers.
pub type vx_matrix = *mut _vx_matrix;
pub struct _vx_matrix(());

/// Filter coefficients and their divisor.
pub type vx_convolution = *mut _vx_convolution;
pub struct _vx_convolution(());

/// A source position for each pixel of a destination.
pub type vx_remap = *mut _vx_remap;
pub struct _vx_remap(());

/// An array of several dimensions.
pub type vx_tensor = *mut _vx_tensor;
pub struct _vx_tensor(());
