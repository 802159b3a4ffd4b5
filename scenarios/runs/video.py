"""Writes the camera's clean picture to a video file as a run goes."""

import logging
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Protocol, Self

import av

from saccadia.hal.cameras.soundtrack import Soundtrack
from saccadia.hal.clock import VirtualClock
from saccadia.hal.support.errors import SaccadiaError
from saccadia.robot.env.env import GazeEnv
from saccadia.robot.loop import Step
from saccadia.robot.recording.mp4 import Mp4Writer
from saccadia.scenarios.plans import footage_played
from saccadia.scenarios.runs.setup import Setup
from saccadia.scenarios.runs.video_options import VideoRequest
from saccadia.sim.footage.footage import Footage
from saccadia.sim.footage.reframing import CameraState, Reframer, even_size

_MOST_WAITING = 8
_LONGEST_SIDE_PX = 3840
"""Of a video whose size was not given. Many players stop at about this."""

_log = logging.getLogger(__name__)


class _Source(Protocol):
    """Where a video's pictures come from."""

    size: tuple[int, int]
    fps: float
    sound: Soundtrack | None
    may_skip: bool
    """Whether to leave a step out rather than keep the loop waiting."""

    def frames(self, step: Step) -> Iterator[tuple[float, av.VideoFrame]]:
        """Yield the pictures that a step adds, each after its time from the first."""

    def close(self) -> None:
        """Release what it holds."""


class _CameraSource:
    """Each new picture of a real or simulated camera, at the time of its exposure."""

    def __init__(self, env: GazeEnv) -> None:
        camera = env.rig.spec.camera
        self.size, self.fps = (camera.width, camera.height), camera.fps
        self.sound: Soundtrack | None = None
        self.may_skip = not isinstance(env.rig.devices.clock, VirtualClock)
        self._origin: float | None = None

    def frames(self, step: Step) -> Iterator[tuple[float, av.VideoFrame]]:
        view = step.view
        exposed = step.time - view.frame_age
        if self._origin is None:
            self._origin = exposed
        if view.frame_is_new:
            yield exposed - self._origin, av.VideoFrame.from_ndarray(view.image, "rgb24")

    def close(self) -> None:
        pass


class _FootageSource:
    """Each frame of the footage, from where the head pointed at that frame's time."""

    def __init__(self, env: GazeEnv, footage: Footage, size: tuple[int, int] | None) -> None:
        self._reframer = reframer = Reframer(footage)
        self.fps, self.sound, self.may_skip = reframer.fps, reframer.sound, False
        camera, truth = env.rig.spec.camera.pinhole, env.info["truth"]
        scale = max(1.0, reframer.full_size(camera)[0] / camera.width)
        largest = _LONGEST_SIDE_PX / max(camera.width, camera.height)
        self.size = size or even_size(camera, min(scale, largest))
        self._latest = CameraState(truth.time, truth.pose, camera.resized(*self.size))

    def frames(self, step: Step) -> Iterator[tuple[float, av.VideoFrame]]:
        truth = step.info["truth"]
        reached = CameraState(truth.time, truth.pose, step.camera.resized(*self.size))
        yield from self._reframer.views(self._latest, reached)
        self._latest = reached

    def close(self) -> None:
        self._reframer.close()


class VideoRecorder:
    """Draws and encodes steps in a thread of its own.

    If it falls behind, a simulation waits for it. A real camera does not, and loses pictures.

    Args:
        request: The file, which must not exist yet, and its size.
        setup: The run's env, just reset.
    """

    def __init__(self, request: VideoRequest, setup: Setup) -> None:
        self._path, env = request.path, setup.env
        self._waiting: deque[Future[None]] = deque()
        self._skipped = 0
        with ExitStack() as stack:
            self._source: _Source
            if setup.scenario is not None and setup.scenario.footage is not None:
                followed = env.info["truth"].followed
                footage = footage_played(setup.scenario, env.rig.spec.limits, followed)
                self._source = _FootageSource(env, footage, request.size)
            else:
                self._source = _CameraSource(env)
            stack.callback(self._source.close)
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(exist_ok=False)
            stack.callback(self._remove_if_empty)
            source = self._source
            self._writer = Mp4Writer(self._path, source.size, source.fps, source.sound)
            stack.callback(self._writer.close)
            self._thread = stack.enter_context(ThreadPoolExecutor(1, "video"))
            self._stack = stack.pop_all()

    def add(self, step: Step) -> None:
        """Take the next step."""
        waiting = self._waiting
        if len(waiting) == _MOST_WAITING:
            if self._source.may_skip and not waiting[0].done():
                self._skipped += step.view.frame_is_new
                return
            with self._explaining():
                waiting.popleft().result()
        waiting.append(self._thread.submit(self._write, step))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._explaining(), self._stack:
            for writing in self._waiting:
                writing.result()
        if self._skipped:
            message = "%s lacks %d pictures that came too fast to encode: try a smaller --size"
            _log.warning(message, self._path, self._skipped)

    def _write(self, step: Step) -> None:
        for frame in self._source.frames(step):
            self._writer.write(*frame)

    def _remove_if_empty(self) -> None:
        if self._path.is_file() and not self._path.stat().st_size:
            self._path.unlink()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except av.FFmpegError as error:
            message = f"{self._path}: {error.strerror}; the video is good up to here"
            raise SaccadiaError(message) from None
