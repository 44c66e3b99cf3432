//! Thresholds with a data type in place of formats, and with their values as `vx_int32` attributes.

use std::ops::RangeInclusive;

use crate::abi::api::data::real;
use crate::abi::api::threshold::check_kind;
use crate::abi::boundary::*;
use crate::object::Data;
use crate::stage::{ThresholdDesc, Thresholds};
use crate::types::c::*;
use crate::types::{Format, Result, bail, ensure, error, parse_enum};

pub(in crate::abi) const ATTRIBUTES: RangeInclusive<vx_enum> =
    VX_THRESHOLD_THRESHOLD_VALUE..=VX_THRESHOLD_DATA_TYPE;

/// Creates a threshold from images of one channel of `data_type` to U8 images.
#[unsafe(no_mangle)]
pub extern "C" fn vxCreateThreshold(
    context: vx_context,
    thresh_type: vx_enum,
    data_type: vx_enum,
) -> vx_threshold {
    create(context, |context| {
        let item = context.item_type(data_type)?;
        let input = Format::of_item(item).ok_or_else(|| {
            error!(
                VX_ERROR_INVALID_TYPE,
                "the type is {item:?}; it must be VX_TYPE_UINT8 or an integer of 16 or 32 bits"
            )
        })?;
        let kind = Some(parse_enum("the threshold type", thresh_type)?);
        real(&context, ThresholdDesc { kind, input, output: Format::U8 })
    })
}

pub fn query(threshold: &Data, attribute: vx_enum, out: Outgoing) -> Result<()> {
    if attribute == VX_THRESHOLD_DATA_TYPE {
        return out.put(integers(threshold.described::<ThresholdDesc>().input)?.0);
    }
    let (field, format) = field(threshold, attribute)?;
    integers(format)?;
    threshold.update_thresholds(VX_READ_ONLY, |all| out.put(format.integer(*field(all))))
}

pub fn set(threshold: &Data, attribute: vx_enum, value: &Incoming) -> Result<()> {
    ensure!(
        attribute != VX_THRESHOLD_DATA_TYPE,
        VX_ERROR_NOT_SUPPORTED,
        "VX_THRESHOLD_DATA_TYPE cannot be set"
    );
    let (field, format) = field(threshold, attribute)?;
    let (value, (_, range)) = (value.get()?, integers(format)?);
    ensure!(
        range.contains(&value),
        VX_ERROR_INVALID_VALUE,
        "the value is {value}; for {format:?} it must be in {range:?}"
    );
    threshold.update_thresholds(VX_WRITE_ONLY, |all| {
        // On a little-endian machine this sets the narrower fields too.
        field(all).S32 = value;
        Ok(())
    })
}

type Field = fn(&mut Thresholds) -> &mut vx_pixel_value_t;

/// The value behind an attribute, and its format.
fn field(threshold: &Data, attribute: vx_enum) -> Result<(Field, Format)> {
    let ThresholdDesc { input, output, .. } = threshold.described();
    let limit = |kind, field: Field| check_kind(threshold, kind).map(|()| (field, input));
    match attribute {
        VX_THRESHOLD_THRESHOLD_VALUE => limit(VX_THRESHOLD_TYPE_BINARY, |all| &mut all.lower),
        VX_THRESHOLD_THRESHOLD_LOWER => limit(VX_THRESHOLD_TYPE_RANGE, |all| &mut all.lower),
        VX_THRESHOLD_THRESHOLD_UPPER => limit(VX_THRESHOLD_TYPE_RANGE, |all| &mut all.upper),
        VX_THRESHOLD_TRUE_VALUE => Ok((|all| &mut all.on_true, output)),
        _ => Ok((|all| &mut all.on_false, output)),
    }
}

/// The type of a format's pixels, and the values of an attribute that they can take.
fn integers(format: Format) -> Result<(vx_type_e, RangeInclusive<i32>)> {
    Ok(match format {
        Format::U1 => (VX_TYPE_BOOL, 0..=1),
        Format::U8 => (VX_TYPE_UINT8, 0..=u8::MAX.into()),
        Format::U16 => (VX_TYPE_UINT16, 0..=u16::MAX.into()),
        Format::S16 => (VX_TYPE_INT16, i16::MIN.into()..=i16::MAX.into()),
        Format::U32 => (VX_TYPE_UINT32, 0..=i32::MAX),
        Format::S32 => (VX_TYPE_INT32, i32::MIN..=i32::MAX),
        _ => bail!(
            VX_ERROR_NOT_SUPPORTED,
            "a pixel of {format:?} is not one integer; use the vxCopyThreshold functions"
        ),
    })
}
