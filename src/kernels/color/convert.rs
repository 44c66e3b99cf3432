//! Colour conversion: picks the stages that lead from one format, space and range to another.

use super::combine::combine;
use super::decode::decode;
use super::encode::encode;
use super::extract::{channel, chroma_planes, doubled, extract, halved};
use super::packing::{load_of_two, subsample};
use super::regrade::{primaries, regrade};
use crate::kernels::prelude::*;

pub static COLOR_CONVERT: Kernel = Kernel {
    name: "org.khronos.openvx.color_convert",
    id: VX_KERNEL_COLOR_CONVERT as vx_enum,
    params: &[Param::input("input", VX_TYPE_IMAGE), Param::output("output", VX_TYPE_IMAGE)],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[Rgb, Rgbx, Nv12, Nv21, Uyvy, Yuyv, Iyuv])?;
    let formats = match input.format {
        Rgb => [Rgbx, Nv12, Iyuv, Yuv4],
        Rgbx => [Rgb, Nv12, Iyuv, Yuv4],
        Nv12 | Nv21 => [Rgb, Rgbx, Iyuv, Yuv4],
        Iyuv => [Rgb, Rgbx, Nv12, Yuv4],
        _ => [Rgb, Rgbx, Nv12, Iyuv],
    };
    // Nothing tells which format is wanted, so even a virtual output must have one.
    node.image(1, &formats)?;
    let output = node.output_like(1, &input, &formats)?;
    convert(node, input, output)
}

fn convert(node: &mut Node, input: Image, output: Image) -> Result<()> {
    let is_rgb = |image: &Image| matches!(image.format, Rgb | Rgbx);
    let same_primaries = primaries(&input, &output).is_none();
    let via = |node: &mut Node, space| {
        let rgb = node.temporary(ImageDesc { space, ..input.with_format(Rgb) });
        convert(node, input, rgb)?;
        convert(node, rgb, output)
    };
    match (is_rgb(&input), is_rgb(&output)) {
        (true, true) => regrade(node, input, output),
        (true, false) if same_primaries => encode(node, input, output),
        (false, true) if same_primaries => decode(node, input, output),
        (false, false) if same_primaries && input.range == output.range => resample(node, input, output)?,
        (true, _) => via(node, output.space)?,
        (false, _) => via(node, input.space)?,
    }
    Ok(())
}

/// YUV to YUV of the same colours.
fn resample(node: &mut Node, input: Image, output: Image) -> Result<()> {
    match (input.format, output.format) {
        (Yuyv | Uyvy, _) => {
            extract(node, input, 0, output.plane(0))?;
            let stage =
                HalveChroma { place: usize::from(input.format == Yuyv), is_planar: output.format == Iyuv };
            node.rows(stage, &[halved(input)], &chroma_planes(output));
        }
        (_, Yuv4) => {
            extract(node, input, 0, output.plane(0))?;
            for index in 1..3 {
                let small = channel(node, input, index)?;
                node.rows(DoubleChroma, &[doubled(small)], &[output.plane(index).value]);
            }
        }
        (Iyuv, _) => combine(node, &[0, 1, 2].map(|index| input.plane(index)), output)?,
        _ => (0..3).try_for_each(|index| extract(node, input, index, output.plane(index)))?,
    }
    Ok(())
}

/// The chroma pairs of 4:2:0 from a 4:2:2 image: the mean of two rows, rounded down.
#[derive(Clone)]
struct HalveChroma {
    /// Which of a pixel's two bytes is chroma.
    place: usize,
    is_planar: bool,
}

impl RowStage for HalveChroma {
    fn cost(&self) -> u32 {
        12
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { place, is_planar } = *self;
        subsample::<S>(
            tile,
            is_planar,
            #[inline(always)]
            |[upper, lower], x| {
                let (a, b) = (load_of_two(simd, upper, x, place), load_of_two(simd, lower, x, place));
                (a & b) + ((a ^ b) >> 1)
            },
        );
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let mean =
            |x: u8| format!("(byte_of(src({x}, 0), {0}) + byte_of(src({x}, 1), {0})) >> 1", self.place);
        super::extract::chroma_shader(gpu, self.is_planar, &format!("u = {};\nv = {};", mean(0), mean(1)));
    }
}

/// Repeats each sample over a square of four.
#[derive(Clone)]
struct DoubleChroma;

impl RowStage for DoubleChroma {
    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        for y in tile.rows() {
            let (row, out) = (source.row(y / 2), &mut sink.outlet(y));
            for x in blocks(out.len(), S::u8s::LEN) {
                let samples = load_half(simd, row, x / 2);
                out.store(x, [samples.zip_low(samples)]);
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let source = gpu.read(0);
        gpu.map(&[], &["dst"], "dst = src(0, 0);").stepped("src", source, [Step::Half; 2]);
    }
}
