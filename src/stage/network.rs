//! A kernel that is put together while the application runs: tasks over tensors, which each node gets a copy of.

use super::*;
use crate::types::Result;
use crate::types::c::{VX_ERROR_INVALID_DIMENSION, VX_ERROR_INVALID_TYPE};

pub struct Network {
    /// Only tasks, which take their tensors as dense runs of numbers.
    pub program: Program,
    /// One for each of `terminals`, and then an input for each of the network's own constants.
    pub params: Vec<Param>,
    /// By parameter: the value of the program that its argument stands for.
    pub values: Vec<Value>,
    /// The parameters that the application sees.
    pub terminals: Vec<Terminal>,
}

pub struct Terminal {
    pub name: String,
    pub desc: TensorDesc,
}

/// Two networks are equal if they are the same one.
impl PartialEq for Network {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Network {
    /// As [`Kernel::expand`]. An argument may list its sizes in either order, since its numbers are taken as they lie.
    pub fn expand(&self, node: &mut Node) -> Result<()> {
        for (index, Terminal { desc, .. }) in self.terminals.iter().enumerate() {
            let (given, mut reversed) = (node.get::<TensorDesc>(index)?, *desc);
            reversed.dims[..desc.rank].reverse();
            let wanted = if given.shape() == reversed.shape() { reversed } else { *desc };
            if self.params[index].is_written() {
                node.output(index, wanted)?;
            } else {
                node.require(index, VX_ERROR_INVALID_TYPE, ("type", given.item), &[wanted.item])?;
                node.require(index, VX_ERROR_INVALID_DIMENSION, ("shape", given.shape()), &[wanted.shape()])?;
            }
        }
        let mut own = vec![None; self.program.operands.len()];
        for (index, value) in self.values.iter().enumerate() {
            own[value.operand()] = Some(node.any(index)?.value);
        }
        for op in &self.program.ops {
            let Body::Task(task) = &op.body else { unreachable!("a network has only tasks") };
            let mut ports = op.ports.clone();
            for value in ports.reads.iter_mut().map(|read| &mut read.value).chain(&mut ports.writes) {
                let desc =
                    *TensorDesc::within(&self.program.desc(*value)).expect("a network has only tensors");
                *value = *own[value.operand()].get_or_insert_with(|| node.temporary(desc).value);
            }
            node.program.ops.push(Op { origin: node.origin, ports, body: Body::Task(task.fork()) });
        }
        Ok(())
    }
}
