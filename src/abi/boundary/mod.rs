//! What all entry points share: the panic guard, handle resolution and pointer conversion.

mod argument;
mod guard;
mod handle;
mod pointer;

pub use argument::{access, attribute, enum_value, host_access, read_only, supported, wrap, write_only};
pub use guard::{create, fallback, lend, release, status};
pub use handle::{Opaque, hand_out, lookup, resolve, resolve_data, resolve_in};
pub use pointer::{Incoming, Outgoing, Place, caller_memory, not_null, read, slice, text, write};
