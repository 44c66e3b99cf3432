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
        let mut out = sink.outlet(y);
        let a = &source.row(y)[..out.len()];
        for x in blocks(out.len(), S::u8s::LEN) {
            Out::put(&mut out, x, f(A::load(simd, a, x)));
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
        let mut out = sink.outlet(y);
        let (a, b) = (&first.row(y)[..out.len()], &second.row(y)[..out.len()]);
        for x in blocks(out.len(), S::u8s::LEN) {
            Out::put(&mut out, x, f(A::load(simd, a, x), B::load(simd, b, x)));
        }
    }
}
