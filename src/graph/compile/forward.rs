//! Removes copies to or from private values, by letting one value stand for both sides.

use super::Shape;
use crate::stage::{Body, Program, Value};

pub fn forward_copies(program: &mut Program, shape: &Shape) {
    let mut successor: Vec<Option<Value>> = vec![None; program.value_count()];
    let resolve = |successor: &[Option<Value>], value| {
        std::iter::successors(Some(value), |value: &Value| successor[value.index()]).last().unwrap_or(value)
    };
    // Memory that other slots share is written at other times than its own value suggests.
    let stands_alone = |value: Value| shape.aliases(value.operand()).is_empty();

    program.ops.retain(|op| {
        let Body::Copy = op.body else { return true };
        let (from, to) = (resolve(&successor, op.ports.reads[0].value), op.ports.writes[0]);
        if shape.is_private(to) && stands_alone(from) {
            successor[to.index()] = Some(from);
        } else if shape.is_private(from) && stands_alone(to) {
            successor[from.index()] = Some(to);
        } else {
            return true;
        }
        false
    });
    for op in &mut program.ops {
        let values = op.ports.reads.iter_mut().map(|read| &mut read.value).chain(&mut op.ports.writes);
        values.for_each(|value| *value = resolve(&successor, *value));
    }
}
