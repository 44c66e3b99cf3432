//! Sorting networks over vectors of bytes. The compiler drops each comparison whose result is not used.

use crate::kernels::prelude::*;

#[inline(always)]
fn sort2<S: Simd>(a: S::u8s, b: S::u8s) -> [S::u8s; 2] {
    [a.min(b), a.max(b)]
}

/// The first value comes in last, so that two windows that differ only in it share the rest of the work.
#[inline(always)]
pub fn sort3<S: Simd>([first, a, b]: [S::u8s; 3]) -> [S::u8s; 3] {
    let [a, b] = sort2::<S>(a, b);
    [a.min(first), first.min(b).max(a), b.max(first)]
}

/// As [`sort3`].
#[inline(always)]
pub fn sort5<S: Simd>([first, a, b, c, d]: [S::u8s; 5]) -> [S::u8s; 5] {
    // The pairs are the same for a window and its mirror image.
    let ([a, d], [b, c]) = (sort2::<S>(a, d), sort2::<S>(b, c));
    let ([a, b], [c, d]) = (sort2::<S>(a, b), sort2::<S>(c, d));
    let [b, c] = sort2::<S>(b, c);
    [a.min(first), first.min(b).max(a), first.min(c).max(b), first.min(d).max(c), d.max(first)]
}

/// The median of three sorted triples. Once the columns are sorted too, it is the median of the rising diagonal.
#[inline(always)]
pub fn median_of_9<S: Simd>([a, b, c]: [[S::u8s; 3]; 3]) -> S::u8s {
    let column: [_; 3] = unrolled(
        #[inline(always)]
        |i| sort3::<S>([a[i], b[i], c[i]]),
    );
    sort3::<S>([column[0][2], column[1][1], column[2][0]])[1]
}

/// The median of five sorted rows of five. Once the columns are sorted too, only the three rising diagonals in the
/// middle can hold it, and of those only the greatest of the first, the median of the second and the least of the
/// third.
#[inline(always)]
pub fn median_of_25<S: Simd>([a, b, c, d, e]: [[S::u8s; 5]; 5]) -> S::u8s {
    let m: [_; 5] = unrolled(
        #[inline(always)]
        |i| sort5::<S>([a[i], b[i], c[i], d[i], e[i]]),
    );
    let below = m[0][3].max(m[1][2]).max(m[2][1].max(m[3][0]));
    let middle = sort5::<S>([m[0][4], m[1][3], m[2][2], m[3][1], m[4][0]])[2];
    let above = m[1][4].min(m[2][3]).min(m[3][2].min(m[4][1]));
    sort3::<S>([middle, below, above])[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that is right for all inputs of two values is right for all inputs.
    #[test]
    fn the_median_of_25_is_right_for_all_inputs_of_two_values() {
        vectorized!(Level::new(), |simd| check(simd));

        #[inline(always)]
        fn check<S: Simd>(simd: S) {
            let row = |bits: u32| sort5::<S>(unrolled(|i| S::u8s::splat(simd, (bits >> i & 1) as u8)));
            for bits in 0..32u32 {
                assert!((0..5).all(|i| row(bits)[i][0] == u8::from(i + bits.count_ones() as usize >= 5)));
            }
            for case in 0..6u32.pow(5) {
                let ones: [_; 5] = unrolled(|i| case / 6u32.pow(i as u32) % 6);
                let median = median_of_25::<S>(unrolled(|i| row((1 << ones[i]) - 1)))[0];
                assert_eq!(median, u8::from(ones.iter().sum::<u32>() >= 13));
            }
        }
    }
}
