//! Takes the peaks of the response from the strongest down, and drops those too near to one that was taken.
//!
//! Each corner that is taken covers a disc in a bitmap, so judging a peak is reading one bit.

use super::cover::Cover;
use crate::kernels::features::Listing;
use crate::kernels::features::corners::{Corner, Corners};
use crate::kernels::prelude::*;
use crate::types::{ItemType, ensure};

/// Reads the responses and the least distance.
#[derive(Clone)]
pub struct Peaks {
    found: Corners,
    spacing: Spacing,
}

/// The part of the work that always stays on the processor. As a task, it reads an array of the peaks in row order,
/// and the least distance.
#[derive(Clone)]
struct Spacing {
    size: (u32, u32),
    listing: Listing,
    distance: f32,
    ranked: Vec<Corner>,
    spare: Vec<Corner>,
    cover: Cover,
}

/// A radix sort, strongest first. Equal corners stay in their order.
fn rank(corners: &mut Vec<Corner>, spare: &mut Vec<Corner>) {
    const DIGITS: usize = 1 << 11;
    spare.resize(corners.len(), Corner::default());
    for shift in [0, 11, 22] {
        let digit = |corner: &Corner| (!corner.score >> shift) as usize % DIGITS;
        let (mut places, mut total) = ([0_u32; DIGITS], 0);
        corners.iter().for_each(|corner| places[digit(corner)] += 1);
        for place in &mut places {
            (*place, total) = (total, total + *place);
        }
        for corner in corners.iter() {
            spare[places[digit(corner)] as usize] = *corner;
            places[digit(corner)] += 1;
        }
        std::mem::swap(corners, spare);
    }
}

impl Spacing {
    fn read_distance(&mut self, inputs: Inputs) -> Result<()> {
        self.distance = inputs.value(1);
        ensure!(
            (0.0..f32::INFINITY).contains(&self.distance),
            VX_ERROR_INVALID_VALUE,
            "parameter 2 (min_distance) is {}; it must be finite and at least 0",
            self.distance
        );
        Ok(())
    }

    fn choose(&mut self, peaks: impl Iterator<Item = Corner>, outputs: &Outputs) {
        self.ranked.clear();
        self.ranked.extend(peaks);
        rank(&mut self.ranked, &mut self.spare);
        // Peaks are never neighbours.
        if self.distance > 2.0 {
            self.thin_out();
        }
        let keypoints = self.ranked.iter().map(|corner| corner.keypoint(f32::from_bits(corner.score)));
        self.listing.write(outputs, keypoints, self.ranked.len());
    }

    fn thin_out(&mut self) {
        self.cover.reset(self.size, self.distance);
        self.ranked.retain(|&Corner { x, y, .. }| {
            let is_free = !self.cover.holds(x, y);
            if is_free {
                self.cover.add_disc(x, y);
            }
            is_free
        });
    }
}

impl Task for Spacing {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, _: &Machine) -> Result<()> {
        self.read_distance(inputs)?;
        self.choose(inputs.array(0).iter().copied(), outputs);
        Ok(())
    }
}

impl Peaks {
    pub fn new(size: (u32, u32), listing: Listing) -> Self {
        let (ranked, spare, cover) = Default::default();
        let spacing = Spacing { size, listing, distance: 0.0, ranked, spare, cover };
        Self { found: Corners::new(true, usize::MAX), spacing }
    }
}

impl RowStage for Peaks {
    fn cost(&self) -> u32 {
        16
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        self.found.clear();
        self.spacing.read_distance(inputs)
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        self.found.scan::<S, u32>(simd, tile);
    }

    fn merge(&mut self, other: &mut Self) {
        self.found.merge(&mut other.found);
    }

    fn finish(&mut self, _: Inputs, outputs: &Outputs) -> Result<()> {
        self.spacing.choose(self.found.in_order(), outputs);
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        const CORNER: &str = "item[0] = column;\nitem[1] = y;\nitem[2] = as_int(scores_at(column, y));";
        // A square of four pixels has at most one peak.
        let (width, height) = self.spacing.size;
        let capacity = width.div_ceil(2) as usize * height.div_ceil(2) as usize;
        let peaks = gpu.temporary(ArrayDesc { item: ItemType::of(VX_TYPE_COORDINATES3D), capacity }).value;
        self.found.gpu(gpu, (peaks, CORNER), None);
        let writes: Vec<_> =
            (0..=self.spacing.listing.is_counted.into()).map(|index| gpu.write(index)).collect();
        gpu.task(self.spacing.clone(), &[peaks, gpu.read(1).value], &writes);
    }
}
