//! Where a data object's contents are: in the library's memory, in the caller's, or inside another object.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Data;
use crate::stage::{ALIGNMENT, Buffer, Desc, Layout, Memory};
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{Format, MAX_PLANES, Rect, Result, bail, ensure};

pub enum Storage {
    /// The library's memory.
    Owned(Mutex<Buffers>),
    /// The caller's memory. A base is null while the caller has taken it back.
    Borrowed(Mutex<[Memory; MAX_PLANES]>),
    /// Part of an object that is not itself a view.
    View { root: Arc<Data>, windows: [Window; MAX_PLANES] },
    /// The levels of a pyramid or the items of an object array.
    Items(Vec<Arc<Data>>),
}

#[derive(Default)]
pub struct Buffers {
    /// One for each part, allocated at first use.
    parts: [Option<Buffer>; MAX_PLANES],
    /// The caller's memory that was swapped in for that of a tensor. The buffer stays: the caller has its address.
    substitute: Option<Memory>,
    /// Which parts have been moved to pinned memory, or could not be.
    is_pinned: [bool; MAX_PLANES],
}

/// The box of its root that one part of a view covers, in elements of the root's [`Layout`]. The view of a
/// formatless image has one window for all its parts, in pixels.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Window {
    pub part: usize,
    pub ranges: [Range<usize>; MAX_TENSOR_RANK],
}

impl Window {
    pub fn whole(desc: &Desc, part: usize) -> Self {
        Self { part, ranges: Layout::of(desc, part).dims.map(|dim| 0..dim) }
    }

    /// A box that is one element thick past the given dimensions.
    pub(super) fn new(part: usize, ranges: &[Range<usize>]) -> Self {
        Self { part, ranges: std::array::from_fn(|axis| ranges.get(axis).cloned().unwrap_or(0..1)) }
    }

    /// The elements of one plane that hold a rectangle of pixels, which must not split an element.
    pub(super) fn of_rect(format: Format, part: usize, rect: Rect) -> Result<Self> {
        let (step_x, step_y) = format.granularity();
        ensure!(
            (rect.start_x | rect.end_x).is_multiple_of(step_x)
                && (rect.start_y | rect.end_y).is_multiple_of(step_y),
            VX_ERROR_INVALID_PARAMETERS,
            "the region is {rect}; in {format:?} its corners must be at multiples of {step_x}x{step_y}"
        );
        let plane = rect.map(|coordinate| coordinate / format.plane(part).1);
        let mut columns = plane.columns();
        if format == Format::U1 {
            ensure!(
                columns.start.is_multiple_of(8),
                VX_ERROR_INVALID_PARAMETERS,
                "the region is {rect}; in U1 its start_x must be a multiple of 8"
            );
            columns = columns.start / 8..columns.end.div_ceil(8);
        }
        Ok(Self::new(part, &[columns, plane.start_y as usize..plane.end_y as usize]))
    }

    /// A box within this one, in the terms of this one's root.
    pub(super) fn narrowed(&self, inner: &Self) -> Self {
        let range = |axis: usize| {
            let (offset, inner) = (self.ranges[axis].start, &inner.ranges[axis]);
            offset + inner.start..offset + inner.end
        };
        Self { part: self.part, ranges: std::array::from_fn(range) }
    }

    fn rect(&self) -> Rect {
        let [x, y, ..] = &self.ranges;
        Rect { start_x: x.start as u32, start_y: y.start as u32, end_x: x.end as u32, end_y: y.end as u32 }
    }

    fn start(&self) -> [usize; MAX_TENSOR_RANK] {
        self.ranges.each_ref().map(|range| range.start)
    }

    /// Passes if a part of this description, at the start of the window, lies within the root.
    pub(super) fn check_holds(&self, (desc, part): (&Desc, usize), root: &Desc) -> Result<()> {
        let (own, outer) = (Layout::of(desc, part), Layout::of(root, self.part));
        let fits = |axis: usize| self.ranges[axis].start + own.dims[axis] <= outer.dims[axis];
        ensure!(
            own.element == outer.element && (0..MAX_TENSOR_RANK).all(fits),
            VX_ERROR_INVALID_FORMAT,
            "it is {desc}, which is not a part of {root}"
        );
        Ok(())
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.part == other.part
            && self.ranges.iter().zip(&other.ranges).all(|(a, b)| a.start < b.end && b.start < a.end)
    }
}

impl Storage {
    pub fn owned() -> Self {
        Self::Owned(Mutex::default())
    }

    /// Whether the contents are in the caller's memory, which may be swapped or change without notice.
    pub fn is_borrowed(&self) -> bool {
        match self {
            Self::Owned(buffers) => buffers.lock().substitute.is_some(),
            Self::Borrowed(_) => true,
            Self::View { root, .. } => root.storage.is_borrowed(),
            Self::Items(_) => false,
        }
    }

    pub(super) fn memory(&self, desc: &Desc, part: usize) -> Result<Memory> {
        let memory = self.locate(desc, part)?;
        ensure!(!memory.base.is_null(), VX_ERROR_NO_MEMORY, "{desc} has no memory: its handle is NULL");
        Ok(memory)
    }

    fn locate(&self, desc: &Desc, part: usize) -> Result<Memory> {
        match self {
            Self::Owned(buffers) => {
                let mut buffers = buffers.lock();
                if let Some(substitute) = buffers.substitute {
                    return Ok(substitute);
                }
                let layout = Layout::of(desc, part);
                let buffer = &mut buffers.parts[part];
                // Only a virtual object, at a new verification, can outgrow its buffer.
                buffer.take_if(|buffer| buffer.size() < layout.allocation());
                let buffer = match buffer {
                    Some(buffer) => buffer,
                    // Modules for MIVisionX may read a vector past the end.
                    None => buffer.insert(Buffer::new(layout.allocation() + ALIGNMENT)?),
                };
                Ok(buffer.memory(&layout))
            }
            Self::Borrowed(parts) => Ok(parts.lock()[part]),
            Self::View { .. } | Self::Items(_) => unreachable!("only a root has memory"),
        }
    }

    /// Moves a part of the library's to the buffer that `pinned` makes, unless that was tried before. Nobody may
    /// hold its address.
    pub(super) fn pin(&self, part: usize, pinned: impl FnOnce() -> Result<Buffer>) {
        let Self::Owned(buffers) = self else { return };
        let mut buffers = buffers.lock();
        if !std::mem::replace(&mut buffers.is_pinned[part], true)
            && let Ok(new) = pinned()
        {
            // SAFETY: the buffers are distinct, and hold this many bytes.
            unsafe {
                new.base().write_bytes(0, new.size());
                buffers.parts[part]
                    .iter()
                    .for_each(|old| old.base().copy_to(new.base(), old.size().min(new.size())));
            }
            buffers.parts[part] = Some(new);
        }
    }

    /// Gives each part a new base, and returns the old ones.
    pub(super) fn swap(&self, desc: &Desc, bases: &[*mut u8]) -> Result<[*mut u8; MAX_PLANES]> {
        let mut previous = [std::ptr::null_mut(); MAX_PLANES];
        match (self, desc) {
            (Self::Borrowed(parts), _) => {
                for ((memory, previous), &base) in parts.lock().iter_mut().zip(&mut previous).zip(bases) {
                    *previous = std::mem::replace(&mut memory.base, base);
                }
            }
            // The specification allows this only for a tensor created from a handle, but the Khronos suite needs it.
            (Self::Owned(buffers), Desc::Tensor(_)) => {
                let memory = self.locate(desc, 0)?;
                previous[0] = memory.base;
                buffers.lock().substitute = Some(Memory { base: bases[0], ..memory });
            }
            _ => {
                bail!(VX_ERROR_INVALID_PARAMETERS, "it was not created from a handle, so it has none to swap")
            }
        }
        Ok(previous)
    }
}

/// Where in its root a part of an object lies.
pub(super) struct Site<'a> {
    pub root: &'a Data,
    pub part: usize,
    pub start: [usize; MAX_TENSOR_RANK],
}

impl Site<'_> {
    /// The host's copy, whether or not it is current.
    pub fn memory(&self) -> Result<Memory> {
        Ok(self.root.storage.memory(&self.root.desc(), self.part)?.at(&self.start))
    }
}

impl Data {
    /// Allocates the library's memory for the object, so that no later access can fail for want of it.
    pub fn reserve(&self) -> Result<()> {
        let (storage, desc) = (&self.root().storage, self.root().desc());
        let parts = if storage.is_borrowed() || !desc.is_complete() { 0 } else { desc.parts() };
        (0..parts).try_for_each(|part| storage.memory(&desc, part).map(drop))
    }

    pub(super) fn site(&self, part: usize) -> Result<Site<'_>> {
        let Storage::View { root, windows } = &self.storage else {
            return Ok(Site { root: self, part, start: [0; _] });
        };
        let window = match root.desc() {
            Desc::Image(image) if root.is_formatless() => {
                Window::of_rect(image.format, part, windows[0].rect())?
            }
            _ => windows[part].clone(),
        };
        if root.scope.is_some() {
            // A verification may have settled the root anew, and not this view.
            window.check_holds((&self.desc(), part), &root.desc())?;
        }
        Ok(Site { root, part: window.part, start: window.start() })
    }
}
