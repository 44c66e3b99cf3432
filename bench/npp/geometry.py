"""Kernels that move pixels, and pyramids. Where a warp has no source, NPP leaves the output's zeros alone."""

from functools import partial
from itertools import pairwise

import numpy as np

from ..cases.filters import binomial
from ..objects import Matrix, Remap
from ..vx import VX
from .arithmetic import convert, copy, scaled
from .colour import NEAREST, resize
from .filters import convolution
from .library import REPLICATE, Plane, Route, Routes, Translation, like, npp, on_device, plane_of

METHODS = {VX.INTERPOLATION_NEAREST_NEIGHBOR: NEAREST, VX.INTERPOLATION_BILINEAR: 2, VX.INTERPOLATION_AREA: 8}


def scale(source: Plane, out: Plane, method: int) -> Routes:
    yield resize(source, out, METHODS[method])


def sampled(source: Plane) -> tuple[int, int, int, tuple[int, int]]:
    return source.pointer, source.size, source.step, source.rectangle


def warp(name: str, source: Plane, matrix: Matrix, method: int, out: Plane) -> Routes:
    coefficients = matrix.array.T.astype(np.float64, order="C")
    yield npp(f"{name}Back_8u_C1R", *sampled(source), out, out.rectangle, coefficients, METHODS[method])


def remap(source: Plane, table: Remap, method: int, out: Plane) -> Routes:
    x, y = (plane_of(table.array[..., axis]) for axis in range(2))
    yield npp("Remap_8u_C1R", *sampled(source), x, y, out, out.size, METHODS[method])


def shrink(source: Plane, out: Plane, side: int = 5) -> Routes:
    blurred = like(source)
    for blur in convolution(source, binomial(side), 4 ** (side - 1), blurred):
        yield blur + resize(blurred, out, NEAREST)
    if out.width == (source.width + 1) // 2:
        taps = on_device((binomial(side)[0] / 2 ** (side - 1)).astype(np.float32))
        name = "FilterGaussPyramidLayerDownBorder_8u_C1R"
        yield npp(name, *source.bordered, out, out.size, 2.0, side, taps, REPLICATE)


def enlarge(source: Plane, out: Plane) -> Routes:
    """Doubling each pixel does one of the binomial's four passes, and a filter does the other three."""
    if (out.width, out.height) == (2 * source.width, 2 * source.height):
        doubled, taps = like(out), np.array([1, 3, 3, 1, 0])
        for blur in convolution(doubled, np.outer(taps, taps), 64, out):
            yield resize(source, doubled, NEAREST) + blur


def at_every_level(levels: list[Routes]) -> Routes:
    """The routes that take the same way at each level."""
    for ways in zip(*levels, strict=False):
        yield [call for way in ways for call in way]


def then(routes: Routes, rest: Route) -> Routes:
    return (route + rest for route in routes)


def gaussian_pyramid(source: Plane, levels: list[Plane]) -> Routes:
    return then(
        at_every_level([shrink(*step) for step in pairwise([source, *levels[1:]])]), copy(source, levels[0])
    )


def laplacian_pyramid(source: Plane, details: list[Plane], rest: Plane) -> Routes:
    levels = list(pairwise([source, *(like(detail, np.uint8) for detail in details[1:]), rest]))
    differences = []
    for (large, small), detail in zip(levels, details, strict=True):
        enlarged = like(large)
        differences.append(then(enlarge(small, enlarged), scaled("Sub", enlarged, large, detail)))
    ups = list(at_every_level(differences))
    return (down + up for down in at_every_level([shrink(*level) for level in levels]) for up in ups)


def reconstruct(details: list[Plane], rest: Plane, out: Plane) -> Routes:
    small = like(rest, np.int16)
    start, sums = convert(rest, small), []
    for detail in details[::-1]:
        large = like(detail)
        sums.append(then(enlarge(small, large), npp("Add_16s_C1IRSfs", detail, large, large.size, 0)))
        small = large
    return (start + route + convert(small, out) for route in at_every_level(sums))


KERNELS: dict[str, Translation] = {
    "ScaleImage": scale,
    **{name: partial(warp, name) for name in ("WarpAffine", "WarpPerspective")},
    "Remap": remap,
    "HalfScaleGaussian": shrink,
    "GaussianPyramid": gaussian_pyramid,
    "LaplacianPyramid": laplacian_pyramid,
    "LaplacianReconstruct": reconstruct,
}
