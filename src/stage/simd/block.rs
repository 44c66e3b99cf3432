//! Blocks: as many pixels as a vector has bytes, whatever their type, so that loops can mix types.

use bytemuck::Pod;

use super::*;

/// Slicing makes two comparisons. Of these two, the first leaves a loop, and [`blocks`] often proves the second.
#[inline(always)]
fn assert_within(len: usize, start: usize, count: usize) {
    assert!(count <= len && start <= len - count, "a block is outside its row");
}

/// `&row[start..][..count]`, with a cheaper check.
#[inline(always)]
pub fn span<T>(row: &[T], start: usize, count: usize) -> &[T] {
    assert_within(row.len(), start, count);
    // SAFETY: just checked.
    unsafe { std::slice::from_raw_parts(row.as_ptr().add(start), count) }
}

#[inline(always)]
pub fn span_mut<T>(row: &mut [T], start: usize, count: usize) -> &mut [T] {
    assert_within(row.len(), start, count);
    // SAFETY: just checked.
    unsafe { std::slice::from_raw_parts_mut(row.as_mut_ptr().add(start), count) }
}

#[inline(always)]
pub fn load<S: Simd, V: SimdBase<S>>(simd: S, row: &[V::Element], x: usize) -> V {
    V::from_slice(simd, span(row, x, V::LEN))
}

#[inline(always)]
pub fn store<S: Simd, V: SimdBase<S>>(row: &mut [V::Element], x: usize, vector: V) {
    vector.store_slice(span_mut(row, x, V::LEN));
}

/// A block of signed 16-bit pixels.
pub type Wide<S> = [<S as Simd>::i16s; 2];

pub trait Pixel: Pod + Send + Sync {
    type Block<S: Simd>: Copy;

    fn load<S: Simd>(simd: S, row: &[Self], x: usize) -> Self::Block<S>;
    fn put<S: Simd>(row: &mut Outlet<Self>, x: usize, block: Self::Block<S>);

    #[inline(always)]
    fn store<S: Simd>(row: &mut [Self], x: usize, block: Self::Block<S>) {
        Self::put::<S>(&mut Outlet::cached(row), x, block);
    }
}

impl Pixel for u8 {
    type Block<S: Simd> = S::u8s;

    #[inline(always)]
    fn load<S: Simd>(simd: S, row: &[u8], x: usize) -> S::u8s {
        load(simd, row, x)
    }

    #[inline(always)]
    fn put<S: Simd>(row: &mut Outlet<u8>, x: usize, block: S::u8s) {
        row.store(x, [block]);
    }
}

macro_rules! several_vectors {
    ($($pixel:ty: [$vector:ident; $count:literal],)+) => {$(
        impl Pixel for $pixel {
            type Block<S: Simd> = [S::$vector; $count];

            #[inline(always)]
            fn load<S: Simd>(simd: S, row: &[Self], x: usize) -> Self::Block<S> {
                let row = span(row, x, S::u8s::LEN);
                unrolled(#[inline(always)] |i| load(simd, row, i * S::$vector::LEN))
            }

            #[inline(always)]
            fn put<S: Simd>(row: &mut Outlet<Self>, x: usize, block: Self::Block<S>) {
                row.store(x, block);
            }
        }
    )+};
}

several_vectors! {
    i16: [i16s; 2],
    u16: [u16s; 2],
    i32: [i32s; 4],
    u32: [u32s; 4],
    f32: [f32s; 4],
}

/// The even and the odd bytes as 16-bit lanes: a widening that needs no shuffle.
#[inline(always)]
pub fn even_odd<S: Simd>(bytes: S::u8s) -> [S::u16s; 2] {
    let pairs: S::u16s = bytes.bitcast();
    [pairs & 0xff, pairs >> 8]
}

/// The inverse of [`even_odd`], for lanes that are at most 255.
#[inline(always)]
pub fn interleave<S: Simd>([even, odd]: [S::u16s; 2]) -> S::u8s {
    (even | odd << 8).bitcast()
}

/// Every fourth byte as 32-bit lanes, from each of the four starts.
#[inline(always)]
pub fn quarters<S: Simd>(bytes: S::u8s) -> [S::i32s; 4] {
    let quads: S::u32s = bytes.bitcast();
    unrolled(
        #[inline(always)]
        |i| (quads >> (8 * i as u32) & 0xff).cast_signed(),
    )
}

/// The inverse of [`quarters`], for lanes from 0 to 255.
#[inline(always)]
pub fn join_quarters<S: Simd>([a, b, c, d]: [S::i32s; 4]) -> S::u8s {
    (a | b << 8 | c << 16 | d << 24).bitcast()
}

/// The low 16 bits of the lanes of `even` and of `odd`, in turn.
#[inline(always)]
pub fn interleave_words<S: Simd>([even, odd]: [S::i32s; 2]) -> S::i16s {
    (even & 0xffff | odd << 16).bitcast()
}
