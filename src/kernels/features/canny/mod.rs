//! The Canny edge detector: gradients and their ridges row by row, then hysteresis on one bit for each pixel.

mod forest;
mod hysteresis;
mod ridges;
mod slopes;

use self::hysteresis::Hysteresis;
use self::ridges::Ridges;
use self::slopes::{Measure, Slopes};
use super::window_side;
use crate::kernels::bits::unpack;
use crate::kernels::prelude::*;

pub static CANNY: Kernel = Kernel {
    name: "org.khronos.openvx.canny_edge_detector",
    id: VX_KERNEL_CANNY_EDGE_DETECTOR as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("hyst", VX_TYPE_THRESHOLD),
        Param::input("gradient_size", VX_TYPE_INT32),
        Param::input("norm_type", VX_TYPE_ENUM),
        Param::output("output", VX_TYPE_IMAGE),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let (input, limits) = (node.image(0, &[U8])?, node.get::<ThresholdDesc>(1)?);
    node.require(1, VX_ERROR_INVALID_FORMAT, ("input format", limits.input), &[U8, S16])?;
    if limits.kind != Some(VX_THRESHOLD_TYPE_RANGE) {
        return Err(node.reject(1, VX_ERROR_INVALID_TYPE, "has one value; it must be a range"));
    }
    let (side, norm) = (window_side(node, 2)?, node.choice(3, vx_norm_type_e::ALL)?);
    let output = node.output_like(4, &input, &[U8, U1])?;

    let measure = Measure::new(side, norm);
    let slopes = node.temporary(input.with_format(measure.format()));
    let pixels = [input.window(side / 2, side / 2, node.border)];
    match side {
        3 => node.rows(Slopes::<3>::new(measure), &pixels, &[slopes.value]),
        5 => node.rows(Slopes::<5>::new(measure), &pixels, &[slopes.value]),
        _ => node.rows(Slopes::<7>::new(measure), &pixels, &[slopes.value]),
    }

    let beyond = if node.border == Border::Undefined { Border::Undefined } else { Border::Constant(0) };
    let ridges = [(); 2].map(|()| node.temporary(input.with_format(U1)).value);
    node.rows(Ridges::new(measure, limits.input), &[slopes.window(1, 1, beyond), limits.whole()], &ridges);

    let edges = if output.format == U1 { output } else { node.temporary(input.with_format(U1)) };
    node.task(Hysteresis::new(input.size()), &ridges, &[edges.value]);
    if output.format != U1 {
        unpack(node, edges, output);
    }
    Ok(())
}
