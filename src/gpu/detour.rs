//! Kernels expect aligned rows, dense tensors, and inputs that no output overlaps. Where a view of an object is not
//! so, they work on a copy.

use std::sync::Arc;

use super::{Allocation, Gpu, Grid, Place, Program, Stream};
use crate::stage::{Layout, Value, View};
use crate::types::{Format, Result};

/// Each thread moves one element of a grid of six dimensions.
const MOVE: &str = "
typedef struct { int count, element, from_offset, to_offset, dims[6], from_strides[6], to_strides[6]; } Words;
KERNEL(256, 1) run(GLOBAL const uchar *from, GLOBAL uchar *to, Words a) {
    int rest = GROUP_X * 256 + LOCAL_X;
    if (rest >= a.count) return;
    from += a.from_offset;
    to += a.to_offset;
    UNROLL for (int axis = 0; axis < 6; axis++) {
        from += rest % a.dims[axis] * a.from_strides[axis];
        to += rest % a.dims[axis] * a.to_strides[axis];
        rest /= a.dims[axis];
    }
    for (int byte = 0; byte < a.element; byte++) to[byte] = from[byte];
}";

#[derive(Default)]
pub struct Detours {
    /// Kept from run to run, each with its size.
    buffers: Vec<(Box<dyn Allocation>, usize)>,
    /// What is on a detour now, where it belongs, and whether it is written.
    taken: Vec<(Value, Place, bool)>,
    mover: Option<Arc<dyn Program>>,
}

fn is_regular(view: &View, place: &Place) -> bool {
    let Layout { dims, element, .. } = view.layout;
    match view.plane().map(|plane| plane.format) {
        Some(Format::U1) => true,
        Some(Format::F64) => (place.offset | place.strides[1] as usize).is_multiple_of(element),
        Some(_) => (place.offset | place.strides[1] as usize).is_multiple_of(16),
        None => {
            let dense = view.layout.strides();
            place.offset.is_multiple_of(16)
                && (0..dims.len()).all(|axis| dims[axis] == 1 || place.strides[axis] == dense[axis])
        }
    }
}

impl Detours {
    /// Moves a value to a buffer of its own if it is irregular, or if `is_overwritten`. `place` follows it.
    ///
    /// # Safety
    /// `place` holds the view's layout, and lives until the stream has finished.
    pub unsafe fn divert(
        &mut self,
        (gpu, stream): (&Gpu, &Stream),
        (value, view, place): (Value, &View, &mut Place),
        Usage { is_read, is_written, is_overwritten, .. }: Usage,
    ) -> Result<()> {
        if is_regular(view, place) && !is_overwritten {
            return Ok(());
        }
        let (index, size) = (self.taken.len(), view.layout.allocation());
        if self.buffers.get(index).is_none_or(|&(_, room)| room < size) {
            stream.finish()?;
            self.buffers.truncate(index);
            self.buffers.push((gpu.allocate(size)?, size));
        }
        if self.mover.is_none() {
            self.mover = Some(gpu.program(MOVE)?);
        }
        let home = std::mem::replace(place, Place::whole(self.buffers[index].0.handle(), &view.layout));
        self.taken.push((value, home, is_written));
        // SAFETY: the caller's promise, and the buffer holds the layout.
        if is_read { unsafe { self.copy(stream, &view.layout, &home, place) } } else { Ok(()) }
    }

    /// Ends all detours, and if `keep`, takes what was written to where it belongs.
    ///
    /// # Safety
    /// `views` and `places` are by value, and still as they were passed to [`Detours::divert`].
    pub unsafe fn end(
        &mut self,
        stream: &Stream,
        views: &[View],
        places: &mut [Place],
        keep: bool,
    ) -> Result<()> {
        let mut result = Ok(());
        while let Some((value, home, is_written)) = self.taken.pop() {
            let detour = std::mem::replace(&mut places[value.index()], home);
            if is_written && keep {
                // SAFETY: the promise of `divert`.
                result =
                    result.and(unsafe { self.copy(stream, &views[value.index()].layout, &detour, &home) });
            }
        }
        result
    }

    unsafe fn copy(&self, stream: &Stream, layout: &Layout, from: &Place, to: &Place) -> Result<()> {
        let count: usize = layout.dims.iter().product();
        let head = [count, layout.element, from.offset, to.offset].into_iter().chain(layout.dims);
        let strides = from.strides.into_iter().chain(to.strides).map(|stride| stride as usize);
        let words: smallvec::SmallVec<[u32; 22]> = head.chain(strides).map(|word| word as u32).collect();
        let grid = Grid { blocks: [count.div_ceil(256) as u32, 1], block: [256, 1] };
        let mover = self.mover.as_ref().expect("a detour has its program");
        // SAFETY: both places hold the layout.
        unsafe { stream.launch(mover, grid, &[from.buffer, to.buffer], &words) }
    }
}

/// What a launch does with a value.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Usage {
    pub is_read: bool,
    pub is_written: bool,
    /// It is an input, and an output of the launch shares its memory.
    pub is_overwritten: bool,
    /// That does no harm if they are exactly the same pixels.
    pub is_in_place: bool,
}
