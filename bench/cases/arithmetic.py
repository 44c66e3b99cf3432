"""Kernels that compute each pixel from the same pixel of their inputs."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from ..images import Image, grey
from ..native import Array
from ..objects import Lut, Scalar, Threshold
from ..scene import Call, Case, Scene, call, chain, fastest, step
from ..vx import VX

SATURATE = VX.CONVERT_POLICY_SATURATE
DEPTHS = {"U8": cv2.CV_8U, "S16": cv2.CV_16S}
Binary = Callable[[Image, Image], Image]


def output_for(a: Image, b: Image, format: str | None = None) -> Image:
    return max(a, b, key=lambda image: image.margin).like(format or a.format)


def cast(source: Array, target: Array) -> Call:
    """The Python binding has no convertTo; numpy's vectorised cast stands in."""
    return call(np.copyto, target, source, casting="unsafe")


def mixed_depths(function: Callable[..., object], a: Image, b: Image, out: Image, option: object) -> Call:
    """Where the inputs differ in depth, OpenCV may be quicker if the second is widened first."""
    direct = call(function, a.array, b.array, out.array, option, DEPTHS[out.format])
    if a.format == b.format:
        return direct
    widened = a.like().array
    return fastest(direct, chain(cast(b.array, widened), call(function, a.array, widened, out.array, option)))


def combine(kernel: str, function: Callable[..., object], a: Image, b: Image) -> Image:
    out = output_for(a, b)
    step(out, kernel, a, b, out, opencv=call(function, a.array, b.array, out.array))
    return out


absdiff = partial(combine, "AbsDiff", cv2.absdiff)
minimum = partial(combine, "Min", cv2.min)
maximum = partial(combine, "Max", cv2.max)


def summed(
    kernel: str,
    a: Image,
    b: Image,
    format: str | None = None,
    *,
    wrap: bool = False,
    out: Image | None = None,
) -> Image:
    out = out or output_for(a, b, format)
    saturating, wrapping = (cv2.add, np.add) if kernel == "Add" else (cv2.subtract, np.subtract)
    opencv = mixed_depths(saturating, a, b, out, None)
    if wrap:
        # OpenCV cannot wrap, and saturates at the same cost.
        step(
            out,
            kernel,
            a,
            b,
            VX.CONVERT_POLICY_WRAP,
            out,
            opencv=opencv,
            exact=partial(wrapping, a.array, b.array),
        )
    else:
        step(out, kernel, a, b, SATURATE, out, opencv=opencv)
    return out


add = partial(summed, "Add")
subtract = partial(summed, "Subtract")


def multiply(a: Image, b: Image, scale: float, format: str | None = None) -> Image:
    out = output_for(a, b, format)
    rounding = VX.ROUND_POLICY_TO_NEAREST_EVEN if scale == 1 / 255 else VX.ROUND_POLICY_TO_ZERO
    factor = Scalar(a.scene, np.float32, scale, bare=True)
    opencv = mixed_depths(cv2.multiply, a, b, out, scale)
    step(out, "Multiply", a, b, factor, SATURATE, rounding, out, opencv=opencv)
    return out


def weighted_average(a: Image, b: Image, alpha: float) -> Image:
    out = output_for(a, b)
    opencv = call(cv2.addWeighted, a.array, alpha, b.array, 1 - alpha, 0, out.array)
    step(out, "WeightedAverage", a, Scalar(a.scene, np.float32, alpha), b, out, opencv=opencv)
    return out


def logic(kernel: str, *inputs: Image) -> Image:
    out, function = output_for(inputs[0], inputs[-1]), getattr(cv2, f"bitwise_{kernel.lower()}")
    arrays = [image.array for image in (*inputs, out)]
    if out.format == "U1":
        packed = call(function, *(np.packbits(array, axis=1) for array in arrays))
        step(out, kernel, *inputs, out, opencv=packed, exact=partial(function, *arrays[:-1]))
    else:
        step(out, kernel, *inputs, out, opencv=call(function, *arrays))
    return out


def polar(
    function: Callable[..., object], x: Image, y: Image, out: Image, *then: Callable[[Array], Call]
) -> Call:
    """OpenCV has magnitudes and angles only of floats."""
    fx, fy, result = (out.scene.allocate(x.array.shape, np.float32) for _ in range(3))
    return chain(
        cast(x.array, fx), cast(y.array, fy), call(function, fx, fy, result), *(end(result) for end in then)
    )


def magnitude(x: Image, y: Image) -> Image:
    out = output_for(x, y)
    opencv = polar(cv2.magnitude, x, y, out, partial(cast, target=out.array))
    step(out, "Magnitude", x, y, out, opencv=opencv, exact=lambda: np.rint(np.hypot(x.array, y.array)))
    return out


def phase(x: Image, y: Image) -> Image:
    out, scale = output_for(x, y, "U8"), 128 / np.pi
    opencv = polar(cv2.phase, x, y, out, lambda angles: call(cv2.convertScaleAbs, angles, out.array, scale))
    step(
        out,
        "Phase",
        x,
        y,
        out,
        opencv=opencv,
        exact=lambda: np.rint(np.arctan2(y.array, x.array) * scale) % 256,
    )
    # Angles wrap, as the difference of bytes does.
    out.judge = lambda: float(np.mean(out.actual - out.array + 1 > 2))
    return out


def convert_depth(image: Image, format: str, shift: int = 0) -> Image:
    out, source = image.like(format), image.array
    exact: Callable[[], Array]
    if format == "U1":
        opencv, exact = call(cv2.compare, source, 0, cv2.CMP_NE, out.array), lambda: (source != 0) * 255
    elif image.format == "U1":
        opencv, exact = cast(source.view(np.int8), out.array), lambda: source.view(np.int8)
    elif format == "U8":
        # This differs from saturation only below zero, and costs the same.
        opencv = call(cv2.convertScaleAbs, source, out.array, 0.5**shift)
        exact = lambda: np.clip(source >> shift, 0, 255)  # noqa: E731
    else:
        shifted = chain(cast(source, out.array), call(np.left_shift, out.array, shift, out.array))
        opencv, exact = (
            shifted if shift else cast(source, out.array),
            lambda: source.astype(np.int16) << shift,
        )
    step(
        out,
        "ConvertDepth",
        image,
        out,
        SATURATE,
        Scalar(image.scene, np.int32, shift, bare=True),
        opencv=opencv,
        exact=exact,
    )
    return out


def threshold(image: Image, *limits: int, format: str = "U8") -> Image:
    out = image.like(format)
    if len(limits) == 2:
        opencv = call(cv2.inRange, image.array, *limits, out.array)
    else:
        opencv = call(cv2.compare, image.array, *limits, cv2.CMP_GT, out.array)
        if image.format == "U8":
            opencv = fastest(
                opencv, call(cv2.threshold, image.array, *limits, 255, cv2.THRESH_BINARY, out.array)
            )
    step(out, "Threshold", image, Threshold(image.scene, image.format, format, *limits), out, opencv=opencv)
    return out


def gamma_table(scene: Scene, dtype: np.dtype[np.integer]) -> tuple[Lut, Array]:
    """The table for OpenVX, which starts at the lowest value, and for OpenCV, which starts at zero."""
    limits = np.iinfo(dtype)
    values = np.arange(limits.min, limits.max + 1)
    table = (np.sign(values) * np.sqrt(np.abs(values) * limits.max)).astype(dtype)
    return Lut(scene, table), np.roll(table, limits.min)


def table_lookup(image: Image) -> Image:
    out, (lut, table) = image.like(), gamma_table(image.scene, image.array.dtype)
    step(out, "TableLookup", image, lut, out, opencv=call(cv2.LUT, image.array, table, out.array))
    return out


def copy(image: Image) -> Image:
    out = image.like()
    step(out, "Copy", image, out, opencv=call(cv2.copyTo, image.array, None, out.array))
    return out


def unary(
    name: str,
    operation: Callable[[Image], Image],
    format: str = "U8",
    tolerance: float = 0,
    outliers: float = 0,
    *,
    streaming: bool = False,
) -> Case:
    """A case that applies the operation to one frame."""
    return Case(name, lambda s: operation(grey(s, format)), tolerance, outliers, streaming)


def binary(
    name: str,
    operation: Binary,
    first: str,
    second: str | None = None,
    tolerance: float = 0,
    *,
    streaming: bool = False,
) -> Case:
    return Case(
        name, lambda s: operation(grey(s, first), grey(s, second or first, 1)), tolerance, streaming=streaming
    )


CASES = [
    *(
        case
        for kernel, operation in (("Add", add), ("Subtract", subtract))
        for case in (
            binary(f"{kernel} U8", operation, "U8", streaming=True),
            binary(f"{kernel} U8 wrapping", partial(operation, wrap=True), "U8", streaming=True),
            binary(f"{kernel} U8 to S16", partial(operation, format="S16"), "U8", streaming=True),
            binary(f"{kernel} S16 and U8", operation, "S16", "U8", streaming=True),
            binary(f"{kernel} S16", operation, "S16", streaming=True),
        )
    ),
    binary("Multiply U8 by 1/255", partial(multiply, scale=1 / 255), "U8", tolerance=1),
    binary("Multiply U8 to S16", partial(multiply, scale=1.0, format="S16"), "U8"),
    binary("Multiply S16 and U8 by 1/16", partial(multiply, scale=1 / 16), "S16", "U8", tolerance=1),
    binary("Multiply S16 by 1/256", partial(multiply, scale=1 / 256), "S16", tolerance=1),
    *(binary(f"AbsDiff {format}", absdiff, format) for format in DEPTHS),
    *(binary(f"Min {format}", minimum, format) for format in DEPTHS),
    *(binary(f"Max {format}", maximum, format) for format in DEPTHS),
    *(
        binary(f"{kernel} {format}", partial(logic, kernel), format, streaming=format == "U8")
        for kernel in ("And", "Or", "Xor")
        for format in ("U8", "U1")
    ),
    unary("Not U8", partial(logic, "Not"), streaming=True),
    unary("Not U1", partial(logic, "Not"), "U1"),
    binary("WeightedAverage", partial(weighted_average, alpha=0.3), "U8", tolerance=1),
    binary("Magnitude", magnitude, "S16", tolerance=1),
    binary("Phase", phase, "S16", tolerance=1),
    unary("ConvertDepth U8 to S16", partial(convert_depth, format="S16"), streaming=True),
    unary("ConvertDepth S16 to U8", partial(convert_depth, format="U8", shift=3), "S16", streaming=True),
    *(
        unary(f"ConvertDepth {format} to U1", partial(convert_depth, format="U1"), format)
        for format in DEPTHS
    ),
    *(
        unary(f"ConvertDepth U1 to {format}", partial(convert_depth, format=format), "U1")
        for format in DEPTHS
    ),
    *(
        unary(f"Threshold {format}", lambda image: threshold(image, 100), format, streaming=True)
        for format in DEPTHS
    ),
    *(
        unary(f"Threshold {format} range", lambda image: threshold(image, 60, 180), format, streaming=True)
        for format in DEPTHS
    ),
    *(
        unary(f"Threshold {format} to U1", lambda image: threshold(image, 100, format="U1"), format)
        for format in DEPTHS
    ),
    *(unary(f"TableLookup {format}", table_lookup, format) for format in DEPTHS),
    unary("Copy", copy, streaming=True),
]
