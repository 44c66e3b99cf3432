//! Grows the strong ridges along the weak ones, within the valid region.
//!
//! Each thread takes a band. Vector sweeps down and up reach most pixels without a branch, and a flood fill on
//! whole words follows the ridges that wind. One more fill then starts from the seams between the bands. The result
//! is every weak ridge that is connected to a strong one, so the order of all this does not show.

use std::ops::Range;

use crate::kernels::features::bitmap::{Bitmap, ones, read_rows};
use crate::kernels::prelude::*;
use crate::types::Rect;

/// Bits that have just become edges, and the index of their word.
type Front = Vec<(usize, u64)>;

/// Some rows of both bitmaps.
struct Band<'a> {
    ridges: &'a [u64],
    edges: &'a mut [u64],
    stride: usize,
    front: &'a mut Front,
}

impl Band<'_> {
    /// The words whose neighbours are all in the band, unless they are fewer than a vector.
    fn interior(&self) -> Option<Range<usize>> {
        let interior = self.stride + 1..self.edges.len().saturating_sub(self.stride + 1);
        (interior.len() >= Bitmap::VECTOR).then_some(interior)
    }

    /// The edges of a vector of words, and the pixels left and right of them.
    #[inline(always)]
    fn spread<S: Simd>(&self, simd: S, index: usize) -> S::u64s {
        let words = &self.edges[index - 1..][..S::u64s::LEN + 2];
        let [left, own, right]: [S::u64s; 3] = unrolled(
            #[inline(always)]
            |i| load(simd, words, i),
        );
        left >> 63 | own << 1 | own | own >> 1 | right << 63
    }

    /// Carries edges over from the row that the sweep has just left, and a few pixels along their own.
    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, words: Range<usize>, is_downward: bool) {
        for offset in blocks(words.len(), S::u64s::LEN) {
            let index = if is_downward { words.start + offset } else { words.end - S::u64s::LEN - offset };
            let behind = if is_downward { index - self.stride } else { index + self.stride };
            let (ridges, old): (S::u64s, S::u64s) =
                (load(simd, self.ridges, index), load(simd, self.edges, index));
            let mut edges = old | self.spread(simd, behind) & ridges;
            // A carry runs up a whole run of ridges. Downward there is no such thing.
            edges |= ((ridges + edges) ^ ridges) & ridges;
            let mut runs = ridges;
            for distance in [1, 2, 4] {
                edges |= edges >> distance & runs;
                runs &= runs >> distance;
            }
            store(self.edges, index, edges);
        }
    }

    /// Makes edges of the ridges among `seeds`, and of those that they touch in the same word.
    #[inline(always)]
    fn claim(&mut self, index: usize, seeds: u64) {
        let (Some(ridges), Some(edges)) = (self.ridges.get(index), self.edges.get_mut(index)) else { return };
        let open = ridges & !*edges;
        let (mut claimed, mut wider) = (0, seeds & open);
        if wider != 0 {
            while wider != claimed {
                (claimed, wider) = (wider, (wider << 1 | wider | wider >> 1) & open);
            }
            *edges |= claimed;
            self.front.push((index, claimed));
        }
    }

    /// Follows, as far as the band goes, every ridge in these words that touches an edge.
    #[inline(always)]
    fn flood<S: Simd>(&mut self, simd: S, words: Range<usize>) {
        for offset in blocks(words.len(), S::u64s::LEN) {
            let index = words.start + offset;
            let (ridges, edges): (S::u64s, S::u64s) =
                (load(simd, self.ridges, index), load(simd, self.edges, index));
            let near = self.spread(simd, index - self.stride)
                | self.spread(simd, index)
                | self.spread(simd, index + self.stride);
            let seeds = near & ridges & !edges;
            for lane in ones(seeds.simd_ne(0).to_bitmask()) {
                self.claim(index + lane as usize, seeds[lane as usize]);
            }
        }
        while let Some((index, bits)) = self.front.pop() {
            let rows = [index.wrapping_sub(self.stride), index + self.stride, index];
            rows[..2].iter().for_each(|&row| self.claim(row, bits << 1 | bits | bits >> 1));
            if bits << 63 | bits >> 63 != 0 {
                for row in rows {
                    self.claim(row.wrapping_sub(1), bits << 63);
                    self.claim(row.wrapping_add(1), bits >> 63);
                }
            }
        }
    }
}

/// Reads the weak and the strong ridges, and writes the edges. All are U1.
#[derive(Clone, Default)]
pub struct Hysteresis {
    size: (u32, u32),
    ridges: Bitmap,
    edges: Bitmap,
    /// One for each band.
    fronts: Vec<Front>,
}

impl Hysteresis {
    pub fn new(size: (u32, u32)) -> Self {
        Self { size, ..Self::default() }
    }

    fn trace_bands(&mut self, inputs: Inputs, height: usize, cycles: u64, machine: &Machine) {
        let (weak, strong, valid) = (inputs.image::<u8>(0), inputs.image::<u8>(1), inputs.valid(0));
        let stride = self.edges.stride;
        let bands = self
            .ridges
            .rows_mut()
            .chunks_mut(height * stride)
            .zip(self.edges.rows_mut().chunks_mut(height * stride));
        machine.for_each(
            cycles,
            bands.zip(&mut self.fronts).enumerate(),
            |(index, ((ridges, edges), front))| {
                read_rows(ridges, stride, weak, index * height, valid);
                read_rows(edges, stride, strong, index * height, valid);
                let mut band = Band { ridges, edges, stride, front };
                if let Some(interior) = band.interior() {
                    vectorized!(machine.level, |simd| {
                        band.sweep(simd, interior.clone(), true);
                        band.sweep(simd, interior.clone(), false);
                        band.flood(simd, interior);
                    });
                }
            },
        );
    }

    /// Floods from the words that are in no band's interior.
    fn cross_seams(&mut self, height: usize, level: Level) {
        let (stride, margin, len) = (self.edges.stride, self.edges.margin(), self.edges.rows().len());
        let mut whole = Band {
            ridges: &self.ridges.words,
            edges: &mut self.edges.words,
            stride,
            front: &mut self.fronts[0],
        };
        vectorized!(level, |simd| for seam in (0..len).step_by(height * stride).chain([len]) {
            let end = (seam + 2 * margin).min(len + margin);
            whole.flood(simd, seam.max(stride + 1)..end);
        });
    }
}

impl Task for Hysteresis {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        self.ridges.resize(self.size);
        self.edges.resize(self.size);
        let cycles = 12 * self.edges.words.len() as u64;
        self.fronts.resize_with(machine.workers(cycles), Front::new);
        let height = (self.size.1 as usize).div_ceil(self.fronts.len());
        self.trace_bands(inputs, height, cycles, machine);
        self.cross_seams(height, machine.level);

        // The rest of a row's last byte may be pixels of another image.
        let foreign = !(u8::MAX >> (self.size.0.wrapping_neg() % 8));
        machine.for_each(cycles, outputs.image::<u8>(0).bands(height), |mut sink| {
            for y in sink.rows() {
                let (words, out) = (&self.edges.rows()[y as usize * self.edges.stride..], sink.row(y));
                let (last, kept) = (out.len() - 1, out[out.len() - 1] & foreign);
                out.copy_from_slice(&bytemuck::cast_slice(words)[..=last]);
                out[last] |= kept;
            }
        });
        Ok(())
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        Some(inputs.valid(0))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        super::forest::add(gpu);
    }
}
