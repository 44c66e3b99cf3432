//! Gathers the corners of a plane of scores, in which all other pixels are 0.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use fearless_simd::SimdIntElement;

use super::bitmap::ones;
use super::non_max::{is_peak, peak_shader};
use super::sparse::{any_above, for_blocks_where, windows, word_of};
use crate::kernels::marks;
use crate::kernels::prelude::*;

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Corner {
    pub x: u32,
    pub y: u32,
    pub score: u32,
}

impl Corner {
    pub fn keypoint(self, strength: f32) -> vx_keypoint_t {
        vx_keypoint_t {
            x: self.x as i32,
            y: self.y as i32,
            strength,
            tracking_status: 1,
            ..Default::default()
        }
    }
}

/// The part of a reduction that finds corners in the valid region of its input 0.
#[derive(Clone)]
pub struct Corners {
    /// Whether a corner must also be a peak among its eight neighbours.
    only_peaks: bool,
    /// How many of the first corners are needed. Others may be just counted.
    wanted: usize,
    count: usize,
    found: Vec<Corner>,
    /// Where each row's corners are in `found`.
    rows: Vec<(i32, Range<usize>)>,
    lowest_row: i32,
}

impl Corners {
    pub fn new(only_peaks: bool, wanted: usize) -> Self {
        Self { only_peaks, wanted, count: 0, found: Vec::new(), rows: Vec::new(), lowest_row: 0 }
    }

    /// Scores that are not valid suppress nothing.
    pub fn read(scores: Image) -> Read {
        scores.window(1, 1, Border::Constant(0))
    }

    pub fn clear(&mut self) {
        (self.count, self.lowest_row) = (0, 0);
        self.found.clear();
        self.rows.clear();
    }

    #[inline(always)]
    pub fn scan<S: Simd, T: SimdIntElement + Pod + Into<u32>>(&mut self, simd: S, tile: &Tile) {
        let (source, valid) = (tile.source::<T>(0), tile.inputs.valid(0));
        let (width, zero) = (valid.width() as usize, T::Native::<S>::splat(simd, T::zeroed()));
        for y in tile.rows().start.max(valid.start_y as i32)..tile.rows().end.min(valid.end_y as i32) {
            let rows: [_; 3] =
                unrolled(|i| &source.row(y - 1 + i as i32)[valid.start_x as usize..][..width + 66]);
            let (first, is_wanted) =
                (self.found.len(), self.found.len() < self.wanted || y < self.lowest_row);
            for_blocks_where(
                width.next_multiple_of(64),
                64,
                #[inline(always)]
                |x| any_above(simd, &rows[1][x + 1..][..64], zero),
                #[inline(always)]
                |x| {
                    let rows = windows(rows, x, 66);
                    let mut hits = match self.only_peaks {
                        true => word_of(
                            #[inline(always)]
                            |dx| is_peak::<S, T::Native<S>>(simd, rows, dx, 1),
                        ),
                        false => word_of(
                            #[inline(always)]
                            |dx| zero.simd_lt(load::<S, T::Native<S>>(simd, rows[1], dx + 1)),
                        ),
                    };
                    hits &= u64::MAX >> (x + 64).saturating_sub(width);
                    self.count += hits.count_ones() as usize;
                    if is_wanted {
                        let (left, y) = (valid.start_x + x as u32, y as u32);
                        let corner =
                            |dx: u32| Corner { x: left + dx, y, score: rows[1][dx as usize + 1].into() };
                        self.found.extend(ones(hits).map(corner));
                    }
                },
            );
            if self.found.len() > first {
                self.rows.push((y, first..self.found.len()));
                self.lowest_row = self.lowest_row.max(y);
            }
        }
    }

    pub fn merge(&mut self, other: &mut Self) {
        let offset = self.found.len();
        self.rows
            .extend(other.rows.drain(..).map(|(y, places)| (y, places.start + offset..places.end + offset)));
        self.found.append(&mut other.found);
        self.count += other.count;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Row by row, from the left.
    pub fn in_order(&mut self) -> impl Iterator<Item = Corner> {
        self.rows.sort_unstable_by_key(|&(y, _)| y);
        self.rows.iter().flat_map(|(_, places)| &self.found[places.clone()]).copied()
    }

    /// Lists the corners on a GPU, as [`marks::list`] does. The code of the items can read `scores`.
    pub fn gpu(&self, gpu: &mut Lowering, items: (Value, &str), total: Option<Value>) {
        let scores = gpu.input(0);
        let marks = gpu.temporary(scores.with_format(U1));
        let marking = match self.only_peaks {
            true => peak_shader(gpu, Self::read(scores), "mark = is_peak;"),
            false => gpu.pixels("mark = src > 0;").read("src", scores.point()),
        };
        marking.write("mark", marks.value);
        marks::list(gpu, marks, items, total).read("scores", scores.whole());
    }
}
