#!/usr/bin/env python3
"""Run a built Khronos OpenVX conformance suite in parallel, and print its results by feature set.

The exit status is 0 if every selected test passed, 1 if any did not, and 2 if the suite could not be run.
"""

import argparse
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from feature_sets import FEATURE_SETS, feature_set
from suite import Outcome, Result, Suite, SuiteError

LARGEST_BATCH = 100


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite", type=Path, help="the vx_test_conformance program")
    add("--library", type=Path, help="the folder of libopenvx.so.1 (default: build/lib)")
    add("--data", type=Path, help="the suite's test_data folder (default: $VX_TEST_DATA_PATH)")
    add("--filter", help="the suite's own patterns, such as 'Box3x3.*:Scale.*:-*U1*'")
    add("--run_disabled", action="store_true", help="run the optional tests too")
    add("--check_any_size", nargs="?", const="1", choices="01", help="run the tests of unusual sizes too")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="processes at a time")
    add("--timeout", type=positive, default=120, help="seconds that one test may take (default: 120)")
    add("--verbose", action="store_true", help="print the output of each test that did not pass")
    return parser.parse_args(argv)


def environment(arguments: argparse.Namespace) -> dict[str, str]:
    data = arguments.data or os.environ.get("VX_TEST_DATA_PATH")
    if not data or not Path(data).is_dir():
        raise SuiteError("give the suite's test_data folder with --data or VX_TEST_DATA_PATH")
    library = arguments.library or Path(__file__).parent.parent / "build" / "lib"
    if not (library / "libopenvx.so.1").exists():
        raise SuiteError(f"there is no libopenvx.so.1 in {library}: run make, or give --library")
    # The suite loads a module of its own, which its build leaves in lib/ beside bin/.
    programs = arguments.suite.resolve().parent
    folders = [library.resolve(), programs, programs.parent / "lib", os.environ.get("LD_LIBRARY_PATH")]
    return {
        **os.environ,
        "LD_LIBRARY_PATH": ":".join(str(folder) for folder in folders if folder),
        # Some tests append a file name without a separator.
        "VX_TEST_DATA_PATH": f"{Path(data).resolve()}/",
    }


def run_all(suite: Suite, names: Sequence[str], jobs: int) -> list[Result]:
    size = max(1, min(LARGEST_BATCH, len(names) // (4 * jobs)))
    batches = [names[start : start + size] for start in range(0, len(names), size)]
    results: list[Result] = []
    with ThreadPoolExecutor(jobs) as pool:
        for batch in pool.map(suite.run, batches):
            results += batch
            if sys.stderr.isatty():
                print(f"{len(results)} of {len(names)}", end="\r", file=sys.stderr)
    return results


def table(results: Sequence[Result]) -> str:
    counts: defaultdict[str, Counter[Outcome]] = defaultdict(Counter)
    for result in results:
        optional = ", optional" if "DISABLED" in result.name else ""
        counts[feature_set(result.name) + optional][result.outcome] += 1
        counts["All"][result.outcome] += 1
    order = [name + optional for optional in ("", ", optional") for name in FEATURE_SETS] + ["All"]
    rows: list[list[object]] = [["Feature set", "tests", *(outcome.value for outcome in Outcome)]]
    rows += [[row, counts[row].total(), *(counts[row][o] for o in Outcome)] for row in order if row in counts]
    return "\n".join(f"{label:<28}" + "".join(f"{cell:>9}" for cell in cells) for label, *cells in rows)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    options = ["--run_disabled"] if arguments.run_disabled else []
    if arguments.check_any_size:
        options.append(f"--check_any_size={arguments.check_any_size}")
    try:
        suite = Suite(arguments.suite.resolve(), options, environment(arguments), arguments.timeout)
        results = run_all(suite, suite.names(arguments.filter), arguments.jobs)
    except SuiteError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    faults = [result for result in results if result.outcome is not Outcome.PASSED]
    for fault in faults:
        print(f"{fault.outcome.value:<8} {fault.name}")
        if arguments.verbose:
            print(fault.output)
    print(table(results))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
