"""Each side runs in a process of its own: libraries share symbol names, and may crash or hang."""

import multiprocessing
import os
import signal
from functools import partial
from multiprocessing.connection import Connection
from time import perf_counter
from typing import Any

import cv2

from .cases import CASES
from .jobs import Job
from .native import Array
from .scene import Settings
from .sides import Side
from .threads import warm_up
from .vx import Unavailable

SAMPLE_SECONDS = 0.0005
ROUND_SECONDS = 0.012


class _Server:
    """What a worker process can be asked to do."""

    def __init__(self, side: Side) -> None:
        self.side = side
        self.job: Job | None = None
        self.runs_a_sample = 1
        self.slow = False

    def prepare(self, case: str, settings: Settings) -> list[Array]:
        previous, self.job = self.job, None
        if previous:
            previous.close()
        self.job = self.side.job(CASES[case], settings)
        self.runs_a_sample = 1
        self.slow = self.job.seconds(1) > 4 * ROUND_SECONDS
        return self.job.results()

    def run_for(self, seconds: float) -> None:
        assert self.job
        deadline = perf_counter() + seconds
        while perf_counter() < deadline:
            self.job.seconds(1)

    def round(self) -> list[float]:
        """Seconds a run, for each sample of one round."""
        assert self.job
        samples: list[float] = []
        if not self.slow:
            warm_up(partial(self.job.seconds, 1))
        deadline = perf_counter() + ROUND_SECONDS
        while not samples or perf_counter() < deadline:
            start = perf_counter()
            samples.append(self.job.seconds(self.runs_a_sample) / self.runs_a_sample)
            if perf_counter() - start < SAMPLE_SECONDS:
                self.runs_a_sample *= 2
        return samples


def _serve(connection: Connection, side: Side) -> None:
    os.environ.update(side.environment)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Some libraries print their complaints.
    cv2.setNumThreads(len(os.sched_getaffinity(0)) if side.name == "OpenCV" else 1)
    server = _Server(side)
    while True:
        method, arguments = connection.recv()
        try:
            connection.send(getattr(server, method)(*arguments))
        except Unavailable as fault:
            connection.send(fault)


class Worker:
    """A side's process. It is stopped between requests, so that its spinning threads slow no other side."""

    def __init__(self, side: Side, timeout: float, lead_in: float) -> None:
        self.side, self.timeout, self.lead_in = side, timeout, lead_in
        self._start()

    def _start(self) -> None:
        spawn = multiprocessing.get_context("spawn")
        self._connection, theirs = spawn.Pipe()
        self._process = spawn.Process(target=_serve, args=(theirs, self.side))
        self._process.start()
        theirs.close()

    def _signal(self, number: int) -> None:
        assert self._process.pid
        os.kill(self._process.pid, number)

    def _request(self, method: str, *arguments: object) -> Any:
        if not self._process.is_alive():
            self._start()
        self._signal(signal.SIGCONT)
        try:
            self._connection.send((method, arguments))
            if not self._connection.poll(self.timeout):
                self.close()
                raise Unavailable("timeout", f"no answer in {self.timeout:g} s")
            reply = self._connection.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            raise Unavailable("crashes", f"the process ended with status {self._process.exitcode}") from None
        self._signal(signal.SIGSTOP)
        if isinstance(reply, Unavailable):
            raise reply
        return reply

    def prepare(self, case: str, settings: Settings) -> list[Array]:
        """Builds the case, runs it once and returns its results."""
        results = list(self._request("prepare", case, settings))
        if self.lead_in and self.side.environment.get("FERROVX_TARGET") == "auto":
            self._request("run_for", self.lead_in)
        return results

    def round(self) -> list[float]:
        return list(self._request("round"))

    def close(self) -> None:
        self._process.kill()
        self._process.join()
