"""An OpenVX library behind ctypes."""

import ctypes
import re
from ctypes import c_char_p, c_int32, c_void_p
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .native import Argument, Array, sizes_of, to_c

_TYPES_HEADER = Path(__file__).parent.parent / "include" / "VX" / "vx_types.h"

# The enumerators of the C interface, without their prefix: VX.TYPE_UINT8.
VX = SimpleNamespace(
    **{name: int(value) for name, value in re.findall(r"VX_(\w+) = (-?\d+),", _TYPES_HEADER.read_text())}
)
READ = (VX.READ_ONLY, VX.MEMORY_TYPE_HOST)
WRITE = (VX.WRITE_ONLY, VX.MEMORY_TYPE_HOST)

_LogCallback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_int32, c_char_p)


def element_type(array: Array) -> int:
    return int(getattr(VX, f"TYPE_{array.dtype.name.upper()}"))


class Unavailable(Exception):
    """A side gives no result for a case. The arguments are one word for the table, and the details."""


class Context:
    """A context of the library at `path`; releasing it releases all that was made in it."""

    def __init__(self, path: Path) -> None:
        self._libraries = [ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)]
        if (immediate := path.with_name("libvxu.so")).exists():
            self._libraries.append(ctypes.CDLL(str(immediate)))
        self._log: list[bytes] = []
        self._on_log = _LogCallback(lambda _context, _reference, _status, text: self._log.append(text))
        self.handle = self.create("vxCreateContext")
        self.function("vxRegisterLogCallback")(to_c(self.handle), self._on_log, 0)

    def release(self) -> None:
        self.call("vxReleaseContext", sizes_of(self.handle))

    def function(self, name: str) -> Any:
        for library in self._libraries:
            if hasattr(library, name):
                return library[name]
        raise Unavailable("lacks", f"no {name}")

    def require(self, status: int, name: str) -> None:
        if status != VX.SUCCESS:
            reason = b"".join(self._log[-1:]).decode(errors="replace").strip()
            raise Unavailable("refuses", f"{name} gave {status} {reason}".strip())

    def call(self, name: str, *arguments: Argument) -> None:
        """Calls a function that returns a status."""
        self.require(self.function(name)(*map(to_c, arguments)), name)

    def create(self, name: str, *arguments: Argument) -> int:
        """Calls a function that returns an object."""
        function = self.function(name)
        function.restype = c_void_p
        handle: int = function(*map(to_c, arguments)) or 0
        self.require(self.function("vxGetStatus")(to_c(handle)), name)
        return handle
