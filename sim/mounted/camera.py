"""The camera of a mounted head, which goes by the user's physics.

Their world can be seen only as it is now. So a picture is taken at the step that is nearest to its
tick, and held back until the step that is nearest to the end of the camera's delay.
"""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import replace

from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Capture, HeadState
from saccadia.hal.spec import RigSpec
from saccadia.hal.support.errors import InputError
from saccadia.sim.mounted.head_body import HeadBody
from saccadia.sim.mounted.stopwatch import Stopwatch
from saccadia.sim.rig_errors import stamp_error_s, true_camera
from saccadia.sim.sensor import Sensor, blank_picture

_SLACK_S = 1e-6


class MountedCamera:
    """Brings the head's clock and body up to the user's physics at each read, and never waits.

    Args:
        spec: The rig.
        head: Its body in the user's world.
        stopwatch: The time there.
        sensor: Makes pictures of what the head sees; None for flat grey ones at no cost.
        true_state: Where the head is at a time on `clock`.
        clock: The head's virtual clock.
        depth: Whether captures carry depth.
    """

    def __init__(
        self,
        spec: RigSpec,
        head: HeadBody,
        stopwatch: Stopwatch,
        sensor: Sensor | None,
        true_state: Callable[[float], HeadState],
        clock: Clock,
        depth: bool,
    ) -> None:
        self._spec, self._think_s, self._has_depth = true_camera(spec), spec.think_s, depth
        self._stamp_error_s = stamp_error_s(spec)
        self._head, self._stopwatch, self._sensor = head, stopwatch, sensor
        self._true_state, self._clock = true_state, clock
        self._fps = min(self._spec.fps, self._spec.sensor_fps or math.inf)
        self._origin, self._elapsed, self._tick = 0.0, 0.0, -1
        self._captures: deque[Capture] = deque()
        """The one that was delivered last, then those on their way."""

    def read(self, deadline: float) -> Capture:
        """Return the newest picture that has arrived by the time that the physics has reached."""
        slack = self._catch_up() / 2 + _SLACK_S
        now, captures = self._clock.now(), self._captures
        state = self._true_state(now)
        self._head.place(state.pose)
        if (tick := math.floor((self._elapsed + slack) * self._fps)) > self._tick:
            capture = self._capture(now, state)
            # Before the first picture, the world is taken to have stood still.
            earlier = 0 if captures else math.ceil(self._spec.delay_s * self._fps)
            for age in range(earlier, -1, -1):
                captures.append(replace(capture, time=capture.time - age / self._fps))
            self._tick = tick
        newest_stamp = now + slack - self._spec.delay_s + self._stamp_error_s
        while len(captures) > 1 and captures[1].time <= newest_stamp:
            captures.popleft()
        return captures[0]

    def close(self) -> None:
        """Do nothing: the head's body outlives the camera."""

    def _catch_up(self) -> float:
        """Advance the clock as far as the physics has gone since the last read; return how far."""
        step = self._stopwatch.lap()
        if not self._captures:
            self._origin = self._clock.now()
            return 0.0
        self._elapsed += step
        self._clock.sleep_until(self._origin + self._elapsed)
        if self._clock.now() - self._origin - self._elapsed > self._think_s + _SLACK_S:
            raise InputError(
                f"the rig's think_s is {self._think_s:g}, so step your physics by at least that"
                f" between two env steps, not by {step:.3g} s"
            )
        return step

    def _capture(self, now: float, state: HeadState) -> Capture:
        stamp = now + self._stamp_error_s
        if self._sensor is None:
            capture = Capture(blank_picture(self._spec), stamp)
        else:
            exposure = self._head.expose(self._spec, self._has_depth)
            capture = self._sensor.capture(exposure, self._elapsed, state, stamp)
        return replace(capture, base_rpy=self._head.base_rpy)
