//! Moves blocks of pixels between rows of interleaved channels and one vector for each channel.
//!
//! Three channels need few shuffles because 3 does not divide the length of a vector: at each position, the three
//! vectors of a block hold three different channels. So two blends collect a channel, and one shuffle orders it.

use crate::kernels::prelude::*;

/// Where one channel of three lies in the vectors of a block.
#[derive(Clone, Copy)]
struct Third {
    /// For each position, which of the three vectors has the channel there.
    vector: [u8; 64],
    /// For each pixel, its position.
    position: [u8; 64],
    /// For each position, its pixel.
    pixel: [u8; 64],
}

const fn thirds(len: usize) -> [Third; 3] {
    let mut thirds = [Third { vector: [0; 64], position: [0; 64], pixel: [0; 64] }; 3];
    let mut byte = 0;
    while byte < 3 * len {
        let (third, pixel, position) = (&mut thirds[byte % 3], byte / 3, byte % len);
        third.vector[position] = (byte / len) as u8;
        third.position[pixel] = position as u8;
        third.pixel[position] = pixel as u8;
        byte += 1;
    }
    thirds
}

#[inline(always)]
fn third<S: Simd>(channel: usize) -> &'static Third {
    &(const { &thirds(S::u8s::LEN) })[channel]
}

/// The `N` vectors that hold the block of pixels at `x`.
#[inline(always)]
fn load_vectors<S: Simd, const N: usize>(simd: S, row: &[u8], x: usize) -> [S::u8s; N] {
    let row = span(row, N * x, N * S::u8s::LEN);
    unrolled(
        #[inline(always)]
        |i| load(simd, row, i * S::u8s::LEN),
    )
}

/// Computes the chroma of an NV12 or IYUV image, whose planes are the tile's outputs. `pairs` makes the U, V pairs
/// of a block of pixels from the two rows of input 0 that share them.
#[inline(always)]
pub fn subsample<S: Simd>(tile: &Tile, is_planar: bool, pairs: impl Fn([&[u8]; 2], usize) -> S::u8s) {
    let (source, mut first, mut second) =
        (tile.source(0), tile.sink::<u8>(0), is_planar.then(|| tile.sink::<u8>(1)));
    let half = S::u8s::LEN / 2;
    for y in tile.rows() {
        let rows = [source.row(2 * y), source.row(2 * y + 1)];
        let (first, mut second) = (first.row(y), second.as_mut().map(|sink| sink.row(y)));
        for x in blocks(first.len() * if is_planar { 2 } else { 1 }, S::u8s::LEN) {
            let pairs = pairs(rows, x);
            if let Some(second) = &mut second {
                let (u, v) = pairs.deinterleave(pairs);
                span_mut(first, x / 2, half).copy_from_slice(&u.as_slice()[..half]);
                span_mut(second, x / 2, half).copy_from_slice(&v.as_slice()[..half]);
            } else {
                store(first, x, pairs);
            }
        }
    }
}

#[inline(always)]
pub fn load2<S: Simd>(simd: S, row: &[u8], x: usize) -> [S::u8s; 2] {
    let [a, b] = load_vectors(simd, row, x);
    a.deinterleave(b).into()
}

#[inline(always)]
pub fn store2<S: Simd>(row: &mut Outlet<u8>, x: usize, [a, b]: [S::u8s; 2]) {
    row.store::<S, S::u8s, 2>(2 * x, a.interleave(b).into());
}

/// One channel of three.
#[inline(always)]
pub fn load_third<S: Simd>(simd: S, row: &[u8], x: usize, channel: usize) -> S::u8s {
    let ([a, b, c], third) = (load_vectors(simd, row, x), third::<S>(channel));
    let vector = u8::load(simd, &third.vector, 0);
    let collected = vector.simd_eq(0).select(a, vector.simd_eq(1).select(b, c));
    collected.swizzle_dyn(u8::load(simd, &third.position, 0))
}

/// One channel of two.
#[inline(always)]
pub fn load_of_two<S: Simd>(simd: S, row: &[u8], x: usize, channel: usize) -> S::u8s {
    let [a, b] = load_vectors(simd, row, x);
    (a.bitcast::<S::u16s>() >> (8 * channel as u32)).narrow(b.bitcast::<S::u16s>() >> (8 * channel as u32))
}

/// One channel of four.
#[inline(always)]
pub fn load_of_four<S: Simd>(simd: S, row: &[u8], x: usize, channel: usize) -> S::u8s {
    let vectors = load_vectors::<S, 4>(simd, row, x);
    let [a, b, c, d] = unrolled(
        #[inline(always)]
        |i| (vectors[i].bitcast::<S::u32s>() >> (8 * channel as u32) & 0xff).cast_signed(),
    );
    a.saturating_narrow(b).cast_unsigned().relaxed_narrow(c.saturating_narrow(d).cast_unsigned())
}

/// The first three channels of pixels that have three or four.
#[inline(always)]
pub fn load_rgb<S: Simd>(simd: S, row: &[u8], x: usize, channels: usize) -> [S::u8s; 3] {
    if channels == 3 {
        return [load_third(simd, row, x, 0), load_third(simd, row, x, 1), load_third(simd, row, x, 2)];
    }
    let [a, b, c, d] = load_vectors(simd, row, x);
    let ((left_rb, left_gx), (right_rb, right_gx)) = (a.deinterleave(b), c.deinterleave(d));
    [left_rb.unzip_low(right_rb), left_gx.unzip_low(right_gx), left_rb.unzip_high(right_rb)]
}

#[inline(always)]
pub fn store4<S: Simd>(row: &mut Outlet<u8>, x: usize, [r, g, b, alpha]: [S::u8s; 4]) {
    let ((left_rb, right_rb), (left_gx, right_gx)) = (r.interleave(b), g.interleave(alpha));
    let ((a, b), (c, d)) = (left_rb.interleave(left_gx), right_rb.interleave(right_gx));
    row.store(4 * x, [a, b, c, d]);
}

/// Stores pixels of three channels, or of four of which the last is 255.
#[inline(always)]
pub fn store_rgb<S: Simd>(simd: S, row: &mut Outlet<u8>, x: usize, channels: usize, rgb: [S::u8s; 3]) {
    if channels == 4 {
        return store4::<S>(row, x, [rgb[0], rgb[1], rgb[2], S::u8s::splat(simd, 255)]);
    }
    let [r, g, b] = unrolled(
        #[inline(always)]
        |channel| rgb[channel].swizzle_dyn(u8::load(simd, &third::<S>(channel).pixel, 0)),
    );
    let (red, green) = (u8::load(simd, &third::<S>(0).vector, 0), u8::load(simd, &third::<S>(1).vector, 0));
    let vectors = unrolled(
        #[inline(always)]
        |i| red.simd_eq(i as u8).select(r, green.simd_eq(i as u8).select(g, b)),
    );
    row.store::<S, S::u8s, 3>(3 * x, vectors);
}

/// For each of the `TO` vectors of a block, where its bytes are in a block of the other number of channels: a place
/// to load from, and indices from there. The fourth channel has none.
const fn regrouping<const TO: usize>(len: usize) -> [(usize, [u8; 64]); TO] {
    let (mut table, mut byte, from) = ([(0, [0; 64]); TO], 0, 7 - TO);
    while byte < TO * len {
        // Three channels come from within two vectors, and four from within one.
        let (vector, source) = (byte / len, byte / TO * from + byte % TO);
        let start = if TO == 3 {
            vector * len
        } else if vector < 3 {
            vector * len * 3 / 4
        } else {
            2 * len
        };
        table[vector].0 = start;
        table[vector].1[byte % len] = if byte % TO < 3 { (source - start) as u8 } else { 0 };
        byte += 1;
    }
    table
}

/// Copies a block of pixels from four channels to three.
#[inline(always)]
pub fn drop_fourth<S: Simd>(simd: S, row: &[u8], out: &mut Outlet<u8>, x: usize) {
    let (vectors, table) = (load_vectors::<S, 4>(simd, row, x), const { &regrouping::<3>(S::u8s::LEN) });
    out.store::<S, S::u8s, 3>(
        3 * x,
        unrolled(
            #[inline(always)]
            |i| vectors[i].concat_swizzle_dyn(vectors[i + 1], u8::load(simd, &table[i].1, 0)),
        ),
    );
}

/// Copies a block of pixels from three channels to four, of which the last is 255.
#[inline(always)]
pub fn add_fourth<S: Simd>(simd: S, row: &[u8], out: &mut Outlet<u8>, x: usize) {
    let (row, table) = (span(row, 3 * x, 3 * S::u8s::LEN), const { &regrouping::<4>(S::u8s::LEN) });
    let fourth: S::u8s = S::u32s::splat(simd, 0xff << 24).bitcast();
    out.store::<S, S::u8s, 4>(
        4 * x,
        unrolled(
            #[inline(always)]
            |i| u8::load(simd, row, table[i].0).swizzle_dyn(u8::load(simd, &table[i].1, 0)) | fourth,
        ),
    );
}
