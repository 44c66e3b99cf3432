"""Images and pyramids, held in the layouts that OpenCV uses."""

from __future__ import annotations

import math
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import DTypeLike

from .native import Array, sizes_of
from .scene import Data, Scene, share_beyond
from .vx import READ, VX, WRITE, Context

PHOTOGRAPH = Path(__file__).parent.parent / "examples" / "coffee.jpg"
MOTION = (3, 2)  # How far left and up the scene moves from one frame to the next.
FRAMES = 4

ELEMENTS: dict[str, DTypeLike] = {"S16": np.int16, "U32": np.uint32}
PACKED_CHANNELS = {"RGB": 3, "RGBX": 4, "UYVY": 2, "YUYV": 2}
SUBSAMPLED = ("NV12", "NV21", "IYUV")


def format_code(format: str) -> int:
    # Libraries built with headers before 1.3.2 know RGBX only by the code now called RGBA.
    return int(getattr(VX, "DF_IMAGE_" + format.replace("RGBX", "RGBA")))


class Image(Data):
    """A U1 image is held as bytes of 0 and 255, and packed on its way to the library."""

    def __init__(
        self, scene: Scene, format: str, size: tuple[int, int], content: Array | None = None
    ) -> None:
        self.format, self.size = format, size
        self.margin = 0  # Pixels along each edge that an undefined border leaves open.
        self.level_of: tuple[Pyramid, int] | None = None
        width, height = size
        shape: tuple[int, ...] = (height, width)
        if format in PACKED_CHANNELS:
            shape = (height, width, PACKED_CHANNELS[format])
        elif format in SUBSAMPLED:
            shape = (height * 3 // 2, width)
        elif format == "YUV4":
            shape = (3, height, width)
        super().__init__(
            scene, scene.allocate(shape, ELEMENTS.get(format, np.uint8)), given=content is not None
        )
        if content is not None:
            self.assign(content)

    def like(
        self, format: str | None = None, *, size: tuple[int, int] | None = None, reach: int = 0
    ) -> Image:
        """An output for a kernel that reads this image up to `reach` pixels away."""
        image = Image(self.scene, format or self.format, size or self.size)
        image.margin = self.margin + reach
        return image

    def planes(self, array: Array | None = None) -> list[Array]:
        array = self.array if array is None else array
        width, height = self.size
        if self.format == "IYUV":
            return [array[:height], *array[height:].reshape(2, height // 2, width // 2)]
        if self.format in SUBSAMPLED:
            return [array[:height], array[height:].reshape(height // 2, width // 2, 2)]
        return list(array) if self.format == "YUV4" else [array]

    def rectangle(self) -> Array:
        return np.array([0, 0, *self.size], np.uint32)

    def _stored(self, array: Array) -> list[Array]:
        return [np.packbits(array, axis=1, bitorder="little")] if self.format == "U1" else self.planes(array)

    def _addressing(self, plane: Array) -> Array:
        """A vx_imagepatch_addressing_t, whose last word holds step_y and stride_x_bits."""
        rows, columns = plane.shape[:2]
        stride_y, stride_x = plane.strides[:2]
        if self.format == "U1":
            return np.array([*self.size, 0, stride_y, 1024, 1024, 1, 1 | 1 << 16], np.int32)
        return np.array([columns, rows, stride_x, stride_y, 1024, 1024, 1, 1], np.int32)

    def copy(self, vx: Context, handle: int, planes: list[Array], access: tuple[int, int]) -> None:
        for index, plane in enumerate(planes):
            vx.call(
                "vxCopyImagePatch", handle, self.rectangle(), index, self._addressing(plane), plane, *access
            )

    def create(self, vx: Context, virtual_in: int | None) -> int:
        code = format_code(self.format)
        if virtual_in:
            return vx.create("vxCreateVirtualImage", virtual_in, *self.size, code)
        self._memory = planes = self._stored(self.array)
        if self.scene.settings.unaligned or self.scene.settings.interface == "handle":
            layouts = np.array([self._addressing(plane) for plane in planes])
            pointers = sizes_of(*(plane.ctypes.data for plane in planes))
            return vx.create(
                "vxCreateImageFromHandle", vx.handle, code, layouts, pointers, VX.MEMORY_TYPE_HOST
            )
        handle = vx.create("vxCreateImage", vx.handle, *self.size, code)
        if self.given:
            self.copy(vx, handle, planes, WRITE)
        return handle

    def read(self, vx: Context, handle: int) -> Array:
        array = np.zeros_like(self.array)
        planes = self._stored(array)
        self.copy(vx, handle, planes, READ)
        if self.format == "U1":
            return np.unpackbits(planes[0], axis=1, count=self.size[0], bitorder="little") * np.uint8(255)
        return array

    def mismatch(self, tolerance: float) -> float:
        return share_beyond(inside(self.actual, self.margin), inside(self.array, self.margin), tolerance)


def inside(array: Array, margin: int) -> Array:
    return array[margin:-margin, margin:-margin] if margin else array


class Pyramid(Data):
    """Its `array` is unused, and its `actual` holds an array for each level."""

    def __init__(self, base: Image, format: str, count: int, scale: float = 0.5) -> None:
        super().__init__(base.scene, np.empty(count, object), given=False)
        self.scale = scale
        self.levels: list[Image] = []
        for index in range(count):
            width, height = (math.ceil(side * scale**index) for side in base.size)
            self.levels.append(base.like(format, size=(width, height)))
            self.levels[-1].level_of = (self, index)

    def create(self, vx: Context, virtual_in: int | None) -> int:
        base = self.levels[0]
        name, owner = ("vxCreateVirtualPyramid", virtual_in) if virtual_in else ("vxCreatePyramid", vx.handle)
        handle = vx.create(name, owner, len(self.levels), self.scale, *base.size, format_code(base.format))
        for index, level in enumerate(self.levels if self.given else []):
            level.copy(vx, vx.create("vxGetPyramidLevel", handle, index), level.planes(), WRITE)
        return handle

    def read(self, vx: Context, handle: int) -> Array:
        arrays = np.empty_like(self.array)
        for index, level in enumerate(self.levels):
            # A library may round the sizes of an ORB pyramid differently.
            image, sides = vx.create("vxGetPyramidLevel", handle, index), np.zeros(2, np.uint32)
            vx.call("vxQueryImage", image, VX.IMAGE_WIDTH, sides[:1], 4)
            vx.call("vxQueryImage", image, VX.IMAGE_HEIGHT, sides[1:], 4)
            arrays[index] = level.like(size=(int(sides[0]), int(sides[1]))).read(vx, image)
        return arrays


@lru_cache(maxsize=2)
def _panorama(content: str, width: int, height: int) -> Array:
    """RGB pixels enough for every frame. The photograph is mirrored, as enlarging it would blur it."""
    width, height = width + FRAMES * MOTION[0], height + FRAMES * MOTION[1]
    if content == "noise":
        return np.random.default_rng(1).integers(0, 256, (height, width, 3), np.uint8)
    photograph = np.asarray(cv2.imread(str(PHOTOGRAPH), cv2.IMREAD_COLOR_RGB))
    return np.pad(photograph, ((0, height), (0, width), (0, 0)), "reflect")[:height, :width].copy()


def rgb_frame(scene: Scene, frame: int = 0) -> Array:
    width, height = scene.settings.width, scene.settings.height
    x, y = frame * MOTION[0], frame * MOTION[1]
    return _panorama(scene.settings.content, width, height)[y : y + height, x : x + width]


def grey_frame(scene: Scene, format: str = "U8", frame: int = 0) -> Array:
    green = rgb_frame(scene, frame)[..., 1]
    if format == "S16":
        return (green.astype(np.int16) - 128) * 20 + (green & 15)
    return (green > 100) * np.uint8(255) if format == "U1" else green.copy()


def image_of(scene: Scene, format: str, content: Array) -> Image:
    return Image(scene, format, (content.shape[1], content.shape[0]), content)


def grey(scene: Scene, format: str = "U8", frame: int = 0) -> Image:
    """A frame of the scene's video as an input of one channel: U1, U8 or S16."""
    return image_of(scene, format, grey_frame(scene, format, frame))
