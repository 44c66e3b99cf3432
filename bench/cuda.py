"""NVIDIA's driver behind ctypes: memory, copies and one stream."""

import ctypes
from functools import cache

import numpy as np

from .native import Argument, Array, NativeCall, sizes_of, to_c
from .vx import Unavailable

STREAM_NON_BLOCKING = 1


class Driver:
    """The first device's primary context, which is the one that NPP uses."""

    def __init__(self) -> None:
        try:
            self.library = ctypes.CDLL("libcuda.so.1")
        except OSError as error:
            raise Unavailable("lacks", str(error)) from None
        self.call("cuInit", 0)
        self.call("cuCtxSetCurrent", self.create("cuDevicePrimaryCtxRetain", 0))
        self.stream = self.create("cuStreamCreate", STREAM_NON_BLOCKING)
        self.wait: NativeCall = self.library.cuStreamSynchronize, [self.stream]
        self._owned: list[tuple[str, int]] = []

    def call(self, name: str, *arguments: Argument) -> None:
        if status := self.library[name](*map(to_c, arguments)):
            raise Unavailable("refuses", f"{name} gave {status}")

    def create(self, name: str, *arguments: Argument) -> int:
        """Calls a function whose first parameter receives its result."""
        result = sizes_of(0)
        self.call(name, result, *arguments)
        return int(result.item())

    def allocate(self, size: int) -> int:
        """Zeroed device memory."""
        pointer = self.create("cuMemAlloc_v2", max(size, 1))
        self._owned.append(("cuMemFree_v2", pointer))
        self.call("cuMemsetD8_v2", pointer, 0, size)
        self.call("cuCtxSynchronize")
        return pointer

    def allocate_pinned(self, size: int) -> int:
        pointer = self.create("cuMemAllocHost_v2", size)
        self._owned.append(("cuMemFreeHost", pointer))
        return pointer

    def free_all(self) -> None:
        while self._owned:
            self.call(*self._owned.pop())

    def upload(self, pointer: int, values: Array) -> None:
        values = np.ascontiguousarray(values)
        self.call("cuMemcpyHtoD_v2", pointer, values, values.nbytes)
        self.call("cuCtxSynchronize")

    def download(self, pointer: int, values: Array) -> Array:
        self.call("cuMemcpyDtoH_v2", values, pointer, values.nbytes)
        return values


driver = cache(Driver)
