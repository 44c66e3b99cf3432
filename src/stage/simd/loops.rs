//! The loops that most row stages share.

use super::*;
use crate::stage::Tile;

/// `array::from_fn`, but certain to be inlined.
#[inline(always)]
pub fn unrolled<T: Copy, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    let mut array = [element(0); N];
    let mut index = 1;
    while index < N {
        array[index] = element(index);
        index += 1;
    }
    array
}

/// The starts of blocks of `step` that cover `len`, which is at least `step`. The last may overlap the one before.
#[inline(always)]
pub fn blocks(len: usize, step: usize) -> impl Iterator<Item = usize> {
    let last = len.checked_sub(step).expect("the driver pads narrow rows");
    (0..len.div_ceil(step)).map(move |index| (index * step).min(last))
}

/// Computes output 0 from input 0, block by block.
#[inline(always)]
pub fn map<S: Simd, A: Pixel, Out: Pixel>(simd: S, tile: &Tile, f: impl Fn(A::Block<S>) -> Out::Block<S>) {
    let tile = tile.joined();
    let (source, mut sink) = (tile.source::<A>(0), tile.sink::<Out>(0));
    for y in tile.rows() {
        let out = sink.row(y);
        let a = &source.row(y)[..out.len()];
        for x in blocks(out.len(), S::u8s::LEN) {
            Out::store(out, x, f(A::load(simd, a, x)));
        }
    }
}

/// Computes output 0 from inputs 0 and 1, block by block.
#[inline(always)]
pub fn zip<S: Simd, A: Pixel, B: Pixel, Out: Pixel>(
    simd: S,
    tile: &Tile,
    f: impl Fn(A::Block<S>, B::Block<S>) -> Out::Block<S>,
) {
    let tile = tile.joined();
    let (first, second, mut sink) = (tile.source::<A>(0), tile.source::<B>(1), tile.sink::<Out>(0));
    for y in tile.rows() {
        let out = sink.row(y);
        let (a, b) = (&first.row(y)[..out.len()], &second.row(y)[..out.len()]);
        for x in blocks(out.len(), S::u8s::LEN) {
            Out::store(out, x, f(A::load(simd, a, x), B::load(simd, b, x)));
        }
    }
}

/// The blocks that start at `x` and at each of the next `N - 1` pixels.
#[inline(always)]
pub fn neighbours<S: Simd, A: Pixel, const N: usize>(simd: S, row: &[A], x: usize) -> [A::Block<S>; N] {
    let row = &row[x..x + S::u8s::LEN + N - 1];
    unrolled(
        #[inline(always)]
        |dx| A::load(simd, row, dx),
    )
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
    let (source, mut sink) = (tile.source::<A>(0), tile.sink::<Out>(0));
    let radius = N as i32 / 2;
    for y in tile.rows().step_by(2) {
        let (upper, mut lower) = sink.row_and_next(y);
        let len = upper.len();
        let rows: [_; N] = unrolled(|i| &source.row(y - radius + i as i32)[..len + N - 1]);
        let below = &source.row(y + radius + i32::from(lower.is_some()))[..len + N - 1];
        for x in blocks(len, S::u8s::LEN) {
            let window: [Row; N] = unrolled(
                #[inline(always)]
                |i| across(neighbours(simd, rows[i], x)),
            );
            Out::store(upper, x, down(window));
            if let Some(lower) = &mut lower {
                let last = across(neighbours(simd, below, x));
                Out::store(lower, x, down(unrolled(|i| if i == 0 { last } else { window[N - i] })));
            }
        }
    }
}
