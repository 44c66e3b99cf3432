//! Divides the steps of a group among workers.
//!
//! Each worker starts with a run of consecutive steps, the same at every frame, so its rows stay in its own cache
//! and its windows slide without warming up again. A worker that has finished takes the far half of the longest
//! run that is left, so a slow or absent one delays nobody.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

/// A range of steps in one word, on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
struct Share(AtomicU64);

fn pack(steps: Range<u32>) -> u64 {
    u64::from(steps.start) << 32 | u64::from(steps.end)
}

fn unpack(word: u64) -> Range<u32> {
    (word >> 32) as u32..word as u32
}

impl Share {
    fn left(&self) -> usize {
        unpack(self.0.load(Relaxed)).len()
    }

    /// Shrinks the share unless it is empty, and returns what it was.
    fn shrink(&self, keep: impl Fn(Range<u32>) -> Range<u32>) -> Option<Range<u32>> {
        let update = |word| Some(unpack(word)).filter(|steps| !steps.is_empty()).map(&keep).map(pack);
        self.0.fetch_update(Relaxed, Relaxed, update).ok().map(unpack)
    }
}

pub struct Shares(Vec<Share>);

impl Shares {
    pub fn new(workers: usize) -> Self {
        Self((0..workers).map(|_| Share::default()).collect())
    }

    pub fn deal(&mut self, steps: u32) {
        let workers = self.0.len() as u64;
        let start = |worker: usize| (u64::from(steps) * worker as u64 / workers) as u32;
        for (worker, share) in self.0.iter_mut().enumerate() {
            *share.0.get_mut() = pack(start(worker)..start(worker + 1));
        }
    }

    /// The steps that fall to a worker. Each step goes to exactly one.
    pub fn steps(&self, worker: usize) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || self.take(worker)).flatten()
    }

    /// An atomic update waits for all pending stores, which costs a streaming stage a tenth of a step. So a worker
    /// takes a quarter of what it has left.
    fn take(&self, worker: usize) -> Option<Range<u32>> {
        let own = &self.0[worker];
        let quarter = |steps: &Range<u32>| steps.start + (steps.end - steps.start).div_ceil(4);
        if let Some(steps) = own.shrink(|steps| quarter(&steps)..steps.end) {
            return Some(steps.start..quarter(&steps));
        }
        let middle = |steps: &Range<u32>| steps.start.midpoint(steps.end);
        loop {
            let longest = self.0.iter().max_by_key(|share| share.left())?;
            if let Some(steps) = longest.shrink(|steps| steps.start..middle(&steps)) {
                own.0.store(pack(middle(&steps) + 1..steps.end), Relaxed);
                return Some(middle(&steps)..middle(&steps) + 1);
            }
            if self.0.iter().all(|share| share.left() == 0) {
                return None;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_step_is_taken_once_whoever_shows_up() {
        for (workers, present, steps) in [(1, 1, 7), (4, 1, 100), (4, 4, 3), (8, 5, 10_000)] {
            let mut shares = Shares::new(workers);
            shares.deal(steps);
            let shares = &shares;
            let mut taken: Vec<u32> = std::thread::scope(|scope| {
                let take_all = |worker| scope.spawn(move || shares.steps(worker).collect());
                let threads: Vec<std::thread::ScopedJoinHandle<Vec<u32>>> =
                    (0..present).map(take_all).collect();
                threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
            });
            taken.sort();
            assert!(taken.into_iter().eq(0..steps));
        }
    }
}
