"""Kernels that gather over a whole image."""

import cv2
import numpy as np

from ..images import Image, grey
from ..objects import Distribution, Positions, Scalar
from ..scene import Case, Data, call, step
from .arithmetic import unary


def histogram(image: Image, bins: int = 256) -> Distribution:
    out = Distribution(image.scene, bins)
    opencv = call(cv2.calcHist, [image.array], [0], None, [bins], [0, 256])
    step(
        out,
        "Histogram",
        image,
        out,
        opencv=opencv,
        exact=lambda: np.bincount(image.array.ravel() // (256 // bins), minlength=bins),
    )
    return out


def equalize(image: Image) -> Image:
    out = image.like()
    step(out, "EqualizeHist", image, out, opencv=call(cv2.equalizeHist, image.array, out.array))
    return out


def integral(image: Image) -> Image:
    out, (width, height) = image.like("U32"), image.size
    opencv = call(
        cv2.integral, image.array, image.scene.allocate((height + 1, width + 1), np.int32), cv2.CV_32S
    )
    step(
        out,
        "IntegralImage",
        image,
        out,
        opencv=opencv,
        exact=lambda: image.array.cumsum(0, np.uint32).cumsum(1, np.uint32),
    )
    return out


def mean_and_deviation(image: Image) -> list[Data]:
    mean, deviation = (Scalar(image.scene, np.float32, bare=True) for _ in range(2))
    values = image.array & 1 if image.format == "U1" else image.array

    def opencv() -> None:
        mean.array[:], deviation.array[:] = cv2.meanStdDev(values)

    step(mean, "MeanStdDev", image, mean, deviation, opencv=opencv)
    return [mean, deviation]


def extremes(image: Image) -> list[Data]:
    """Both values and, as OpenCV gives, one position of each."""
    low, high = (Scalar(image.scene, image.array.dtype) for _ in range(2))
    places = [Positions(image.scene, 1) for _ in range(2)]

    def opencv() -> None:
        low.array[0], high.array[0], *_ = cv2.minMaxLoc(image.array)

    def judge() -> float:
        found = [image.array[y, x] for place in places for x, y in place.actual]
        return float(found != [low.array[0], high.array[0]])

    step(low, "MinMaxLoc", image, low, high, *places, None, None, opencv=opencv)
    places[0].judge = places[1].judge = judge
    return [low, high, *places]


CASES = [
    Case("Histogram 256 bins", lambda s: histogram(grey(s))),
    Case("Histogram 16 bins", lambda s: histogram(grey(s), 16)),
    unary("EqualizeHist", equalize, tolerance=1),
    unary("IntegralImage", integral),
    Case("MeanStdDev U8", lambda s: mean_and_deviation(grey(s)), 0.01),
    Case("MeanStdDev U1", lambda s: mean_and_deviation(grey(s, "U1")), 0.001),
    Case("MinMaxLoc U8", lambda s: extremes(grey(s))),
    Case("MinMaxLoc S16", lambda s: extremes(grey(s, "S16"))),
]
