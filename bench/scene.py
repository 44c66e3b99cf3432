"""A piece of work, described once for every side: its data, and its steps in OpenVX and in OpenCV."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from timeit import repeat
from typing import Literal

import numpy as np
from numpy.typing import DTypeLike

from .native import Argument, Array
from .vx import Context

Call = Callable[[], object]
ALIGNMENT = 64


@dataclass(frozen=True)
class Settings:
    width: int
    height: int
    content: str  # photo or noise
    interface: str  # node, vxu, mapped or handle

    @property
    def unaligned(self) -> bool:
        """Frames of odd width lie in the caller's memory, with no padding and off any vector boundary."""
        return self.width % 2 == 1

    def __str__(self) -> str:
        memory = " in unaligned caller memory" if self.unaligned else ""
        return f"{self.width}x{self.height}{memory}, {self.content}, {self.interface}"


class Data:
    """An OpenVX object and its twin `array`, on which OpenCV and the references work."""

    def __init__(self, scene: Scene, array: Array, *, given: bool) -> None:
        self.scene = scene
        self.array = array
        self.given = given  # Whether it is an input of the work.
        self.actual = array  # What the library under test produced.
        # Where several results are right: the wrong share of `actual`, in place of a plain comparison.
        self.judge: Callable[[], float] | None = None

    def create(self, vx: Context, virtual_in: int | None) -> int:
        """Makes the object, filled if it is given. It may be virtual if `virtual_in` is a graph."""
        raise NotImplementedError

    def read(self, vx: Context, handle: int) -> Array:
        raise NotImplementedError

    def assign(self, value: Array) -> None:
        self.array[...] = value

    def mismatch(self, tolerance: float) -> float:
        """The share of `actual` that differs from `array` by more than the tolerance."""
        return share_beyond(self.actual, self.array, tolerance)


def share_beyond(actual: Array, expected: Array, tolerance: float) -> float:
    difference = np.abs(np.subtract(actual, expected, dtype=np.result_type(actual, np.float32)))
    return float(np.mean(~(difference <= tolerance)))


@dataclass
class Step:
    kernel: str  # `Add` stands for vxAddNode and vxuAdd.
    arguments: Sequence[Data | Argument]
    opencv: Call | None
    reference: Call
    border: int | None


def allocate(shape: Sequence[int], dtype: DTypeLike, *, unaligned: bool = False) -> Array:
    """Zeros that start on a cache line, or one element past it."""
    item = np.dtype(dtype).itemsize
    size = int(np.prod(shape)) * item
    memory = np.zeros(size + 2 * ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT + (item if unaligned else 0)
    return memory[start : start + size].view(dtype).reshape(shape)


class Scene:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.steps: list[Step] = []

    def allocate(self, shape: Sequence[int], dtype: DTypeLike) -> Array:
        return allocate(shape, dtype, unaligned=self.settings.unaligned)

    def inputs(self) -> list[Data]:
        arguments = (argument for step in self.steps for argument in step.arguments)
        return list(dict.fromkeys(data for data in arguments if isinstance(data, Data) and data.given))

    def shortcut(self, count: int, opencv: Call) -> None:
        """OpenCV has a quicker way to the result of the last `count` steps than one by one."""
        for step in self.steps[-count:]:
            step.opencv = chain()
        self.steps[-1].opencv = opencv


def step(
    output: Data,
    kernel: str,
    *arguments: Data | Argument,
    opencv: Call | None,
    exact: Callable[[], Array] | None = None,
    border: int | None = None,
) -> None:
    """Adds a kernel to the scene. OpenCV's result is the reference, unless `exact` computes `output`."""
    reference = (lambda: output.assign(exact())) if exact else opencv
    assert reference, f"{kernel} has no reference"
    output.scene.steps.append(Step(kernel, arguments, opencv, reference, border))


def call(function: Callable[..., object], *arguments: object, **keywords: object) -> Call:
    return partial(function, *arguments, **keywords)


def chain(*calls: Call) -> Call:
    def run() -> None:
        for each in calls:
            each()

    return calls[0] if len(calls) == 1 else run


def fastest(*routes: Call) -> Call:
    """Whichever of several equivalent calls proves quickest. The first three uses try them all."""
    trials: list[tuple[float, Call]] = []
    best: Call | None = None

    def run() -> None:
        nonlocal best
        if best:
            best()
            return
        trials.extend((min(repeat(route, number=1, repeat=3)), route) for route in routes)
        if len(trials) == 3 * len(routes):
            best = min(trials, key=lambda trial: trial[0])[1]

    return run


@dataclass(frozen=True)
class Case:
    name: str
    build: Callable[[Scene], Data | Sequence[Data]]  # Adds the steps and returns the results.
    tolerance: float = 0
    outliers: float = 0  # The share of a result that may lie beyond the tolerance.
    streaming: bool = False  # Whether memory bandwidth should be its only limit.
    measure: Literal["run", "node", "vxu", "map", "verify"] = "run"

    def describe(self, settings: Settings) -> tuple[Scene, Sequence[Data]]:
        scene = Scene(settings)
        results = self.build(scene)
        return scene, [results] if isinstance(results, Data) else results
