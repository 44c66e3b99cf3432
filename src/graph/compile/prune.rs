//! Drops the operations whose results nobody can see.

use super::Shape;
use crate::stage::{Body, Program};

/// By operation: whether anybody can see its results.
pub fn liveness(program: &Program, shape: &Shape) -> Vec<bool> {
    let (mut needed, mut live) = (vec![false; program.value_count()], vec![false; program.ops.len()]);
    for (op, is_live) in program.ops.iter().zip(&mut live).rev() {
        let is_seen = op.ports.writes.iter().any(|&value| needed[value.index()] || !shape.is_private(value));
        *is_live = is_seen || matches!(op.body, Body::Foreign(_));
        if *is_live {
            op.ports.reads.iter().for_each(|read| needed[read.value.index()] = true);
        }
    }
    live
}

pub fn drop_dead_results(program: &mut Program, shape: &Shape) {
    let mut live = liveness(program, shape).into_iter();
    program.ops.retain(|_| live.next() == Some(true));
}
