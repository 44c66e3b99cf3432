//! Counts how often each byte occurs.
//!
//! Incrementing a counter in memory takes a cycle a pixel at best. A processor that can count the bits of a whole
//! vector does better with one bit for each pixel: it makes a mask for each value of either half of the byte, and
//! counts what each pair of masks has in common.

use crate::kernels::prelude::*;

/// The 32-bit lanes of the only vectors that are counted by masks.
const LANES: usize = 16;
/// Eight such vectors of pixels make one of masks.
const CHUNK: usize = 8 * 4 * LANES;
const CHUNKS: usize = 8;

/// A bit for each pixel of a batch.
type Masks = [[u32; LANES]; CHUNKS];

#[derive(Clone)]
#[repr(align(64))]
struct Batch {
    pixels: [u8; CHUNKS * CHUNK],
    /// For each value of either half of a byte, the pixels that have it.
    lows: [Masks; 16],
    highs: [Masks; 16],
    /// For each value, partial counts.
    counts: [[u32; LANES]; 256],
}

#[derive(Clone)]
pub struct Tally {
    /// Several sets, so that a run of one value does not wait on one counter.
    counters: Box<[[u32; 256]; 4]>,
    batch: Box<Batch>,
    /// The pixels in the batch that are not counted yet.
    waiting: usize,
    has_batched: bool,
}

impl Default for Tally {
    fn default() -> Self {
        let batch = Box::new(Batch {
            pixels: [0; _],
            lows: [[[0; _]; _]; _],
            highs: [[[0; _]; _]; _],
            counts: [[0; _]; _],
        });
        Self { counters: Box::new([[0; _]; _]), batch, waiting: 0, has_batched: false }
    }
}

fn count_singly(counters: &mut [[u32; 256]; 4], pixels: &[u8]) {
    let mut count = |set: usize, pixel: u8| {
        let counter = &mut counters[set % 4][usize::from(pixel)];
        *counter = counter.wrapping_add(1);
    };
    let (words, tail) = pixels.as_chunks::<8>();
    for word in words.iter().map(|&word| u64::from_le_bytes(word)) {
        (0..8).for_each(|index| count(index, (word >> (8 * index)) as u8));
    }
    tail.iter().for_each(|&pixel| count(0, pixel));
}

/// Transposes bits and vectors, so that vector `n` holds bit `n` of every pixel.
#[inline(always)]
fn bit_planes<S: Simd>(simd: S, pixels: &[u8]) -> [S::u32s; 8] {
    #[inline(always)]
    fn exchange<S: Simd, const DISTANCE: usize>(planes: [S::u32s; 8], mask: u32) -> [S::u32s; 8] {
        unrolled(
            #[inline(always)]
            |i| match i & DISTANCE {
                0 => planes[i] & mask | planes[i ^ DISTANCE] << DISTANCE as u32 & !mask,
                _ => planes[i ^ DISTANCE] >> DISTANCE as u32 & mask | planes[i] & !mask,
            },
        )
    }
    let vectors = unrolled(
        #[inline(always)]
        |i| load::<S, S::u8s>(simd, pixels, i * S::u8s::LEN).bitcast(),
    );
    exchange::<S, 4>(exchange::<S, 2>(exchange::<S, 1>(vectors, 0x5555_5555), 0x3333_3333), 0x0f0f_0f0f)
}

/// For each value of four bits, the pixels that have it.
#[inline(always)]
fn decode<S: Simd>([a, b, c, d]: [S::u32s; 4]) -> [S::u32s; 16] {
    let (low, high) = ([!a & !b, a & !b, !a & b, a & b], [!c & !d, c & !d, !c & d, c & d]);
    unrolled(
        #[inline(always)]
        |value| low[value % 4] & high[value / 4],
    )
}

#[inline(always)]
fn load_masks<S: Simd>(simd: S, masks: &Masks) -> [S::u32s; CHUNKS] {
    unrolled(
        #[inline(always)]
        |chunk| load(simd, &masks[chunk], 0),
    )
}

impl Batch {
    #[inline(always)]
    fn count<S: Simd>(&mut self, simd: S) {
        for (chunk, pixels) in self.pixels.as_chunks::<CHUNK>().0.iter().enumerate() {
            let [a, b, c, d, e, f, g, h] = bit_planes(simd, pixels);
            let (lows, highs) = (decode::<S>([a, b, c, d]), decode::<S>([e, f, g, h]));
            for value in 0..16 {
                store(&mut self.lows[value][chunk], 0, lows[value]);
                store(&mut self.highs[value][chunk], 0, highs[value]);
            }
        }
        // Two values of the high half stay in registers, so that each mask that is loaded serves twice.
        for (highs, counts) in self.highs.as_chunks::<2>().0.iter().zip(self.counts.as_chunks_mut::<32>().0) {
            let highs = [load_masks(simd, &highs[0]), load_masks(simd, &highs[1])];
            for (low, lows) in self.lows.iter().enumerate() {
                let lows = load_masks(simd, lows);
                for (high, highs) in highs.iter().enumerate() {
                    let count = &mut counts[16 * high + low];
                    let mut sum: S::u32s = load(simd, count, 0);
                    for chunk in 0..CHUNKS {
                        sum += (lows[chunk] & highs[chunk]).count_ones();
                    }
                    store(count, 0, sum);
                }
            }
        }
    }
}

impl Tally {
    pub fn clear(&mut self) {
        self.counters.fill([0; _]);
        self.waiting = 0;
        if std::mem::take(&mut self.has_batched) {
            self.batch.counts.fill([0; _]);
        }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, mut pixels: &[u8]) {
        if S::u32s::LEN != LANES {
            return count_singly(&mut self.counters, pixels);
        }
        while !pixels.is_empty() {
            let room = &mut self.batch.pixels[self.waiting..];
            let taken;
            (taken, pixels) = pixels.split_at(room.len().min(pixels.len()));
            room[..taken.len()].copy_from_slice(taken);
            self.waiting += taken.len();
            if self.waiting == self.batch.pixels.len() {
                self.batch.count(simd);
                (self.waiting, self.has_batched) = (0, true);
            }
        }
    }

    /// Adds all that was counted to `totals`.
    pub fn drain_into(&mut self, totals: &mut [u64; 256]) {
        count_singly(&mut self.counters, &self.batch.pixels[..self.waiting]);
        for (value, total) in totals.iter_mut().enumerate() {
            let batched = if self.has_batched { &self.batch.counts[value][..] } else { &[] };
            let singly = self.counters.iter().map(|set| set[value]);
            *total += batched.iter().copied().chain(singly).map(u64::from).sum::<u64>();
        }
        self.clear();
    }
}
