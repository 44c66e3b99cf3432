//! A stage's whole inputs and outputs during a run.

use std::cell::Cell;

use bytemuck::Pod;

use super::*;
use crate::types::Rect;

/// Where one value is during a run.
#[derive(Clone, Copy)]
pub struct View {
    /// Of the value alone: a plane counts as an image.
    pub desc: Desc,
    pub layout: Layout,
    /// Null for a value that exists only as a few rows inside a fused group.
    pub memory: Memory,
    pub valid: Rect,
}

impl View {
    pub fn new(desc: Desc) -> Self {
        let valid = desc.plane(0).map_or(Rect::default(), |plane| plane.bounds());
        Self { desc, layout: Layout::of(&desc, 0), memory: Memory::NULL, valid }
    }

    pub fn plane(&self) -> Option<&ImageDesc> {
        ImageDesc::within(&self.desc)
    }

    pub fn rows(&self) -> Rows {
        assert!(self.plane().is_some() && !self.memory.base.is_null());
        Rows::whole(self.memory, &self.layout)
    }

    fn bytes(&self) -> *mut [u8] {
        assert!(self.plane().is_none() && !self.memory.base.is_null());
        std::ptr::slice_from_raw_parts_mut(self.memory.base, self.layout.allocation())
    }

    fn array_items(&self) -> *mut [u8] {
        let array = ArrayDesc::within(&self.desc).expect("the value is an array");
        let items = self.bytes().cast::<u8>().wrapping_add(ARRAY_HEADER);
        std::ptr::slice_from_raw_parts_mut(items, array.capacity * array.item.size)
    }
}

/// The inputs of a stage, by position. Of those that are not read whole, only the valid region is here.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    views: &'a [View],
    reads: &'a [Read],
}

impl<'a> Inputs<'a> {
    /// # Safety
    /// For `'a`, the views of the values that are read whole point to readable memory that nothing writes to.
    /// Planes have packed and aligned rows, and everything else is dense and aligned.
    pub unsafe fn new(views: &'a [View], ports: &'a Ports) -> Self {
        Self { views, reads: &ports.reads }
    }

    fn whole(&self, index: usize) -> &'a View {
        assert!(self.reads[index].footprint == Footprint::Whole);
        &self.views[self.reads[index].value.index()]
    }

    pub(super) fn reads(&self) -> &'a [Read] {
        self.reads
    }

    pub fn valid(&self, index: usize) -> Rect {
        self.views[self.reads[index].value.index()].valid
    }

    pub fn image<T: Pod>(&self, index: usize) -> Source<'a, T> {
        // SAFETY: the promise of `new`.
        unsafe { Source::new(self.whole(index).rows()) }
    }

    /// The entries of a table, matrix, convolution, distribution or tensor, first dimension fastest.
    pub fn items<T: Pod>(&self, index: usize) -> &'a [T] {
        // SAFETY: the promise of `new`.
        bytemuck::cast_slice(unsafe { &*self.whole(index).bytes() })
    }

    /// The value of a scalar, or the [`Thresholds`] of a threshold.
    pub fn value<T: Pod>(&self, index: usize) -> T {
        self.items(index)[0]
    }

    /// The items that an array holds.
    pub fn array<T: Pod>(&self, index: usize) -> &'a [T] {
        let count: usize = bytemuck::pod_read_unaligned(&self.items(index)[..size_of::<usize>()]);
        // SAFETY: the promise of `new`.
        &bytemuck::cast_slice(unsafe { &*self.whole(index).array_items() })[..count]
    }
}

/// Lets each of a few outputs be taken once, so that no two mutable views of one exist.
#[derive(Default)]
pub(super) struct Taken(Cell<u64>);

impl Taken {
    pub(super) fn take(&self, index: usize) {
        assert!(index < 64 && self.0.get() >> index & 1 == 0, "an output is taken once");
        self.0.set(self.0.get() | 1 << index);
    }
}

/// The outputs of a stage, by position. Each can be taken once.
pub struct Outputs<'a> {
    views: &'a [View],
    writes: &'a [Value],
    taken: Taken,
}

impl<'a> Outputs<'a> {
    /// # Safety
    /// As for [`Inputs::new`], and for `'a` nothing else accesses the memory of the values that are written.
    pub unsafe fn new(views: &'a [View], ports: &'a Ports) -> Self {
        Self { views, writes: &ports.writes, taken: Taken::default() }
    }

    fn take(&self, index: usize) -> &'a View {
        self.taken.take(index);
        &self.views[self.writes[index].index()]
    }

    pub fn image<T: Pod>(&self, index: usize) -> Sink<'a, T> {
        let rows = self.take(index).rows();
        // SAFETY: the promise of `new`, and the output is taken once.
        unsafe { Sink::new(rows, 0..rows.height) }
    }

    pub fn items<T: Pod>(&self, index: usize) -> &'a mut [T] {
        // SAFETY: the promise of `new`, and the output is taken once.
        bytemuck::cast_slice_mut(unsafe { &mut *self.take(index).bytes() })
    }

    pub fn set<T: Pod>(&self, index: usize, value: T) {
        self.items(index)[0] = value;
    }

    /// Sets a scalar from [`Node::output_count`].
    pub fn set_count(&self, index: usize, count: usize) {
        let bytes = self.items::<u8>(index);
        let count = if bytes.len() == size_of::<u32>() { count.min(u32::MAX as usize) } else { count };
        bytes.copy_from_slice(&count.to_le_bytes()[..bytes.len()]);
    }

    pub fn array<T: Pod>(&self, index: usize) -> ArrayMut<'a, T> {
        let view = self.take(index);
        // SAFETY: the promise of `new`, and the output is taken once. The header and the items do not overlap.
        let (count, items) = unsafe { (&mut *view.bytes().cast::<usize>(), &mut *view.array_items()) };
        ArrayMut { count, room: bytemuck::cast_slice_mut(items) }
    }
}

pub struct ArrayMut<'a, T> {
    count: &'a mut usize,
    room: &'a mut [T],
}

impl<'a, T> ArrayMut<'a, T> {
    /// Replaces the array's items with as many of these as fit, and returns them.
    pub fn assign(self, items: impl IntoIterator<Item = T>) -> &'a mut [T] {
        *self.count = self.room.iter_mut().zip(items).map(|(place, item)| *place = item).count();
        &mut self.room[..*self.count]
    }
}
