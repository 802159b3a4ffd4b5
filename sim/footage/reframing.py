"""Cuts a moving camera's view out of footage, with all the detail that the footage has."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import av
import cv2
import numpy as np

from saccadia.hal.cameras.soundtrack import open_soundtrack
from saccadia.hal.cameras.video import Video
from saccadia.hal.cameras.yuv import YuvConverter, frame_of, planes_of
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.sim.footage.clip import STAMP_SLACK, open_clip
from saccadia.sim.footage.footage import Footage

_MOST_FRAMES_WORTH = 4
"""A view with more pixels than this many of the footage's frames would be mostly grey."""
_CUBIC_PIXELS = 1_000_000
"""Cubic sampling is sharper than linear, but at four times the cost: a larger view would lag."""


class CameraState(NamedTuple):
    """Where a camera points and how much it sees, in seconds from the footage's `start_s`."""

    time: float
    pose: Pose
    camera: Pinhole

    def towards(self, later: "CameraState", time: float) -> "CameraState":
        """Return the state at `time` on a steady way to `later`, and no further."""
        ends = [(*one.pose, one.camera.focal_px) for one in (self, later)]
        times = self.time, later.time
        pan, tilt, focal_px = (float(np.interp(time, times, pair)) for pair in np.transpose(ends))
        camera = Pinhole(self.camera.width, self.camera.height, focal_px)
        return CameraState(time, Pose(pan, tilt), camera)


class Reframer:
    """Reads footage once, from its `start_s` on, and gives a view of each of its frames.

    Attributes:
        fps: The footage's mean frame rate.
        sound: Its sound from the same instant on, if it has any.
    """

    def __init__(self, footage: Footage) -> None:
        self._clip = clip = open_clip(footage)
        video, self._start = clip.video, clip.start_of_frame(footage.start_s)
        self.fps, self._slack = video.fps, STAMP_SLACK / video.fps
        self.sound = open_soundtrack(video, self._start) if isinstance(video, Video) else None
        self._to_yuv = YuvConverter()
        self._frames = video.decoded(max(0.0, self._start - self._slack))
        self._next = next(self._frames, None)

    def full_size(self, camera: Pinhole) -> tuple[int, int]:
        """Return the even width and height at which a view has the footage's own pixels."""
        most = _MOST_FRAMES_WORTH * math.prod(self._clip.video.display_size)
        scale = min(
            self._clip.projection.focal_px / camera.focal_px,
            math.sqrt(most / (camera.width * camera.height)),
        )
        return even_size(camera, scale)

    def views(self, start: CameraState, end: CameraState) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield each frame's time up to `end`, and its view from the camera at that time.

        At least a period is covered, since time stands still on an episode's last step.
        """
        until = max(end.time, start.time + 1 / self.fps) - self._slack
        while self._next is not None and (time := self._next[0] - self._start) < until:
            yield time, self._view(self._next[1], start.towards(end, time))
            self._next = next(self._frames, None)

    def close(self) -> None:
        """Release the file."""
        self._frames, self._next = iter(()), None
        if self.sound is not None:
            self.sound.close()

    def _view(self, frame: av.VideoFrame, state: CameraState) -> av.VideoFrame:
        """Draw at `full_size`, plane by plane: RGB would cost twice as much, and round colours."""
        frame, (_, pose, camera) = self._to_yuv(frame), state
        width, height = self.full_size(camera)
        sharpest = cv2.INTER_CUBIC if width * height <= _CUBIC_PIXELS else cv2.INTER_LINEAR
        luma = camera.resized(width, height), pose, sharpest
        chroma = camera.resized(width // 2, height // 2), pose, cv2.INTER_LINEAR
        views = [
            self._clip.projection.view(np.rot90(plane, self._clip.video.quarter_turns), *how)
            for plane, how in zip(planes_of(frame), (luma, chroma, chroma), strict=True)
        ]
        return frame_of(views, frame)


def even_size(camera: Pinhole, scale: float) -> tuple[int, int]:
    """Return the even width and height that are nearest to a camera's times `scale`."""
    half_width = max(1, round(camera.width * scale / 2))
    return 2 * half_width, 2 * max(1, round(half_width * camera.height / camera.width))
