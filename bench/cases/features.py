"""Edges, corners, lines, motion and templates."""

from functools import partial

import cv2
import numpy as np

from ..images import MOTION, Image, grey, grey_frame, image_of, inside
from ..native import Array
from ..objects import Keypoints, Lines, Scalar, Threshold
from ..scene import Case, Data, Scene, call, step
from ..vx import VX
from .arithmetic import unary
from .filters import local_maxima, shifted
from .pyramids import gaussian_pyramid

FAST_THRESHOLD = 30
HALF_CIRCLE = [(0, -3), (1, -3), (2, -2), (3, -1), (3, 0), (3, 1), (2, 2), (1, 3)]
HARRIS_THRESHOLD, HARRIS_DISTANCE, HARRIS_K = 0.0001, 10, 0.04
FLOW_LEVELS, FLOW_WINDOW, FLOW_ITERATIONS, FLOW_EPSILON = 3, 9, 10, 0.01


def canny(image: Image, norm: str = "L1", side: int = 3, format: str = "U8") -> Image:
    out = image.like(format, reach=side)
    limits = (80, 160) if side == 3 else (1000, 2000)
    opencv = call(cv2.Canny, image.array, *limits, out.array, side, norm == "L2")
    # Limits above 255 need a threshold made for S16.
    hysteresis = Threshold(image.scene, "U8" if side == 3 else "S16", format, *limits)
    step(out, "CannyEdgeDetector", image, hysteresis, side, getattr(VX, f"NORM_{norm}"), out, opencv=opencv)

    def judge() -> float:
        """The share of edge pixels that only one side has."""
        actual, expected = (inside(edges, out.margin) for edges in (out.actual, out.array))
        return int(np.count_nonzero(actual != expected)) / max(1, int(np.count_nonzero([actual, expected])))

    out.judge = judge
    return out


def fast_corners(image: Array, suppress: bool) -> Array:
    ring = [shifted(image, sign * x, sign * y) for sign in (1, -1) for x, y in HALF_CIRCLE]
    score = np.zeros_like(image)
    for arcs in (
        [cv2.subtract(pixel, image) for pixel in ring],
        [cv2.subtract(image, pixel) for pixel in ring],
    ):
        # The least difference along each arc of 2, 4, 8 and then 9 pixels.
        for reach in (1, 2, 4, 1):
            arcs = [np.minimum(arc, arcs[(start + reach) % 16]) for start, arc in enumerate(arcs)]
        score = np.maximum(score, np.max(arcs, axis=0))
    score = np.pad(inside(score * (score > FAST_THRESHOLD), 3), 3)
    return np.argwhere(local_maxima(score) if suppress else score)[:, ::-1]


def fast(image: Image, *, suppress: bool = True) -> Keypoints:
    out = Keypoints(image.scene, image.array.size // (4 if suppress else 2))
    opencv = call(cv2.FastFeatureDetector.create(FAST_THRESHOLD, suppress).detect, image.array)
    strength = Scalar(image.scene, np.float32, FAST_THRESHOLD)
    step(
        out,
        "FastCorners",
        image,
        strength,
        int(suppress),
        out,
        None,
        opencv=opencv,
        exact=partial(fast_corners, image.array, suppress),
    )
    return out


def harris(image: Image, side: int = 3) -> Keypoints:
    out = Keypoints(image.scene, image.array.size // 50)
    # OpenCV takes its threshold as a share of the strongest response.
    strongest = cv2.cornerHarris(image.array, side, side, HARRIS_K).max()
    detect = call(
        cv2.goodFeaturesToTrack,
        image.array,
        0,
        HARRIS_THRESHOLD / strongest,
        HARRIS_DISTANCE,
        None,
        side,
        side,
        None,
        True,
        HARRIS_K,
    )
    settings = (
        Scalar(image.scene, np.float32, value) for value in (HARRIS_THRESHOLD, HARRIS_DISTANCE, HARRIS_K)
    )
    step(
        out,
        "HarrisCorners",
        image,
        *settings,
        side,
        side,
        out,
        None,
        opencv=lambda: out.assign(np.asarray(detect()).reshape(-1, 2)),
    )
    return out


def track(before: Image, after: Image, points: Keypoints) -> Keypoints:
    """Includes both pyramids, since OpenCV's binding cannot be given them ready-made."""
    scene, out = before.scene, Keypoints(before.scene, points.capacity)
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, FLOW_ITERATIONS, FLOW_EPSILON
    flow = partial(
        cv2.calcOpticalFlowPyrLK, winSize=(FLOW_WINDOW, FLOW_WINDOW), maxLevel=FLOW_LEVELS - 1, criteria=stop
    )

    def opencv() -> None:
        out.assign(flow(before.array, after.array, points.array, np.empty_like(points.array))[0])

    pyramids = [gaussian_pyramid(image, FLOW_LEVELS) for image in (before, after)]
    settings = (
        Scalar(scene, np.float32, FLOW_EPSILON),
        Scalar(scene, np.uint32, FLOW_ITERATIONS),
        Scalar(scene, np.int32, 0, vx_type=VX.TYPE_BOOL),
    )
    step(
        out,
        "OpticalFlowPyrLK",
        *pyramids,
        points,
        points,
        out,
        VX.TERM_CRITERIA_BOTH,
        *settings,
        FLOW_WINDOW,
        opencv=opencv,
    )
    scene.shortcut(3, opencv)

    def judge() -> float:
        """The true motion is known."""
        if not 0 < len(out.actual) == len(points.actual):
            return 1
        return float(np.mean(np.abs(points.actual[:, :2] - out.actual[:, :2] - MOTION).max(axis=1) > 1))

    out.judge = judge
    return out


def tracking(scene: Scene) -> Keypoints:
    before = grey(scene)
    corners = cv2.goodFeaturesToTrack(inside(before.array, 24), 1000, 0.01, 10).reshape(-1, 2) + 24
    return track(before, grey(scene, frame=1), Keypoints(scene, len(corners), corners))


def drawn(segments: Array, size: tuple[int, int], thickness: int = 1) -> Array:
    canvas = np.zeros(size[::-1], np.uint8)
    return cv2.polylines(
        canvas, list(segments.round().astype(np.int32).reshape(-1, 2, 2)), False, 255, thickness
    )


def hough_lines(scene: Scene, format: str) -> Data:
    """Looks for segments drawn at random, since the edges of a photograph have no known answer."""
    size = scene.settings.width, scene.settings.height
    truth = np.random.default_rng(2).integers(0, size * 2, (40, 4))
    image, out = image_of(scene, format, drawn(truth, size)), Lines(scene, 4096)
    votes, length, gap = 30, 20, 5
    settings = np.array([(1, np.pi / 180, votes, length, gap, np.pi, 0)], "f4,f4,i4,i4,i4,f4,f4")
    step(
        out,
        "HoughLinesP",
        image,
        settings,
        out,
        Scalar(scene, np.uintp, vx_type=VX.TYPE_SIZE),
        opencv=call(cv2.HoughLinesP, image.array, 1, np.pi / 180, votes, None, length, gap),
    )

    def judge() -> float:
        """The larger of the shares that were missed and that were invented."""
        pairs = (truth, out.actual), (out.actual, truth)
        return max(
            np.count_nonzero(drawn(a, size) > drawn(b, size, 5)) / np.count_nonzero(image.array)
            for a, b in pairs
        )

    out.judge = judge
    return out


def match_template(image: Image, metric: str, side: int) -> Image:
    template = image_of(image.scene, "U8", grey_frame(image.scene)[100 : 100 + side, 100 : 100 + side])
    out = image.like("S16", size=(image.size[0] - side + 1, image.size[1] - side + 1))
    method, scale = (cv2.TM_SQDIFF, 1 / side**2) if metric == "L2" else (cv2.TM_CCORR_NORMED, 2**15)
    scores = image.scene.allocate(out.array.shape, np.float32)
    opencv = call(cv2.matchTemplate, image.array, template.array, method, scores)
    step(
        out,
        "MatchTemplate",
        image,
        template,
        getattr(VX, f"COMPARE_{metric}"),
        out,
        opencv=opencv,
        exact=lambda: (np.asarray(opencv()) * scale).clip(0, 2**15 - 1),
    )
    return out


CASES = [
    unary("Canny L1", canny, outliers=0.04),
    unary("Canny L2", partial(canny, norm="L2"), outliers=0.04),
    unary("Canny L1 5x5", partial(canny, side=5), outliers=0.04),
    unary("Canny L1 to U1", partial(canny, format="U1"), outliers=0.04),
    Case("FastCorners", lambda s: fast(grey(s)), outliers=0.02),
    Case("FastCorners unsuppressed", lambda s: fast(grey(s), suppress=False), outliers=0.02),
    Case("HarrisCorners 3x3", lambda s: harris(grey(s)), outliers=0.1),
    Case("HarrisCorners 5x5", lambda s: harris(grey(s), 5), outliers=0.1),
    Case("OpticalFlowPyrLK with its pyramids", tracking, 1, 0.1),
    *(Case(f"HoughLinesP {format}", partial(hough_lines, format=format), 2, 0.3) for format in ("U8", "U1")),
    *(
        unary(
            f"MatchTemplate {side}x{side} {metric}",
            partial(match_template, metric=metric, side=side),
            tolerance=4,
            outliers=0.001,
        )
        for side, metric in ((16, "L2"), (16, "CCORR_NORM"), (32, "CCORR_NORM"), (64, "CCORR_NORM"))
    ),
]
