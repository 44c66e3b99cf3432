"""NPP's functions as calls for the timing loop, and the device images that they work on."""

from __future__ import annotations

import ctypes
import os
import platform
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from ..cuda import STREAM_NON_BLOCKING, driver
from ..native import Argument, Array, NativeCall, sizes_of, to_c
from ..vx import Unavailable

Route = list[NativeCall]
Routes = Iterator[Route]
Translation = Callable[..., Routes]

PARTS = "nppc", "nppial", "nppicc", "nppidei", "nppif", "nppig", "nppim", "nppist", "nppitc", "npps"
REGISTERS = 6
ROW_ALIGNMENT = 128
# NPP's plain filters read beyond the image, where the caller must have memory.
GUARD_ROWS = 8

# From nppdefs.h.
REPLICATE, ROUND_TO_NEAREST = 2, 0
EQUAL, AT_LEAST, GREATER = 2, 3, 4
NORM_L1, NORM_L2 = 1, 2
MASK_SIZES = {3: 200, 5: 201}


def pair(x: int, y: int) -> int:
    """An NppiSize or NppiPoint, which travels as one word."""
    return x | y << 32


@dataclass
class Plane:
    """Pixels on the device. As an argument it stands for its pointer and its step."""

    pointer: int
    step: int
    width: int
    height: int
    dtype: np.dtype[np.generic]
    channels: int = 1
    # The first plane of an image speaks for all of it.
    format: str = ""
    chroma: list[Plane] = field(default_factory=list)
    virtual: bool = False

    @property
    def size(self) -> int:
        return pair(self.width, self.height)

    @property
    def rectangle(self) -> tuple[int, int]:
        return 0, self.size

    @property
    def bordered(self) -> tuple[Plane, int, int]:
        """The source arguments of a function with border control."""
        return self, self.size, 0

    @property
    def type(self) -> str:
        """As in NPP's names: 8u, 16s or 32f."""
        return f"{self.dtype.itemsize * 8}{self.dtype.kind.replace('i', 's')}"

    def moved(self, offset: int) -> Plane:
        return replace(self, pointer=self.pointer + offset)

    def read(self) -> Array:
        rows = driver().download(self.pointer, np.empty((self.height, self.step), np.uint8))
        return rows.view(self.dtype)[:, : self.width * self.channels]


def plane(width: int, height: int, dtype: DTypeLike = np.uint8, channels: int = 1) -> Plane:
    step = -(-width * channels * np.dtype(dtype).itemsize // ROW_ALIGNMENT) * ROW_ALIGNMENT
    pointer = driver().allocate(step * (height + 2 * GUARD_ROWS)) + step * GUARD_ROWS
    return Plane(pointer, step, width, height, np.dtype(dtype), channels)


def like(other: Plane, dtype: DTypeLike | None = None, channels: int = 1) -> Plane:
    return plane(other.width, other.height, dtype or other.dtype, channels)


def plane_of(pixels: Array, *, filled: bool = True) -> Plane:
    height, width, channels = np.atleast_3d(pixels).shape
    result = plane(width, height, pixels.dtype, channels)
    if filled:
        rows = np.zeros((height, result.step // pixels.itemsize), pixels.dtype)
        rows[:, : width * channels] = pixels.reshape(height, -1)
        driver().upload(result.pointer, rows)
    return result


def on_device(values: Array) -> int:
    pointer = driver().allocate(values.nbytes)
    driver().upload(pointer, values)
    return pointer


def pointers(*planes: Plane) -> Array:
    return sizes_of(*(each.pointer for each in planes))


def planar(*planes: Plane) -> tuple[Array, Array]:
    """The arrays of pointers and of steps that stand for several planes."""
    return pointers(*planes), np.array([each.step for each in planes], np.int32)


@cache
def _libraries() -> list[ctypes.CDLL]:
    if platform.machine() != "x86_64":
        raise Unavailable("lacks", "the calls of NPP are laid out for x86-64")
    folder = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
    files = [min(folder.glob(f"lib*/lib{part}.so*"), default=None) for part in PARTS]
    if None in files:
        raise Unavailable("lacks", f"NPP is not in {folder}; set CUDA_PATH")
    return [ctypes.CDLL(str(file), ctypes.RTLD_GLOBAL) for file in files]


@cache
def _stream_context() -> list[int]:
    """The words of an NppStreamContext."""
    # The numbers are those of CUdevice_attribute.
    processors, threads, block_threads, shared_bytes, major, minor = (
        driver().create("cuDeviceGetAttribute", attribute, 0) for attribute in (16, 39, 1, 8, 75, 76)
    )
    limits = pair(0, processors), pair(threads, block_threads), shared_bytes
    return [driver().stream, *limits, pair(major, minor), STREAM_NON_BLOCKING]


Parameter = Argument | Plane | tuple[int, int]


def npp(name: str, *parameters: Parameter) -> Route:
    """A call of `nppi<name>_Ctx`, or of an npps function by its full name. A tuple is an NppiRect.

    The timing loop passes plain words, so structures are put where the System V ABI would: the context on the
    stack, and a rectangle too unless both of its words fit in registers.
    """
    name = name if name.startswith("npps") else f"nppi{name}"
    symbols = ((library, symbol) for symbol in (f"{name}_Ctx", name) for library in _libraries())
    function = next((library[symbol] for library, symbol in symbols if hasattr(library, symbol)), None)
    if not function:
        raise Unavailable("lacks", f"no {name}")
    floats: list[Argument] = []
    registers: list[Argument] = []
    stack: list[Argument] = []
    for parameter in parameters:
        if isinstance(parameter, float):
            floats.append(parameter)
            continue
        for part in (parameter.pointer, parameter.step) if isinstance(parameter, Plane) else [parameter]:
            words = part if isinstance(part, tuple) else [part]
            (registers if len(registers) + len(words) <= REGISTERS else stack).extend(words)
    registers += [0] * (REGISTERS - len(registers))
    return [(function, [*floats, *registers, *stack, *_stream_context()])]


def scratch(query: str, *parameters: Parameter) -> int:
    """Device memory of the size that one of NPP's functions asks for."""
    size = sizes_of(0)
    [(function, arguments)] = npp(query, *parameters, size)
    if status := function(*map(to_c, arguments)):
        raise Unavailable("refuses", f"{query} gave {status}")
    return driver().allocate(size.item())
