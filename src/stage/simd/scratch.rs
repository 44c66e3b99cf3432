//! Working rows that vectors can be stored to without crossing a cache line.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, Zeroable};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

#[derive(Clone, Default)]
pub struct Scratch<T> {
    lines: Vec<CacheLine>,
    items: PhantomData<T>,
}

impl<T: Pod> Scratch<T> {
    pub fn zeroed(len: usize) -> Self {
        let mut scratch = Self { lines: Vec::new(), items: PhantomData };
        scratch.room(len);
        scratch
    }

    /// Room for at least `len` items, in whole vectors. It holds what was last written, and at first zeros.
    #[inline(always)]
    pub fn room(&mut self, len: usize) -> &mut [T] {
        self.lines.resize((len * size_of::<T>()).div_ceil(size_of::<CacheLine>()), CacheLine::zeroed());
        self
    }
}

impl<T: Pod> FromIterator<T> for Scratch<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = Vec::from_iter(items);
        let mut scratch = Self::zeroed(items.len());
        scratch[..items.len()].copy_from_slice(&items);
        scratch
    }
}

impl<T: Pod> Deref for Scratch<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.lines)
    }
}

impl<T: Pod> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.lines)
    }
}
