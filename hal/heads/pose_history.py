"""Where a head has pointed, from timed samples of its pose."""

import threading
from bisect import bisect_left
from collections import deque

from saccadia.hal.contracts import HeadState
from saccadia.hal.geometry import AngularVelocity, Pose

HISTORY_S = 2.0
"""How far back a head must know its pose."""


class PoseHistory:
    """A buffer of recent poses that one thread may fill while others read it."""

    def __init__(self) -> None:
        self._samples: deque[tuple[float, Pose]] = deque()
        self._lock = threading.Lock()

    def add(self, time: float, pose: Pose) -> None:
        """Record `pose` at `time`. A sample that is no later than the last is ignored."""
        with self._lock:
            samples = self._samples
            if not samples or time > samples[-1][0]:
                samples.append((time, pose))
            while len(samples) > 2 and samples[1][0] <= time - HISTORY_S:
                samples.popleft()

    def state(self, time: float) -> HeadState:
        """Interpolate linearly. Past the last sample, extrapolate for two intervals at most."""
        with self._lock:
            samples = self._samples
            if len(samples) < 2 or time < samples[0][0]:
                return HeadState(samples[0][1] if samples else Pose())
            index = bisect_left(samples, time, 1, len(samples) - 1, key=lambda sample: sample[0])
            (start, before), (end, after) = samples[index - 1], samples[index]
        interval = end - start
        velocity = AngularVelocity(
            (after.pan - before.pan) / interval, (after.tilt - before.tilt) / interval
        )
        if time > end + 2 * interval:
            return HeadState(after.advanced(velocity, 2 * interval))
        return HeadState(after.advanced(velocity, time - end), velocity)
