//! Images in the caller's memory.

use std::ffi::c_void;
use std::ptr::null_mut;

use super::patch::strides;
use crate::abi::boundary::*;

use crate::stage::{Desc, ImageDesc, Layout};
use crate::types::c::*;
use crate::types::{MAX_PLANES, Result, ensure};

/// Creates an image in the caller's memory, with one entry of `addrs` and `ptrs` for each plane. The first entry
/// gives the size. Pixels may have any alignment and gaps between them, and rows may run backwards. A pointer may
/// be NULL until `vxSwapImageHandle` gives one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxCreateImageFromHandle(
    context: vx_context,
    color: vx_df_image,
    addrs: *const vx_imagepatch_addressing_t,
    ptrs: *const *mut c_void,
    memory_type: vx_enum,
) -> vx_image {
    create(context, |context| {
        // SAFETY: the contract of the entry point.
        let first = unsafe { read("addrs", addrs) }?;
        let desc = Desc::Image(ImageDesc::new(first.dim_x, first.dim_y, context.format(color)?));
        desc.check_complete()?;
        desc.check_limits()?;
        // SAFETY: the contract of the entry point.
        let (addrs, ptrs) =
            unsafe { (slice("addrs", addrs, desc.parts())?, slice("ptrs", ptrs, desc.parts())?) };
        let plane =
            |part: usize| caller_memory(ptrs[part], &strides(&desc, &addrs[part])?, &Layout::of(&desc, part));
        let planes = (0..desc.parts())
            .map(|part| plane(part).map_err(|error| error.within(format_args!("plane {part}"))));
        // SAFETY: the contract of the entry point.
        unsafe { wrap(&context, desc, memory_type, &planes.collect::<Result<Vec<_>>>()?) }
    })
}

/// Moves an image created from a handle, and its regions and channels, to other memory of the same layout, or with
/// NULL to none. `prev_ptrs`, unless NULL, receives the old planes. Graphs need no new verification.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSwapImageHandle(
    image: vx_image,
    new_ptrs: *const *mut c_void,
    prev_ptrs: *mut *mut c_void,
    num_planes: vx_size,
) -> vx_status {
    status(image, |image| {
        let planes = image.desc().parts();
        ensure!(
            num_planes == planes,
            VX_ERROR_INVALID_PARAMETERS,
            "num_planes is {num_planes}; it must be {planes}"
        );
        let mut bases = [null_mut(); MAX_PLANES];
        if !new_ptrs.is_null() {
            // SAFETY: the contract of the entry point.
            for (base, &ptr) in bases.iter_mut().zip(unsafe { slice("new_ptrs", new_ptrs, planes) }?) {
                not_null("an entry of new_ptrs", ptr)?;
                *base = ptr.cast();
            }
        }
        // SAFETY: the contract of the entry point.
        let previous = unsafe { image.swap(&bases[..planes]) }?;
        if !prev_ptrs.is_null() {
            // SAFETY: the contract of the entry point.
            unsafe { Outgoing::new(prev_ptrs.cast(), size_of_val(&previous[..planes])) }
                .put_all(&previous[..planes])?;
        }
        Ok(())
    })
}
