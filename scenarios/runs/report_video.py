"""The report's video: the camera's view with its overlay, beside the world seen from outside."""

import io
import math
import time
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

import cv2
import numpy as np

from saccadia.hal.geometry import Pose
from saccadia.hal.support.arrays import Image
from saccadia.robot.live.thumbnails import fitted
from saccadia.scenarios.runs.report_buffer import BufferedFrame, ReportBuffer

Outside = Callable[[float, Pose, tuple[int, int]], Image]
"""Draws the world at a time, with the head at a pose, at a width and height."""

_PANE = (528, 396)
_GUTTER = 8
_FOLLOWED_COLOUR = (0, 229, 255)
_OUTSIDE_SHARE = 0.25
"""The most time spent on the outside view, as a share of the time that it shows."""
_MILLISECOND = Fraction(1, 1000)


def pictures(
    history: ReportBuffer, outside: Outside | None
) -> Iterator[tuple[BufferedFrame, Image]]:
    """Draw each shot."""
    size = fitted(history.camera.width, history.camera.height, _PANE)
    margin = (_PANE[1] - size[1]) // 2
    worlds = outside and _affordable(history.shots, outside)
    for shot in history.shots:
        image = cv2.imdecode(np.frombuffer(shot.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
        assert image is not None
        picture = shot.overlay.draw(image, size)
        if shot.followed is not None:
            start, end = np.rint(np.reshape(shot.followed, (2, 2)) * size).astype(int).tolist()
            cv2.rectangle(picture, start, end, _FOLLOWED_COLOUR, 2)
        if worlds is not None:
            border = (margin, margin, 0, _GUTTER)
            picture = cv2.copyMakeBorder(picture, *border, cv2.BORDER_CONSTANT, value=(255,) * 3)
            picture = cv2.hconcat([picture, next(worlds)])
        yield shot, picture


def _affordable(shots: Iterable[BufferedFrame], outside: Outside) -> Iterator[Image]:
    """Yield the outside view of each shot, or the last one again if it is slow to draw."""
    due, last_cost = -math.inf, 0.0
    for shot in shots:
        if shot.time >= due:
            started = time.thread_time()
            world = outside(shot.time, shot.pose, _PANE)
            # One slow picture, such as the first with its scenery, says nothing of the next.
            cost = time.thread_time() - started
            due, last_cost = shot.time + min(cost, last_cost) / _OUTSIDE_SHARE, cost
        yield world


def to_webm(frames: Iterable[tuple[BufferedFrame, Image]]) -> bytes:
    """Encode as VP8, which every browser plays and which is quick to make."""
    import av

    file = io.BytesIO()
    with av.open(file, "w", format="webm") as video:
        options = {"deadline": "realtime", "cpu-used": "-8", "crf": "12", "static-thresh": "200"}
        stream = video.add_stream("libvpx", rate=30, options=options)
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.bit_rate, encoder.gop_size = 1_500_000, 90
        # Its threads spin while they wait, which makes it slower on a busy machine.
        encoder.thread_count = 1
        encoder.time_base = _MILLISECOND
        start = None
        for shot, picture in frames:
            if start is None:
                start, (encoder.height, encoder.width) = shot.time, picture.shape[:2]
            planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)
            frame = av.VideoFrame.from_ndarray(planes.astype(np.uint8, copy=False), "yuv420p")
            frame.pts, frame.time_base = round((shot.time - start) * 1000), _MILLISECOND
            video.mux(stream.encode(frame))
        video.mux(stream.encode())
    return file.getvalue()
