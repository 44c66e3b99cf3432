//! Where a data object's contents are: in the library's memory, in the caller's, or inside another object.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Data;
use crate::stage::{Buffer, Desc, Layout, Memory};
use crate::types::limits::MAX_TENSOR_RANK;
use crate::types::{MAX_PLANES, Result, ensure};

pub enum Storage {
    /// One buffer for each part, allocated at first use.
    Owned(Mutex<[Option<Buffer>; MAX_PLANES]>),
    /// The caller's memory. A base is null while the caller has taken it back.
    Borrowed(Mutex<[Memory; MAX_PLANES]>),
    /// Part of an object that is not itself a view.
    View { root: Arc<Data>, windows: [Window; MAX_PLANES] },
    /// The levels of a pyramid or the items of an object array.
    Items(Vec<Arc<Data>>),
}

/// The box of its root that one part of a view covers, in elements of the root's [`Layout`].
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Window {
    pub part: usize,
    pub ranges: [Range<usize>; MAX_TENSOR_RANK],
}

impl Window {
    pub fn whole(desc: &Desc, part: usize) -> Self {
        Self { part, ranges: Layout::of(desc, part).dims.map(|dim| 0..dim) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.part == other.part
            && self.ranges.iter().zip(&other.ranges).all(|(a, b)| a.start < b.end && b.start < a.end)
    }
}

impl Storage {
    pub fn owned() -> Self {
        Self::Owned(Mutex::default())
    }

    pub(super) fn memory(&self, desc: &Desc, part: usize) -> Result<Memory> {
        match self {
            Self::Owned(buffers) => {
                let layout = Layout::of(desc, part);
                let buffer = &mut buffers.lock()[part];
                // Only a virtual object, at a new verification, can outgrow its buffer.
                buffer.take_if(|buffer| buffer.size() < layout.allocation());
                let buffer = match buffer {
                    Some(buffer) => buffer,
                    None => buffer.insert(Buffer::new(layout.allocation())?),
                };
                Ok(buffer.memory(&layout))
            }
            Self::Borrowed(parts) => {
                let memory = parts.lock()[part];
                ensure!(
                    !memory.base.is_null(),
                    VX_ERROR_NO_MEMORY,
                    "{desc} has no memory: its handle was swapped out"
                );
                Ok(memory)
            }
            Self::View { root, windows } => {
                let Window { part, ranges } = &windows[part];
                Ok(root.memory(*part)?.at(&ranges.each_ref().map(|range| range.start)))
            }
            Self::Items(_) => unreachable!("a container has no parts"),
        }
    }
}
