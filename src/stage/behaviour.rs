//! The two kinds of stage. Each worker of each run has its own clone of a stage, so a stage's fields are both its
//! settings and its scratch space; large tables belong in an `Arc`.

use std::any::{Any, type_name};

use super::simd::{Level, Simd, vectorized};
use super::{Inputs, Lowering, Machine, Outputs, Tile};
use crate::types::{Rect, Result};

/// A stage that is computed a few rows at a time, in any order and on any thread.
///
/// Its result must not depend on how the rows are divided.
pub trait RowStage: Clone + Send + Sync + 'static {
    /// Roughly the processor cycles that 64 pixels take, or 64 bytes for point-wise work on bits alone. It decides how
    /// many threads are worth waking.
    fn cost(&self) -> u32 {
        4
    }

    /// Whether the driver may leave out the copy that gives an image a border or padding. Rows then have at least 80
    /// pixels. A window's source row may be just as long as its output row, which [`spots`](super::simd::spots)
    /// deals with, and a 1-bit row may end in spare bits, which may be overwritten. A point-wise stage must use
    /// [`Tile::joined`].
    fn takes_bare_rows(&self) -> bool {
        false
    }

    /// Starts a run: reads parameters from the inputs that are seen whole, and clears partial results.
    fn begin(&mut self, _inputs: Inputs) -> Result<()> {
        Ok(())
    }

    /// Computes the tile's rows. This and all that it calls with vectors must be `#[inline(always)]`, closures too.
    fn rows<S: Simd>(&mut self, simd: S, tile: &Tile);

    /// For a reduction: takes in the partial result of another worker.
    fn merge(&mut self, _other: &mut Self) {}

    /// For a reduction: writes the merged result to the outputs that are not planes.
    fn finish(&mut self, _inputs: Inputs, _outputs: &Outputs) -> Result<()> {
        Ok(())
    }

    /// The valid region of the output planes, where it is not the one that the footprints imply.
    fn valid(&self, _inputs: Inputs) -> Option<Rect> {
        None
    }

    /// Adds the shaders that give the same result on a GPU. A stage that adds none stays on the processor.
    fn gpu(&self, _gpu: &mut Lowering) {}
}

/// A stage that sees all its data at once, and divides its own work among the machine's threads.
pub trait Task: Clone + Send + Sync + 'static {
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()>;

    /// The valid region of the output planes, where it is not all of them.
    fn valid(&self, _inputs: Inputs) -> Option<Rect> {
        None
    }

    /// Adds the shaders that give the same result on a GPU. A stage that adds none stays on the processor.
    fn gpu(&self, _gpu: &mut Lowering) {}
}

/// `Gaussian` for `openvx::kernels::filter::Gaussian<u8>`.
fn short_name<T>() -> &'static str {
    let path = type_name::<T>().split('<').next().unwrap_or_default();
    path.rsplit("::").next().unwrap_or(path)
}

/// [`RowStage`] as drivers hold it.
pub trait AnyRowStage: Any + Send + Sync {
    fn name(&self) -> &'static str;
    fn fork(&self) -> Box<dyn AnyRowStage>;
    fn cost(&self) -> u32;
    fn takes_bare_rows(&self) -> bool;
    fn begin(&mut self, inputs: Inputs) -> Result<()>;
    fn rows(&mut self, level: Level, tile: &Tile);
    /// `other` is a fork of the same stage.
    fn merge(&mut self, other: &mut dyn AnyRowStage);
    fn finish(&mut self, inputs: Inputs, outputs: &Outputs) -> Result<()>;
    fn valid(&self, inputs: Inputs) -> Option<Rect>;
    fn gpu(&self, gpu: &mut Lowering);
}

impl<T: RowStage> AnyRowStage for T {
    fn name(&self) -> &'static str {
        short_name::<T>()
    }

    fn fork(&self) -> Box<dyn AnyRowStage> {
        Box::new(self.clone())
    }

    fn cost(&self) -> u32 {
        RowStage::cost(self)
    }

    fn takes_bare_rows(&self) -> bool {
        RowStage::takes_bare_rows(self)
    }

    fn begin(&mut self, inputs: Inputs) -> Result<()> {
        RowStage::begin(self, inputs)
    }

    fn rows(&mut self, level: Level, tile: &Tile) {
        vectorized!(level, |simd| RowStage::rows(self, simd, tile));
    }

    fn merge(&mut self, other: &mut dyn AnyRowStage) {
        RowStage::merge(
            self,
            (other as &mut dyn Any).downcast_mut().expect("a fork has the type of its stage"),
        );
    }

    fn finish(&mut self, inputs: Inputs, outputs: &Outputs) -> Result<()> {
        RowStage::finish(self, inputs, outputs)
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        RowStage::valid(self, inputs)
    }

    fn gpu(&self, gpu: &mut Lowering) {
        RowStage::gpu(self, gpu);
    }
}

/// [`Task`] as drivers hold it.
pub trait AnyTask: Send + Sync {
    fn name(&self) -> &'static str;
    fn fork(&self) -> Box<dyn AnyTask>;
    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()>;
    fn valid(&self, inputs: Inputs) -> Option<Rect>;
    fn gpu(&self, gpu: &mut Lowering);
}

impl<T: Task> AnyTask for T {
    fn name(&self) -> &'static str {
        short_name::<T>()
    }

    fn fork(&self) -> Box<dyn AnyTask> {
        Box::new(self.clone())
    }

    fn run(&mut self, inputs: Inputs, outputs: &Outputs, machine: &Machine) -> Result<()> {
        Task::run(self, inputs, outputs, machine)
    }

    fn valid(&self, inputs: Inputs) -> Option<Rect> {
        Task::valid(self, inputs)
    }

    fn gpu(&self, gpu: &mut Lowering) {
        Task::gpu(self, gpu);
    }
}
