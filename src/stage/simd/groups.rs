//! Groups: the parts of a vector within which one instruction can put the bytes in any order. AVX2 has two, and
//! the other instruction sets have one. Loading and shuffling them takes the place of a gather.

use fearless_simd::u8x16;

use super::*;

/// Whether shuffles are instructions, and not loops over the lanes.
#[inline(always)]
pub fn has_shuffles<S: Simd>() -> bool {
    S::u8s::LEN > 16 || cfg!(target_arch = "aarch64")
}

#[inline(always)]
pub fn group_count<S: Simd>() -> usize {
    if S::u8s::LEN == 32 { 2 } else { 1 }
}

#[inline(always)]
pub fn group_bytes<S: Simd>() -> usize {
    S::u8s::LEN / group_count::<S>()
}

/// Fills each group from a slice of [`group_bytes`].
#[inline(always)]
pub fn load_groups<'a, S: Simd>(simd: S, bytes: impl Fn(usize) -> &'a [u8]) -> S::u8s {
    if group_count::<S>() == 1 {
        return S::u8s::from_slice(simd, bytes(0));
    }
    let both = u8x16::from_slice(simd, bytes(0)).combine(u8x16::from_slice(simd, bytes(1)));
    S::u8s::from_slice(simd, both.as_slice())
}

/// Each offset is below [`group_bytes`], and counts from the start of its own group.
#[inline(always)]
pub fn shuffle_groups<S: Simd>(bytes: S::u8s, offsets: S::u8s) -> S::u8s {
    if group_count::<S>() == 1 {
        bytes.swizzle_dyn(offsets)
    } else {
        bytes.swizzle_dyn_within_blocks(offsets)
    }
}
