"""Kernels on tensors, of a frame's size unless the name says otherwise. S16 stands for Q7.8."""

from collections.abc import Callable
from functools import partial

import cv2
import numpy as np

from ..images import grey_frame
from ..objects import Scalar, Tensor
from ..scene import Case, Scene, call, chain, step
from ..vx import VX
from .arithmetic import DEPTHS, SATURATE, cast, gamma_table


def tensor(scene: Scene, format: str, frame: int = 0) -> Tensor:
    return Tensor(scene, grey_frame(scene, format, frame), given=True)


def operands(scene: Scene, format: str) -> tuple[Tensor, Tensor, Tensor]:
    a = tensor(scene, format)
    return a, tensor(scene, format, 1), Tensor(scene, a.array)


def summed(kernel: str, function: Callable[..., object], scene: Scene, format: str) -> Tensor:
    a, b, out = operands(scene, format)
    step(out, kernel, a, b, SATURATE, out, opencv=call(function, a.array, b.array, out.array))
    return out


def multiply(scene: Scene, format: str) -> Tensor:
    a, b, out = operands(scene, format)
    # In Q7.8 the fixed point does the dividing.
    scale = Scalar(scene, np.float32, 1 / 256 if format == "U8" else 1)
    opencv = call(cv2.multiply, a.array, b.array, out.array, 1 / 256)
    step(out, "TensorMultiply", a, b, scale, SATURATE, VX.ROUND_POLICY_TO_ZERO, out, opencv=opencv)
    return out


def table_lookup(scene: Scene, format: str) -> Tensor:
    source, _, out = operands(scene, format)
    lut, table = gamma_table(scene, source.array.dtype)
    step(out, "TensorTableLookup", source, lut, out, opencv=call(cv2.LUT, source.array, table, out.array))
    return out


def transpose(scene: Scene, format: str) -> Tensor:
    source = tensor(scene, format)
    out = Tensor(scene, source.array.T)
    step(out, "TensorTranspose", source, out, 0, 1, opencv=call(cv2.transpose, source.array, out.array))
    return out


def convert_depth(scene: Scene) -> Tensor:
    source, out = tensor(scene, "S16"), Tensor(scene, grey_frame(scene))
    norm, offset = 0.125, -10.0
    opencv = call(cv2.convertScaleAbs, source.array, out.array, 1 / 256 / norm, -offset / norm)
    scalars = (Scalar(scene, np.float32, value) for value in (norm, offset))
    step(out, "TensorConvertDepth", source, SATURATE, *scalars, out, opencv=opencv)
    return out


def matrix_multiply(scene: Scene) -> Tensor:
    # Multiples of 1/16 have exact products, however those are rounded.
    factors = np.random.default_rng(3).integers(-8, 9, (2, 256, 256), np.int16) * 16
    a, b = (Tensor(scene, factor, given=True) for factor in factors)
    out, (fa, fb, product) = Tensor(scene, a.array), scene.allocate((3, 256, 256), np.float32)
    opencv = chain(
        cast(a.array, fa),
        cast(b.array, fb),
        call(cv2.gemm, fa, fb, 1 / 256, None, 0, product),
        cast(product, out.array),
    )
    transposed = np.zeros(3, np.int32)
    step(
        out,
        "TensorMatrixMultiply",
        a,
        b,
        None,
        transposed,
        out,
        opencv=opencv,
        exact=lambda: a.array.astype(np.int32) @ b.array // 256,
    )
    return out


def bilateral(scene: Scene, format: str) -> Tensor:
    diameter, sigma_space, sigma_values = 5, 3.0, 15.0
    source = Tensor(scene, grey_frame(scene).astype(np.uint8 if format == "U8" else np.int16), given=True)
    out = Tensor(scene, source.array)
    smooth = partial(
        call,
        cv2.bilateralFilter,
        d=diameter,
        sigmaColor=sigma_values,
        sigmaSpace=sigma_space,
        borderType=cv2.BORDER_REPLICATE,
    )
    if format == "U8":
        opencv = smooth(source.array, dst=out.array)
    else:
        before, after = scene.allocate((2, *out.array.shape), np.float32)
        opencv = chain(cast(source.array, before), smooth(before, dst=after), cast(after, out.array))
    step(
        out,
        "BilateralFilter",
        source,
        diameter,
        sigma_space,
        sigma_values,
        out,
        opencv=opencv,
        border=VX.BORDER_REPLICATE,
    )
    return out


OPERATIONS: list[tuple[str, Callable[..., Tensor], int]] = [
    ("TensorAdd", partial(summed, "TensorAdd", cv2.add), 0),
    ("TensorSubtract", partial(summed, "TensorSubtract", cv2.subtract), 0),
    ("TensorMultiply", multiply, 1),
    ("TensorTableLookup", table_lookup, 0),
    ("TensorTranspose", transpose, 0),
    ("BilateralFilter 5x5", bilateral, 2),
]

CASES = [
    *(
        Case(f"{name} {format}", partial(operation, format=format), tolerance)
        for name, operation, tolerance in OPERATIONS
        for format in DEPTHS
    ),
    Case("TensorConvertDepth S16 to U8", convert_depth, 1),
    Case("TensorMatrixMultiply 256x256 S16", matrix_multiply, 1),
]
