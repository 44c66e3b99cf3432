//! Takes the same list of bytes out of many rows.
//!
//! Bytes that go to one vector come from places near each other, so a few loads and shuffles fetch them all.

use super::axis::Axis;
use crate::kernels::prelude::*;

#[derive(Clone)]
pub struct Picker {
    /// The loads that a vector takes, side by side. With none, its bytes are fetched one at a time.
    pub windows: usize,
    /// For each vector, where the first window of each of its groups starts.
    starts: Vec<[u32; 2]>,
    /// For each byte, how far it is from that start.
    offsets: Scratch<u8>,
    places: Vec<u32>,
}

impl Picker {
    /// `places` fill whole vectors, and are below `len`, which is the least length of a row.
    pub fn new<S: Simd>(places: Vec<u32>, len: usize) -> Self {
        let bytes = group_bytes::<S>();
        let least = |group: &[u32]| group.iter().copied().fold(u32::MAX, u32::min);
        let spread = |group: &[u32]| group.iter().copied().fold(0, u32::max) - least(group);
        let windows = places.chunks(bytes).map(spread).fold(0, u32::max) as usize / bytes + 1;
        if !has_shuffles::<S>() || windows > 8 || windows * bytes > len.min(256) {
            return Self { windows: 0, starts: Vec::new(), offsets: Scratch::default(), places };
        }
        let start = |group: &[u32]| least(group).min((len - windows * bytes) as u32);
        let starts = |vector: &[u32]| [start(&vector[..bytes]), start(&vector[vector.len() - bytes..])];
        let offsets = places.chunks(bytes).flat_map(|group| {
            let start = start(group);
            group.iter().map(move |place| (place - start) as u8)
        });
        Self {
            windows,
            starts: places.chunks(S::u8s::LEN).map(starts).collect(),
            offsets: offsets.collect(),
            places: Vec::new(),
        }
    }

    /// Picks the nearest neighbours for the [`blocks`] of a row of `width`.
    pub fn nearest<S: Simd>(axis: Axis, width: usize, len: usize) -> Self {
        let columns = blocks(width, S::u8s::LEN).flat_map(|x| x..x + S::u8s::LEN);
        Self::new::<S>(columns.map(|x| axis.nearest(x as u32) as u32).collect(), len)
    }

    /// One vector of the list. The caller passes `self.windows`, so that it can make that a constant.
    #[inline(always)]
    pub fn pick<S: Simd>(&self, simd: S, row: &[u8], vector: usize, windows: usize) -> S::u8s {
        if windows == 0 {
            let places = &self.places[vector * S::u8s::LEN..][..S::u8s::LEN];
            let mut bytes = [0; 64];
            bytes.iter_mut().zip(places).for_each(|(byte, &place)| *byte = row[place as usize]);
            return load(simd, &bytes, 0);
        }
        let (starts, bytes) = (self.starts[vector], group_bytes::<S>());
        let offsets = u8::load(simd, &self.offsets, vector * S::u8s::LEN);
        let within = if windows == 1 { offsets } else { offsets & (bytes - 1) as u8 };
        let mut picked = offsets;
        for window in 0..windows {
            let loaded = load_groups(
                simd,
                #[inline(always)]
                |group| {
                    let start = starts[group] as usize + window * bytes;
                    &row[start..start + bytes]
                },
            );
            let found = shuffle_groups::<S>(loaded, within);
            picked = if window == 0 {
                found
            } else {
                offsets.simd_ge((window * bytes) as u8).select(found, picked)
            };
        }
        picked
    }

    /// Writes the list, which was made for the [`blocks`] of `out`.
    #[inline(always)]
    pub fn pick_row<S: Simd>(&self, simd: S, row: &[u8], out: &mut [u8]) {
        match self.windows {
            1 => self.pick_each(simd, row, out, 1),
            2 => self.pick_each(simd, row, out, 2),
            windows => self.pick_each(simd, row, out, windows),
        }
    }

    #[inline(always)]
    fn pick_each<S: Simd>(&self, simd: S, row: &[u8], out: &mut [u8], windows: usize) {
        for (vector, x) in blocks(out.len(), S::u8s::LEN).enumerate() {
            store(out, x, self.pick(simd, row, vector, windows));
        }
    }
}
