"""The footage world: the head looks around inside a video that is wider than its own view."""

import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image
from saccadia.hal.support.errors import InputError
from saccadia.sim.stage import Exposure
from saccadia.sim.truth import TruthTarget

if TYPE_CHECKING:
    from saccadia.hal.cameras.video import Video, VideoFrame

_GREY = (128, 128, 128)
_FOV_DEG = 2, 170
_STAMP_SLACK = 0.05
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
    """Footage as a camera of the video's own frame rate meets it."""

    def __init__(self, footage: Footage, camera: Pinhole) -> None:
        from saccadia.hal.cameras.video import Video

        self._video, self._fov = Video(footage.path), math.radians(footage.fov_deg)
        self.fps = self._video.fps
        self._player = _Player(self._video, self._fov, camera)
        self._onlooker: _Player | None = None

    def begin(self, seed: int, is_real_time: bool) -> None:
        self._player.frame_at(0.0)

    def showing(self, time: float, now: float) -> float:
        frame = self._player.frame_at(time)
        if self._player.has_ended(now):
            raise EOFError(f"{self._video.path} has ended")
        # The camera keeps taking pictures of a frame that is held, or that waits for the start.
        is_fresh = 0 <= time - frame.time < (1 - _STAMP_SLACK) / self.fps
        return frame.time if is_fresh else time

    def expose(self, time: float, pose: Pose) -> Exposure:
        return Exposure(self._player.view(time, pose))

    def targets(self, time: float) -> tuple[TruthTarget, ...]:
        return ()

    def behind_head(self, time: float, camera: Pinhole, eye: Array, pose: Pose) -> Image:
        if self._onlooker is None or self._onlooker.camera != camera:
            self._onlooker = _Player(self._video, self._fov, camera)
        return self._onlooker.view(time, pose)

    def close(self) -> None:
        self._player.rewind()
        self._onlooker = None


class _Player:
    """Plays a video to one camera, holding only the frames between a capture and its delivery."""

    def __init__(self, video: "Video", fov: float, camera: Pinhole) -> None:
        self.camera = camera
        width, height = video.display_size
        self._video, self._whole = video, Pinhole.from_fov(width, height, fov)
        # Detail finer than the camera's pixels would only alias when warped.
        share = min(1.0, 1.2 * camera.focal_px / self._whole.focal_px)
        self._size = max(2, round(width * share)), max(2, round(height * share))
        across, down = self._size[0] / width, self._size[1] / height
        self._shrink = np.array(
            [[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]]
        )
        self._slack = _STAMP_SLACK / video.fps
        self.rewind()

    def rewind(self) -> None:
        """Let go of the file, which is opened again when a frame is needed."""
        self._reader = self._video.frames(self._size)
        self._frames: deque[VideoFrame] = deque()

    def frame_at(self, time: float) -> "VideoFrame":
        """Return the frame that shows at `time`, and forget those before it."""
        time = max(time, 0.0) + self._slack
        if self._frames and time < self._frames[0].time:
            self.rewind()
        frames = self._frames
        while self._read_past(frames[0].time if frames else 0.0) and frames[1].time <= time:
            frames.popleft()
        return frames[0]

    def has_ended(self, time: float) -> bool:
        """Tell whether the last frame has had its turn by `time`."""
        period = 1 / self._video.fps
        return not self._read_past(time) and time + self._slack > self._frames[-1].time + period

    def view(self, time: float, pose: Pose) -> Image:
        """Return what the camera sees."""
        camera, image = self.camera, self.frame_at(time).image
        to_video = self._shrink @ camera.homography(pose, self._whole, Pose())
        width, height, flags = camera.width, camera.height, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        view = cv2.warpPerspective(image, to_video, (width, height), flags=flags, borderValue=_GREY)
        # A homography would also show the video mirrored, behind the head.
        a, b, c = to_video[2].tolist()
        if c + min(0, a * width) + min(0, b * height) <= 0:
            view[a * np.arange(width) + b * np.arange(height)[:, None] + c <= 0] = _GREY
        return view

    def _read_past(self, time: float) -> bool:
        """Read until a frame later than `time` is held; False if the video ends first."""
        while not self._frames or self._frames[-1].time <= time:
            if (frame := next(self._reader, None)) is None:
                return False
            self._frames.append(frame)
        return True
