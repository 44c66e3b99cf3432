//! Scaled products, exactly as if they were computed in double precision.

use super::line::*;
use crate::kernels::prelude::*;
use crate::types::ensure;

pub static MULTIPLY: Kernel = Kernel {
    name: "org.khronos.openvx.multiply",
    id: VX_KERNEL_MULTIPLY as vx_enum,
    params: &[
        Param::input("in1", VX_TYPE_IMAGE),
        Param::input("in2", VX_TYPE_IMAGE),
        Param::input("scale", VX_TYPE_SCALAR),
        Param::input("overflow_policy", VX_TYPE_ENUM),
        Param::input("rounding_policy", VX_TYPE_ENUM),
        Param::output("out", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let images @ [a, b, output] = mixed_images(node, 5)?;
    let scale = node.scalar(2, VX_TYPE_FLOAT32)?;
    let multiply = Multiply::new(Depths::of(images, saturates(node, 3)?), rounds(node, 4)?, 1.0);
    node.rows(Pixelwise(multiply), &[a.point(), b.point(), scale.whole()], &[output.value]);
    Ok(())
}

/// Whether the rounding policy at this index is to the nearest.
pub fn rounds(node: &mut Node, index: usize) -> Result<bool> {
    Ok(node.choice(index, vx_round_policy_e::ALL)? == VX_ROUND_POLICY_TO_NEAREST_EVEN)
}

/// The cheapest exact way to apply a scale.
#[derive(Clone, Copy)]
enum Scaling {
    /// Of unsigned bytes: `(product + bias) * factor >> 16 >> shift`.
    BytesBy255 {
        bias: u16,
        factor: u16,
        shift: u32,
    },
    /// Of unsigned bytes, rounding down.
    BytesShift(u32),
    Shift(u32),
    Any(f64),
}

#[derive(Clone, Copy)]
pub struct Multiply {
    depths: Depths,
    to_nearest: bool,
    /// A further scale, from the operands' fixed points.
    unit: f64,
    scaling: Scaling,
}

impl Multiply {
    pub fn new(depths: Depths, to_nearest: bool, unit: f64) -> Self {
        Self { depths, to_nearest, unit, scaling: Scaling::Shift(0) }
    }

    fn scaling(&self, scale: f64) -> Scaling {
        let bytes = self.depths.are_all(Depth::Unsigned8);
        match (0..=30).find(|&shift| scale * f64::from(1 << shift) == 1.0) {
            Some(shift @ ..16) if bytes && (shift == 0 || !self.to_nearest) => Scaling::BytesShift(shift),
            Some(shift) => Scaling::Shift(shift),
            // This float is above 1/255 by too little to move any product of bytes past a rounding boundary.
            None if bytes && scale == f64::from(1.0_f32 / 255.0) => match self.to_nearest {
                true => Scaling::BytesBy255 { bias: 128, factor: 257, shift: 0 },
                false => Scaling::BytesBy255 { bias: 0, factor: 0x8081, shift: 7 },
            },
            None => Scaling::Any(scale),
        }
    }

    #[inline(always)]
    fn bytes<S: Simd>(&self, simd: S, lines: Lines, scale: impl Fn(S::u16s) -> S::u16s) {
        let top = if self.depths.saturate { 255 } else { u16::MAX };
        lines.zip(
            simd,
            #[inline(always)]
            |a, b| {
                let (a, b) = (even_odd::<S>(a), even_odd::<S>(b));
                interleave::<S>([scale(a[0] * b[0]).min(top) & 0xff, scale(a[1] * b[1]).min(top)])
            },
        );
    }

    #[inline(always)]
    fn words<S: Simd>(&self, simd: S, lines: Lines, scale: impl Fn(S::i32s) -> S::i32s) {
        let saturate = self.depths.saturate;
        lines.widened(self.depths).zip(
            simd,
            #[inline(always)]
            |a, b| {
                let even: S::i16s = (a.bitcast::<S::u32s>() & 0xffff).bitcast();
                let products = [even.pairwise_dot_product(b), (a ^ even).pairwise_dot_product(b)];
                let scaled = [scale(products[0]), scale(products[1])];
                if saturate { interleave_words_clamped(simd, scaled) } else { interleave_words::<S>(scaled) }
            },
        );
    }

    /// Scales in double precision. Integers get in and out as the low bits of a mantissa, which needs no shuffle.
    #[inline(always)]
    fn scale_exactly<S: Simd>(&self, products: S::i32s, scale: f64) -> S::i32s {
        /// Doubles from here on are one apart.
        const WHOLE: f64 = (1_u64 << 52) as f64;
        let biased: S::u64s = (products ^ i32::MIN).bitcast();
        let halves = [biased & 0xffff_ffff, biased >> 32];
        let [even, odd] = unrolled(
            #[inline(always)]
            |i| {
                let product = S::f64s::from_bits(halves[i] | WHOLE.to_bits()) - (WHOLE - f64::from(i32::MIN));
                let mut scaled = product * scale;
                if !self.to_nearest {
                    scaled = scaled.trunc();
                }
                if self.depths.saturate {
                    scaled = scaled.max(-32768.0).min(32767.0);
                }
                (scaled + 1.5 * WHOLE).to_bits()
            },
        );
        (even & 0xffff_ffff | odd << 32).bitcast()
    }

    /// A scale as `whole`, `fraction` and `shift` for [`BYTES_DOWN`] or [`BYTES_TO_NEAREST`].
    fn split(&self, scale: f64) -> [u32; 3] {
        let scale = if self.depths.saturate { scale.min(32768.0) } else { scale % 65536.0 };
        // An even whole part leaves it to the fraction which way a tie goes.
        let fraction = scale % if self.to_nearest { 2.0 } else { 1.0 };
        let whole = (scale - fraction) as u32;
        if self.to_nearest {
            return [whole, (fraction as f32).to_bits(), 0];
        }
        // This keeps all 24 bits of any fraction that can bring a product up to 1.
        let shift = if fraction < 1.0 / 256.0 { 8 } else { 0 };
        [whole, (fraction * (1_u64 << (32 + shift)) as f64) as u32, shift]
    }

    /// `multiplier` and `bias` for [`TOP_BYTE`], or zeros if the scale needs more than that.
    fn top_byte(&self, scale: f64) -> [u32; 2] {
        match self.scaling(scale) {
            Scaling::BytesBy255 { bias, factor, shift } => [u32::from(factor) << (8 - shift), bias.into()],
            Scaling::BytesShift(shift @ 8..) => [1 << (24 - shift), 0],
            _ => [0, 0],
        }
    }

    fn scale(&self, inputs: Inputs) -> Result<f64> {
        let scale: f32 = inputs.value(2);
        ensure!(
            (0.0..=f32::MAX).contains(&scale),
            VX_ERROR_INVALID_VALUE,
            "parameter 2 (scale) is {scale}; it must be finite and not negative"
        );
        Ok(f64::from(scale) * self.unit)
    }
}

impl Arithmetic for Multiply {
    fn cost(&self) -> u32 {
        if self.depths.are_all(Depth::Unsigned8) { 8 } else { 20 }
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.scaling = self.scaling(self.scale(inputs)?);
        Ok(())
    }

    fn compute<S: Simd>(&self, simd: S, lines: Lines) {
        let multiply = *self;
        simd.vectorize(
            #[inline(always)]
            || match multiply.scaling {
                Scaling::BytesShift(shift) => multiply.bytes(
                    simd,
                    lines,
                    #[inline(always)]
                    |product| product >> shift,
                ),
                Scaling::BytesBy255 { bias, factor, shift } => multiply.bytes(
                    simd,
                    lines,
                    #[inline(always)]
                    |product| mul_high(simd, product + bias, factor) >> shift,
                ),
                // A shift rounds down, so a product first gets just under half a unit, and an odd quotient one more.
                Scaling::Shift(shift @ 1..) if multiply.to_nearest => multiply.words(
                    simd,
                    lines,
                    #[inline(always)]
                    |product| (product + ((1 << (shift - 1)) - 1) + (product >> shift & 1)) >> shift,
                ),
                Scaling::Shift(shift) => multiply.words(
                    simd,
                    lines,
                    #[inline(always)]
                    |product| product.simd_lt(0).select(product + ((1 << shift) - 1), product) >> shift,
                ),
                Scaling::Any(scale) => multiply.words(
                    simd,
                    lines,
                    #[inline(always)]
                    |product| multiply.scale_exactly::<S>(product, scale),
                ),
            },
        );
    }

    fn expression(&self) -> String {
        let Depths { inputs, output, saturate } = self.depths;
        if inputs == [Depth::Unsigned8; 2] {
            return output.narrowed(saturate, if self.to_nearest { BYTES_TO_NEAREST } else { BYTES_DOWN });
        }
        let flags = [inputs == [Depth::Signed16; 2], self.to_nearest, saturate];
        let [is_long, to_nearest, saturate] = flags.map(u8::from);
        let scaled = format!("scale_product(a * b, factor, shift, {is_long}, {to_nearest}, {saturate})");
        output.narrowed(self.depths.saturate, &scaled)
    }

    fn equip(&self, shader: &mut Shader) {
        let multiply = *self;
        if self.depths.inputs == [Depth::Unsigned8; 2] {
            shader.uniforms("uint whole, fraction; int shift", move |inputs| {
                multiply.scale(inputs).map(|scale| multiply.split(scale))
            });
            if shader.is_fusable() && self.depths.output == Depth::Unsigned8 {
                shader.shortcut("multiplier", TOP_BYTE).uniforms("uint multiplier, bias", move |inputs| {
                    multiply.scale(inputs).map(|scale| multiply.top_byte(scale))
                });
            }
            return;
        }
        shader.function(SCALE_PRODUCT).uniforms("uint factor; int shift", move |inputs| {
            // The scale has the 24 significant bits of a float.
            let bits = multiply.scale(inputs)?.to_bits();
            let (factor, shift) = (bits >> 29 & 0x7f_ffff | 1 << 23, 1023 + 23 - (bits >> 52 & 0x7ff) as i32);
            let (mut factor, mut shift) =
                (factor as u32, shift.clamp(if multiply.depths.saturate { 0 } else { -16 }, 62));
            if shift < 0 {
                (factor, shift) = (factor << -shift, 0);
            }
            Ok([factor, shift as u32])
        });
    }
}

const TOP_BYTE: &str = "dst = (a * b + bias) * multiplier >> 24;";
const BYTES_DOWN: &str = "(int)(a * b * whole + (mul_hi((uint)(a * b), fraction) >> shift))";
/// Floats from 2^23 on are one apart, so integers get in and out as a mantissa, and `fma` rounds the exact product.
const BYTES_TO_NEAREST: &str = "(int)(a * b * whole - 0x4b000000
    + as_int(fma(as_float(a * b + 0x4b000000) - 8388608.0f, as_float(fraction), 8388608.0f)))";

/// `product * factor / 2^shift`, in integers. A long product is first rounded to 53 bits, as a double would be.
const SCALE_PRODUCT: &str = "
FUNCTION uint64 shift_to_nearest(uint64 a, int bits) {
    return bits ? (a + (((uint64)1 << (bits - 1)) - 1) + (a >> bits & 1)) >> bits : a;
}
FUNCTION int scale_product(int product, uint factor, int shift, bool is_long, bool to_nearest, bool saturate) {
    uint64 size = (uint64)(uint)iabs(product) * factor;
    if (is_long && size >> 53 && shift > 0) {
        const int excess = 11 - clz((uint)(size >> 32));
        size = shift_to_nearest(size, excess) << excess;
    }
    size = to_nearest ? shift_to_nearest(size, shift) : size >> shift;
    const int low = saturate && size > 65535 ? 65535 : (int)(size & 65535);
    return product < 0 ? -low : low;
}";
