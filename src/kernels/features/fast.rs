//! FAST corners: pixels with nine in a row on the circle around them that are all brighter, or all darker.
//!
//! A pixel's contrast is the least difference along its best arc. Minima and maxima of bytes give that for a whole
//! vector without a branch, so noise costs no more than one dense corner.

use super::Listing;
use super::corners::Corners;
use super::sparse::{for_blocks_where, windows};
use crate::kernels::prelude::*;
use crate::types::ensure;

pub static FAST_CORNERS: Kernel = Kernel {
    name: "org.khronos.openvx.fast_corners",
    id: VX_KERNEL_FAST_CORNERS as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("strength_thresh", VX_TYPE_SCALAR),
        Param::input("nonmax_suppression", VX_TYPE_BOOL),
        Param::output("corners", VX_TYPE_ARRAY),
        Param::output("num_corners", VX_TYPE_SCALAR).optional(),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, threshold) = (node.image(0, &[U8])?, node.scalar(1, VX_TYPE_FLOAT32)?);
    let only_peaks = node.constant::<vx_bool>(2, VX_TYPE_BOOL)? != 0;
    let (listing, writes) = Listing::settle(node, VX_TYPE_KEYPOINT)?;
    let contrasts = node.temporary(input.with_format(U8));
    node.rows(
        Contrast { threshold: 0 },
        &[input.window(3, 3, node.border), threshold.whole()],
        &[contrasts.value],
    );
    let list = FastList { corners: Corners::new(only_peaks, listing.capacity), listing };
    node.rows(list, &[Corners::read(contrasts)], &writes);
    Ok(())
}

/// The circles in a vector of 7×7 windows, clockwise from the top. As a loop over a table, this is not unrolled.
#[inline(always)]
#[rustfmt::skip]
fn circle<S: Simd>(simd: S, [a, b, c, d, e, f, g]: [&[u8]; 7]) -> [S::u8s; 16] {
    [
        load(simd, a, 3), load(simd, a, 4), load(simd, b, 5), load(simd, c, 6),
        load(simd, d, 6), load(simd, e, 6), load(simd, f, 5), load(simd, g, 4),
        load(simd, g, 3), load(simd, g, 2), load(simd, f, 1), load(simd, e, 0),
        load(simd, d, 0), load(simd, c, 0), load(simd, b, 1), load(simd, a, 2),
    ]
}

/// The best of the worst pixels of the 16 arcs. Two neighbouring arcs share eight pixels, which are built from pairs.
#[inline(always)]
fn best_arc<V: Copy>(circle: [V; 16], worse: impl Fn(V, V) -> V, better: impl Fn(V, V) -> V) -> V {
    let twos: [V; 8] = unrolled(
        #[inline(always)]
        |i| worse(circle[2 * i + 1], circle[(2 * i + 2) % 16]),
    );
    let fours: [V; 8] = unrolled(
        #[inline(always)]
        |i| worse(twos[i], twos[(i + 1) % 8]),
    );
    let [a, b, c, d, e, f, g, h] = unrolled(
        #[inline(always)]
        |i| worse(worse(fours[i], fours[(i + 2) % 8]), better(circle[2 * i], circle[(2 * i + 9) % 16])),
    );
    better(better(better(a, b), better(c, d)), better(better(e, f), better(g, h)))
}

/// How far a bright arc's darkest pixel is above the centre, or a dark arc's brightest below it.
#[inline(always)]
fn difference<S: Simd>(simd: S, window: [&[u8]; 7], bright: S::u8s, dark: S::u8s) -> S::u8s {
    let centre = u8::load(simd, window[3], 3);
    bright.saturating_sub(centre).max(centre.saturating_sub(dark))
}

/// At least the contrast, since every arc has one of each two opposite pixels. It rules out most of a photograph.
#[inline(always)]
fn bound<S: Simd>(simd: S, window: [&[u8]; 7]) -> S::u8s {
    let [a, _, b, _, c, _, d, _, e, _, f, _, g, _, h, _] = circle(simd, window);
    let bright = a.max(e).min(b.max(f)).min(c.max(g).min(d.max(h)));
    let dark = a.min(e).max(b.min(f)).max(c.min(g).max(d.min(h)));
    difference(simd, window, bright, dark)
}

#[inline(always)]
fn contrast<S: Simd>(simd: S, window: [&[u8]; 7]) -> S::u8s {
    let circle = circle(simd, window);
    let bright = best_arc(
        circle,
        #[inline(always)]
        |a, b| a.min(b),
        #[inline(always)]
        |a, b| a.max(b),
    );
    let dark = best_arc(
        circle,
        #[inline(always)]
        |a, b| a.max(b),
        #[inline(always)]
        |a, b| a.min(b),
    );
    difference(simd, window, bright, dark)
}

/// [`bound`] and [`best_arc`] on a GPU, for pairs of pixels.
const ARCS: &str = "FUNCTION uint bright_bound(const uint *circle) {
    return pair_min(pair_min(pair_max(circle[0], circle[8]), pair_max(circle[2], circle[10])),
        pair_min(pair_max(circle[4], circle[12]), pair_max(circle[6], circle[14])));
}
FUNCTION uint dark_bound(const uint *circle) {
    return pair_max(pair_max(pair_min(circle[0], circle[8]), pair_min(circle[2], circle[10])),
        pair_max(pair_min(circle[4], circle[12]), pair_min(circle[6], circle[14])));
}
FUNCTION uint brightest_arc(const uint *circle) {
    uint twos[8], fours[8], best = 0;
    UNROLL for (int i = 0; i < 8; i++) twos[i] = pair_min(circle[2 * i + 1], circle[(2 * i + 2) % 16]);
    UNROLL for (int i = 0; i < 8; i++) fours[i] = pair_min(twos[i], twos[(i + 1) % 8]);
    UNROLL for (int i = 0; i < 8; i++) {
        const uint arc = pair_min3(fours[i], fours[(i + 2) % 8], pair_max(circle[2 * i], circle[(2 * i + 9) % 16]));
        best = i ? pair_max(best, arc) : arc;
    }
    return best;
}";

/// An arc holds two opposite pixels. So if each such pair has a bright one, no arc is dark, and otherwise none is
/// bright. Dark arcs are sought as bright ones of the inverted circle, so that all pixels take the same path.
///
/// Adding `margin` sets the top bit of each difference that is above the threshold.
const CONTRAST: &str = "const uint centre = src(0, 0), circle[16] = {
        src(0, -3), src(1, -3), src(2, -2), src(3, -1), src(3, 0), src(3, 1), src(2, 2), src(1, 3),
        src(0, 3), src(-1, 3), src(-2, 2), src(-3, 1), src(-3, 0), src(-3, -1), src(-2, -2), src(-1, -3)
    };
    const uint margin = BOTH(0x7fff - threshold), may_be_bright = margin + bright_bound(circle) - centre;
    dst = 0;
    if ((may_be_bright | (margin + centre - dark_bound(circle))) & BOTH(0x8000)) {
        const uint is_bright = may_be_bright & (margin + bright_bound(circle + 1) - centre);
        const uint inversion = (~is_bright >> 15 & BOTH(1)) * 255, own = centre ^ inversion;
        uint lit[16];
        UNROLL for (int i = 0; i < 16; i++) lit[i] = circle[i] ^ inversion;
        const uint contrast = pair_max(brightest_arc(lit), own) - own;
        dst = contrast & ((margin + contrast) >> 15 & BOTH(1)) * 255;
    }";

/// Writes the contrasts that are above the threshold, and elsewhere 0.
#[derive(Clone)]
struct Contrast {
    threshold: u8,
}

impl RowStage for Contrast {
    fn cost(&self) -> u32 {
        24
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        let threshold: f32 = inputs.value(1);
        ensure!(
            (0.0..256.0).contains(&threshold),
            VX_ERROR_INVALID_VALUE,
            "parameter 1 (strength_thresh) is {threshold}; it must be at least 0 and below 256"
        );
        self.threshold = threshold as u8;
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        let threshold = S::u8s::splat(simd, self.threshold);
        for y in tile.rows() {
            let out = sink.row(y);
            let rows: [_; 7] = unrolled(|i| &source.row(y - 3 + i as i32)[..out.len() + 6]);

            out.fill(0);
            for_blocks_where(
                out.len(),
                S::u8s::LEN,
                #[inline(always)]
                |x| bound(simd, windows(rows, x, S::u8s::LEN + 6)).simd_gt(threshold).any_true(),
                #[inline(always)]
                |x| {
                    let contrast = contrast(simd, windows(rows, x, S::u8s::LEN + 6));
                    store(out, x, contrast.simd_gt(threshold).select(contrast, S::u8s::splat(simd, 0)));
                },
            );
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let shader = gpu.map(&["src"], &["dst"], CONTRAST).in_pairs().function(ARCS);
        shader.begun("int threshold", self, |stage, words| words.push(stage.threshold.into()));
    }
}

/// Lists the first corners in row order. A corner's strength is the greatest threshold at which it is one.
#[derive(Clone)]
struct FastList {
    corners: Corners,
    listing: Listing,
}

impl RowStage for FastList {
    fn begin(&mut self, _: Inputs) -> Result<()> {
        self.corners.clear();
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        self.corners.scan::<S, u8>(simd, tile);
    }

    fn merge(&mut self, other: &mut Self) {
        self.corners.merge(&mut other.corners);
    }

    fn finish(&mut self, _: Inputs, outputs: &Outputs) -> Result<()> {
        let count = self.corners.count();
        let keypoints = self.corners.in_order().map(|corner| corner.keypoint((corner.score - 1) as f32));
        self.listing.write(outputs, keypoints, count);
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        const KEYPOINT: &str = "item[0] = column;
            item[1] = y;
            item[2] = as_int((float)(scores_at(column, y) - 1));
            item[3] = item[4] = item[6] = 0;
            item[5] = 1;";
        let (array, total) = (gpu.write(0), self.listing.is_counted.then(|| gpu.write(1)));
        self.corners.gpu(gpu, (array, KEYPOINT), total);
    }
}
