//! An object's stays in the queues of graphs: any number as an input, or one as an output.

use std::ops::Deref;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::{Data, Reference};
use crate::types::{Result, bail};

/// The count of an object that a queue will write.
const WRITTEN: i32 = -1;

/// One stay, which ends when this is dropped.
pub struct Enqueued(Arc<Data>);

impl Enqueued {
    pub fn new(data: Arc<Data>, is_written: bool) -> Result<Self> {
        let claim = |count| match count {
            0 if is_written => Some(WRITTEN),
            0.. if !is_written => Some(count + 1),
            _ => None,
        };
        if let Err(count) = data.enqueued.fetch_update(Relaxed, Relaxed, claim) {
            let (header, role) = (data.header(), if count == WRITTEN { "an output" } else { "an input" });
            bail!(VX_FAILURE, "{header} is already in a queue as {role}; dequeue it first");
        }
        Ok(Self(data))
    }
}

impl Deref for Enqueued {
    type Target = Arc<Data>;

    fn deref(&self) -> &Arc<Data> {
        &self.0
    }
}

impl Drop for Enqueued {
    fn drop(&mut self) {
        _ = self.enqueued.fetch_update(Relaxed, Relaxed, |count| Some((count - 1).max(0)));
    }
}

impl Data {
    pub fn enqueue_count(&self) -> u32 {
        self.enqueued.load(Relaxed).unsigned_abs()
    }
}
