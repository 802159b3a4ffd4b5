"""The footage world: the head looks around inside a video that is wider than its own view."""

import math
from collections import deque
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from saccadia.hal.arrays import Array, Image
from saccadia.hal.errors import InputError
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.video import Video, VideoFrame
from saccadia.sim.stage import Exposure
from saccadia.sim.truth import Target

_GREY = (128, 128, 128)
_FOV_DEG = 2, 170
_STAMP_SLACK = 0.02
"""Files round their time stamps, so a frame counts as showing this share of a period early."""


@dataclass(frozen=True)
class Footage:
    """A video, taken as a pinhole picture centred on pan 0, tilt 0. Around it is flat grey."""

    path: str | Path
    fov_deg: float
    """The video's horizontal view."""

    def __post_init__(self) -> None:
        low, high = _FOV_DEG
        if not low <= self.fov_deg <= high:
            raise InputError(f"the footage's view must be {low}° to {high}°, not {self.fov_deg:g}°")


class FootageStage:
    """Plays footage forward, holding only the frames between a capture and its delivery."""

    def __init__(self, footage: Footage, camera: Pinhole) -> None:
        self._video, self._camera = Video(footage.path), camera
        self.fps = self._video.fps
        whole = Pinhole.from_fov(
            self._video.width, self._video.height, math.radians(footage.fov_deg)
        )
        # Detail finer than the camera's pixels would only alias when warped.
        shrink = min(1.0, 1.2 * camera.focal_px / whole.focal_px)
        self._size = max(2, round(whole.width * shrink)), max(2, round(whole.height * shrink))
        self._whole = whole
        self._reader: Generator[VideoFrame, None, None] | None = None
        self._frames: deque[VideoFrame] = deque()
        self._slack = _STAMP_SLACK / self.fps

    def begin(self, seed: int) -> None:
        self.close()
        self._frame_at(0.0)

    def showing(self, time: float, now: float) -> float:
        frame = self._frame_at(time)
        if not self._read_to(now) and now > self._frames[-1].time + 1 / self.fps - self._slack:
            raise EOFError(f"{self._video.path} has ended")
        # Before the video starts, its first frame stands still.
        return frame.time if time > -self._slack else time

    def expose(self, time: float, pose: Pose) -> Exposure:
        return Exposure(self._view(time, self._camera, pose))

    def targets(self, time: float) -> tuple[Target, ...]:
        return ()

    def behind_head(self, time: float, camera: Pinhole, eye: Array, pose: Pose) -> Image:
        return self._view(time, camera, pose)

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()
        self._reader = None
        self._frames.clear()

    def _frame_at(self, time: float) -> VideoFrame:
        """Return the frame that shows at `time`, and forget those before it."""
        time, frames = max(time, 0.0) + self._slack, self._frames
        if frames and time < frames[0].time:
            self.close()
        while self._read_to(frames[0].time if frames else 0.0) and frames[1].time <= time:
            frames.popleft()
        return frames[0]

    def _read_to(self, time: float) -> bool:
        """Read until a frame later than `time` is held; False if the video ends first."""
        if self._reader is None:
            self._reader = cast("Generator[VideoFrame, None, None]", self._video.frames(self._size))
        while not self._frames or self._frames[-1].time <= time:
            if (frame := next(self._reader, None)) is None:
                return False
            self._frames.append(frame)
        return True

    def _view(self, time: float, camera: Pinhole, pose: Pose) -> Image:
        across, down = self._size[0] / self._whole.width, self._size[1] / self._whole.height
        shrink = [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]
        to_video = shrink @ camera.homography(pose, self._whole, Pose())
        size, flags = (camera.width, camera.height), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        image = self._frame_at(time).image
        view = cv2.warpPerspective(image, to_video, size, flags=flags, borderValue=_GREY)
        # A homography would also show the video mirrored, behind the head.
        a, b, c = to_video[2].tolist()
        if c + min(0, a * camera.width) + min(0, b * camera.height) <= 0:
            view[a * np.arange(camera.width) + b * np.arange(camera.height)[:, None] + c <= 0] = (
                _GREY
            )
        return view
