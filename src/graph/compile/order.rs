//! Puts the calls in an order in which each comes after those that write its inputs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Survey;
use crate::stage::{Direction, OperandId};
use crate::types::{Result, error};

/// Calls that do not depend on each other keep the order in which their nodes were created.
pub fn order(survey: &Survey) -> Result<Vec<usize>> {
    let (shape, calls) = (&survey.shape, &survey.shape.calls);
    let writers = writers(survey)?;
    let mut dependents = vec![Vec::new(); calls.len()];
    let mut waiting = vec![0; calls.len()];
    for (index, call) in calls.iter().enumerate() {
        for (position, slot) in used(survey, index, false) {
            // A call may read an object that overlaps its own output, but not that very object.
            let through_aliases = shape.slots[slot].aliases.iter().filter_map(|&alias| writers[alias]);
            let mut sources =
                writers[slot].into_iter().chain(through_aliases.filter(|&other| other != index)).peekable();
            let (found, data) = (&shape.slots[slot], survey.cast.bindings[slot].current());
            if sources.peek().is_none() && found.is_virtual && !found.is_previous && data.items().is_empty() {
                let label = survey.params(call)[position].label(position);
                let error = error!(VX_ERROR_INVALID_GRAPH, "{label} is virtual, and no node writes it");
                return Err(survey.cast.blame(call.node, error));
            }
            for source in sources {
                dependents[source].push(index);
                waiting[index] += 1;
            }
        }
    }

    let mut ready: BinaryHeap<_> = (0..calls.len()).filter(|&call| waiting[call] == 0).map(Reverse).collect();
    let mut order = Vec::with_capacity(calls.len());
    while let Some(Reverse(call)) = ready.pop() {
        order.push(call);
        for &dependent in &dependents[call] {
            waiting[dependent] -= 1;
            if waiting[dependent] == 0 {
                ready.push(Reverse(dependent));
            }
        }
    }
    match waiting.iter().position(|&count| count > 0) {
        Some(stuck) => {
            let error = error!(
                VX_ERROR_INVALID_GRAPH,
                "it is part of a cycle, or depends on one; a delay can break it"
            );
            Err(survey.cast.blame(calls[stuck].node, error))
        }
        None => Ok(order),
    }
}

/// The slots that a call writes, or those that it reads, each with the position of its parameter.
fn used(survey: &Survey, call: usize, written: bool) -> Vec<(usize, OperandId)> {
    let call = &survey.shape.calls[call];
    let mut slots = Vec::new();
    for (position, param) in survey.params(call).iter().enumerate() {
        let slot =
            if param.is_written() == written { call.arguments[position] } else { call.previous[position] };
        if let Some(slot) = slot.filter(|_| param.is_written() || !written) {
            survey.shape.walk(slot, &mut |slot| slots.push((position, slot)));
        }
    }
    slots
}

/// The one call that writes each slot. The same memory may be written by one call, and then changed by another.
fn writers(survey: &Survey) -> Result<Vec<Option<usize>>> {
    let shape = &survey.shape;
    let mut writers: Vec<Option<usize>> = vec![None; shape.slots.len()];
    let mut directions = vec![Direction::Output; shape.slots.len()];
    for (index, call) in shape.calls.iter().enumerate() {
        for (position, slot) in used(survey, index, true) {
            directions[slot] = survey.params(call)[position].direction;
            let rival = |&alias: &OperandId| {
                writers[alias].filter(|&other| other == index || directions[alias] == directions[slot])
            };
            if let Some(other) = writers[slot].or_else(|| shape.slots[slot].aliases.iter().find_map(rival)) {
                let (label, other) = (survey.params(call)[position].label(position), shape.calls[other].node);
                let error = error!(
                    VX_ERROR_MULTIPLE_WRITERS,
                    "{label} is, or overlaps, another output of node {other}"
                );
                return Err(survey.cast.blame(call.node, error));
            }
            writers[slot] = Some(index);
        }
    }
    Ok(writers)
}
