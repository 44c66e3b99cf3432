//! 1-bit images for kernels that work on bytes. The conversions fuse with the kernel, so the bytes stay in cache.

use crate::kernels::prelude::*;
use crate::types::Format;

/// A U1 image as a temporary of 0 and 255. Any other image stays as it is.
pub fn unpacked(node: &mut Node, image: Image) -> Image {
    if image.format != U1 {
        return image;
    }
    let bytes = node.temporary(image.with_format(U8));
    unpack(node, image, bytes);
    bytes
}

/// Sets the pixels of a U8 image to 255 where those of a U1 image are 1, and to 0 elsewhere.
pub fn unpack(node: &mut Node, bits: Image, bytes: Image) {
    node.rows(Unpack, &[bits.point()], &[bytes.value]);
}

/// Lets `write` produce `output`. A U1 output is handed over as U8, and is 1 where that is not zero.
pub fn packed(node: &mut Node, output: Image, write: impl FnOnce(&mut Node, Image)) {
    if output.format != U1 {
        return write(node, output);
    }
    let bytes = node.temporary(output.with_format(U8));
    write(node, bytes);
    pack(node, bytes, output);
}

/// Sets the pixels of a U1 image to 1 where those of a U8 image are not zero.
pub fn pack(node: &mut Node, bytes: Image, bits: Image) {
    node.rows(Pack, &[bytes.point()], &[bits.value]);
}

/// The border of an image of this format, once it is [`unpacked`].
pub fn unpacked_border(border: Border, format: Format) -> Border {
    match (border, format) {
        (Border::Constant(1..), U1) => Border::Constant(255),
        _ => border,
    }
}

#[derive(Clone)]
struct Unpack;

impl RowStage for Unpack {
    fn cost(&self) -> u32 {
        2
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        let bytes = S::u8s::LEN / 8;
        for y in tile.rows() {
            let (bits, out) = (source.row(y), sink.row(y));
            for x in blocks(out.len(), S::u8s::LEN) {
                let mut word = [0; 8];
                word[..bytes].copy_from_slice(&bits[x / 8..][..bytes]);
                let mask = S::mask8s::from_bitmask(simd, u64::from_le_bytes(word));
                store(out, x, mask.to_vector().cast_unsigned());
            }
        }
    }
}

#[derive(Clone)]
struct Pack;

impl RowStage for Pack {
    fn cost(&self) -> u32 {
        2
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        let bytes = S::u8s::LEN / 8;
        for y in tile.rows() {
            let (pixels, out) = (source.row(y), sink.row(y));
            for x in blocks(out.len(), bytes) {
                let word = u8::load(simd, pixels, 8 * x).simd_ne(0).to_bitmask();
                out[x..][..bytes].copy_from_slice(&word.to_le_bytes()[..bytes]);
            }
        }
    }
}
