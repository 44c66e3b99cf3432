"""Runs of steps that NPP does in fewer calls. A function gets the arguments of each step, and yields nothing
unless its shortcut gives the same result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..native import sizes_of
from ..vx import VX
from .arithmetic import compare
from .colour import TO_YUV
from .filters import convolution, gradients
from .library import GREATER, Routes, Translation, like, npp, on_device

Arguments = Sequence[Any]


def luma(convert: Arguments, extract: Arguments) -> Routes:
    (rgb, yuv), (source, channel, out) = convert, extract
    if rgb.format == "RGB" and source is yuv and yuv.virtual and channel == VX.CHANNEL_Y:
        yield npp("ColorToGray_8u_C3C1R", rgb, out, out.size, TO_YUV[0])


def strong_gradients(
    sobel: Arguments, magnitude: Arguments, narrow: Arguments, threshold: Arguments
) -> Routes:
    (strength, _, _, shift), (source, limits, out) = narrow, threshold
    if strength is magnitude[2] and source is narrow[1] and len(limits.array) == 1:
        wide, limit = like(strength), (int(limits.array[0, 0]) + 1 << shift.array.item()) - 1
        yield gradients(sobel[0], None, None, wide) + compare(wide, GREATER, limit, out)


def unsharp(blur: Arguments, subtract: Arguments, add: Arguments, narrow: Arguments) -> Routes:
    source, matrix, blurred = blur
    if subtract[0] is source is add[1] and subtract[1] is blurred and not narrow[3].array.item():
        coefficients, divisor = -matrix.array.astype(np.int32), matrix.scale.item()
        coefficients[len(coefficients) // 2, len(coefficients) // 2] += 2 * divisor
        yield from convolution(source, coefficients, divisor, narrow[1])


def grade(*steps: Arguments) -> Routes:
    source, out = steps[0][0], steps[-1][-1]
    if source.format == out.format == "RGB":
        tables = sizes_of(*(on_device(lookup[1].array) for lookup in steps[1:-1:2]))
        yield npp("LUTPalette_8u_C3R", source, out, out.size, tables, 8)


SHORTCUTS: dict[tuple[str, ...], Translation] = {
    ("ColorConvert", "ChannelExtract"): luma,
    ("Sobel3x3", "Magnitude", "ConvertDepth", "Threshold"): strong_gradients,
    ("Convolve", "Subtract", "Add", "ConvertDepth"): unsharp,
    ("ChannelExtract", "TableLookup") * 3 + ("ChannelCombine",): grade,
}
