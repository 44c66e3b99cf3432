//! Data objects as the application creates them: checked, and with their items and first contents.

use std::sync::Arc;

use super::{Context, Data, Scope, Storage};
use crate::stage::*;
use crate::types::c::*;
use crate::types::limits::{MAX_CONTAINER_ITEMS, MAX_NESTED_OBJECTS};
use crate::types::{Result, ensure};

impl Data {
    /// Any object but an object array, in memory of the library's. With a scope it is virtual.
    pub fn create(context: &Arc<Context>, desc: Desc, scope: Option<&Arc<Scope>>) -> Result<Arc<Self>> {
        if scope.is_none() {
            desc.check_complete()?;
        }
        desc.check_rules()?;
        let storage = match desc {
            Desc::Pyramid(pyramid) => {
                let levels = pyramid.images().map(|image| Self::create(context, image.into(), scope));
                Storage::Items(levels.collect::<Result<_>>()?)
            }
            _ => Storage::owned(),
        };
        let data = Self::new(context, desc, storage, scope.cloned())?;
        if let Desc::Threshold(threshold) = desc {
            data.write(|bytes| {
                bytes.copy_from_slice(bytemuck::bytes_of(&Thresholds::initial(threshold.output)))
            })?;
        }
        Ok(data)
    }

    /// An object in the caller's memory, which is not touched here. A base may be null until it is swapped.
    ///
    /// # Safety
    /// Each memory holds its part until it is swapped out or the object is gone.
    pub unsafe fn borrowed(context: &Arc<Context>, desc: Desc, parts: &[Memory]) -> Result<Arc<Self>> {
        let parts = std::array::from_fn(|part| parts.get(part).copied().unwrap_or(Memory::NULL));
        Self::new(context, desc, Storage::Borrowed(parts.into()), None)
    }

    /// A read-only matrix of 255 inside its pattern and 0 outside.
    pub fn from_pattern(context: &Arc<Context>, desc: MatrixDesc) -> Result<Arc<Self>> {
        let matrix = Self::create(context, desc.into(), None)?;
        matrix.write(|cells| {
            for (index, cell) in cells.iter_mut().enumerate() {
                *cell = if desc.pattern_covers(index % desc.columns, index / desc.columns) { 255 } else { 0 };
            }
        })?;
        Ok(matrix)
    }

    /// `items` is not empty, and all of one kind.
    pub fn object_array(
        context: &Arc<Context>,
        items: Vec<Arc<Self>>,
        scope: Option<&Arc<Scope>>,
    ) -> Result<Arc<Self>> {
        let desc = ObjectArrayDesc { kind: items[0].desc().kind(), count: items.len() };
        Self::new(context, desc.into(), Storage::Items(items), scope.cloned())
    }

    /// New objects with the description of this one, and none of its contents.
    pub fn lookalikes(
        &self,
        context: &Arc<Context>,
        count: usize,
        scope: Option<&Arc<Scope>>,
    ) -> Result<Vec<Arc<Self>>> {
        check_item_count(count)?;
        let total = count * self.object_count();
        ensure!(
            total <= MAX_NESTED_OBJECTS,
            VX_ERROR_NO_RESOURCES,
            "the container would hold {total} objects in all; the limit is {MAX_NESTED_OBJECTS}"
        );
        let mut desc = self.declared();
        desc.check_complete().map_err(|error| error.within("the exemplar"))?;
        if let Desc::Matrix(matrix) = &mut desc {
            matrix.pattern = VX_PATTERN_OTHER;
        }
        let lookalike = |_| match desc {
            Desc::ObjectArray(array) => {
                Self::object_array(context, self.items()[0].lookalikes(context, array.count, scope)?, scope)
            }
            _ => Self::create(context, desc, scope),
        };
        (0..count).map(lookalike).collect()
    }

    fn object_count(&self) -> usize {
        1 + self.items().first().map_or(0, |item| item.object_count() * self.items().len())
    }
}

pub(super) fn check_item_count(count: usize) -> Result<()> {
    ensure!(
        (1..=MAX_CONTAINER_ITEMS).contains(&count),
        VX_ERROR_INVALID_PARAMETERS,
        "the count is {count}; it must be 1 to {MAX_CONTAINER_ITEMS}"
    );
    Ok(())
}
