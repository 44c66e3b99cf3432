"""Whole pipelines. Everything between the inputs and the results is virtual."""

import cv2
import numpy as np

from ..images import Image, Pyramid, grey, image_of
from ..scene import Case, Data, Scene, call, chain, fastest
from .arithmetic import (
    absdiff,
    add,
    cast,
    convert_depth,
    magnitude,
    multiply,
    subtract,
    table_lookup,
    threshold,
    weighted_average,
)
from .colour import colour, combine, convert, extract, luma
from .features import canny, fast, harris, track
from .filters import box, dilate, erode, gaussian, gaussian5, median, sobel
from .geometry import scale, undistort, warp
from .pyramids import laplacian_pyramid, reconstruct
from .statistics import equalize, histogram, mean_and_deviation


def filter_chain(scene: Scene) -> Image:
    return erode(median(box(gaussian(grey(scene)))))


def edges(scene: Scene) -> Image:
    """The graph of examples/edges.c."""
    smooth = gaussian(luma(colour(scene)))
    dx, dy = sobel(smooth)
    gradients = scene.steps[-1].opencv
    out = threshold(convert_depth(magnitude(dx, dy), "U8", 1), 40)

    # OpenCV is quickest if it compares the magnitudes as floats, and never narrows them.
    assert gradients
    fx, fy, strength = scene.allocate((3, *out.array.shape), np.float32)
    widened = chain(gradients, cast(dx.array, fx), cast(dy.array, fy))
    direct = chain(
        call(cv2.Sobel, smooth.array, cv2.CV_32F, 1, 0, fx),
        call(cv2.Sobel, smooth.array, cv2.CV_32F, 0, 1, fy),
    )
    compare = call(cv2.compare, strength, 81.5, cv2.CMP_GE, out.array)
    scene.shortcut(4, chain(fastest(widened, direct), call(cv2.magnitude, fx, fy, strength), compare))
    return out


def colour_to_canny(scene: Scene) -> Image:
    return canny(gaussian(luma(colour(scene))))


def motion_mask(scene: Scene) -> Image:
    change = absdiff(gaussian(grey(scene)), gaussian(grey(scene, frame=1)))
    return dilate(erode(threshold(change, 20)))


def background_model(scene: Scene) -> list[Data]:
    frame, background = grey(scene), grey(scene, frame=1)
    return [median(threshold(absdiff(frame, background), 25)), weighted_average(frame, background, 0.05)]


def unsharp_mask(scene: Scene) -> Image:
    image = grey(scene)
    blurred = gaussian5(image)
    out = convert_depth(add(subtract(image, blurred, "S16"), image), "U8")
    scene.shortcut(3, call(cv2.addWeighted, image.array, 2, blurred.array, -1, 0, out.array))
    return out


def morphological_gradient(scene: Scene) -> Image:
    clean = median(grey(scene))
    return threshold(subtract(dilate(clean), erode(clean)), 30)


def corner_tracking(scene: Scene) -> list[Data]:
    before = grey(scene)
    corners = harris(before)
    return [corners, track(before, grey(scene, frame=1), corners)]


def camera_corners(scene: Scene) -> Data:
    camera = colour(scene, "YUYV")
    return fast(median(extract(camera, "Y")))


def undistort_and_scale(scene: Scene) -> Image:
    return scale(undistort(grey(scene)), 2 / 3, "bilinear")


def stabilise(scene: Scene) -> Image:
    return weighted_average(warp(grey(scene), "bilinear"), grey(scene, frame=1), 0.5)


def colour_grade(scene: Scene) -> Image:
    rgb = colour(scene)
    out = combine("RGB", *(table_lookup(extract(rgb, channel)) for channel in "RGB"))
    table = scene.steps[1].arguments[1]
    assert isinstance(table, Data)
    scene.shortcut(7, call(cv2.LUT, rgb.array, table.array, out.array))
    return out


def enhance_video(scene: Scene) -> Image:
    video = colour(scene, "IYUV")
    return convert(
        combine("IYUV", equalize(extract(video, "Y")), extract(video, "U"), extract(video, "V")), "RGB"
    )


def exposure_meter(scene: Scene) -> list[Data]:
    brightness = extract(colour(scene, "UYVY"), "Y")
    return [histogram(brightness), *mean_and_deviation(brightness)]


def laplacian_blend(scene: Scene) -> Image:
    """Fades from one frame to another across the picture, band by band."""

    def mixed(a: Image, b: Image, out: Image | None = None) -> Image:
        width, height = a.size
        ramp = np.tile(np.linspace(-255, 510, width).clip(0, 255).astype(np.uint8), (height, 1))
        first, second = (
            multiply(image, image_of(scene, "U8", weights), 1 / 255)
            for image, weights in ((a, ramp), (b, ~ramp))
        )
        return add(first, second, out=out)

    (left, left_rest), (right, right_rest) = (laplacian_pyramid(grey(scene, frame=n)) for n in (0, 2))
    blend = Pyramid(left.levels[0], "S16", len(left.levels))
    for levels in zip(left.levels, right.levels, blend.levels, strict=True):
        mixed(*levels)
    return reconstruct(blend, mixed(left_rest, right_rest))


# Differences of rounding add up along a graph, and one before a threshold can flip a pixel.
CASES = [
    Case("Gaussian, box, median, erode", filter_chain, 2),
    Case("edges (the demo)", edges, 0, 0.01),
    Case("colour to Canny", colour_to_canny, 0, 0.1),
    Case("motion mask", motion_mask, 0, 0.01),
    Case("background model", background_model, 1),
    Case("unsharp mask", unsharp_mask, 1),
    Case("morphological gradient", morphological_gradient),
    Case("Harris and optical flow", corner_tracking, 1, 0.15),
    Case("camera to FAST corners", camera_corners, 0, 0.1),
    Case("undistort and scale", undistort_and_scale, 3, 0.02),
    Case("stabilise and blend", stabilise, 2, 0.02),
    Case("colour grade", colour_grade),
    Case("equalise video to RGB", enhance_video, 2, 0.001),
    Case("exposure meter", exposure_meter, 0.01),
    Case("Laplacian blend", laplacian_blend, 12, 0.02),
]
