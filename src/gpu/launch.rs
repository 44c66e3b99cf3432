//! One generated kernel, and what it takes to start it.

use std::sync::Arc;

use super::source::{self, Source, Word};
use super::{Grid, Handle, Info, Place, Program, Stream};
use crate::stage::{self, Body, Inputs, Op, Threads, Value, View};
use crate::types::{Error, Result};

pub struct Launch {
    /// Shaders over the pixels of one size, or a single one with a grid.
    pub ops: Vec<Op>,
    source: Source,
}

/// Room for the arguments of any launch, so that a run allocates nothing.
#[derive(Default)]
pub struct Arguments {
    buffers: Vec<Handle>,
    words: Vec<u32>,
}

/// The rows for each thread of a stencil, such that all multiprocessors get the same number of blocks. More blocks hide
/// more latency, but each must first fill its windows.
fn stencil_rows([across, height]: [u32; 2], warm_up: u32, units: u32) -> u32 {
    let rows_for = |blocks: u32| {
        height.div_ceil((blocks * units / across.div_ceil(source::BLOCK[0])).max(1) * source::BLOCK[1])
    };
    let time = |&blocks: &u32| (blocks as f32 + 1.0) * (rows_for(blocks) as f32 + 0.6 * warm_up as f32 + 0.5);
    let best = [1, 2, 3, 4, 8, 16].into_iter().min_by(|a, b| time(a).total_cmp(&time(b)));
    rows_for(best.unwrap_or(1))
}

impl Launch {
    /// `is_stored` tells which planes are needed after the launch.
    pub fn new(ops: Vec<Op>, program: &stage::Program, is_stored: &dyn Fn(Value) -> bool) -> Self {
        Self { source: source::generate(&ops, program, is_stored), ops }
    }

    pub fn source(&self) -> &str {
        &self.source.text
    }

    /// The pixels of a row that one thread makes; absent for a grid.
    pub fn columns(&self) -> Option<u32> {
        self.source.tiling.map(|tiling| tiling.columns)
    }

    /// The grid, and the rows that each thread makes.
    fn grid(&self, device: &Info) -> (Grid, u32) {
        let cover = |count: [u32; 2], block: [u32; 2]| Grid {
            blocks: [0, 1].map(|axis| count[axis].div_ceil(block[axis]).max(1)),
            block,
        };
        let Some(tiling) = self.source.tiling else {
            let Some(&Threads::Grid { count, block }) = self.ops[0].shader().map(|shader| &shader.threads)
            else {
                unreachable!("a launch has tiles or a grid")
            };
            return (cover(count, block), 1);
        };
        /// About as many threads as a multiprocessor can hold.
        const RESIDENT: u64 = 2048;

        let (width, height) = tiling.size;
        let across = width.div_ceil(tiling.columns);
        // A thread's first rows only fill its windows, and a reduction pays for each block, so both want tall
        // strips. Other work wants as many loads in flight as it can get.
        let filling = (u64::from(across) * u64::from(height) / (u64::from(device.units) * RESIDENT)) as u32;
        let rows = match (tiling.warm_up, tiling.reduces) {
            (0, false) if tiling.looks_up => filling.clamp(1, 4),
            (0, false) => 1,
            (_, true) => (2 * filling).clamp(2 + tiling.warm_up, 64),
            (warm_up, false) => stencil_rows([across, height], warm_up, device.units),
        };
        let rows = rows.max(height.div_ceil(stage::MAX_BLOCKS_DOWN));
        (cover([across, height.div_ceil(rows)], source::BLOCK), rows)
    }

    /// Works out the valid regions and starts the kernel. A failure comes with the index of its operation.
    ///
    /// # Safety
    /// `views` and `places` are by value. What the operations read on the host meets the terms of [`Inputs::new`].
    /// What they access on the device is regular, and lives until the stream has finished.
    pub unsafe fn run(
        &self,
        (device, stream, program): (&Info, &Stream, &Arc<dyn Program>),
        views: &mut [View],
        places: &[Place],
        Arguments { buffers, words }: &mut Arguments,
    ) -> Result<(), (usize, Error)> {
        let shaders = || self.ops.iter().filter_map(Op::shader);
        for (op, shader) in self.ops.iter().zip(shaders()) {
            op.ports.mark_valid(views, None);
            let Op { ports, body, .. } = &*shader.stage;
            if op.ports.writes.iter().any(|value| ports.writes.contains(value)) {
                // SAFETY: the caller's promise.
                let inputs = unsafe { Inputs::new(views, ports) };
                let own = match body {
                    Body::Rows(stage) => stage.valid(inputs),
                    Body::Task(task) => task.valid(inputs),
                    _ => None,
                };
                ports.mark_valid(views, own);
            }
        }

        let (grid, rows) = self.grid(device);
        buffers.clear();
        buffers.extend(self.source.buffers.iter().map(|value| places[value.index()].buffer));
        words.clear();
        words.extend(self.source.words.iter().map(|word| match *word {
            Word::Constant(number) => number as u32,
            Word::Rows => rows,
            Word::Offset(value) => places[value.index()].offset as u32,
            Word::Stride(value) => places[value.index()].strides[1] as u32,
            Word::Side(value, axis) => {
                views[value.index()].plane().map_or(0, |plane| [plane.width, plane.height][axis])
            }
            Word::Valid(value, edge) => {
                let view = &views[value.index()];
                // An empty region has no pixel to replicate.
                let valid =
                    view.plane().filter(|_| view.valid.is_empty()).map_or(view.valid, |plane| plane.bounds());
                [valid.start_x, valid.start_y, valid.end_x, valid.end_y][edge]
            }
            Word::Region(value, edge) => bytemuck::cast::<_, [u32; 4]>(views[value.index()].valid)[edge],
        }));
        for (index, shader) in shaders().enumerate() {
            for uniforms in &shader.uniforms {
                // SAFETY: the caller's promise.
                let inputs = unsafe { Inputs::new(views, &shader.stage.ports) };
                (uniforms.evaluate)(inputs, words).map_err(|error| (index, error))?;
            }
        }
        assert_eq!(words.len(), self.source.word_count, "the uniforms are as declared");
        // SAFETY: the caller's promise; the kernel stays inside the sizes that it is given.
        unsafe { stream.launch(program, grid, buffers, words) }.map_err(|error| (0, error))
    }
}
