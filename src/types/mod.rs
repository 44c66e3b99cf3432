//! The vocabulary that every other layer shares.

pub mod c;
pub mod diagnostics;
mod error;
mod format;
mod geometry;
mod item;
pub mod limits;
mod text;

pub use error::{Error, Result, contain_panic, either, parse_enum};
pub(crate) use error::{bail, ensure, error};
pub use format::{CustomFormat, Format, MAX_PLANES};
pub use geometry::Rect;
pub use item::ItemType;
pub use text::decode_text;
