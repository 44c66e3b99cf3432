//! Images: their creation and attributes.

mod handle;
pub(in crate::abi) mod patch;

use std::ffi::c_void;

pub use handle::*;
pub use patch::*;

use super::data::{real, virtual_in};
use super::query::query;
use crate::abi::amd;
use crate::abi::boundary::{self, *};
use crate::object::{Data, Reference};
use crate::stage::ImageDesc;
use crate::types::c::*;
use crate::types::{ensure, parse_enum};

/// Creates an image of zeros. Formats with shared chroma need even sides.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateImage(
    context: vx_context,
    width: vx_uint32,
    height: vx_uint32,
    color: vx_df_image,
) -> vx_image {
    create(context, |context| real(&context, ImageDesc::new(width, height, context.format(color)?)))
}

/// Creates an image that only the nodes of `graph` can access, and that may never exist in memory. Verification
/// decides sides that are 0 and the format `VX_DF_IMAGE_VIRT`.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateVirtualImage(
    graph: vx_graph,
    width: vx_uint32,
    height: vx_uint32,
    color: vx_df_image,
) -> vx_image {
    create(graph, |graph| {
        virtual_in(&graph, ImageDesc::new(width, height, graph.header().context().format(color)?))
    })
}

/// Creates a read-only image in which every pixel is `value`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateUniformImage(
    context: vx_context,
    width: vx_uint32,
    height: vx_uint32,
    color: vx_df_image,
    value: *const vx_pixel_value_t,
) -> vx_image {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        let value = unsafe { read("value", value) }?;
        Data::uniform_image(&context, ImageDesc::new(width, height, context.format(color)?), value)
    })
}

/// Creates an image that shares the pixels of a rectangle of `img`. The rectangle must not split shared chroma,
/// and in a 1-bit image it starts at a multiple of 8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateImageFromROI(img: vx_image, rect: *const vx_rectangle_t) -> vx_image {
    // SAFETY: the contract of the entry point.
    create(img, |image| image.region(unsafe { read("rect", rect) }?))
}

/// Creates a U8 image that shares the plane of `img` in which one channel lies alone.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateImageFromChannel(img: vx_image, channel: vx_enum) -> vx_image {
    create(img, |image| image.channel(parse_enum("the channel", channel)?))
}

/// Gives up one count of an image, and clears the handle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxReleaseImage(image: *mut vx_image) -> vx_status {
    // SAFETY: the contract of the entry point.
    unsafe { release(image) }
}

/// Reads an attribute from `vx_image_attribute_e`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryImage(
    image: vx_image,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(image, |image| query(&image, attribute, out))
}

/// Sets `VX_IMAGE_SPACE` or `VX_IMAGE_RANGE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetImageAttribute(
    image: vx_image,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(image, |image| {
        if amd::owns(attribute) {
            // SAFETY: the contract of the entry point.
            return unsafe { amd::data::set_image(&image, attribute, &value) };
        }
        let ImageDesc { mut space, mut range, .. } = image.described();
        match boundary::attribute(attribute)? {
            VX_IMAGE_SPACE => space = parse_enum("the colour space", value.get()?)?,
            // Read-only since OpenVX 1.1, but clients still set it.
            VX_IMAGE_RANGE => range = parse_enum("the channel range", value.get()?)?,
            other => return Err(read_only(other)),
        }
        image.set_colours(space, range);
        Ok(())
    })
}

/// Sets every pixel of an image that is neither uniform nor virtual.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetImagePixelValues(
    image: vx_image,
    pixel_value: *const vx_pixel_value_t,
) -> vx_status {
    status(image, |image| {
        ensure!(
            image.uniform.get().is_none() && image.check_accessible().is_ok(),
            VX_ERROR_INVALID_REFERENCE,
            "it is uniform or virtual; it must be neither"
        );
        // SAFETY: the contract of the entry point.
        image.fill(&unsafe { read("pixel_value", pixel_value) }?)
    })
}

/// Gives the rectangle of pixels that do not depend on an undefined border.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetValidRegionImage(image: vx_image, rect: *mut vx_rectangle_t) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(image, |image| unsafe { write("rect", rect, image.valid()) })
}

/// Declares which pixels are valid. NULL stands for all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetImageValidRectangle(image: vx_image, rect: *const vx_rectangle_t) -> vx_status {
    status(image, |image| {
        let bounds = image.described::<ImageDesc>().bounds();
        // SAFETY: the contract of the entry point.
        let rect = unsafe { read("rect", rect) }.unwrap_or(bounds);
        ensure!(
            bounds.intersect(&rect) == rect,
            VX_ERROR_INVALID_PARAMETERS,
            "the rectangle is {rect}; it must be within {bounds}, with its corners in order"
        );
        image.set_valid(rect);
        Ok(())
    })
}
