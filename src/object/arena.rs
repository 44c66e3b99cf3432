//! The table that turns the application's handles into objects.
//!
//! The application's count of an object lives here. The library's own count is that of its `Arc`, of which the
//! table holds one for as long as the application's count is above zero.

use std::sync::{Arc, LazyLock, Weak};

use parking_lot::RwLock;
use slotmap::{DefaultKey, Key, KeyData, SlotMap};

use super::Reference;

/// A generation and an index, which C sees as a pointer. It is never dereferenced.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Handle(DefaultKey);

struct Entry {
    object: Weak<dyn Reference>,
    held: Option<Arc<dyn Reference>>,
    count: u32,
}

/// Objects remove themselves when they drop, so no `Arc` may be dropped under this lock.
static ARENA: LazyLock<RwLock<SlotMap<DefaultKey, Entry>>> = LazyLock::new(RwLock::default);

impl Handle {
    pub fn from_ptr<T>(pointer: *mut T) -> Option<Self> {
        let bits = pointer.addr() as u64;
        let key = KeyData::from_ffi(bits);
        // `from_ffi` forces the generation to be odd, which would let some garbage pass for a live key.
        (key.as_ffi() == bits).then(|| Self(key.into()))
    }

    pub fn as_ptr<T>(self) -> *mut T {
        std::ptr::without_provenance_mut(self.0.data().as_ffi() as usize)
    }

    pub fn object(self) -> Option<Arc<dyn Reference>> {
        ARENA.read().get(self.0)?.object.upgrade()
    }

    /// How many times the application holds this handle.
    pub fn count(self) -> u32 {
        ARENA.read().get(self.0).map_or(0, |entry| entry.count)
    }

    pub fn retain(self) {
        if let Some(entry) = ARENA.write().get_mut(self.0) {
            entry.count = entry.count.saturating_add(1);
            if entry.held.is_none() {
                entry.held = entry.object.upgrade();
            }
        }
    }

    /// Takes one off the application's count. The count stops at zero, since modules release handles that they
    /// only borrowed.
    pub fn release(self) {
        self.release_by(1);
    }

    pub(super) fn release_by(self, count: u32) {
        let last = ARENA.write().get_mut(self.0).and_then(|entry| {
            entry.count = entry.count.saturating_sub(count);
            entry.held.take_if(|_| entry.count == 0)
        });
        if let Some(object) = last {
            object.released();
        }
    }

    pub(super) fn insert(object: Weak<dyn Reference>) -> Self {
        Self(ARENA.write().insert(Entry { object, held: None, count: 0 }))
    }

    pub(super) fn remove(self) {
        ARENA.write().remove(self.0);
    }

    /// The objects that the application holds and that pass the filter.
    pub(super) fn held(filter: impl Fn(&dyn Reference) -> bool) -> Vec<Arc<dyn Reference>> {
        ARENA
            .read()
            .values()
            .filter_map(|entry| entry.held.as_ref())
            .filter(|held| filter(&***held))
            .cloned()
            .collect()
    }
}
