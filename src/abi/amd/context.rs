//! The attributes of a context, and its image formats.

use super::text;
use crate::abi::boundary::*;
use crate::gpu::{Gpu, Handle, Language};
use crate::graph::Settings;
use crate::object::Context;
use crate::stage::ImageDesc;
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{CustomFormat, Format, Result, ensure, error, parse_enum};

/// The `cl_context` or the number of the HIP device. A query of size 0 only looks whether there is one.
fn native(language: Language, out: &Outgoing) -> Result<Option<usize>> {
    let gpu = match out.size {
        0 => Gpu::present().filter(|gpu| gpu.info().language == language),
        _ => Some(Gpu::speaking(language, None)?),
    };
    Ok(gpu.map(|gpu| gpu.interop().native()))
}

pub fn query(context: &Context, raw: vx_enum, out: Outgoing) -> Result<()> {
    let settings = Settings::of(context);
    match attribute(raw)? {
        VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT => {
            let context = native(Language::OpenCl, &out)?.unwrap_or(0);
            // SAFETY: AMD's interface has room for the value when the size is 0.
            unsafe { out.put_despite(0, context) }
        }
        VX_CONTEXT_ATTRIBUTE_AMD_HIP_DEVICE => {
            let device = native(Language::Hip, &out)?.map_or(-1, |number| number as i32);
            // SAFETY: as above.
            unsafe { out.put_despite(0, device) }
        }
        VX_CONTEXT_ATTRIBUTE_AMD_AFFINITY => out.put(settings.affinity.lock().info),
        VX_CONTEXT_CL_QUEUE_PROPERTIES => out.put(*settings.queue_properties.lock()),
        VX_CONTEXT_MAX_TENSOR_DIMENSIONS => out.put(MAX_TENSOR_RANK),
        other @ (VX_CONTEXT_ATTRIBUTE_AMD_SET_TEXT_MACRO | VX_CONTEXT_ATTRIBUTE_AMD_SET_MERGE_RULE) => {
            Err(write_only(other))
        }
    }
}

pub fn set(context: &Context, raw: vx_enum, value: &Incoming) -> Result<()> {
    let settings = Settings::of(context);
    match attribute(raw)? {
        VX_CONTEXT_ATTRIBUTE_AMD_OPENCL_CONTEXT => {
            let context = Handle(value.get()?);
            ensure!(context != Handle::default(), VX_ERROR_INVALID_PARAMETERS, "the OpenCL context is NULL");
            // SAFETY: the contract of the entry point.
            unsafe { Gpu::in_context(context) }?;
        }
        VX_CONTEXT_ATTRIBUTE_AMD_HIP_DEVICE => {
            let number: i32 = value.get()?;
            let index = number
                .try_into()
                .map_err(|_| error!(VX_FAILURE, "the device is {number}; it must be 0 or more"))?;
            Gpu::speaking(Language::Hip, Some(index))?;
        }
        VX_CONTEXT_ATTRIBUTE_AMD_AFFINITY => {
            *settings.affinity.lock() = value.get::<AgoTargetAffinityInfo>()?.try_into()?;
        }
        VX_CONTEXT_CL_QUEUE_PROPERTIES => *settings.queue_properties.lock() = value.get()?,
        // SAFETY: the contract of the entry point.
        VX_CONTEXT_ATTRIBUTE_AMD_SET_TEXT_MACRO => unsafe { text::define_macro(context, &value.get()?) }?,
        // The merged nodes must give what the separate ones do.
        VX_CONTEXT_ATTRIBUTE_AMD_SET_MERGE_RULE => _ = value.get::<AgoNodeMergeRule>()?,
        other @ VX_CONTEXT_MAX_TENSOR_DIMENSIONS => return Err(read_only(other)),
    }
    Ok(())
}

/// Adds a format of one plane with 1 to 16 whole bytes a pixel, for user kernels and copies. Its code must be new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetContextImageFormatDescription(
    context: vx_context,
    format: vx_df_image,
    desc: *const AgoImageFormatDescription,
) -> vx_status {
    status(context, |context| {
        // SAFETY: the contract of the entry point.
        let desc = unsafe { read("desc", desc) }?;
        let (bits, share) = (desc.pixelSizeInBitsNum, desc.pixelSizeInBitsDenom.max(1));
        let bytes =
            (1..=size_of::<vx_pixel_value_t>()).find(|bytes| share.checked_mul(8 * bytes) == Some(bits));
        let bytes = bytes.filter(|_| desc.planes == 1).ok_or_else(|| {
            error!(
                VX_ERROR_INVALID_FORMAT,
                "it has {} planes and {bits}/{share} bits a pixel; it must have 1, and 1 to 16 whole bytes",
                desc.planes
            )
        })?;
        parse_enum::<vx_color_space_e>("colorSpace", desc.colorSpace)?;
        parse_enum::<vx_channel_range_e>("channelRange", desc.channelRange)?;
        let custom = CustomFormat { code: format.to_le_bytes(), bytes: bytes as u8 };
        // A module that is loaded again describes its formats again.
        let known = context.format(format).ok();
        let is_new = known.is_none_or(|known| known == Format::Custom(custom));
        ensure!(is_new, VX_ERROR_INVALID_FORMAT, "the format \"{custom:?}\" already has another meaning");
        let mut formats = context.formats.lock();
        formats.retain(|(other, _)| *other != custom);
        formats.push((custom, AgoImageFormatDescription { pixelSizeInBitsDenom: share, ..desc }));
        Ok(())
    })
}

/// Describes any format that images can have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxGetContextImageFormatDescription(
    context: vx_context,
    format: vx_df_image,
    desc: *mut AgoImageFormatDescription,
) -> vx_status {
    status(context, |context| {
        let format = context.format(format)?;
        ensure!(
            format != Format::Virt,
            VX_ERROR_INVALID_FORMAT,
            "VX_DF_IMAGE_VIRT has no pixels to describe"
        );
        let custom =
            context.formats.lock().iter().find(|(it, _)| Format::Custom(*it) == format).map(|known| known.1);
        // SAFETY: the contract of the entry point.
        unsafe { write("desc", desc, custom.unwrap_or_else(|| describe(format))) }
    })
}

fn describe(format: Format) -> AgoImageFormatDescription {
    let ImageDesc { space, range, .. } = ImageDesc::new(0, 0, format);
    AgoImageFormatDescription {
        components: format.channels(),
        planes: format.planes(),
        pixelSizeInBitsNum: if format.planes() == 1 { format.bits() } else { 0 },
        colorSpace: space.raw(),
        channelRange: range.raw(),
        pixelSizeInBitsDenom: 1,
    }
}
