#!/usr/bin/env python3
"""Speaks the suite's command line and output, with tests that do what their names say."""

import atexit
import os
import signal
import sys
from fnmatch import fnmatchcase

TESTS = [
    "GraphBase.passes",
    *(f"Box3x3.passes/{index}/size=1:2*" for index in range(12)),
    "Box3x3.fails",
    "Box3x3.passes_between",
    "Box3x3.crashes",
    "Box3x3.exits",
    "Box3x3.passes_later",
    "Box3x3.hangs",
    "Not.passes/0/_U1_",
    "LBP.DISABLED_passes",
    "LBP.passes_any_size",
    "LBP.breaks_exit",
]


def main() -> int:
    options = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
    patterns = options.get("--filter", "*").split(":")
    failed = False
    for name in TESTS:
        if (
            not any(fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern}/*") for pattern in patterns)
            or ("DISABLED" in name and "--run_disabled" not in options)
            or ("any_size" in name and options.get("--check_any_size") != "1")
        ):
            continue
        if "--list_tests" in options:
            print(name)
            continue
        print(f"[ RUN      ] {name} ...\nwords of {name}", end="", flush=True)
        if "crashes" in name:
            os.kill(os.getpid(), signal.SIGKILL)
        if "exits" in name:
            return 0
        if "hangs" in name:
            signal.pause()
        if "breaks_exit" in name:
            atexit.register(os.kill, os.getpid(), signal.SIGKILL)
        failed |= "fails" in name
        print(f"\n[ {'!FAILED!' if 'fails' in name else '    DONE'} ] {name}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
