"""The simulated camera. It needs only the head's true state at a time, so any head can turn it."""

import math
from collections.abc import Callable
from dataclasses import replace

from saccadia.hal.clock import Clock
from saccadia.hal.contracts import Capture, HeadState
from saccadia.hal.geometry import Pose
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array
from saccadia.sim.sensor import Sensor, blank_picture
from saccadia.sim.stage import Stage

_TICK_SLACK = 1e-6


class SimCamera:
    """Delivers a picture at each tick of its frame rate, exposed one delay earlier.

    A sensor that is slower than that rate has its pictures repeated, each time under a new stamp.

    Args:
        spec: The camera as it really is.
        stage: The world. Its time 0 is the first delivery.
        sensor: Makes pictures of what the stage shows; None for flat grey ones at no cost.
        true_state: Where the head is at a time on `clock`.
        clock: Paces the deliveries.
        stamp_error_s: How much later than its exposure each picture is stamped.
    """

    def __init__(
        self,
        spec: CameraSpec,
        stage: Stage,
        sensor: Sensor | None,
        true_state: Callable[[float], HeadState],
        clock: Clock,
        stamp_error_s: float = 0.0,
    ) -> None:
        self.origin = clock.now()
        """The time on the clock at which the episode began: that of the first read."""
        self.exposure: tuple[float, Pose] = 0.0, Pose()
        """The stage's time and the head's true pose for the latest picture, or its original."""
        self._spec, self._stage, self._sensor = spec, stage, sensor
        self._true_state, self._clock, self._stamp_error_s = true_state, clock, stamp_error_s
        self._grey = blank_picture(spec)
        self._tick, self._taken = -1, -math.inf
        self._latest: Capture | None = None

    def read(self, deadline: float) -> Capture:
        """Wait for an unread picture, but not past `deadline`, then return the newest."""
        if self._latest is None:
            self.origin = self._clock.now()
        fps = self._spec.fps
        tick = max(
            self._tick + 1, math.floor((self._clock.now() - self.origin) * fps + _TICK_SLACK)
        )
        delivery = tick / fps
        if self._latest and self.origin + delivery > max(deadline, self._clock.now()) + _TICK_SLACK:
            self._clock.sleep_until(deadline)
            return self._latest
        taken = self._fresh_at(delivery)
        time = self._stage.showing(taken - self._spec.delay_s, delivery)
        self._clock.sleep_until(self.origin + delivery)
        stamp = self.origin + time + (delivery - taken) + self._stamp_error_s
        self._tick = tick
        if self._latest and taken == self._taken:
            self._latest = replace(self._latest, time=stamp)
        elif self._latest is None or stamp > self._latest.time:
            self._latest, self._taken = self._capture(time, stamp), taken
        return self._latest

    def aligned(self, mask: Array) -> Array:
        """Make a mask that is true at `exposure` fit the latest picture's rolling shutter."""
        return self._sensor.aligned(mask) if self._sensor else mask

    def close(self) -> None:
        """Do nothing: the stage outlives the camera."""

    def _fresh_at(self, delivery: float) -> float:
        """Return when the sensor last had a fresh picture ready."""
        rate = self._spec.sensor_fps
        if rate is None or rate >= self._spec.fps:
            return delivery
        return math.floor(delivery * rate + _TICK_SLACK) / rate

    def _capture(self, time: float, stamp: float) -> Capture:
        head, sensor = self._true_state(self.origin + time), self._sensor
        self.exposure = time, head.pose
        if sensor is None:
            return Capture(self._grey, stamp)
        return sensor.capture(self._stage.expose(time, head.pose), time, head, stamp)
