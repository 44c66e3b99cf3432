"""Time an OpenVX library beside OpenCV and other OpenVX libraries, after checking each result.

The exit status is 1 if the library under test lacks, refuses or gets wrong any selected case.
"""

import argparse
import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import cv2

from . import pipelines, report
from .cases import CASES
from .measure import Row, measure
from .scene import Settings
from .sides import OTHERS, Side
from .worker import Worker

SIZES = {"1080p": "1920x1080", "4k": "3840x2160", "8k": "7680x4320"}
SMALLEST_SIDE = 128


def size(text: str) -> tuple[int, int]:
    width, height = map(int, SIZES.get(text.lower(), text).split("x"))
    if min(width, height) < SMALLEST_SIDE:
        raise argparse.ArgumentTypeError(f"pyramids need at least {SMALLEST_SIDE} pixels a side")
    return width, height


def library(text: str) -> Side:
    head, *settings = text.split(",")
    name, _, path = head.rpartition("=")
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {path}")
    return Side(name, Path(path).absolute(), dict(setting.split("=", 1) for setting in settings))


def parse_arguments() -> argparse.Namespace:
    processors = len(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    add = parser.add_argument
    form = "[NAME=]FILE[,VARIABLE=VALUE...]"
    add("--library", type=library, default="build/lib/libopenvx.so", metavar=form, help="under test")
    add("--peer", type=library, action="append", default=[], metavar=form, help="another libopenvx")
    add("--against", choices=OTHERS, nargs="*", default=["OpenCV"], help="the peers that are not OpenVX")
    add("--filter", type=re.compile, default="", metavar="REGEX", help="only the cases whose names match")
    add(
        "--size",
        type=size,
        nargs="+",
        default=[size("1080p")],
        help="WxH, 1080p (default), 4k or 8k; odd widths, as in 1279x719, use unaligned caller memory",
    )
    add("--input", choices=["photo", "noise"], nargs="+", default=["photo"])
    add("--interface", choices=["node", "vxu", "mapped", "handle"], nargs="+", default=["node"])
    add("--threads", type=int, choices=range(1, processors + 1), metavar="N", help="processors for each side")
    add("--rounds", type=int, default=7, help="turns that each side gets on each case (default: 7)")
    add("--timeout", type=float, default=30, help="seconds that a side may take to answer (default: 30)")
    add("--lead-in", type=float, default=3, help="seconds a case for FERROVX_TARGET=auto to settle")
    add("--json", type=Path, metavar="FILE", help="write every figure there too")
    add("--check", dest="rounds", action="store_const", const=0, help="check the results, and time nothing")
    add("--list", action="store_true", help="print the names of the selected cases")
    add("--verbose", action="store_true", help="explain the faults of peers too")
    arguments = parser.parse_args()
    arguments.cases = [name for name in CASES if arguments.filter.search(name)]
    arguments.pipelines = [name for name in pipelines.PIPELINES if arguments.filter.search(name)]
    if not arguments.cases and not arguments.pipelines:
        parser.error(f"no case matches {arguments.filter.pattern}")
    arguments.sides = [
        replace(arguments.library, name=arguments.library.name or "FerroVX"),
        *map(Side, arguments.against),
        *(replace(peer, name=peer.name or f"peer {n}") for n, peer in enumerate(arguments.peer, 1)),
    ]
    if len({side.name for side in arguments.sides}) < len(arguments.sides):
        parser.error("two sides have the same name")
    return arguments


def run_table(arguments: argparse.Namespace, settings: Settings, workers: Sequence[Worker]) -> list[Row]:
    sides = [worker.side.name for worker in workers]
    print(report.heading(settings, sides, timed=arguments.rounds > 0))
    rows = []
    for name in arguments.cases:
        rows.append(measure(name, CASES[name], settings, workers, arguments.rounds))
        print(report.row_text(rows[-1]), flush=True)
    print(
        "",
        *report.faults(rows, sides if arguments.verbose else sides[:1]),
        *report.summary(rows, sides[1:]),
        sep="\n",
    )
    return rows


def main() -> int:
    arguments = parse_arguments()
    if arguments.list:
        print(*arguments.cases, *arguments.pipelines, sep="\n")
        return 0
    if arguments.threads:
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[: arguments.threads])
    cv2.setNumThreads(1)  # This process only computes references, and must be idle during a timing.
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    machine = {
        "processor": model[1] if model else os.uname().machine,
        "threads": len(os.sched_getaffinity(0)),
        "OpenCV": cv2.__version__,
    }
    machine |= {name: value for name, value in os.environ.items() if name.startswith("FERROVX_")}
    print(", ".join(f"{name}: {value}" for name, value in machine.items()))

    tables, failed = [], False
    with ExitStack() as stack:
        started = (Worker(side, arguments.timeout, arguments.lead_in) for side in arguments.sides)
        workers = [stack.enter_context(closing(worker)) for worker in started]
        for (width, height), content, interface in product(
            arguments.size if arguments.cases else [], arguments.input, arguments.interface
        ):
            settings = Settings(width, height, content, interface)
            rows = run_table(arguments, settings, workers)
            failed |= any(row.cells[workers[0].side.name].fault for row in rows)
            figures = [{**asdict(row), "speed_up": row.ratio()} for row in rows]
            tables.append({**asdict(settings), "rows": figures})
    queued: dict[str, dict[str, float]] = {}
    if arguments.pipelines:
        queued, has_fault = pipelines.run_table(
            arguments.sides[0], arguments.pipelines, timed=arguments.rounds > 0
        )
        failed |= has_fault
    if arguments.json:
        arguments.json.write_text(
            json.dumps({**machine, "tables": tables, "pipelines": queued}, indent=1) + "\n"
        )
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
