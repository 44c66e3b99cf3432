//! The pixels that are steeper than their two neighbours along the gradient.
//!
//! Of two equal neighbours on an axis, the left or the upper one is kept. On a diagonal, neither is.

use bytemuck::Pod;
use fearless_simd::SimdIntElement;

use super::slopes::{DIAGONAL, DIRECTION_BITS, Measure, TURNED};
use crate::kernels::features::sparse::{any_above, windows, word_of};
use crate::kernels::prelude::*;
use crate::types::Format;

/// Reads a 3×3 window of slopes and the thresholds. Writes two U1 planes: the ridges above each threshold.
#[derive(Clone)]
pub struct Ridges {
    measure: Measure,
    threshold_format: Format,
    limits: [i32; 2],
}

impl Ridges {
    pub fn new(measure: Measure, threshold_format: Format) -> Self {
        Self { measure, threshold_format, limits: [0; 2] }
    }
}

#[inline(always)]
fn is_ridge<S: Simd, V: SimdInt<S, Element: From<i8>>>(
    simd: S,
    rows: [&[V::Element]; 3],
    x: usize,
) -> V::Mask {
    let [[up_left, up, up_right], [left, slope, right], [down_left, down, down_right]]: [[V; 3]; 3] =
        unrolled(
            #[inline(always)]
            |dy| {
                unrolled(
                    #[inline(always)]
                    |dx| load(simd, rows[dy], x + dx),
                )
            },
        );
    let [diagonal, turned]: [V; 2] = [V::splat(simd, DIAGONAL.into()), V::splat(simd, TURNED.into())];
    let (is_diagonal, is_turned) = ((slope & diagonal).simd_eq(diagonal), (slope & turned).simd_eq(turned));
    let before = is_diagonal.select(is_turned.select(up_right, up_left), is_turned.select(up, left));
    let after = is_diagonal.select(is_turned.select(down_left, down_right), is_turned.select(down, right));
    let after = is_diagonal.select(after, after - (diagonal + diagonal));
    (slope & !(diagonal | turned)).simd_gt(before.max(after))
}

#[inline(always)]
fn find<S: Simd, T: SimdIntElement + Pod + From<i8>>(simd: S, tile: &Tile, [lower, upper]: [T; 2]) {
    let (source, mut weak, mut strong) = (tile.source::<T>(0), tile.sink::<u8>(0), tile.sink::<u8>(1));
    let (lower, upper) = (T::Native::<S>::splat(simd, lower), T::Native::<S>::splat(simd, upper));

    for y in tile.rows() {
        let (weak, strong) = (weak.row(y), strong.row(y));
        let rows: [_; 3] = unrolled(|i| &source.row(y - 1 + i as i32)[..8 * weak.len() + 2]);
        for byte in blocks(weak.len(), 8) {
            let (rows, mut words) = (windows(rows, 8 * byte, 66), [0; 2]);
            if any_above(simd, &rows[1][1..], lower) {
                let ridges = word_of(
                    #[inline(always)]
                    |x| {
                        is_ridge::<S, T::Native<S>>(simd, rows, x)
                            & lower.simd_lt(load::<S, T::Native<S>>(simd, rows[1], x + 1))
                    },
                );
                let steep = word_of(
                    #[inline(always)]
                    |x| upper.simd_lt(load::<S, T::Native<S>>(simd, rows[1], x + 1)),
                );
                words = [ridges, ridges & steep];
            }
            weak[byte..][..8].copy_from_slice(&words[0].to_le_bytes());
            strong[byte..][..8].copy_from_slice(&words[1].to_le_bytes());
        }
    }
}

impl RowStage for Ridges {
    fn cost(&self) -> u32 {
        10 * self.measure.format().bytes(1) as u32
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let Thresholds { lower, upper, .. } = inputs.value(1);
        self.limits = [lower, upper].map(|value| {
            let word = bytemuck::cast::<_, [i16; 8]>(value)[0];
            self.measure.limit(if self.threshold_format == U8 { word & 0xff } else { word })
        });
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match self.measure.format() {
            S16 => find::<S, i16>(simd, tile, self.limits.map(|limit| limit as i16)),
            _ => find::<S, i32>(simd, tile, self.limits),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code = format!(
            "const int own = slopes(0, 0), unit = 1 << {DIRECTION_BITS};
            const int level = max(slopes(-1, 0), slopes(1, 0) - unit), upright = max(slopes(0, -1), slopes(0, 1) - unit);
            const int falling = max(slopes(-1, -1), slopes(1, 1)), rising = max(slopes(1, -1), slopes(-1, 1));
            const int axial = own & {TURNED} ? upright : level, diagonal = own & {TURNED} ? rising : falling;
            weak = (own & -unit) > max(own & {DIAGONAL} ? diagonal : axial, lower);
            strong = weak & (own > upper);"
        );
        let outputs = ["weak", "strong"];
        let shader = match self.measure.format() {
            S16 => gpu.map(&["slopes"], &outputs, paired_code()).in_pairs().function(CHOOSE),
            _ => gpu.map(&["slopes"], &outputs, code),
        };
        shader.begun("int lower, upper", self, |stage, words| {
            words.extend(stage.limits.map(i32::cast_unsigned))
        });
    }
}

const CHOOSE: &str =
    "FUNCTION uint choose_bits(uint mask, uint ones, uint zeros) { return zeros ^ ((ones ^ zeros) & mask); }";

/// For two short slopes in a word. `least` is the shortest length of a ridge, whatever its direction bits, so the
/// masks need not cover those. Each comparison ends in the top bit of a half.
fn paired_code() -> String {
    format!(
        "const uint own = slopes(0, 0), unit = 1 << {DIRECTION_BITS}, slant = own & BOTH({DIAGONAL});
        const uint turned = (own & BOTH({TURNED})) * 0xffff, diagonal = slant * 0x7fff;
        const uint before = choose_bits(diagonal, choose_bits(turned, slopes(1, -1), slopes(-1, -1)),
            choose_bits(turned, slopes(0, -1), slopes(-1, 0)));
        const uint after = choose_bits(diagonal, choose_bits(turned, slopes(-1, 1), slopes(1, 1)),
            choose_bits(turned, slopes(0, 1), slopes(1, 0)));
        const uint least = pair_max3(before + BOTH(unit), after + slant * (unit / {DIAGONAL}), BOTH(min(lower + unit, 0x7fffu)));
        weak = ((own | BOTH(0x8000 + unit - 1)) - least) >> 15 & BOTH(1);
        strong = (own + BOTH(0x7fff - upper)) >> 15 & weak;"
    )
}
