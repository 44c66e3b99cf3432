//! Borders around a valid region that is smaller than its image.
//!
//! With a defined border mode, the pixels outside an input's valid region count as outside the image. A ring may
//! have other readers, so those next to the region are replaced only while the one stage runs.

use std::ops::Range;

use smallvec::SmallVec;

use super::ring::fill;
use crate::stage::*;

/// Bytes that are replaced for the moment, and where they belong.
#[derive(Default)]
pub struct Frames {
    places: Vec<(usize, usize)>,
    bytes: Vec<u8>,
}

fn is_framed(read: &Read, view: &View) -> bool {
    read.border != Border::Undefined
        && read.footprint.radius() != Radius::default()
        && view.plane().is_some_and(|plane| view.valid != plane.bounds() && !view.valid.is_empty())
}

/// The rows in which a stage needs frames: those of its valid region, if any input needs one.
pub fn framed_rows(ports: &Ports, views: &[View]) -> Range<i32> {
    if !ports.reads.iter().any(|read| is_framed(read, &views[read.value.index()])) {
        return 0..0;
    }
    let output = ports.writes.iter().map(|value| &views[value.index()]).find(|view| view.plane().is_some());
    let valid = output.unwrap_or(&views[ports.reads[0].value.index()]).valid;
    valid.start_y as i32..valid.end_y as i32
}

impl Frames {
    /// Gives `stage` the sources for these rows, with a border around their valid regions.
    ///
    /// # Safety
    /// The sources with a radius in x are rings of this worker that hold what the rows need.
    pub unsafe fn around(
        &mut self,
        ports: &Ports,
        views: &[View],
        rows: &Range<i32>,
        sources: &[Rows],
        stage: impl FnOnce(&[Rows]),
    ) {
        let mut sources = SmallVec::<[Rows; 4]>::from_slice(sources);
        for (read, source) in ports.reads.iter().zip(&mut sources) {
            let view = &views[read.value.index()];
            if !is_framed(read, view) {
                continue;
            }
            let needed = read.footprint.rows(rows, source.height);
            (source.top, source.height) = (view.valid.start_y as i32, view.valid.end_y as i32);
            let (size, reach) = (view.layout.element, read.footprint.radius().x as usize);
            let constant = read.border.constant().map(|constant| u64::from(constant).to_le_bytes());
            for y in (needed.start.max(source.top)..needed.end.min(source.height)).filter(|_| reach > 0) {
                // SAFETY: the caller's promise.
                let row = unsafe { std::slice::from_raw_parts_mut(source.at(y), source.len) };
                let (left, rest) = row[view.valid.start_x as usize * size..].split_at_mut(reach * size);
                let (pixels, right) = rest.split_at_mut(view.valid.width() as usize * size);
                for (margin, edge) in [(left, 0), (&mut right[..reach * size], pixels.len() - size)] {
                    self.places.push((margin.as_mut_ptr().expose_provenance(), margin.len()));
                    self.bytes.extend_from_slice(margin);
                    fill(margin, &constant.as_ref().map_or(&pixels[edge..], |constant| constant)[..size]);
                }
            }
        }
        stage(&sources);
        while let Some((address, len)) = self.places.pop() {
            let saved = self.bytes.drain(self.bytes.len() - len..);
            // SAFETY: these bytes were just taken from there.
            unsafe { saved.as_slice().as_ptr().copy_to(std::ptr::with_exposed_provenance_mut(address), len) };
        }
    }
}
