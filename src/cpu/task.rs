//! Runs the stages that see their data whole.

use crate::stage::*;
use crate::types::Result;

/// # Safety
/// The views of the task's values meet the terms of [`Outputs::new`].
pub unsafe fn run_task(
    task: &mut dyn AnyTask,
    ports: &Ports,
    views: &mut [View],
    machine: &Machine,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let (inputs, outputs) = unsafe { (Inputs::new(views, ports), Outputs::new(views, ports)) };
    task.run(inputs, &outputs, machine)?;
    let valid = task.valid(inputs);
    ports.mark_valid(views, valid);
    Ok(())
}

/// [`Body::Copy`] for a value that is not a plane.
#[derive(Clone)]
pub struct CopyBytes;

impl Task for CopyBytes {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        const CHUNK: usize = 1 << 16;
        let (from, to) = (inputs.items::<u8>(0), outputs.items::<u8>(0));
        let chunks = from.chunks(CHUNK).zip(to.chunks_mut(CHUNK));
        machine.for_each(from.len() as u64 / 16, chunks, |(from, to)| to.copy_from_slice(from));
        Ok(())
    }
}
