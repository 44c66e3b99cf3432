//! Histogram equalization: a histogram that becomes a table, and a lookup in it.

use super::histogram::{Histogram, Summary};
use crate::kernels::pointwise::lookup::Lookup;
use crate::kernels::prelude::*;
use crate::types::ItemType;

pub static EQUALIZE_HISTOGRAM: Kernel = Kernel {
    name: "org.khronos.openvx.equalize_histogram",
    id: VX_KERNEL_EQUALIZE_HISTOGRAM as vx_enum,
    params: Param::IMAGE_TO_IMAGE,
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let output = node.output_like(1, &input, &[U8])?;
    let table = node.temporary(LutDesc { item: ItemType::of(VX_TYPE_UINT8), count: 256 });
    node.rows(Histogram::new(Summary::Table(equalizer, EQUALIZER)), &[input.point()], &[table.value]);
    node.rows(Lookup::BYTES, &[input.point(), table.whole()], &[output.value]);
    Ok(())
}

/// An image of one value stays as it is.
fn equalizer(counts: &[u64; 256]) -> [u8; 256] {
    let darkest = counts.iter().copied().find(|&count| count > 0).unwrap_or(0);
    let (spread, mut at_most) = (counts.iter().sum::<u64>() - darkest, 0);
    std::array::from_fn(|value| {
        at_most += counts[value];
        (at_most.saturating_sub(darkest) * 255 + spread / 2)
            .checked_div(spread)
            .map_or(value as u8, |level| level as u8)
    })
}

/// [`equalizer`] as a shader.
const EQUALIZER: &str = "SHARED uint sums[2][256], darkest;
    uint at_most = count;
    if (x == 0) darkest = 0;
    UNROLL for (int turn = 0; turn < 8; turn++) {
        sums[turn & 1][x] = at_most;
        BARRIER();
        if (x >= 1 << turn) at_most += sums[turn & 1][x - (1 << turn)];
    }
    sums[0][x] = at_most;
    if (count && count == at_most) darkest = count;
    BARRIER();
    const uint spread = sums[0][255] - darkest;
    table[x] = spread ? ((uint64)(at_most ? at_most - darkest : 0) * 255 + spread / 2) / spread : x;";
