//! Images of one colour.

use std::sync::Arc;

use super::{Access, Context, Data};
use crate::stage::{Buffer, ImageDesc, Layout, Memory};
use crate::types::c::vx_pixel_value_t;
use crate::types::{Format, Result};

impl Data {
    /// A read-only image of one value.
    pub fn uniform_image(
        context: &Arc<Context>,
        desc: ImageDesc,
        value: vx_pixel_value_t,
    ) -> Result<Arc<Self>> {
        let image = Self::create(context, desc.into(), None)?;
        image.fill(&value)?;
        image.uniform.get_or_init(|| value);
        Ok(image)
    }

    /// Sets every pixel of an image.
    pub fn fill(&self, value: &vx_pixel_value_t) -> Result<()> {
        let image: ImageDesc = self.described();
        // All memory is found first, so that a failure changes nothing.
        let planes: Vec<_> = (0..image.format.planes())
            .map(|part| self.visit(part, Access::Replace))
            .collect::<Result<_>>()?;
        let row = Buffer::new(image.row_bytes())?;
        for (part, plane) in planes.iter().enumerate() {
            let layout = Layout::of(&image.into(), part);
            let period = period(image.format, part, value);
            // SAFETY: no plane has longer rows than the first, and nothing else knows the buffer.
            let bytes = unsafe { std::slice::from_raw_parts_mut(row.base(), image.plane(part).row_bytes()) };
            bytes.iter_mut().zip(period.iter().cycle()).for_each(|(byte, value)| *byte = *value);
            // SAFETY: the plane holds its layout, and with a stride of zero the one row stands for all.
            unsafe {
                plane.memory.copy_from(&Memory::new(row.base(), &[layout.element as isize, 0]), &layout)
            };
        }
        Ok(())
    }
}

/// The bytes that repeat along a row of one plane.
pub(super) fn period(format: Format, part: usize, value: &vx_pixel_value_t) -> Vec<u8> {
    let bytes = bytemuck::bytes_of(value);
    let [y, u, v] = [bytes[0], bytes[1], bytes[2]];
    match (format, part) {
        (Format::U1, _) => vec![if bytes[..4] == [0; 4] { 0 } else { u8::MAX }],
        (Format::Yuyv, _) => vec![y, u, y, v],
        (Format::Uyvy, _) => vec![u, y, v, y],
        (Format::Nv12, 1) => vec![u, v],
        (Format::Nv21, 1) => vec![v, u],
        _ => bytes[part..][..format.bytes(1)].to_vec(),
    }
}
