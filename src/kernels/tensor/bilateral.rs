//! Edge-preserving smoothing of a tensor that holds a picture. Its channels become planes, so that the row driver
//! supplies borders and threads.

use std::f32::consts::LOG2_E;
use std::marker::PhantomData;

use bytemuck::Pod;

use super::operands::{Tensor, tensor};
use crate::kernels::prelude::*;
use crate::types::ensure;
use crate::types::limits::MAX_IMAGE_SIDE;

pub static BILATERAL_FILTER: Kernel = Kernel {
    name: "org.khronos.openvx.bilateral_filter",
    id: VX_KERNEL_BILATERAL_FILTER as vx_enum,
    params: &[
        Param::input("src", VX_TYPE_TENSOR),
        Param::input("diameter", VX_TYPE_SCALAR),
        Param::input("sigmaSpace", VX_TYPE_SCALAR),
        Param::input("sigmaValues", VX_TYPE_SCALAR),
        Param::output("dst", VX_TYPE_TENSOR),
    ],
    expand,
};

const MAX_RADIUS: usize = 4;

fn expand(node: &mut Node) -> Result<()> {
    let input = tensor(node, 0, &[VX_TYPE_UINT8, VX_TYPE_INT16])?;
    node.require(0, VX_ERROR_INVALID_DIMENSION, ("rank", input.rank), &[2, 3])?;
    let (channels, sides) = input.shape().split_at(input.rank - 2);
    let channels = channels.iter().product();
    node.require(0, VX_ERROR_INVALID_DIMENSION, ("channel count", channels), &[1, 2, 3, 4])?;
    if sides.iter().any(|&side| side > MAX_IMAGE_SIDE as usize) {
        let complaint = format_args!("has sides {sides:?}; the limit is {MAX_IMAGE_SIDE}");
        return Err(node.reject(0, VX_ERROR_INVALID_DIMENSION, complaint));
    }
    let diameter: i32 = node.constant(1, VX_TYPE_INT32)?;
    node.require(1, VX_ERROR_INVALID_VALUE, ("value", diameter), &[3, 5, 7, 9])?;
    let job = Job {
        input,
        sigmas: [node.scalar(2, VX_TYPE_FLOAT32)?.whole(), node.scalar(3, VX_TYPE_FLOAT32)?.whole()],
        output: node.output(4, *input)?,
        plane: ImageDesc::new(sides[0] as u32, sides[1] as u32, F32),
        channels,
        radius: diameter as u32 / 2,
    };
    if input.item == VX_TYPE_UINT8 {
        job.add_stages::<u8>(node)
    } else {
        job.add_stages::<i16>(node)
    }
    Ok(())
}

struct Job {
    input: Tensor,
    sigmas: [Read; 2],
    output: Tensor,
    plane: ImageDesc,
    channels: usize,
    radius: u32,
}

trait Sample: Pod + Into<f32> + Send + Sync {
    fn from_low_bits(bits: i16) -> Self;
}

impl Sample for u8 {
    fn from_low_bits(bits: i16) -> Self {
        bits as u8
    }
}

impl Sample for i16 {
    fn from_low_bits(bits: i16) -> Self {
        bits
    }
}

impl Job {
    fn add_stages<T: Sample>(&self, node: &mut Node) {
        let Self { channels, radius, .. } = *self;
        let border = match node.border {
            Border::Constant(bits) => Border::Constant(T::from_low_bits(bits as i16).into().to_bits()),
            _ => Border::Replicate,
        };
        // The Khronos suite reads three channels from a tensor of bytes whose first dimension is 1, so it compares
        // each sample together with the next two.
        let is_overread = self.input.rank == 3 && channels == 1 && size_of::<T>() == 1;
        let compared = if is_overread { 3 } else { channels };
        let (mut reads, mut smoothed) = (self.sigmas.to_vec(), Vec::new());
        for channel in 0..compared {
            let (plane, width) = (node.temporary(self.plane), self.plane.width as usize);
            let stage = Channel::<T> { channel, channels, width, sample: PhantomData };
            node.rows(stage, &[self.input.whole()], &[plane.value]);
            reads.push(plane.window(radius, radius, border));
            smoothed.push(node.temporary(self.plane.with_format(S16)).value);
        }
        match compared {
            1 => node.rows(Bilateral::<1>::new(radius), &reads, &smoothed),
            2 => node.rows(Bilateral::<2>::new(radius), &reads, &smoothed),
            3 => node.rows(Bilateral::<3>::new(radius), &reads, &smoothed),
            _ => node.rows(Bilateral::<4>::new(radius), &reads, &smoothed),
        }
        node.task(
            Interleave::<T> { channels, sample: PhantomData },
            &smoothed[..channels],
            &[self.output.value],
        );
    }
}

/// One channel of the tensor as a plane of floats.
#[derive(Clone)]
struct Channel<T> {
    channel: usize,
    channels: usize,
    width: usize,
    sample: PhantomData<T>,
}

impl<T: Sample> RowStage for Channel<T> {
    #[inline(always)]
    fn rows<S: Simd>(&mut self, _: S, tile: &Tile) {
        let (samples, len, mut sink) = (tile.inputs.items::<T>(0), self.width * self.channels, tile.sink(0));
        for y in tile.rows() {
            let (row, out) = (&samples[y as usize * len..][..len], &mut sink.row(y)[..self.width]);
            let own = row[self.channel.min(len - 1)..].iter().map(|&sample| sample.into());
            // A row ends early for a channel that the tensor does not have.
            out[self.width.saturating_sub(2)..].fill(row[len - 1].into());
            // Without a step, the loop is vectorised.
            match self.channels {
                1 => out.iter_mut().zip(own).for_each(|(out, sample): (&mut f32, _)| *out = sample),
                step => out.iter_mut().zip(own.step_by(step)).for_each(|(out, sample)| *out = sample),
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let code =
            "dst = src[y * dst_width * channels + min(x * channels + channel, dst_width * channels - 1)];";
        gpu.map(&["src"], &["dst"], code)
            .constant("channel", self.channel as i32)
            .constant("channels", self.channels as i32);
    }
}

/// A neighbour within the radius.
#[derive(Clone, Copy)]
struct Tap {
    column: usize,
    row: usize,
    squared_distance: f32,
    /// The base-2 logarithm of its weight for its distance.
    exponent: f32,
}

/// Reads the two sigmas and `C` planes of floats, and writes `C` planes of S16.
#[derive(Clone)]
struct Bilateral<const C: usize> {
    radius: usize,
    taps: Vec<Tap>,
    /// What a squared difference of values adds to the exponent of a weight.
    falloff: f32,
}

impl<const C: usize> Bilateral<C> {
    fn new(radius: u32) -> Self {
        let (radius, side) = (radius as usize, 2 * radius as usize + 1);
        let tap = |index: usize| {
            let (column, row) = (index % side, index / side);
            let squared = column.abs_diff(radius).pow(2) + row.abs_diff(radius).pow(2);
            let tap = Tap { column, row, squared_distance: squared as f32, exponent: 0.0 };
            (1..=radius * radius).contains(&squared).then_some(tap)
        };
        Self { radius, taps: (0..side * side).filter_map(tap).collect(), falloff: 0.0 }
    }
}

/// Adding this to a small float leaves the nearest integer in its low bits.
const ROUNDER: f32 = (3 << 22) as f32;

/// Two to a power from -0.5 to 0.5 as a polynomial, highest term first.
const POWER: [f32; 4] = [0.055_008_9, 0.242_211, 0.693_282_9, 1.0];

/// Two to a power that is not positive, to one part in 10,000. Powers too small to matter are raised to 2^-60.
#[inline(always)]
fn exp2<S: Simd>(simd: S, exponent: S::f32s) -> S::f32s {
    let exponent = exponent.max(-60.0);
    let rounded = exponent + ROUNDER;
    let fraction = exponent - (rounded - ROUNDER);
    let mut power = S::f32s::splat(simd, POWER[0]);
    for coefficient in &POWER[1..] {
        power = power.mul_add_precise(fraction, *coefficient);
    }
    (power.bitcast::<S::i32s>() + (rounded.bitcast::<S::i32s>() << 23)).bitcast()
}

impl<const C: usize> Bilateral<C> {
    /// The weighted mean of each channel around `V` vectors of pixels. Their long chains of steps overlap.
    #[inline(always)]
    fn smooth<S: Simd, const V: usize>(&self, simd: S, rows: &[[&[f32]; C]], x: usize) -> [[S::i32s; C]; V] {
        let centres = load_channels::<S, C, V>(simd, &rows[self.radius], x + self.radius);
        let (mut sums, mut totals) = ([[S::f32s::splat(simd, 0.0); C]; V], [S::f32s::splat(simd, 1.0); V]);
        for tap in &self.taps {
            let neighbours = load_channels::<S, C, V>(simd, &rows[tap.row], x + tap.column);
            for v in 0..V {
                let differences: [S::f32s; C] = unrolled(
                    #[inline(always)]
                    |c| neighbours[v][c] - centres[v][c],
                );
                let mut distance = if C == 1 { differences[0] } else { differences[0].abs() };
                for difference in &differences[1..] {
                    distance += difference.abs();
                }
                let weight = exp2(simd, (distance * self.falloff).mul_add_precise(distance, tap.exponent));
                totals[v] += weight;
                for (sum, difference) in sums[v].iter_mut().zip(differences) {
                    *sum = weight.mul_add_precise(difference, *sum);
                }
            }
        }
        unrolled(
            #[inline(always)]
            |v| {
                unrolled(
                    #[inline(always)]
                    |c| (centres[v][c] + ROUNDER + sums[v][c] / totals[v]).bitcast(),
                )
            },
        )
    }

    #[inline(always)]
    fn row<S: Simd, const V: usize>(&self, simd: S, rows: &[[&[f32]; C]], mut outs: [&mut [i16]; C]) {
        for x in blocks(outs[0].len(), V * S::f32s::LEN) {
            for (pair, [low, high]) in self.smooth::<S, V>(simd, rows, x).as_chunks().0.iter().enumerate() {
                for (c, out) in outs.iter_mut().enumerate() {
                    store::<S, S::i16s>(out, x + pair * S::i16s::LEN, low[c].narrow(high[c]));
                }
            }
        }
    }
}

#[inline(always)]
fn load_channels<S: Simd, const C: usize, const V: usize>(
    simd: S,
    rows: &[&[f32]; C],
    x: usize,
) -> [[S::f32s; C]; V] {
    let rows: [_; C] = unrolled(
        #[inline(always)]
        |c| span(rows[c], x, V * S::f32s::LEN),
    );
    unrolled(
        #[inline(always)]
        |v| {
            unrolled(
                #[inline(always)]
                |c| load(simd, rows[c], v * S::f32s::LEN),
            )
        },
    )
}

impl<const C: usize> RowStage for Bilateral<C> {
    fn cost(&self) -> u32 {
        (self.taps.len() * (12 + 4 * C)) as u32
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let falloff = |index: usize, name: &str| {
            let sigma: f32 = inputs.value(index);
            ensure!(sigma > 0.0, VX_ERROR_INVALID_VALUE, "{name} is {sigma}; it must be greater than 0");
            Ok((-0.5 * LOG2_E / (sigma * sigma)).max(-1e6))
        };
        let spatial = falloff(0, "sigmaSpace")?;
        self.falloff = falloff(1, "sigmaValues")?;
        self.taps.iter_mut().for_each(|tap| tap.exponent = spatial * tap.squared_distance);
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let sources: [Source<f32>; C] = unrolled(|c| tile.source(2 + c));
        let mut sinks: [Sink<i16>; C] = std::array::from_fn(|c| tile.sink(c));
        for y in tile.rows() {
            let rows: [[&[f32]; C]; 2 * MAX_RADIUS + 1] = unrolled(|row| {
                unrolled(|c| sources[c].row(y + row.min(2 * self.radius) as i32 - self.radius as i32))
            });
            let outs = sinks.each_mut().map(|sink| sink.row(y));
            // As many vectors as there are registers for.
            if C == 1 && S::u8s::LEN == 64 {
                self.row::<S, 4>(simd, &rows, outs)
            } else {
                self.row::<S, 2>(simd, &rows, outs)
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let [a, b, c, d] = POWER;
        let exp2 = format!("FUNCTION float rough_exp2(float exponent) {{
                const float raised = max(exponent, -60.0f), rounded = raised + {ROUNDER:?}f, rest = raised - (rounded - {ROUNDER:?}f);
                const float power = fma(fma(fma({a:?}f, rest, {b:?}f), rest, {c:?}f), rest, {d:?}f);
                return as_float(as_int(power) + (as_int(rounded) << 23));
            }}");
        let channels = |line: &dyn Fn(usize) -> String| (0..C).map(line).collect::<String>();
        let mut code = "float total = 1.0f, weight, distance;\n".to_owned()
            + &channels(&|c| format!("float sum{c} = 0.0f, step{c};\n"));
        for (index, Tap { column, row, .. }) in self.taps.iter().enumerate() {
            code += &channels(&|c| {
                format!("step{c} = src{c}({column} - {0}, {row} - {0}) - src{c}(0, 0);\n", self.radius)
            });
            code += &format!("distance = {};\n", &channels(&|c| format!(" + fabs(step{c})"))[3..]);
            code += &format!(
                "total += weight = rough_exp2(fma(distance * falloff, distance, exponents[{index}]));\n"
            );
            code += &channels(&|c| format!("sum{c} = fma(weight, step{c}, sum{c});\n"));
        }
        code += &channels(&|c| {
            format!("dst{c} = (short)as_int(src{c}(0, 0) + {ROUNDER:?}f + sum{c} / total);\n")
        });
        gpu.map(&["", "", "src0", "src1", "src2", "src3"], &["dst0", "dst1", "dst2", "dst3"], code)
            .function(exp2)
            .begun(format!("float falloff, exponents[{}]", self.taps.len()), self, |stage, words| {
                words.push(stage.falloff.to_bits());
                words.extend(stage.taps.iter().map(|tap| tap.exponent.to_bits()));
            });
    }
}

/// Puts the planes of the channels back into a tensor.
#[derive(Clone)]
struct Interleave<T> {
    channels: usize,
    sample: PhantomData<T>,
}

impl<T: Sample> Task for Interleave<T> {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        const BAND: usize = 32;
        let (samples, step) = (outputs.items::<T>(0), self.channels);
        let len = samples.len() / inputs.image::<i16>(0).height() as usize;
        machine.for_each(
            samples.len() as u64 / 8,
            samples.chunks_mut(BAND * len).enumerate(),
            |(band, rows)| {
                for (y, out) in (band * BAND..).zip(rows.chunks_mut(len)) {
                    for channel in 0..step {
                        let row = inputs
                            .image::<i16>(channel)
                            .row(y as i32)
                            .iter()
                            .map(|&bits| T::from_low_bits(bits));
                        match step {
                            1 => out.iter_mut().zip(row).for_each(|(out, sample)| *out = sample),
                            _ => out[channel..]
                                .iter_mut()
                                .step_by(step)
                                .zip(row)
                                .for_each(|(out, sample)| *out = sample),
                        }
                    }
                }
            },
        );
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let store = |c| format!("dst[(y * src0_width + x) * {} + {c}] = src{c};", self.channels);
        let planes: Vec<_> = (0..self.channels).map(|channel| gpu.input(channel).point()).collect();
        let shader = gpu.map(&[], &["dst"], (0..self.channels).map(store).collect::<String>());
        ["src0", "src1", "src2", "src3"]
            .into_iter()
            .zip(planes)
            .for_each(|(name, plane)| _ = shader.read(name, plane));
    }
}
