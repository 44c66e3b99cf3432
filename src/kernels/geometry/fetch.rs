//! Reads the pixels at a vector of places in an image.
//!
//! Neighbours in a warped row nearly always come from a few short runs of adjacent rows. Loading and shuffling
//! those is several times faster than a gather.

use super::locate::Cells;
use crate::kernels::prelude::*;

pub struct Fetcher<'a, const BILINEAR: bool> {
    source: Source<'a, u8>,
    width: i32,
    /// How many rows below its first the last vector took. Changing it only when that pays spares the processor
    /// loops whose length it cannot predict.
    depth: i32,
}

impl<'a, const BILINEAR: bool> Fetcher<'a, BILINEAR> {
    #[inline(always)]
    pub fn new(source: Source<'a, u8>) -> Self {
        Self { source, width: source.row(0).len() as i32, depth: 0 }
    }

    /// The pixel at each corner in the low byte of a lane. If bilinear, the high byte is the pixel to its right, and
    /// the second vector has the two below.
    ///
    /// # Safety
    /// The cells were located in an area of this image.
    #[inline(always)]
    pub unsafe fn fetch<S: Simd>(&mut self, simd: S, cells: &Cells<S>) -> [S::u16s; 2] {
        match self.by_runs(simd, cells) {
            Some(pixels) => pixels,
            // SAFETY: the caller's promise.
            None => unsafe { self.one_by_one(simd, cells) },
        }
    }

    #[inline(always)]
    fn by_runs<S: Simd>(&mut self, simd: S, cells: &Cells<S>) -> Option<[S::u16s; 2]> {
        let (bytes, extra, height) = (group_bytes::<S>() as i32, i32::from(BILINEAR), self.source.height());
        // The ends of a group suggest where its pixels are. The check below decides.
        let ends = |axis: usize, group: usize| {
            let [low, high] = &cells.corners[axis];
            let (first, last) =
                if group_count::<S>() == 1 { (low, high) } else { [(low, low), (high, high)][group] };
            (first[0], last[S::i32s::LEN - 1])
        };
        let rise = |group: usize| (ends(1, group).0 - ends(1, group).1).abs();
        let needed = rise(0).max(rise(1));
        if self.depth != needed + 1 {
            self.depth = needed;
        }
        let (depth, room) = (self.depth, [self.width - bytes, height - 1 - extra - self.depth]);
        let fits_words = self.width.max(height) <= i16::MAX.into();
        if !has_shuffles::<S>() || !fits_words || depth > bytes / 2 || room[0].min(room[1]) < 0 {
            return None;
        }
        let origins: [[i32; 2]; 2] = unrolled(
            #[inline(always)]
            |axis| {
                unrolled(
                    #[inline(always)]
                    |group| ends(axis, group).0.min(ends(axis, group).1).min(room[axis]).max(0),
                )
            },
        );
        let [columns, rows] = unrolled(
            #[inline(always)]
            |axis| {
                let ([low, high], [first, second]) = (cells.corners[axis], origins[axis]);
                low.relaxed_narrow(high).cast_unsigned() - splat_groups(simd, [first as u16, second as u16])
            },
        );
        if (columns.simd_ge((bytes - extra) as u16) | rows.simd_gt(depth as u16)).any_true() {
            return None;
        }

        let offsets: S::u8s = if BILINEAR { columns * 0x101 + 0x100 } else { columns }.bitcast();
        let image = self.source.addresses();
        let mut starts: [*const u8; 2] = unrolled(
            #[inline(always)]
            |group| image.at(origins[1][group]).wrapping_add(origins[0][group] as usize).cast_const(),
        );
        let mut pixels = [columns; 2];
        let (mut rows, mut was_here) = (rows, rows.simd_eq(u16::MAX));
        for _ in 0..depth + extra + 1 {
            // SAFETY: the origins leave room in the image for these rows, and for a group's bytes in each.
            let run = load_groups(
                simd,
                #[inline(always)]
                |group| unsafe { std::slice::from_raw_parts(starts[group], bytes as usize) },
            );
            let (found, is_here): (S::u16s, _) =
                (shuffle_groups::<S>(run, offsets).bitcast(), rows.simd_eq(0));
            pixels = [is_here.select(found, pixels[0]), was_here.select(found, pixels[1])];
            starts = [starts[0].wrapping_offset(image.stride), starts[1].wrapping_offset(image.stride)];
            (rows, was_here) = (rows - 1, is_here);
        }
        Some(pixels)
    }

    #[inline(always)]
    unsafe fn one_by_one<S: Simd>(&self, simd: S, cells: &Cells<S>) -> [S::u16s; 2] {
        let (image, is_wide) = (self.source.addresses(), BILINEAR && self.width > 1);
        let below = if image.height > 1 { image.stride } else { 0 };
        let (mut pixels, [columns, rows]) = ([[0; 32]; 2], &cells.corners);
        for half in 0..2 {
            for lane in 0..S::i32s::LEN {
                let offset = rows[half][lane] as isize * image.stride + columns[half][lane] as isize;
                for (pixels, down) in pixels.iter_mut().zip([0, below]).take(1 + usize::from(BILINEAR)) {
                    // SAFETY: the caller's promise, and the image's one column or row stands for a second.
                    pixels[half * S::i32s::LEN + lane] = unsafe {
                        let pixel = image.base.offset(offset + down);
                        if is_wide { pixel.cast::<u16>().read_unaligned() } else { pixel.read().into() }
                    };
                }
            }
        }
        [load(simd, &pixels[0], 0), load(simd, &pixels[1], 0)]
    }
}
