"""Colour conversion and channels. OpenCV uses the coefficients of BT.601, so the references are our own."""

from functools import partial

import cv2
import numpy as np

from ..images import Image, image_of, rgb_frame
from ..native import Array
from ..scene import Call, Case, Scene, call, chain, fastest, step
from ..vx import VX

KR, KB = 0.2126, 0.0722  # BT.709
_LUMA = np.array([KR, 1 - KR - KB, KB])
RGB_TO_YUV = np.array([_LUMA, ([0, 0, 1] - _LUMA) / (2 - 2 * KB), ([1, 0, 0] - _LUMA) / (2 - 2 * KR)])
CHROMA_ZERO = np.array([0, 128, 128])

# OpenCV's names for the formats that it converts to and from RGB.
OPENCV_NAMES = {"RGB": "RGB", "RGBX": "RGBA"} | {
    name: f"YUV_{name}" for name in ("NV12", "NV21", "IYUV", "UYVY", "YUYV")
}


def is_rgb(image: Image) -> bool:
    return image.format.startswith("RGB")


def locate(image: Image, channel: int) -> tuple[Array, int]:
    """The interleaved array that holds a channel, and its place among that array's channels."""
    planes = [np.atleast_3d(plane) for plane in image.planes()]
    if is_rgb(image):
        return planes[0], channel
    if image.format in ("UYVY", "YUYV"):
        luma_place = image.format.index("Y")
        pairs = planes[0].reshape(image.size[1], -1, 4)
        return (pairs, image.format.index("YUV"[channel])) if channel else (planes[0], luma_place)
    if len(planes) == 2 and channel:
        return planes[1], channel - 1 if image.format == "NV12" else 2 - channel
    return planes[channel], 0


def view(image: Image, channel: int) -> Array:
    array, place = locate(image, channel)
    return array[..., place]


def resampled(plane: Array, shape: tuple[int, ...]) -> Array:
    """Repeats or averages chroma samples."""
    rows, columns = shape[:2]
    if rows >= len(plane):
        plane = plane.repeat(rows // len(plane), 0).repeat(max(1, columns // plane.shape[1]), 1)
    blocks = plane.reshape(rows, len(plane) // rows, columns, -1)
    parts = [
        blocks[:, y, :, x].astype(np.uint16) for y in range(blocks.shape[1]) for x in range(blocks.shape[3])
    ]
    return np.asarray(sum(parts) // len(parts), np.uint8)


def converted(source: Image, format: str) -> Array:
    out = source.like(format)
    pixels: Array = np.dstack([resampled(view(source, channel), source.size[::-1]) for channel in range(3)])
    if is_rgb(source) != is_rgb(out):
        to_yuv = np.vstack([np.c_[RGB_TO_YUV, CHROMA_ZERO], [0, 0, 0, 1]])
        matrix = to_yuv if is_rgb(source) else np.linalg.inv(to_yuv)
        pixels = np.rint(cv2.transform(pixels.astype(np.float32), matrix[:3])).clip(0, 255).astype(np.uint8)
    out.array[...] = 255
    for channel in range(3):
        view(out, channel)[...] = resampled(pixels[..., channel], view(out, channel).shape)
    return out.array


def colour(scene: Scene, format: str = "RGB", frame: int = 0) -> Image:
    """A frame of the scene's video as a colour input, cropped to even sides for subsampling."""
    width, height = scene.settings.width & ~1, scene.settings.height & ~1
    rgb = image_of(scene, "RGB", rgb_frame(scene, frame)[:height, :width])
    return rgb if format == "RGB" else Image(scene, format, rgb.size, converted(rgb, format))


def opencv_extract(image: Image, channel: int, target: Array) -> Call:
    array, place = locate(image, channel)
    if array.shape[2] == 1:
        return call(cv2.copyTo, array, None, target)
    targets = [target if index == place else np.empty_like(target) for index in range(array.shape[2])]
    return fastest(call(cv2.extractChannel, array, place, target), call(cv2.split, array, targets))


def opencv_repack(source: Image, out: Image) -> Call:
    """From one YUV layout to another: each channel is extracted, resized and merged as far as needed."""
    calls = [opencv_extract(source, 0, view(out, 0))]
    planar = len(out.planes()) == 3
    targets = [view(out, channel) if planar else view(out, channel).copy() for channel in (1, 2)]
    for channel, target in enumerate(targets, 1):
        plane = view(source, channel)
        if plane.shape == target.shape:
            calls.append(opencv_extract(source, channel, target))
            continue
        if not plane.flags.contiguous:
            plane = plane.copy()
            calls.append(opencv_extract(source, channel, plane))
        method = cv2.INTER_NEAREST if len(target) > len(plane) else cv2.INTER_LINEAR
        calls.append(call(cv2.resize, plane, target.shape[::-1], target, 0, 0, method))
    if not planar:
        if source.format == "IYUV":
            calls, targets = calls[:1], source.planes()[1:]
        calls.append(call(cv2.merge, targets, out.planes()[1]))
    return chain(*calls)


def opencv_convert(source: Image, out: Image) -> Call:
    if not is_rgb(source) and not is_rgb(out):
        return opencv_repack(source, out)
    if out.format == "YUV4":
        packed = source.like("RGB").array
        return chain(
            call(cv2.cvtColor, source.array, cv2.COLOR_RGB2YUV, packed), call(cv2.split, packed, out.planes())
        )
    if out.format == "NV12":
        # The planar result already has the luma plane, so only the chroma planes are moved again.
        planar = source.like("IYUV")
        return chain(opencv_convert(source, planar), call(cv2.merge, planar.planes()[1:], out.planes()[1]))
    before, after = OPENCV_NAMES[source.format], OPENCV_NAMES[out.format]
    name = f"{before}2{after}" if is_rgb(source) else f"YUV2{after}_{source.format}"
    return call(cv2.cvtColor, source.array, getattr(cv2, f"COLOR_{name}"), out.array)


def convert(source: Image, format: str) -> Image:
    out = source.like(format)
    step(
        out,
        "ColorConvert",
        source,
        out,
        opencv=opencv_convert(source, out),
        exact=partial(converted, source, format),
    )
    return out


def extract(image: Image, name: str) -> Image:
    channel = ("RGB" if is_rgb(image) else "YUV").index(name)
    rows, columns = view(image, channel).shape
    out = image.like("U8", size=(columns, rows))
    step(
        out,
        "ChannelExtract",
        image,
        getattr(VX, f"CHANNEL_{name}"),
        out,
        opencv=opencv_extract(image, channel, out.array),
    )
    return out


def combine(format: str, *channels: Image) -> Image:
    out = channels[0].like(format)
    arrays = [channel.array for channel in channels]

    def exact() -> Array:
        for channel, array in enumerate(arrays):
            view(out, channel)[...] = array
        return out.array

    planes = out.planes()
    if is_rgb(out):
        opencv = call(cv2.merge, arrays, out.array)
    elif len(planes) == 1:
        chroma = np.dstack(arrays[1:])
        halves = [arrays[0], chroma.reshape(arrays[0].shape)][:: 1 if format == "YUYV" else -1]
        opencv = chain(call(cv2.merge, arrays[1:], chroma), call(cv2.merge, halves, out.array))
    elif len(planes) == 2:
        chromas = arrays[1:][:: 1 if format == "NV12" else -1]
        opencv = chain(call(cv2.copyTo, arrays[0], None, planes[0]), call(cv2.merge, chromas, planes[1]))
    else:
        opencv = chain(
            *(call(cv2.copyTo, array, None, plane) for array, plane in zip(arrays, planes, strict=True))
        )
    step(out, "ChannelCombine", *channels, *[None] * (4 - len(channels)), out, opencv=opencv, exact=exact)
    return out


def luma(rgb: Image) -> Image:
    out = extract(convert(rgb, "IYUV"), "Y")
    rgb.scene.shortcut(2, call(cv2.cvtColor, rgb.array, cv2.COLOR_RGB2GRAY, out.array))
    return out


def conversion(source: str, target: str) -> Case:
    return Case(f"ColorConvert {source} to {target}", lambda s: convert(colour(s, source), target), 1, 0.001)


def extraction(format: str, channel: str) -> Case:
    return Case(f"ChannelExtract {channel} of {format}", lambda s: extract(colour(s, format), channel))


def combination(format: str) -> Case:
    def build(scene: Scene) -> Image:
        whole = colour(scene, format)
        return combine(
            format, *(image_of(scene, "U8", view(whole, c)) for c in range(4 if format == "RGBX" else 3))
        )

    return Case(f"ChannelCombine {format}", build)


CONVERSIONS = {
    "RGB": "RGBX NV12 IYUV YUV4",
    "RGBX": "RGB NV12 IYUV YUV4",
    "NV12": "RGB RGBX IYUV YUV4",
    "NV21": "RGB RGBX IYUV YUV4",
    "UYVY": "RGB RGBX NV12 IYUV",
    "YUYV": "RGB RGBX NV12 IYUV",
    "IYUV": "RGB RGBX NV12 YUV4",
}
EXTRACTIONS = {"RGB": "G", "RGBX": "G", "NV12": "YU", "IYUV": "Y", "UYVY": "YU", "YUYV": "Y"}

CASES = [
    *(conversion(source, target) for source, targets in CONVERSIONS.items() for target in targets.split()),
    *(extraction(format, channel) for format, channels in EXTRACTIONS.items() for channel in channels),
    *map(combination, ("RGB", "RGBX", "NV12", "IYUV", "YUV4", "UYVY", "YUYV")),
]
