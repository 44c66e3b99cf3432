//! Drops the operations whose results nobody can see.

use super::Shape;
use crate::stage::{Body, Program};

pub fn drop_dead_results(program: &mut Program, shape: &Shape) {
    let mut needed = vec![false; program.value_count()];
    program.ops.reverse();
    program.ops.retain(|op| {
        let is_seen = op.ports.writes.iter().any(|&value| needed[value.index()] || !shape.is_private(value));
        let is_live = is_seen || matches!(op.body, Body::Foreign(_));
        if is_live {
            op.ports.reads.iter().for_each(|read| needed[read.value.index()] = true);
        }
        is_live
    });
    program.ops.reverse();
}
