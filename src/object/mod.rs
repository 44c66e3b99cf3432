//! The handle arena, the context, data objects and their storage.

mod arena;
mod context;
mod data;
mod delay;
mod meta_format;
mod reference;
mod storage;

pub use arena::Handle;
pub use context::{Attachment, Context, ImmediateMode, UserStruct};
pub use data::{Data, Extent, Owner, Scope};
pub use delay::Delay;
pub use meta_format::MetaFormat;
pub use reference::{Failure, Header, Reference, downcast, register};
pub use storage::{Storage, Window};
