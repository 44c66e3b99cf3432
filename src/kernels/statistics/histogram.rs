//! The distribution of an image's valid pixels.

use super::tally::Tally;
use crate::kernels::prelude::*;

pub static HISTOGRAM: Kernel = Kernel {
    name: "org.khronos.openvx.histogram",
    id: VX_KERNEL_HISTOGRAM as vx_enum,
    params: &[Param::input("input", VX_TYPE_IMAGE), Param::output("distribution", VX_TYPE_DISTRIBUTION)],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, distribution) = (node.image(0, &[U8])?, node.get::<DistributionDesc>(1)?);
    node.rows(Histogram::new(Summary::Bins(*distribution)), &[input.point()], &[distribution.value]);
    Ok(())
}

/// What the counts of the 256 values are turned into.
#[derive(Clone)]
pub(super) enum Summary {
    Bins(DistributionDesc),
    /// Also as code for 256 threads `x`, from `counts` to `table`.
    Table(fn(&[u64; 256]) -> [u8; 256], &'static str),
}

#[derive(Clone)]
pub(super) struct Histogram {
    summary: Summary,
    tally: Tally,
    totals: [u64; 256],
}

impl Histogram {
    pub(super) fn new(summary: Summary) -> Self {
        Self { summary, tally: Tally::default(), totals: [0; _] }
    }
}

impl RowStage for Histogram {
    fn cost(&self) -> u32 {
        40
    }

    fn begin(&mut self, _: Inputs) -> Result<()> {
        self.tally.clear();
        self.totals = [0; _];
        Ok(())
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        for (_, row) in tile.valid_rows(0) {
            self.tally.add(simd, row);
        }
    }

    fn merge(&mut self, other: &mut Self) {
        other.tally.drain_into(&mut self.totals);
    }

    fn finish(&mut self, _: Inputs, outputs: &Outputs) -> Result<()> {
        self.tally.drain_into(&mut self.totals);
        match self.summary {
            Summary::Table(make, _) => outputs.items(0).copy_from_slice(&make(&self.totals)),
            Summary::Bins(DistributionDesc { offset, range, .. }) => {
                let bins = outputs.items::<u32>(0);
                bins.fill(0);
                for (value, &total) in (-i64::from(offset)..)
                    .zip(&self.totals)
                    .filter(|(value, _)| (0..range.into()).contains(value))
                {
                    let bin = &mut bins[(value as u128 * bins.len() as u128 / u128::from(range)) as usize];
                    *bin = bin.wrapping_add(total as u32);
                }
            }
        }
        Ok(())
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let (counts, DistributionDesc { bins, offset, range }) = match self.summary {
            Summary::Bins(bins) => (gpu.write(0), bins),
            Summary::Table(..) => {
                let bins = DistributionDesc { bins: 256, offset: 0, range: 256 };
                (gpu.temporary(bins).value, bins)
            }
        };
        let each = "for (int value = THREAD; value < 256; value += BLOCK_THREADS)";
        let before = format!("SHARED uint $tally[256];\n{each} $tally[value] = 0;\nBARRIER();");
        let after = format!("BARRIER();
            {each} {{
                const int64 place = (int64)value - offset;
                if ($tally[value] && place >= 0 && place < range)
                    atomic_add(counts + (bins == range ? place : (uint64)place * bins / range), $tally[value]);
            }}");
        gpu.clear(counts);
        gpu.map(&["src"], &[], "if (src_is_valid(x, y)) atomic_add($tally + src, 1u);")
            .around(before, after)
            .update("counts", counts)
            .constants("uint bins, range; int offset", [bins as u32, range, offset as u32]);
        if let Summary::Table(_, code) = self.summary {
            let table = gpu.write(0);
            gpu.grid([256, 1], [256, 1], code).read("counts", Read::whole(counts)).write("table", table);
        }
    }
}
