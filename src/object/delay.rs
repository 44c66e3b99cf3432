//! A ring of like objects, in which aging moves every object one step into the past.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Context, Data, Header, Reference, register};
use crate::types::c::vx_type_e::VX_TYPE_DELAY;

pub struct Delay {
    header: Header,
    items: Vec<Arc<Data>>,
    agings: AtomicUsize,
}

impl Reference for Delay {
    fn header(&self) -> &Header {
        &self.header
    }
}

impl Delay {
    /// `items` is not empty.
    pub fn new(context: &Arc<Context>, items: Vec<Arc<Data>>) -> Arc<Self> {
        let delay =
            register(context, VX_TYPE_DELAY, |header| Self { header, items, agings: AtomicUsize::new(0) });
        super::data::adopt(&delay, &delay.items);
        delay
    }

    pub fn slots(&self) -> usize {
        self.items.len()
    }

    /// The object that is now `age` steps in the past.
    pub fn slot(&self, age: usize) -> &Arc<Data> {
        &self.items[(age + self.slots() - self.agings.load(Relaxed) % self.slots()) % self.slots()]
    }

    /// The present age of the item that has this [`Owner::index`](super::Owner::index).
    pub fn age_of(&self, index: usize) -> usize {
        (index + self.agings.load(Relaxed)) % self.slots()
    }

    pub fn age(&self) {
        self.agings.fetch_add(1, Relaxed);
    }
}
