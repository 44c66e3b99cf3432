//! Sharing a HIP device with the application.

use super::Hip;
use super::queue::HipQueue;
use crate::gpu::{GuestCompiler, Interop, Queue};
use crate::types::Result;

impl Interop for Hip {
    fn native(&self) -> usize {
        self.ordinal
    }

    fn shared_queue(&self, _: u64) -> Result<Box<dyn Queue>> {
        Ok(Box::new(HipQueue::shared(self.context, self.memory_types)?))
    }

    fn enter(&self, action: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.context.enter(|_| action())
    }

    fn guest_compiler(&self) -> Option<&dyn GuestCompiler> {
        None
    }
}
