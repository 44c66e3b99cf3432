//! Runs stages on the processor. Borders, tails, bands, threads and fusion are all here, and only here.

mod detour;
mod group;
mod pool;
mod shares;
mod task;
mod tuning;

pub use detour::{Detours, Exposure};
pub use group::{Crew, Group, Placement};
pub use pool::Lease;
pub use task::{CopyBytes, run_task};
pub use tuning::Tuning;
