//! Access to images, and their sizes in bytes.

use std::ffi::c_void;

use super::access::{access, commit};
use crate::abi::api::image::patch::{addressing, strides};
use crate::abi::boundary::*;
use crate::object::{Region, plane_patch};
use crate::stage::ImageDesc;
use crate::types::c::*;

/// The bytes of a rectangle of one plane when it is packed; 0 on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxComputeImagePatchSize(
    image: vx_image,
    rect: *const vx_rectangle_t,
    plane_index: vx_uint32,
) -> vx_size {
    fallback(image, 0, |image| {
        // SAFETY: the contract of the entry point.
        let (_, layout, _) =
            plane_patch(&image.desc(), plane_index as usize, unsafe { read("rect", rect) }?)?;
        Ok(layout.allocation())
    })
}

/// Maps a rectangle of one plane if `*ptr` is NULL. Otherwise shows it at `*ptr`, with the strides in `addr` or packed
/// if `stride_y` is 0. Either way `addr` receives the layout.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxAccessImagePatch(
    image: vx_image,
    rect: *const vx_rectangle_t,
    plane_index: vx_uint32,
    addr: *mut vx_imagepatch_addressing_t,
    ptr: *mut *mut c_void,
    usage: vx_enum,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    status(image, |image| unsafe {
        let (rect, plane, given) = (read("rect", rect)?, plane_index as usize, read("addr", addr)?);
        let strides = || (given.stride_y != 0).then(|| strides(&image.desc(), &given)).transpose();
        let memory = access(&image, Region::Plane(plane, rect), usage, ptr, strides)?;
        write("addr", addr, addressing(&image.described(), plane, rect, &memory))
    })
}

/// Ends an access to an image. A NULL or empty rectangle discards what was written in the caller's memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCommitImagePatch(
    image: vx_image,
    rect: *const vx_rectangle_t,
    plane_index: vx_uint32,
    addr: *const vx_imagepatch_addressing_t,
    ptr: *const c_void,
) -> vx_status {
    // The access remembers these.
    let _ = (plane_index, addr);
    // SAFETY: the contract of the entry point.
    let keep = unsafe { read("rect", rect) }.is_ok_and(|rect| !rect.is_empty());
    status(image, |image| commit(&image, ptr, keep))
}

/// `VX_IMAGE_SIZE`: the bytes of all planes when they are packed.
pub fn size(image: &ImageDesc) -> usize {
    let planes = (0..image.format.planes()).map(|part| image.plane(part));
    planes.map(|plane| plane.row_bytes() * plane.height as usize).sum()
}
