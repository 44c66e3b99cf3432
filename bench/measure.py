"""Checks one case on every side, then times the sides in turn."""

import ctypes
import mmap
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from statistics import median
from threading import Barrier

import numpy as np

from .native import Array, Loop, helpers
from .scene import ALIGNMENT, Case, Data, Settings
from .vx import Unavailable
from .worker import Worker

# A side that has had this long for a case gets no further rounds.
ENOUGH_SECONDS = 0.3
HUGE_PAGE = 2 << 20


@dataclass
class Cell:
    """How one side did on one case."""

    microseconds: float | None = None
    fault: str | None = None  # lacks, refuses, crashes, timeout or differs; only the last is timed.
    detail: str | None = None


@dataclass
class Row:
    case: str
    cells: dict[str, Cell] = field(default_factory=dict)  # The first side is the one under test.
    copy_microseconds: float | None = None  # For streaming cases: a copy that moves as many bytes.

    @property
    def own(self) -> float | None:
        """The time of the side under test, if its result is right."""
        cell = next(iter(self.cells.values()))
        return None if cell.fault else cell.microseconds

    def ratio(self, peers: Sequence[str] | None = None) -> float | None:
        """How many times as fast as the fastest of the peers (default: all) the first side is. A peer
        counts even where its result differs, so that no doubt about a check can flatter the ratio."""
        times = [time for peer in peers or list(self.cells)[1:] if (time := self.cells[peer].microseconds)]
        return min(times) / self.own if self.own and times else None


@contextmanager
def recording_faults(cell: Cell) -> Iterator[None]:
    try:
        yield
    except Unavailable as fault:
        cell.microseconds = None
        cell.fault, cell.detail = fault.args


def check(case: Case, outputs: Sequence[Data], results: Sequence[Array], cell: Cell) -> None:
    for output, result in zip(outputs, results, strict=True):
        output.actual = result
    share = max(output.judge() if output.judge else output.mismatch(case.tolerance) for output in outputs)
    if share > case.outliers:
        cell.fault = "differs"
        cell.detail = (
            f"{share:.3%} of a result is off by more than {case.tolerance}; {case.outliers:.1%} may be"
        )


def measure(name: str, case: Case, settings: Settings, workers: Sequence[Worker], rounds: int) -> Row:
    scene, outputs = case.describe(settings)
    for step in scene.steps:
        step.reference()
    row = Row(name)
    if case.streaming and rounds:
        arguments = [argument for step in scene.steps for argument in step.arguments]
        moved = sum(data.array.nbytes for data in arguments if isinstance(data, Data))
        row.copy_microseconds = moved / copy_bandwidth(moved) * 1e6

    samples: dict[Worker, list[float]] = {}
    for worker in workers:
        cell = row.cells[worker.side.name] = Cell()
        with recording_faults(cell):
            results = worker.prepare(name, settings)
            if results:
                check(case, outputs, results, cell)
            samples[worker] = []

    for index in range(rounds):
        for worker, times in samples.items():
            cell = row.cells[worker.side.name]
            if index and (cell.microseconds is None or sum(times) > ENOUGH_SECONDS):
                continue
            with recording_faults(cell):
                times += worker.round()
                cell.microseconds = median(times) * 1e6
    return row


def in_huge_pages(size: int) -> Array:
    """The best memory that a library could give a frame."""
    pages = mmap.mmap(-1, size, flags=mmap.MAP_PRIVATE)
    pages.madvise(mmap.MADV_HUGEPAGE)
    memory = np.frombuffer(pages, np.uint8)
    return memory[-memory.ctypes.data % HUGE_PAGE :]


@cache
def copy_bandwidth(moved: int) -> float:
    """Bytes read plus bytes written a second, when each processor does its share of moving this many."""
    processors = os.sched_getaffinity(0)
    share = moved // 2 // len(processors) // ALIGNMENT * ALIGNMENT
    times = 2**26 // share + 1
    copies = ctypes.CDLL(None).memcpy, helpers().copy_vectors

    together = Barrier(len(processors))

    def seconds(processor: int) -> list[float]:
        os.sched_setaffinity(0, {processor})
        target, source = in_huge_pages(2 * (share + HUGE_PAGE))[: 2 * share].reshape(2, share)
        source.fill(1)  # Pages never written would all be the kernel's one page of zeros.

        def sample(loop: Loop) -> float:
            together.wait()  # A thread that copied alone would have the whole cache.
            return loop.seconds(times)

        loops = (Loop([(copy, [target, source, share])]) for copy in copies)
        return [median(sample(loop) for _ in range(9)) for loop in loops]

    with ThreadPoolExecutor(len(processors)) as pool:
        rates = 2 * share * times / np.array(list(pool.map(seconds, processors)))
    return float(rates.sum(axis=0).max())
