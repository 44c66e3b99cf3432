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
    /// Also as code for 256 threads `x`, from the `count` of that value to `table`.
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
        /// Additions to one address take turns, so the blocks spread theirs over several sets of counts.
        const SETS: usize = 16;
        let sets = gpu.accumulator(SETS * 256);
        let (totals, output) = (sets.value, gpu.write(0));
        let each = "for (int value = THREAD; value < 256; value += BLOCK_THREADS)";
        let before = format!("SHARED uint $tally[256];\n{each} $tally[value] = 0;\nBARRIER();");
        let after = format!(
            "BARRIER();
            {each} if ($tally[value]) atomic_add(sets + (uint)(GROUP_X + GROUP_Y) % {SETS} * 256 + value, $tally[value]);"
        );
        gpu.map(&["src"], &[], "if (src_is_valid(x, y)) atomic_add($tally + src, 1u);")
            .around(before, after)
            .accumulate("sets", sets);

        let total = format!(
            "uint count = 0;
            UNROLL for (int set = 0; set < {SETS}; set++) count += sets[256 * set + x];
            UNROLL for (int set = 0; set < {SETS}; set++) sets[256 * set + x] = 0;\n"
        );
        let shader = gpu.grid([256, 1], [256, 1], total).update("sets", totals);
        match self.summary {
            Summary::Table(_, code) => shader.write("table", output).code += code,
            Summary::Bins(DistributionDesc { offset, range, .. }) => {
                shader.constants("uint range; int offset", [range, offset as u32]);
                shader.write("bins", output).code += INTO_BINS;
            }
        }
    }
}

const INTO_BINS: &str = "for (int bin = x; bin < bins_len; bin += 256) bins[bin] = 0;
    BARRIER();
    const int64 place = (int64)x - offset;
    if (count && place >= 0 && place < range) atomic_add(bins + (uint64)place * bins_len / range, count);";
