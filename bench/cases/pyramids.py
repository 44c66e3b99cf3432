"""Blurring and shrinking, once or level by level."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise

import cv2
import numpy as np

from ..images import Image, Pyramid, grey, inside
from ..native import Array
from ..scene import Call, Case, Scene, call, chain, step
from .arithmetic import cast, unary

HALF, ORB = 0.5, 0.8408964
MARGIN = 5


def share_not_sampled(small: Array, large: Array, side: int = 5) -> float:
    """The share of `small` that is not a blurred pixel of `large`. Libraries differ in which of the
    nearest they take, so any of those will do."""
    blurred = cv2.GaussianBlur(large.astype(np.float32), (side, side), 0)
    ys, xs = (
        (np.arange(few) + 0.5) * many / few - 0.5 for few, many in zip(small.shape, large.shape, strict=True)
    )
    good = np.zeros(small.shape, bool)
    for dy, dx in np.ndindex(3, 3):
        rows = blurred.take(np.floor(ys).astype(int) + dy - 1, 0, mode="clip")
        good |= np.abs(rows.take(np.floor(xs).astype(int) + dx - 1, 1, mode="clip") - small) <= 1.5
    return 1 - float(np.mean(inside(good, MARGIN)))


def share_not_gaussian(levels: Sequence[Array], base: Array) -> float:
    first = float(np.mean(inside(levels[0] != base, MARGIN)))
    return max(first, *(share_not_sampled(small, large) for large, small in pairwise(levels)))


def opencv_shrink(large: Image, small: Image, side: int, scale: float = HALF) -> Call:
    if side == 5 and scale == HALF:
        return call(cv2.pyrDown, large.array, small.array, small.size)
    blurred = large.like().array
    return chain(
        call(cv2.GaussianBlur, large.array, (side, side), 0, blurred),
        call(cv2.resize, blurred, small.size, small.array, 0, 0, cv2.INTER_NEAREST),
    )


def halved(size: tuple[int, int]) -> tuple[int, int]:
    return (size[0] + 1) // 2, (size[1] + 1) // 2


def half_scale(image: Image, side: int) -> Image:
    out = image.like(size=halved(image.size), reach=2)
    step(out, "HalfScaleGaussian", image, out, side, opencv=opencv_shrink(image, out, side))
    out.judge = lambda: share_not_sampled(out.actual, image.array, side)
    return out


def gaussian_pyramid(image: Image, count: int = 4, scale: float = HALF) -> Pyramid:
    out = Pyramid(image, "U8", count, scale)
    shrinks = (opencv_shrink(large, small, 5, scale) for large, small in pairwise(out.levels))
    step(
        out,
        "GaussianPyramid",
        image,
        out,
        opencv=chain(call(cv2.copyTo, image.array, None, out.levels[0].array), *shrinks),
    )
    out.judge = lambda: share_not_gaussian(list(out.actual), image.array)
    return out


def opencv_laplacian(image: Image, details: Pyramid, rest: Image) -> Call:
    levels = [image, *(level.like("U8") for level in details.levels[1:]), rest]
    calls: list[Call] = []
    for (large, small), detail in zip(pairwise(levels), details.levels, strict=True):
        enlarged = large.like().array
        calls += [
            opencv_shrink(large, small, 5),
            call(cv2.pyrUp, small.array, enlarged, large.size),
            call(cv2.subtract, large.array, enlarged, detail.array, None, cv2.CV_16S),
        ]
    return chain(*calls)


def laplacian_outputs(image: Image, count: int = 3) -> tuple[Pyramid, Image]:
    details = Pyramid(image, "S16", count)
    return details, image.like(size=halved(details.levels[-1].size))


def laplacian_pyramid(image: Image) -> tuple[Pyramid, Image]:
    details, rest = laplacian_outputs(image)
    step(details, "LaplacianPyramid", image, details, rest, opencv=opencv_laplacian(image, details, rest))

    def share_wrong(coarse: bool) -> float:
        """Adding the details back must give a Gaussian pyramid of the image, but for rounding."""
        shares, level = [], rest.actual.astype(np.float32)
        for detail in details.actual[::-1]:
            larger = np.asarray(cv2.pyrUp(level, dstsize=detail.shape[::-1]))
            larger = (larger // 4 * 4 if coarse else larger) + detail
            shares.append(share_not_sampled(level, larger))
            level = larger
        return max(*shares, float(np.mean(np.abs(inside(level - image.array, 8 * MARGIN)) > 3)))

    # The Khronos suite's upsampling truncates before it multiplies by 4; the specification's does not.
    details.judge = rest.judge = lambda: min(share_wrong(coarse=False), share_wrong(coarse=True))
    return details, rest


def reconstruct(details: Pyramid, rest: Image) -> Image:
    out, small = details.levels[0].like("U8", reach=32), rest.like("S16")
    calls = [cast(rest.array, small.array)]
    for detail in details.levels[::-1]:
        large = detail.like()
        target = out if detail is details.levels[0] else large
        calls += [
            call(cv2.pyrUp, small.array, large.array, large.size),
            call(cv2.add, large.array, detail.array, target.array, None, cv2.CV_8U if target is out else -1),
        ]
        small = large
    step(out, "LaplacianReconstruct", details, rest, out, opencv=chain(*calls))
    return out


def reconstruction(scene: Scene) -> Image:
    image = grey(scene)
    details, rest = laplacian_outputs(image)
    opencv_laplacian(image, details, rest)()
    details.given = rest.given = True
    return reconstruct(details, rest)


CASES = [
    *(
        unary(f"HalfScaleGaussian {side}x{side}", partial(half_scale, side=side), tolerance=1)
        for side in (3, 5)
    ),
    Case("GaussianPyramid", lambda s: gaussian_pyramid(grey(s)), 1),
    Case("GaussianPyramid ORB", lambda s: gaussian_pyramid(grey(s), scale=ORB), 1),
    Case("LaplacianPyramid", lambda s: laplacian_pyramid(grey(s)), 3, 0.02),
    Case("LaplacianReconstruct", reconstruction, 3 * 4, 0.001),  # Upsampling may lose 4 a level.
]
