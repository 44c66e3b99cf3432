//! What the driver still does for stages that work on the rows of whole images as they are.

use super::frame::framed_rows;
use super::*;
use crate::stage::{Rows, View};
use crate::types::Format;

/// A block, and the reach of the widest window on either side.
pub const LEAST_WIDTH: u32 = BLOCK + 16;

impl Route {
    fn lanes_of(&self, pass: &Pass) -> impl Iterator<Item = &Lane> {
        let sources = pass.sources.iter().flatten().map(|&(lane, _)| lane);
        sources.chain(pass.sinks.iter().flatten().copied()).map(|lane| &self.lanes[lane])
    }

    fn is_all_bits(&self, pass: &Pass) -> bool {
        self.lanes_of(pass).all(|lane| lane.plane.format == Format::U1)
    }

    /// Whether the rows of a pass would be out of step if they were joined, as only some end in spare bits.
    pub(super) fn is_ragged(&self, pass: &Pass) -> bool {
        pass.is_bare
            && !pass.width.is_multiple_of(8)
            && self.lanes_of(pass).any(|lane| lane.plane.format == Format::U1)
            && !self.is_all_bits(pass)
    }

    /// Whether this run can do without the copies that the route leaves out.
    pub(super) fn is_open(&self, ops: &[Op], views: &[View]) -> bool {
        let is_adjacent =
            |lane: &Lane| lane.ring.is_none() && views[lane.value.index()].rows().are_adjacent();
        self.passes.iter().filter(|pass| pass.is_bare).all(|pass| {
            // Rows of bits that are shorter than a vector can only be computed as one.
            let (bytes, least_rows) =
                (pass.width.div_ceil(8), (pass.height as u32 / self.steps).saturating_sub(1));
            let fills_vectors = bytes >= BLOCK
                || !self.is_all_bits(pass)
                || self.lanes_of(pass).all(is_adjacent) && bytes * least_rows >= BLOCK;
            fills_vectors && pass.op.is_none_or(|op| framed_rows(&ops[op].ports, views).is_empty())
        })
    }
}

/// The bits after the last pixel in rows of a 1-bit image. A stage overwrites them, but they may be a neighbour's.
#[derive(Default)]
pub struct SpareBits(Vec<u8>);

impl SpareBits {
    /// Notes the bits outside `last_byte` in these rows of the first sink.
    ///
    /// # Safety
    /// The rows are readable.
    pub unsafe fn save(&mut self, sinks: &[Rows], last_byte: u8, rows: &Range<i32>) {
        self.0.clear();
        if last_byte != u8::MAX {
            let sink = sinks[0];
            // SAFETY: the caller's promise.
            self.0.extend(rows.clone().map(|y| unsafe { *sink.at(y).add(sink.len - 1) } & !last_byte));
        }
    }

    /// # Safety
    /// The arguments are those of the last [`SpareBits::save`], and the rows are this worker's to write.
    pub unsafe fn restore(&self, sinks: &[Rows], last_byte: u8, rows: &Range<i32>) {
        for (spare, y) in self.0.iter().zip(rows.clone()) {
            // SAFETY: the caller's promise.
            let byte = unsafe { &mut *sinks[0].at(y).add(sinks[0].len - 1) };
            *byte = *byte & last_byte | spare;
        }
    }
}
