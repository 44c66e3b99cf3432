//! Validates each call, settles the descriptions of its outputs, and turns it into operations.

use super::Survey;
use super::survey::Call;
use crate::stage::*;
use crate::types::{Result, bail, ensure};

pub struct Expansion {
    pub program: Program,
    /// The contents that kernels have based their choice of stages on.
    pub constants: Vec<(OperandId, Vec<u8>)>,
    /// What the numbers in [`Body::Foreign`] stand for.
    pub foreign: Vec<Foreign>,
}

#[derive(Clone, Copy)]
pub enum Foreign {
    UserKernel { call: usize },
    Callback,
    Exchange { call: usize },
}

pub fn expand(survey: &Survey, order: &[usize]) -> Result<Expansion> {
    let Survey { shape, cast, .. } = survey;
    let operands =
        shape.slots.iter().map(|slot| OperandInfo { desc: slot.desc, items: slot.items.clone() }).collect();
    let mut expansion = Expansion {
        program: Program { operands, ops: Vec::new() },
        constants: Vec::new(),
        foreign: Vec::new(),
    };
    for (_, binding) in shape.slots.iter().zip(&cast.bindings).filter(|(slot, _)| slot.is_virtual) {
        binding.current().settle(binding.current().declared());
    }
    let mut replicas_left = vec![0; cast.nodes.len().max(1)];
    shape.calls.iter().for_each(|call| replicas_left[call.node] += 1);

    for &index in order {
        let call = &shape.calls[index];
        expansion.add_call(survey, index).map_err(|error| cast.blame(call.node, error))?;
        replicas_left[call.node] -= 1;
        if call.has_callback && replicas_left[call.node] == 0 {
            let replicas = shape.calls.iter().filter(|replica| replica.node == call.node);
            expansion.add_foreign(survey, replicas, Foreign::Callback);
        }
    }
    Ok(expansion)
}

fn check_exchange(survey: &Survey, call: &Call) -> Result<()> {
    let (Survey { shape, cast, .. }, params) = (survey, survey.params(call));
    for (position, &slot) in call.arguments.iter().flatten().enumerate() {
        let mut has_view = false;
        shape.walk(slot, &mut |slot| has_view |= cast.bindings[slot].current().is_view());
        let label = params[position].label(position);
        ensure!(
            !has_view,
            VX_ERROR_NOT_SUPPORTED,
            "{label} is a part of another image or tensor; it must be whole"
        );
    }
    let reads_first = |other: &&Call| {
        let mut uses = other.arguments.iter().zip(survey.params(other));
        uses.any(|(slot, param)| *slot == call.arguments[0] && !param.is_written())
    };
    if let Some(reader) =
        shape.calls.iter().find(reads_first).filter(|_| params[1].direction == Direction::Output)
    {
        let (label, reader) = (params[0].label(0), reader.node);
        bail!(VX_ERROR_INVALID_GRAPH, "{label} is undefined after the move, but node {reader} reads it");
    }
    Ok(())
}

impl Expansion {
    fn add_call(&mut self, survey: &Survey, index: usize) -> Result<()> {
        let Survey { shape, cast, .. } = survey;
        let (call, params) = (&shape.calls[index], survey.params(&shape.calls[index]));
        let virtual_slots = |slot: OperandId, visit: &mut dyn FnMut(OperandId)| {
            shape.walk(slot, &mut |slot| {
                if shape.slots[slot].is_virtual {
                    visit(slot)
                }
            });
        };

        // Objects hold the settled descriptions, because validators query them.
        for &slot in call.arguments.iter().chain(&call.previous).flatten() {
            virtual_slots(slot, &mut |slot| {
                let data = cast.bindings[slot].current();
                data.inherit_format();
                self.program.operands[slot].desc = data.desc().canonical();
            });
        }
        for (position, (slot, param)) in call.arguments.iter().zip(params).enumerate() {
            if let Some(slot) = slot.filter(|_| param.direction != Direction::Output) {
                let (desc, label) = (self.program.operands[slot].desc, || param.label(position));
                ensure!(
                    desc.is_complete(),
                    VX_ERROR_INVALID_GRAPH,
                    "{} is {desc}, and no node settles the rest",
                    label()
                );
            }
        }

        let mut contents = |slot: OperandId| {
            let is_result = shape.slots[slot].is_written;
            ensure!(
                !is_result,
                VX_ERROR_NOT_SUPPORTED,
                "it decides how the node runs, so no node of the graph may write it"
            );
            let bytes = cast.bindings[slot].current().read(<[u8]>::to_vec)?;
            self.constants.push((slot, bytes.clone()));
            Ok(bytes)
        };
        let Call { border, arguments, previous, .. } = call;
        let mut node = Node {
            border: *border,
            program: &mut self.program,
            origin: call.node,
            params,
            arguments,
            previous,
            contents: &mut contents,
        };
        match (call.kernel, &call.network) {
            (Some(kernel), _) if kernel.0.exchanges() => {
                (kernel.0.expand)(&mut node)?;
                check_exchange(survey, call)?;
                self.add_foreign(survey, [call], Foreign::Exchange { call: index });
            }
            (Some(kernel), _) => (kernel.0.expand)(&mut node)?,
            (None, Some(network)) => network.expand(&mut node)?,
            (None, None) => {
                let wanted = cast.nodes[call.node].validate(&cast.arguments[index])?;
                for (position, wanted) in
                    wanted.into_iter().enumerate().filter(|&(position, _)| arguments[position].is_some())
                {
                    wanted.map(|wanted| node.output_any(position, wanted)).transpose()?;
                }
                self.add_foreign(survey, [call], Foreign::UserKernel { call: index });
            }
        }

        for (slot, _) in arguments.iter().zip(params).filter(|(_, param)| param.is_written()) {
            slot.inspect(|&slot| {
                virtual_slots(slot, &mut |slot| {
                    let (data, found) = (cast.bindings[slot].current(), self.program.operands[slot].desc);
                    data.settle(data.declared().settle(found).unwrap_or(found));
                });
            });
        }
        Ok(())
    }

    /// Adds an operation that needs all the calls' arguments whole, and that the readers of their outputs wait for.
    fn add_foreign<'a>(
        &mut self,
        survey: &Survey,
        calls: impl IntoIterator<Item = &'a Call>,
        foreign: Foreign,
    ) {
        let (mut ports, mut origin) = (Ports::default(), 0);
        for call in calls {
            origin = call.node;
            for (slot, param) in call.arguments.iter().zip(survey.params(call)) {
                let values = slot.map_or(Vec::new(), |slot| self.program.values(slot));
                ports.reads.extend(values.iter().copied().map(Read::whole));
                ports.writes.extend(values.into_iter().filter(|_| param.is_written()));
            }
        }
        self.program.ops.push(Op { origin, ports, body: Body::Foreign(self.foreign.len()) });
        self.foreign.push(foreign);
    }
}
