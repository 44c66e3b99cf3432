"""Colour conversion and channels. The twists give NPP the coefficients of BT.709, as OpenVX wants."""

from dataclasses import replace

import numpy as np

from ..cases.colour import CHROMA_ZERO, RGB_TO_YUV
from ..vx import VX
from .arithmetic import copy
from .library import Plane, Route, Routes, Translation, like, npp, planar, plane, pointers

TO_YUV = np.c_[RGB_TO_YUV, CHROMA_ZERO].astype(np.float32, order="C")
# On the way back, NPP adds the last column before it multiplies.
TO_RGB = np.c_[np.linalg.inv(RGB_TO_YUV), -CHROMA_ZERO].astype(np.float32, order="C")
PACKED_422 = {"YUYV": "YCbCr422", "UYVY": "CbYCr422"}
NEAREST = 1


def image(format: str, other: Plane) -> Plane:
    """An intermediate image, in RGB, YUYV or IYUV."""
    result = replace(like(other, channels={"RGB": 3, "YUYV": 2}.get(format, 1)), format=format)
    if format == "IYUV":
        result.chroma = [plane(other.width // 2, other.height // 2) for _ in range(2)]
    return result


def conversion(source: Plane, out: Plane) -> Route:
    sources, outs, size = (source, *source.chroma), (out, *out.chroma), out.size

    def through(format: str) -> Route:
        middle = image(format, out)
        return conversion(source, middle) + conversion(middle, out)

    match source.format, out.format:
        case "RGB", "RGBX":
            return npp("SwapChannels_8u_C3C4R", source, out, size, np.arange(4, dtype=np.int32), 255)
        case "RGBX", "RGB":
            return npp("SwapChannels_8u_C4C3R", source, out, size, np.arange(3, dtype=np.int32))
        case "RGB", "NV12":
            return npp("RGBToNV12_8u_ColorTwist32f_C3P2R", source, *planar(*outs), size, TO_YUV)
        case "RGB", "IYUV":
            return npp("RGBToYUV420_8u_ColorTwist32f_C3P3R", source, *planar(*outs), size, TO_YUV)
        case "RGB", "YUV4":
            packed = image("RGB", out)
            twist = npp("ColorTwist32f_8u_C3R", source, packed, size, TO_YUV)
            return twist + npp("Copy_8u_C3P3R", packed, pointers(*outs), out.step, size)
        case "NV12", "RGB":
            return npp("NV12ToRGB_8u_ColorTwist32f_P2C3R", *planar(*sources), out, size, TO_RGB)
        case "NV21", "RGB":
            swapped = np.ascontiguousarray(TO_RGB[:, [0, 2, 1, 3]])
            return npp("NV12ToRGB_8u_ColorTwist32f_P2C3R", *planar(*sources), out, size, swapped)
        case "IYUV", "RGB":
            return npp("YUV420ToRGB_8u_ColorTwist32f_P3C3R", *planar(*sources), out, size, TO_RGB)
        case "IYUV", "RGBX":
            return npp("YUV420ToRGB_8u_ColorTwist32f_P3AC4R", *planar(*sources), out, size, TO_RGB, 255)
        case "YUYV", "RGB":
            return npp("YUV422ToRGB_8u_ColorTwist32f_C2C3R", source, out, size, TO_RGB)
        case "UYVY", "YUYV":
            return npp("CbYCr422ToYCbCr422_8u_C2R", source, out, size)
        case "YUYV", "UYVY":
            return npp("YCbCr422ToCbYCr422_8u_C2R", source, out, size)
        case "NV12" | "NV21", "IYUV":
            chroma = out.chroma[:: 1 if source.format == "NV12" else -1]
            return npp("YCbCr420_8u_P2P3R", *sources, *planar(out, *chroma), size)
        case "IYUV", "NV12":
            return npp("YCbCr420_8u_P3P2R", *planar(*sources), *outs, size)
        case "YUYV" | "UYVY", "IYUV":
            return npp(f"{PACKED_422[source.format]}ToYCbCr420_8u_C2P3R", source, *planar(*outs), size)
        case "YUYV" | "UYVY", "NV12":
            return npp(f"{PACKED_422[source.format]}ToYCbCr420_8u_C2P2R", source, *outs, size)
        case "IYUV", "YUV4":
            calls = [] if source.pointer == out.pointer else copy(source, out)
            for small, large in zip(source.chroma, out.chroma, strict=True):
                calls += resize(small, large, NEAREST)
            return calls
        case "NV12" | "NV21", "YUV4":
            middle = replace(out, format="IYUV", chroma=image("IYUV", out).chroma)
            return conversion(source, middle) + conversion(middle, out)
        case "UYVY", "RGB":
            return through("YUYV")
        case _:
            return through("RGB")


def resize(source: Plane, out: Plane, method: int) -> Route:
    areas = source, source.size, source.rectangle, out, out.size, out.rectangle
    return npp(f"Resize_{out.type}_C1R", *areas, method)


def convert(source: Plane, out: Plane) -> Routes:
    yield conversion(source, out)


def extract(source: Plane, channel: int, out: Plane) -> Routes:
    names = "RGB" if source.format.startswith("RGB") else "YUV"
    index = [getattr(VX, f"CHANNEL_{name}") for name in names].index(channel)
    if names == "RGB":
        yield npp(f"Copy_8u_C{source.channels}C1R", source.moved(index), out, out.size)
    elif source.format in PACKED_422:
        if index:
            yield npp("Copy_8u_C4C1R", source.moved(source.format.index(names[index])), out, out.size)
        outs = [out if each == index else plane(source.width >> (each > 0), out.height) for each in range(3)]
        name = "YCbCr422" if source.format == "YUYV" else "CbYCr422ToYCbCr422"
        yield npp(f"{name}_8u_C2P3R", source, *planar(*outs), source.size)
    elif index and len(source.chroma) == 1:
        middle = image("IYUV", source)
        middle.chroma[index - 1] = out
        yield conversion(source, middle)
    elif out.virtual:
        original = (source, *source.chroma)[index]
        out.pointer, out.step = original.pointer, original.step
        yield []
    else:
        yield copy((source, *source.chroma)[index], out)


def combine(first: Plane, second: Plane, third: Plane, fourth: Plane | None, out: Plane) -> Routes:
    channels, size = [first, second, third, *filter(None, [fourth])], out.size
    if out.format.startswith("RGB"):
        yield npp(f"Copy_8u_P{out.channels}C{out.channels}R", pointers(*channels), first.step, out, size)
    elif out.format in PACKED_422:
        packed = out if out.format == "YUYV" else image("YUYV", out)
        packing = npp("YCbCr422_8u_P3C2R", *planar(*channels), packed, size)
        yield packing + ([] if packed is out else conversion(packed, out))
    elif out.format == "NV12":
        yield conversion(replace(first, format="IYUV", chroma=[second, third]), out)
    elif out.virtual:
        out.pointer, out.step, out.chroma = first.pointer, first.step, [second, third]
        yield []
    else:
        yield copy(first, out) + copy(second, out.chroma[0]) + copy(third, out.chroma[1])


KERNELS: dict[str, Translation] = {
    "ColorConvert": convert,
    "ChannelExtract": extract,
    "ChannelCombine": combine,
}
