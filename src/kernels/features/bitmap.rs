//! One bit for each pixel, in words that can be worked on whole.

use std::ops::Range;

use crate::kernels::prelude::*;
use crate::types::Rect;

/// Every row ends with at least one clear bit, and the rows lie between margins of clear words. So a pixel's
/// neighbours can be read without asking where it is.
#[derive(Clone, Default)]
pub struct Bitmap {
    /// With the margins.
    pub words: Vec<u64>,
    /// Words in a row.
    pub stride: usize,
}

impl Bitmap {
    /// Words in the widest vector.
    pub const VECTOR: usize = 8;

    /// Leaves the pixels as they are if the size is the same as before.
    pub fn resize(&mut self, (width, height): (u32, u32)) {
        self.stride = width as usize / 64 + 1;
        self.words.resize(self.stride * height as usize + 2 * self.margin(), 0);
    }

    pub fn clear(&mut self, size: (u32, u32)) {
        self.words.clear();
        self.resize(size);
    }

    /// Words before the first row, and after the last.
    pub fn margin(&self) -> usize {
        self.stride + 1 + Self::VECTOR
    }

    pub fn rows(&self) -> &[u64] {
        &self.words[self.margin()..self.words.len() - self.margin()]
    }

    pub fn rows_mut(&mut self) -> &mut [u64] {
        let (margin, len) = (self.margin(), self.words.len());
        &mut self.words[margin..len - margin]
    }

    #[inline]
    fn index(&self, x: u32, y: u32) -> usize {
        self.margin() + y as usize * self.stride + x as usize / 64
    }

    #[inline]
    pub fn get(&self, x: u32, y: u32) -> bool {
        self.words[self.index(x, y)] >> (x % 64) & 1 != 0
    }

    #[inline]
    pub fn flip(&mut self, x: u32, y: u32) {
        let index = self.index(x, y);
        self.words[index] ^= 1 << (x % 64);
    }
}

/// Fills rows of a bitmap from the rows of a U1 image that start at `top`. Pixels that are not valid become 0.
pub fn read_rows(words: &mut [u64], stride: usize, image: Source<u8>, top: usize, valid: Rect) {
    let Range { start, end } = valid.columns();
    for (y, words) in (top as u32..).zip(words.chunks_mut(stride)) {
        if !(valid.start_y..valid.end_y).contains(&y) {
            words.fill(0);
            continue;
        }
        let bytes = image.row(y as i32);
        bytemuck::cast_slice_mut(words)[..bytes.len()].copy_from_slice(bytes);
        words[..start / 64].fill(0);
        words[start / 64] &= u64::MAX << (start % 64);
        words[end / 64] &= !(u64::MAX << (end % 64));
        words[end / 64 + 1..].fill(0);
    }
}

/// The places of the bits that are set, from the lowest up.
#[inline(always)]
pub fn ones(mut bits: u64) -> impl ExactSizeIterator<Item = u32> {
    (0..bits.count_ones()).map(move |_| {
        let place = bits.trailing_zeros();
        bits &= bits.wrapping_sub(1);
        place
    })
}
