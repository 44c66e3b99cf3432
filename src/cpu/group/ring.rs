//! A few rows of a plane in a worker's scratch memory, with room for a border on each side.

use crate::stage::{ALIGNMENT, Border, ImageDesc, Rows};

/// Pixels past the border that a stage may load and ignore: two of the widest vectors.
const SLACK: u32 = 128;

#[derive(Default)]
pub struct Ring {
    /// Absent until a reader looks outside the plane. The inner value is that of [`Border::constant`].
    border: Option<Option<u32>>,
    /// The border's width in pixels.
    reach: u32,
    /// The most pixels that a stage takes a row to have.
    width: u32,
    /// A power of two.
    pub rows: i32,
    /// Bytes from the start of the scratch memory to the first pixel.
    origin: usize,
    stride: usize,
}

impl Ring {
    pub fn can_have(&self, border: Border) -> bool {
        self.border.is_none_or(|own| own == border.constant())
    }

    pub fn add_border(&mut self, border: Border, reach: u32) {
        self.border = Some(border.constant());
        self.reach = self.reach.max(reach);
    }

    pub fn widen(&mut self, width: u32) {
        self.width = self.width.max(width);
    }

    /// Places the ring at this offset of the scratch memory, and returns the offset after it.
    pub fn place(&mut self, plane: &ImageDesc, offset: usize) -> usize {
        self.widen(plane.width);
        let margin = plane.format.bytes(self.reach as usize).next_multiple_of(ALIGNMENT);
        let rest = plane.format.bytes((self.width + self.reach + SLACK) as usize).next_multiple_of(ALIGNMENT);
        (self.origin, self.stride) = (offset + margin, margin + rest);
        // One more row stands for everything above and below a plane with a constant border.
        offset + self.stride * (self.rows as usize + usize::from(self.constant().is_some()))
    }

    fn constant(&self) -> Option<u32> {
        self.border.flatten()
    }

    /// The ring in this scratch memory, with rows that start `left` pixels before the plane and go on to the end
    /// of the slack.
    pub fn bind(&self, plane: &ImageDesc, scratch: *mut u8, left: u32) -> Rows {
        let base = scratch.wrapping_add(self.origin - plane.format.bytes(left as usize));
        Rows {
            base,
            stride: self.stride as isize,
            mask: self.rows - 1,
            top: 0,
            height: plane.height as i32,
            len: plane.format.bytes((left + self.width + self.reach + SLACK) as usize),
            outside: match self.constant() {
                Some(_) => base.wrapping_add(self.rows as usize * self.stride),
                None => std::ptr::null(),
            },
            streams: false,
        }
    }

    /// Writes the row that stands for the outside.
    ///
    /// # Safety
    /// `scratch` holds the ring, and is this worker's alone.
    pub unsafe fn prepare(&self, plane: &ImageDesc, scratch: *mut u8) {
        if let Some(constant) = self.constant() {
            let (rows, pixel) = (self.bind(plane, scratch, self.reach), u64::from(constant).to_le_bytes());
            // SAFETY: the caller's promise.
            let row = unsafe { std::slice::from_raw_parts_mut(rows.outside.cast_mut(), rows.len) };
            fill(row, &pixel[..plane.format.bytes(1)]);
        }
    }

    /// Writes the left and right borders of rows that were just made.
    ///
    /// # Safety
    /// As for [`Ring::prepare`].
    pub unsafe fn add_edges(&self, plane: &ImageDesc, scratch: *mut u8, made: std::ops::Range<i32>) {
        if self.reach == 0 {
            return;
        }
        let rows = self.bind(plane, scratch, self.reach);
        let (size, margin) = (plane.format.bytes(1), plane.format.bytes(self.reach as usize));
        let constant = self.constant().map(|constant| u64::from(constant).to_le_bytes());
        for y in made {
            // SAFETY: the caller's promise.
            let row = unsafe { std::slice::from_raw_parts_mut(rows.at(y), rows.len) };
            let (left, rest) = row.split_at_mut(margin);
            let (pixels, right) = rest.split_at_mut(plane.row_bytes());
            let (first, last) = match &constant {
                Some(constant) => (&constant[..size], &constant[..size]),
                None => (&pixels[..size], &pixels[pixels.len() - size..]),
            };
            fill(left, first);
            fill(&mut right[..margin], last);
        }
    }
}

#[inline(always)]
pub fn fill(bytes: &mut [u8], pixel: &[u8]) {
    match (bytes, pixel) {
        // The usual borders are a pixel or two, for which a call to `memset` costs more than the row's kernel.
        ([a], &[value]) => *a = value,
        ([a, b], &[value]) => (*a, *b) = (value, value),
        ([a, b], &[low, high]) => (*a, *b) = (low, high),
        (bytes, &[value]) => bytes.fill(value),
        (bytes, _) => bytes.iter_mut().zip(pixel.iter().cycle()).for_each(|(byte, value)| *byte = *value),
    }
}
