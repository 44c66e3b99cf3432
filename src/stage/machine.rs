//! The processor, as much of it as a stage needs to know.

use parking_lot::Mutex;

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
    pub fn for_each<I: Iterator + Send>(&self, cycles: u64, items: I, work: impl Fn(I::Item) + Sync) {
        let workers = self.workers(cycles).min(items.size_hint().1.unwrap_or(usize::MAX));
        let items = Mutex::new(items);
        let next = || items.lock().next();
        (self.broadcast)(workers, &|_| std::iter::from_fn(next).for_each(&work));
    }
}
