"""Kernels that compute each pixel from the same pixel of their inputs."""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from ..objects import Lut, Scalar, Threshold
from ..vx import VX
from .library import (
    AT_LEAST,
    GREATER,
    ROUND_TO_NEAREST,
    Plane,
    Route,
    Routes,
    Translation,
    like,
    npp,
    on_device,
)

ALPHA_PLUS = 5


def convert(source: Plane, out: Plane) -> Route:
    rounding = [ROUND_TO_NEAREST] if source.type == "32f" else []
    return npp(f"Convert_{source.type}{out.type}_C1R", source, out, out.size, *rounding)


def copy(source: Plane, out: Plane) -> Route:
    return npp(f"Copy_{out.type}_C1R", source, out, out.size)


def scaled(name: str, a: Plane, b: Plane, out: Plane, shift: int = 0) -> Route:
    """NPP's arithmetic has one type throughout, so narrower inputs are widened first."""
    wide_a, wide_b = (each if each.type == out.type else like(out) for each in (a, b))
    widening = [convert(each, wide) for each, wide in ((a, wide_a), (b, wide_b)) if wide is not each]
    calls = [call for route in widening for call in route]
    return calls + npp(f"{name}_{out.type}_C1RSfs", wide_a, wide_b, out, out.size, shift)


def summed(name: str, a: Plane, b: Plane, policy: int, out: Plane) -> Routes:
    if policy == VX.CONVERT_POLICY_SATURATE:
        yield scaled(name, b, a, out)  # NPP subtracts its first image from its second.


def multiply(a: Plane, b: Plane, scale: Scalar, _policy: int, _rounding: int, out: Plane) -> Routes:
    shift = -math.log2(scale.array.item())
    if shift.is_integer():
        yield scaled("Mul", a, b, out, int(shift))
    elif out.type == "8u":
        yield npp("MulScale_8u_C1R", a, b, out, out.size)
    else:
        yield scaled("Mul", a, b, out, 8)  # A 256th stands in for a 255th.


def tensor_multiply(a: Plane, b: Plane, scale: Scalar, _policy: int, _rounding: int, out: Plane) -> Routes:
    fraction_bits = 8 if out.type == "16s" else 0
    yield scaled("Mul", a, b, out, fraction_bits - round(math.log2(scale.array.item())))


def absdiff(a: Plane, b: Plane, out: Plane) -> Routes:
    if out.type == "8u":
        yield npp("AbsDiff_8u_C1R", a, b, out, out.size)
    else:
        yield scaled("Sub", a, b, out) + npp("Abs_16s_C1IR", out, out.size)


def extreme(name: str, a: Plane, b: Plane, out: Plane) -> Routes:
    """NPP has these only in place."""
    yield copy(a, out) + npp(f"{name}Every_{out.type}_C1IR", b, out, out.size)


def logic(name: str, *images: Plane) -> Routes:
    yield npp(f"{name}_8u_C1R", *images, images[0].size)


def weighted_average(a: Plane, alpha: Scalar, b: Plane, out: Plane) -> Routes:
    weight = round(alpha.array.item() * 255)
    yield npp("AlphaCompC_8u_C1R", a, weight, b, 255 - weight, out, out.size, ALPHA_PLUS)


def magnitude(x: Plane, y: Plane, out: Plane) -> Routes:
    fx, fy = like(x, np.float32), like(y, np.float32)
    yield (
        convert(x, fx)
        + convert(y, fy)
        + npp("Sqr_32f_C1IR", fx, out.size)
        + npp("AddSquare_32f_C1IR", fy, fx, out.size)
        + npp("Sqrt_32f_C1IR", fx, out.size)
        + convert(fx, out)
    )


def convert_depth(source: Plane, out: Plane, _policy: int, shift: Scalar) -> Routes:
    if not shift.array.item():
        yield convert(source, out)
    elif out.type == "8u":
        shifted = like(source)
        yield npp("RShiftC_16s_C1R", source, shift.array.item(), shifted, out.size) + convert(shifted, out)


def compare(source: Plane, relation: int, limit: int, out: Plane) -> Route:
    return npp(f"CompareC_{source.type}_C1R", source, limit, out, out.size, relation)


def look_up(source: Plane, table: int, out: Plane) -> Route:
    bits = out.dtype.itemsize * 8
    return npp(f"LUTPalette_{bits}u_C1R", source, out, out.size, table, bits)


def threshold(source: Plane, limits: Threshold, out: Plane) -> Routes:
    low, *rest = map(int, limits.array[:, 0])
    if not rest:
        yield compare(source, GREATER, low, out)
        return
    above = like(out)
    both = compare(source, AT_LEAST, low, out) + compare(source, GREATER, rest[0], above)
    yield both + npp("Xor_8u_C1IR", above, out, out.size)
    if source.type == "8u":
        table = np.zeros(256, np.uint8)
        table[low : rest[0] + 1] = 255
        yield look_up(source, on_device(table), out)


def table_lookup(source: Plane, lut: Lut, out: Plane) -> Routes:
    # NPP indexes by the bits of a pixel, where OpenVX starts at the lowest value.
    yield look_up(source, on_device(np.roll(lut.array, np.iinfo(lut.array.dtype).min)), out)


def copy_image(source: Plane, out: Plane) -> Routes:
    yield copy(source, out)
    # Wider elements need fewer threads.
    if source.width % 4 == 0 and out.type == "8u":
        yield copy(
            *(replace(each, width=each.width // 4, dtype=np.dtype(np.int32)) for each in (source, out))
        )


def transpose(source: Plane, out: Plane, *_dimensions: int) -> Routes:
    yield npp(f"Transpose_{out.type}_C1R", source, out, source.size)


def tensor_convert_depth(source: Plane, _policy: int, norm: Scalar, offset: Scalar, out: Plane) -> Routes:
    wide, divisor = like(source, np.float32), norm.array.item()
    twist = np.eye(3, 4, dtype=np.float32)
    twist[0] = 1 / 256 / divisor, 0, 0, -offset.array.item() / divisor
    yield convert(source, wide) + npp("ColorTwist_32f_C1IR", wide, out.size, twist) + convert(wide, out)
    narrow = like(source)
    yield npp("ColorTwist32f_16s_C1R", source, narrow, out.size, twist) + convert(narrow, out)


KERNELS: dict[str, Translation] = {
    **{f"{prefix}Add": partial(summed, "Add") for prefix in ("", "Tensor")},
    **{f"{prefix}Subtract": partial(summed, "Sub") for prefix in ("", "Tensor")},
    **{f"{prefix}TableLookup": table_lookup for prefix in ("", "Tensor")},
    **{name: partial(extreme, name) for name in ("Min", "Max")},
    **{name: partial(logic, name) for name in ("And", "Or", "Xor", "Not")},
    "Multiply": multiply,
    "TensorMultiply": tensor_multiply,
    "AbsDiff": absdiff,
    "WeightedAverage": weighted_average,
    "Magnitude": magnitude,
    "ConvertDepth": convert_depth,
    "Threshold": threshold,
    "Copy": copy_image,
    "TensorTranspose": transpose,
    "TensorConvertDepth": tensor_convert_depth,
}
