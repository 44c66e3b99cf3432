//! The coefficients between R'G'B' and Y'CbCr, and their use in 16-bit fixed point.
//!
//! Results are rounded to nearest, from sums that are within 0.05 of the exact ones.

use crate::kernels::prelude::*;

/// How a channel's byte stands for a real number: `byte = zero + span * real`.
#[derive(Clone, Copy)]
pub struct Levels {
    pub zero: f32,
    pub span: f32,
}

impl Levels {
    /// Of red, green, blue and luma.
    pub fn of(image: &ImageDesc) -> Self {
        match image.range {
            VX_CHANNEL_RANGE_FULL => Self { zero: 0.0, span: 256.0 },
            VX_CHANNEL_RANGE_RESTRICTED => Self { zero: 16.0, span: 219.0 },
        }
    }

    fn of_yuv(image: &ImageDesc) -> [Self; 3] {
        let span = if image.range == VX_CHANNEL_RANGE_FULL { 256.0 } else { 224.0 };
        [Self::of(image), Self { zero: 128.0, span }, Self { zero: 128.0, span }]
    }
}

/// The shares of red, green and blue in luma.
fn luma_shares(image: &ImageDesc) -> [f32; 3] {
    let (red, blue) = match image.space {
        VX_COLOR_SPACE_BT601_525 | VX_COLOR_SPACE_BT601_625 => (0.299, 0.114),
        VX_COLOR_SPACE_BT2020 => (0.2627, 0.0593),
        VX_COLOR_SPACE_BT709 | VX_COLOR_SPACE_NONE => (0.2126, 0.0722),
    };
    [red, 1.0 - red - blue, blue]
}

/// Y, U and V from R, G and B.
pub fn encoding(rgb: &ImageDesc, yuv: &ImageDesc) -> [Mix; 3] {
    let [r, g, b] = luma_shares(yuv);
    let blue_difference = [-r, -g, 1.0 - b].map(|share| share / (2.0 * (1.0 - b)));
    let red_difference = [1.0 - r, -g, -b].map(|share| share / (2.0 * (1.0 - r)));
    let rows = [[r, g, b], blue_difference, red_difference];
    std::array::from_fn(|i| Mix::new(rows[i], [Levels::of(rgb); 3], Levels::of_yuv(yuv)[i]))
}

/// R, G and B from Y, U and V. All three weigh Y alike.
pub fn decoding(yuv: &ImageDesc, rgb: &ImageDesc) -> [Mix; 3] {
    let [r, g, b] = luma_shares(yuv);
    let (to_red, to_blue) = (2.0 * (1.0 - r), 2.0 * (1.0 - b));
    [[1.0, 0.0, to_red], [1.0, -to_blue * b / g, -to_red * r / g], [1.0, to_blue, 0.0]]
        .map(|row| Mix::new(row, Levels::of_yuv(yuv), Levels::of(rgb)))
}

/// Fractional bits of a weighted sum: those of a [`centred`] byte and of a weight, less the 15 of [`mul_round`].
pub const FRACTION: u32 = 6;

/// One channel as a weighted sum of three others.
#[derive(Clone, Copy)]
pub struct Mix {
    /// With 13 fractional bits.
    weights: [i16; 3],
    /// The result when all three bytes are 128, and a half for rounding.
    pub offset: i16,
}

impl Mix {
    fn new(real: [f32; 3], from: [Levels; 3], to: Levels) -> Self {
        let weights: [f32; 3] = std::array::from_fn(|i| real[i] * to.span / from[i].span);
        let offset = (0..3).fold(to.zero + 0.5, |sum, i| sum + weights[i] * (128.0 - from[i].zero));
        let fixed = |value: f32, bits: u32| (value * (1 << bits) as f32).round() as i16;
        Self { weights: weights.map(|weight| fixed(weight, 13)), offset: fixed(offset, FRACTION) }
    }

    /// What one [`centred`] channel adds to the sum.
    #[inline(always)]
    pub fn term<S: Simd>(&self, simd: S, channel: usize, centred: S::i16s) -> S::i16s {
        mul_round(simd, centred, S::i16s::splat(simd, self.weights[channel]))
    }

    /// The result for three [`centred`] channels, not yet clamped. The sum must stay below 512.
    #[inline(always)]
    pub fn apply<S: Simd>(&self, simd: S, [a, b, c]: [S::i16s; 3]) -> S::i16s {
        ((self.term(simd, 0, a) + self.offset) + (self.term(simd, 1, b) + self.term(simd, 2, c))) >> FRACTION
    }

    /// [`Mix::apply`] as a shader's expression, clamped. The channels have `fraction` fractional bits.
    pub fn expression(&self, channels: [&str; 3], fraction: u32) -> String {
        let (shift, mut sum) = (7 + fraction, self.offset.to_string());
        for (channel, weight) in
            channels.iter().zip(self.weights.map(i32::from)).filter(|&(_, weight)| weight != 0)
        {
            sum += &format!(
                " + (({channel} * {weight} + {}) >> {shift})",
                (1 << (shift - 1)) - (weight << shift)
            );
        }
        format!("saturate_u8(({sum}) >> {FRACTION})")
    }
}

/// The even and the odd bytes, less 128 and with 8 fractional bits.
#[inline(always)]
pub fn centred<S: Simd>(bytes: S::u8s) -> [S::i16s; 2] {
    let pairs: S::i16s = (bytes ^ 0x80).bitcast();
    [pairs << 8, pairs & !0xff]
}
