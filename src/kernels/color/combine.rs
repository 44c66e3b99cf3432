//! A colour image from its channels.

use super::extract::channel_desc;
use super::packing::{store_rgb, store2, store4};
use crate::kernels::prelude::*;
use crate::types::Format;

pub static CHANNEL_COMBINE: Kernel = Kernel {
    name: "org.khronos.openvx.channel_combine",
    id: VX_KERNEL_CHANNEL_COMBINE as vx_enum,
    params: &[
        Param::input("plane0", VX_TYPE_IMAGE),
        Param::input("plane1", VX_TYPE_IMAGE),
        Param::input("plane2", VX_TYPE_IMAGE).optional(),
        Param::input("plane3", VX_TYPE_IMAGE).optional(),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let first = node.image(0, &[U8])?;
    let format = node.image(4, &[Rgb, Rgbx, Nv12, Nv21, Uyvy, Yuyv, Iyuv, Yuv4])?.format;
    let output = node.output_like(4, &first, &[format])?;
    let count = if format == Rgbx { 4 } else { 3 };
    if let Some(index) = (2..4).find(|&index| node.has(index) != (index < count)) {
        let state = if node.has(index) { "is set" } else { "is not set" };
        let complaint = format_args!("{state}, but {} has {count} channels", output.desc);
        return Err(node.reject(index, VX_ERROR_INVALID_PARAMETERS, complaint));
    }
    let channels = (0..count).map(|index| node.image_like(index, &channel_desc(&output, index), &[U8]));
    let channels = channels.collect::<Result<Vec<_>>>()?;
    combine(node, &channels, output)
}

/// The channels are in the order R, G, B, A or Y, U, V.
pub fn combine(node: &mut Node, channels: &[Image], output: Image) -> Result<()> {
    let mut reads: Vec<_> = channels.iter().map(Image::point).collect();
    match output.format {
        Iyuv | Yuv4 => return (0..3).try_for_each(|i| node.copy(channels[i].value, output.plane(i).value)),
        Nv12 | Nv21 => {
            node.copy(reads.remove(0).value, output.value)?;
            if output.format == Nv21 {
                reads.reverse();
            }
        }
        Yuyv | Uyvy => {
            (1..3).for_each(|i| reads[i] = channels[i].scaled(1, 1, Radius::default(), Border::Replicate));
        }
        _ => {}
    }
    let plane = output.plane(output.format.planes() - 1);
    node.rows(Combine { format: plane.format, channels: reads.len() }, &reads, &[plane.value]);
    Ok(())
}

#[derive(Clone)]
struct Combine {
    /// Of the plane that is written: U16 for chroma pairs.
    format: Format,
    channels: usize,
}

impl RowStage for Combine {
    fn cost(&self) -> u32 {
        4 * self.format.bytes(1) as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { format, channels } = *self;
        let tile = tile.joined();
        let mut sink = tile.sink::<u8>(0);
        for y in tile.rows() {
            let out = &mut sink.outlet(y);
            let [a, b, c, d] = unrolled(|i| if i < channels { tile.source::<u8>(i).row(y) } else { &[] });
            specialized!(format, [Rgb, Rgbx, Yuyv, Uyvy, U16], {
                for x in blocks(out.len() / format.bytes(1), S::u8s::LEN) {
                    let first = load(simd, a, x);
                    match format {
                        Rgb => store_rgb(simd, out, x, 3, [first, load(simd, b, x), load(simd, c, x)]),
                        Rgbx => {
                            store4::<S>(out, x, [first, load(simd, b, x), load(simd, c, x), load(simd, d, x)])
                        }
                        Yuyv | Uyvy => {
                            let pairs = load_half(simd, b, x / 2).zip_low(load_half(simd, c, x / 2));
                            store2::<S>(out, x, if format == Yuyv { [first, pairs] } else { [pairs, first] });
                        }
                        _ => store2::<S>(out, x, [first, load(simd, b, x)]),
                    }
                }
            });
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        if let Yuyv | Uyvy = self.format {
            let (u, v, chroma) = (gpu.read(1), gpu.read(2), "(odd_x ? v(0, 0) : u(0, 0))");
            let [first, second] = if self.format == Yuyv { ["luma", chroma] } else { [chroma, "luma"] };
            let steps = [Step::Half, Step::Same];
            gpu.map(&["luma"], &["dst"], format!("dst = {first} | {second} << 8;"))
                .stepped("u", u, steps)
                .stepped("v", v, steps);
        } else {
            let terms = ["a", "b << 8", "c << 16", "d << 24"][..self.channels].join(" | ");
            gpu.map(&["a", "b", "c", "d"], &["dst"], format!("dst = {terms};"));
        }
    }
}
