//! The handle arena, the context, data objects and their storage.

mod access;
mod arena;
mod array;
mod context;
mod coordination;
mod create;
mod data;
mod delay;
mod enqueued;
mod fill;
mod meta_format;
mod reference;
mod residence;
mod storage;
mod string;
mod threshold;
mod twin;
mod user_data;
mod view;

pub use access::{Patch, Placement, Region, Usage, plane_patch};
pub use arena::Handle;
pub use context::{Attachment, Context, FIRST_LOG_CALLBACK, ImmediateMode, UserStruct};
pub use coordination::Coordination;
pub use data::{Data, Extent, Owner, Scope};
pub use delay::Delay;
pub use enqueued::Enqueued;
pub use meta_format::{MetaFormat, ValidRegion};
pub use reference::{Failure, Header, Reference, downcast, register};
pub use residence::{Access, Visit};
pub use storage::{Storage, Window};
