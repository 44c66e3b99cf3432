//! The horizontal and vertical gradients of the 3×3 Sobel operator.

use crate::kernels::prelude::*;

pub static SOBEL: Kernel = Kernel {
    name: "org.khronos.openvx.sobel_3x3",
    id: VX_KERNEL_SOBEL_3x3 as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::output("output_x", VX_TYPE_IMAGE).optional(),
        Param::output("output_y", VX_TYPE_IMAGE).optional(),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let mut output = |index| match node.has(index) {
        true => node.output_like(index, &input, &[S16]),
        false => Ok(node.temporary(input.with_format(S16))),
    };
    let (x, y) = (output(1)?, output(2)?);
    node.rows(Sobel3x3, &[input.window(1, 1, node.border)], &[x.value, y.value]);
    Ok(())
}

/// Reads a 3×3 window of bytes, and writes the S16 gradients in x and in y.
#[derive(Clone)]
pub struct Sobel3x3;

/// The difference across a row of the window, and its smoothed sum.
#[inline(always)]
fn across<S: Simd>(simd: S, row: &[u8], spot: Spot) -> [Wide<S>; 2] {
    let bytes = spot.neighbours::<S, 3>(simd, row);
    let [left, centre, right]: [[S::u16s; 2]; 3] = unrolled(
        #[inline(always)]
        |i| bytes[i].widen().into(),
    );
    [
        unrolled(
            #[inline(always)]
            |i| (right[i] - left[i]).cast_signed(),
        ),
        unrolled(
            #[inline(always)]
            |i| (left[i] + right[i] + (centre[i] + centre[i])).cast_signed(),
        ),
    ]
}

#[inline(always)]
fn down<S: Simd>([a, b, c]: [[Wide<S>; 2]; 3], out_x: &mut Outlet<i16>, out_y: &mut Outlet<i16>, x: usize) {
    i16::put::<S>(
        out_x,
        x,
        unrolled(
            #[inline(always)]
            |i| (a[0][i] + b[0][i]) + (b[0][i] + c[0][i]),
        ),
    );
    i16::put::<S>(
        out_y,
        x,
        unrolled(
            #[inline(always)]
            |i| c[1][i] - a[1][i],
        ),
    );
}

impl RowStage for Sobel3x3 {
    fn cost(&self) -> u32 {
        12
    }

    fn takes_bare_rows(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile) {
        let (source, mut sink_x, mut sink_y) =
            (tile.source::<u8>(0), tile.sink::<i16>(0), tile.sink::<i16>(1));
        for y in tile.rows().step_by(2) {
            let ((mut upper_x, lower_x), (mut upper_y, lower_y)) =
                (sink_x.outlet_and_next(y), sink_y.outlet_and_next(y));
            let (len, mut lower) = (upper_x.len(), lower_x.zip(lower_y));
            let rows = [-1, 0, 1, 1 + i32::from(lower.is_some())].map(|dy| source.row(y + dy));
            spots::<S>(
                len,
                1,
                rows[0].len() == len,
                #[inline(always)]
                |spot| {
                    let [a, b, c] = unrolled(
                        #[inline(always)]
                        |i| across(simd, rows[i], spot),
                    );
                    down::<S>([a, b, c], &mut upper_x, &mut upper_y, spot.x);
                    if let Some((lower_x, lower_y)) = &mut lower {
                        down::<S>([b, c, across(simd, rows[3], spot)], lower_x, lower_y, spot.x);
                    }
                },
            );
        }
    }

    fn gpu(&self, gpu: &mut Lowering) {
        // The bias keeps a negative half from borrowing from the other.
        let code = "gx = (BOTH(0x8000) + sum(1) - sum(-1)) ^ BOTH(0x8000);
            gy = (BOTH(0x8000) + rise(-1) + 2 * rise(0) + rise(1)) ^ BOTH(0x8000);";
        gpu.map(&["src"], &["gx", "gy"], code).in_pairs().per_column(
            &["sum", "rise"],
            "sum = src(0, -1) + 2 * src(0, 0) + src(0, 1); rise = src(0, 1) - src(0, -1);",
        );
    }
}
