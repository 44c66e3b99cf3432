//! The input of a scaling stage, in which a defined border stands for everything outside the valid region.

use std::ops::Range;

use super::axis::{Axis, valid_taps};
use super::bordered;
use crate::kernels::prelude::*;
use crate::types::Rect;

#[derive(Clone)]
pub struct Surround {
    input: ImageDesc,
    border: Border,
    /// Whether some taps lie outside the image.
    overhangs: bool,
    /// Copies of rows with the border drawn in, each with the row that it stands for.
    copies: Vec<(Option<i32>, Vec<u8>)>,
}

/// The rows for one tile.
pub struct Surrounded<'a> {
    surround: &'a mut Surround,
    source: Source<'a, u8>,
    /// What the border goes around, unless the source's rows can be used as they are.
    area: Option<Rect>,
}

impl Surround {
    /// For a stage that uses up to `depth` rows at once.
    pub fn new(input: ImageDesc, border: Border, overhangs: bool, depth: usize) -> Self {
        Self { input, border, overhangs, copies: vec![(None, Vec::new()); depth] }
    }

    pub fn read(&self, input: Image, output: &ImageDesc) -> Read {
        match self.border {
            // The nearest valid row may be anywhere.
            Border::Replicate => input.whole(),
            _ => {
                let radius = Radius { x: 0, y: self.overhangs.into() };
                input.scaled(input.height, output.height, radius, Border::Undefined)
            }
        }
    }

    pub fn read_on_gpu(&self, gpu: &Lowering) -> Read {
        gpu.input(0).anywhere(self.border)
    }

    /// The pixels of border on each side of a row. Without any, taps outside must go to the nearest column.
    pub fn margin(&self) -> usize {
        (self.overhangs && self.border.constant().is_some()).into()
    }

    pub fn row_len(&self) -> usize {
        self.input.width as usize + 2 * self.margin()
    }

    pub fn valid(&self, inputs: Inputs, axes: [Axis; 2]) -> Option<Rect> {
        Some(valid_taps(inputs.valid(0), axes.map(|axis| axis.to), |axis, index| {
            let (axis, nearest) = (axes[axis], axes[axis].nearest(index));
            if self.border == Border::Undefined { axis.taps(index) } else { nearest..nearest + 1 }
        }))
    }

    pub fn open<'a>(&'a mut self, tile: &Tile<'a>) -> Surrounded<'a> {
        let source = if self.border == Border::Replicate { tile.inputs.image(0) } else { tile.source(0) };
        let area = bordered(tile.inputs.valid(0), &self.input, self.border);
        let area = Some(area).filter(|&area| area != self.input.bounds() || self.margin() > 0);
        self.copies.iter_mut().for_each(|(held, _)| *held = None);
        Surrounded { surround: self, source, area }
    }
}

impl Surrounded<'_> {
    /// Makes some rows available to [`Self::row`], in place of earlier ones.
    #[inline(always)]
    pub fn prepare(&mut self, rows: Range<i32>) {
        if let Some(area) = self.area {
            rows.for_each(|y| self.copy(y, area));
        }
    }

    #[inline(always)]
    pub fn row(&self, y: i32) -> &[u8] {
        if self.area.is_some() { &self.surround.copies[self.slot(y)].1 } else { self.source.row(y) }
    }

    fn slot(&self, y: i32) -> usize {
        y.rem_euclid(self.surround.copies.len() as i32) as usize
    }

    fn copy(&mut self, y: i32, area: Rect) {
        let (slot, margin, len) = (self.slot(y), self.surround.margin(), self.surround.row_len());
        let (constant, (held, copy)) =
            (self.surround.border.constant().map(|value| value as u8), &mut self.surround.copies[slot]);
        if held.replace(y) == Some(y) {
            return;
        }
        copy.clear();
        let nearest = y.clamp(area.start_y as i32, area.end_y as i32 - 1);
        if let Some(constant) = constant.filter(|_| nearest != y) {
            return copy.resize(len, constant);
        }
        let pixels = &self.source.row(nearest)[area.columns()];
        copy.resize(margin + area.start_x as usize, constant.unwrap_or(pixels[0]));
        copy.extend_from_slice(pixels);
        copy.resize(len, constant.unwrap_or(pixels[pixels.len() - 1]));
    }
}
