//! How the contents of data objects lie in memory.

use std::alloc;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use memmap2::{Advice, MmapMut};

use super::Desc;
use crate::types::c::vx_pixel_value_t;
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Format, Result, error};

/// Library-owned rows start on a cache line, which is also the widest vector.
pub const ALIGNMENT: usize = 64;

/// An array is its count of items, as a `usize`, and then the items from this offset.
pub const ARRAY_HEADER: usize = ALIGNMENT;

/// A user data object is the number of its last bytes that are not valid, as a `usize`, and then its bytes from
/// this offset.
pub const USER_DATA_HEADER: usize = ALIGNMENT;

/// The contents of a threshold. A binary threshold keeps its value in `lower`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Thresholds {
    pub lower: vx_pixel_value_t,
    pub upper: vx_pixel_value_t,
    pub on_true: vx_pixel_value_t,
    pub on_false: vx_pixel_value_t,
}

pub type Strides = [isize; MAX_TENSOR_RANK];

/// The shape of one part of a data object: a grid of equal elements, first dimension fastest.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Layout {
    /// Bytes in an element. The element of a 1-bit image is a byte of eight pixels.
    pub element: usize,
    pub dims: [usize; MAX_TENSOR_RANK],
    /// The bits of each row's last byte that belong to the part. The others may be a neighbour's pixels.
    pub last_byte: u8,
    /// What the length of a row is rounded up to when the library allocates the part.
    row_alignment: usize,
}

impl Layout {
    pub fn grid(element: usize, dims: &[usize]) -> Self {
        let dims = std::array::from_fn(|axis| dims.get(axis).copied().unwrap_or(1));
        Self { element, dims, last_byte: u8::MAX, row_alignment: 1 }
    }

    pub fn of(desc: &Desc, part: usize) -> Self {
        if let Some(plane) = desc.plane(part) {
            let element = plane.format.bytes(1);
            let columns = if plane.format == Format::U1 { plane.row_bytes() } else { plane.width as usize };
            let spare_bits = (plane.width as usize * plane.format.bits()).wrapping_neg() % 8;
            let grid = Self::grid(element, &[columns, plane.height as usize]);
            // Clients index a mapped remap table by its width, whatever stride they are told. Rows of bits are so
            // short that they gain more from being joined than from being aligned.
            let is_dense = matches!(desc, Desc::Remap(_)) || plane.format == Format::U1;
            let row_alignment = if is_dense { 1 } else { ALIGNMENT };
            return Self { last_byte: u8::MAX >> spare_bits, row_alignment, ..grid };
        }
        match desc {
            Desc::Scalar(d) => Self::grid(d.item.size, &[]),
            Desc::Array(d) => {
                Self::grid(1, &[d.item.size.saturating_mul(d.capacity).saturating_add(ARRAY_HEADER)])
            }
            Desc::UserData(d) => Self::grid(1, &[d.size.saturating_add(USER_DATA_HEADER)]),
            Desc::Matrix(d) => Self::grid(d.item.size, &[d.columns, d.rows]),
            Desc::Convolution(d) => Self::grid(size_of::<i16>(), &[d.columns, d.rows]),
            Desc::Distribution(d) => Self::grid(size_of::<u32>(), &[d.bins]),
            Desc::Lut(d) => Self::grid(d.item.size, &[d.count]),
            Desc::Threshold(_) => Self::grid(size_of::<Thresholds>(), &[]),
            Desc::Tensor(d) if d.rank > 0 => Self::grid(d.item.size, &d.dims),
            _ => Self::grid(0, &[]),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.element == 0 || self.dims.contains(&0)
    }

    /// Bytes that the library allocates for the part; `usize::MAX` on overflow.
    pub fn allocation(&self) -> usize {
        self.dims[1..].iter().fold(self.pitch(), |bytes, &dim| bytes.saturating_mul(dim))
    }

    fn pitch(&self) -> usize {
        let row = self.element.saturating_mul(self.dims[0]);
        row.checked_next_multiple_of(self.row_alignment).unwrap_or(usize::MAX)
    }

    /// The strides of a part that the library allocated.
    pub fn strides(&self) -> Strides {
        let mut strides = [self.element as isize; MAX_TENSOR_RANK];
        strides[1] = self.pitch() as isize;
        for axis in 2..MAX_TENSOR_RANK {
            strides[axis] = strides[axis - 1] * self.dims[axis - 1] as isize;
        }
        strides
    }
}

/// Where a part lies. It is only an address: whoever dereferences it answers for its lifetime.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Memory {
    pub base: *mut u8,
    /// In bytes.
    pub strides: Strides,
}

// SAFETY: an address can go anywhere; every access through it is `unsafe` on its own account.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    pub const NULL: Self = Self { base: std::ptr::null_mut(), strides: [0; MAX_TENSOR_RANK] };

    /// Memory whose strides past the given ones do not matter, because their dimensions are 1.
    pub fn new(base: *mut u8, strides: &[isize]) -> Self {
        Self { base, strides: std::array::from_fn(|axis| strides.get(axis).copied().unwrap_or(0)) }
    }

    /// The same grid, starting at another element.
    pub fn at(&self, index: &[usize]) -> Self {
        let offset = index.iter().zip(self.strides).map(|(&i, stride)| i as isize * stride).sum();
        Self { base: self.base.wrapping_offset(offset), ..*self }
    }

    /// The addresses from the lowest byte of the part to past its highest.
    pub fn span(&self, layout: &Layout) -> Range<usize> {
        let (mut low, mut high) = (self.base.addr(), self.base.addr() + layout.element);
        for (&dim, &stride) in layout.dims.iter().zip(&self.strides) {
            let reach = dim.saturating_sub(1) * stride.unsigned_abs();
            if stride < 0 { low -= reach } else { high += reach }
        }
        low..high
    }

    /// Copies a grid from `source`. The two may overlap within a row.
    ///
    /// # Safety
    /// Every element of `layout` is readable at `source` and writable here.
    pub unsafe fn copy_from(&self, source: &Memory, layout: &Layout) {
        if !layout.is_empty() {
            let axis = layout.dims.iter().rposition(|&dim| dim > 1).unwrap_or(0);
            // SAFETY: the caller's promise.
            unsafe { self.copy_axis(source, layout, axis) }
        }
    }

    unsafe fn copy_axis(&self, source: &Memory, layout: &Layout, axis: usize) {
        let (count, element) = (layout.dims[axis], layout.element);
        let step = |memory: &Memory, i: usize| Memory {
            base: memory.base.wrapping_offset(i as isize * memory.strides[axis]),
            ..*memory
        };
        // SAFETY: every address below is that of an element of the layout, which the caller vouches for.
        unsafe {
            if axis > 0 {
                return (0..count).for_each(|i| step(self, i).copy_axis(&step(source, i), layout, axis - 1));
            }
            if self.strides[0] == element as isize && source.strides[0] == element as isize {
                copy_row(source.base, self.base, count * element, layout.last_byte);
            } else {
                (0..count).for_each(|i| step(source, i).base.copy_to(step(self, i).base, element));
            }
        }
    }
}

/// Copies a row, of whose last byte only the bits in `last_byte` change.
///
/// # Safety
/// `len` is not zero, and that many bytes are readable at `from` and writable at `to`.
#[inline(always)]
pub unsafe fn copy_row(from: *const u8, to: *mut u8, len: usize, last_byte: u8) {
    // SAFETY: the caller's promise.
    unsafe {
        if last_byte == u8::MAX {
            return from.copy_to(to, len);
        }
        let last = *from.add(len - 1) & last_byte | *to.add(len - 1) & !last_byte;
        from.copy_to(to, len - 1);
        *to.add(len - 1) = last;
    }
}

/// Zeroed, aligned bytes that never move.
pub struct Buffer {
    start: NonNull<u8>,
    len: usize,
    /// What frees the bytes, unless they are from the heap.
    lender: Option<Box<dyn Send + Sync>>,
}

// SAFETY: the buffer owns its allocation and hands out only raw addresses.
unsafe impl Send for Buffer {}
// SAFETY: as above.
unsafe impl Sync for Buffer {}

impl Buffer {
    pub fn new(len: usize) -> Result<Self> {
        if let Some(buffer) = Self::in_huge_pages(len) {
            return Ok(buffer);
        }
        // SAFETY: the layout is never empty.
        let start = Self::layout(len).and_then(|layout| NonNull::new(unsafe { alloc::alloc_zeroed(layout) }));
        let start =
            start.ok_or_else(|| error!(VX_ERROR_NO_MEMORY, "{len} bytes of memory are not available"))?;
        Ok(Self { start, len, lender: None })
    }

    /// For a frame, huge pages save address translations and spread its lines evenly over the caches.
    fn in_huge_pages(len: usize) -> Option<Self> {
        const HUGE_PAGE: usize = 2 << 20;
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        // A page that would be mostly empty stays in small pieces, which take memory only when they are used.
        let advised =
            Some(len.checked_add(HUGE_PAGE / 4)? / HUGE_PAGE * HUGE_PAGE).filter(|&bytes| bytes > 0)?;
        // Loads wait for earlier stores to the same place in any page, so frames start at different places.
        let offset = COUNT.fetch_add(1, Relaxed) % 16 * 21 * ALIGNMENT;
        let mut pages =
            MmapMut::map_anon((len + offset + ALIGNMENT).checked_next_multiple_of(HUGE_PAGE)?).ok()?;
        // A system without huge pages refuses the advice, and gives small ones.
        let _ = pages.advise_range(Advice::HugePage, 0, advised);
        let start = NonNull::from(&mut pages[offset..]).cast();
        // SAFETY: the mapping has these bytes, and does not move.
        Some(unsafe { Self::lent(start, len, Box::new(pages)) })
    }

    /// Bytes from elsewhere, which are not zeroed.
    ///
    /// # Safety
    /// `len` and [`ALIGNMENT`] more bytes at `start` are the buffer's alone until `lender` is dropped.
    pub unsafe fn lent(start: NonNull<u8>, len: usize, lender: Box<dyn Send + Sync>) -> Self {
        Self { start, len, lender: Some(lender) }
    }

    /// Aligned by hand: the allocator then takes zeroed pages from the system without touching them.
    fn layout(len: usize) -> Option<alloc::Layout> {
        alloc::Layout::array::<u8>(len.checked_add(ALIGNMENT)?).ok()
    }

    pub fn size(&self) -> usize {
        self.len
    }

    pub fn base(&self) -> *mut u8 {
        self.start.as_ptr().map_addr(|address| address.next_multiple_of(ALIGNMENT))
    }

    /// The buffer, laid out as the library lays out this part.
    pub fn memory(&self, layout: &Layout) -> Memory {
        assert!(layout.allocation() <= self.len);
        Memory { base: self.base(), strides: layout.strides() }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if let (Some(layout), None) = (Self::layout(self.len), &self.lender) {
            // SAFETY: `new` allocated `start` with this layout.
            unsafe { alloc::dealloc(self.start.as_ptr(), layout) }
        }
    }
}
