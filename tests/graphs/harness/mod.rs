//! What the tests share.

mod backing;
mod picture;
mod scene;
mod session;
mod tensor;

pub use openvx::abi::api::*;
pub use openvx::abi::nodes::*;
pub use openvx::stage::Border;
pub use openvx::types::Format::{self, *};
pub use openvx::types::c::*;
pub use picture::Picture;
pub use scene::{Image, Scene, check_graph, check_graph_with_gpu_cases, number_from};
pub use session::*;
pub use tensor::*;

pub type Recipe = fn(&mut Scene);

/// Checks a script with the first few seeds.
pub fn check(cases: u64, script: Recipe) {
    (0..cases).for_each(|seed| check_graph(seed, &script));
}
