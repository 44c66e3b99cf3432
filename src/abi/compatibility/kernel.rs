//! User kernels as OpenVX 1.0 added them.

use crate::abi::boundary::{create, text};
use crate::graph::{Catalog, UserKernel, Validator};
use crate::types::c::*;

/// As `vxAddUserKernel`, with validators that are called once for each input and once for each output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAddKernel(
    context: vx_context,
    name: *const vx_char,
    enumeration: vx_enum,
    func_ptr: vx_kernel_f,
    numParams: vx_uint32,
    input: vx_kernel_input_validate_f,
    output: vx_kernel_output_validate_f,
    init: vx_kernel_initialize_f,
    deinit: vx_kernel_deinitialize_f,
) -> vx_kernel {
    create(context, |context| {
        let code = UserKernel {
            run: func_ptr,
            validator: Validator::Split(input, output),
            initialize: init,
            deinitialize: deinit,
        };
        // SAFETY: the contract of the entry point.
        Catalog::of(&context).add(
            &context,
            unsafe { text("name", name)? },
            enumeration,
            numParams as usize,
            code,
        )
    })
}
