"""Footage as a camera of the video's own frame rate meets it."""

import math
from collections import deque
from collections.abc import Iterator

from saccadia.hal.cameras.video import VideoFrame
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image
from saccadia.sim.footage.clip import STAMP_SLACK, AnnotatedClip, open_clip
from saccadia.sim.footage.footage import Footage
from saccadia.sim.stage import Exposure
from saccadia.sim.truth import TruthTarget


class FootageStage:
    """The head looks around inside a video. Time 0 is the frame at `footage.start_s`."""

    def __init__(self, footage: Footage, camera: Pinhole) -> None:
        self._clip = clip = open_clip(footage)
        self._start = clip.start_of_frame(footage.start_s)
        self._length = (footage.end_s or math.inf) - self._start
        self._fps = clip.video.fps
        self._player = _Player(clip, self._start, camera)
        self._onlooker: _Player | None = None

    def begin(self, seed: int, is_real_time: bool) -> None:
        self._player.frame_at(0.0)

    def showing(self, time: float, now: float) -> float:
        frame = self._player.frame_at(time)
        if now > self._length + STAMP_SLACK / self._fps or self._player.has_ended(now):
            raise EOFError(f"{self._clip.video.path} has ended")
        # The camera keeps taking pictures of a frame that is held, or that waits for the start.
        is_fresh = 0 <= time - frame.time < (1 - STAMP_SLACK) / self._fps
        return frame.time if is_fresh else time

    def expose(self, time: float, pose: Pose) -> Exposure:
        return Exposure(self._player.view(time, pose))

    def targets(self, time: float) -> tuple[TruthTarget, ...]:
        if (annotations := self._clip.annotations) is None:
            return ()
        return annotations.targets(self._clip.frame_at(self._start + max(time, 0.0)))

    def behind_head(self, time: float, camera: Pinhole, eye: Array, pose: Pose) -> Image:
        if self._onlooker is None or self._onlooker.camera != camera:
            self._onlooker = _Player(self._clip, self._start, camera)
        return self._onlooker.view(time, pose)

    def close(self) -> None:
        self._player.rewind()
        self._onlooker = None


class _Player:
    """Plays a video to one camera, holding only the frames between a capture and its delivery."""

    def __init__(self, clip: AnnotatedClip, start: float, camera: Pinhole) -> None:
        self.camera = camera
        self._video, self._projection, self._start = clip.video, clip.projection, start
        width, height = clip.video.display_size
        # Detail finer than the camera's pixels would only alias when warped.
        share = min(1.0, 1.2 * camera.focal_px / clip.projection.focal_px)
        self._size = max(2, round(width * share)), max(2, round(height * share))
        self._slack = STAMP_SLACK / clip.video.fps
        self.rewind()

    def rewind(self) -> None:
        """Let go of the file, which is opened again when a frame is needed."""
        start = self._start
        frames = self._video.frames(self._size, start=max(0.0, start - self._slack))
        self._reader: Iterator[VideoFrame] = (
            VideoFrame(frame.time - start, frame.image) for frame in frames
        )
        self._frames: deque[VideoFrame] = deque()

    def frame_at(self, time: float) -> VideoFrame:
        """Return the frame that shows at `time`, and forget those before it."""
        time = max(time, 0.0) + self._slack
        if self._frames and time < self._frames[0].time:
            self.rewind()
        frames = self._frames
        while self._read_past(frames[0].time if frames else self._slack) and frames[1].time <= time:
            frames.popleft()
        return frames[0]

    def has_ended(self, time: float) -> bool:
        """Tell whether the last frame has had its turn by `time`."""
        period = 1 / self._video.fps
        return not self._read_past(time) and time + self._slack > self._frames[-1].time + period

    def view(self, time: float, pose: Pose) -> Image:
        """Return what the camera sees."""
        return self._projection.view(self.frame_at(time).image, self.camera, pose)

    def _read_past(self, time: float) -> bool:
        """Read until a frame later than `time` is held; False if the video ends first."""
        while not self._frames or self._frames[-1].time <= time:
            if (frame := next(self._reader, None)) is None:
                return False
            self._frames.append(frame)
        return True
