//! Local binary patterns: a bit for each of eight neighbours, clockwise from the top left.

use crate::kernels::prelude::*;

pub static LBP: Kernel = Kernel {
    name: "org.khronos.openvx.lbp",
    id: VX_KERNEL_LBP as vx_enum,
    params: &[
        Param::input("in", VX_TYPE_IMAGE),
        Param::input("format", VX_TYPE_ENUM),
        Param::input("kernel_size", VX_TYPE_INT8),
        Param::output("out", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, format) = (node.image(0, &[U8])?, node.choice(1, vx_lbp_format_e::ALL)?);
    let side: i8 = node.constant(2, VX_TYPE_INT8)?;
    node.require(2, VX_ERROR_INVALID_VALUE, ("value", side), if format == VX_MLBP { &[5] } else { &[3, 5] })?;
    let (output, radius) = (node.output_like(3, &input, &[U8])?, side as u32 / 2);
    node.rows(
        Lbp { format, radius: radius as i32 },
        &[input.window(radius, radius, node.border)],
        &[output.value],
    );
    Ok(())
}

const DIRECTIONS: [(i32, i32); 8] = [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)];
/// What the uniform format makes of a pattern with more than two changes around the circle.
const IRREGULAR: u8 = 9;

/// The pattern of the neighbours that are at least `level`.
#[inline(always)]
fn at_least<S: Simd>(simd: S, neighbours: [S::u8s; 8], level: S::u8s) -> S::u8s {
    let mut pattern = S::u8s::splat(simd, 0);
    for (bit, neighbour) in neighbours.into_iter().enumerate() {
        pattern |= neighbour.simd_ge(level).to_vector().cast_unsigned() & (1u8 << bit);
    }
    pattern
}

/// The pattern of the neighbours that are above their average.
#[inline(always)]
fn modified<S: Simd>(simd: S, neighbours: [S::u8s; 8]) -> S::u8s {
    let mut sums = [S::u16s::splat(simd, 1); 2];
    for neighbour in neighbours {
        let [even, odd] = even_odd::<S>(neighbour);
        sums = [sums[0] + even, sums[1] + odd];
    }
    let average = interleave::<S>([sums[0] >> 3, sums[1] >> 3]);
    !at_least(
        simd,
        unrolled(
            #[inline(always)]
            |i| !neighbours[i],
        ),
        !average,
    )
}

#[inline(always)]
fn uniform<S: Simd>(simd: S, pattern: S::u8s) -> S::u8s {
    let mut changes = pattern ^ (pattern << 1 | pattern >> 7);
    for _ in 0..2 {
        changes &= changes - 1;
    }
    changes.simd_eq(0).select(pattern, S::u8s::splat(simd, IRREGULAR))
}

#[derive(Clone)]
struct Lbp {
    format: vx_lbp_format_e,
    radius: i32,
}

impl Lbp {
    /// `pattern` gets the neighbours and the centre. Those on the diagonals are `corner` rows and columns away.
    #[inline(always)]
    fn apply<S: Simd>(
        &self,
        simd: S,
        tile: &Tile,
        corner: i32,
        pattern: impl Fn([S::u8s; 8], S::u8s) -> S::u8s,
    ) {
        let (source, mut sink) = (tile.source::<u8>(0), tile.sink::<u8>(0));
        for y in tile.rows() {
            let out = sink.row(y);
            let len = out.len();
            let shifted = |dx: i32, dy: i32| &source.row(y + dy)[(self.radius + dx) as usize..][..len];
            let rows: [_; 8] = unrolled(|i| {
                let ((dx, dy), distance) = (DIRECTIONS[i], if i % 2 == 0 { corner } else { self.radius });
                shifted(dx * distance, dy * distance)
            });
            let centres = shifted(0, 0);
            for x in blocks(len, S::u8s::LEN) {
                store(
                    out,
                    x,
                    pattern(
                        unrolled(
                            #[inline(always)]
                            |i| load(simd, rows[i], x),
                        ),
                        load(simd, centres, x),
                    ),
                );
            }
        }
    }
}

impl RowStage for Lbp {
    fn cost(&self) -> u32 {
        12
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        match self.format {
            VX_LBP => self.apply(
                simd,
                tile,
                1,
                #[inline(always)]
                |around, centre| at_least(simd, around, centre),
            ),
            VX_ULBP => self.apply(
                simd,
                tile,
                1,
                #[inline(always)]
                |around, centre| uniform(simd, at_least(simd, around, centre)),
            ),
            VX_MLBP => self.apply(
                simd,
                tile,
                2,
                #[inline(always)]
                |around, _| modified(simd, around),
            ),
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        let corner = if self.format == VX_MLBP { 2 } else { 1 };
        let around = DIRECTIONS.map(|(dx, dy)| {
            let distance = if dx * dy == 0 { self.radius } else { corner };
            format!("src({}, {})", dx * distance, dy * distance)
        });
        let level = match self.format {
            VX_MLBP => format!("(({} + 1) >> 3) + 1", around.join(" + ")),
            _ => "src(0, 0)".into(),
        };
        let result = match self.format {
            VX_ULBP => format!(
                "popcount((pattern ^ (pattern << 1 | pattern >> 7)) & 255) > 2 ? {IRREGULAR} : pattern"
            ),
            _ => "pattern".into(),
        };
        // Each step shifts in the sign of a difference, which is one instruction on most devices.
        let code = format!(
            "const int around[8] = {{{}}}, level = {level};
            uint pattern = 0;
            UNROLL for (int bit = 7; bit >= 0; bit--) pattern = pattern << 1 | (uint)(level - 1 - around[bit]) >> 31;
            dst = {result};",
            around.join(", ")
        );
        gpu.map(&["src"], &["dst"], code);
    }
}
