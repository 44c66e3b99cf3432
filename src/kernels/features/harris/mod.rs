//! Harris corners: gradients, their response and its peaks row by row, then the choice of peaks that are far enough
//! apart.

mod cover;
mod response;
mod spacing;

use self::response::{Derivatives, Response};
use self::spacing::Peaks;
use super::corners::Corners;
use super::{Listing, window_side};
use crate::kernels::prelude::*;

pub static HARRIS_CORNERS: Kernel = Kernel {
    name: "org.khronos.openvx.harris_corners",
    id: VX_KERNEL_HARRIS_CORNERS as vx_enum,
    params: &[
        Param::input("input", VX_TYPE_IMAGE),
        Param::input("strength_thresh", VX_TYPE_SCALAR),
        Param::input("min_distance", VX_TYPE_SCALAR),
        Param::input("sensitivity", VX_TYPE_SCALAR),
        Param::input("gradient_size", VX_TYPE_INT32),
        Param::input("block_size", VX_TYPE_INT32),
        Param::output("corners", VX_TYPE_ARRAY),
        Param::output("num_corners", VX_TYPE_SCALAR).optional(),
    ],
    expand,
};

fn expand(node: &mut Node) -> Result<()> {
    let input = node.image(0, &[U8])?;
    let setting = |index| node.scalar(index, VX_TYPE_FLOAT32).map(|scalar| scalar.whole());
    let (threshold, distance, sensitivity) = (setting(1)?, setting(2)?, setting(3)?);
    let (side, block) = (window_side(node, 4)?, window_side(node, 5)?);
    let (listing, writes) = Listing::settle(node, VX_TYPE_KEYPOINT)?;
    let [dx, dy, responses] = [(); 3].map(|()| node.temporary(input.with_format(F32)));

    let (pixels, gradients) = ([input.window(side / 2, side / 2, node.border)], [dx.value, dy.value]);
    match side {
        3 => node.rows(Derivatives::<3>::default(), &pixels, &gradients),
        5 => node.rows(Derivatives::<5>::default(), &pixels, &gradients),
        _ => node.rows(Derivatives::<7>::default(), &pixels, &gradients),
    }

    // A constant border has no gradient.
    let beyond = node.border.constant().map_or(node.border, |_| Border::Constant(0));
    let [dx, dy] = [dx, dy].map(|plane| plane.window(block / 2, block / 2, beyond));
    let reads = [dx, dy, threshold, sensitivity];
    match block {
        3 => node.rows(Response::<3>::new(side), &reads, &[responses.value]),
        5 => node.rows(Response::<5>::new(side), &reads, &[responses.value]),
        _ => node.rows(Response::<7>::new(side), &reads, &[responses.value]),
    }

    node.rows(Peaks::new(input.size(), listing), &[Corners::read(responses), distance], &writes);
    Ok(())
}
