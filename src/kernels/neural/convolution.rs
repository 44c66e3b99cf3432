//! Convolution, its transpose and fully connected layers, as the product of the weights with the input's windows.
//!
//! The windows are gathered a tile at a time, so they never exist whole. The tiles do not depend on the threads.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::axis::{self, Axis};
use super::{runs, words};
use crate::kernels::prelude::*;

/// Reads `[x, y, channel, batch]`, weights of `[x, y, input channel of the group, output channel]`, and the bias.
#[derive(Clone, Copy)]
pub struct Convolution {
    pub axes: [Axis; 2],
    /// The channels of one group.
    pub inputs: usize,
    pub outputs: usize,
    pub groups: usize,
    pub batches: usize,
    pub bias: Bias,
    /// Present if the numbers are the integers of a fixed-point type.
    pub exact: Option<Exact>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bias {
    None,
    ByChannel,
    /// One for each place of each channel.
    ByPlace,
}

/// Turns an exact sum of products into a fixed-point number.
#[derive(Clone, Copy)]
pub struct Exact {
    pub fraction: u32,
    pub rounds_to_even: bool,
    pub saturates: bool,
    /// The ends of the type's range.
    pub range: [i32; 2],
}

impl Exact {
    #[inline(always)]
    fn result(&self, products: f64, bias: f32) -> f32 {
        let sum = products / f64::from(1 << self.fraction) + f64::from(bias);
        let whole = if self.rounds_to_even { sum.round_ties_even() } else { sum } as i64;
        let [least, most] = self.range.map(i64::from);
        (if self.saturates { whole.clamp(least, most) } else { ((whole - least) & (most - least)) + least })
            as f32
    }
}

/// The output channels and the places of a tile, and the terms of its sums that are gathered at a time.
const CHANNELS: usize = 256;
const PLACES: usize = 192;
const TERMS: usize = 512;

thread_local! {
    /// A tile's windows and its sums.
    static ROOM: RefCell<Scratch<f64>> = RefCell::default();
}

struct Tile {
    group: usize,
    /// Within the group.
    channels: Range<usize>,
    /// They go on from one batch to the next.
    places: Range<usize>,
}

/// An output whose tiles interleave in memory.
struct Tiled<'a>(*mut [f32], PhantomData<&'a mut [f32]>);

// SAFETY: `part` leaves it to its callers to keep threads apart.
unsafe impl Sync for Tiled<'_> {}

impl Tiled<'_> {
    /// # Safety
    /// No other part that is in use overlaps this one.
    #[expect(clippy::mut_from_ref, reason = "the parts are disjoint")]
    unsafe fn part(&self, start: usize, len: usize) -> &mut [f32] {
        assert!(start + len <= self.0.len());
        // SAFETY: the check above, and the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.0.cast::<f32>().add(start), len) }
    }
}

/// Adds `left * right` to `sums`. All go row by row, and the rows of `left` are `pitch` apart.
fn add_product<T: Pod + From<f32>>(
    sums: &mut [T],
    (left, pitch): (&[T], usize),
    right: &[T],
    columns: usize,
) {
    let (rows, terms, one) = (sums.len() / columns, right.len() / columns, T::from(1.0));
    assert!(left.len() >= (rows - 1) * pitch + terms);
    let (sums, left, right) = (sums.as_mut_ptr(), left.as_ptr(), right.as_ptr());
    let (wide, pitch, alone) = (columns as isize, pitch as isize, gemm::Parallelism::None);
    // SAFETY: the sizes come from the slices, or were checked above.
    unsafe {
        gemm::gemm(
            rows, columns, terms, sums, 1, wide, true, left, 1, pitch, right, 1, wide, one, one, false,
            false, false, alone,
        );
    }
}

impl Convolution {
    /// A layer that connects every input of a batch to every output.
    pub fn fully_connected(inputs: usize, outputs: usize, batches: usize, bias: Bias) -> Result<Self> {
        Ok(Self { axes: [Axis::unchanged(1)?; 2], inputs, outputs, groups: 1, batches, bias, exact: None })
    }

    /// The places of one output channel in one batch.
    fn plane(&self) -> usize {
        self.axes[0].output * self.axes[1].output
    }

    /// The products in each sum.
    fn terms(&self) -> usize {
        self.axes[0].taps * self.axes[1].taps * self.inputs
    }

    /// From one place to the next and from one channel to the next.
    fn bias_strides(&self) -> [usize; 2] {
        if self.bias == Bias::ByPlace { [1, self.plane()] } else { [0, 1] }
    }

    fn tiles(&self) -> impl Iterator<Item = Tile> {
        let (places, outputs) = (self.batches * self.plane(), self.outputs);
        (0..self.groups).flat_map(move |group| {
            runs(0..places, PLACES).flat_map(move |places| {
                runs(0..outputs, CHANNELS).map(move |channels| Tile {
                    group,
                    channels,
                    places: places.clone(),
                })
            })
        })
    }

    /// Fills a row of `windows` for each of these terms.
    #[inline(always)]
    fn gather<T: Pod + From<f32>>(&self, input: &[f32], tile: &Tile, terms: Range<usize>, windows: &mut [T]) {
        let [across, down] = &self.axes;
        windows.fill(T::zeroed());
        for run in runs(tile.places.clone(), across.output) {
            let (x, row) = (run.start % across.output, run.start / across.output);
            let (y, batch) = (row % down.output, row / down.output);
            let first_channel = (batch * self.groups + tile.group) * self.inputs;
            for taps in runs(terms.clone(), across.taps) {
                let tap_row = taps.start / across.taps;
                let Some(source) = down.source(y, tap_row % down.taps) else { continue };
                let line =
                    &input[((first_channel + tap_row / down.taps) * down.input + source) * across.input..];
                for term in taps {
                    let start = (term - terms.start) * tile.places.len() + run.start - tile.places.start;
                    let out = &mut windows[start..][..run.len()];
                    across.visit(term - tap_row * across.taps, x, line, out, |out, number| {
                        *out = number.into()
                    });
                }
            }
        }
    }

    /// Computes a tile with sums of type `T`, which `finish` joins with their bias.
    #[inline(always)]
    fn compute<T: Pod + From<f32>>(
        &self,
        tile: &Tile,
        (input, weights, bias): (&[f32], &[T], &[f32]),
        output: &Tiled,
        room: &mut Scratch<f64>,
        finish: impl Fn(T, f32) -> f32,
    ) {
        let (columns, plane, all_terms) = (tile.places.len(), self.plane(), self.terms());
        let room: &mut [T] = bytemuck::cast_slice_mut(room.room((CHANNELS + TERMS) * PLACES));
        let (sums, windows) = room.split_at_mut(tile.channels.len() * columns);
        let first_channel = tile.group * self.outputs + tile.channels.start;
        sums.fill(T::zeroed());
        for terms in runs(0..all_terms, TERMS) {
            let windows = &mut windows[..terms.len() * columns];
            self.gather(input, tile, terms.clone(), windows);
            add_product(
                sums,
                (&weights[first_channel * all_terms + terms.start..], all_terms),
                windows,
                columns,
            );
        }
        for run in runs(tile.places.clone(), plane) {
            let (place, batch) = (run.start % plane, run.start / plane);
            for (channel, sums) in (first_channel..).zip(sums.chunks_exact(columns)) {
                let start = (batch * self.groups * self.outputs + channel) * plane + place;
                // SAFETY: no other tile has these places of this channel.
                let out = unsafe { output.part(start, run.len()) };
                let pairs = out.iter_mut().zip(&sums[run.start - tile.places.start..]);
                if self.bias == Bias::ByPlace {
                    for ((out, &sum), &bias) in pairs.zip(&bias[channel * plane + place..]) {
                        *out = finish(sum, bias);
                    }
                } else {
                    let bias = bias.get(channel).copied().unwrap_or(0.0);
                    for (out, &sum) in pairs {
                        *out = finish(sum, bias);
                    }
                }
            }
        }
    }
}

/// A [`Convolution`] with its scratch space.
#[derive(Clone)]
pub struct Convolve {
    layer: Convolution,
    /// Doubles hold the sum of 2²³ products of 16-bit numbers exactly.
    exact_weights: Vec<f64>,
}

impl Convolution {
    pub fn task(self) -> Convolve {
        Convolve { layer: self, exact_weights: Vec::new() }
    }
}

impl Task for Convolve {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        let (layer, input, weights) = (&self.layer, inputs.items::<f32>(0), inputs.items::<f32>(1));
        let bias = if layer.bias == Bias::None { &[] } else { inputs.items::<f32>(2) };
        let output = outputs.items::<f32>(0);
        let cycles = (output.len() as u64).saturating_mul(layer.terms() as u64) / 8;
        let output = &Tiled(output, PhantomData);
        self.exact_weights.clear();
        if layer.exact.is_some() {
            self.exact_weights.extend(weights.iter().map(|&weight| f64::from(weight)));
        }
        let exact_weights = &self.exact_weights[..];
        machine.for_each(cycles, layer.tiles(), |tile| {
            ROOM.with_borrow_mut(|room| match layer.exact {
                Some(exact) => {
                    layer.compute(&tile, (input, exact_weights, bias), output, room, |sum, bias| {
                        exact.result(sum, bias)
                    })
                }
                None => vectorized!(machine.level, |_simd| {
                    layer.compute(&tile, (input, weights, bias), output, room, |sum, bias| sum + bias)
                }),
            })
        });
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let layer = &self.layer;
        let (number, sum, add, finish) = match layer.exact {
            None => ("float", "float", "sum = fma(a, b, sum)", "dst[at] = sum + offset;"),
            Some(_) => (
                "int",
                "int64",
                "sum += a * b",
                "const int64 unit = (int64)1 << fraction;
                sum += (int64)offset * unit;
                if (to_even && fraction) sum = (sum + unit / 2 - 1 + (sum >> fraction & 1)) >> fraction;
                else sum = (sum < 0 ? sum + unit - 1 : sum) >> fraction;
                if (saturates) sum = sum < least ? least : sum > most ? most : sum;
                dst[at] = (float)(int)(((sum - least) & (most - least)) + least);",
            ),
        };
        let has_bias = layer.bias != Bias::None;
        let offset =
            if has_bias { "bias[channel * bias_strides[1] + place * bias_strides[0]]" } else { "0.0f" };
        let code = format!(
            "SHARED {number} factors[16][16], windows[16][16];
            const int plane = AXIS_OUTPUT(across) * AXIS_OUTPUT(down), place = x % plane, batch = x / plane;
            const int column = place % AXIS_OUTPUT(across), row = place / AXIS_OUTPUT(across);
            const int padded = (outputs + 15) / 16 * 16, group = y / padded, own = y % padded;
            const int channel = group * outputs + own;
            {sum} sum = 0;
            for (int start = 0; start < terms; start += 16) {{
                const int term = start + LOCAL_Y, tap_row = term / AXIS_TAPS(across);
                const int u = AXIS_SOURCE(across, column, term % AXIS_TAPS(across));
                const int v = AXIS_SOURCE(down, row, tap_row % AXIS_TAPS(down));
                {number} seen = 0, weight = 0;
                if (batch < batches && term < terms && u >= 0 && v >= 0) {{
                    const int from = (batch * groups + group) * inputs + tap_row / AXIS_TAPS(down);
                    seen = ({number})src[(from * AXIS_INPUT(down) + v) * AXIS_INPUT(across) + u];
                }}
                if (own < outputs && start + LOCAL_X < terms) weight = ({number})weights[channel * terms + start + LOCAL_X];
                windows[LOCAL_Y][LOCAL_X] = seen;
                factors[LOCAL_Y][LOCAL_X] = weight;
                BARRIER();
                UNROLL for (int i = 0; i < 16; i++) {{
                    const {number} a = factors[LOCAL_Y][i], b = windows[i][LOCAL_X];
                    {add};
                }}
                BARRIER();
            }}
            if (batch < batches && own < outputs) {{
                const int at = (batch * groups * outputs + channel) * plane + place;
                const float offset = {offset};
                {finish}
            }}"
        );
        let Convolution { inputs, outputs, groups, batches, .. } = *layer;
        let threads = words([batches * layer.plane(), groups * outputs.next_multiple_of(16)]);
        let shader = gpu.grid(threads, [16, 16], code).bind(&["src", "weights", "bias"], &["dst"]);
        axis::declare(shader, &layer.axes)
            .constants(
                "int inputs, outputs, groups, batches, terms",
                words([inputs, outputs, groups, batches, layer.terms()]),
            )
            .constants("int bias_strides[2]", words(layer.bias_strides()));
        if let Some(Exact { fraction, rounds_to_even, saturates, range: [least, most] }) = layer.exact {
            let bits = [fraction, rounds_to_even.into(), saturates.into(), least as u32, most as u32];
            shader.constants("int fraction, to_even, saturates, least, most", bits);
        }
    }
}
