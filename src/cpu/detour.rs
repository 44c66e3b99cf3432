//! Stages expect packed, aligned rows, and outputs that share memory with nothing else. The application's memory
//! need not be so. Where it is not, a step works on a copy.

use std::ops::Range;

use crate::stage::{Buffer, Memory, Value, View};
use crate::types::Format::{Rgbx, U16, Uyvy, Yuyv};
use crate::types::Result;

/// A value of one step that lies in an object of the application.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Exposure {
    pub value: Value,
    pub written: bool,
    /// The step reads each row before it writes that row of any output, so it can work in place.
    pub read_ahead: bool,
}

#[derive(Default)]
pub struct Detours {
    /// Kept from run to run.
    buffers: Vec<Buffer>,
    /// What is on a detour now, and where it belongs.
    taken: Vec<(Exposure, Memory)>,
    spans: Vec<Range<usize>>,
}

fn is_regular(view: &View) -> bool {
    let View { layout, memory, .. } = view;
    // Stages take the channels of a colour pixel, and a pair of chroma samples, as bytes.
    let is_bytes = view.plane().is_some_and(|plane| matches!(plane.format, Rgbx | Uyvy | Yuyv | U16));
    let alignment = if is_bytes { 1 } else { 1 << layout.element.trailing_zeros().min(3) };
    let packed = |axis: usize, dense: isize| layout.dims[axis] == 1 || memory.strides[axis] == dense;
    let rows_fit = match view.plane() {
        Some(plane) => {
            let stride = memory.strides[1].unsigned_abs();
            packed(0, layout.element as isize) && stride % alignment == 0 && stride >= plane.row_bytes()
        }
        None => layout.strides().into_iter().enumerate().all(|(axis, dense)| packed(axis, dense)),
    };
    rows_fit && memory.base.addr() % alignment == 0
}

/// Whether two planes whose addresses interleave are in fact side by side in one image.
fn side_by_side(a: &View, b: &View) -> bool {
    let (Some(left), Some(right), stride) = (a.plane(), b.plane(), a.memory.strides[1]) else { return false };
    let apart =
        || (b.memory.base.addr().wrapping_sub(a.memory.base.addr()) as isize).rem_euclid(stride) as usize;
    stride > 0 && stride == b.memory.strides[1] && is_regular(a) && is_regular(b) && {
        left.row_bytes() <= apart() && apart() + right.row_bytes() <= stride as usize
    }
}

impl Detours {
    /// Runs `step` with every exposed value regular, and clear of every other output.
    ///
    /// # Safety
    /// The views of the exposed values point to live memory of their layout, which no other thread writes to.
    pub unsafe fn around(
        &mut self,
        views: &mut [View],
        exposed: &[Exposure],
        step: impl FnOnce(&mut [View]) -> Result<()>,
    ) -> Result<()> {
        self.taken.clear();
        self.spans.clear();
        self.spans.extend(exposed.iter().map(|exposure| {
            let view = &views[exposure.value.index()];
            view.memory.span(&view.layout)
        }));
        for (index, exposure) in exposed.iter().enumerate() {
            let view = &views[exposure.value.index()];
            if !is_regular(view) || self.collides(views, exposed, index) {
                self.taken.push((*exposure, view.memory));
            }
        }
        for (index, (exposure, home)) in self.taken.iter().enumerate() {
            let view = &mut views[exposure.value.index()];
            let size = view.layout.allocation();
            if self.buffers.get(index).is_none_or(|buffer| buffer.size() < size) {
                self.buffers.truncate(index);
                self.buffers.push(Buffer::new(size)?);
            }
            view.memory = self.buffers[index].memory(&view.layout);
            if !exposure.written {
                // SAFETY: the caller's promise, and the buffer holds the layout.
                unsafe { view.memory.copy_from(home, &view.layout) };
            }
        }
        step(views)?;
        for (exposure, home) in self.taken.iter().filter(|(exposure, _)| exposure.written) {
            let view = &views[exposure.value.index()];
            // SAFETY: as above.
            unsafe { home.copy_from(&view.memory, &view.layout) };
        }
        Ok(())
    }

    /// Whether an input shares memory with an output, or an output with an earlier one.
    fn collides(&self, views: &[View], exposed: &[Exposure], index: usize) -> bool {
        let (own, span) = (exposed[index], &self.spans[index]);
        let rivals = if own.written { &exposed[..index] } else { exposed };
        rivals.iter().zip(&self.spans).any(|(other, other_span)| {
            other.written && span.start < other_span.end && other_span.start < span.end && {
                let (a, b) = (&views[own.value.index()], &views[other.value.index()]);
                let in_place = own.read_ahead && a.memory == b.memory && a.layout == b.layout;
                !in_place && !side_by_side(a, b)
            }
        })
    }
}
