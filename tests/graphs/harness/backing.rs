//! The kinds of memory that an application's image can be in, with guards around the pixels.

use fastrand::Rng;

use super::*;

const GUARD: u8 = 0xa5;

pub enum Backing {
    Library,
    /// For each plane, its bytes and which of their bits are not pixels.
    Handle(Vec<(Vec<u8>, Vec<u8>)>),
    /// A region of a larger image, which had these contents.
    Region {
        parent: vx_image,
        before: Picture,
        region: vx_rectangle_t,
    },
}

impl Backing {
    pub fn create(context: vx_context, like: &Picture, rng: &mut Rng) -> (vx_image, Self) {
        match rng.u8(..3) {
            0 => (made(vxCreateImage(context, like.width, like.height, like.format.code())), Self::Library),
            1 => Self::handle(context, like, rng),
            _ => Self::region(context, like, rng),
        }
    }

    /// Any alignment, any row stride, and now and then gaps between pixels.
    fn handle(context: vx_context, like: &Picture, rng: &mut Rng) -> (vx_image, Self) {
        let (mut planes, mut addressings, mut pointers) = (Vec::new(), Vec::new(), Vec::new());
        for plane in 0..like.format.planes() {
            let (format, shrink) = like.format.plane(plane);
            let (width, height, size) =
                ((like.width / shrink) as usize, (like.height / shrink) as usize, format.bits() / 8);
            let gap =
                if matches!(like.format, U8 | S16 | Rgb) && rng.u8(..8) == 0 { rng.usize(1..4) } else { 0 };
            let unit = if rng.u8(..4) == 0 { 1 } else { 4 };
            let stride =
                (format.bytes(width) + gap * width + rng.usize(..3) * rng.usize(..40)).next_multiple_of(unit);
            let offset = 128 + rng.usize(..16) * unit;
            let mut outside = vec![u8::MAX; offset + stride * height + 128];
            for (y, x) in (0..height).flat_map(|y| (0..width).map(move |x| (y, x))) {
                let row = &mut outside[offset + y * stride..];
                if format == U1 {
                    row[x / 8] &= !(1 << (x % 8))
                } else {
                    row[x * (size + gap)..][..size].fill(0)
                }
            }
            let mut bytes = vec![GUARD; outside.len()];
            pointers.push(bytes[offset..].as_mut_ptr().cast());
            planes.push((bytes, outside));
            addressings.push(vx_imagepatch_addressing_t {
                dim_x: like.width,
                dim_y: like.height,
                stride_x: (size + gap) as i32,
                stride_y: stride as i32,
                stride_x_bits: (format.bits() + 8 * gap) as u16,
                ..Default::default()
            });
        }
        let image = unsafe {
            vxCreateImageFromHandle(
                context,
                like.format.code(),
                addressings.as_ptr(),
                pointers.as_ptr(),
                HOST,
            )
        };
        (made(image), Self::Handle(planes))
    }

    fn region(context: vx_context, like: &Picture, rng: &mut Rng) -> (vx_image, Self) {
        let (step_x, step_y) = like.format.granularity();
        let (start_x, start_y) =
            (rng.u32(..4) * if like.format == U1 { 8 } else { step_x }, rng.u32(..3) * step_y);
        let region =
            vx_rectangle_t { start_x, start_y, end_x: start_x + like.width, end_y: start_y + like.height };
        let (width, height) = (region.end_x + rng.u32(..10) * step_x, region.end_y + rng.u32(..3) * step_y);
        let before = Picture::of_samples(width, height, like.format, |_, _, _| rng.i64(..));
        let parent = made(vxCreateImage(context, width, height, like.format.code()));
        before.upload(parent);
        (made(unsafe { vxCreateImageFromROI(parent, &region) }), Self::Region { parent, before, region })
    }

    pub fn is_intact(&self) -> bool {
        match self {
            Self::Library => true,
            Self::Handle(planes) => planes.iter().all(|(bytes, outside)| {
                bytes.iter().zip(outside).all(|(byte, outside)| (byte ^ GUARD) & outside == 0)
            }),
            Self::Region { parent, before, region } => {
                let now = before.download_like(*parent);
                let changed = Picture::of_samples(now.width, now.height, now.format, |plane, x, y| {
                    let rows = now.height / now.format.plane(plane).1;
                    let columns = now.planes[plane].len() as u32 / rows;
                    let (pixel_x, pixel_y) = (
                        (x as u64 * u64::from(now.width) / u64::from(columns)) as u32,
                        y as u32 * now.height / rows,
                    );
                    let inside = (region.start_x..region.end_x).contains(&pixel_x)
                        && (region.start_y..region.end_y).contains(&pixel_y);
                    i64::from(!inside && now.sample(plane, x, y) != before.sample(plane, x, y))
                });
                changed.planes.concat().iter().all(|&changed| changed == 0)
            }
        }
    }
}
