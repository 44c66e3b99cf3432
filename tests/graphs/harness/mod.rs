//! What the tests share.

mod backing;
mod picture;
mod scene;
mod session;

pub use openvx::abi::api::*;
pub use openvx::abi::nodes::*;
pub use openvx::stage::Border;
pub use openvx::types::Format::{self, *};
pub use openvx::types::c::*;
pub use picture::Picture;
pub use scene::{Image, Scene, check_graph};
pub use session::*;

pub type Recipe = fn(&mut Scene);
