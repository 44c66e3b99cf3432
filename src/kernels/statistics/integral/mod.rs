//! The integral image. Pixels outside the valid region count as zero.
//!
//! Each row depends on the one above, so the threads first add up the columns of their bands. That gives every band
//! the row that it starts from.

mod shaders;

use std::ops::Range;

use crate::kernels::prelude::*;
use crate::types::Rect;

pub static INTEGRAL_IMAGE: Kernel = Kernel {
    name: "org.khronos.openvx.integral_image",
    id: VX_KERNEL_INTEGRAL_IMAGE as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let output = node.output_like(1, &input, &[U32])?;
    node.task(Integral::default(), &[input.value], &[output.value]);
    Ok(())
}

#[derive(Clone, Default)]
struct Integral {
    /// A row for each band: the integral of the row above it.
    above: Scratch<u32>,
}

impl Task for Integral {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (source, valid) = (inputs.image::<u8>(0), inputs.valid(0));
        let (width, height) = (source.row(0).len(), source.height() as usize);
        let cycles = (width * height / 2) as u64;
        let band = height.div_ceil(machine.workers(cycles));
        let rows = move |y: i32| {
            if (valid.start_y..valid.end_y).contains(&(y as u32)) {
                &source.row(y)[valid.columns()]
            } else {
                &[]
            }
        };

        let streams = machine.overflows_cache(5 * width * height);
        let pitch = width.next_multiple_of(ALIGNMENT);
        self.above.room(pitch * height.div_ceil(band)).fill(0);
        machine.for_each(cycles, self.above.chunks_mut(pitch).skip(1).enumerate(), |(index, sums)| {
            let band = (index * band) as i32..((index + 1) * band) as i32;
            vectorized!(machine.level, |simd| add_columns(simd, band, rows, &mut sums[valid.columns()]));
            sums.iter_mut().fold(0, |total: u32, sum| {
                *sum = sum.wrapping_add(total);
                *sum
            });
        });
        (2 * pitch..self.above.len())
            .for_each(|index| self.above[index] = self.above[index].wrapping_add(self.above[index - pitch]));

        machine.for_each(
            cycles,
            outputs.image::<u32>(0).bands(band).zip(self.above.chunks_mut(pitch)),
            |(mut sink, above)| {
                vectorized!(machine.level, |simd| for y in sink.rows() {
                    integrate(
                        simd,
                        rows(y),
                        valid.start_x as usize,
                        above,
                        Outlet::new(sink.row(y), streams),
                    );
                });
            },
        );
        Ok(())
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        Some(inputs.valid(0))
    }

    fn gpu(&self, gpu: &mut Lowering) {
        shaders::add(gpu);
    }
}

#[inline(always)]
fn add_columns<'a, S: Simd>(simd: S, band: Range<i32>, rows: impl Fn(i32) -> &'a [u8], sums: &mut [u32]) {
    /// Rows that are added in 16 bits before they go to memory.
    const STACK: usize = 8;
    for top in band.clone().step_by(STACK) {
        let stack: [_; STACK] =
            unrolled(|i| if top + (i as i32) < band.end { rows(top + i as i32) } else { &[] });
        let whole = sums.len() / S::u8s::LEN * S::u8s::LEN;
        for x in (0..whole).step_by(S::u8s::LEN) {
            let mut partial = [S::u16s::splat(simd, 0); 2];
            for row in stack.iter().filter(|row| !row.is_empty()) {
                let (low, high) = u8::load(simd, row, x).widen();
                partial = [partial[0] + low, partial[1] + high];
            }
            let (partial, old) = ([partial[0].widen(), partial[1].widen()], u32::load(simd, sums, x));
            u32::store::<S>(
                sums,
                x,
                [old[0] + partial[0].0, old[1] + partial[0].1, old[2] + partial[1].0, old[3] + partial[1].1],
            );
        }
        for row in stack.iter().filter(|row| !row.is_empty()) {
            sums[whole..]
                .iter_mut()
                .zip(&row[whole..])
                .for_each(|(sum, &pixel)| *sum = sum.wrapping_add(pixel.into()));
        }
    }
}

#[inline(always)]
fn running_sums<S: Simd>(mut sums: S::u16s) -> S::u16s {
    sums += sums.shift_elements_right::<1>(0);
    sums += sums.shift_elements_right::<2>(0);
    sums += sums.shift_elements_right::<4>(0);
    sums += sums.shift_elements_right::<8>(0);
    sums + sums.shift_elements_right::<16>(0)
}

/// Adds the running sums of `pixels`, which start at column `left`, to `above`, and copies that to `out`.
#[inline(always)]
fn integrate<S: Simd>(simd: S, pixels: &[u8], left: usize, above: &mut [u32], mut out: Outlet<u32>) {
    let above = &mut above[left..];
    let (whole, mut total) = (pixels.len() / S::u8s::LEN * S::u8s::LEN, S::u32s::splat(simd, 0));
    for x in (0..whole).step_by(S::u8s::LEN) {
        let (halves, mut sums): ([S::u16s; 2], _) =
            (u8::load(simd, pixels, x).widen().into(), u32::load(simd, above, x));
        for (half, sums) in halves.into_iter().zip(sums.as_chunks_mut::<2>().0) {
            let (low, high) = running_sums::<S>(half).widen();
            *sums = [sums[0] + low + total, sums[1] + high + total];
            total += high[S::u32s::LEN - 1];
        }
        u32::store::<S>(above, x, sums);
        out.store(left + x, sums);
    }
    let (before, out) = out.as_mut_slice().split_at_mut(left);
    before.fill(0);
    let mut total = total[0];
    for (x, (above, out)) in above.iter_mut().zip(out).enumerate().skip(whole) {
        total = total.wrapping_add(pixels.get(x).map_or(0, |&pixel| pixel.into()));
        *above = above.wrapping_add(total);
        *out = *above;
    }
}
