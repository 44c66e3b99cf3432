"""Drives the suite's program: lists its tests, and runs them so that one crash or hang costs one test."""

import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from threading import Event, Timer

TEST_NAME = re.compile(r"\w+\.\w+(/\d+/.*)?")
# A test's last words may lack a newline, so a mark need not start its line.
MARK = re.compile(r"\[ +(RUN|DONE|!FAILED!) +\] (\w+\.\w+(?:/\d+)?)")


class SuiteError(Exception):
    """The suite cannot be run at all."""


class Outcome(Enum):
    PASSED = "passed"
    FAILED = "failed"
    CRASHED = "crashed"
    HUNG = "hung"


@dataclass
class Result:
    name: str
    # What a test is left with if the process ends before the suite gives its verdict.
    outcome: Outcome = Outcome.CRASHED
    output: str = field(default="", repr=False)


def selector(name: str) -> str:
    """`Case.Test/index`, which selects one test; the label after it may hold the filter's own syntax."""
    return "/".join(name.split("/")[:2])


@dataclass(frozen=True)
class Suite:
    program: Path
    options: Sequence[str]
    environment: Mapping[str, str]
    timeout: float

    def names(self, pattern: str | None) -> list[str]:
        with self._start("--list_tests", *([f"--filter={pattern}"] if pattern else [])) as process:
            output = process.communicate()[0]
        if process.returncode != 0:
            raise SuiteError(f"{self.program} cannot list its tests: {output.strip()}")
        names = [line for line in output.splitlines() if TEST_NAME.fullmatch(line)]
        if not names:
            raise SuiteError(f"no test matches {pattern or '*'}")
        return names

    def run(self, names: Sequence[str]) -> list[Result]:
        """One result for each name, starting the program again as often as it dies."""
        results: list[Result] = []
        while names:
            results += self._run_once(names)
            finished = {result.name for result in results}
            names = [name for name in names if name not in finished]
        return results

    def _run_once(self, names: Sequence[str]) -> list[Result]:
        """The results of the tests that one process got to: at least one."""
        by_selector = {selector(name): name for name in names}
        results: list[Result] = []
        preamble = Result(names[0])
        hung = Event()
        with self._start(f"--filter={':'.join(by_selector)}") as process:
            for line in self._lines(process, hung):
                match mark.groups() if (mark := MARK.search(line)) else None:
                    case ("RUN", test):
                        results.append(Result(by_selector[test]))
                    case (verdict, _):
                        results[-1].outcome = Outcome.PASSED if verdict == "DONE" else Outcome.FAILED
                    case _:
                        (results or [preamble])[-1].output += line
        results = results or [preamble]
        # A fault after the last verdict, in a destructor say, must not pass unseen.
        expected_status = int(any(result.outcome is Outcome.FAILED for result in results))
        if hung.is_set():
            results[-1].outcome = Outcome.HUNG
        elif process.returncode != expected_status:
            results[-1].outcome = Outcome.CRASHED
            results[-1].output += f"The process ended with status {process.returncode}.\n"
        return results

    def _lines(self, process: subprocess.Popen[str], hung: Event) -> Iterator[str]:
        """The output of the process, which is killed if it goes `timeout` without starting a test."""

        def kill() -> None:
            hung.set()
            process.kill()

        def started_watchdog() -> Timer:
            timer = Timer(self.timeout, kill)
            timer.start()
            return timer

        watchdog = started_watchdog()
        try:
            for line in process.stdout or ():
                if "[ RUN " in line:
                    watchdog.cancel()
                    watchdog = started_watchdog()
                yield line
            process.wait()
        finally:
            watchdog.cancel()

    def _start(self, *arguments: str) -> subprocess.Popen[str]:
        command = [str(self.program), "--quiet", *self.options, *arguments]
        try:
            return subprocess.Popen(
                command,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
            )
        except OSError as error:
            raise SuiteError(f"cannot start {self.program}: {error.strerror}") from error
