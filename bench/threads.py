"""Keeps the scheduler's whims out of the timings."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def _run_times() -> dict[int, int]:
    """Nanoseconds on a processor so far, for each thread of this process."""
    times = {}
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):  # The thread has ended.
            times[int(task.name)] = int((task / "schedstat").read_text().split()[0])
    return times


def warm_up(run: Callable[[], object]) -> None:
    """Does the work three times, to refill the caches and to give each busy thread a processor of its own.

    Linux may wake a stopped process's threads on one processor and leave them there for longer than a round,
    which doubles a time at random. So they are pinned apart for one run, and then set free again.
    """
    processors, before = os.sched_getaffinity(0), _run_times()
    run()
    spent = {thread: time - before.get(thread, 0) for thread, time in _run_times().items()}
    spent.pop(os.getpid(), None)
    busiest = [os.getpid(), *sorted(spent, key=spent.__getitem__, reverse=True)][: len(processors)]
    for masks in ([{processor} for processor in processors], [processors] * len(processors)):
        for thread, mask in zip(busiest, masks, strict=False):
            with suppress(ProcessLookupError):
                os.sched_setaffinity(thread, mask)
        run()
