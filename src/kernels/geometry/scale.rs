//! Scaling an image to the size of another.

use super::axis::{Axis, tables};
use super::blend::{Blend, MAX_AREA_RATIO, MAX_DEPTH};
use super::picker::Picker;
use super::surround::Surround;
use super::through_bytes;
use crate::kernels::prelude::*;
use crate::types::Rect;

pub static SCALE_IMAGE: Kernel = Kernel {
    name: "org.khronos.openvx.scale_image",
    id: VX_KERNEL_SCALE_IMAGE as vx_enum,
    params: &[
        Param::input("src", VX_TYPE_IMAGE),
        Param::output("dst", VX_TYPE_IMAGE),
        Param::input("type", VX_TYPE_ENUM),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8, U1])?;
    let output = node.output(1, ImageDesc::new(0, 0, input.format))?;
    let method = node.choice(2, vx_interpolation_type_e::ALL)?;
    let is_same_size = input.size() == output.size();
    if is_same_size && node.border == Border::Undefined {
        return node.copy(input.value, output.value);
    }
    let method = if is_same_size { VX_INTERPOLATION_NEAREST_NEIGHBOR } else { method };
    let (axes, blends) = (Axis::both(&input, &output, method), method != VX_INTERPOLATION_NEAREST_NEIGHBOR);
    through_bytes(node, (input, output), blends, |node, input, output, border| {
        // Only an interval that is wider than an output pixel reaches outside the input.
        let overhangs = method == VX_INTERPOLATION_BILINEAR && axes.iter().any(|axis| axis.to > axis.from);
        let surround = Surround::new(input.desc, border, overhangs, MAX_DEPTH);
        let (reads, writes) = (&[surround.read(input, &output)], &[output.value]);
        match method {
            VX_INTERPOLATION_NEAREST_NEIGHBOR => {
                node.rows(Nearest { axes, surround, picker: None }, reads, writes)
            }
            _ if axes.iter().all(|axis| axis.from == 2 * axis.to) && border == Border::Undefined => {
                node.rows(Halve, reads, writes)
            }
            VX_INTERPOLATION_AREA if axes.iter().any(|axis| axis.from > MAX_AREA_RATIO * axis.to) => {
                node.rows(Average { axes, surround, sums: vec![0; input.width as usize] }, reads, writes)
            }
            _ => node.rows(Blend::new(axes, surround), reads, writes),
        }
    });
    Ok(())
}

#[derive(Clone)]
struct Nearest {
    axes: [Axis; 2],
    surround: Surround,
    /// Made at the first run, when the vectors' length is known.
    picker: Option<Picker>,
}

impl RowStage for Nearest {
    fn cost(&self) -> u32 {
        6
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (mut source, mut sink, [across, down]) =
            (self.surround.open(tile), tile.sink::<u8>(0), self.axes);
        for y in tile.rows() {
            let nearest = down.nearest(y as u32);
            source.prepare(nearest..nearest + 1);
            let (row, out) = (&source.row(nearest)[..across.from as usize], sink.row(y));
            let picker =
                self.picker.get_or_insert_with(|| Picker::nearest::<S>(across, out.len(), row.len()));
            picker.pick_row(simd, row, out);
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        self.surround.valid(inputs, self.axes)
    }

    fn gpu(&self, gpu: &mut Lowering) {
        nearest_on_gpu(gpu, self.surround.read_on_gpu(gpu), self.axes);
    }
}

/// Makes the stage's output from the nearest neighbours in `source`.
pub fn nearest_on_gpu(gpu: &mut Lowering, source: Read, axes: [Axis; 2]) {
    let places = tables(gpu, |axis, index| [axes[axis].nearest(index)]);
    gpu.map(&[], &["dst"], "const int column = across[x], row = down[y]; dst = src(column, row);")
        .read("src", source)
        .tables(places);
}

/// The mean of 2×2 pixels, which is both their area and their bilinear blend.
#[derive(Clone)]
struct Halve;

impl RowStage for Halve {
    fn cost(&self) -> u32 {
        10
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink, quarter) =
            (tile.source::<u8>(0), tile.sink::<u8>(0), S::i16s::splat(simd, 1 << 13));
        for y in tile.rows() {
            let out = sink.row(y);
            let rows = [&source.row(2 * y)[..2 * out.len()], &source.row(2 * y + 1)[..2 * out.len()]];
            for x in blocks(out.len(), S::u8s::LEN) {
                let [low, high] = unrolled(
                    #[inline(always)]
                    |half| {
                        let [upper, lower] = unrolled(
                            #[inline(always)]
                            |i| weigh_pairs(simd, load(simd, rows[i], 2 * x + half * S::u8s::LEN), [1, 1]),
                        );
                        mul_round(simd, upper + lower, quarter).cast_unsigned()
                    },
                );
                store(out, x, low.relaxed_narrow(high));
            }
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let source = gpu.read(0);
        gpu.map(&[], &["dst"], "dst = (src(0, 0) + src(1, 0) + src(0, 1) + src(1, 1) + 2) >> 2;").stepped(
            "src",
            source,
            [Step::Double; 2],
        );
    }
}

/// The plain mean of all the pixels that an area touches, for areas so large that their edges hardly count.
#[derive(Clone)]
struct Average {
    axes: [Axis; 2],
    surround: Surround,
    /// Of each column of the input.
    sums: Vec<u32>,
}

impl RowStage for Average {
    fn cost(&self) -> u32 {
        let [across, down] = self.axes.map(|axis| axis.from.div_ceil(axis.to));
        across.saturating_mul(down).saturating_mul(6).saturating_add(2000)
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, _: S, tile: &Tile) {
        let (mut source, mut sink, [across, down]) =
            (self.surround.open(tile), tile.sink::<u8>(0), self.axes);
        for y in tile.rows() {
            let rows = down.taps(y as u32);
            self.sums.fill(0);
            for row in rows.clone() {
                source.prepare(row..row + 1);
                for (sum, &pixel) in self.sums.iter_mut().zip(source.row(row)) {
                    *sum = sum.wrapping_add(pixel.into());
                }
            }
            for (x, out) in (0..across.to).zip(sink.row(y)) {
                let columns = across.taps(x);
                let sums = &self.sums[columns.start as usize..columns.end as usize];
                let (total, count) =
                    (sums.iter().map(|&sum| sum as usize).sum::<usize>(), sums.len() * rows.len());
                *out = ((total + count / 2) / count) as u8;
            }
        }
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        self.surround.valid(inputs, self.axes)
    }

    /// Eight threads share the columns of a pixel.
    fn gpu(&self, gpu: &mut Lowering) {
        let code = "SHARED uint64 parts[BLOCK_THREADS];
            const int own = min(x >> 3, dst_width - 1), line = min(y, dst_height - 1);
            const int left = across[2 * own], right = across[2 * own + 1];
            const int top = down[2 * line], bottom = down[2 * line + 1];
            const bool is_inside = own == x >> 3 && line == y;
            uint64 total = 0;
            for (int column = left + (x & 7); is_inside && column < right; column += 8) {
                uint sum = 0;
                for (int row = top; row < bottom; row++) sum += src(column, row);
                total += sum;
            }
            parts[THREAD] = total;
            BARRIER();
            if (is_inside && (x & 7) == 0) {
                UNROLL for (int i = 1; i < 8; i++) total += parts[THREAD + i];
                const uint64 count = (uint64)(right - left) * (bottom - top);
                dst_row(y)[own] = (total + count / 2) / count;
            }";
        let taps = tables(gpu, |axis, index| {
            let taps = self.axes[axis].taps(index);
            [taps.start, taps.end]
        });
        let source = self.surround.read_on_gpu(gpu);
        gpu.grid([8 * self.axes[0].to, self.axes[1].to], [64, 4], code)
            .bind(&[], &["dst"])
            .read("src", source)
            .tables(taps);
    }
}
