//! Pyramids: one image at several scales.

use std::ffi::c_void;

use super::data::{item, real, virtual_in};
use super::query::query;
use crate::abi::boundary::*;
use crate::object::Reference;
use crate::stage::{ImageDesc, PyramidDesc};
use crate::types::c::*;

/// Creates `levels` images, the first of the given size and each further one `scale` times as large, rounded up.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreatePyramid(
    context: vx_context,
    levels: vx_size,
    scale: vx_float32,
    width: vx_uint32,
    height: vx_uint32,
    format: vx_df_image,
) -> vx_pyramid {
    create(context, |context| {
        real(
            &context,
            PyramidDesc { levels, scale, base: ImageDesc::new(width, height, context.format(format)?) },
        )
    })
}

/// Creates a pyramid of virtual images. Verification decides sides that are 0 and the format `VX_DF_IMAGE_VIRT`.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualPyramid(
    graph: vx_graph,
    levels: vx_size,
    scale: vx_float32,
    width: vx_uint32,
    height: vx_uint32,
    format: vx_df_image,
) -> vx_pyramid {
    create(graph, |graph| {
        virtual_in(
            &graph,
            PyramidDesc {
                levels,
                scale,
                base: ImageDesc::new(width, height, graph.header().context().format(format)?),
            },
        )
    })
}

/// Gives up one count of a pyramid, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleasePyramid(pyr: *mut vx_pyramid) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(pyr) }
}

/// Reads an attribute from `vx_pyramid_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryPyramid(
    pyr: vx_pyramid,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(pyr, |pyr| query(&pyr, attribute, out))
}

/// Gives one count of the image at a level.
#[unsafe(no_mangle)]
pub extern "C" fn vxGetPyramidLevel(pyr: vx_pyramid, index: vx_uint32) -> vx_image {
    create(pyr, |pyramid| item(&pyramid, index))
}
