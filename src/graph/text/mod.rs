//! Graphs as text, in the format of MIVisionX's library. `docs/mivisionx.md` has the grammar.
//!
//! [`script`] turns lines into statements, by way of variables, conditions and loops. [`import`] carries them out,
//! and [`description`] makes the objects that they describe.

mod constants;
mod description;
mod export;
mod expression;
mod import;
mod script;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

pub use export::export;
pub use import::{Options, import};

use super::Argument;
use crate::object::{Attachment, Context};
use crate::types::{Result, decode_text, ensure};

/// The objects that earlier texts have declared.
pub(super) type Names = Mutex<HashMap<String, Argument>>;

/// What all the texts of a context share.
#[derive(Default)]
pub struct Library {
    macros: Mutex<HashMap<String, Arc<str>>>,
    /// Those that are not virtual.
    names: Names,
}

impl Attachment for Library {
    fn detach(&self, _: &Arc<Context>) {}
}

impl Library {
    pub fn of(context: &Context) -> Arc<Self> {
        context.attachment(Self::default)
    }

    pub fn define_macro(&self, name: &str, body: &[u8]) -> Result<()> {
        let (body, mut macros) = (decode_text(body)?, self.macros.lock());
        ensure!(!macros.contains_key(name), VX_FAILURE, "there already is a macro {name:?}");
        macros.insert(name.into(), body.into());
        Ok(())
    }
}
