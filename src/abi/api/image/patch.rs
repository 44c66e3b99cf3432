//! Access to rectangles of pixels.

use std::ffi::c_void;
use std::ptr::null_mut;

use crate::abi::api::data::{copy, map};
use crate::abi::boundary::*;
use crate::object::Region;
use crate::stage::{Desc, ImageDesc, Memory};
use crate::types::c::*;
use crate::types::{Format, Rect, Result, ensure};

/// Copies a rectangle of one plane out (`VX_READ_ONLY`) or in (`VX_WRITE_ONLY`). The rectangle is in pixels of the
/// first plane, and of `user_addr` only the strides count. 1-bit pixels keep their place within a byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCopyImagePatch(
    image: vx_image,
    image_rect: *const vx_rectangle_t,
    image_plane_index: vx_uint32,
    user_addr: *const vx_imagepatch_addressing_t,
    user_ptr: *mut c_void,
    usage: vx_enum,
    user_mem_type: vx_enum,
) -> vx_status {
    status(image, |image| {
        // SAFETY: the contract of the entry point.
        let (rect, addr) = unsafe { (read("image_rect", image_rect)?, read("user_addr", user_addr)?) };
        let patch =
            image.patch(Region::Plane(image_plane_index as usize, rect), access(usage, user_mem_type)?)?;
        // SAFETY: the contract of the entry point.
        unsafe { copy(&patch, user_ptr, &strides(&image.desc(), &addr)?) }
    })
}

/// Gives the address and the layout of a rectangle of one plane. It is the image's own memory, unless `VX_NOGAP_X`
/// meets gaps between pixels. A 1-bit patch is widened to start at a whole byte.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxMapImagePatch(
    image: vx_image,
    rect: *const vx_rectangle_t,
    plane_index: vx_uint32,
    map_id: *mut vx_map_id,
    addr: *mut vx_imagepatch_addressing_t,
    ptr: *mut *mut c_void,
    usage: vx_enum,
    mem_type: vx_enum,
    flags: vx_uint32,
) -> vx_status {
    status(image, |image| {
        // SAFETY: the contract of the entry point.
        let (rect, addr) = unsafe { (read("rect", rect)?, Place::new("addr", addr)?) };
        let plane = plane_index as usize;
        let patch = image.patch(Region::Plane(plane, rect), access(usage, mem_type)?)?;
        // SAFETY: the contract of the entry point.
        let memory = unsafe { map(&image, patch, flags, map_id, ptr) }?;
        addr.set(addressing(&image.described(), plane, rect, &memory));
        Ok(())
    })
}

/// Ends the access that `vxMapImagePatch` began.
#[unsafe(no_mangle)]
pub extern "C" fn vxUnmapImagePatch(image: vx_image, map_id: vx_map_id) -> vx_status {
    status(image, |image| image.unmap(map_id))
}

/// The address of the pixel with this row-major index in a mapped patch; NULL if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxFormatImagePatchAddress1d(
    ptr: *mut c_void,
    index: vx_uint32,
    addr: *const vx_imagepatch_addressing_t,
) -> *mut c_void {
    // SAFETY: the contract of the entry point.
    match unsafe { read("addr", addr) } {
        Ok(addr) if addr.dim_x > 0 => pixel(ptr, index % addr.dim_x, index / addr.dim_x, &addr),
        _ => null_mut(),
    }
}

/// The address of a pixel in a mapped patch, or of the byte that holds a 1-bit pixel; NULL if there is none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxFormatImagePatchAddress2d(
    ptr: *mut c_void,
    x: vx_uint32,
    y: vx_uint32,
    addr: *const vx_imagepatch_addressing_t,
) -> *mut c_void {
    // SAFETY: the contract of the entry point.
    unsafe { read("addr", addr) }.map_or(null_mut(), |addr| pixel(ptr, x, y, &addr))
}

fn pixel(base: *mut c_void, x: u32, y: u32, addr: &vx_imagepatch_addressing_t) -> *mut c_void {
    if base.is_null() || x >= addr.dim_x || y >= addr.dim_y {
        return null_mut();
    }
    // Callers that fill the struct themselves may leave the scales at zero.
    let sample = |coordinate: u32, scale: u32| match scale {
        0 => coordinate as isize,
        _ => (u64::from(coordinate) * u64::from(scale) / u64::from(VX_SCALE_UNITY)) as isize,
    };
    let across = match addr.stride_x {
        0 => x as isize * addr.stride_x_bits as isize / 8,
        stride => sample(x, addr.scale_x).wrapping_mul(stride as isize),
    };
    base.wrapping_byte_offset(across)
        .wrapping_byte_offset(sample(y, addr.scale_y).wrapping_mul(addr.stride_y as isize))
}

/// The caller's strides between elements, which in a 1-bit image are bytes.
pub fn strides(image: &Desc, addr: &vx_imagepatch_addressing_t) -> Result<[isize; 2]> {
    let bits = matches!(image, Desc::Image(ImageDesc { format: Format::U1, .. }));
    ensure!(
        !bits || addr.stride_x == 0,
        VX_ERROR_INVALID_PARAMETERS,
        "stride_x is {}; for U1 it must be 0",
        addr.stride_x
    );
    Ok([if bits { 1 } else { addr.stride_x as isize }, addr.stride_y as isize])
}

/// How the caller finds the pixels of `rect` in `memory`.
pub fn addressing(
    image: &ImageDesc,
    plane: usize,
    rect: Rect,
    memory: &Memory,
) -> vx_imagepatch_addressing_t {
    let (format, step) = image.format.plane(plane);
    let bits = format == Format::U1;
    vx_imagepatch_addressing_t {
        dim_x: rect.width() + if bits { rect.start_x % 8 } else { 0 },
        dim_y: rect.height(),
        stride_x: if bits { 0 } else { memory.strides[0] as i32 },
        stride_y: memory.strides[1] as i32,
        scale_x: VX_SCALE_UNITY / step,
        scale_y: VX_SCALE_UNITY / step,
        step_x: step,
        step_y: step as u16,
        stride_x_bits: bits.into(),
    }
}
