//! Every interleaving of two callers and one worker at a mailbox of the thread pool.

#[path = "../src/cpu/pool/mailbox.rs"]
mod mailbox;

use loom::cell::UnsafeCell;
use loom::sync::{Arc, atomic};
use loom::thread;
use mailbox::Mailbox;

/// Loom fails the test if two threads touch a cell without one being ordered after the other.
#[derive(Default)]
struct Office {
    mailbox: Mailbox,
    /// For each caller: 1 while its job is posted, and 2 once that is done.
    jobs: [UnsafeCell<u8>; 2],
}

impl Office {
    fn replace(&self, job: usize, state: u8) -> u8 {
        // SAFETY: loom checks that this access races with no other.
        self.jobs[job].with_mut(|cell| unsafe { cell.replace(state) })
    }

    fn call(&self, job: usize) {
        if self.mailbox.claim() {
            self.replace(job, 1);
            self.mailbox.post(job);
            while !self.mailbox.try_release() {
                thread::yield_now();
            }
            assert_ne!(self.replace(job, 0), 0);
        }
    }
}

#[test]
fn a_job_is_touched_only_between_its_posting_and_its_release() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(4);
    model.check(|| {
        let office = Arc::new(Office::default());
        let (for_worker, for_rival) = (office.clone(), office.clone());
        let worker = thread::spawn(move || {
            for _ in 0..2 {
                for_worker.mailbox.serve(|job| assert_eq!(for_worker.replace(job, 2), 1));
            }
        });
        let rival = thread::spawn(move || for_rival.call(1));
        office.call(0);
        worker.join().unwrap();
        rival.join().unwrap();
        assert!(office.mailbox.claim());
    });
}
