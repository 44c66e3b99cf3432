//! The worker threads.

use std::sync::LazyLock;

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::Tuning;

static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let helpers = (Tuning::default().machine.threads - 1).max(1);
    ThreadPoolBuilder::new().num_threads(helpers).thread_name(|index| format!("ferrovx-{index}")).build().ok()
});

/// See [`Machine::broadcast`](crate::stage::Machine::broadcast).
pub fn broadcast(workers: usize, job: &(dyn Fn(usize) + Sync)) {
    match (workers > 1).then(|| POOL.as_ref()).flatten() {
        Some(pool) => pool.in_place_scope(|scope| {
            (1..workers).for_each(|worker| scope.spawn(move |_| job(worker)));
            job(0);
        }),
        None => job(0),
    }
}
