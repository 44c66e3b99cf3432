//! Samples an image at positions, in blocks that are four rows high.
//!
//! Most blocks are well inside the image, and their positions go straight to 16-bit columns and rows. Only if those
//! make no patch are the positions held against the edges.

use super::fetch::{Fetcher, Words};
use super::locate::{Area, Positions};
use crate::kernels::prelude::*;
use crate::types::Rect;

pub const BLOCK_ROWS: usize = 4;
/// Blocks that are located before any is fetched, so that the loads need not wait for the arithmetic.
const BATCH: usize = 8;

/// Where the samples of a block are. Fractions are as in [`Cells`](super::locate::Cells).
#[derive(Clone, Copy)]
struct Places<S: Simd> {
    /// By axis.
    corners: [Words<S>; 2],
    /// By half, and then by axis.
    fractions: [[S::i16s; 2]; 2],
}

pub struct Sampler<'a, S: Simd, const BILINEAR: bool> {
    simd: S,
    fetcher: Fetcher<'a, S>,
    area: Area<S, BILINEAR>,
    constant: S::i16s,
    /// The part of the area that 16 bits can address.
    near: Rect,
    /// That part without row and column 0, which is where conversion puts some positions outside.
    inner: Rect,
    batch: [Places<S>; BATCH],
}

impl<'a, S: Simd, const BILINEAR: bool> Sampler<'a, S, BILINEAR> {
    /// The side of the square of pixels that makes a sample.
    const SIDE: i32 = 1 + BILINEAR as i32;

    /// The border lies around `area`, which is a part of the image and not empty.
    #[inline(always)]
    pub fn new(simd: S, source: Source<'a, u8>, area: Rect, border: Border) -> Self {
        assert!(
            !area.is_empty()
                && area.end_x as usize <= source.row(0).len()
                && area.end_y <= source.height() as u32
        );
        let (near, zero) = (area.map(|place| place.min(i16::MAX as u32)), S::i16s::splat(simd, 0));
        Self {
            simd,
            fetcher: Fetcher::new(simd, source),
            area: Area::new(simd, area, border.constant().is_some()),
            constant: S::i16s::splat(simd, (border.constant().unwrap_or(0) as u8).into()),
            near,
            inner: Rect { start_x: near.start_x.max(1), start_y: near.start_y.max(1), ..near },
            batch: [Places { corners: [[zero.cast_unsigned(); 2]; 2], fractions: [[zero; 2]; 2] }; BATCH],
        }
    }

    /// Rows after the first may be empty. `positions` gives those of one half of the block that starts at a column.
    #[inline(always)]
    pub fn fill(
        &mut self,
        mut rows: [&mut [u8]; BLOCK_ROWS],
        positions: impl Fn(usize, usize) -> Positions<S>,
    ) {
        let (len, width) = (rows[0].len(), S::u8s::LEN / BLOCK_ROWS);
        for start in (0..len).step_by(BATCH * width) {
            let count = (len - start).div_ceil(width).min(BATCH);
            let column = |index: usize| (start + index * width).min(len - width);
            for (index, places) in self.batch[..count].iter_mut().enumerate() {
                Self::place(positions(column(index), 0), 0, places);
                Self::place(positions(column(index), 1), 1, places);
            }
            for (index, places) in self.batch[..count].iter().enumerate() {
                let x = column(index);
                // SAFETY: `inner` is a part of the image.
                let samples = match unsafe { self.fetcher.find(&places.corners, Self::SIDE, &self.inner) } {
                    Some(patch) if BILINEAR => {
                        let quads = self.fetcher.quads(&patch);
                        self.to_bytes(unrolled(
                            #[inline(always)]
                            |half| self.blend(quads[half], places.fractions[half]),
                        ))
                    }
                    Some(patch) => self.fetcher.nearest(&patch),
                    None => self.sample_anywhere([positions(x, 0), positions(x, 1)]),
                };
                for (index, row) in rows.iter_mut().enumerate() {
                    if let Some(out) = row.get_mut(x..x + width) {
                        out.copy_from_slice(&samples.as_slice()[index * width..][..width]);
                    }
                }
            }
        }
    }

    /// What [`Area::locate`] gives for positions inside. Others get corners that are not in `inner`.
    #[inline(always)]
    fn place(positions: Positions<S>, half: usize, places: &mut Places<S>) {
        for axis in [0, 1] {
            let [upper, lower]: [S::i32s; 2] = unrolled(
                #[inline(always)]
                |row| {
                    if BILINEAR { positions[row][axis] * 65536.0 } else { positions[row][axis] + 0.5 }
                        .to_int()
                },
            );
            if BILINEAR {
                let (fractions, wholes) = upper.bitcast::<S::u16s>().deinterleave(lower.bitcast::<S::u16s>());
                (places.corners[axis][half], places.fractions[half][axis]) =
                    (wholes, -(fractions >> 1).cast_signed());
            } else {
                places.corners[axis][half] = upper.saturating_narrow(lower).cast_unsigned();
            }
        }
    }

    #[inline(always)]
    fn sample_anywhere(&self, positions: [Positions<S>; 2]) -> S::u8s {
        let constant = if BILINEAR { self.constant << 6 } else { self.constant };
        let cells = [self.area.locate(positions[0]), self.area.locate(positions[1])];
        if cells[0].fade.max(cells[1].fade).simd_eq(i16::MIN).all_true() {
            return self.to_bytes([constant; 2]);
        }
        let corners = unrolled(
            #[inline(always)]
            |axis| {
                unrolled(
                    #[inline(always)]
                    |half| {
                        let [upper, lower] = cells[half].corners[axis];
                        upper.saturating_narrow(lower).cast_unsigned()
                    },
                )
            },
        );
        // SAFETY: the area, in which the cells are, and `near` are parts of the image.
        let quads = unsafe {
            match self.fetcher.find(&corners, Self::SIDE, &self.near) {
                Some(patch) if BILINEAR => self.fetcher.quads(&patch),
                Some(patch) => {
                    let (upper, lower) = self.fetcher.nearest(&patch).widen();
                    [[upper.bitcast(); 2], [lower.bitcast(); 2]]
                }
                None => unrolled(
                    #[inline(always)]
                    |half| self.fetcher.one_by_one(&cells[half].corners, Self::SIDE),
                ),
            }
        };
        self.to_bytes(unrolled(
            #[inline(always)]
            |half| self.towards(self.blend(quads[half], cells[half].fractions), constant, cells[half].fade),
        ))
    }

    /// Moves from `a` towards `b` by a negated fraction.
    #[inline(always)]
    fn towards(&self, a: S::i16s, b: S::i16s, fraction: S::i16s) -> S::i16s {
        a + mul_round(self.simd, a - b, fraction)
    }

    /// A bilinear result has six bits of fraction.
    #[inline(always)]
    fn blend(&self, pairs: [S::u8s; 2], [across, down]: [S::i16s; 2]) -> S::i16s {
        if !BILINEAR {
            return pairs[0].bitcast();
        }
        let [upper, lower] = unrolled(
            #[inline(always)]
            |row| {
                let (simd, pairs) = (self.simd, pairs[row]);
                weigh_pairs(simd, pairs, [64, 0])
                    + mul_round(simd, weigh_pairs(simd, pairs, [64, -64]), across)
            },
        );
        self.towards(upper, lower, down)
    }

    #[inline(always)]
    fn to_bytes(&self, blended: Wide<S>) -> S::u8s {
        let rounding = S::i16s::splat(self.simd, 1 << 9);
        let [upper, lower] = unrolled(
            #[inline(always)]
            |half| {
                if BILINEAR { mul_round(self.simd, blended[half], rounding) } else { blended[half] }
                    .cast_unsigned()
            },
        );
        upper.relaxed_narrow(lower)
    }
}
