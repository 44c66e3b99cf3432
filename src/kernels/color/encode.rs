//! RGB to YUV. Luma and chroma are separate stages, so that a plane that nobody reads is not computed.

use super::extract::{chroma_planes, halved};
use super::matrix::{Mix, centred, encoding};
use super::packing::{load_rgb, subsample};
use crate::kernels::prelude::*;

pub fn encode(node: &mut Node, rgb: Image, yuv: Image) {
    let (mixes, channels) = (encoding(&rgb, &yuv), rgb.format.bytes(1));
    let full_planes = if yuv.format == Yuv4 { 3 } else { 1 };
    for (plane, &mix) in mixes[..full_planes].iter().enumerate() {
        node.rows(MixChannels { mix, channels }, &[rgb.point()], &[yuv.plane(plane).value]);
    }
    if yuv.format != Yuv4 {
        let stage = MixChroma { mixes: [mixes[1], mixes[2]], channels, is_planar: yuv.format == Iyuv };
        node.rows(stage, &[halved(rgb)], &chroma_planes(yuv));
    }
}

/// One plane at full resolution.
#[derive(Clone)]
struct MixChannels {
    mix: Mix,
    channels: usize,
}

impl RowStage for MixChannels {
    fn cost(&self) -> u32 {
        12
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { mix, channels } = *self;
        let tile = tile.joined();
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        for y in tile.rows() {
            let (row, out) = (source.row(y), &mut sink.outlet(y));
            specialized!(channels, [3, 4], {
                for x in blocks(out.len(), S::u8s::LEN) {
                    let [r, g, b] = load_rgb(simd, row, x, channels);
                    let (r, g, b) = (centred::<S>(r), centred::<S>(g), centred::<S>(b));
                    let mixed = [mix.apply(simd, [r[0], g[0], b[0]]), mix.apply(simd, [r[1], g[1], b[1]])];
                    out.store(x, [interleave_clamped(simd, mixed)]);
                }
            });
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let mixed = self.mix.expression(["byte_of(src, 0)", "byte_of(src, 1)", "byte_of(src, 2)"], 0);
        gpu.map(&["src"], &["dst"], format!("dst = {mixed};"));
    }
}

/// A pair of U and V from the mean colour of each square of four pixels.
#[derive(Clone)]
struct MixChroma {
    mixes: [Mix; 2],
    channels: usize,
    is_planar: bool,
}

impl RowStage for MixChroma {
    fn cost(&self) -> u32 {
        28
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { mixes: [u, v], channels, is_planar } = *self;
        specialized!(channels, [3, 4], {
            subsample::<S>(
                tile,
                is_planar,
                #[inline(always)]
                |[upper, lower], x| {
                    let (upper, lower) =
                        (load_rgb(simd, upper, x, channels), load_rgb(simd, lower, x, channels));
                    // 64 times the sum of four is the mean with 8 fractional bits; flipping the top bit centres it.
                    let mean = unrolled(
                        #[inline(always)]
                        |i| {
                            (weigh_pairs(simd, upper[i], [64, 64]) + weigh_pairs(simd, lower[i], [64, 64]))
                                ^ i16::MIN
                        },
                    );
                    interleave_clamped(simd, [u.apply(simd, mean), v.apply(simd, mean)])
                },
            );
        });
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let [u, v] = self.mixes.map(|mix| mix.expression(["(sums & 0xffff)", "green", "(sums >> 16)"], 2));
        let sum = |mask: &str| {
            ["0, 0", "1, 0", "0, 1", "1, 1"].map(|at| format!("(src({at}) & {mask})")).join(" + ")
        };
        let code = format!(
            "const int sums = {}, green = ({}) >> 8;\nu = {u};\nv = {v};",
            sum("0xff00ff"),
            sum("0xff00")
        );
        super::extract::chroma_shader(gpu, self.is_planar, &code);
    }
}
