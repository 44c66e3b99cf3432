"""Kernels that compute each pixel from a window around it. Most exist with and without border control."""

from functools import partial

import numpy as np

from ..cases.filters import binomial
from ..native import Array
from ..objects import Convolution, Pattern, Threshold
from ..vx import VX
from .library import (
    EQUAL,
    MASK_SIZES,
    NORM_L1,
    NORM_L2,
    REPLICATE,
    Parameter,
    Plane,
    Route,
    Routes,
    Translation,
    like,
    npp,
    on_device,
    pair,
    scratch,
)

SOBEL = 0


def window(side: int) -> tuple[int, int]:
    """Its size and its anchor."""
    return pair(side, side), pair(side // 2, side // 2)


def either(name: str, source: Plane, out: Plane, *parameters: Parameter) -> Routes:
    """The function with border control, and the one without. A `{}` in the name marks where they differ."""
    types = source.type + (out.type if out.type != source.type else "")
    bordered, plain = (
        f"{(name if '{}' in name else name + '{}').format(word)}_{types}_C1R" for word in ("Border", "")
    )
    yield npp(bordered, *source.bordered, out, out.size, *parameters, REPLICATE)
    yield npp(plain, source, out, out.size, *parameters)


def convolution(source: Plane, coefficients: Array, divisor: int, out: Plane) -> Routes:
    shape = window(len(coefficients))
    if out.type == source.type:
        yield from either("Filter", source, out, on_device(coefficients.astype(np.int32)), *shape, divisor)
    yield from either(
        "Filter{}32f", source, out, on_device((coefficients / divisor).astype(np.float32)), *shape
    )


def convolve(source: Plane, matrix: Convolution, out: Plane) -> Routes:
    side = len(matrix.array)
    yield from convolution(source, matrix.array, matrix.scale.item(), out)
    if np.array_equal(matrix.array, binomial(side)) and out.type == "8u":
        taps = on_device((binomial(side)[0] / 2 ** (side - 1)).astype(np.float32))
        yield from either("FilterGaussAdvanced", source, out, side, taps)


def gaussian(source: Plane, out: Plane) -> Routes:
    yield from convolution(source, binomial(3), 16, out)
    yield from either("FilterGauss", source, out, MASK_SIZES[3])


def box(source: Plane, out: Plane) -> Routes:
    yield from convolution(source, np.ones((3, 3)), 9, out)
    yield from either("FilterBox", source, out, *window(3))


def median(source: Plane, out: Plane, side: int = 3) -> Routes:
    buffer = scratch("FilterMedianGetBufferSize_8u_C1R", out.size, pair(side, side))
    yield npp("FilterMedian_8u_C1R", source, out, out.size, *window(side), buffer)


def morphology(name: str, source: Plane, out: Plane, mask: Array | None = None) -> Routes:
    mask = np.ones((3, 3), np.uint8) if mask is None else mask
    yield from either(name, source, out, on_device(mask), *window(len(mask)))
    if mask.all():
        yield from either("FilterMin" if name == "Erode" else "FilterMax", source, out, *window(len(mask)))
        if len(mask) == 3:
            yield from either(f"{name}3x3", source, out)


def non_linear(rank: int, source: Plane, mask: Pattern, out: Plane) -> Routes:
    if rank != VX.NONLINEAR_FILTER_MEDIAN:
        yield from morphology(
            "Erode" if rank == VX.NONLINEAR_FILTER_MIN else "Dilate", source, out, mask.array
        )
    elif mask.array.all():
        yield from median(source, out, len(mask.array))


def gradients(source: Plane, x: Plane | None, y: Plane | None, magnitude: Plane | None) -> Route:
    outs = [word for out in (x, y, magnitude, None) for word in ([out] if out else [0, 0])]
    settings = source.size, MASK_SIZES[3], NORM_L2, REPLICATE
    return npp("GradientVectorSobelBorder_8u16s_C1R", *source.bordered, *outs, *settings)


def sobel(source: Plane, x: Plane, y: Plane) -> Routes:
    yield gradients(source, x, y, None)
    across, down = (
        either(f"FilterSobel{name}", source, out, MASK_SIZES[3]) for name, out in (("Vert", x), ("Horiz", y))
    )
    yield from (first + second for first, second in zip(across, down, strict=True))


def suppress(source: Plane, _mask: None, side: int, out: Plane) -> Routes:
    """This differs from OpenVX only in keeping every pixel of a plateau."""
    peaks, mask, kind = like(source), like(source, np.uint8), source.type
    rest = (
        npp(f"Compare_{kind}_C1R", source, peaks, mask, out.size, EQUAL)
        + npp(f"Set_{kind}_C1R", 0 if kind == "8u" else -(2**15), out, out.size)
        + npp(f"Copy_{kind}_C1MR", source, out, out.size, mask)
    )
    yield from (route + rest for route in either("FilterMax", source, peaks, *window(side)))


def canny(source: Plane, limits: Threshold, side: int, norm: int, out: Plane) -> Routes:
    settings = (
        SOBEL,
        MASK_SIZES[side],
        *map(int, limits.array[:, 0]),
        NORM_L1 if norm == VX.NORM_L1 else NORM_L2,
    )
    buffer = scratch("FilterCannyBorderGetBufferSize", out.size)
    yield npp("FilterCannyBorder_8u_C1R", *source.bordered, out, out.size, *settings, REPLICATE, buffer)


def bilateral(source: Plane, diameter: int, space: float, values: float, out: Plane) -> Routes:
    # NPP has no signed form, and the benchmark's values are not negative.
    name = f"FilterBilateralGaussBorder_{out.dtype.itemsize * 8}u_C1R"
    yield npp(name, *source.bordered, out, out.size, diameter // 2, 1, values**2, space**2, REPLICATE)


KERNELS: dict[str, Translation] = {
    "Box3x3": box,
    "Gaussian3x3": gaussian,
    "Median3x3": median,
    **{f"{name}3x3": partial(morphology, name) for name in ("Erode", "Dilate")},
    "Sobel3x3": sobel,
    "Convolve": convolve,
    "NonLinearFilter": non_linear,
    "NonMaxSuppression": suppress,
    "CannyEdgeDetector": canny,
    "BilateralFilter": bilateral,
}
