//! Objects that are a part of another: regions and channels of images, blocks and slices of tensors.

use std::ops::Range;
use std::sync::Arc;

use super::create::check_item_count;
use super::{Data, Reference, Storage, Window};
use crate::stage::{Desc, ImageDesc, TensorDesc};
use crate::types::c::*;
use crate::types::limits::MAX_OBJECT_BYTES;
use crate::types::{Format, MAX_PLANES, Rect, Result, bail, ensure};

impl Data {
    /// A rectangle of an image. The sides of a virtual image must have been given.
    pub fn region(self: &Arc<Self>, rect: Rect) -> Result<Arc<Self>> {
        let Desc::Image(image) = self.declared() else { unreachable!("only images have regions") };
        image.check_rect(rect)?;
        let windows = (0..image.format.planes().max(1)).map(|part| Window::of_rect(image.format, part, rect));
        let desc = ImageDesc { width: rect.width(), height: rect.height(), ..image };
        let region = self.view(desc.into(), &windows.collect::<Result<Vec<_>>>()?)?;
        let valid = rect.intersect(&self.valid());
        region.set_valid(Rect {
            start_x: valid.start_x - rect.start_x,
            start_y: valid.start_y - rect.start_y,
            end_x: valid.end_x - rect.start_x,
            end_y: valid.end_y - rect.start_y,
        });
        if let Some(&value) = self.uniform.get() {
            region.uniform.get_or_init(|| value);
        }
        Ok(region)
    }

    /// A channel of an image that has a plane to itself.
    pub fn channel(self: &Arc<Self>, channel: vx_channel_e) -> Result<Arc<Self>> {
        let Desc::Image(image) = self.declared() else { unreachable!("only images have channels") };
        let part = match (channel, image.format.planes()) {
            (VX_CHANNEL_Y, 2 | 3) => 0,
            (VX_CHANNEL_U, 3) => 1,
            (VX_CHANNEL_V, 3) => 2,
            _ => bail!(
                VX_ERROR_INVALID_PARAMETERS,
                "{channel:?} of {image} is not a plane; Y of NV12 and NV21 is, as are Y, U and V of IYUV and YUV4"
            ),
        };
        self.plane(part)
    }

    /// One of the planes of an image that has several.
    pub fn plane(self: &Arc<Self>, part: usize) -> Result<Arc<Self>> {
        let Desc::Image(image) = self.declared() else { unreachable!("only images have planes") };
        let plane = image.plane(part);
        // A side that is still open reaches as far as verification will make it.
        let sides =
            [plane.width, plane.height].map(|side| 0..if side == 0 { u32::MAX } else { side } as usize);
        let view = self.view(plane.with_format(plane.format).into(), &[Window::new(part, &sides)])?;
        if let Some(value) = self.uniform.get() {
            let mut sample = vx_pixel_value_t::default();
            let bytes = super::fill::period(image.format, part, value);
            bytemuck::bytes_of_mut(&mut sample)[..bytes.len()].copy_from_slice(&bytes);
            view.uniform.get_or_init(|| sample);
        }
        Ok(view)
    }

    /// A box in the lower dimensions of a tensor.
    pub fn block(self: &Arc<Self>, ranges: &[Range<usize>]) -> Result<Arc<Self>> {
        self.view(self.defined_tensor()?.block(ranges)?.into(), &[Window::new(0, ranges)])
    }

    /// An object array of the same rectangle in `count` slices of a tensor, which are `jump` apart.
    ///
    /// The specification calls the jump both a number of bytes and a difference between images, so a whole number
    /// of packed slices counts as bytes and anything else as slices.
    pub fn slices(
        self: &Arc<Self>,
        rect: Rect,
        count: usize,
        jump: usize,
        format: Format,
    ) -> Result<Arc<Self>> {
        let tensor = self.defined_tensor()?;
        let &[width, height, depth] = tensor.shape() else {
            bail!(VX_ERROR_INVALID_DIMENSION, "it has {} dimensions; it must have 3", tensor.rank)
        };
        ensure!(
            Format::of_item(tensor.item) == Some(format),
            VX_ERROR_INVALID_FORMAT,
            "the format is {format:?}; it must have one channel of {:?}",
            tensor.item
        );
        check_item_count(count)?;
        let slice_bytes = width * height * tensor.item.size;
        let step = if jump.is_multiple_of(slice_bytes) { jump / slice_bytes } else { jump };
        ensure!(
            (count - 1).saturating_mul(step) < depth && (step > 0 || count == 1),
            VX_ERROR_INVALID_PARAMETERS,
            "{count} images with a jump of {jump} are not distinct ones of {depth} slices of {slice_bytes} bytes"
        );
        let image = ImageDesc::new(rect.width(), rect.height(), format);
        let slice = |index| {
            let rows = rect.start_y as usize..rect.end_y as usize;
            let ranges = [rect.columns(), rows, index * step..index * step + 1];
            tensor.block(&ranges)?;
            self.view(image.into(), &[Window::new(0, &ranges)])
        };
        let images = (0..count).map(slice).collect::<Result<_>>()?;
        Self::object_array(self.header().context(), images, self.scope.as_ref())
    }

    /// A view with windows from outside the library, one for each of its parts.
    pub fn checked_view(self: &Arc<Self>, desc: Desc, windows: &[Window]) -> Result<Arc<Self>> {
        let root = self.declared();
        desc.check_rules()?;
        let has_views = |desc| matches!(desc, Desc::Image(_) | Desc::Tensor(_));
        let is_sane = |window: &Window| {
            window.part < root.parts().max(1)
                && window.ranges.iter().all(|range| range.start <= range.end && range.end <= MAX_OBJECT_BYTES)
        };
        ensure!(
            has_views(desc)
                && has_views(root)
                && windows.len() == desc.parts().max(1)
                && windows.iter().all(is_sane),
            VX_ERROR_INVALID_FORMAT,
            "{desc} cannot be a part of {root}"
        );
        // A virtual root is checked at each use.
        if self.scope.is_none() {
            desc.check_complete()?;
            windows
                .iter()
                .enumerate()
                .try_for_each(|(part, window)| window.check_holds((&desc, part), &root))?;
        }
        self.view(desc, windows)
    }

    fn defined_tensor(&self) -> Result<TensorDesc> {
        self.declared().check_complete()?;
        Ok(self.described())
    }

    /// `windows` are within this object. The view refers to the root, so views of views form no chain.
    fn view(self: &Arc<Self>, desc: Desc, windows: &[Window]) -> Result<Arc<Self>> {
        let mut absolute: [Window; MAX_PLANES] = Default::default();
        for (absolute, window) in absolute.iter_mut().zip(windows) {
            *absolute =
                self.extent(window.part).window.map_or(window.clone(), |outer| outer.narrowed(window));
        }
        let root = if let Storage::View { root, .. } = &self.storage { root } else { self };
        let storage = Storage::View { root: root.clone(), windows: absolute };
        Self::new(self.header().context(), desc, storage, self.scope.clone())
    }
}
