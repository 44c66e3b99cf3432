//! The contents of data objects, to their stored form and back.

use serde_bytes::ByteBuf;

use super::format::Values;
use crate::object::{Data, Patch, Region};
use crate::stage::{Desc, Layout, Memory};
use crate::types::c::*;
use crate::types::{Rect, Result, ensure, error};

/// What each stored plane covers.
fn regions(data: &Data) -> Result<Vec<Region<'static>>> {
    let desc = data.desc();
    Ok(match (desc, desc.plane(0)) {
        (_, Some(first)) => (0..desc.parts()).map(|part| Region::Plane(part, first.bounds())).collect(),
        (Desc::Array(_), _) => Some(data.length()?)
            .filter(|&length| length > 0)
            .map(|end| Region::Items(0..end))
            .into_iter()
            .collect(),
        (Desc::UserData(_), _) => vec![Region::Bytes { offset: 0, size: 0 }],
        _ => vec![Region::Whole],
    })
}

fn packed(patch: &Patch) -> Layout {
    Layout::grid(patch.layout.element, &patch.layout.dims)
}

/// The object is not a container.
pub fn stored(data: &Data) -> Result<Values> {
    let plane = |region| {
        let patch = data.patch(region, VX_READ_ONLY)?;
        let (size, mut bytes) = (packed(&patch).allocation(), Vec::new());
        bytes
            .try_reserve_exact(size)
            .map_err(|_| error!(VX_ERROR_NO_MEMORY, "{size} bytes of memory are not available"))?;
        bytes.resize(size, 0);
        // SAFETY: the bytes hold the packed layout.
        unsafe { patch.copy(&Memory::new(bytes.as_mut_ptr(), &packed(&patch).strides())) }?;
        Ok(ByteBuf::from(bytes))
    };
    let desc = data.desc();
    Ok(Values {
        planes: regions(data)?.into_iter().map(plane).collect::<Result<_>>()?,
        valid_region: matches!(desc, Desc::Image(_)).then(|| bytemuck::cast(data.valid())),
        valid_size: matches!(desc, Desc::UserData(_))
            .then(|| data.valid_size())
            .transpose()?
            .map(|size| size as u64),
    })
}

/// The object is new.
pub fn restore(data: &Data, values: &Values) -> Result<()> {
    let (desc, misfit) =
        (data.desc(), || error!(VX_ERROR_INVALID_FORMAT, "the values do not fit {}", data.desc()));
    let memory = |bytes: &ByteBuf, strides: &[isize]| Memory::new(bytes.as_ptr().cast_mut(), strides);
    if let (Desc::Array(array), [items]) = (desc, &values.planes[..]) {
        let size = array.item.size;
        ensure!(
            size > 0 && items.len().is_multiple_of(size),
            VX_ERROR_INVALID_FORMAT,
            "{desc} has a partial item"
        );
        // SAFETY: the bytes are this many items.
        return unsafe { data.append(&memory(items, &[size as isize]), items.len() / size) };
    }
    let regions = regions(data)?;
    if regions.len() != values.planes.len() {
        return Err(misfit());
    }
    for (region, bytes) in regions.into_iter().zip(&values.planes) {
        let patch = data.patch(region, VX_WRITE_ONLY)?;
        if bytes.len() != packed(&patch).allocation() {
            return Err(misfit());
        }
        // SAFETY: the bytes hold the packed layout, and are only read.
        unsafe { patch.copy(&memory(bytes, &packed(&patch).strides())) }?;
    }
    match (desc, values.valid_region, values.valid_size) {
        (Desc::Image(image), Some(valid), None) => {
            data.set_valid(image.bounds().intersect(&bytemuck::cast::<_, Rect>(valid)))
        }
        (Desc::UserData(_), None, Some(size)) => data.set_valid_size(size as usize)?,
        (_, None, None) => {}
        _ => return Err(misfit()),
    }
    Ok(())
}
