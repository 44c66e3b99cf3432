//! Kernels that are read from a model.

use crate::abi::boundary::{create, text};
use crate::graph::Kernel;
use crate::types::c::*;

/// Reads the NNEF model in the local folder `url`; `type` is "nnef". The kernel's parameters are the model's inputs and
/// then its outputs, and `VX_PARAMETER_META_FORMAT` describes each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxImportKernelFromURL(
    context: vx_context,
    r#type: *const vx_char,
    url: *const vx_char,
) -> vx_kernel {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        let (kind, url) = unsafe { (text("type", r#type)?, text("url", url)?) };
        Kernel::import(&context, kind, url)
    })
}
