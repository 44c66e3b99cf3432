"""The runner, against a mock of the suite."""

import io
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from run import main

MOCK = Path(__file__).with_name("mock_suite.py")


def run(*options: str, suite: Path = MOCK) -> tuple[int, list[str]]:
    """The exit status, and the lines printed, with single spaces."""
    output = io.StringIO()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(output), redirect_stderr(output):
        Path(folder, "libopenvx.so.1").touch()
        status = main([str(suite), "--library", folder, "--data", folder, "--jobs=1", *options])
    return status, [" ".join(line.split()) for line in output.getvalue().splitlines()]


class RunnerTest(unittest.TestCase):
    def test_each_fault_costs_one_test(self) -> None:
        expected = [
            "failed Box3x3.fails",
            "crashed Box3x3.crashes",
            "crashed Box3x3.exits",
            "hung Box3x3.hangs",
            "crashed LBP.breaks_exit",
            "Feature set tests passed failed crashed hung",
            "Base 1 1 0 0 0",
            "Vision 18 14 1 2 1",
            "U1 1 1 0 0 0",
            "Enhanced Vision 1 0 0 1 0",
            "All 21 16 1 3 1",
        ]
        self.assertEqual(run("--timeout=3"), (1, expected))

    def test_options_reach_the_suite(self) -> None:
        status, lines = run("--filter=LBP.*passes*", "--run_disabled", "--check_any_size=1")
        expected = ["Enhanced Vision 1 1 0 0 0", "Enhanced Vision, optional 1 1 0 0 0", "All 2 2 0 0 0"]
        self.assertEqual((status, lines[1:]), (0, expected))

    def test_verbose_shows_the_output_of_a_fault(self) -> None:
        self.assertIn("words of Box3x3.fails", run("--filter=*.fails", "--verbose")[1])

    def test_running_nothing_is_an_error(self) -> None:
        self.assertEqual(run("--filter=Nothing.*"), (2, ["error: no test matches Nothing.*"]))
        status, [message] = run(suite=MOCK.with_name("absent"))
        self.assertEqual(status, 2)
        self.assertIn("cannot start", message)
