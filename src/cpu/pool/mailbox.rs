//! How a job passes from a caller to one worker and back. `tests/mailbox.rs` checks every interleaving with loom.

use super::atomic::Ordering::{Acquire, Relaxed, Release};
use super::atomic::{AtomicU8, AtomicUsize};

const FREE: u8 = 0;
const CLAIMED: u8 = 1;
const POSTED: u8 = 2;
const TAKEN: u8 = 3;
const DONE: u8 = 4;

#[derive(Default)]
pub struct Mailbox {
    state: AtomicU8,
    letter: AtomicUsize,
}

impl Mailbox {
    fn advance(&self, from: u8, to: u8) -> bool {
        self.state.compare_exchange(from, to, Acquire, Relaxed).is_ok()
    }

    /// For a caller: reserves the worker, unless another caller has it.
    pub fn claim(&self) -> bool {
        self.advance(FREE, CLAIMED)
    }

    /// For the caller that has claimed the worker.
    pub fn post(&self, letter: usize) {
        self.letter.store(letter, Relaxed);
        self.state.store(POSTED, Release);
    }

    /// For the caller that has posted: frees the worker, unless it is in the middle of the job. A letter that was
    /// not taken yet is withdrawn, so a caller never waits for a worker to wake.
    pub fn try_release(&self) -> bool {
        let is_clear = match self.state.load(Acquire) {
            POSTED => self.advance(POSTED, CLAIMED),
            state => state == DONE,
        };
        if is_clear {
            self.state.store(FREE, Release);
        }
        is_clear
    }

    /// For the worker: does the job if there is one, and says whether there was.
    pub fn serve(&self, job: impl FnOnce(usize)) -> bool {
        let is_taken = self.state.load(Relaxed) == POSTED && self.advance(POSTED, TAKEN);
        if is_taken {
            job(self.letter.load(Relaxed));
            self.state.store(DONE, Release);
        }
        is_taken
    }
}
