//! Turns the operations that belong on the GPU into shaders.

use super::{Survey, prune};
use crate::gpu::{Gpu, MAX_BYTES};
use crate::graph::Target;
use crate::object::Reference;
use crate::stage::{Body, Layout, Op, Program, Value};
use crate::types::c::{CEnum, VX_SUCCESS};
use crate::types::diagnostics::{Verbosity, report};
use crate::types::{Format, Result};

pub fn place(program: &mut Program, survey: &Survey) -> Result<()> {
    let Survey { shape, cast, .. } = survey;
    if shape.calls.iter().all(|call| call.target == Target::Cpu) {
        return Ok(());
    }
    let mut targets = vec![Target::Cpu; cast.nodes.len().max(1)];
    shape.calls.iter().for_each(|call| targets[call.node] = call.target);

    // The operations that stay behind, each with the reason.
    let mut strays = Vec::new();
    for op in std::mem::take(&mut program.ops) {
        let (node, target) = (op.origin, targets[op.origin]);
        let is_wanted = match target {
            _ if matches!(op.body, Body::Foreign(_)) => false,
            Target::Cpu | Target::Any => false,
            Target::Gpu => Gpu::get()
                .map(|_| true)
                .map_err(|error| cast.blame(node, error.within("its target is the GPU")))?,
            Target::GpuIfAny => Gpu::get().is_ok(),
            Target::GpuUnopened => true,
        };
        let lowered = match is_wanted {
            true if has_odd_pixels(&op, program) => Err((op, "has no GPU body for its format")),
            true if fits(&op, program, survey) => {
                op.lower(program).map_err(|op| (op, "has no GPU body for its data"))
            }
            true => Err((op, "has data of 2 GiB or more")),
            false => Ok(vec![op]),
        };
        match lowered {
            Ok(ops) => program.ops.extend(ops),
            Err((op, reason)) => {
                strays.push((program.ops.len(), reason));
                program.ops.push(op);
            }
        }
    }

    // Shaders may have no use for what another operation prepared for the processor.
    let live = prune::liveness(program, shape);
    for (index, reason) in strays.into_iter().filter(|&(index, _)| live[index]) {
        let (name, node) = (program.ops[index].name(), program.ops[index].origin);
        let message = format!("{name} of node {node} {reason}, so it runs on the processor");
        match cast.nodes.get(node).map(|node| node.header()).filter(|_| targets[node] == Target::Gpu) {
            Some(header) => header.context().log(header.handle, VX_SUCCESS.raw(), &message),
            None => report(Verbosity::Info, message),
        }
    }
    prune::drop_dead_results(program, shape);
    Ok(())
}

/// Whether the operation works on a format that shaders have no type for.
fn has_odd_pixels(op: &Op, program: &Program) -> bool {
    let mut planes = op.ports.writes.iter().filter_map(|&value| program.plane(value));
    planes.any(|plane| matches!(plane.format, Format::F32x3 | Format::Custom(_)))
}

fn fits(op: &Op, program: &Program, survey: &Survey) -> bool {
    let size = |value: Value| match survey.cast.bindings.get(value.operand()) {
        Some(binding) => Layout::of(&binding.current().root().desc(), 0).allocation(),
        None => Layout::of(&program.desc(value), 0).allocation(),
    };
    let values = op.ports.reads.iter().map(|read| read.value).chain(op.ports.writes.iter().copied());
    values.map(size).all(|size| size <= MAX_BYTES)
}
