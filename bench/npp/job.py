"""A case as NPP calls on one stream, followed by a wait."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from statistics import median
from typing import Any

import numpy as np

from ..cuda import driver
from ..images import Image, Pyramid
from ..native import Array, Loop
from ..objects import Table, Tensor
from ..scene import Case, Data, Settings, Step
from ..vx import Unavailable
from . import arithmetic, colour, filters, geometry, statistics
from .library import Plane, Route, plane_of
from .shortcuts import SHORTCUTS
from .statistics import Figures

KERNELS = arithmetic.KERNELS | colour.KERNELS | filters.KERNELS | geometry.KERNELS | statistics.KERNELS


class NppJob:
    def __init__(self, case: Case, settings: Settings) -> None:
        if case.measure not in ("run", "node"):
            raise Unavailable("lacks", "no equivalent")
        scene, self.outputs = case.describe(settings)
        driver().free_all()
        self.twins: dict[Data, Any] = {}
        self.choices = list(self._choices(scene.steps))
        self._settle()

    def _twin(self, data: Any) -> Any:
        """What a translation gets for an argument: device memory for data, or the argument itself."""
        if not isinstance(data, Data) or isinstance(data, Table):
            return data
        if data not in self.twins:
            self.twins[data] = self._on_device(data)
        return self.twins[data]

    def _on_device(self, data: Data) -> Any:
        match data:
            case Image(format="U1"):
                raise Unavailable("lacks", "no 1-bit images")
            case Image():
                given = data.given or bool(data.level_of and data.level_of[0].given)
                first, *chroma = (plane_of(pixels, filled=given) for pixels in data.planes())
                virtual = not given and data not in self.outputs
                return replace(first, format=data.format, chroma=chroma, virtual=virtual)
            case Pyramid():
                return [self._twin(level) for level in data.levels]
            case Tensor():
                return plane_of(data.array, filled=data.given)
            case _:
                return data if data.given else Figures(len(data.array))

    def _choices(self, steps: Sequence[Step]) -> Iterator[list[Route]]:
        """The competing routes for each step, or for a run of steps that has a shortcut."""
        if missing := [step.kernel for step in steps if step.kernel not in KERNELS]:
            raise Unavailable("lacks", f"no {missing[0]}")
        arguments = [[self._twin(argument) for argument in step.arguments] for step in steps]
        done = 0
        while done < len(steps):
            kernels = tuple(step.kernel for step in steps[done:])
            for run, shortcut in SHORTCUTS.items():
                if kernels[: len(run)] == run and (routes := list(shortcut(*arguments[done:][: len(run)]))):
                    done += len(run)
                    break
            else:
                routes = list(KERNELS[kernels[0]](*arguments[done]))
                done += 1
            if not routes:
                raise Unavailable("lacks", f"no {kernels[0]} of this kind")
            yield routes

    def _settle(self) -> None:
        """Takes the quickest route for each step."""

        def cost(route: Route) -> float:
            loop = Loop([*route, driver().wait])
            loop.seconds(1)
            return inf if loop.status.value else median(loop.seconds(1) for _ in range(5))

        best = (min(routes, key=cost) for routes in self.choices)
        self.loop = Loop([*(call for route in best for call in route), driver().wait])

    def seconds(self, times: int) -> float:
        seconds = self.loop.seconds(times)
        if self.loop.status.value:
            raise Unavailable("refuses", f"a call gave {self.loop.status.value}")
        return seconds

    def _read(self, data: Data) -> Array:
        twin = self.twins[data]
        if isinstance(data, Pyramid):
            levels = np.empty_like(data.array)
            for index, level in enumerate(data.levels):
                levels[index] = self._read(level)
            return levels
        if isinstance(twin, Plane):
            return np.concatenate([each.read().ravel() for each in (twin, *twin.chroma)]).reshape(
                data.array.shape
            )
        return np.asarray(twin.read())

    def results(self) -> list[Array]:
        return [self._read(data) for data in self.outputs]

    def close(self) -> None:
        driver().free_all()
