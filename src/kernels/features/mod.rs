//! Detectors of edges, corners and lines.

mod bitmap;
pub mod canny;
mod corners;
pub mod fast;
mod gradient;
pub mod harris;
pub mod hough;
pub mod non_max;
mod sparse;

use crate::kernels::prelude::*;
use crate::types::ItemType;

/// The side of a square window of 3, 5 or 7 pixels.
fn window_side(node: &mut Node, index: usize) -> Result<u32> {
    let side: i32 = node.constant(index, VX_TYPE_INT32)?;
    node.require(index, VX_ERROR_INVALID_VALUE, ("value", side), &[3, 5, 7])?;
    Ok(side as u32)
}

/// The last two parameters of a detector: an array of what it found and, optionally, how many that were.
#[derive(Clone, Copy)]
struct Listing {
    capacity: usize,
    is_counted: bool,
}

impl Listing {
    /// Also returns the outputs of the stage that makes the list.
    fn settle(node: &mut Node, item: vx_type_e) -> Result<(Self, Vec<Value>)> {
        let last = node.params.len() - 1;
        let array = node.output(last - 1, ArrayDesc { item: ItemType::of(item), capacity: 0 })?;
        let count = node.has(last).then(|| node.output_count(last)).transpose()?;
        let writes = [array.value].into_iter().chain(count.map(|count| count.value)).collect();
        Ok((Self { capacity: array.capacity, is_counted: count.is_some() }, writes))
    }

    /// `count` includes the items that do not fit.
    fn write<T: bytemuck::Pod>(self, outputs: &Outputs, items: impl Iterator<Item = T>, count: usize) {
        outputs.array(0).assign(items);
        if self.is_counted {
            outputs.set_count(1, count);
        }
    }
}
