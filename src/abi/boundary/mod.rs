//! What all entry points share: the panic guard, handle resolution and pointer conversion.

mod guard;
mod handle;
mod pointer;

pub use guard::{create, fallback, release, status};
pub use handle::{Opaque, hand_out, lookup, resolve, resolve_in};
pub use pointer::{Incoming, Outgoing, read, slice, text, write};
