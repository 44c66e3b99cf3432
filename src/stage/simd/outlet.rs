//! Stores that can bypass the cache.

use super::*;

/// A row to fill with vectors.
///
/// A plain store first reads the line that it overwrites. For a frame too large to stay in the cache, streaming
/// stores save that traffic.
pub struct Outlet<'a, T> {
    row: &'a mut [T],
    streams: bool,
}

impl<'a, T> Outlet<'a, T> {
    #[inline(always)]
    pub fn cached(row: &'a mut [T]) -> Self {
        Self { row, streams: false }
    }

    /// If it `streams`, each element must be stored only once.
    #[inline(always)]
    pub fn new(row: &'a mut [T], streams: bool) -> Self {
        Self { row, streams }
    }

    #[inline(always)]
    #[allow(clippy::len_without_is_empty, reason = "rows are never empty")]
    pub fn len(&self) -> usize {
        self.row.len()
    }

    /// For plain stores from now on.
    #[inline(always)]
    pub fn as_mut_slice(&mut self) -> &mut [T] {
        self.fence();
        self.row
    }

    /// Ends streaming, so that the row can be read.
    #[inline(always)]
    fn fence(&mut self) {
        #[cfg(target_arch = "x86_64")]
        if std::mem::take(&mut self.streams) {
            // SAFETY: every x86-64 processor has the instruction.
            unsafe { std::arch::x86_64::_mm_sfence() };
        }
    }

    /// Stores vectors one after the other, from element `x` on.
    #[inline(always)]
    pub fn store<S: Simd, V, const N: usize>(&mut self, x: usize, vectors: [V; N])
    where
        V: SimdBase<S, Element = T>,
    {
        let row = span_mut(self.row, x, N * V::LEN);
        if self.streams && row.as_ptr().addr().is_multiple_of(size_of::<V>()) {
            for (i, &vector) in vectors.iter().enumerate() {
                // SAFETY: the place is aligned, and the row cannot be read before a fence.
                unsafe { stream(&mut row[i * V::LEN..][..V::LEN], vector) };
            }
        } else {
            for (i, &vector) in vectors.iter().enumerate() {
                store(row, i * V::LEN, vector);
            }
        }
    }
}

/// # Safety
/// `place` is aligned as a vector, and is not accessed again before a store fence.
#[inline(always)]
unsafe fn stream<S: Simd, V: SimdBase<S>>(place: &mut [V::Element], vector: V) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm256_stream_si256, _mm512_stream_si512};
        let address = place.as_mut_ptr();
        // SAFETY: the caller's promise, and the level's token proves that the processor has the instruction.
        unsafe {
            match vector.token().level() {
                Level::Avx512(_) => return _mm512_stream_si512(address.cast(), cast(vector)),
                Level::Avx2(_) => return _mm256_stream_si256(address.cast(), cast(vector)),
                _ => {}
            }
        }
    }
    vector.store_slice(place);
}

impl<T> Drop for Outlet<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.fence();
    }
}
