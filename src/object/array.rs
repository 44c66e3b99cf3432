//! Arrays grow and shrink within their capacity.

use super::{Access, Data};
use crate::stage::{ArrayDesc, Memory};
use crate::types::{Result, ensure};

const COUNT: usize = size_of::<usize>();

impl Data {
    /// The number of items in an array.
    pub fn length(&self) -> Result<usize> {
        // A virtual array keeps its buffer when a new verification gives it less room.
        let capacity = self.described::<ArrayDesc>().capacity;
        self.read(|bytes| capacity.min(bytemuck::pod_read_unaligned(&bytes[..COUNT])))
    }

    fn set_length(&self, length: usize) -> Result<()> {
        self.write(|bytes| bytes[..COUNT].copy_from_slice(&length.to_ne_bytes()))
    }

    /// # Safety
    /// `count` items are readable at `items`, if that many fit.
    pub unsafe fn append(&self, items: &Memory, count: usize) -> Result<()> {
        self.check_accessible()?;
        let length = self.length()?;
        let room = self.described::<ArrayDesc>().capacity - length;
        ensure!(count <= room, VX_FAILURE, "count is {count}; there is room for {room} more items");
        let visit = self.visit(0, Access::Change)?;
        let (layout, end) = self.item_range(&visit.memory, length..length + count);
        // SAFETY: the caller's promise, and the check for room.
        unsafe { end.copy_from(items, &layout) };
        self.set_length(length + count)
    }

    pub fn truncate(&self, shorter: usize) -> Result<()> {
        self.check_accessible()?;
        let length = self.length()?;
        ensure!(
            shorter <= length,
            VX_ERROR_INVALID_PARAMETERS,
            "new_num_items is {shorter}; it must be at most the present {length}"
        );
        self.set_length(shorter)
    }
}
