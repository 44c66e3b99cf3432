//! The pixels that discs of one size cover.
//!
//! Bits lie in strips that are one word wide, each from the top down. A small disc then touches a few cache lines,
//! and its rows are drawn a vector at a time.

#[derive(Clone, Default)]
pub struct Cover {
    height: usize,
    pixels: Vec<u64>,
    /// How far the disc reaches from its centre, in x and in y.
    reach: [usize; 2],
    disc: Vec<u64>,
}

impl Cover {
    /// Uncovers all pixels. From now on, a disc holds those that are nearer to its centre than `radius`, which is
    /// above zero.
    pub fn reset(&mut self, (width, height): (u32, u32), radius: f32) {
        self.height = height as usize;
        self.pixels.clear();
        self.pixels.resize(width.div_ceil(64) as usize * self.height, 0);

        let greatest_square = (f64::from(radius) * f64::from(radius)).ceil() as usize - 1;
        let [across, down] = [width, height].map(|side| greatest_square.isqrt().min(side as usize - 1));
        self.reach = [across, down];
        self.disc.clear();
        for left in (0..=2 * across).step_by(64) {
            let before = |column: usize| u64::MAX.unbounded_shr((left + 64).saturating_sub(column) as u32);
            self.disc.extend((0..=2 * down).map(|row| {
                let reach = (greatest_square - row.abs_diff(down).pow(2)).isqrt().min(across);
                before(across + reach + 1) & !before(across - reach)
            }));
        }
    }

    pub fn holds(&self, x: u32, y: u32) -> bool {
        self.pixels[x as usize / 64 * self.height + y as usize] >> (x % 64) & 1 != 0
    }

    pub fn add_disc(&mut self, x: u32, y: u32) {
        let ([across, down], y) = (self.reach, y as usize);
        let (left, rows) =
            (x as isize - across as isize, y.saturating_sub(down)..self.height.min(y + down + 1));
        let shift = left.rem_euclid(64) as u32;
        for (strip, disc) in (left.div_euclid(64)..).zip(self.disc.chunks(2 * down + 1)) {
            let disc = &disc[rows.start + down - y..];
            // A strip of the disc lies over two of the pixels.
            for (strip, mask) in [(strip, u64::MAX << shift), (strip + 1, !(u64::MAX << shift))] {
                let Ok(strip) = usize::try_from(strip) else { continue };
                let start = strip * self.height;
                let Some(words) = self.pixels.get_mut(start + rows.start..start + rows.end) else { return };
                words.iter_mut().zip(disc).for_each(|(word, bits)| *word |= bits.rotate_left(shift) & mask);
            }
        }
    }
}
