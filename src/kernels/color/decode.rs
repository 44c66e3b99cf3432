//! YUV to RGB. Each chroma sample serves all the pixels that it covers.

use super::extract::doubled;
use super::matrix::{FRACTION, Mix, centred, decoding};
use super::packing::{load2, store_rgb};
use crate::kernels::prelude::*;
use crate::types::Format;

pub fn decode(node: &mut Node, yuv: Image, rgb: Image) {
    let stage = Decode { from: yuv.format, channels: rgb.format.bytes(1), mixes: decoding(&yuv, &rgb) };
    let chroma = (1..yuv.format.planes()).map(|plane| doubled(yuv.plane(plane)));
    let reads: Vec<_> = [yuv.plane(0).point()].into_iter().chain(chroma).collect();
    node.rows(stage, &reads, &[rgb.value]);
}

#[derive(Clone)]
struct Decode {
    from: Format,
    channels: usize,
    mixes: [Mix; 3],
}

impl RowStage for Decode {
    fn cost(&self) -> u32 {
        18
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { from, channels, mixes: [red, green, blue] } = *self;
        let mut sink = tile.sink::<u8>(0);
        for y in tile.rows() {
            let out = &mut sink.outlet(y);
            let [first, second, third] = unrolled(|plane| match plane {
                0 => tile.source::<u8>(0).row(y),
                _ if plane < from.planes() => tile.source(plane).row(y / 2),
                _ => &[],
            });
            for x in blocks(out.len() / channels, S::u8s::LEN) {
                let [luma, pairs] = match from {
                    Iyuv => {
                        let pairs = load_half(simd, second, x / 2).zip_low(load_half(simd, third, x / 2));
                        [load(simd, first, x), pairs]
                    }
                    Yuyv | Uyvy => {
                        let [even, odd] = load2(simd, first, x);
                        if from == Yuyv { [even, odd] } else { [odd, even] }
                    }
                    _ => [load(simd, first, x), load(simd, second, x)],
                };
                // An even pixel, the odd one after it and the chroma that they share are in the same lane.
                let ([even, odd], [u, v]) = (centred::<S>(luma), centred::<S>(pairs));
                let (u, v) = if from == Nv21 { (v, u) } else { (u, v) };
                let (even, odd) = (red.term(simd, 0, even), red.term(simd, 0, odd));
                let chroma = [
                    red.term(simd, 2, v) + red.offset,
                    green.term(simd, 1, u) + green.term(simd, 2, v) + green.offset,
                    blue.term(simd, 1, u) + blue.offset,
                ];
                let rgb = unrolled(
                    #[inline(always)]
                    |i| {
                        let (even, odd) = (even.saturating_add(chroma[i]), odd.saturating_add(chroma[i]));
                        interleave_clamped(simd, [even >> FRACTION, odd >> FRACTION])
                    },
                );
                store_rgb(simd, out, x, channels, rgb);
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let samples = match self.from {
            Iyuv => "luma = src, u = first(0, 0), v = second(0, 0)",
            Nv12 => "luma = src, u = first(0, 0) & 255, v = first(0, 0) >> 8",
            Nv21 => "luma = src, v = first(0, 0) & 255, u = first(0, 0) >> 8",
            Yuyv => "luma = src(0, 0) & 255, u = src(-odd_x, 0) >> 8, v = src(1 - odd_x, 0) >> 8",
            _ => "luma = src(0, 0) >> 8, u = src(-odd_x, 0) & 255, v = src(1 - odd_x, 0) & 255",
        };
        let [r, g, b] = self.mixes.map(|mix| mix.expression(["luma", "u", "v"], 0));
        let alpha = if self.channels == 4 { " | (int)0xff000000" } else { "" };
        let luma = gpu.input(0).window(u32::from(self.from.planes() == 1), 0, Border::Undefined);
        let chroma: Vec<_> = (1..self.from.planes()).map(|plane| gpu.read(plane)).collect();
        let shader =
            gpu.map(&[], &["dst"], format!("const int {samples};\ndst = {r} | {g} << 8 | {b} << 16{alpha};"));
        shader.read("src", luma);
        for (name, read) in ["first", "second"].into_iter().zip(chroma) {
            shader.stepped(name, read, [Step::Half; 2]);
        }
    }
}
