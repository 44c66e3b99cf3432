//! From positions in an image to the pixels that a warp reads.
//!
//! A position outside is moved to the nearest edge, which is all that a replicated border needs. For a constant
//! one, the sample is then faded to the constant by how far it was moved. NaN lies far to the left and above.

use crate::kernels::prelude::*;
use crate::types::Rect;

/// How much the constant border counts in some samples.
#[derive(Clone, Copy, PartialEq)]
pub enum Exposure {
    None,
    Partial,
    Full,
}

/// What a vector of 16-bit samples is made of. Fractions have 15 bits and are negated, so that one fits.
#[derive(Clone, Copy)]
pub struct Cells<S: Simd> {
    /// The columns and the rows of the nearest pixels, or of the first of 2×2. All of those pixels are in the image,
    /// unless it is one pixel wide or high.
    pub corners: [[S::i32s; 2]; 2],
    /// How far the samples are from the corners, in x and in y.
    pub fractions: [S::i16s; 2],
    pub exposure: Exposure,
    /// The constant's share, where the exposure is partial.
    pub fade: S::i16s,
}

impl<S: Simd> Cells<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (corners, zero) = ([[S::i32s::splat(simd, 0); 2]; 2], S::i16s::splat(simd, 0));
        Self { corners, fractions: [zero; 2], exposure: Exposure::None, fade: zero }
    }
}

/// The pixels that may be sampled. Its arrays go by axis.
#[derive(Clone, Copy)]
pub struct Area<S: Simd, const BILINEAR: bool> {
    simd: S,
    first: [S::f32s; 2],
    last: [S::f32s; 2],
    last_corner: [S::i32s; 2],
    fades: bool,
}

/// `max`, with the second argument in place of NaN.
#[inline(always)]
fn at_least<S: Simd>(value: S::f32s, least: S::f32s) -> S::f32s {
    value.simd_gt(least).select(value, least)
}

#[inline(always)]
fn fixed_point<S: Simd>(fractions: [S::f32s; 2]) -> S::i16s {
    let [low, high]: [S::i32s; 2] = unrolled(
        #[inline(always)]
        |half| (fractions[half] * 32768.0).to_int(),
    );
    low.relaxed_narrow(high)
}

impl<S: Simd, const BILINEAR: bool> Area<S, BILINEAR> {
    /// `rect` is not empty.
    #[inline(always)]
    pub fn new(simd: S, rect: Rect, fades: bool) -> Self {
        let (first, last) = ([rect.start_x, rect.start_y], [rect.end_x - 1, rect.end_y - 1]);
        Self {
            simd,
            first: unrolled(
                #[inline(always)]
                |axis| S::f32s::splat(simd, first[axis] as f32),
            ),
            last: unrolled(
                #[inline(always)]
                |axis| S::f32s::splat(simd, last[axis] as f32),
            ),
            last_corner: unrolled(
                #[inline(always)]
                |axis| S::i32s::splat(simd, last[axis].saturating_sub(1) as i32),
            ),
            fades,
        }
    }

    /// `positions` holds x and y for each half of the samples.
    #[inline(always)]
    pub fn locate(&self, positions: [[S::f32s; 2]; 2], cells: &mut Cells<S>) {
        let mut wanted = positions;
        let mut moved = positions;
        let mut stays = S::mask32s::splat(self.simd, true);
        for axis in 0..2 {
            for half in 0..2 {
                let place = if BILINEAR { positions[half][axis] } else { positions[half][axis] + 0.5 };
                let inside = at_least::<S>(place, self.first[axis]).min(self.last[axis]);
                let corner: S::i32s = inside.to_int();
                cells.corners[axis][half] =
                    if BILINEAR { corner.min(self.last_corner[axis]) } else { corner };
                (wanted[axis][half], moved[axis][half]) = (place, inside);
                stays &= place.simd_eq(inside);
            }
            if BILINEAR {
                cells.fractions[axis] = fixed_point::<S>(unrolled(
                    #[inline(always)]
                    |half| cells.corners[axis][half].to_float::<S::f32s>() - moved[axis][half],
                ));
            }
        }
        cells.exposure = Exposure::None;
        if self.fades && !stays.all_true() {
            cells.fade = fixed_point::<S>(unrolled(
                #[inline(always)]
                |half| {
                    self.share(wanted[0][half] - moved[0][half])
                        * self.share(wanted[1][half] - moved[1][half])
                        - 1.0
                },
            ));
            cells.exposure =
                if cells.fade.simd_eq(i16::MIN).all_true() { Exposure::Full } else { Exposure::Partial };
        }
    }

    /// Along one axis, the image's share in a sample that is this far past its edge.
    #[inline(always)]
    fn share(&self, past: S::f32s) -> S::f32s {
        let (zero, one) = (S::f32s::splat(self.simd, 0.0), S::f32s::splat(self.simd, 1.0));
        if BILINEAR {
            at_least::<S>(one - past.abs(), zero)
        } else {
            (past.simd_ge(zero) & past.simd_lt(one)).select(one, zero)
        }
    }
}
