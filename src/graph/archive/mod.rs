//! Exports: objects and graphs as bytes that another process, on any back end, makes them from again.
//!
//! A graph is stored as its nodes, and not as its plan, so an import verifies it for the machine that it finds.

mod export;
mod form;
mod format;
mod import;
mod values;

use std::collections::HashSet;
use std::sync::Arc;

pub use export::export;
pub use format::Use;
pub use import::Import;

use crate::object::Reference;
use crate::types::{Result, ensure};

/// Objects are found by their names, so no two may share one.
fn check_names<'a>(objects: impl Iterator<Item = &'a Arc<dyn Reference>>) -> Result<()> {
    let mut seen = HashSet::new();
    for header in objects.map(|object| object.header()) {
        let name = header.name_bytes();
        ensure!(
            name.is_empty() || seen.insert(name),
            VX_ERROR_INVALID_PARAMETERS,
            "{header} has the name of another object"
        );
    }
    Ok(())
}
