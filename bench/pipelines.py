"""Queues: what overlapping frames gain, and how near a GPU's stream comes to its slowest stage."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from .cuda import STREAM_NON_BLOCKING, driver
from .measure import Cell
from .native import Loop, NativeCall
from .report import cell_text, line
from .sides import Side
from .vx import Unavailable

SECONDS = 2.0
COLUMNS = "one by one", "queued", "speed-up", "upload", "kernels", "download", "both copies", "of slowest"
# By the exit status of pipelines.c.
FAULTS = {1: "refuses", 2: "differs", 3: "lacks"}


@dataclass(frozen=True)
class Pipeline:
    kind: str
    width: int
    height: int
    input_bytes: int = 0  # Of a pixel that crosses the bus.


PIPELINES = {
    "pipeline/two serial user kernels": Pipeline("kernels", 1280, 720),
    "pipeline/4K U8 to edges, host to host": Pipeline("grey", 3840, 2160, 1),
    "pipeline/4K RGB to edges, host to host": Pipeline("colour", 3840, 2160, 3),
}


def copy_times(pipeline: Pipeline) -> dict[str, float]:
    """Microseconds for a frame to cross the bus between pinned memory and an NVIDIA GPU, if there is one."""
    try:
        cuda = driver()
    except Unavailable:
        return {}
    result = pipeline.width * pipeline.height
    frame, other = result * pipeline.input_bytes, cuda.create("cuStreamCreate", STREAM_NON_BLOCKING)
    upload = [cuda.allocate(frame), cuda.allocate_pinned(frame), frame, cuda.stream]
    download = [cuda.allocate_pinned(result), cuda.allocate(result), result, other]
    up: NativeCall = cuda.library.cuMemcpyHtoDAsync_v2, upload
    down: NativeCall = cuda.library.cuMemcpyDtoHAsync_v2, download
    wait: NativeCall = cuda.library.cuCtxSynchronize, []
    # Copies follow each other without a wait, as they can in a stream.
    batch, ways = 16, {"upload": [up], "download": [down], "both copies": [up, down]}
    loops = {name: Loop([*calls * batch, wait]) for name, calls in ways.items()}
    times = {name: median(loop.seconds(1) for _ in range(9)) / batch * 1e6 for name, loop in loops.items()}
    cuda.free_all()
    return times


def figures(pipeline: Pipeline, times: Sequence[float]) -> dict[str, float]:
    one_by_one, queued, resident = times
    row = {"one by one": one_by_one, "queued": queued, "speed-up": one_by_one / queued}
    if pipeline.input_bytes:
        row |= {"kernels": resident} | copy_times(pipeline)
    if "upload" in row:
        row["of slowest"] = max(row["upload"], row["kernels"], row["download"]) / queued
    return row


def text(column: str, figure: float | None) -> str:
    if figure is None:
        return ""
    return {"speed-up": f"{figure:.2f}x", "of slowest": f"{figure:.0%}"}.get(column) or cell_text(
        Cell(figure)
    )


def run_table(side: Side, names: Sequence[str], *, timed: bool) -> tuple[dict[str, dict[str, float]], bool]:
    """Prints the rows. Returns their figures, and whether any failed, other than for want of a GPU."""
    assert side.library
    rows: dict[str, dict[str, float]] = {}
    failed, here = False, Path(__file__).parent
    print("\n" + (line("Median microseconds a frame", *COLUMNS) if timed else line("Results", side.name)))
    with tempfile.TemporaryDirectory() as folder:
        program, libraries = f"{folder}/pipelines", [side.library, f"-Wl,-rpath,{side.library.parent}"]
        sources = [f"-I{here.parent / 'include'}", here / "pipelines.c"]
        if subprocess.run(
            ["cc", "-O2", *map(str, [*sources, *libraries]), "-o", program], check=False
        ).returncode:
            print(*(line(name, "lacks") for name in names), sep="\n")
            return {}, True
        for name in names:
            pipeline = PIPELINES[name]
            arguments = map(str, (program, pipeline.kind, pipeline.width, pipeline.height, SECONDS * timed))
            done = subprocess.run(
                list(arguments),
                env=os.environ | side.environment,
                capture_output=True,
                text=True,
                check=False,
            )
            if done.returncode:
                fault = FAULTS.get(done.returncode, "crashes")
                is_excused = fault == "lacks" and pipeline.input_bytes > 0
                failed |= not is_excused
                print(
                    line(name, "no GPU") if is_excused else f"{line(name, fault)}\n{done.stderr}", flush=True
                )
            elif timed:
                row = rows[name] = figures(pipeline, [float(time) for time in done.stdout.split()])
                print(line(name, *(text(column, row.get(column)) for column in COLUMNS)), flush=True)
            else:
                print(line(name, "ok"), flush=True)
    return rows, failed
