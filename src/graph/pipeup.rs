//! User kernels that take several buffers before they give one back, as cameras and displays do.

use std::sync::Arc;

use super::{Argument, Node};
use crate::object::Data;
use crate::stage::{Direction, Param};
use crate::types::Result;
use crate::types::c::*;

/// A number of calls for each side of a kernel.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pipeup {
    /// Before the first run, each with outputs of its own.
    pub outputs: u32,
    /// The first runs, which keep their inputs.
    pub inputs: u32,
}

/// How far a node has come since it was initialized.
#[derive(Default)]
pub(super) struct Priming {
    calls: Pipeup,
    /// The kernel may go on using these.
    spares: Vec<Vec<Option<Argument>>>,
}

/// Memory of the application's has no spare, since its kernel may swap the handle.
fn spare(data: &Arc<Data>) -> Result<Arc<Data>> {
    if data.storage.is_borrowed() { Ok(data.clone()) } else { data.twin(spare) }
}

impl Node {
    pub fn state(&self) -> vx_node_state_e {
        if self.priming.lock().calls == self.kernel.pipeup() {
            VX_NODE_STATE_STEADY
        } else {
            VX_NODE_STATE_PIPEUP
        }
    }

    /// Makes the call of one run, after those that the kernel wants before its first.
    pub(super) fn pipe_up(
        &self,
        arguments: &[Option<Argument>],
        call: impl Fn(&[Option<Argument>]) -> Result<()>,
    ) -> Result<()> {
        let wanted = self.kernel.pipeup();
        if wanted == Pipeup::default() {
            return call(arguments);
        }
        let replace = |(argument, param): (&Option<Argument>, &Param)| match argument {
            Some(Argument::Data(binding)) if param.direction == Direction::Output => {
                Ok(Some(spare(binding.current())?.into()))
            }
            other => Ok(other.clone()),
        };
        while self.priming.lock().calls.outputs < wanted.outputs {
            let spares: Vec<_> =
                arguments.iter().zip(self.kernel.params()).map(replace).collect::<Result<_>>()?;
            call(&spares)?;
            let mut priming = self.priming.lock();
            priming.calls.outputs += 1;
            priming.spares.push(spares);
        }
        call(arguments)?;
        let calls = &mut self.priming.lock().calls;
        calls.inputs = wanted.inputs.min(calls.inputs + 1);
        Ok(())
    }
}
