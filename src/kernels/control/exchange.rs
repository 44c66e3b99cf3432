//! Swap and move. They have no stages, since whole objects [change their memory](Kernel::exchanges).

use super::copy::matched;
use crate::kernels::prelude::*;

const FIRST: Param = Param::both("first", VX_TYPE_REFERENCE);

pub static SWAP: Kernel = Kernel {
    name: "org.khronos.openvx.swap",
    id: VX_KERNEL_SWAP as vx_enum,
    params: &[FIRST, Param::both("second", VX_TYPE_REFERENCE)],
    expand: |node| matched(node, 0, 1).map(drop),
};

pub static MOVE: Kernel = Kernel {
    name: "org.khronos.openvx.move",
    id: VX_KERNEL_MOVE as vx_enum,
    params: &[FIRST, Param::output("second", VX_TYPE_REFERENCE)],
    ..SWAP
};
