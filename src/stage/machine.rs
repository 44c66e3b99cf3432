//! The processor, as much of it as a stage needs to know.

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::simd::Level;

#[derive(Clone, Copy)]
pub struct Machine {
    pub level: Level,
    pub threads: usize,
    /// The least work, in processor cycles, that is worth another thread.
    pub grain: u64,
    /// The size of the last cache.
    pub cache_bytes: usize,
    /// Calls the job with 0 on this thread, and with any of `1..workers` on threads that are free in time.
    pub broadcast: fn(workers: usize, job: &(dyn Fn(usize) + Sync)),
}

impl Machine {
    /// How many threads to use on work of about this many processor cycles.
    pub fn workers(&self, cycles: u64) -> usize {
        ((cycles / self.grain.max(1)) as usize).clamp(1, self.threads)
    }

    /// Whether work on this many bytes leaves so little in the cache that its output may as well bypass it.
    pub fn overflows_cache(&self, bytes: usize) -> bool {
        bytes > self.cache_bytes + self.cache_bytes / 4
    }

    /// Calls `work` for every item, in any order. `cycles` estimates the whole of it.
    ///
    /// A worker starts on the same items at every frame, so their data stays in its own cache. Then it helps the
    /// others from their far ends.
    pub fn for_each<I: Iterator<Item: Send>>(&self, cycles: u64, items: I, work: impl Fn(I::Item) + Sync) {
        #[repr(align(128))]
        struct Share<T>(Mutex<T>);

        let workers = self.workers(cycles);
        if workers == 1 {
            return items.for_each(work);
        }
        let mut items: SmallVec<[_; 128]> = items.map(Some).collect();
        let each = items.len().div_ceil(workers).max(1);
        let shares: SmallVec<[_; 16]> =
            items.chunks_mut(each).map(|share| Share(Mutex::new(share.iter_mut()))).collect();
        (self.broadcast)(shares.len(), &|own| {
            for index in (own..shares.len()).chain(0..own) {
                let next = || {
                    let mut share = shares[index].0.lock();
                    if index == own { share.next() } else { share.next_back() }?.take()
                };
                std::iter::from_fn(next).for_each(&work);
            }
        });
    }
}
