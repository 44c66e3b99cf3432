"""Kernels that compute each pixel from a window around it."""

from functools import partial

import cv2
import numpy as np

from ..images import Image, grey
from ..native import Array
from ..objects import Convolution, Pattern
from ..scene import Call, Case, call, chain, fastest, step
from ..vx import VX
from .arithmetic import DEPTHS, unary

REPLICATE = {"borderType": cv2.BORDER_REPLICATE}


def binomial(side: int) -> Array:
    row = np.poly([-1] * (side - 1))
    return np.outer(row, row)


def shifted(array: Array, dx: int, dy: int) -> Array:
    """For each pixel, its neighbour at (dx, dy); near the edges, anything."""
    return np.roll(array, (-dy, -dx), (0, 1))


def weighted_sum(image: Image, weights: Array, divisor: int) -> Array:
    """The quotient is truncated, where OpenCV would round."""
    return np.trunc(cv2.filter2D(image.array, cv2.CV_32F, weights.astype(np.float32)).round() / divisor)


def box(image: Image) -> Image:
    out = image.like(reach=1)
    opencv = call(cv2.blur, image.array, (3, 3), out.array, **REPLICATE)
    step(out, "Box3x3", image, out, opencv=opencv, exact=partial(weighted_sum, image, np.ones((3, 3)), 9))
    return out


def gaussian(image: Image) -> Image:
    out = image.like(reach=1)
    opencv = call(cv2.GaussianBlur, image.array, (3, 3), 0, out.array, **REPLICATE)
    step(out, "Gaussian3x3", image, out, opencv=opencv, exact=partial(weighted_sum, image, binomial(3), 16))
    return out


def median(image: Image) -> Image:
    out = image.like(reach=1)
    step(out, "Median3x3", image, out, opencv=call(cv2.medianBlur, image.array, 3, out.array))
    return out


def morphology(kernel: str, image: Image) -> Image:
    out = image.like(reach=1)
    step(
        out,
        f"{kernel}3x3",
        image,
        out,
        opencv=call(getattr(cv2, kernel.lower()), image.array, None, out.array),
    )
    return out


erode = partial(morphology, "Erode")
dilate = partial(morphology, "Dilate")


def sobel(image: Image) -> tuple[Image, Image]:
    x, y = image.like("S16", reach=1), image.like("S16", reach=1)
    apart = chain(
        call(cv2.Sobel, image.array, cv2.CV_16S, 1, 0, x.array, **REPLICATE),
        call(cv2.Sobel, image.array, cv2.CV_16S, 0, 1, y.array, **REPLICATE),
    )
    together = call(cv2.spatialGradient, image.array, x.array, y.array, **REPLICATE)
    step(x, "Sobel3x3", image, x, y, opencv=fastest(apart, together))
    return x, y


def convolve(image: Image, coefficients: Array, scale: int, format: str = "U8") -> Image:
    out = image.like(format, reach=len(coefficients) // 2)
    weights, limits = coefficients[::-1, ::-1], np.iinfo(out.array.dtype)
    opencv = call(
        cv2.filter2D,
        image.array,
        DEPTHS[format],
        (weights / scale).astype(np.float32),
        out.array,
        **REPLICATE,
    )
    if np.array_equal(coefficients, binomial(len(coefficients))):
        opencv = fastest(
            opencv, call(cv2.GaussianBlur, image.array, weights.shape, 0, out.array, **REPLICATE)
        )
    step(
        out,
        "Convolve",
        image,
        Convolution(image.scene, coefficients, scale),
        out,
        opencv=opencv,
        exact=lambda: weighted_sum(image, weights, scale).clip(limits.min, limits.max),
    )
    return out


def gaussian5(image: Image) -> Image:
    return convolve(image, binomial(5), 256)


def irregular(side: int, format: str = "U8") -> Case:
    """A convolution with neither zeros nor symmetry to exploit."""
    coefficients = np.random.default_rng(side).choice([-3, -1, 2, 3, 5, 7], (side, side))
    scale = 1 << int(coefficients.sum()).bit_length()
    operation = partial(convolve, coefficients=coefficients, scale=scale, format=format)
    return unary(f"Convolve {side}x{side} to {format}", operation, tolerance=1)


def median_of_cross(source: Array, out: Array) -> Call:
    """OpenCV has no masked median, but minima and maxima of shifted views give that of five pixels."""
    up, down, left, right = source[:-2, 1:-1], source[2:, 1:-1], source[1:-1, :-2], source[1:-1, 2:]
    centre, inner = source[1:-1, 1:-1], out[1:-1, 1:-1]
    a, b, c = (np.empty_like(centre) for _ in range(3))
    low, high = cv2.min, cv2.max
    program = [
        *[(low, up, down, a), (low, left, right, b), (high, a, b, a)],
        *[(high, up, down, b), (high, left, right, c), (low, b, c, b)],
        *[(low, a, b, c), (high, a, b, a), (low, a, centre, a), (high, a, c, inner)],
    ]
    return chain(*(call(*each) for each in program))


def non_linear(image: Image, rank: str, pattern: str, side: int) -> Image:
    out, mask = image.like(reach=side // 2), Pattern(image.scene, pattern, side)
    arguments = "NonLinearFilter", getattr(VX, f"NONLINEAR_FILTER_{rank.upper()}"), image, mask, out

    def masked_median() -> Array:
        values = [shifted(image.array, x, y) for y, x in np.argwhere(mask.array) - side // 2]
        return np.asarray(np.sort(np.dstack(values), kind="stable")[..., len(values) // 2])

    if rank != "median":
        step(
            out,
            *arguments,
            opencv=call(cv2.erode if rank == "min" else cv2.dilate, image.array, mask.array, out.array),
        )
    elif pattern == "box":
        step(out, *arguments, opencv=call(cv2.medianBlur, image.array, side, out.array))
    else:
        step(out, *arguments, opencv=median_of_cross(image.array, out.array), exact=masked_median)
    return out


def local_maxima(array: Array) -> Array:
    """Whether each value is at least its earlier neighbours, in reading order, and above its later ones."""
    earlier = [(-1, -1), (0, -1), (1, -1), (-1, 0)]
    tests = [(array >= shifted(array, x, y)) & (array > shifted(array, -x, -y)) for x, y in earlier]
    return np.asarray(np.logical_and.reduce(tests))


def suppress(image: Image) -> Image:
    out, peaks, mask = image.like(reach=1), image.like().array, image.like("U8").array
    lowest = np.iinfo(image.array.dtype).min
    # OpenCV's idiom differs only in keeping every pixel of a plateau.
    opencv = chain(
        call(cv2.dilate, image.array, None, peaks),
        call(cv2.compare, image.array, peaks, cv2.CMP_EQ, mask),
        call(out.array.fill, lowest),
        call(cv2.copyTo, image.array, mask, out.array),
    )
    step(
        out,
        "NonMaxSuppression",
        image,
        None,
        3,
        out,
        opencv=opencv,
        exact=lambda: np.where(local_maxima(image.array), image.array, lowest),
    )
    return out


def lbp(image: Image) -> Image:
    out, ring = image.like(reach=1), [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)]

    def exact() -> Array:
        bits = np.dstack([shifted(image.array, x, y) >= image.array for x, y in ring])
        return np.packbits(bits.ravel(), bitorder="little").reshape(image.array.shape)

    step(out, "LBP", image, VX.LBP, 3, out, opencv=None, exact=exact)
    return out


def rank_case(rank: str, pattern: str, side: int, format: str = "U8") -> Case:
    operation = partial(non_linear, rank=rank, pattern=pattern, side=side)
    return unary(f"NonLinearFilter {rank} {pattern} {side}x{side} {format}", operation, format)


CASES = [
    unary("Box3x3", box, tolerance=1),
    unary("Gaussian3x3", gaussian, tolerance=1),
    *(
        unary(f"{name} {format}", operation, format)
        for name, operation in (("Median3x3", median), ("Erode3x3", erode), ("Dilate3x3", dilate))
        for format in ("U8", "U1")
    ),
    Case("Sobel3x3", lambda s: sobel(grey(s))),
    *map(irregular, (3, 5, 7, 9)),
    irregular(3, "S16"),
    irregular(5, "S16"),
    unary("Convolve 5x5 Gaussian", gaussian5, tolerance=1),
    rank_case("median", "cross", 3),
    rank_case("median", "box", 5),
    rank_case("median", "box", 5, "U1"),
    rank_case("min", "cross", 3),
    rank_case("min", "box", 5),
    rank_case("max", "disk", 5),
    rank_case("max", "box", 5, "U1"),
    *(unary(f"NonMaxSuppression {format}", suppress, format) for format in DEPTHS),
    unary("LBP", lbp),
]
