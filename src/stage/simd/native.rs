//! Single x86 instructions that the portable interface lacks. Each has a portable form with the same result.

#[cfg(target_arch = "x86_64")]
use fearless_simd::u8x16;

use super::*;

/// Reinterprets a native vector as the intrinsics' type, or back.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) unsafe fn cast<From: Copy, To: Copy>(vector: From) -> To {
    assert!(size_of::<From>() == size_of::<To>());
    // SAFETY: the caller passes plain vectors, and their sizes agree.
    unsafe { std::mem::transmute_copy(&vector) }
}

/// Returns from the enclosing function with the result of an intrinsic, at the levels that have one.
macro_rules! intrinsic {
    ($simd:ident, $arguments:tt, $($level:ident: $function:ident),+) => {
        #[cfg(target_arch = "x86_64")]
        match $simd.level() {
            $(Level::$level(_) => return intrinsic!(@call $function $arguments),)+
            _ => {}
        }
    };
    (@call $function:ident ($($argument:expr),+)) => {
        // SAFETY: the level's token proves that the processor has the instruction.
        unsafe { cast(std::arch::x86_64::$function($(cast($argument)),+)) }
    };
}

/// Half a block, in the low half of a vector. Compilers may assemble the portable form byte by byte.
#[inline(always)]
pub fn load_half<S: Simd>(simd: S, row: &[u8], x: usize) -> S::u8s {
    let half = span(row, x, S::u8s::LEN / 2);
    intrinsic!(simd, (bytemuck::pod_read_unaligned::<std::arch::x86_64::__m256i>(half)), Avx512: _mm512_zextsi256_si512);
    intrinsic!(simd, (bytemuck::pod_read_unaligned::<std::arch::x86_64::__m128i>(half)), Avx2: _mm256_zextsi128_si256);
    let mut vector = S::u8s::splat(simd, 0);
    vector.as_mut_slice()[..half.len()].copy_from_slice(half);
    vector
}

/// `(a * b) >> 16`.
#[inline(always)]
pub fn mul_high<S: Simd>(simd: S, a: S::u16s, b: u16) -> S::u16s {
    let b = S::u16s::splat(simd, b);
    intrinsic!(simd, (a, b), Avx512: _mm512_mulhi_epu16, Avx2: _mm256_mulhi_epu16, Sse2: _mm_mulhi_epu16);
    let (low, high) = a.widening_mul(b);
    (low >> 16).narrow(high >> 16)
}

/// The weighted sum of each pair of neighbouring bytes. The sum must fit in an `i16`.
#[inline(always)]
pub fn weigh_pairs<S: Simd>(simd: S, bytes: S::u8s, weights: [i8; 2]) -> S::i16s {
    weigh_each_pair(simd, bytes, S::i16s::splat(simd, bytemuck::cast(weights)).bitcast())
}

/// Adds to each sum the products of the four unsigned and the four signed bytes in its place. It wraps.
#[inline(always)]
pub fn add_quad_products<S: Simd>(simd: S, sums: S::i32s, unsigned: S::u8s, signed: S::i8s) -> S::i32s {
    #[cfg(not(target_arch = "x86_64"))]
    let _ = simd;
    intrinsic!(simd, (sums, unsigned, signed), Avx512: _mm512_dpbusd_epi32);
    let ([even, odd], pairs) = (even_odd::<S>(unsigned), signed.bitcast::<S::i16s>());
    sums + even.cast_signed().pairwise_dot_product(pairs << 8 >> 8)
        + odd.cast_signed().pairwise_dot_product(pairs >> 8)
}

/// As [`weigh_pairs`], with a weight for every byte.
#[inline(always)]
pub fn weigh_each_pair<S: Simd>(simd: S, bytes: S::u8s, weights: S::i8s) -> S::i16s {
    intrinsic!(simd, (bytes, weights), Avx512: _mm512_maddubs_epi16, Avx2: _mm256_maddubs_epi16);
    let ([even, odd], weights) = (even_odd::<S>(bytes), weights.bitcast::<S::i16s>());
    even.cast_signed() * (weights << 8 >> 8) + odd.cast_signed() * (weights >> 8)
}

/// `(a * b) >> 15`, rounded to nearest.
#[inline(always)]
pub fn mul_round<S: Simd>(simd: S, a: S::i16s, b: S::i16s) -> S::i16s {
    intrinsic!(simd, (a, b), Avx512: _mm512_mulhrs_epi16, Avx2: _mm256_mulhrs_epi16);
    let (low, high) = a.widening_mul(b);
    ((low + 0x4000) >> 15).narrow((high + 0x4000) >> 15)
}

/// [`interleave`] for lanes of any value, which are clamped to 0..=255.
#[inline(always)]
pub fn interleave_clamped<S: Simd>(simd: S, [even, odd]: [S::i16s; 2]) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx512(_) | Level::Avx2(_) = simd.level() {
        #[inline(always)]
        fn pack<S: Simd>(simd: S, a: S::i16s, b: S::i16s) -> S::u8s {
            intrinsic!(simd, (a, b), Avx512: _mm512_packus_epi16, Avx2: _mm256_packus_epi16);
            unreachable!()
        }
        let order = u8x16::simd_from(simd, [0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15]);
        return pack(simd, even, odd).swizzle_dyn_within_blocks(S::u8s::block_splat(order));
    }
    let top = S::i16s::splat(simd, 255);
    interleave::<S>([even.max(0).min(top).cast_unsigned(), odd.max(0).min(top).cast_unsigned()])
}

/// [`interleave_words`] for lanes of any value, which are clamped to the range of an `i16`.
#[inline(always)]
pub fn interleave_words_clamped<S: Simd>(simd: S, [even, odd]: [S::i32s; 2]) -> S::i16s {
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx512(_) | Level::Avx2(_) = simd.level() {
        #[inline(always)]
        fn pack<S: Simd>(simd: S, a: S::i32s, b: S::i32s) -> S::i16s {
            intrinsic!(simd, (a, b), Avx512: _mm512_packs_epi32, Avx2: _mm256_packs_epi32);
            unreachable!()
        }
        let order = u8x16::simd_from(simd, [0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15]);
        return pack(simd, even, odd).swizzle_dyn_within_blocks(S::u8s::block_splat(order));
    }
    even.saturating_narrow(even).zip_low(odd.saturating_narrow(odd))
}

/// Stores the first lanes of a vector in fewer bytes than it has.
#[inline(always)]
pub fn store_partial<S: Simd>(bytes: &mut [u8], vector: S::u8s) {
    assert!(bytes.len() < S::u8s::LEN);
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx512(_) = vector.token().level() {
        let lanes = (1 << bytes.len()) - 1;
        // SAFETY: the level's token proves that the processor has the instruction, which touches only these lanes.
        return unsafe {
            std::arch::x86_64::_mm512_mask_storeu_epi8(bytes.as_mut_ptr().cast(), lanes, cast(vector))
        };
    }
    bytes.copy_from_slice(&vector.as_slice()[..bytes.len()]);
}

/// Loads fewer bytes than a vector has, followed by zeros.
#[inline(always)]
pub fn load_partial<S: Simd>(simd: S, bytes: &[u8]) -> S::u8s {
    assert!(bytes.len() < S::u8s::LEN);
    #[cfg(target_arch = "x86_64")]
    if let Level::Avx512(_) = simd.level() {
        let lanes = (1 << bytes.len()) - 1;
        // SAFETY: the level's token proves that the processor has the instruction, which touches only these lanes.
        return unsafe { cast(std::arch::x86_64::_mm512_maskz_loadu_epi8(lanes, bytes.as_ptr().cast())) };
    }
    let mut vector = S::u8s::splat(simd, 0);
    vector.as_mut_slice()[..bytes.len()].copy_from_slice(bytes);
    vector
}

/// Asks for the cache line at an address, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has the instruction, and it accesses nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Looks up each byte in a table.
#[inline(always)]
pub fn look_up<S: Simd>(simd: S, table: &[u8; 256], bytes: S::u8s) -> S::u8s {
    #[cfg(target_arch = "x86_64")]
    match simd.level() {
        Level::Avx512(_) => {}
        Level::Avx2(_) => return look_up_by_sixteens(simd, table, bytes),
        _ => return S::u8s::from_fn(simd, |lane| table[usize::from(bytes[lane])]),
    }
    let mut found = bytes;
    for part in 0..128 / S::u8s::LEN {
        let start = part * 2 * S::u8s::LEN;
        let (low, high) = (u8::load(simd, table, start), u8::load(simd, table, start + S::u8s::LEN));
        let entries = low.concat_swizzle_dyn(high, bytes & (2 * S::u8s::LEN - 1) as u8);
        found = bytes.simd_ge(start as u8).select(entries, found);
    }
    found
}

/// AVX2 shuffles only 16 entries at a time, but gives zero for a negative index. So with each part of the table
/// XORed with the part before, the XOR of the shuffles of all parts up to a byte's own is its entry.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn look_up_by_sixteens<S: Simd>(simd: S, table: &[u8; 256], bytes: S::u8s) -> S::u8s {
    let mut found = S::u8s::splat(simd, 0);
    for half in [0, 128] {
        let (mut index, mut before) = ((bytes ^ half as u8).cast_signed(), S::u8s::splat(simd, 0));
        for part in 0..8 {
            let entries = S::u8s::block_splat(load(simd, table, half + 16 * part));
            found ^= (entries ^ before).swizzle_dyn_within_blocks(index.cast_unsigned());
            (index, before) = (index.saturating_sub(16), entries);
        }
    }
    found
}
