//! Where data objects lie on the host and on the device.

use std::sync::Arc;

use crate::abi::boundary::*;
use crate::gpu::{Gpu, Handle, Language};
use crate::object::{Data, Reference};
use crate::stage::{ARRAY_HEADER, Desc};
use crate::types::c::*;
use crate::types::{Result, bail, ensure};

/// The type of the memory that an image or a tensor was created from.
pub fn memory_type(data: &Data) -> vx_enum {
    match data.lender() {
        Some(Language::OpenCl) => VX_MEMORY_TYPE_OPENCL.raw(),
        Some(Language::Hip) => VX_MEMORY_TYPE_HIP.raw(),
        None if data.storage.is_borrowed() => VX_MEMORY_TYPE_HOST.raw(),
        None => VX_MEMORY_TYPE_NONE.raw(),
    }
}

/// Passes unless the device is of another back end.
fn check_back_end(language: Language) -> Result<()> {
    Gpu::present().map_or(Ok(()), |gpu| gpu.check_speaks(language))
}

pub fn query(data: &Data, raw: vx_enum, out: Outgoing) -> Result<()> {
    let buffer =
        |language| check_back_end(language).and_then(|()| data.expose_on_device()).map(|place| place.buffer);
    let host = || data.check_accessible().and_then(|()| data.expose_on_host());
    let size = out.size;
    match data.desc() {
        Desc::Image(_) => match attribute(raw)? {
            VX_IMAGE_ATTRIBUTE_AMD_OPENCL_BUFFER => out.put(buffer(Language::OpenCl)?),
            // SAFETY: AMD's interface has room for an address here, whatever the size says.
            VX_IMAGE_ATTRIBUTE_AMD_HIP_BUFFER => unsafe { out.put_despite(size, buffer(Language::Hip)?) },
            // SAFETY: as above, if the size is 1.
            VX_IMAGE_ATTRIBUTE_AMD_HOST_BUFFER => unsafe { out.put_despite(1, host()?) },
            VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_OFFSET => out.put(data.place_on_device()?.offset as u32),
            VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_STRIDE => out.put(data.place_on_device()?.strides[1] as u32),
            VX_IMAGE_ATTRIBUTE_AMD_ENABLE_USER_BUFFER_GPU => out.put(vx_bool::from(data.takes_user_buffer())),
        },
        Desc::Tensor(tensor) => match attribute(raw)? {
            VX_TENSOR_BUFFER_OPENCL => out.put(buffer(Language::OpenCl)?),
            VX_TENSOR_BUFFER_HIP => out.put(buffer(Language::Hip)?),
            VX_TENSOR_BUFFER_HOST => out.put(host()?),
            VX_TENSOR_OFFSET_GPU => out.put(data.place_on_device()?.offset),
            VX_TENSOR_STRIDE_GPU => out.put_all(&data.place_on_device()?.strides[..tensor.rank]),
            VX_TENSOR_MEMORY_TYPE => out.put(memory_type(data)),
        },
        Desc::Array(_) => match attribute(raw)? {
            VX_ARRAY_BUFFER_OPENCL => out.put(buffer(Language::OpenCl)?),
            VX_ARRAY_BUFFER_HIP => out.put(buffer(Language::Hip)?),
            VX_ARRAY_BUFFER => out.put(host()?.wrapping_add(ARRAY_HEADER)),
            VX_ARRAY_OFFSET_GPU => out.put(ARRAY_HEADER),
        },
        Desc::Scalar(scalar) => match attribute(raw)? {
            VX_SCALAR_BUFFER if scalar.item.id < VX_TYPE_SCALAR_MAX => out.put(std::ptr::null::<u8>()),
            VX_SCALAR_BUFFER => out.put(host()?),
        },
        desc => bail!(VX_ERROR_NOT_SUPPORTED, "{desc} has no attribute {raw:#x}"),
    }
}

/// # Safety
/// A buffer holds the image for as long as it is used.
pub unsafe fn set_image(image: &Data, raw: vx_enum, value: &Incoming) -> Result<()> {
    let buffer = |language| check_back_end(language).and_then(|()| value.get()).map(Handle).map(Some);
    let (buffer, offset) = match attribute(raw)? {
        VX_IMAGE_ATTRIBUTE_AMD_OPENCL_BUFFER => (buffer(Language::OpenCl)?, None),
        VX_IMAGE_ATTRIBUTE_AMD_HIP_BUFFER => (buffer(Language::Hip)?, None),
        VX_IMAGE_ATTRIBUTE_AMD_GPU_BUFFER_OFFSET => (None, Some(value.get::<u32>()? as usize)),
        other => return Err(read_only(other)),
    };
    // SAFETY: the caller's promise.
    unsafe { image.edit_user_buffer(buffer, offset) }
}

/// Asks that `tensor` lie `offset` bytes into the device buffer of `tensorMaster`. Both are virtual, and not views.
/// Verification grants it if a user node has `tensor` on the device, and it covers whole blocks of 64 bytes there.
#[unsafe(no_mangle)]
pub extern "C" fn vxAliasTensor(tensorMaster: vx_tensor, offset: vx_size, tensor: vx_tensor) -> vx_status {
    status(tensorMaster, |master| {
        let tensor = resolve_in(master.header().context(), tensor)?;
        let scope =
            |data: &Data| data.scope.as_ref().filter(|_| std::ptr::eq(data.root(), data)).map(Arc::as_ptr);
        ensure!(
            scope(&master).is_some() && scope(&master) == scope(&tensor),
            VX_ERROR_INVALID_REFERENCE,
            "both tensors must be virtual ones of one graph, and not views"
        );
        tensor.wish_alias(&master, offset)
    })
}

/// Whether the wish of `vxAliasTensor` was granted. Code generators, initializers and kernels can rely on the answer.
#[unsafe(no_mangle)]
pub extern "C" fn vxIsTensorAliased(tensorMaster: vx_tensor, offset: vx_size, tensor: vx_tensor) -> vx_bool {
    fallback(tensorMaster, false, |master| Ok(resolve(tensor)?.is_aliased(&master, offset))).into()
}
