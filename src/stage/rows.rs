//! Rows of pixels as stages see them: plain slices, with borders and tails already dealt with.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::args::Taken;
use super::simd::Outlet;
use super::{Footprint, Inputs, Layout, Memory, Read};

/// The addresses of a plane's rows, in a whole image or in a ring of a few rows.
#[derive(Debug, Clone, Copy)]
pub struct Rows {
    pub base: *mut u8,
    pub stride: isize,
    /// Row `y` is at `base + (y & mask) * stride`.
    pub mask: i32,
    /// The rows from `top` up to `height` are inside the image.
    pub top: i32,
    pub height: i32,
    /// Bytes in each row.
    pub len: usize,
    /// The row that stands for those above and below the image. If null, the nearest row does.
    pub outside: *const u8,
    /// Whether stores should bypass the cache. The rows are then whole numbers of blocks.
    pub streams: bool,
}

// SAFETY: these are only addresses; `Source` and `Sink` answer for the accesses.
unsafe impl Send for Rows {}
// SAFETY: as above.
unsafe impl Sync for Rows {}

impl Rows {
    pub const NONE: Self = Self {
        base: std::ptr::null_mut(),
        stride: 0,
        mask: 0,
        top: 0,
        height: 0,
        len: 0,
        outside: std::ptr::null(),
        streams: false,
    };

    pub fn whole(memory: Memory, layout: &Layout) -> Self {
        let (height, len) = (layout.dims[1] as i32, layout.dims[0] * layout.element);
        Self {
            base: memory.base,
            stride: memory.strides[1],
            mask: -1,
            top: 0,
            height,
            len,
            outside: std::ptr::null(),
            streams: false,
        }
    }

    #[inline(always)]
    pub fn at(&self, y: i32) -> *mut u8 {
        self.base.wrapping_offset((y & self.mask) as isize * self.stride)
    }

    /// Whether each row starts where the one above it ends.
    #[inline(always)]
    pub fn are_adjacent(&self) -> bool {
        self.mask == -1 && self.stride == self.len as isize
    }

    /// Keeps the rows of a whole image from being [joined](Tile::joined).
    pub fn keep_apart(&mut self) {
        self.mask &= i32::MAX;
    }

    /// Some adjacent rows as one, which stands for every row.
    #[inline(always)]
    fn joined(self, rows: &Range<i32>) -> Self {
        Self { base: self.at(rows.start), mask: 0, len: self.len * rows.len(), ..self }
    }

    #[inline(always)]
    fn assert_holds<T>(&self) {
        assert!(self.height > 0 && (self.base.addr() | self.stride as usize).is_multiple_of(align_of::<T>()));
    }
}

/// The rows of an input, as elements of `T`.
///
/// If the footprint has a radius in x, a row starts that many pixels left of the image and has them on the right
/// too, filled by the border mode. At least two further vectors can then be read; their contents mean nothing.
#[derive(Clone, Copy)]
pub struct Source<'a, T> {
    pub(super) rows: Rows,
    elements: PhantomData<&'a [T]>,
}

impl<'a, T: Pod> Source<'a, T> {
    /// # Safety
    /// The rows are readable, and nothing writes to them, for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(rows: Rows) -> Self {
        rows.assert_holds::<T>();
        Self { rows, elements: PhantomData }
    }

    /// Any row that the footprint covers. Above and below the image, the border mode supplies it.
    #[inline(always)]
    pub fn row(&self, y: i32) -> &'a [T] {
        let rows = &self.rows;
        let inside = y.max(rows.top).min(rows.height - 1);
        let start = if inside == y || rows.outside.is_null() { rows.at(inside) } else { rows.outside };
        // SAFETY: the promise of `new`; the row is one of the plane's.
        unsafe { std::slice::from_raw_parts(start.cast(), rows.len / size_of::<T>()) }
    }

    pub fn height(&self) -> i32 {
        self.rows.height
    }

    /// For a stage that reads all over an image, and cannot afford a slice for each access.
    pub fn addresses(&self) -> Rows {
        self.rows
    }
}

/// Some rows of an output, as elements of `T`.
pub struct Sink<'a, T> {
    rows: Rows,
    range: Range<i32>,
    elements: PhantomData<&'a mut [T]>,
}

impl<'a, T: Pod> Sink<'a, T> {
    /// # Safety
    /// The rows in `range` are distinct and writable, and nothing else accesses them, for `'a`.
    #[inline(always)]
    pub(super) unsafe fn new(rows: Rows, range: Range<i32>) -> Self {
        rows.assert_holds::<T>();
        Self { rows, range, elements: PhantomData }
    }

    pub fn rows(&self) -> Range<i32> {
        self.range.clone()
    }

    #[inline(always)]
    pub fn row(&mut self, y: i32) -> &mut [T] {
        assert!(self.range.contains(&y));
        self.row_and_next(y).0
    }

    /// A row, and the one below it unless the first is the last of this sink.
    #[inline(always)]
    pub fn row_and_next(&mut self, y: i32) -> (&mut [T], Option<&mut [T]>) {
        assert!(self.range.contains(&y));
        // SAFETY: the promise of `new`; both rows are in the range, and `self` stays borrowed.
        let row = |y| unsafe {
            std::slice::from_raw_parts_mut(self.rows.at(y).cast(), self.rows.len / size_of::<T>())
        };
        (row(y), (y + 1 < self.range.end).then(|| row(y + 1)))
    }

    /// The rows from `y` on. Those past the last of this sink are empty.
    #[inline(always)]
    pub fn several<const N: usize>(&mut self, y: i32) -> [&mut [T]; N] {
        assert!(self.range.contains(&y));
        std::array::from_fn(|index| match y + index as i32 {
            // SAFETY: as in `row_and_next`.
            y if y < self.range.end => unsafe {
                std::slice::from_raw_parts_mut(self.rows.at(y).cast(), self.rows.len / size_of::<T>())
            },
            _ => &mut [],
        })
    }

    /// As [`Sink::row`], for a stage that stores each block once and reads none back.
    #[inline(always)]
    pub fn outlet(&mut self, y: i32) -> Outlet<'_, T> {
        let streams = self.rows.streams;
        Outlet::new(self.row(y), streams)
    }

    #[inline(always)]
    pub fn outlet_and_next(&mut self, y: i32) -> (Outlet<'_, T>, Option<Outlet<'_, T>>) {
        let streams = self.rows.streams;
        let (row, next) = self.row_and_next(y);
        (Outlet::new(row, streams), next.map(|next| Outlet::new(next, streams)))
    }

    /// Divides the rows into bands, for the threads of a [`Task`](super::Task).
    pub fn bands(self, height: usize) -> impl ExactSizeIterator<Item = Self> {
        let Range { start, end } = self.range;
        let band = move |top: i32| Self { range: top..end.min(top.saturating_add(height as i32)), ..self };
        (start..end).step_by(height).map(band)
    }
}

/// The rows that a [`RowStage`](super::RowStage) is asked for, with the inputs that they need.
///
/// A stage fills the whole of each sink row, and need not mind tails or narrow images. The driver makes a row at
/// least 64 pixels and 64 bytes long, and a whole number of bytes where a 1-bit plane is involved. It makes the
/// source rows as long as that requires, at up to twice the output's width. A reduction has no such help: it must
/// count only the columns of the [valid region](Inputs::valid).
pub struct Tile<'a> {
    pub inputs: Inputs<'a>,
    range: Range<i32>,
    /// Whether the rows of `range` are presented as one.
    is_joined: bool,
    sources: &'a [Rows],
    sinks: &'a [Rows],
    taken: Taken,
}

impl<'a> Tile<'a> {
    /// # Safety
    /// For `'a`, `sources` are readable and not written to, and the rows of `sinks` in `range` are distinct,
    /// writable and not otherwise accessed. Entries for values that are not planes are [`Rows::NONE`].
    pub unsafe fn new(inputs: Inputs<'a>, range: Range<i32>, sources: &'a [Rows], sinks: &'a [Rows]) -> Self {
        Self { inputs, range, is_joined: false, sources, sinks, taken: Taken::default() }
    }

    /// For a stage that treats every place alike: the same tile as one long row, if it is point-wise and all its
    /// rows are adjacent. That saves short rows their set-up and their tails. It takes over the outputs.
    #[inline(always)]
    pub fn joined(&self) -> Self {
        let joins = |rows: &Rows| {
            rows.base.is_null()
                || rows.are_adjacent() && rows.top <= self.range.start && self.range.end <= rows.height
        };
        let is_point = |read: &Read| matches!(read.footprint, Footprint::POINT | Footprint::Whole);
        let is_joined =
            self.sinks.iter().chain(self.sources).all(joins) && self.inputs.reads().iter().all(is_point);
        (0..self.sinks.len()).for_each(|index| self.taken.take(index));
        Self { range: self.range.clone(), is_joined, taken: Taken::default(), ..*self }
    }

    #[inline(always)]
    fn present(&self, rows: Rows) -> Rows {
        if self.is_joined { rows.joined(&self.range) } else { rows }
    }

    #[inline(always)]
    pub fn rows(&self) -> Range<i32> {
        self.range.start..if self.is_joined { self.range.start + 1 } else { self.range.end }
    }

    #[inline(always)]
    pub fn source<T: Pod>(&self, index: usize) -> Source<'a, T> {
        // SAFETY: the promise of `new`.
        unsafe { Source::new(self.present(self.sources[index])) }
    }

    /// Each output can be taken once.
    #[inline(always)]
    pub fn sink<T: Pod>(&self, index: usize) -> Sink<'a, T> {
        self.taken.take(index);
        // SAFETY: the promise of `new`, and the output is taken once.
        unsafe { Sink::new(self.present(self.sinks[index]), self.rows()) }
    }

    /// For a reduction: the valid part of each of the tile's rows of a point-wise input with one `T` in a pixel.
    #[inline(always)]
    pub fn valid_rows<T: Pod>(&self, index: usize) -> impl Iterator<Item = (i32, &'a [T])> {
        let (source, valid) = (self.source::<T>(index), self.inputs.valid(index));
        let rows = self.range.start.max(valid.start_y as i32)..self.range.end.min(valid.end_y as i32);
        rows.map(move |y| (y, &source.row(y)[valid.columns()]))
    }
}
