//! Descriptions, to their stored form and back.

use std::ffi::CString;

use super::format::{Form, Image, Item};
use crate::object::{Context, UserStruct};
use crate::stage::*;
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{ItemType, Result, bail, ensure, parse_enum};

fn stored_item(context: &Context, item: ItemType) -> Item {
    match context.user_structs.lock().iter().find(|known| known.item == item) {
        Some(known) => {
            let name = known.name.as_ref().map(|name| name.as_bytes().to_vec().into());
            Item::Struct { id: item.id, size: item.size as u64, name }
        }
        None => Item::Standard(item.id),
    }
}

/// A struct is the one of its name, or without a name the one of its number. It is registered if there is none.
fn restored_item(context: &Context, item: &Item) -> Result<ItemType> {
    let (id, size, name) = match item {
        Item::Standard(id) => return context.open_item_type(*id),
        Item::Struct { id, size, name } => {
            (*id, *size as usize, name.as_deref().map(|name| c_name(name)).transpose()?)
        }
    };
    let structs = context.user_structs.lock().clone();
    let alike = || structs.iter().filter(|known: &&UserStruct| known.name == name && known.item.size == size);
    match alike().find(|known| known.item.id == id).or(alike().next()) {
        Some(known) => Ok(known.item),
        None => context.register_struct(size, name.as_deref()),
    }
}

pub fn c_name(bytes: &[u8]) -> Result<CString> {
    CString::new(bytes).or_else(|_| bail!(VX_ERROR_INVALID_FORMAT, "a name has a zero byte in it"))
}

fn stored_image(ImageDesc { width, height, format, space, range }: ImageDesc) -> Image {
    Image { size: [width, height], format: format.code(), space: space.raw(), range: range.raw() }
}

fn restored_image(
    context: &Context,
    &Image { size: [width, height], format, space, range }: &Image,
) -> Result<ImageDesc> {
    let (space, range) = (parse_enum("the colour space", space)?, parse_enum("the channel range", range)?);
    Ok(ImageDesc { width, height, format: context.format(format)?, space, range })
}

pub fn stored(context: &Context, desc: Desc) -> Form {
    let item = |item| stored_item(context, item);
    match desc {
        Desc::Image(image) => Form::Image(stored_image(image)),
        Desc::Scalar(d) => Form::Scalar { item: item(d.item) },
        Desc::Array(d) => Form::Array { item: item(d.item), capacity: d.capacity as u64 },
        Desc::Matrix(d) => Form::Matrix {
            item: item(d.item),
            columns: d.columns as u64,
            rows: d.rows as u64,
            origin: [d.origin.x, d.origin.y],
            pattern: d.pattern.raw(),
        },
        Desc::Convolution(d) => {
            Form::Convolution { columns: d.columns as u64, rows: d.rows as u64, scale: d.scale }
        }
        Desc::Distribution(d) => Form::Distribution { bins: d.bins as u64, offset: d.offset, range: d.range },
        Desc::Lut(d) => Form::Lut { item: item(d.item), count: d.count as u64 },
        Desc::Remap(d) => {
            Form::Remap { source: [d.source_width, d.source_height], size: [d.width, d.height] }
        }
        Desc::Threshold(d) => Form::Threshold {
            kind: d.kind.map_or(0, CEnum::raw),
            input: d.input.code(),
            output: d.output.code(),
        },
        Desc::Tensor(d) => {
            let dims = d.shape().iter().map(|&dim| dim as u64).collect();
            Form::Tensor { item: item(d.item), fixed_point: d.fixed_point, dims }
        }
        Desc::UserData(d) => {
            Form::UserData { type_name: d.name.bytes().to_vec().into(), size: d.size as u64 }
        }
        Desc::Pyramid(d) => {
            Form::Pyramid { levels: d.levels as u64, scale: d.scale, base: stored_image(d.base) }
        }
        Desc::ObjectArray(d) => Form::ObjectArray { kind: d.kind.raw(), count: d.count as u64 },
    }
}

/// The description of a data object, checked as if the application had given it.
pub fn restored(context: &Context, form: &Form) -> Result<Desc> {
    let item = |item| restored_item(context, item);
    let desc: Desc = match *form {
        Form::Image(ref image) => restored_image(context, image)?.into(),
        Form::Scalar { item: ref own } => ScalarDesc { item: item(own)? }.into(),
        Form::Array { item: ref own, capacity } => {
            ArrayDesc { item: item(own)?, capacity: capacity as usize }.into()
        }
        Form::Matrix { item: ref own, columns, rows, origin: [x, y], pattern } => {
            let is_inside = |at: u32, side| u64::from(at) < u64::max(side, 1);
            ensure!(
                is_inside(x, columns) && is_inside(y, rows),
                VX_ERROR_INVALID_VALUE,
                "a matrix has its origin outside"
            );
            let (origin, pattern) = (vx_coordinates2d_t { x, y }, parse_enum("the pattern", pattern)?);
            MatrixDesc { item: item(own)?, columns: columns as usize, rows: rows as usize, origin, pattern }
                .into()
        }
        Form::Convolution { columns, rows, scale } => {
            ensure!(scale.is_power_of_two(), VX_ERROR_INVALID_VALUE, "a convolution has the scale {scale}");
            ConvolutionDesc { columns: columns as usize, rows: rows as usize, scale }.into()
        }
        Form::Distribution { bins, offset, range } => {
            DistributionDesc { bins: bins as usize, offset, range }.into()
        }
        Form::Lut { item: ref own, count } => LutDesc { item: item(own)?, count: count as usize }.into(),
        Form::Remap { source: [source_width, source_height], size: [width, height] } => {
            RemapDesc { source_width, source_height, width, height }.into()
        }
        Form::Threshold { kind, input, output } => {
            let kind = Some(parse_enum("the threshold type", kind)?);
            ThresholdDesc { kind, input: context.format(input)?, output: context.format(output)? }.into()
        }
        Form::Tensor { item: ref own, fixed_point, ref dims } => {
            TensorDesc::check_rank(dims.len().max(1), MAX_TENSOR_RANK)?;
            let dims: Vec<_> = dims.iter().map(|&dim| dim as usize).collect();
            TensorDesc::new(item(own)?, fixed_point, &dims).into()
        }
        Form::UserData { ref type_name, size } => {
            UserDataDesc { name: TypeName::new(type_name)?, size: size as usize }.into()
        }
        Form::Pyramid { levels, scale, ref base } => {
            PyramidDesc { levels: levels as usize, scale, base: restored_image(context, base)? }.into()
        }
        Form::ObjectArray { kind, count } => {
            ObjectArrayDesc { kind: parse_enum("the item type", kind)?, count: count as usize }.into()
        }
        Form::Delay { .. } => bail!(VX_ERROR_INVALID_TYPE, "a delay cannot be an item of a container"),
    };
    desc.check_rules().map(|()| desc)
}
