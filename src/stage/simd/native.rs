//! Single x86 instructions that the portable interface lacks. Each has a portable form with the same result.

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
    #[cfg(target_arch = "x86_64")]
    let packed = S::i16s::splat(simd, bytemuck::cast(weights));
    intrinsic!(simd, (bytes, packed), Avx512: _mm512_maddubs_epi16, Avx2: _mm256_maddubs_epi16);
    let [even, odd] = even_odd::<S>(bytes);
    even.cast_signed() * i16::from(weights[0]) + odd.cast_signed() * i16::from(weights[1])
}
