//! The Harris response, in single precision. Sums run down each column of the block, and then from left to right.

use crate::kernels::features::gradient::{self, Sobel};
use crate::kernels::prelude::*;
use crate::types::ensure;

/// Reads an `N`×`N` window of bytes, and writes the F32 gradients in x and in y. They are not normalised.
#[derive(Clone, Default)]
pub struct Derivatives<const N: usize>(Sobel<N>);

impl<const N: usize> RowStage for Derivatives<N> {
    fn cost(&self) -> u32 {
        10 * N as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink_x, mut sink_y) =
            (tile.source::<u8>(0), tile.sink::<f32>(0), tile.sink::<f32>(1));
        for y in tile.rows() {
            let (out_x, out_y) = (sink_x.row(y), sink_y.row(y));
            let gradients = self.0.row(simd, source, y, out_x.len());
            for x in blocks(out_x.len(), S::i16s::LEN) {
                for (half, [dx, dy]) in gradients.wide(simd, x).into_iter().enumerate() {
                    store(out_x, x + half * S::f32s::LEN, dx.to_float::<S::f32s>());
                    store(out_y, x + half * S::f32s::LEN, dy.to_float::<S::f32s>());
                }
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gradient::shader(gpu, N, &["across", "down"], "across = gx;\ndown = gy;");
    }
}

/// Reads `B`×`B` blocks of both gradients, the threshold and the sensitivity. Writes the responses that are above the
/// threshold and positive, and elsewhere 0; so their bits are in the same order as their values.
#[derive(Clone, Default)]
pub struct Response<const B: usize> {
    /// The fourth power of the factor that normalises the gradients.
    scale: f32,
    threshold: f32,
    sensitivity: f32,
    /// For each column of a row's blocks, the sums of the three products of gradients.
    columns: [Scratch<f32>; 3],
}

impl<const B: usize> Response<B> {
    pub fn new(gradient_side: u32) -> Self {
        let unit = ((255 * B as u64) << (gradient_side - 1)) as f64;
        Self { scale: (1.0 / (unit * unit * (unit * unit))) as f32, ..Self::default() }
    }
}

#[inline(always)]
fn sum<S: Simd, const B: usize>(term: impl Fn(usize) -> S::f32s) -> S::f32s {
    let mut sum = term(0);
    for index in 1..B {
        sum += term(index);
    }
    sum
}

impl<const B: usize> RowStage for Response<B> {
    fn cost(&self) -> u32 {
        24 * B as u32
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let (threshold, sensitivity): (f32, f32) = (inputs.value(2), inputs.value(3));
        for (label, value) in [("1 (strength_thresh)", threshold), ("3 (sensitivity)", sensitivity)] {
            ensure!(
                value.is_finite(),
                VX_ERROR_INVALID_VALUE,
                "parameter {label} is {value}; it must be finite"
            );
        }
        (self.threshold, self.sensitivity) = (threshold.max(0.0), sensitivity);
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (sources, mut sink) = ([tile.source::<f32>(0), tile.source::<f32>(1)], tile.sink::<f32>(0));
        let Self { scale, threshold, sensitivity, .. } = *self;
        for y in tile.rows() {
            let out = sink.row(y);
            let padded = (out.len() + B - 1).next_multiple_of(S::f32s::LEN);
            let rows: [[_; B]; 2] = unrolled(
                #[inline(always)]
                |axis| {
                    unrolled(
                        #[inline(always)]
                        |i| &sources[axis].row(y + i as i32 - B as i32 / 2)[..padded],
                    )
                },
            );
            let [xx, xy, yy] = self.columns.each_mut().map(|sums| &mut sums.room(padded)[..padded]);
            for x in blocks(padded, S::f32s::LEN) {
                let [dx, dy]: [[S::f32s; B]; 2] = unrolled(
                    #[inline(always)]
                    |axis| {
                        unrolled(
                            #[inline(always)]
                            |i| load(simd, rows[axis][i], x),
                        )
                    },
                );
                store(
                    xx,
                    x,
                    sum::<S, B>(
                        #[inline(always)]
                        |i| dx[i] * dx[i],
                    ),
                );
                store(
                    xy,
                    x,
                    sum::<S, B>(
                        #[inline(always)]
                        |i| dx[i] * dy[i],
                    ),
                );
                store(
                    yy,
                    x,
                    sum::<S, B>(
                        #[inline(always)]
                        |i| dy[i] * dy[i],
                    ),
                );
            }
            let columns = [&*xx, &*xy, &*yy];
            for x in blocks(out.len(), S::f32s::LEN) {
                let [xx, xy, yy] = unrolled(
                    #[inline(always)]
                    |product| {
                        let columns = &columns[product][x..x + S::f32s::LEN + B - 1];
                        sum::<S, B>(
                            #[inline(always)]
                            |i| load(simd, columns, i),
                        )
                    },
                );
                let response = (xx * yy - xy * xy - (xx + yy) * (xx + yy) * sensitivity) * scale;
                store(out, x, response.simd_gt(threshold).select(response, S::f32s::splat(simd, 0.0)));
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        // The compiler finds the columns that neighbouring pixels share, and knows that adding -0 changes nothing.
        let code = format!(
            "float xx = -0.0f, xy = -0.0f, yy = -0.0f;
            UNROLL for (int dx = -{radius}; dx <= {radius}; dx++) {{
                float column_xx = -0.0f, column_xy = -0.0f, column_yy = -0.0f;
                UNROLL for (int dy = -{radius}; dy <= {radius}; dy++) {{
                    column_xx += gx(dx, dy) * gx(dx, dy);
                    column_xy += gx(dx, dy) * gy(dx, dy);
                    column_yy += gy(dx, dy) * gy(dx, dy);
                }}
                xx += column_xx, xy += column_xy, yy += column_yy;
            }}
            const float response = (xx * yy - xy * xy - (xx + yy) * (xx + yy) * sensitivity) * scale;
            dst = response > threshold ? response : 0.0f;",
            radius = B / 2
        );
        gpu.map(&["gx", "gy"], &["dst"], code).begun(
            "float scale, threshold, sensitivity",
            self,
            |stage, words| {
                words.extend([stage.scale, stage.threshold, stage.sensitivity].map(f32::to_bits));
            },
        );
    }
}
