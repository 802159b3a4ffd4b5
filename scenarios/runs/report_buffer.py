"""What a report needs of a run, kept in memory that does not grow with its length."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array
from saccadia.robot.live.overlay import Overlay
from saccadia.robot.live.thumbnails import shrunk, to_jpeg
from saccadia.robot.loop import Step

MOST_FRAMES = 1800
_MOST_SAMPLES = 2400
# A little under 1/30 s, so that a 30 fps camera's jitter costs no frame.
_SHOT_GAP_S = 0.025
_SHOT_SIDE = 480

Corners = tuple[float, float, float, float]
"""A box's left, top, right and bottom, as shares of the picture."""


class BufferedFrame(NamedTuple):
    """One frame of the report's video, not yet drawn."""

    time: float
    pose: Pose
    jpeg: bytes
    overlay: Overlay
    reason: str
    followed: Corners | None = None
    """The true box of the one to follow, if it is in the picture."""


class ReportBuffer:
    """The whole run, ever more thinly sampled, and its latest `MOST_FRAMES` pictures."""

    def __init__(self, camera: Pinhole) -> None:
        self.camera = camera
        self.shots: deque[BufferedFrame] = deque(maxlen=MOST_FRAMES)
        self._samples: list[tuple[float, ...]] = []
        self._stride = 1
        self._steps = 0
        self._next_shot = -math.inf

    def add(self, step: Step, followed: Corners | None = None) -> None:
        """Take the run's next step, and where the one to follow is in its picture."""
        view, decision = step.view, step.decision
        if self._steps % self._stride == 0:
            self._samples.append((step.time, *view.pose.degrees(), *decision.mode_probabilities))
            if len(self._samples) > _MOST_SAMPLES:
                del self._samples[1::2]
                self._stride *= 2
        self._steps += 1
        if step.time >= self._next_shot:
            self._next_shot = step.time + _SHOT_GAP_S
            jpeg = to_jpeg(shrunk(view.image, _SHOT_SIDE), 88)
            overlay = Overlay.of(step, self.camera)
            shot = BufferedFrame(step.time, view.pose, jpeg, overlay, decision.reason, followed)
            self.shots.append(shot)

    def samples(self) -> tuple[Array, Array, Array]:
        """Return n times, n × 2 pan and tilt in degrees, and n × 3 mode probabilities."""
        samples = np.nan_to_num(self._samples)
        return samples[:, 0], samples[:, 1:3], samples[:, 3:]
