"""A case made ready to run on one side."""

from collections.abc import Sequence
from ctypes import addressof, c_uint64
from pathlib import Path
from time import perf_counter
from timeit import timeit
from typing import Protocol

import numpy as np

from .images import Image
from .native import Argument, Array, Loop, NativeCall, sizes_of
from .objects import Scalar
from .scene import Case, Data, Settings, Step, chain
from .threads import warm_up
from .vx import READ, VX, Context, Unavailable


class Job(Protocol):
    def seconds(self, times: int) -> float:
        """Does the work `times` over."""

    def results(self) -> list[Array]: ...

    def close(self) -> None: ...


class OpenCvJob:
    def __init__(self, case: Case, settings: Settings) -> None:
        steps = case.describe(settings)[0].steps
        calls = [step.opencv for step in steps if step.opencv]
        if len(calls) < len(steps) or case.measure in ("map", "verify"):
            raise Unavailable("lacks", "no equivalent")
        self._run = chain(*calls)
        warm_up(self._run)  # Also settles which routes are fastest.

    def seconds(self, times: int) -> float:
        return timeit(self._run, number=times)

    def results(self) -> list[Array]:
        return []

    def close(self) -> None:
        pass


def border_of(step: Step) -> Array:
    """A vx_border_t, whose constant is zero."""
    return np.array([step.border or VX.BORDER_UNDEFINED, 0, 0, 0, 0], np.int32)


class OpenVxJob:
    """Runs the case's graph, or its vxu calls one by one."""

    def __init__(self, path: Path, case: Case, settings: Settings) -> None:
        self.scene, self.outputs = case.describe(settings)
        self.vx = Context(path)
        self.handles: dict[Data, int] = {}
        self.immediate = (settings.interface if case.measure == "run" else case.measure) == "vxu"
        try:
            self.loop = self._immediate_calls() if self.immediate else self._verified_graph()
        except Unavailable:
            self.close()
            raise

    def _handle(self, data: Data, graph: int | None) -> int:
        if data not in self.handles:
            if isinstance(data, Image) and data.level_of:
                pyramid, level = data.level_of
                self.handles[data] = self.vx.create("vxGetPyramidLevel", self._handle(pyramid, graph), level)
            else:
                self.handles[data] = data.create(
                    self.vx, None if data.given or data in self.outputs else graph
                )
        return self.handles[data]

    def _argument(self, argument: Data | Argument, graph: int | None) -> Argument:
        if self.immediate and isinstance(argument, Scalar) and argument.bare:
            return argument.bare_argument()
        return self._handle(argument, graph) if isinstance(argument, Data) else argument

    def build_graph(self) -> int:
        graph = self.vx.create("vxCreateGraph", self.vx.handle)
        for step in self.scene.steps:
            arguments = (self._argument(argument, graph) for argument in step.arguments)
            node = self.vx.create(f"vx{step.kernel}Node", graph, *arguments)
            if step.border:
                border = border_of(step)
                self.vx.call("vxSetNodeAttribute", node, VX.NODE_BORDER, border, border.nbytes)
            self.vx.call("vxReleaseNode", sizes_of(node))
        return graph

    def _verified_graph(self) -> Loop:
        graph = self.build_graph()
        self.vx.call("vxVerifyGraph", graph)
        run = self.vx.function("vxProcessGraph"), [graph]
        if self.scene.settings.interface != "mapped":
            return Loop([run])
        change = VX.READ_AND_WRITE, VX.MEMORY_TYPE_HOST
        return Loop([*self.visits(self.scene.inputs(), change), run, *self.visits(self.outputs, READ)])

    def visits(self, objects: Sequence[Data], access: tuple[int, int]) -> list[NativeCall]:
        """Calls that map and unmap every plane of the images among the objects."""
        calls: list[NativeCall] = []
        for image in (data for data in objects if isinstance(data, Image)):
            handle, map_id, layout = self.handles[image], c_uint64(), np.zeros(8, np.int32)
            for plane in range(len(image.planes())):
                answers = addressof(map_id), layout, sizes_of(0)
                mapping = handle, image.rectangle(), plane, *answers, *access, 0
                calls.append((self.vx.function("vxMapImagePatch"), mapping))
                calls.append((self.vx.function("vxUnmapImagePatch"), [handle, map_id]))
        return calls

    def _immediate_calls(self) -> Loop:
        calls: list[NativeCall] = []
        steps = self.scene.steps
        for step, previous in zip(steps, steps[-1:] + steps, strict=False):
            border = border_of(step)
            setting = self.vx.handle, VX.CONTEXT_IMMEDIATE_BORDER, border, border.nbytes
            if step is steps[0]:
                self.vx.call("vxSetContextAttribute", *setting)
            if step.border != previous.border:
                calls.append((self.vx.function("vxSetContextAttribute"), setting))
            arguments = [self._argument(argument, None) for argument in step.arguments]
            calls.append((self.vx.function(f"vxu{step.kernel}"), [self.vx.handle, *arguments]))
        return Loop(calls)

    def seconds(self, times: int) -> float:
        seconds = self.loop.seconds(times)
        self.vx.require(self.loop.status.value, "a run")
        return seconds

    def results(self) -> list[Array]:
        # A bare output has no handle, and was written in place.
        return [
            data.read(self.vx, self.handles[data]) if data in self.handles else data.array
            for data in self.outputs
        ]

    def close(self) -> None:
        self.vx.release()


class MapJob(OpenVxJob):
    """Maps and unmaps the case's result."""

    def __init__(self, path: Path, case: Case, settings: Settings) -> None:
        super().__init__(path, case, settings)
        self.seconds(1)
        self.loop = Loop(self.visits(self.outputs, READ))


class VerifyJob(OpenVxJob):
    """Verifies fresh copies of the case's graph; the time is for one node."""

    def __init__(self, path: Path, case: Case, settings: Settings) -> None:
        super().__init__(path, case, settings)
        super().seconds(1)

    def seconds(self, times: int) -> float:
        total, kept = 0.0, self.handles
        for _ in range(times):
            self.handles = {}
            graph = self.build_graph()
            start = perf_counter()
            self.vx.call("vxVerifyGraph", graph)
            total += perf_counter() - start
            for handle in self.handles.values():
                self.vx.call("vxReleaseImage", sizes_of(handle))
            self.vx.call("vxReleaseGraph", sizes_of(graph))
        self.handles = kept
        return total / len(self.scene.steps)


def openvx_job(library: Path, case: Case, settings: Settings) -> Job:
    return {"map": MapJob, "verify": VerifyJob}.get(case.measure, OpenVxJob)(library, case, settings)
