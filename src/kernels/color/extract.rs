//! One channel of a colour image, as an image of its own.

use super::packing::{load_of_four, load_of_two, load_third};
use crate::kernels::prelude::*;

pub static CHANNEL_EXTRACT: Kernel = Kernel {
    name: "org.khronos.openvx.channel_extract",
    id: VX_KERNEL_CHANNEL_EXTRACT as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("channel", VX_TYPE_ENUM),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[Rgb, Rgbx, Nv12, Nv21, Uyvy, Yuyv, Iyuv, Yuv4])?;
    let named: &[_] = match input.format {
        Rgb => &[VX_CHANNEL_R, VX_CHANNEL_G, VX_CHANNEL_B],
        Rgbx => &[VX_CHANNEL_R, VX_CHANNEL_G, VX_CHANNEL_B, VX_CHANNEL_A],
        _ => &[VX_CHANNEL_Y, VX_CHANNEL_U, VX_CHANNEL_V],
    };
    let names = [named, &[VX_CHANNEL_0, VX_CHANNEL_1, VX_CHANNEL_2, VX_CHANNEL_3][..named.len()]].concat();
    let chosen = node.choice(1, &names)?;
    let index = names.iter().take_while(|&&name| name != chosen).count() % named.len();
    let output = node.output_like(2, &channel_desc(&input, index), &[U8])?;
    extract(node, input, index, output)
}

/// Channels are numbered in the order R, G, B, A or Y, U, V, however they are stored.
pub fn channel_desc(image: &ImageDesc, index: usize) -> ImageDesc {
    let (across, down) = if index == 0 { (1, 1) } else { image.format.granularity() };
    ImageDesc::new(image.width / across, image.height / down, U8)
}

pub fn extract(node: &mut Node, image: Image, index: usize, output: Image) -> Result<()> {
    let narrower = image.scaled(1, 1, Radius::default(), Border::Replicate);
    let (read, period, place) = match (image.format, index) {
        (Iyuv | Yuv4, _) | (Nv12 | Nv21, 0) => return node.copy(image.plane(index).value, output.value),
        (Nv12, _) => (image.plane(1).point(), 2, index - 1),
        (Nv21, _) => (image.plane(1).point(), 2, 2 - index),
        (Yuyv, 0) => (image.point(), 2, 0),
        (Uyvy, 0) => (image.point(), 2, 1),
        (Yuyv, _) => (narrower, 4, 2 * index - 1),
        (Uyvy, _) => (narrower, 4, 2 * index - 2),
        (format, _) => (image.point(), format.bytes(1), index),
    };
    node.rows(Extract { period, place }, &[read], &[output.value]);
    Ok(())
}

/// A channel as a temporary.
pub fn channel(node: &mut Node, image: Image, index: usize) -> Result<Image> {
    let channel = node.temporary(channel_desc(&image, index));
    extract(node, image, index, channel).map(|()| channel)
}

/// The planes after the first.
pub fn chroma_planes(image: Image) -> Vec<Value> {
    (1..image.format.planes()).map(|plane| image.plane(plane).value).collect()
}

/// Adds a shader that reads `src` at twice its size, and whose code sets `u` and `v` of the chroma planes.
pub fn chroma_shader<'a>(gpu: &'a mut Lowering, is_planar: bool, code: &str) -> &'a mut Shader {
    let source = gpu.read(0);
    let shader = match is_planar {
        true => gpu.map(&[], &["u", "v"], code),
        false => gpu.map(&[], &["pair"], format!("int u, v;\n{code}\npair = u | v << 8;")),
    };
    shader.stepped("src", source, [Step::Double; 2])
}

/// As the input of a plane of half its size.
pub fn halved(plane: Image) -> Read {
    plane.scaled(2, 1, Radius::default(), Border::Replicate)
}

/// As the input of a plane of twice its size.
pub fn doubled(plane: Image) -> Read {
    plane.scaled(1, 2, Radius::default(), Border::Replicate)
}

/// Takes the byte at `place` from every `period` bytes.
#[derive(Clone)]
struct Extract {
    period: usize,
    place: usize,
}

impl RowStage for Extract {
    fn cost(&self) -> u32 {
        2 * self.period as u32
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let Self { period, place } = *self;
        let tile = tile.joined();
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        for y in tile.rows() {
            let (row, out) = (source.row(y), &mut sink.outlet(y));
            specialized!(period, [2, 3, 4], {
                for x in blocks(out.len(), S::u8s::LEN) {
                    let channel = match period {
                        2 => load_of_two(simd, row, x, place),
                        3 => load_third(simd, row, x, place),
                        _ => load_of_four(simd, row, x, place),
                    };
                    out.store(x, [channel]);
                }
            });
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (read, place) = (gpu.read(0), self.place);
        match read.footprint {
            Footprint::POINT => gpu.map(&["src"], &["dst"], format!("dst = byte_of(src, {place});")),
            _ => gpu
                .map(&[], &["dst"], format!("dst = byte_of(src({}, 0), {});", place / 2, place % 2))
                .stepped("src", read, [Step::Double, Step::Same]),
        };
    }
}
