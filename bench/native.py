"""Calls of C functions from plain Python values, once or in the timing loop of repeat.c."""

import ctypes
import subprocess
import tempfile
from collections.abc import Sequence
from ctypes import POINTER, c_float, c_uint64, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
# An array stands for its address, and a c_uint64 for the value that it has at the time of the call.
Argument = int | float | Array | c_uint64 | None
NativeCall = tuple[Any, Sequence[Argument]]
WORDS = 24


def to_c(argument: Argument) -> c_uint64 | c_float:
    match argument:
        case float():
            return c_float(argument)
        case np.ndarray():
            return c_uint64(argument.ctypes.data)
        case c_uint64():
            return argument
        case _:
            return c_uint64(argument or 0)


class _Call(ctypes.Structure):
    _fields_ = (("function", c_void_p), ("floats", c_float * 2), ("words", POINTER(c_uint64) * WORDS))


@cache
def helpers() -> ctypes.CDLL:
    """repeat.c, built for this processor."""
    with tempfile.TemporaryDirectory() as folder:
        source, library = Path(__file__).with_name("repeat.c"), f"{folder}/repeat.so"
        options = ["-O2", "-march=native", "-fno-builtin", "-shared", "-fPIC"]
        subprocess.run(["cc", *options, source, "-o", library], check=True)
        loaded = ctypes.CDLL(library)
    loaded.repeat.restype = ctypes.c_double
    return loaded


class Loop:
    """Calls, each a C function and its arguments, to be repeated without returning to Python."""

    def __init__(self, calls: Sequence[NativeCall]) -> None:
        self.status = ctypes.c_int32()
        self._repeat = helpers().repeat
        self._arguments = calls  # Keeps the arrays alive.
        self._calls = (_Call * len(calls))()
        for call, (function, arguments) in zip(self._calls, calls, strict=True):
            values = [to_c(argument) for argument in arguments]
            words = [value for value in values if isinstance(value, c_uint64)]
            words += [c_uint64()] * (WORDS - len(words))
            call.function = ctypes.cast(function, c_void_p)
            call.floats = tuple(value for value in values if isinstance(value, c_float))
            call.words = tuple(ctypes.pointer(word) for word in words)

    def seconds(self, times: int) -> float:
        status = ctypes.byref(self.status)
        return float(self._repeat(self._calls, len(self._calls), ctypes.c_long(times), status))


def sizes_of(*values: int) -> Array:
    """An array of size_t or of pointers."""
    return np.array(values, np.uintp)
