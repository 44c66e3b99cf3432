//! Two objects that exchange their contents.

use parking_lot::Mutex;

use super::Access;
use crate::object::{Data, Storage};
use crate::stage::{Buffer, Layout};
use crate::types::Result;

/// Locks in the order of the addresses, so that two threads cannot wait for each other.
fn swap_guarded<T>(a: &Mutex<T>, b: &Mutex<T>) {
    let (first, second) = if std::ptr::from_ref(a) < std::ptr::from_ref(b) { (a, b) } else { (b, a) };
    std::mem::swap(&mut *first.lock(), &mut *second.lock());
}

impl Data {
    /// The two are distinct, have the same layouts, and are not views.
    pub fn exchange(&self, other: &Self) -> Result<()> {
        let pair = [self, other];
        match (&self.storage, &other.storage) {
            (Storage::Items(own), Storage::Items(others)) => {
                return own.iter().zip(others).try_for_each(|(a, b)| a.exchange(b));
            }
            (Storage::Owned(a), Storage::Owned(b)) if pair.iter().all(|data| data.can_move()) => {
                swap_guarded(a, b);
                pair.iter().for_each(|data| data.count_change());
                if pair.iter().any(|data| data.residence.mirrors.get().is_some()) {
                    let [a, b] = pair.map(|data| data.residence.mirrors.get_or_init(Box::default));
                    swap_guarded(a, b);
                }
            }
            _ => (0..self.desc().parts()).try_for_each(|part| self.exchange_bytes(other, part))?,
        }
        let [own, others] = pair.map(Self::valid);
        self.set_valid(others);
        other.set_valid(own);
        Ok(())
    }

    /// Whether the application knows no address of the contents.
    fn can_move(&self) -> bool {
        !self.is_volatile(0) && !self.is_lent() && !self.is_exposed()
    }

    fn exchange_bytes(&self, other: &Self, part: usize) -> Result<()> {
        let (a, b) = (self.visit(part, Access::Change)?, other.visit(part, Access::Change)?);
        let layout = Layout::of(&self.desc(), part);
        let buffer = Buffer::new(layout.allocation())?;
        let spare = buffer.memory(&layout);
        // SAFETY: all three hold the layout, and the visits keep the objects' memory in place.
        unsafe {
            spare.copy_from(&a.memory, &layout);
            a.memory.copy_from(&b.memory, &layout);
            b.memory.copy_from(&spare, &layout);
        }
        Ok(())
    }
}
