"""The data objects other than images."""

from __future__ import annotations

import numpy as np
from numpy.typing import DTypeLike

from .images import format_code
from .native import Argument, Array, sizes_of
from .scene import Data, Scene
from .vx import READ, VX, WRITE, Context, element_type


class Scalar(Data):
    """An output if it has no value. `bare` marks one that the vxu function takes as a C value or pointer."""

    def __init__(
        self,
        scene: Scene,
        dtype: DTypeLike,
        value: float | None = None,
        *,
        bare: bool = False,
        vx_type: int | None = None,
    ) -> None:
        super().__init__(scene, np.array([value or 0], dtype), given=value is not None)
        self.bare, self.vx_type = bare, vx_type or element_type(self.array)

    def bare_argument(self) -> Argument:
        return self.array.item() if self.given else self.array

    def create(self, vx: Context, virtual_in: int | None) -> int:
        return vx.create("vxCreateScalar", vx.handle, self.vx_type, self.array)

    def read(self, vx: Context, handle: int) -> Array:
        vx.call("vxCopyScalar", handle, self.array, *READ)
        return self.array


class Table(Data):
    """Numbers that a kernel only reads."""

    def __init__(self, scene: Scene, values: Array) -> None:
        super().__init__(scene, np.ascontiguousarray(values), given=True)


class Lut(Table):
    def create(self, vx: Context, virtual_in: int | None) -> int:
        handle = vx.create("vxCreateLUT", vx.handle, element_type(self.array), len(self.array))
        vx.call("vxCopyLUT", handle, self.array, *WRITE)
        return handle


class Matrix(Table):
    def create(self, vx: Context, virtual_in: int | None) -> int:
        handle = vx.create("vxCreateMatrix", vx.handle, element_type(self.array), *self.array.shape[::-1])
        vx.call("vxCopyMatrix", handle, self.array, *WRITE)
        return handle


class Pattern(Table):
    def __init__(self, scene: Scene, name: str, side: int) -> None:
        y, x = np.abs(np.mgrid[:side, :side] - side // 2)
        mask = {"box": x >= 0, "cross": x * y == 0, "disk": np.hypot(x, y) <= side / 2}[name]
        super().__init__(scene, mask.astype(np.uint8))
        self.pattern: int = getattr(VX, f"PATTERN_{name.upper()}")

    def create(self, vx: Context, virtual_in: int | None) -> int:
        return vx.create("vxCreateMatrixFromPattern", vx.handle, self.pattern, *self.array.shape)


class Convolution(Table):
    def __init__(self, scene: Scene, coefficients: Array, scale: int) -> None:
        super().__init__(scene, coefficients.astype(np.int16))
        self.scale = np.array([scale], np.uint32)

    def create(self, vx: Context, virtual_in: int | None) -> int:
        handle = vx.create("vxCreateConvolution", vx.handle, *self.array.shape[::-1])
        vx.call("vxCopyConvolutionCoefficients", handle, self.array, *WRITE)
        vx.call("vxSetConvolutionAttribute", handle, VX.CONVOLUTION_SCALE, self.scale, self.scale.nbytes)
        return handle


class Remap(Table):
    """An (x, y) for each pixel, in a source of the same size."""

    def create(self, vx: Context, virtual_in: int | None) -> int:
        size = self.array.shape[1::-1]
        handle = vx.create("vxCreateRemap", vx.handle, *size, *size)
        whole, stride = np.array([0, 0, *size], np.uint32), self.array.strides[0]
        vx.call("vxCopyRemapPatch", handle, whole, stride, self.array, VX.TYPE_COORDINATES2DF, *WRITE)
        return handle


class Threshold(Table):
    """Binary with one limit, a range with two."""

    def __init__(self, scene: Scene, source: str, target: str, *limits: int) -> None:
        # Each row is a vx_pixel_value_t; the low bytes of its first word are the U8 and S16 members.
        super().__init__(scene, np.array([[limit, 0, 0, 0] for limit in limits], np.int32))
        self.formats = format_code(source), format_code(target)

    def create(self, vx: Context, virtual_in: int | None) -> int:
        binary = len(self.array) == 1
        kind = VX.THRESHOLD_TYPE_BINARY if binary else VX.THRESHOLD_TYPE_RANGE
        handle = vx.create("vxCreateThresholdForImage", vx.handle, kind, *self.formats)
        vx.call("vxCopyThresholdValue" if binary else "vxCopyThresholdRange", handle, *self.array, *WRITE)
        return handle


class Distribution(Data):
    def __init__(self, scene: Scene, bins: int) -> None:
        super().__init__(scene, np.zeros(bins, np.uint32), given=False)

    def create(self, vx: Context, virtual_in: int | None) -> int:
        return vx.create("vxCreateDistribution", vx.handle, len(self.array), 0, 256)

    def read(self, vx: Context, handle: int) -> Array:
        vx.call("vxCopyDistribution", handle, self.array, *READ)
        return self.array


class Items(Data):
    """An OpenVX array. `array` has a row of leading fields for each item, and is replaced, not filled."""

    vx_type: int
    field: DTypeLike
    fields: int

    def __init__(self, scene: Scene, capacity: int, content: Array | None = None) -> None:
        super().__init__(scene, np.empty((0, 2)) if content is None else content, given=content is not None)
        self.capacity = capacity

    def assign(self, value: Array) -> None:
        self.array = value

    def create(self, vx: Context, virtual_in: int | None) -> int:
        return vx.create("vxCreateArray", vx.handle, self.vx_type, self.capacity)

    def read(self, vx: Context, handle: int) -> Array:
        count = sizes_of(0)
        vx.call("vxQueryArray", handle, VX.ARRAY_NUMITEMS, count, count.nbytes)
        items = np.zeros((count.item(), self.fields), self.field)
        if len(items):
            vx.call("vxCopyArrayRange", handle, 0, len(items), items.strides[0], items, *READ)
        return items


class Positions(Items):
    vx_type, field, fields = VX.TYPE_COORDINATES2D, np.int32, 2


class Lines(Items):
    vx_type, field, fields = VX.TYPE_LINE_2D, np.float32, 4


class Keypoints(Items):
    vx_type, field, fields = VX.TYPE_KEYPOINT, np.int32, 7
    TRACKING_STATUS = 5
    MARGIN = 12

    def create(self, vx: Context, virtual_in: int | None) -> int:
        handle = super().create(vx, virtual_in)
        if self.given:
            items = np.zeros((len(self.array), self.fields), self.field)
            items[:, :2], items[:, self.TRACKING_STATUS] = self.array, 1
            vx.call("vxAddArrayItems", handle, len(items), items, items.strides[0])
        return handle

    def mismatch(self, tolerance: float) -> float:
        """The share of positions that only one side has, away from the edges, where detectors differ."""
        limit = np.array([self.scene.settings.width, self.scene.settings.height]) - self.MARGIN
        positions = (points[:, :2] for points in (self.actual, self.array))
        actual, expected = (
            xy[np.all((xy >= self.MARGIN) & (xy < limit), axis=1)] @ [1, 1j] for xy in positions
        )
        return len(np.setxor1d(actual, expected)) / max(1, len(actual) + len(expected))


class Tensor(Data):
    """Elements of 16 bits are in Q7.8."""

    def __init__(self, scene: Scene, like: Array, *, given: bool = False) -> None:
        super().__init__(scene, scene.allocate(like.shape, like.dtype), given=given)
        if given:
            self.assign(like)

    def _copy(self, vx: Context, handle: int, access: tuple[int, int]) -> None:
        rank, ends, strides = self.array.ndim, self.array.shape[::-1], self.array.strides[::-1]
        view = sizes_of(*[0] * rank), sizes_of(*ends), sizes_of(*strides)
        vx.call("vxCopyTensorPatch", handle, rank, *view, self.array, *access)

    def create(self, vx: Context, virtual_in: int | None) -> int:
        dimensions, point = sizes_of(*self.array.shape[::-1]), 8 if self.array.dtype == np.int16 else 0
        handle = vx.create(
            "vxCreateTensor", vx.handle, len(dimensions), dimensions, element_type(self.array), point
        )
        if self.given:
            self._copy(vx, handle, WRITE)
        return handle

    def read(self, vx: Context, handle: int) -> Array:
        self._copy(vx, handle, READ)
        return self.array
