//! Functions that the application gives to the library.

use super::{
    vx_action, vx_char, vx_context, vx_meta_format, vx_node, vx_rectangle_t, vx_reference, vx_status,
    vx_uint32,
};

/// Receives a log entry about `reference`.
pub type vx_log_callback_f = Option<
    unsafe extern "C" fn(
        context: vx_context,
        reference: vx_reference,
        status: vx_status,
        string: *const vx_char,
    ),
>;

/// Called when a node has run; says whether the graph goes on.
pub type vx_nodecomplete_f = Option<unsafe extern "C" fn(node: vx_node) -> vx_action>;

/// A module's `vxPublishKernels`, which adds its kernels to the context.
pub type vx_publish_kernels_f = Option<unsafe extern "C" fn(context: vx_context) -> vx_status>;

/// A module's `vxUnpublishKernels`, which removes them again.
pub type vx_unpublish_kernels_f = Option<unsafe extern "C" fn(context: vx_context) -> vx_status>;

/// Does the work of a user kernel on its `num` parameters.
pub type vx_kernel_f =
    Option<unsafe extern "C" fn(node: vx_node, parameters: *const vx_reference, num: vx_uint32) -> vx_status>;

/// Prepares a user node, after validation and before its first run.
pub type vx_kernel_initialize_f =
    Option<unsafe extern "C" fn(node: vx_node, parameters: *const vx_reference, num: vx_uint32) -> vx_status>;

/// Undoes what the initialiser did.
pub type vx_kernel_deinitialize_f =
    Option<unsafe extern "C" fn(node: vx_node, parameters: *const vx_reference, num: vx_uint32) -> vx_status>;

/// Checks the inputs of a user node and describes each output in the entry of `metas` with its index.
pub type vx_kernel_validate_f = Option<
    unsafe extern "C" fn(
        node: vx_node,
        parameters: *const vx_reference,
        num: vx_uint32,
        metas: *mut vx_meta_format,
    ) -> vx_status,
>;

/// Computes the valid region of output `index`, one for each level if it is a pyramid, from those of the inputs.
pub type vx_kernel_image_valid_rectangle_f = Option<
    unsafe extern "C" fn(
        node: vx_node,
        index: vx_uint32,
        input_valid: *const *const vx_rectangle_t,
        output_valid: *const *mut vx_rectangle_t,
    ) -> vx_status,
>;
