//! Correlation with a large template, at a cost that grows only with its width.
//!
//! A Fourier transform down the columns of a band turns the sum over the template's rows into one product. Vectors
//! lie across the columns throughout, so nothing is shuffled. The left and the right half of the image travel as the
//! real and the imaginary part. In double precision the error is far below a half, so rounding gives the exact sums.

use std::f64::consts::TAU;

use crate::kernels::prelude::*;

/// Columns of windows that are worked on together, so that their spectra stay in cache.
const CHUNK: usize = 192;
/// Vectors of sums that are kept in registers.
const SUMS: usize = 4;
/// A number plus this has the nearest whole number in its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The spectra of some columns. The frequencies are in the order that the transform leaves them in.
#[derive(Clone, Default)]
struct Spectra {
    /// For each frequency, a row of real and a row of imaginary parts.
    parts: Scratch<f64>,
    pitch: usize,
    /// A vector's width of columns, as it is transformed.
    strip: Scratch<f64>,
}

#[inline(always)]
fn read<S: Simd>(simd: S, parts: &[f64], x: usize, pitch: usize) -> [S::f64s; 2] {
    [load(simd, parts, x), load(simd, parts, x + pitch)]
}

#[inline(always)]
fn write<S: Simd>(parts: &mut [f64], x: usize, pitch: usize, [real, imaginary]: [S::f64s; 2]) {
    store(parts, x, real);
    store(parts, x + pitch, imaginary);
}

/// `sum + a * (cos - i sin)`.
#[inline(always)]
fn add_turned<S: Simd>(sum: [S::f64s; 2], a: [S::f64s; 2], [cos, sin]: [f64; 2]) -> [S::f64s; 2] {
    [a[0].mul_add(cos, a[1].mul_add(sin, sum[0])), a[1].mul_add(cos, a[0].mul_add(-sin, sum[1]))]
}

/// In place, by halves. The inverse undoes the steps in reverse, and leaves a factor of the length.
#[inline(always)]
fn transform<S: Simd, const IS_INVERSE: bool>(simd: S, strip: &mut [f64], roots: &[[f64; 2]]) {
    let (lanes, steps, zero) = (S::f64s::LEN, roots.len().ilog2(), [S::f64s::splat(simd, 0.0); 2]);
    for step in 0..=steps {
        let skip = if IS_INVERSE { steps - step } else { step };
        let half = (roots.len() >> skip) * 2 * lanes;
        for group in strip.chunks_exact_mut(2 * half) {
            let (upper, lower) = group.split_at_mut(half);
            for (index, (upper, lower)) in
                upper.chunks_exact_mut(2 * lanes).zip(lower.chunks_exact_mut(2 * lanes)).enumerate()
            {
                let ([cos, sin], a, b) =
                    (roots[index << skip], read(simd, upper, 0, lanes), read(simd, lower, 0, lanes));
                let b = if IS_INVERSE { add_turned::<S>(zero, b, [cos, -sin]) } else { b };
                let difference = [a[0] - b[0], a[1] - b[1]];
                write::<S>(upper, 0, lanes, [a[0] + b[0], a[1] + b[1]]);
                write::<S>(
                    lower,
                    0,
                    lanes,
                    if IS_INVERSE { difference } else { add_turned::<S>(zero, difference, [cos, sin]) },
                );
            }
        }
    }
}

impl Spectra {
    /// Transforms `columns` columns from each of `lefts`, from row `top` down. Past the image, pixels are 0.
    #[inline(always)]
    fn analyse<S: Simd>(
        &mut self,
        simd: S,
        image: Source<u8>,
        top: i32,
        lefts: [usize; 2],
        columns: usize,
        roots: &[[f64; 2]],
    ) {
        // An odd number of cache lines keeps the rows in different sets of the cache.
        self.pitch = columns.next_multiple_of(8) | 8;
        let (lanes, pitch, length) = (S::f64s::LEN, self.pitch, 2 * roots.len());
        let (parts, strip) = (self.parts.room(2 * length * pitch), self.strip.room(2 * length * lanes));
        for x in (0..columns).step_by(lanes) {
            for (y, cell) in (top..).zip(strip.chunks_exact_mut(2 * lanes)) {
                let row = if y < image.height() { image.row(y) } else { &[] };
                for (part, left) in cell.chunks_exact_mut(lanes).zip(lefts) {
                    let pixels = row.get(left + x..).unwrap_or_default();
                    let whole = match pixels.get(..lanes) {
                        Some(pixels) => S::u64s::from_fn(
                            simd,
                            #[inline(always)]
                            |lane| pixels[lane].into(),
                        ),
                        None => {
                            S::u64s::from_fn(simd, |lane| pixels.get(lane).map_or(0, |&pixel| pixel.into()))
                        }
                    };
                    store(part, 0, S::f64s::from_bits(whole | ROUNDER.to_bits()) - ROUNDER);
                }
            }
            transform::<S, false>(simd, strip, roots);
            for (row, cell) in parts.chunks_exact_mut(2 * pitch).zip(strip.chunks_exact(2 * lanes)) {
                write::<S>(row, x, pitch, read(simd, cell, 0, lanes));
            }
        }
    }

    /// Replaces the first `columns` spectra with those of their windows' sums.
    #[inline(always)]
    fn correlate<S: Simd>(&mut self, simd: S, template: &Self, width: usize, columns: usize) {
        let (lanes, pitch) = (S::f64s::LEN, self.pitch);
        for (row, weights) in
            self.parts.chunks_exact_mut(2 * pitch).zip(template.parts.chunks_exact(2 * template.pitch))
        {
            for x in (0..columns).step_by(SUMS * lanes) {
                let mut sums = [[S::f64s::splat(simd, 0.0); 2]; SUMS];
                let windows = row[x..].windows(SUMS * lanes).zip(row[pitch + x..].windows(SUMS * lanes));
                for ((real, imaginary), (&cos, &sin)) in
                    windows.zip(weights[..width].iter().zip(&weights[template.pitch..]))
                {
                    sums = unrolled(
                        #[inline(always)]
                        |i| {
                            add_turned::<S>(
                                sums[i],
                                [load(simd, real, i * lanes), load(simd, imaginary, i * lanes)],
                                [cos, sin],
                            )
                        },
                    );
                }
                for (index, sum) in sums.into_iter().enumerate() {
                    write::<S>(row, x + index * lanes, pitch, sum);
                }
            }
        }
    }

    /// The inverse of [`Spectra::analyse`], into all the rows of `sink`.
    #[inline(always)]
    fn synthesise<S: Simd>(
        &mut self,
        simd: S,
        sink: &mut Sink<u32>,
        lefts: [usize; 2],
        columns: usize,
        roots: &[[f64; 2]],
    ) {
        let (lanes, pitch, scale) = (S::f64s::LEN, self.pitch, 0.5 / roots.len() as f64);
        for x in (0..columns).step_by(lanes) {
            for (row, cell) in self.parts.chunks_exact(2 * pitch).zip(self.strip.chunks_exact_mut(2 * lanes))
            {
                write::<S>(cell, 0, lanes, read(simd, row, x, pitch));
            }
            transform::<S, true>(simd, &mut self.strip, roots);
            for (y, cell) in sink.rows().zip(self.strip.chunks_exact(2 * lanes)) {
                let ([real, imaginary], row) = (read(simd, cell, 0, lanes), sink.row(y));
                let sums = (real * scale + ROUNDER).to_bits().narrow((imaginary * scale + ROUNDER).to_bits());
                for (sums, left) in sums.as_slice().chunks_exact(lanes).zip(lefts) {
                    let out = row.get_mut(left + x..).unwrap_or_default();
                    match out.get_mut(..lanes) {
                        Some(out) => out.copy_from_slice(sums),
                        None => out.iter_mut().zip(sums).for_each(|(out, sum)| *out = *sum),
                    }
                }
            }
        }
    }
}

/// Reads an image and a template, and writes the U32 sum of their products for each window.
#[derive(Clone, Default)]
pub struct SpectralCorrelation {
    /// The cosines and sines of half a turn.
    roots: Vec<[f64; 2]>,
    template: Spectra,
    /// One for each thread.
    bands: Vec<Spectra>,
}

impl SpectralCorrelation {
    /// Whether this is faster than summing directly, which AVX-512 does four times as fast. The sums are the same.
    pub fn pays_for((width, height): (u32, u32)) -> bool {
        #[cfg(target_arch = "x86_64")]
        let least_area = if Level::new().as_avx512().is_some() { 48 * 48 } else { 24 * 24 };
        #[cfg(not(target_arch = "x86_64"))]
        let least_area = 24 * 24;
        width.min(height) >= 16 && width * height >= least_area
    }
}

impl Task for SpectralCorrelation {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (image, template, sink) = (inputs.image::<u8>(0), inputs.image::<u8>(1), outputs.image::<u32>(0));
        let (width, height) = (template.row(0).len(), template.height() as usize);
        let (half, rows) = ((image.row(0).len() + 1 - width).div_ceil(2), sink.rows().len());
        let cycles = (half * rows * (width / 2 + 16)) as u64;
        self.bands.resize_with(machine.workers(cycles), Spectra::default);
        let share = rows.div_ceil(self.bands.len());
        // A transform of this length is right for all but the last `height - 1` of its rows.
        let lengths = [1, 2, 4].map(|factor| factor * height.next_power_of_two());
        let length = lengths
            .into_iter()
            .min_by_key(|length| length * share.div_ceil(length + 1 - height))
            .unwrap_or(lengths[0]);
        if self.roots.len() != length / 2 {
            let angles = (0..length / 2).map(|index| TAU * index as f64 / length as f64);
            self.roots = angles.map(|angle| [angle.cos(), angle.sin()]).collect();
        }
        vectorized!(machine.level, |simd| self.template.analyse(
            simd,
            template,
            0,
            [0, width],
            width,
            &self.roots
        ));

        machine.for_each(cycles, sink.bands(share).zip(&mut self.bands), |(share, spectra)| {
            for mut band in share.bands(length + 1 - height) {
                vectorized!(machine.level, |simd| for left in (0..half).step_by(CHUNK) {
                    let (lefts, columns) =
                        ([left, half + left], CHUNK.min(half - left).next_multiple_of(SUMS * 8));
                    spectra.analyse(simd, image, band.rows().start, lefts, columns + width - 1, &self.roots);
                    spectra.correlate(simd, &self.template, width, columns);
                    spectra.synthesise(simd, &mut band, lefts, columns, &self.roots);
                });
            }
        });
        Ok(())
    }
}
