//! From positions in an image to the pixels that a warp reads.
//!
//! A position outside is moved to the nearest edge, which is all that a replicated border needs. For a constant
//! one, the sample is then faded to the constant by how far it was moved. NaN lies far to the left and above.

use crate::kernels::prelude::*;
use crate::types::Rect;

/// For each half of a vector of 16-bit samples, x and y.
pub type Positions<S> = [[<S as Simd>::f32s; 2]; 2];

/// What a vector of 16-bit samples is made of. Fractions have 15 bits and are negated, so that one fits.
#[derive(Clone, Copy)]
pub struct Cells<S: Simd> {
    /// The columns and the rows of the nearest pixels, or of the first of 2×2. All of those pixels are in the image,
    /// unless it is one pixel wide or high.
    pub corners: [[S::i32s; 2]; 2],
    /// How far the samples are from the corners, in x and in y.
    pub fractions: [S::i16s; 2],
    /// The constant's share.
    pub fade: S::i16s,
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
                |axis| S::i32s::splat(simd, last[axis].saturating_sub(BILINEAR.into()) as i32),
            ),
            fades,
        }
    }

    #[inline(always)]
    pub fn locate(&self, positions: Positions<S>) -> Cells<S> {
        // By axis, and then by half.
        let wanted: [[S::f32s; 2]; 2] = unrolled(
            #[inline(always)]
            |axis| {
                unrolled(
                    #[inline(always)]
                    |half| if BILINEAR { positions[half][axis] } else { positions[half][axis] + 0.5 },
                )
            },
        );
        let moved: [[S::f32s; 2]; 2] = unrolled(
            #[inline(always)]
            |axis| {
                unrolled(
                    #[inline(always)]
                    |half| at_least::<S>(wanted[axis][half], self.first[axis]).min(self.last[axis]),
                )
            },
        );
        let mut fade = S::i16s::splat(self.simd, 0);
        if self.fades {
            fade = fixed_point::<S>(unrolled(
                #[inline(always)]
                |half| {
                    self.share(wanted[0][half] - moved[0][half])
                        * self.share(wanted[1][half] - moved[1][half])
                        - 1.0
                },
            ));
        }
        let corners: [[S::i32s; 2]; 2] = unrolled(
            #[inline(always)]
            |axis| {
                unrolled(
                    #[inline(always)]
                    |half| moved[axis][half].to_int::<S::i32s>().min(self.last_corner[axis]),
                )
            },
        );
        let fractions = unrolled(
            #[inline(always)]
            |axis| {
                fixed_point::<S>(unrolled(
                    #[inline(always)]
                    |half| corners[axis][half].to_float::<S::f32s>() - moved[axis][half],
                ))
            },
        );
        Cells { corners, fractions, fade }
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
