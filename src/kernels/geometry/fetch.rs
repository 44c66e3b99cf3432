//! Reads the pixels at the places that a small rectangle of a warped image comes from.
//!
//! Those nearly always lie in short runs of a few adjacent rows. Loading and shuffling the runs is several times
//! faster than a gather.

use fearless_simd::{u8x16, u8x32};

use crate::kernels::prelude::*;
use crate::types::Rect;

/// A value for each pixel of a block, which is four rows high. Each vector holds two of the rows.
pub type Words<S> = [<S as Simd>::u16s; 2];

/// For each half of a block, the upper and the lower two of 2×2 pixels in every 16-bit lane.
pub type Quads<S> = [[<S as Simd>::u8s; 2]; 2];

/// The runs that hold all the pixels for a block.
pub struct Patch<S: Simd> {
    start: *const u8,
    runs: usize,
    /// Counted from the start.
    columns: Words<S>,
    rows: Words<S>,
}

pub struct Fetcher<'a, S: Simd> {
    simd: S,
    source: Source<'a, u8>,
}

impl<'a, S: Simd> Fetcher<'a, S> {
    /// The bytes in a run, and the runs that one shuffle can choose from.
    const RUN: usize = if S::u8s::LEN == 64 { 32 } else { 16 };
    const SLAB: usize = if S::u8s::LEN == 64 { 4 } else { 1 };
    /// A patch has a multiple of this many runs, so that the lengths of loops can be predicted.
    const STEP: usize = if S::u8s::LEN == 64 { 4 } else { 2 };

    #[inline(always)]
    pub fn new(simd: S, source: Source<'a, u8>) -> Self {
        Self { simd, source }
    }

    /// The patch within `area` that holds squares of `side` at these corners, if there is one. The corners of the
    /// block suggest it, and all lanes then check it.
    ///
    /// # Safety
    /// The area is a part of the image.
    #[inline(always)]
    pub unsafe fn find(&self, [columns, rows]: &[Words<S>; 2], side: i32, area: &Rect) -> Option<Patch<S>> {
        let (width, image) = (S::u16s::LEN / 2, self.source.addresses());
        let outermost =
            |[upper, lower]: &Words<S>| [upper[0], upper[width - 1], lower[width], lower[2 * width - 1]];
        let least = |[a, b, c, d]: [u16; 4]| i32::from(a.min(b).min(c.min(d)));
        let most = |[a, b, c, d]: [u16; 4]| i32::from(a.max(b).max(c.max(d)));
        let (left, top, bottom) = (least(outermost(columns)), least(outermost(rows)), most(outermost(rows)));
        let runs = (bottom - top + side - 1) as usize / Self::STEP * Self::STEP + Self::STEP;
        let (left, top) =
            (left.min(area.end_x as i32 - Self::RUN as i32), top.min(area.end_y as i32 - runs as i32));
        if !has_shuffles::<S>() || runs > Self::RUN || left < area.start_x as i32 || top < area.start_y as i32
        {
            return None;
        }
        let columns = [columns[0] - left as u16, columns[1] - left as u16];
        let rows = [rows[0] - top as u16, rows[1] - top as u16];
        let strays = columns[0].max(columns[1]).simd_gt(Self::RUN as u16 - side as u16)
            | rows[0].max(rows[1]).simd_gt(runs as u16 - side as u16);
        let start = image.base.wrapping_offset(top as isize * image.stride + left as isize);
        if strays.any_true() { None } else { Some(Patch { start, runs, columns, rows }) }
    }

    /// The pixel at each corner.
    #[inline(always)]
    pub fn nearest(&self, patch: &Patch<S>) -> S::u8s {
        let columns = patch.columns[0].relaxed_narrow(patch.columns[1]);
        self.look_up(patch, [(columns, patch.rows[0].relaxed_narrow(patch.rows[1]))])[0]
    }

    /// The 2×2 pixels at each corner.
    #[inline(always)]
    pub fn quads(&self, patch: &Patch<S>) -> Quads<S> {
        let places = unrolled(
            #[inline(always)]
            |i| {
                let (columns, rows) = (patch.columns[i / 2] * 0x101 + 0x100, patch.rows[i / 2] * 0x101);
                (columns.bitcast(), rows.bitcast::<S::u8s>() + (i % 2) as u8)
            },
        );
        let [a, b, c, d] = self.look_up(patch, places);
        [[a, b], [c, d]]
    }

    /// The bytes at some vectors of columns and rows of a patch.
    #[inline(always)]
    fn look_up<const N: usize>(&self, patch: &Patch<S>, places: [(S::u8s, S::u8s); N]) -> [S::u8s; N] {
        let offsets: [S::u8s; N] = unrolled(
            #[inline(always)]
            |i| {
                let (columns, rows) = places[i];
                columns
                    | ((rows & (Self::SLAB - 1) as u8).bitcast::<S::u16s>() << Self::RUN.ilog2())
                        .bitcast::<S::u8s>()
            },
        );
        let (mut found, mut first) = (self.shuffle_slab(patch, 0, offsets), Self::SLAB);
        while first < patch.runs {
            let more = self.shuffle_slab(patch, first, offsets);
            found = unrolled(
                #[inline(always)]
                |i| places[i].1.cast_signed().simd_gt(first as i8 - 1).select(more[i], found[i]),
            );
            first += Self::SLAB;
        }
        // The blocks below will want the next rows, and the processor does not foresee reads along a slant.
        let stride = self.source.addresses().stride;
        (first..first + 4).for_each(|row| prefetch(patch.start.wrapping_offset(row as isize * stride)));
        found
    }

    #[inline(always)]
    fn shuffle_slab<const N: usize>(
        &self,
        patch: &Patch<S>,
        first: usize,
        offsets: [S::u8s; N],
    ) -> [S::u8s; N] {
        let (simd, stride) = (self.simd, self.source.addresses().stride);
        let run = |index: usize| patch.start.wrapping_offset((first + index) as isize * stride);
        if Self::SLAB == 1 {
            // SAFETY: `find` saw to it that all the runs of a patch are in the image.
            let bytes =
                S::u8s::block_splat(u8x16::load_array(simd, unsafe { run(0).cast::<[u8; 16]>().read() }));
            return unrolled(
                #[inline(always)]
                |i| shuffle_groups::<S>(bytes, offsets[i]),
            );
        }
        // SAFETY: as above.
        let [a, b, c, d] = unrolled(
            #[inline(always)]
            |i| u8x32::load_array(simd, unsafe { run(i).cast::<[u8; 32]>().read() }),
        );
        let (upper, lower) =
            (u8::load(simd, a.combine(b).as_slice(), 0), u8::load(simd, c.combine(d).as_slice(), 0));
        unrolled(
            #[inline(always)]
            |i| upper.concat_swizzle_dyn(lower, offsets[i]),
        )
    }

    /// One half of [`Quads`], for corners that may be far apart. With a `side` of 1, only their own pixels are read.
    ///
    /// # Safety
    /// Squares of `side` at these corners are in the image, unless that has only one column or row.
    #[inline(always)]
    pub unsafe fn one_by_one(&self, [columns, rows]: &[[S::i32s; 2]; 2], side: i32) -> [S::u8s; 2] {
        let image = self.source.addresses();
        let (is_wide, below) = (side > 1 && image.len > 1, if image.height > 1 { image.stride } else { 0 });
        let mut pixels = [[0; 32]; 2];
        for half in 0..2 {
            for lane in 0..S::i32s::LEN {
                let offset = rows[half][lane] as isize * image.stride + columns[half][lane] as isize;
                for (pixels, down) in pixels.iter_mut().zip([0, below]).take(side as usize) {
                    // SAFETY: the caller's promise, and an only column or row stands for the next.
                    pixels[half * S::i32s::LEN + lane] = unsafe {
                        let pixel = image.base.offset(offset + down);
                        if is_wide { pixel.cast::<u16>().read_unaligned() } else { pixel.read().into() }
                    };
                }
            }
        }
        unrolled(
            #[inline(always)]
            |row| load::<S, S::u16s>(self.simd, &pixels[row], 0).bitcast(),
        )
    }
}
