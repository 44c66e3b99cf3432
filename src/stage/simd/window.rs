//! Loops over the neighbourhoods of pixels.

use super::*;
use crate::stage::Tile;

/// The blocks that start at `x` and at each of the next `N - 1` pixels.
#[inline(always)]
pub fn neighbours<S: Simd, A: Pixel, const N: usize>(simd: S, row: &[A], x: usize) -> [A::Block<S>; N] {
    let row = span(row, x, S::u8s::LEN + N - 1);
    unrolled(
        #[inline(always)]
        |dx| A::load(simd, row, dx),
    )
}

/// A block of an output row, and where its windows are in the source rows.
#[derive(Clone, Copy)]
pub struct Spot {
    pub x: usize,
    reach: usize,
    place: Place,
}

#[derive(Clone, Copy)]
enum Place {
    /// The windows are inside the rows, and the first starts here.
    Inside(usize),
    LeftEdge,
    RightEdge,
}

impl Spot {
    /// One column of the windows, counted from their left.
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, row: &[u8], column: usize) -> S::u8s {
        let lanes = u8::load(simd, const { &counting() }, 0);
        let indices = match self.place {
            Place::Inside(start) => return load(simd, span(row, column, row.len() - 2 * self.reach), start),
            Place::LeftEdge if column < self.reach => lanes.saturating_sub((self.reach - column) as u8),
            Place::RightEdge if column > self.reach => {
                (lanes + (column - self.reach) as u8).min(S::u8s::LEN as u8 - 1)
            }
            _ => return load(simd, row, self.x + column - self.reach),
        };
        u8::load(simd, row, self.x).swizzle_dyn(indices)
    }

    /// All columns of windows that are `N` wide.
    #[inline(always)]
    pub fn neighbours<S: Simd, const N: usize>(self, simd: S, row: &[u8]) -> [S::u8s; N] {
        match self.place {
            Place::Inside(start) => neighbours::<S, u8, N>(simd, row, start),
            _ => unrolled(
                #[inline(always)]
                |column| self.load(simd, row, column),
            ),
        }
    }
}

const fn counting() -> [u8; 64] {
    let (mut numbers, mut index) = ([0; 64], 0);
    while index < numbers.len() {
        numbers[index] = index as u8;
        index += 1;
    }
    numbers
}

/// Visits the blocks of an output row of `width` pixels, whose windows reach this far to either side. If the source
/// rows are [bare](crate::stage::RowStage::takes_bare_rows), their ends are replicated in registers.
#[inline(always)]
pub fn spots<S: Simd>(width: usize, reach: usize, is_bare: bool, mut visit: impl FnMut(Spot)) {
    let (len, inset) = (S::u8s::LEN, if is_bare { reach } else { 0 });
    let last = width.checked_sub(len + inset).expect("the driver pads narrow rows");
    let (mut x, end) = if is_bare { (len, width - len) } else { (0, width) };
    if is_bare {
        visit(Spot { x: 0, reach, place: Place::LeftEdge });
    }
    while x < end {
        visit(Spot { x: x.min(last), reach, place: Place::Inside(x.min(last) - inset) });
        x += len;
    }
    if is_bare {
        visit(Spot { x: end, reach, place: Place::RightEdge });
    }
}

/// Computes output 0 from `N`×`N` windows of input 0 in two steps: `across` condenses each row of a window, and
/// `down` combines the results. Two output rows are made at once, so that they share the rows between them. The
/// second sees its window upside down, so `down` must be symmetric; what it does with its last rows is shared too.
#[inline(always)]
pub fn stencil<S: Simd, const N: usize, A: Pixel, Row: Copy, Out: Pixel>(
    simd: S,
    tile: &Tile,
    across: impl Fn([A::Block<S>; N]) -> Row,
    down: impl Fn([Row; N]) -> Out::Block<S>,
) {
    in_pairs::<S, N, A, Row, Out>(
        tile,
        false,
        #[inline(always)]
        |row, spot| across(neighbours(simd, row, spot.x)),
        down,
    );
}

/// [`stencil`] for a stage over 3×3 bytes that takes bare rows.
#[inline(always)]
pub fn stencil3x3<S: Simd, Row: Copy>(
    simd: S,
    tile: &Tile,
    across: impl Fn([S::u8s; 3]) -> Row,
    down: impl Fn([Row; 3]) -> S::u8s,
) {
    in_pairs::<S, 3, u8, Row, u8>(
        tile,
        true,
        #[inline(always)]
        |row, spot| across(spot.neighbours(simd, row)),
        down,
    );
}

#[inline(always)]
fn in_pairs<S: Simd, const N: usize, A: Pixel, Row: Copy, Out: Pixel>(
    tile: &Tile,
    may_be_bare: bool,
    across: impl Fn(&[A], Spot) -> Row,
    down: impl Fn([Row; N]) -> Out::Block<S>,
) {
    let (source, mut sink) = (tile.source::<A>(0), tile.sink::<Out>(0));
    let radius = N as i32 / 2;
    for y in tile.rows().step_by(2) {
        let (mut upper, mut lower) = sink.outlet_and_next(y);
        let rows: [_; N] = unrolled(|i| source.row(y - radius + i as i32));
        let below = source.row(y + radius + i32::from(lower.is_some()));
        let ahead = [2, 3].map(|dy| source.row(y + radius + dy).as_ptr());
        spots::<S>(
            upper.len(),
            N / 2,
            may_be_bare && below.len() == upper.len(),
            #[inline(always)]
            |spot| {
                if may_be_bare {
                    ahead.iter().for_each(|row| prefetch(row.wrapping_add(spot.x)));
                }
                let window: [Row; N] = unrolled(
                    #[inline(always)]
                    |i| across(rows[i], spot),
                );
                Out::put(&mut upper, spot.x, down(window));
                if let Some(lower) = &mut lower {
                    let last = across(below, spot);
                    Out::put(lower, spot.x, down(unrolled(|i| if i == 0 { last } else { window[N - i] })));
                }
            },
        );
    }
}
