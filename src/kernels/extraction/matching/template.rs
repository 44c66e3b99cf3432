//! Sums over a template, four of its pixels at a step.
//!
//! A vector of bytes holds the next four pixels of every fourth window, so four shifted vectors serve a block of
//! windows. Each serves several rows of windows too, which meet it with different rows of the template.

use crate::kernels::prelude::*;

/// Empty rows above and below the template, for the rows of windows that a row of the image is not part of.
const PADDING: usize = 3;

/// What a pixel of the image and one of the template add to the sum.
#[derive(Clone, Copy)]
pub enum Term {
    Product,
    Distance,
    Xor,
}

/// Four pixels of a row of the template, or fewer at its end.
#[derive(Clone, Copy, Default)]
struct Quad {
    pixels: u32,
    /// 1 in each byte that is a pixel.
    present: u32,
}

#[derive(Clone, Default)]
pub struct Template {
    /// Column by column, with the padding.
    quads: Vec<Quad>,
    height: usize,
    total: u32,
    energy: u32,
}

impl Template {
    pub fn read(&mut self, image: Source<u8>) {
        (self.height, self.total, self.energy) = (image.height() as usize, 0, 0);
        let pitch = self.height + 2 * PADDING;
        self.quads.clear();
        self.quads.resize(pitch * image.row(0).len().div_ceil(4), Quad::default());
        for y in 0..self.height {
            for (x, pixel) in image.row(y as i32).iter().map(|&pixel| u32::from(pixel)).enumerate() {
                let (quad, shift) = (&mut self.quads[x / 4 * pitch + PADDING + y], x % 4 * 8);
                *quad = Quad { pixels: quad.pixels | pixel << shift, present: quad.present | 1 << shift };
                (self.total, self.energy) = (self.total + pixel, self.energy + pixel * pixel);
            }
        }
    }

    pub fn energy(&self) -> u32 {
        self.energy
    }

    /// Fills `ROWS` rows of `sums`, which are whole blocks long. The first `count` are for the windows from row `top`
    /// on. The source's rows start one pixel left of the image.
    #[inline(always)]
    pub fn sum<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        term: Term,
        source: Source<u8>,
        top: i32,
        count: usize,
        sums: &mut [u32],
    ) {
        let rows = top..top + (self.height + count - 1) as i32;
        match term {
            // AVX-512 multiplies bytes if one is signed, so the image is less by 128 and the sum starts with the rest.
            Term::Product if S::u8s::LEN == 64 => self.accumulate::<S, ROWS>(
                simd,
                source,
                rows,
                128 * self.total,
                sums,
                #[inline(always)]
                |sum, [image, _], own, _| add_quad_products(simd, sum, own, (image ^ 0x80).cast_signed()),
            ),
            // Otherwise in words. The odd pixels are the even ones of the next shift, which needs them anyway.
            Term::Product => self.accumulate::<S, ROWS>(
                simd,
                source,
                rows,
                0,
                sums,
                #[inline(always)]
                |sum, [image, next], own, _| {
                    let (image, own) =
                        ([even_odd::<S>(image)[0], even_odd::<S>(next)[0]], even_odd::<S>(own));
                    sum + image[0].cast_signed().pairwise_dot_product(own[0].cast_signed())
                        + image[1].cast_signed().pairwise_dot_product(own[1].cast_signed())
                },
            ),
            Term::Distance => self.accumulate::<S, ROWS>(
                simd,
                source,
                rows,
                0,
                sums,
                #[inline(always)]
                |sum, [image, _], own, present| {
                    add_quad_products(simd, sum, image.max(own) - image.min(own), present)
                },
            ),
            Term::Xor => self.accumulate::<S, ROWS>(
                simd,
                source,
                rows,
                0,
                sums,
                #[inline(always)]
                |sum, [image, _], own, present| add_quad_products(simd, sum, image ^ own, present),
            ),
        }
    }

    /// `add` gets sums, the image at their shift and at the next, the template, and which of its pixels are present.
    #[inline(always)]
    fn accumulate<S: Simd, const ROWS: usize>(
        &self,
        simd: S,
        source: Source<u8>,
        rows: std::ops::Range<i32>,
        initial: u32,
        out: &mut [u32],
        add: impl Fn(S::i32s, [S::u8s; 2], S::u8s, S::i8s) -> S::i32s,
    ) {
        let (pitch, column_len) = (out.len() / ROWS, self.height + 2 * PADDING);
        for x in (0..pitch).step_by(S::u8s::LEN) {
            let mut sums = [[S::i32s::splat(simd, initial as i32); 4]; ROWS];
            for (dy, y) in rows.clone().enumerate() {
                let (mut pixels, mut quads) =
                    (&source.row(y)[1 + x..], &self.quads[PADDING + 1 - ROWS + dy..]);
                while let Some(column) = quads.first_chunk::<ROWS>() {
                    let image = neighbours::<S, u8, 5>(simd, pixels, 0);
                    sums = unrolled(
                        #[inline(always)]
                        |row| {
                            let Quad { pixels, present } = column[ROWS - 1 - row];
                            let (own, present) = (
                                S::u32s::splat(simd, pixels).bitcast(),
                                S::u32s::splat(simd, present).bitcast(),
                            );
                            unrolled(
                                #[inline(always)]
                                |shift| add(sums[row][shift], [image[shift], image[shift + 1]], own, present),
                            )
                        },
                    );
                    (pixels, quads) = (&pixels[4..], quads.get(column_len..).unwrap_or_default());
                }
            }
            for (row, [a, b, c, d]) in sums.into_iter().enumerate() {
                let ((even_low, even_high), (odd_low, odd_high)) = (a.interleave(c), b.interleave(d));
                let ((a, b), (c, d)) = (even_low.interleave(odd_low), even_high.interleave(odd_high));
                i32::store::<S>(bytemuck::cast_slice_mut(out), row * pitch + x, [a, b, c, d]);
            }
        }
    }
}
