//! Pipelining, streaming and events.

pub(in crate::abi) mod attributes;
mod events;
mod parameters;
mod queues;
mod streaming;

pub use events::*;
pub use parameters::*;
pub use queues::*;
pub use streaming::*;
