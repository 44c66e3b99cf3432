//! The slope of each pixel: a number that grows with the length of its gradient, and has the gradient's direction
//! in its two lowest bits.

use crate::kernels::features::gradient::{self, Gradients, Sobel};
use crate::kernels::prelude::*;
use crate::types::Format;

pub const DIRECTION_BITS: u32 = 2;
/// Set if the gradient is nearer to a diagonal than to an axis.
pub const DIAGONAL: i8 = 2;
/// Set if that axis is the vertical one, or that diagonal the one from the bottom left to the top right.
pub const TURNED: i8 = 1;

/// How a slope stands for a length. Each is the narrowest that holds its operator's gradients.
#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    ShortSum,
    Sum,
    Square,
    /// The upper bits of the square as an `f32`.
    RoundedSquare,
}

impl Measure {
    pub fn new(side: u32, norm: vx_norm_type_e) -> Self {
        match (norm, side) {
            (VX_NORM_L1, 3) => Self::ShortSum,
            (VX_NORM_L1, _) => Self::Sum,
            (VX_NORM_L2, 7) => Self::RoundedSquare,
            (VX_NORM_L2, _) => Self::Square,
        }
    }

    pub fn format(self) -> Format {
        if self == Self::ShortSum { S16 } else { S32 }
    }

    /// The greatest slope of a gradient of this length.
    pub fn limit(self, length: i16) -> i32 {
        let length = i64::from(length.max(0));
        let slope = match self {
            Self::ShortSum | Self::Sum => length << DIRECTION_BITS,
            Self::Square => (length * length) << DIRECTION_BITS,
            Self::RoundedSquare => ((length * length) as f32).to_bits().into(),
        };
        let most = if self == Self::ShortSum { i16::MAX.into() } else { i32::MAX.into() };
        (slope | i64::from(DIAGONAL | TURNED)).min(most) as i32
    }
}

/// The directions part at 22.5 degrees from each axis. `times_tangent` multiplies by the tangent of that angle, to
/// within little more than a half.
#[inline(always)]
fn direction<S: Simd, V: SimdInt<S, Element: From<i8>>>(
    simd: S,
    [dx, dy]: [V; 2],
    times_tangent: impl Fn(V) -> V,
) -> V {
    let (x, y, sign) = (dx.abs(), dy.abs(), 8 * size_of::<V::Element>() as u32 - 1);
    let (long, short) = (x.max(y), x.min(y));
    // This changes sign exactly at the angle. It overflows unless the estimate is `short`, and only then matters.
    let excess = short * (short + long + long) - long * long;
    let is_axial = (short + (excess >> sign)).simd_lt(times_tangent(long));
    let class = is_axial.select(V::splat(simd, 0.into()), V::splat(simd, DIAGONAL.into()));
    class - (is_axial.select(x - y, dx ^ dy) >> sign)
}

const TANGENT: f32 = std::f32::consts::SQRT_2 - 1.0;

#[inline(always)]
fn narrow_direction<S: Simd>(simd: S, gradient: [S::i16s; 2]) -> S::i16s {
    let tangent = S::i16s::splat(simd, (TANGENT * 32768.0 + 0.5) as i16);
    direction(
        simd,
        gradient,
        #[inline(always)]
        |long| mul_round(simd, long, tangent),
    )
}

/// The slopes of a vector of 16-bit gradients, in 32 bits.
#[inline(always)]
fn widened<S: Simd>(simd: S, [dx, dy]: [S::i16s; 2], is_sum: bool) -> [S::i32s; 2] {
    let (low, high) = narrow_direction(simd, [dx, dy]).widen();
    let lengths = if is_sum {
        (dx.abs() + dy.abs()).widen()
    } else {
        let (first, second) = dx.interleave(dy);
        (first.pairwise_dot_product(first), second.pairwise_dot_product(second))
    };
    [lengths.0 << DIRECTION_BITS | low, lengths.1 << DIRECTION_BITS | high]
}

#[inline(always)]
fn wide<S: Simd>(simd: S, [dx, dy]: [S::i32s; 2], is_sum: bool) -> S::i32s {
    let length = if is_sum {
        (dx.abs() + dy.abs()) << DIRECTION_BITS
    } else {
        let (x, y): (S::f32s, S::f32s) = (dx.to_float(), dy.to_float());
        (x * x + y * y).bitcast::<S::i32s>() & !i32::from(DIAGONAL | TURNED)
    };
    length
        | direction(
            simd,
            [dx, dy],
            #[inline(always)]
            |long| (long.to_float::<S::f32s>() * TANGENT + 0.5).to_int(),
        )
}

/// Reads an `N`×`N` window of bytes.
#[derive(Clone)]
pub struct Slopes<const N: usize> {
    measure: Measure,
    sobel: Sobel<N>,
}

impl<const N: usize> Slopes<N> {
    pub fn new(measure: Measure) -> Self {
        Self { measure, sobel: Sobel::default() }
    }

    #[inline(always)]
    fn long_row<S: Simd>(simd: S, gradients: Gradients<N>, is_sum: bool, out: &mut [i32]) {
        for x in blocks(out.len(), S::i16s::LEN) {
            let [low, high] = if N < 7 {
                widened(simd, gradients.narrow(simd, x), is_sum)
            } else {
                let [low, high] = gradients.wide(simd, x);
                [wide(simd, low, is_sum), wide(simd, high, is_sum)]
            };
            let out = &mut out[x..x + S::i16s::LEN];
            store(out, 0, low);
            store(out, S::i32s::LEN, high);
        }
    }
}

impl<const N: usize> RowStage for Slopes<N> {
    fn cost(&self) -> u32 {
        10 * N as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let source = tile.source::<u8>(0);
        if N == 3 && self.measure == Measure::ShortSum {
            let mut sink = tile.sink::<i16>(0);
            for y in tile.rows() {
                let out = sink.row(y);
                let gradients = self.sobel.row(simd, source, y, out.len());
                for x in blocks(out.len(), S::i16s::LEN) {
                    let [dx, dy] = gradients.narrow(simd, x);
                    store(out, x, (dx.abs() + dy.abs()) << DIRECTION_BITS | narrow_direction(simd, [dx, dy]));
                }
            }
        } else {
            let mut sink = tile.sink::<i32>(0);
            for y in tile.rows() {
                let out = sink.row(y);
                Self::long_row(
                    simd,
                    self.sobel.row(simd, source, y, out.len()),
                    self.measure == Measure::Sum,
                    out,
                );
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let length = match self.measure {
            Measure::ShortSum => {
                gradient::shader(gpu, N, &["slope"], &paired_code()).in_pairs();
                return;
            }
            Measure::Sum => format!("(iabs(gx) + iabs(gy)) << {DIRECTION_BITS}"),
            Measure::Square => format!("(gx * gx + gy * gy) << {DIRECTION_BITS}"),
            Measure::RoundedSquare => {
                format!("as_int((float)gx * (float)gx + (float)gy * (float)gy) & ~{}", DIAGONAL | TURNED)
            }
        };
        let (wide, sign) = if N < 7 { ("int", 31) } else { ("int64", 63) };
        // Squaring the gradient as a complex number doubles its angle, so the directions part at the diagonals.
        let code = format!(
            "const {wide} difference = ({wide})gx * gx - ({wide})gy * gy, product = ({wide})gx * gy;
            const {wide} rising = difference + 2 * product, falling = difference - 2 * product;
            const uint turned = (u{wide})rising >> {sign}, diagonal = (u{wide})(rising ^ falling) >> {sign};
            slope = ({length}) + {DIAGONAL} * diagonal + {TURNED} * turned;"
        );
        gradient::shader(gpu, N, &["slope"], &code);
    }
}

/// For two gradients of the 3×3 operator in a word. A bias keeps a negative half from borrowing from the other, and
/// each comparison ends in the top bit of a half.
///
/// For such short gradients, 985 / 2378 is as good as the tangent. `2378 * shorter - 985 * longer` is
/// `82 * coarse - longer`, which keeps its sign and fits in a half once `coarse` is clamped.
fn paired_code() -> String {
    format!(
        "const uint bias = BOTH(0x8000), right = bias + gx, below = bias + gy;
        const uint across = pair_max(right, bias - gx), down = pair_max(below, bias - gy);
        const uint longer = pair_max(across, down) - bias, shorter = pair_min(across, down) - bias;
        const uint coarse = pair_min(pair_max(bias + 29 * shorter - 12 * longer, bias), bias + BOTH(13)) - bias;
        const uint diagonal = BOTH(0x7fff) + 82 * coarse - longer;
        const uint turned = (diagonal & (right ^ below)) | (~diagonal & (BOTH(0x7fff) + down - across));
        slope = ((longer + shorter) << {DIRECTION_BITS}) + {DIAGONAL} * (diagonal >> 15 & BOTH(1))
            + {TURNED} * (turned >> 15 & BOTH(1));"
    )
}
