//! Performance counters.

use std::sync::LazyLock;
use std::time::Instant;

use crate::types::c::vx_perf_t;

/// Nanoseconds on a monotonic clock. Never zero, which clients take for "not measured".
pub fn now() -> u64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_nanos() as u64 + 1
}

pub fn record(counters: &mut vx_perf_t, start: u64, duration: u64) {
    let duration = duration.max(1);
    counters.min = if counters.num == 0 { duration } else { counters.min.min(duration) };
    counters.max = counters.max.max(duration);
    (counters.beg, counters.end, counters.tmp) = (start, start + duration, duration);
    counters.sum += duration;
    counters.num += 1;
    counters.avg = counters.sum / counters.num;
}
