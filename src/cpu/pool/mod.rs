//! The worker threads, which all contexts share.
//!
//! A worker spins for a moment after a job, since the next one usually follows at once, and then sleeps. Threads
//! start at the first job that needs them and end with the last context.

mod mailbox;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{self, AtomicBool, AtomicUsize};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use mailbox::Mailbox;
use parking_lot::{Mutex, RwLock};
use smallvec::SmallVec;

/// How long a worker stays awake without a job. Waking one takes up to a third of this.
const PATIENCE: Duration = Duration::from_micros(150);

#[derive(Default)]
#[repr(align(128))]
struct Desk {
    mailbox: Mailbox,
    /// The worker's place among the helpers of its present job.
    rank: AtomicUsize,
    is_asleep: AtomicBool,
    must_stop: AtomicBool,
}

struct Worker {
    desk: Arc<Desk>,
    thread: JoinHandle<()>,
}

struct Pool {
    workers: Vec<Worker>,

    /// The process that started the workers. A forked child does not have them.
    process: u32,
}

static POOL: RwLock<Pool> = RwLock::new(Pool { workers: Vec::new(), process: 0 });

/// Counted apart from the pool, so that a new context need not wait for the jobs of others.
static LEASES: Mutex<usize> = Mutex::new(0);

struct Job<'a> {
    work: &'a (dyn Fn(usize) + Sync),
    helpers: SmallVec<[&'a Worker; 32]>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Job<'_> {
    /// Does the part with this index, 0 being the caller's. Each part wakes two more, so nobody wakes them all.
    fn perform(&self, index: usize) {
        for helper in self.helpers.iter().skip(2 * index).take(2) {
            if helper.desk.is_asleep.load(Relaxed) && helper.desk.is_asleep.swap(false, Relaxed) {
                helper.thread.thread().unpark();
            }
        }
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| (self.work)(index))) {
            *self.panic.lock() = Some(panic);
        }
    }
}

/// Spins until `is_done`, or until `patience` runs out. Now and then it offers the processor to other threads.
fn spin(patience: Duration, mut is_done: impl FnMut() -> bool) -> bool {
    let mut start = None;
    loop {
        for _ in 0..256 {
            if is_done() {
                return true;
            }
            std::hint::spin_loop();
        }
        if start.get_or_insert_with(Instant::now).elapsed() > patience {
            return false;
        }
        thread::yield_now();
    }
}

impl Desk {
    fn attend(&self) {
        let perform = |letter: usize| {
            // SAFETY: the letter is the address of a job, whose caller waits until the mailbox is served.
            let job = unsafe { &*std::ptr::with_exposed_provenance::<Job>(letter) };
            job.perform(self.rank.load(Relaxed) + 1);
        };
        while !self.must_stop.load(Relaxed) {
            if !spin(PATIENCE, || self.mailbox.serve(perform) || self.must_stop.load(Relaxed)) {
                // A job that is posted just now may be missed. Its caller then does that part too.
                self.is_asleep.store(true, Relaxed);
                thread::park();
            }
        }
    }
}

impl Pool {
    /// Fewer workers than were asked for only make a job slower, so a thread that cannot start is no error.
    #[cold]
    fn grow(&mut self, count: usize) {
        self.process = std::process::id();
        while self.workers.len() < count {
            let desk = Arc::<Desk>::default();
            let (builder, own) = (thread::Builder::new().name("ferrovx-worker".into()), desk.clone());
            let Ok(thread) = builder.spawn(move || own.attend()) else { return };
            self.workers.push(Worker { desk, thread });
        }
    }

    fn forget_workers_of_parent(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(std::mem::take(&mut self.workers));
        }
    }
}

/// See [`Machine::broadcast`](crate::stage::Machine::broadcast). Workers that serve another caller are left out.
pub fn broadcast(workers: usize, work: &(dyn Fn(usize) + Sync)) {
    if workers <= 1 {
        return work(0);
    }
    if POOL.read_recursive().workers.len() < workers - 1
        && let Some(mut pool) = POOL.try_write()
    {
        pool.grow(workers - 1);
    }
    let pool = POOL.read_recursive();
    let helpers =
        pool.workers.iter().filter(|worker| worker.desk.mailbox.claim()).take(workers - 1).collect();
    let job = Job { work, helpers, panic: Mutex::new(None) };
    for (rank, helper) in job.helpers.iter().enumerate() {
        helper.desk.rank.store(rank, Relaxed);
        helper.desk.mailbox.post(std::ptr::from_ref(&job).expose_provenance());
    }
    job.perform(0);
    for helper in &job.helpers {
        spin(Duration::MAX, || helper.desk.mailbox.try_release());
    }
    if let Some(panic) = job.panic.lock().take() {
        resume_unwind(panic);
    }
}

/// Keeps the workers alive.
pub struct Lease(());

impl Default for Lease {
    fn default() -> Self {
        *LEASES.lock() += 1;
        if let Some(mut pool) = POOL.try_write() {
            pool.forget_workers_of_parent();
        }
        Self(())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut leases = LEASES.lock();
        *leases -= 1;
        if *leases == 0 {
            let mut pool = POOL.write();
            pool.forget_workers_of_parent();
            for Worker { desk, thread } in &pool.workers {
                desk.must_stop.store(true, Relaxed);
                thread.thread().unpark();
            }
            pool.workers.drain(..).for_each(|worker| drop(worker.thread.join()));
        }
    }
}
