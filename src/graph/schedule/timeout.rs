//! How long a wait may take.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, MutexGuard};

use crate::types::c::VX_TIMEOUT_WAIT_FOREVER;
use crate::types::{Result, ensure};

/// In milliseconds.
pub struct Timeout(AtomicU32);

impl Default for Timeout {
    fn default() -> Self {
        Self(AtomicU32::new(VX_TIMEOUT_WAIT_FOREVER))
    }
}

impl Timeout {
    pub fn get(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub fn set(&self, milliseconds: u32) {
        self.0.store(milliseconds, Relaxed);
    }

    /// For a wait that begins now.
    pub fn start(&self) -> Deadline {
        let limit = Some(self.get()).filter(|&limit| limit != VX_TIMEOUT_WAIT_FOREVER);
        Deadline(limit.map(|limit| (Instant::now() + Duration::from_millis(limit.into()), limit)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Deadline(Option<(Instant, u32)>);

impl Deadline {
    pub const NEVER: Self = Self(None);

    /// Waits for a signal or the deadline. It fails only when that has passed already, so that the caller has looked
    /// once more.
    pub fn wait<T>(self, signal: &Condvar, guard: &mut MutexGuard<T>) -> Result<()> {
        match self.0 {
            Some((end, limit)) => {
                ensure!(Instant::now() < end, VX_ERROR_TIMEOUT, "the timeout of {limit} ms has passed");
                signal.wait_until(guard, end);
            }
            None => signal.wait(guard),
        }
        Ok(())
    }
}
