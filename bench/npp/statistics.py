"""Kernels that gather over a whole image. Their results stay on the device."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import DTypeLike

from ..cuda import driver
from ..native import Array
from ..vx import VX
from .arithmetic import convert, look_up
from .library import Plane, Route, Routes, Translation, like, npp, plane, scratch


@dataclass
class Figures:
    """A small result that is no image. `hold` gives it memory in the form that NPP writes."""

    count: int
    read: Callable[[], Array] = field(init=False)

    def hold(self, dtype: DTypeLike, count: int = 1, then: Callable[[Array], Array] = np.asarray) -> int:
        values = np.zeros(count, dtype)
        pointer = driver().allocate(values.nbytes)
        self.read = lambda: then(driver().download(pointer, values))
        return pointer


def count(source: Plane, bins: int, counts: int) -> Route:
    buffer = scratch("HistogramEvenGetBufferSize_8u_C1R", source.size, bins + 1)
    return npp("HistogramEven_8u_C1R", source, source.size, counts, bins + 1, 0, 256, buffer)


def histogram(source: Plane, out: Figures) -> Routes:
    yield count(source, out.count, out.hold(np.uint32, out.count))


def equalize(source: Plane, out: Plane) -> Routes:
    """The table is made on the device, and ignores how many pixels have the lowest value."""
    counts, sums = plane(257, 1, np.int32), plane(257, 1, np.int32)
    shares, table = plane(256, 1, np.float32), plane(256, 1)
    buffer = scratch("nppsIntegralGetBufferSize_32s", 257)
    yield (
        count(source, 256, counts.pointer)
        + npp("nppsIntegral_32s", counts.pointer, sums.pointer, 257, buffer)
        + convert(sums.moved(4), shares)
        + npp("MulC_32f_C1IR", 255 / (source.width * source.height), shares, shares.size)
        + convert(shares, table)
        + look_up(source, table.pointer, out)
    )


def integral(source: Plane, out: Plane) -> Routes:
    padded = plane(out.width + 1, out.height + 1, out.dtype)  # NPP starts with a row and a column of zeros.
    out.pointer, out.step = padded.pointer + padded.step + 4, padded.step
    yield npp("Integral_8u32s_C1R", source, padded, source.size, 0)


def mean_and_deviation(source: Plane, *outs: Figures) -> Routes:
    buffer = scratch("MeanStdDevGetBufferHostSize_8u_C1R", source.size)
    yield npp("Mean_StdDev_8u_C1R", source, source.size, buffer, *(out.hold(np.float64) for out in outs))


def extremes(source: Plane, low: Figures, high: Figures, *places: Figures) -> Routes:
    least, most = low.hold(source.dtype), high.hold(source.dtype)
    if source.type == "8u":
        points = (place.hold(np.int32, 2, np.atleast_2d) for place in places[:2])
        buffer = scratch("MinMaxIndxGetBufferHostSize_8u_C1R", source.size)
        yield npp("MinMaxIndx_8u_C1R", source, source.size, least, most, *points, buffer)
    elif source.step == 2 * source.width:
        # Only the function for signals takes signed values, and it knows no padding.
        length = source.width * source.height
        first, second = (
            place.hold(np.int32, 1, lambda index: np.c_[index % source.width, index // source.width])
            for place in places[:2]
        )
        buffer = scratch("nppsMinMaxIndxGetBufferSize_16s", length)
        yield npp("nppsMinMaxIndx_16s", source.pointer, length, least, first, most, second, buffer)


def match_template(source: Plane, template: Plane, metric: int, out: Plane) -> Routes:
    if metric == VX.COMPARE_CCORR_NORM:
        scores = like(out, np.float32)
        yield (
            npp("CrossCorrValid_Norm_8u32f_C1R", source, source.size, template, template.size, scores)
            + npp("MulC_32f_C1IR", 2.0**15, scores, out.size)
            + convert(scores, out)
        )


KERNELS: dict[str, Translation] = {
    "Histogram": histogram,
    "EqualizeHist": equalize,
    "IntegralImage": integral,
    "MeanStdDev": mean_and_deviation,
    "MinMaxLoc": extremes,
    "MatchTemplate": match_template,
}
