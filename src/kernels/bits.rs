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

/// Makes all the bits of each pixel of a U8 or S16 image those of a U1 image.
pub fn unpack(node: &mut Node, bits: Image, wide: Image) {
    node.rows(Unpack { to: wide.format }, &[bits.point()], &[wide.value]);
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

/// Sets the pixels of a U1 image to 1 where those of a U8 or S16 image are not zero.
pub fn pack(node: &mut Node, wide: Image, bits: Image) {
    node.rows(Pack { from: wide.format }, &[wide.point()], &[bits.value]);
}

/// The border of an image of this format, once it is [`unpacked`].
pub fn unpacked_border(border: Border, format: Format) -> Border {
    match (border, format) {
        (Border::Constant(1..), U1) => Border::Constant(255),
        _ => border,
    }
}

/// As [`map`], from a U1 input. `f` gets a block's pixels from the lowest bit up.
#[inline(always)]
fn map_from_bits<S: Simd, Out: Pixel>(tile: &Tile, f: impl Fn(u64) -> Out::Block<S>) {
    let tile = tile.joined();
    let (source, mut sink, bytes) = (tile.source::<u8>(0), tile.sink::<Out>(0), S::u8s::LEN / 8);
    for y in tile.rows() {
        let (bits, mut out) = (source.row(y), sink.outlet(y));
        let word = |x: usize| {
            let mut word = [0; 8];
            word[..bytes].copy_from_slice(span(bits, x / 8, bytes));
            u64::from_le_bytes(word)
        };
        for x in blocks(out.len() & !7, S::u8s::LEN) {
            Out::put(&mut out, x, f(word(x)));
        }
        if let odd @ 1.. = out.len() % 8 {
            let (x, last) = (out.len() - S::u8s::LEN, u64::from(bits[out.len() / 8]));
            Out::put(&mut out, x, f(word(x) >> odd | last << (S::u8s::LEN - odd)));
        }
    }
}

/// As [`map`], to a U1 output. `f` gives a block's pixels from the lowest bit up.
#[inline(always)]
pub fn map_to_bits<S: Simd, A: Pixel>(simd: S, tile: &Tile, f: impl Fn(A::Block<S>) -> u64) {
    let tile = tile.joined();
    let (source, mut sink, bytes) = (tile.source::<A>(0), tile.sink::<u8>(0), S::u8s::LEN / 8);
    for y in tile.rows() {
        let (pixels, out) = (source.row(y), sink.row(y));
        let width = pixels.len().min(8 * out.len());
        for x in blocks(width / 8, bytes) {
            span_mut(out, x, bytes).copy_from_slice(&f(A::load(simd, pixels, 8 * x)).to_le_bytes()[..bytes]);
        }
        if let odd @ 1.. = width % 8 {
            out[width / 8] = (f(A::load(simd, pixels, width - S::u8s::LEN)) >> (S::u8s::LEN - odd)) as u8;
        }
    }
}

#[derive(Clone)]
struct Unpack {
    to: Format,
}

impl RowStage for Unpack {
    fn cost(&self) -> u32 {
        3 * self.to.bytes(1) as u32
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match self.to {
            U8 => map_from_bits::<S, u8>(
                tile,
                #[inline(always)]
                |bits| S::mask8s::from_bitmask(simd, bits).to_vector().cast_unsigned(),
            ),
            _ => map_from_bits::<S, i16>(
                tile,
                #[inline(always)]
                |bits| {
                    let high = S::mask16s::from_bitmask(simd, bits >> S::i16s::LEN);
                    [S::mask16s::from_bitmask(simd, bits).to_vector(), high.to_vector()]
                },
            ),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["bit"], &["wide"], if self.to == U8 { "wide = 255 * bit;" } else { "wide = -bit;" });
    }
}

#[derive(Clone)]
struct Pack {
    from: Format,
}

impl RowStage for Pack {
    fn cost(&self) -> u32 {
        3 * self.from.bytes(1) as u32
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match self.from {
            U8 => map_to_bits::<S, u8>(
                simd,
                tile,
                #[inline(always)]
                |bytes| bytes.simd_ne(0).to_bitmask(),
            ),
            _ => map_to_bits::<S, i16>(
                simd,
                tile,
                #[inline(always)]
                |[low, high]| low.simd_ne(0).narrow(high.simd_ne(0)).to_bitmask(),
            ),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        gpu.map(&["wide"], &["bit"], "bit = wide != 0;");
    }
}
