//! Rank filters on 1-bit images, a vector of bits at a time.
//!
//! Of bits, the maximum says whether any is set, the minimum whether all are, and the median whether half are.

use super::mask::Mask;
use super::rank::Filter;
use crate::kernels::prelude::*;
use crate::types::Rect;

pub fn vote(node: &mut Node, Filter { function, mask, more, .. }: Filter, input: Image, output: Image) {
    let border = match node.border {
        Border::Constant(1..) => Border::Constant(u8::MAX.into()),
        border => border,
    };
    // The driver's borders are whole bytes, so the stage makes those to the left and right itself.
    let rows = input.window(0, mask.radius.y, border);
    let stage = Vote { function, mask, plane: *input, border, lines: Scratch::default(), taps: Vec::new() };
    node.rows(stage, &[&[rows], more].concat(), &[output.value]);
}

/// Output rows for which the input is copied at a time.
const BATCH: usize = 32;

#[derive(Clone)]
struct Vote {
    function: vx_non_linear_filter_e,
    mask: Mask,
    plane: ImageDesc,
    border: Border,
    /// After one line of room, rows of the input with a byte of border on either side.
    lines: Scratch<u8>,
    /// How many bytes and then bits each tap is after the byte before the window's first line.
    taps: Vec<(usize, u32)>,
}

/// Sets the eight bits from this one on.
#[inline(always)]
fn set_eight(bytes: &mut [u8], bit: usize, value: u8) {
    let (kept, [low, high, ..]) = (!(u8::MAX << (bit % 8)), &mut bytes[bit / 8..]) else { unreachable!() };
    (*low, *high) = (*low & kept | value & !kept, *high & !kept | value & kept);
}

impl Vote {
    fn pitch(&self) -> usize {
        (self.plane.row_bytes() + 3).next_multiple_of(ALIGNMENT)
    }

    /// Gives a copy of `row` a border around these columns. `line` starts a byte before the copy.
    #[inline(always)]
    fn add_border(border: Border, row: &[u8], line: &mut [u8], Rect { start_x, end_x, .. }: Rect) {
        let beside = |x: u32| match border {
            Border::Constant(value) => value as u8,
            _ => (row[x as usize / 8] >> (x % 8) & 1).wrapping_neg(),
        };
        set_eight(line, start_x as usize, beside(start_x));
        set_eight(line, end_x as usize + 8, beside(end_x - 1));
    }

    /// The pixels for which `needed` taps differ from `flip`, flipped likewise. `needed` is at most 2^`BITS`.
    #[inline(always)]
    fn count<S: Simd, const BITS: usize>(&self, simd: S, window: &[u8], needed: usize, flip: u64) -> S::u8s {
        // A counter for each pixel, with a vector for each binary digit. It overflows at the count that is needed.
        let mut digits = [S::u64s::splat(simd, 0); BITS];
        for (place, digit) in digits.iter_mut().enumerate() {
            *digit = S::u64s::splat(simd, (needed.wrapping_neg() as u64 >> place & 1).wrapping_neg());
        }
        let mut reached = S::u64s::splat(simd, 0);
        for &(bytes, bits) in &self.taps {
            let [low, high] = neighbours::<S, u8, 2>(simd, window, bytes);
            let mut carry =
                (low.bitcast::<S::u64s>() >> bits | high.bitcast::<S::u64s>() << (8 - bits)) ^ flip;
            for digit in &mut digits {
                (*digit, carry) = (*digit ^ carry, *digit & carry);
            }
            reached |= carry;
        }
        (reached ^ flip).bitcast()
    }

    #[inline(always)]
    fn decide<S: Simd>(&self, simd: S, window: &[u8]) -> S::u8s {
        match (self.function, self.taps.len().div_ceil(2)) {
            (VX_NONLINEAR_FILTER_MAX, _) => self.count::<S, 0>(simd, window, 1, 0),
            (VX_NONLINEAR_FILTER_MIN, _) => self.count::<S, 0>(simd, window, 1, u64::MAX),
            (_, half @ ..=8) => self.count::<S, 3>(simd, window, half, 0),
            (_, half @ ..=16) => self.count::<S, 4>(simd, window, half, 0),
            (_, half) => self.count::<S, 6>(simd, window, half, 0),
        }
    }
}

impl RowStage for Vote {
    fn cost(&self) -> u32 {
        2 + self.mask.area() / 3
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.mask.read(inputs)?;
        let (pitch, radius) = (self.pitch(), self.mask.radius);
        self.taps.clear();
        self.taps.extend(self.mask.taps.iter().map(|&(column, dy)| {
            let bit = 8 + column - radius.x as usize;
            ((dy + radius.y as i32) as usize * pitch + bit / 8, bit as u32 % 8)
        }));
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink, valid) = (tile.source::<u8>(0), tile.sink::<u8>(0), tile.inputs.valid(0));
        let (len, pitch, reach) = (self.plane.row_bytes(), self.pitch(), self.mask.radius.y as i32);
        let is_framed =
            self.border != Border::Undefined && !valid.is_empty() && valid.width() < self.plane.width;
        for top in tile.rows().step_by(BATCH) {
            let batch = top..tile.rows().end.min(top + BATCH as i32);
            let lines = self.lines.room((BATCH + 2 * reach as usize + 2) * pitch);
            for (index, y) in (1..).zip(top - reach..batch.end + reach) {
                let (row, line) = (&source.row(y)[..len], &mut lines[index * pitch - 1..]);
                line[1..=len].copy_from_slice(row);
                Self::add_border(self.border, row, line, self.plane.bounds());
                if is_framed {
                    Self::add_border(self.border, row, line, valid);
                }
            }
            for (index, y) in (1..).zip(batch) {
                let (window, out) = (&self.lines[index * pitch - 1..], sink.row(y));
                for x in blocks(len.max(S::u8s::LEN), S::u8s::LEN) {
                    let bits = self.decide(simd, &window[x..]);
                    match out.len() < S::u8s::LEN {
                        true => store_partial::<S>(out, bits),
                        false => store(out, x, bits),
                    }
                }
            }
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        Some(Footprint::Window(self.mask.radius).valid(
            inputs.valid(0),
            &self.plane,
            self.border,
            &self.plane,
        ))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        Mask::shader(gpu, self.function, self.border, self, |stage| &stage.mask);
    }
}
