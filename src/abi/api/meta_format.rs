//! How a user kernel's validator describes an output.

use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

use super::query::query_desc;
use crate::abi::boundary::*;
use crate::object::{Context, MetaFormat, Reference, ValidRegion};
use crate::stage::{Desc, ImageDesc, MatrixDesc, TensorDesc, TypeName};
use crate::types::c::*;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Result, ensure, parse_enum};

/// Sets an attribute that the output must have, or `VX_VALID_RECT_CALLBACK`. What is not set is not checked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxSetMetaFormatAttribute(
    meta: vx_meta_format,
    attribute: vx_enum,
    ptr: *const c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let value = unsafe { Incoming::new(ptr, size) };
    status(meta, |meta| {
        if attribute == VX_VALID_RECT_CALLBACK.raw() {
            let callback: vx_kernel_image_valid_rectangle_f = value.get()?;
            *meta.valid_region.lock() = callback.and(Some(ValidRegion::Callback(callback)));
        } else if attribute == VX_META_FORMAT_ATTRIBUTE_DELTA_RECTANGLE {
            *meta.valid_region.lock() = Some(ValidRegion::Delta(value.get()?));
        } else if attribute == VX_IMAGE_ATTRIBUTE_AMD_ENABLE_USER_BUFFER_GPU.raw() {
            meta.has_user_buffer.store(value.get::<vx_bool>()? != 0, Relaxed);
        } else {
            let mut desc = meta.desc.lock();
            check_kind(&desc, attribute)?;
            set(&meta, &mut desc, attribute, &value)?;
        }
        Ok(())
    })
}

/// Demands that the output be described as `exemplar` is.
#[unsafe(no_mangle)]
pub extern "C" fn vxSetMetaFormatFromReference(meta: vx_meta_format, exemplar: vx_reference) -> vx_status {
    status(meta, |meta| {
        let exemplar = resolve_data(meta.header().context(), exemplar)?.desc();
        let mut desc = meta.desc.lock();
        ensure!(
            exemplar.kind() == desc.kind(),
            VX_ERROR_INVALID_TYPE,
            "the exemplar is {exemplar}; it must be a {:?}",
            desc.kind()
        );
        *desc = exemplar;
        if let Desc::Tensor(tensor) = exemplar {
            *meta.tensor_dims.lock() = tensor.dims;
        }
        Ok(())
    })
}

/// Reads an attribute of the object that a meta format describes, or `VX_VALID_RECT_CALLBACK`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vxQueryMetaFormatAttribute(
    meta: vx_meta_format,
    attribute: vx_enum,
    ptr: *mut c_void,
    size: vx_size,
) -> vx_status {
    // SAFETY: the contract of the entry point.
    let out = unsafe { Outgoing::new(ptr, size) };
    status(meta, |meta| {
        if attribute == VX_VALID_RECT_CALLBACK.raw() {
            return out.put(if let Some(ValidRegion::Callback(callback)) = *meta.valid_region.lock() {
                callback
            } else {
                None
            });
        }
        let desc = *meta.desc.lock();
        check_kind(&desc, attribute)?;
        query_desc(&desc, attribute, out)
    })
}

/// Refuses the attributes of other kinds of data object.
fn check_kind(desc: &Desc, attribute: vx_enum) -> Result<()> {
    let kind = vx_type_e::from_raw(attribute >> VX_TYPE_MASK.trailing_zeros());
    ensure!(
        kind.and_then(MetaFormat::blank).is_none_or(|blank| blank.kind() == desc.kind()),
        VX_ERROR_INVALID_TYPE,
        "the attribute is {attribute:#x}; it must be one of {:?}",
        desc.kind()
    );
    Ok(())
}

fn set(meta: &MetaFormat, desc: &mut Desc, raw: vx_enum, value: &Incoming) -> Result<()> {
    let context: &Context = meta.header().context();
    let item = || context.open_item_type(value.get()?);
    let format = || context.format(value.get()?);
    match desc {
        Desc::Image(image) => match attribute(raw)? {
            VX_IMAGE_WIDTH => image.width = value.get()?,
            VX_IMAGE_HEIGHT => image.height = value.get()?,
            VX_IMAGE_FORMAT => *image = ImageDesc::with_format(image, format()?),
            other => return Err(read_only(other)),
        },
        Desc::Scalar(scalar) => match attribute(raw)? {
            VX_SCALAR_TYPE => scalar.item = item()?,
        },
        Desc::Array(array) => match attribute(raw)? {
            VX_ARRAY_ITEMTYPE => array.item = item()?,
            VX_ARRAY_CAPACITY => array.capacity = value.get()?,
            other => return Err(read_only(other)),
        },
        Desc::Matrix(matrix) => match attribute(raw)? {
            VX_MATRIX_TYPE => matrix.item = item()?,
            VX_MATRIX_ROWS => *matrix = MatrixDesc::new(matrix.item, matrix.columns, value.get()?),
            VX_MATRIX_COLUMNS => *matrix = MatrixDesc::new(matrix.item, value.get()?, matrix.rows),
            other => return Err(read_only(other)),
        },
        Desc::Convolution(convolution) => match attribute(raw)? {
            VX_CONVOLUTION_ROWS => convolution.rows = value.get()?,
            VX_CONVOLUTION_COLUMNS => convolution.columns = value.get()?,
            other => return Err(read_only(other)),
        },
        Desc::Distribution(distribution) => match attribute(raw)? {
            VX_DISTRIBUTION_BINS => distribution.bins = value.get()?,
            VX_DISTRIBUTION_OFFSET => distribution.offset = value.get()?,
            VX_DISTRIBUTION_RANGE => distribution.range = value.get()?,
            other => return Err(read_only(other)),
        },
        Desc::Lut(lut) => match attribute(raw)? {
            VX_LUT_TYPE => lut.item = item()?,
            VX_LUT_COUNT => lut.count = value.get()?,
            other => return Err(read_only(other)),
        },
        Desc::Remap(remap) => match attribute(raw)? {
            VX_REMAP_SOURCE_WIDTH => remap.source_width = value.get()?,
            VX_REMAP_SOURCE_HEIGHT => remap.source_height = value.get()?,
            VX_REMAP_DESTINATION_WIDTH => remap.width = value.get()?,
            VX_REMAP_DESTINATION_HEIGHT => remap.height = value.get()?,
        },
        Desc::Threshold(threshold) => match attribute(raw)? {
            VX_THRESHOLD_TYPE => threshold.kind = Some(parse_enum("the threshold type", value.get()?)?),
            VX_THRESHOLD_INPUT_FORMAT => threshold.input = format()?,
            VX_THRESHOLD_OUTPUT_FORMAT => threshold.output = format()?,
        },
        Desc::Tensor(tensor) => {
            let mut dims = meta.tensor_dims.lock();
            match attribute(raw)? {
                VX_TENSOR_DATA_TYPE => tensor.item = item()?,
                VX_TENSOR_FIXED_POINT_POSITION => tensor.fixed_point = value.get()?,
                VX_TENSOR_NUMBER_OF_DIMS => {
                    TensorDesc::check_rank(value.get()?, MAX_TENSOR_RANK)?;
                    tensor.rank = value.get()?;
                }
                // The buffer may be longer than the rank, and stands for the rank until that is set.
                VX_TENSOR_DIMS => {
                    let given: &[usize] = value.get_all()?;
                    let count = given.len().min(MAX_TENSOR_RANK);
                    ensure!(
                        count >= tensor.rank.max(1),
                        VX_ERROR_INVALID_PARAMETERS,
                        "the size is {}; it must cover {} dimensions",
                        value.size,
                        tensor.rank.max(1)
                    );
                    dims[..count].copy_from_slice(&given[..count]);
                    tensor.rank = if tensor.rank == 0 { count } else { tensor.rank };
                }
            }
            *tensor = TensorDesc::new(tensor.item, tensor.fixed_point, &dims[..tensor.rank]);
        }
        Desc::Pyramid(pyramid) => match attribute(raw)? {
            VX_PYRAMID_LEVELS => pyramid.levels = value.get()?,
            VX_PYRAMID_SCALE => pyramid.scale = value.get()?,
            VX_PYRAMID_WIDTH => pyramid.base.width = value.get()?,
            VX_PYRAMID_HEIGHT => pyramid.base.height = value.get()?,
            VX_PYRAMID_FORMAT => pyramid.base = pyramid.base.with_format(format()?),
        },
        Desc::ObjectArray(array) => match attribute(raw)? {
            VX_OBJECT_ARRAY_ITEMTYPE => array.kind = parse_enum("the item type", value.get()?)?,
            VX_OBJECT_ARRAY_NUMITEMS => array.count = value.get()?,
        },
        Desc::UserData(data) => match attribute(raw)? {
            VX_USER_DATA_OBJECT_NAME => data.name = TypeName::new(value.get_all()?)?,
            VX_USER_DATA_OBJECT_SIZE => data.size = value.get()?,
            other => return Err(read_only(other)),
        },
    }
    Ok(())
}
