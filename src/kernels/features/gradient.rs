//! The Sobel operators of side 3, 5 and 7, as a pass down the columns and then one along the row.

use crate::kernels::prelude::*;

/// The weights for each side, by distance from the centre.
const SMOOTHING: [[i16; 4]; 3] = [[2, 1, 0, 0], [6, 4, 1, 0], [20, 15, 6, 1]];
const DERIVATIVE: [[i16; 4]; 3] = [[0, 1, 0, 0], [0, 2, 1, 0], [0, 5, 4, 1]];

#[inline(always)]
fn smooth<S: Simd, V: SimdInt<S, Element: From<i16>>, const N: usize>(taps: [V; N]) -> V {
    let (centre, weights) = (N / 2, SMOOTHING[N / 2 - 1]);
    let mut sum = taps[centre] * V::Element::from(weights[0]);
    for distance in 1..=centre {
        sum += (taps[centre + distance] + taps[centre - distance]) * V::Element::from(weights[distance]);
    }
    sum
}

#[inline(always)]
fn derive<S: Simd, V: SimdInt<S, Element: From<i16>>, const N: usize>(taps: [V; N]) -> V {
    let (centre, weights) = (N / 2, DERIVATIVE[N / 2 - 1]);
    let mut sum = (taps[centre + 1] - taps[centre - 1]) * V::Element::from(weights[1]);
    for distance in 2..=centre {
        sum += (taps[centre + distance] - taps[centre - distance]) * V::Element::from(weights[distance]);
    }
    sum
}

#[derive(Clone, Default)]
pub struct Sobel<const N: usize> {
    smoothed: Scratch<i16>,
    derived: Scratch<i16>,
}

impl<const N: usize> Sobel<N> {
    /// The first `len` gradients of a row. The source has a footprint of `N`×`N`.
    #[inline(always)]
    pub fn row<S: Simd>(&mut self, simd: S, source: Source<u8>, y: i32, len: usize) -> Gradients<'_, N> {
        let padded = (len + N - 1).next_multiple_of(S::u8s::LEN);
        let (smoothed, derived) =
            (&mut self.smoothed.room(padded)[..padded], &mut self.derived.room(padded)[..padded]);
        let rows: [_; N] = unrolled(|i| &source.row(y + i as i32 - N as i32 / 2)[..padded]);
        for x in (0..padded).step_by(S::u8s::LEN) {
            let pixels: [[S::u16s; 2]; N] = unrolled(
                #[inline(always)]
                |i| u8::load(simd, rows[i], x).widen().into(),
            );
            let halves: [[S::i16s; N]; 2] = unrolled(
                #[inline(always)]
                |half| {
                    unrolled(
                        #[inline(always)]
                        |i| pixels[i][half].cast_signed(),
                    )
                },
            );
            i16::store::<S>(smoothed, x, [smooth(halves[0]), smooth(halves[1])]);
            i16::store::<S>(derived, x, [derive(halves[0]), derive(halves[1])]);
        }
        Gradients { smoothed: &smoothed[..len + N - 1], derived: &derived[..len + N - 1] }
    }
}

/// A row whose columns have been summed.
#[derive(Clone, Copy)]
pub struct Gradients<'a, const N: usize> {
    smoothed: &'a [i16],
    derived: &'a [i16],
}

impl<const N: usize> Gradients<'_, N> {
    #[inline(always)]
    fn taps<S: Simd>(simd: S, columns: &[i16], x: usize) -> [S::i16s; N] {
        let columns = &columns[x..x + S::i16s::LEN + N - 1];
        unrolled(
            #[inline(always)]
            |i| load(simd, columns, i),
        )
    }

    /// The gradients in x and in y of a vector of pixels. They fit unless `N` is 7.
    #[inline(always)]
    pub fn narrow<S: Simd>(self, simd: S, x: usize) -> [S::i16s; 2] {
        [derive(Self::taps(simd, self.smoothed, x)), smooth(Self::taps(simd, self.derived, x))]
    }

    /// As [`Gradients::narrow`] for any `N`, for the first and the second half of the pixels.
    #[inline(always)]
    pub fn wide<S: Simd>(self, simd: S, x: usize) -> [[S::i32s; 2]; 2] {
        if N < 7 {
            let [dx, dy] = self.narrow(simd, x);
            let (dx, dy) = (dx.widen(), dy.widen());
            return [[dx.0, dy.0], [dx.1, dy.1]];
        }
        let taps = [Self::taps(simd, self.smoothed, x), Self::taps(simd, self.derived, x)];
        unrolled(
            #[inline(always)]
            |half| {
                let [smoothed, derived]: [[S::i32s; N]; 2] = unrolled(
                    #[inline(always)]
                    |axis| {
                        unrolled(
                            #[inline(always)]
                            |i| <[S::i32s; 2]>::from(taps[axis][i].widen())[half],
                        )
                    },
                );
                [derive(smoothed), smooth(derived)]
            },
        )
    }
}

/// A shader over the pixels of the stage's first input, whose `code` sees their gradients `gx` and `gy`.
pub fn shader<'a>(
    gpu: &'a mut Lowering,
    side: usize,
    outputs: &[&'static str],
    code: &str,
) -> &'a mut Shader {
    let radius = side / 2;
    let weighted = |weights: &[[i16; 4]; 3], sign: char, tap: &str| {
        let (weights, tap) = (weights[radius - 1], |offset: isize| tap.replace('@', &offset.to_string()));
        let pair = |distance: usize| {
            format!(
                " + {} * ({} {sign} {})",
                weights[distance],
                tap(distance as isize),
                tap(-(distance as isize))
            )
        };
        format!("{} * {}{}", weights[0], tap(0), (1..=radius).map(pair).collect::<String>())
    };
    let (smooth, derive) = (|tap| weighted(&SMOOTHING, '+', tap), |tap| weighted(&DERIVATIVE, '-', tap));
    let code = format!("const int gx = {}, gy = {};\n{code}", derive("smoothed(@)"), smooth("derived(@)"));
    let column = format!("smoothed = {};\nderived = {};", smooth("src(0, @)"), derive("src(0, @)"));
    gpu.map(&["src"], outputs, code).per_column(&["smoothed", "derived"], column)
}
