//! Images as plain numbers, for references to compute with.

use super::*;

#[derive(Clone, PartialEq)]
pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub format: Format,
    /// Row by row. A pixel with several channels has one sample for each of its bytes.
    pub planes: Vec<Vec<i64>>,
    /// Absent if the reference does not say.
    pub valid: Option<vx_rectangle_t>,
}

/// The size of a plane in samples, and the bits of each.
fn grid(format: Format, plane: usize, width: u32, height: u32) -> (usize, usize, usize) {
    let (own, shrink) = format.plane(plane);
    let bits = if matches!(format, U1 | U16 | S16 | U32 | S32) { format.bits() } else { 8 };
    ((width / shrink) as usize * own.bits() / bits, (height / shrink) as usize, bits)
}

impl Picture {
    /// `sample` gets the plane, the column in samples and the row. Its result wraps to the sample's type.
    pub fn of_samples(
        width: u32,
        height: u32,
        format: Format,
        mut sample: impl FnMut(usize, i32, i32) -> i64,
    ) -> Self {
        let plane = |plane| {
            let (columns, rows, bits) = grid(format, plane, width, height);
            let wrap = |value: i64| {
                if matches!(format, S16 | S32) {
                    value << (64 - bits) >> (64 - bits)
                } else {
                    value & ((1 << bits) - 1)
                }
            };
            (0..rows * columns)
                .map(|i| wrap(sample(plane, (i % columns) as i32, (i / columns) as i32)))
                .collect()
        };
        let planes = (0..format.planes()).map(plane).collect();
        Self { width, height, format, planes, valid: Some(vx_rectangle_t::of_size(width, height)) }
    }

    /// A picture of one channel.
    pub fn of_pixels(
        width: u32,
        height: u32,
        format: Format,
        mut pixel: impl FnMut(i32, i32) -> i64,
    ) -> Self {
        Self::of_samples(width, height, format, |_, x, y| pixel(x, y))
    }

    /// Computed from the same pixel of pictures of one channel, and valid where they all are.
    pub fn pointwise<const N: usize>(
        inputs: [&Picture; N],
        format: Format,
        f: impl Fn([i64; N]) -> i64,
    ) -> Self {
        let picture = Self::of_pixels(inputs[0].width, inputs[0].height, format, |x, y| {
            f(inputs.map(|input| input.at(x, y)))
        });
        let valid =
            inputs.iter().try_fold(picture.bounds(), |valid, input| Some(valid.intersect(&input.valid?)));
        Self { valid, ..picture }
    }

    /// Computed from windows of this radius. `f` gets a function from an offset to the pixel there.
    pub fn windowed(
        &self,
        (rx, ry): (u32, u32),
        border: Border,
        format: Format,
        f: impl Fn(&dyn Fn(i32, i32) -> i64) -> i64,
    ) -> Self {
        let picture = Self::of_pixels(self.width, self.height, format, |x, y| {
            f(&|dx, dy| self.at_or(x + dx, y + dy, border))
        });
        let (rx, ry) = if border == Border::Undefined { (rx, ry) } else { (0, 0) };
        let valid = self.valid.map(|valid| {
            self.bounds().intersect(&vx_rectangle_t {
                start_x: valid.start_x + rx,
                start_y: valid.start_y + ry,
                end_x: valid.end_x.saturating_sub(rx),
                end_y: valid.end_y.saturating_sub(ry),
            })
        });
        Self { valid, ..picture }
    }

    pub fn bounds(&self) -> vx_rectangle_t {
        vx_rectangle_t::of_size(self.width, self.height)
    }

    /// `x` counts samples.
    pub fn sample(&self, plane: usize, x: i32, y: i32) -> i64 {
        self.planes[plane][y as usize * self.grid(plane).0 + x as usize]
    }

    pub fn at(&self, x: i32, y: i32) -> i64 {
        self.planes[0][y as usize * self.width as usize + x as usize]
    }

    /// A pixel that may be outside. A defined border lies around the valid region. The library computes an
    /// undefined one as a replicated border around the whole image.
    pub fn at_or(&self, x: i32, y: i32, border: Border) -> i64 {
        let area = self
            .valid
            .filter(|valid| border != Border::Undefined && !valid.is_empty())
            .unwrap_or(self.bounds());
        let inside = (
            x.clamp(area.start_x as i32, area.end_x as i32 - 1),
            y.clamp(area.start_y as i32, area.end_y as i32 - 1),
        );
        match (border, self.format) {
            (Border::Constant(value), U1) if inside != (x, y) => i64::from(value != 0),
            (Border::Constant(value), _) if inside != (x, y) => i64::from(value),
            _ => self.at(inside.0, inside.1),
        }
    }

    /// The place and the value of each valid pixel, row by row.
    pub fn valid_pixels(&self) -> impl Iterator<Item = (u32, u32, i64)> {
        let valid = self.valid.expect("an input has a valid region");
        (valid.start_y..valid.end_y)
            .flat_map(move |y| (valid.start_x..valid.end_x).map(move |x| (x, y, self.at(x as i32, y as i32))))
    }

    fn grid(&self, plane: usize) -> (usize, usize, usize) {
        grid(self.format, plane, self.width, self.height)
    }

    /// Copies one plane between `image` and densely packed bytes.
    fn transfer(&self, image: vx_image, plane: usize, bytes: &mut [u8], usage: vx_enum) {
        let (own, rows) = (self.format.plane(plane).0, self.grid(plane).1);
        let addressing = vx_imagepatch_addressing_t {
            stride_x: own.bits() as i32 / 8,
            stride_x_bits: own.bits() as u16,
            stride_y: (bytes.len() / rows) as i32,
            ..Default::default()
        };
        ok(unsafe {
            vxCopyImagePatch(
                image,
                &self.bounds(),
                plane as u32,
                &addressing,
                bytes.as_mut_ptr().cast(),
                usage,
                HOST,
            )
        });
    }

    pub fn upload(&self, image: vx_image) {
        for (plane, samples) in self.planes.iter().enumerate() {
            let (columns, _, bits) = self.grid(plane);
            let byte = |pixels: &[i64]| pixels.iter().rev().fold(0, |byte, &bit| byte << 1 | bit as u8);
            let mut bytes: Vec<u8> = match bits {
                1 => samples.chunks(columns).flat_map(|row| row.chunks(8).map(byte)).collect(),
                _ => samples
                    .iter()
                    .flat_map(|sample| sample.to_le_bytes().into_iter().take(bits / 8))
                    .collect(),
            };
            self.transfer(image, plane, &mut bytes, WRITE);
        }
        ok(unsafe {
            vxSetImageValidRectangle(image, self.valid.as_ref().map_or(std::ptr::null(), std::ptr::from_ref))
        });
    }

    /// The contents of an image of this picture's size and format.
    pub fn download_like(&self, image: vx_image) -> Self {
        let read = |plane| {
            let (columns, rows, bits) = self.grid(plane);
            let stride = (columns * bits).div_ceil(8);
            let mut bytes = vec![0; stride * rows];
            self.transfer(image, plane, &mut bytes, READ);
            (bytes, stride, bits)
        };
        let planes: Vec<_> = (0..self.format.planes()).map(read).collect();
        let picture = Self::of_samples(self.width, self.height, self.format, |plane, x, y| {
            let (bytes, stride, bits) = &planes[plane];
            let (row, bit) = (&bytes[y as usize * stride..], x as usize * bits);
            row[bit / 8..][..bits.div_ceil(8)]
                .iter()
                .rev()
                .fold(0, |value, &byte| value << 8 | i64::from(byte))
                >> (bit % 8)
        });
        let mut valid = vx_rectangle_t::default();
        ok(unsafe { vxGetValidRegionImage(image, &mut valid) });
        Self { valid: Some(valid), ..picture }
    }

    /// This picture, with the pixels of `other` outside its valid region.
    pub fn framed_by(&self, other: &Picture) -> Self {
        let Some(valid) = self.valid.filter(|_| self.planes[0].len() == (self.width * self.height) as usize)
        else {
            return self.clone();
        };
        let inside = |x: i32, y: i32| {
            valid.columns().contains(&(x as usize)) && (valid.start_y..valid.end_y).contains(&(y as u32))
        };
        let picture = Self::of_samples(self.width, self.height, self.format, |plane, x, y| {
            if plane > 0 || inside(x, y) { self } else { other }.sample(plane, x, y)
        });
        Self { valid: self.valid, ..picture }
    }

    /// Says where `actual` first differs from this picture by more than is `allowed`.
    pub fn mismatch(&self, actual: &Picture, allowed: &dyn Fn(i64, i64) -> bool) -> Option<String> {
        let same_region = |a: vx_rectangle_t, b: vx_rectangle_t| a == b || a.is_empty() && b.is_empty();
        if self.valid.zip(actual.valid).is_some_and(|(expected, actual)| !same_region(expected, actual)) {
            return Some(format!("the valid region is {:?}, not {:?}", actual.valid, self.valid));
        }
        self.planes.iter().zip(&actual.planes).enumerate().find_map(|(plane, (expected, actual))| {
            let index =
                expected.iter().zip(actual).position(|(&expected, &actual)| !allowed(expected, actual))?;
            let (x, y) = (index % self.grid(plane).0, index / self.grid(plane).0);
            Some(format!("sample ({x}, {y}) of plane {plane} is {}, not {}", actual[index], expected[index]))
        })
    }
}
