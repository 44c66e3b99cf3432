"""Kernels that move pixels."""

from functools import partial

import cv2
import numpy as np

from ..images import Image, grey_frame, image_of, inside
from ..native import Array
from ..objects import Matrix, Remap
from ..scene import Case, Scene, call, fastest, share_beyond, step
from ..vx import VX
from .arithmetic import unary

METHODS = {
    "nearest": (VX.INTERPOLATION_NEAREST_NEIGHBOR, cv2.INTER_NEAREST),
    "bilinear": (VX.INTERPOLATION_BILINEAR, cv2.INTER_LINEAR),
    "area": (VX.INTERPOLATION_AREA, cv2.INTER_AREA),
}


def scale(image: Image, factor: float, method: str) -> Image:
    size = round(image.size[0] * factor), round(image.size[1] * factor)
    out, (ours, theirs) = image.like(size=size, reach=2), METHODS[method]
    # Plain INTER_NEAREST samples at corners, not at centres.
    centred = cv2.INTER_NEAREST_EXACT if method == "nearest" else theirs
    opencv = call(cv2.resize, image.array, size, out.array, 0, 0, theirs)
    step(
        out,
        "ScaleImage",
        image,
        out,
        ours,
        opencv=opencv,
        exact=lambda: cv2.resize(image.array, size, interpolation=centred),
    )
    return out


def warp(image: Image, method: str, *, perspective: bool = False) -> Image:
    """Turns the image by ten degrees about its centre and enlarges it a little."""
    out, (ours, theirs), (width, height) = image.like(), METHODS[method], image.size
    matrix: Array = cv2.getRotationMatrix2D((width / 2, height / 2), 10, 0.9).astype(np.float32)
    if perspective:
        matrix = np.vstack([matrix, [0.1 / width, 0.05 / height, 1]], dtype=np.float32)
    kernel, function = (
        ("WarpPerspective", cv2.warpPerspective) if perspective else ("WarpAffine", cv2.warpAffine)
    )
    opencv = call(function, image.array, matrix, image.size, out.array, theirs | cv2.WARP_INVERSE_MAP)
    step(
        out, kernel, image, Matrix(image.scene, matrix.T), ours, out, opencv=opencv, border=VX.BORDER_CONSTANT
    )

    def judge() -> float:
        """The Khronos suite lets a library truncate positions as well as round them, and some do."""
        half_back = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])[: len(matrix)]
        lowered = half_back @ (matrix if perspective else np.vstack([matrix, [0, 0, 1]]))
        truncated = function(image.array, lowered, image.size, flags=theirs | cv2.WARP_INVERSE_MAP)
        return min(out.mismatch(0), share_beyond(out.actual, truncated, 0))

    out.judge = judge if method == "nearest" else None
    return out


def undistort(image: Image, method: str = "bilinear") -> Image:
    """Corrects the barrel distortion of a lens."""
    out, (ours, theirs), (width, height) = image.like(), METHODS[method], image.size
    camera = np.array([[width, 0, width / 2], [0, width, height / 2], [0, 0, 1]])
    lens = np.array([-0.2, 0.05, 0.001, 0])
    table = cv2.initUndistortRectifyMap(camera, lens, np.eye(3), camera, image.size, cv2.CV_32FC2)[0]
    fixed_point = cv2.convertMaps(
        table, np.empty(0, np.float32), cv2.CV_16SC2, nninterpolation=method == "nearest"
    )
    floating = call(cv2.remap, image.array, table, None, theirs, out.array)
    opencv = fastest(floating, call(cv2.remap, image.array, *fixed_point, theirs, out.array))
    step(
        out,
        "Remap",
        image,
        Remap(image.scene, table),
        ours,
        out,
        opencv=opencv,
        exact=lambda: np.asarray(floating()),
        border=VX.BORDER_CONSTANT,
    )
    return out


def sampled(name: str, operation: partial[Image], format: str = "U8") -> Case:
    """A position is only so precise, which can pick the other of two pixels at a tie."""
    return unary(name, operation, format, 0 if "nearest" in name else 2, 0.02)


def shrink_by_area(scene: Scene, ratio: int) -> Image:
    whole = grey_frame(scene)
    image = image_of(scene, "U8", whole[: len(whole) // ratio * ratio, : whole.shape[1] // ratio * ratio])
    out = scale(image, 1 / ratio, "area")

    def judge() -> float:
        """Any average of the pixels that the area touches is right; those include one more row and column."""
        window = np.ones((ratio + 1, ratio + 1), np.uint8)
        low, high = (
            bound(image.array, window, anchor=(1, 1))[::ratio, ::ratio] for bound in (cv2.erode, cv2.dilate)
        )
        return share_beyond(inside(out.actual, 1), inside(out.actual.clip(low, high), 1), 1)

    out.judge = judge
    return out


CASES = [
    sampled("ScaleImage 3/5 nearest", partial(scale, factor=0.6, method="nearest")),
    sampled("ScaleImage 3/5 nearest U1", partial(scale, factor=0.6, method="nearest"), "U1"),
    sampled("ScaleImage 1/2 bilinear", partial(scale, factor=0.5, method="bilinear")),
    sampled("ScaleImage 2/3 bilinear", partial(scale, factor=2 / 3, method="bilinear")),
    sampled("ScaleImage 3/2 bilinear", partial(scale, factor=1.5, method="bilinear")),
    *(Case(f"ScaleImage 1/{n} area", partial(shrink_by_area, ratio=n), 1) for n in (2, 4)),
    sampled("WarpAffine nearest U1", partial(warp, method="nearest"), "U1"),
    *(
        sampled(f"{kernel} {method}", partial(operation, method=method))
        for kernel, operation in (
            ("WarpAffine", partial(warp)),
            ("WarpPerspective", partial(warp, perspective=True)),
            ("Remap", partial(undistort)),
        )
        for method in ("nearest", "bilinear")
    ),
]
