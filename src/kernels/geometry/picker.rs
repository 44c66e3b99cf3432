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
    /// The bytes in a vector, and the vectors in the list.
    shape: [usize; 2],
    /// The least length of a row.
    len: usize,
}

/// A picker's tables, in a form that loops can keep in registers.
#[derive(Clone, Copy)]
pub struct Picks<'a> {
    windows: usize,
    starts: &'a [[u32; 2]],
    offsets: &'a [u8],
    places: &'a [u32],
}

impl Picker {
    /// `places` fill whole vectors, and are below `len`, which is the least length of a row.
    pub fn new<S: Simd>(places: Vec<u32>, len: usize) -> Self {
        assert!(places.iter().all(|&place| (place as usize) < len));
        let (bytes, shape) = (group_bytes::<S>(), [S::u8s::LEN, places.len() / S::u8s::LEN]);
        let least = |group: &[u32]| group.iter().copied().fold(u32::MAX, u32::min);
        let spread = |group: &[u32]| group.iter().copied().fold(0, u32::max) - least(group);
        let windows = places.chunks(bytes).map(spread).fold(0, u32::max) as usize / bytes + 1;
        if !has_shuffles::<S>() || windows > 8 || windows * bytes > len.min(256) {
            return Self { windows: 0, starts: Vec::new(), offsets: Scratch::default(), places, shape, len };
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
            shape,
            len,
        }
    }

    /// Picks the nearest neighbours for the [`blocks`] of a row of `width`.
    pub fn nearest<S: Simd>(axis: Axis, width: usize, len: usize) -> Self {
        let columns = blocks(width, S::u8s::LEN).flat_map(|x| x..x + S::u8s::LEN);
        Self::new::<S>(columns.map(|x| axis.nearest(x as u32) as u32).collect(), len)
    }

    /// Checks that this many vectors can be picked from rows of this length. `windows` repeats the field, so that
    /// the caller can make it a constant.
    #[inline(always)]
    pub fn picks<S: Simd>(&self, windows: usize, vectors: usize, len: usize) -> Picks<'_> {
        assert!(
            windows == self.windows
                && S::u8s::LEN == self.shape[0]
                && vectors <= self.shape[1]
                && len >= self.len
        );
        Picks { windows, starts: &self.starts, offsets: &self.offsets, places: &self.places }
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
        let picks = self.picks::<S>(windows, out.len().div_ceil(S::u8s::LEN), row.len());
        for (vector, x) in blocks(out.len(), S::u8s::LEN).enumerate() {
            // SAFETY: `picks` has checked the row and the number of vectors.
            store(out, x, unsafe { picks.pick(simd, row, vector) });
        }
    }
}

impl Picks<'_> {
    /// One vector of the list. Checking the bounds here would double the work.
    ///
    /// # Safety
    /// `S`, the row and the vector are as [`Picker::picks`] was told.
    #[inline(always)]
    pub unsafe fn pick<S: Simd>(&self, simd: S, row: &[u8], vector: usize) -> S::u8s {
        let (lanes, bytes) = (vector * S::u8s::LEN..(vector + 1) * S::u8s::LEN, group_bytes::<S>());
        if self.windows == 0 {
            let mut picked = [0; 64];
            picked.iter_mut().zip(&self.places[lanes]).for_each(|(byte, &place)| *byte = row[place as usize]);
            return load(simd, &picked, 0);
        }
        // SAFETY: the caller's promise.
        let (starts, offsets) =
            unsafe { (self.starts.get_unchecked(vector), self.offsets.get_unchecked(lanes)) };
        let offsets = S::u8s::from_slice(simd, offsets);
        let within = if self.windows == 1 { offsets } else { offsets & (bytes - 1) as u8 };
        let mut picked = offsets;
        for window in 0..self.windows {
            let loaded = load_groups(
                simd,
                #[inline(always)]
                |group| {
                    let start = starts[group] as usize + window * bytes;
                    // SAFETY: the caller's promise, and every start leaves room in the row for all the windows.
                    unsafe { row.get_unchecked(start..start + bytes) }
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
}
