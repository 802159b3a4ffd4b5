"""A video file in place of the camera, for a dry run."""

import math

import cv2

from saccadia.hal.cameras.lens import Lens
from saccadia.hal.cameras.video import Video, VideoFrame
from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Capture, Head
from saccadia.hal.geometry import Pose, separation
from saccadia.hal.spec import CameraSpec

_GREY = (128, 128, 128)


class FileCamera:
    """Plays a video in real time, as a scene that stays straight ahead while the head turns.

    A recording does not move with the head. Shown as it is, it would keep a target off centre
    for ever and send the head running to its limit.
    """

    def __init__(self, video: Video, spec: CameraSpec, clock: Clock, head: Head) -> None:
        self._spec = spec
        self._clock = clock
        self._head = head
        self._lens = Lens(spec, video.display_size)
        self._frames = video.frames(video.display_size)
        self._next: VideoFrame | None = next(self._frames)
        self._started_at = 0.0
        self._capture: Capture | None = None

    def read(self, deadline: float) -> Capture:
        clock, frame = self._clock, self._next
        if frame is None:
            raise EOFError
        if self._capture is None:
            self._started_at = clock.now()
        elif self._started_at + frame.time > max(deadline, clock.now()):
            clock.sleep_until(deadline)
            return self._capture
        self._next = next(self._frames, None)
        # The time is read once, so that a file too heavy to decode in real time merely lags.
        elapsed = clock.now() - self._started_at
        while self._next and self._next.time <= elapsed:
            frame, self._next = self._next, next(self._frames, None)
        picture = self._lens(frame.image)
        clock.sleep_until(self._started_at + frame.time)
        time, camera = clock.now() - self._spec.delay_s, self._spec.pinhole
        pose = self._head.state(time).pose
        if separation(pose, Pose()) > math.pi / 2:
            # A homography would show what lies behind the camera as if it were in front.
            picture[:] = _GREY
        turn = camera.homography(Pose(), camera, pose)
        size = camera.width, camera.height
        self._capture = Capture(cv2.warpPerspective(picture, turn, size, borderValue=_GREY), time)
        return self._capture

    def close(self) -> None:
        self._frames = iter(())
