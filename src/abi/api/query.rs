//! The attributes of data objects. Nearly all follow from the description, which a meta format has too.

use crate::abi::amd;
use crate::abi::boundary::{Outgoing, attribute};
use crate::abi::compatibility;
use crate::object::Data;
use crate::stage::{Desc, Layout};
use crate::types::c::*;
use crate::types::{Error, Result, error};

pub fn query(data: &Data, raw: vx_enum, out: Outgoing) -> Result<()> {
    match data.desc() {
        _ if amd::owns(raw) => amd::data::query(data, raw, out),
        Desc::Image(_) if raw == VX_IMAGE_MEMORY_TYPE.raw() => out.put(amd::data::memory_type(data)),
        Desc::Image(_) if raw == VX_IMAGE_IS_UNIFORM.raw() => {
            out.put(vx_bool::from(data.uniform.get().is_some()))
        }
        Desc::Image(_) if raw == VX_IMAGE_UNIFORM_VALUE.raw() => match data.uniform.get() {
            Some(&value) => out.put(value),
            None => Err(error!(
                VX_ERROR_NOT_SUPPORTED,
                "it has no VX_IMAGE_UNIFORM_VALUE, since it is not uniform"
            )),
        },
        Desc::Image(image) if raw == VX_IMAGE_SIZE => out.put(compatibility::image::size(&image)),
        Desc::Array(_) if raw == VX_ARRAY_NUMITEMS.raw() => out.put(data.length()?),
        Desc::UserData(_) if raw == VX_USER_DATA_OBJECT_VALID_SIZE.raw() => out.put(data.valid_size()?),
        Desc::Threshold(_) if compatibility::threshold::ATTRIBUTES.contains(&raw) => {
            compatibility::threshold::query(data, raw, out)
        }
        desc => query_desc(&desc, raw, out),
    }
}

pub fn query_desc(desc: &Desc, raw: vx_enum, out: Outgoing) -> Result<()> {
    let bytes = || Layout::of(desc, 0).allocation();
    match desc {
        Desc::Image(image) => match attribute(raw)? {
            VX_IMAGE_WIDTH => out.put(image.width),
            VX_IMAGE_HEIGHT => out.put(image.height),
            VX_IMAGE_FORMAT => out.put(image.format.code()),
            VX_IMAGE_PLANES => out.put(image.format.planes()),
            VX_IMAGE_SPACE => out.put(image.space),
            VX_IMAGE_RANGE => out.put(image.range),
            other @ (VX_IMAGE_MEMORY_TYPE | VX_IMAGE_IS_UNIFORM | VX_IMAGE_UNIFORM_VALUE) => {
                Err(not_meta_data(other))
            }
        },
        Desc::Scalar(scalar) => match attribute(raw)? {
            VX_SCALAR_TYPE => out.put(scalar.item.id),
        },
        Desc::Array(array) => match attribute(raw)? {
            VX_ARRAY_ITEMTYPE => out.put(array.item.id),
            VX_ARRAY_ITEMSIZE => out.put(array.item.size),
            VX_ARRAY_CAPACITY => out.put(array.capacity),
            VX_ARRAY_NUMITEMS => Err(not_meta_data(VX_ARRAY_NUMITEMS)),
        },
        Desc::Matrix(matrix) => match attribute(raw)? {
            VX_MATRIX_TYPE => out.put(matrix.item.id),
            VX_MATRIX_ROWS => out.put(matrix.rows),
            VX_MATRIX_COLUMNS => out.put(matrix.columns),
            VX_MATRIX_SIZE => out.put(bytes()),
            VX_MATRIX_ORIGIN => out.put(matrix.origin),
            VX_MATRIX_PATTERN => out.put(matrix.pattern),
        },
        Desc::Convolution(convolution) => match attribute(raw)? {
            VX_CONVOLUTION_ROWS => out.put(convolution.rows),
            VX_CONVOLUTION_COLUMNS => out.put(convolution.columns),
            VX_CONVOLUTION_SCALE => out.put(convolution.scale),
            VX_CONVOLUTION_SIZE => out.put(bytes()),
        },
        Desc::Distribution(distribution) => match attribute(raw)? {
            VX_DISTRIBUTION_DIMENSIONS => out.put(1_usize),
            VX_DISTRIBUTION_OFFSET => out.put(distribution.offset),
            VX_DISTRIBUTION_RANGE => out.put(distribution.range),
            VX_DISTRIBUTION_BINS => out.put(distribution.bins),
            VX_DISTRIBUTION_WINDOW => out.put(distribution.window()),
            VX_DISTRIBUTION_SIZE => out.put(bytes()),
        },
        Desc::Lut(lut) => match attribute(raw)? {
            VX_LUT_TYPE => out.put(lut.item.id),
            VX_LUT_COUNT => out.put(lut.count),
            VX_LUT_SIZE => out.put(bytes()),
            VX_LUT_OFFSET => out.put(lut.offset() as u32),
        },
        Desc::Remap(remap) => match attribute(raw)? {
            VX_REMAP_SOURCE_WIDTH => out.put(remap.source_width),
            VX_REMAP_SOURCE_HEIGHT => out.put(remap.source_height),
            VX_REMAP_DESTINATION_WIDTH => out.put(remap.width),
            VX_REMAP_DESTINATION_HEIGHT => out.put(remap.height),
        },
        Desc::Threshold(threshold) => match attribute(raw)? {
            VX_THRESHOLD_TYPE => out.put(threshold.kind.map_or(0, CEnum::raw)),
            VX_THRESHOLD_INPUT_FORMAT => out.put(threshold.input.code()),
            VX_THRESHOLD_OUTPUT_FORMAT => out.put(threshold.output.code()),
        },
        Desc::Tensor(tensor) => match attribute(raw)? {
            VX_TENSOR_NUMBER_OF_DIMS => out.put(tensor.rank),
            VX_TENSOR_DIMS => out.put_all(tensor.shape()),
            VX_TENSOR_DATA_TYPE => out.put(tensor.item.id),
            VX_TENSOR_FIXED_POINT_POSITION => out.put(tensor.fixed_point),
        },
        Desc::Pyramid(pyramid) => match attribute(raw)? {
            VX_PYRAMID_LEVELS => out.put(pyramid.levels),
            VX_PYRAMID_SCALE => out.put(pyramid.scale),
            VX_PYRAMID_WIDTH => out.put(pyramid.base.width),
            VX_PYRAMID_HEIGHT => out.put(pyramid.base.height),
            VX_PYRAMID_FORMAT => out.put(pyramid.base.format.code()),
        },
        Desc::ObjectArray(array) => match attribute(raw)? {
            VX_OBJECT_ARRAY_ITEMTYPE => out.put(array.kind),
            VX_OBJECT_ARRAY_NUMITEMS => out.put(array.count),
        },
        Desc::UserData(data) => match attribute(raw)? {
            VX_USER_DATA_OBJECT_NAME => out.put_all(data.name.bytes_with_nul()),
            VX_USER_DATA_OBJECT_SIZE => out.put(data.size),
            VX_USER_DATA_OBJECT_VALID_SIZE => Err(not_meta_data(VX_USER_DATA_OBJECT_VALID_SIZE)),
        },
    }
}

fn not_meta_data(attribute: impl CEnum) -> Error {
    error!(VX_ERROR_NOT_SUPPORTED, "{attribute:?} belongs to an object, not to a meta format")
}
