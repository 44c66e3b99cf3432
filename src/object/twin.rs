//! Objects that stand in for another, so that two runs of a graph need not share it.

use std::sync::Arc;

use super::{Data, Reference, Storage};
use crate::types::Result;

impl Data {
    /// A new object of this description and scope, with none of the contents. `relative` gives what stands in for
    /// each of its items, or for its root.
    pub fn twin(&self, mut relative: impl FnMut(&Arc<Self>) -> Result<Arc<Self>>) -> Result<Arc<Self>> {
        let storage = match &self.storage {
            Storage::Items(items) => Storage::Items(items.iter().map(relative).collect::<Result<_>>()?),
            Storage::View { root, windows } => {
                Storage::View { root: relative(root)?, windows: windows.clone() }
            }
            Storage::Owned(_) | Storage::Borrowed(_) => Storage::owned(),
        };
        let twin = Self::new(self.header().context(), self.declared(), storage, self.scope.clone())?;
        twin.settle(self.desc());
        Ok(twin)
    }
}
