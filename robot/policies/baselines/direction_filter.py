"""A constant-velocity Kalman filter in pan and tilt, and the aim that it gives."""

import math

import numpy as np
from filterpy.kalman import KalmanFilter

from saccadia.hal.contracts import Aim
from saccadia.hal.geometry import AngularVelocity, Pose
from saccadia.hal.support.arrays import Array

_FIRST_SPEED = math.radians(12)
"""The standard deviation of a new thing's rate of pan."""
_TILT_SHARE = 0.5
"""Things on the ground move less in tilt than in pan."""
_AXES = np.diag([1, _TILT_SHARE**2])


class DirectionFilter:
    """Estimates a direction and its rate from timed measurements, in radians and seconds.

    Args:
        direction: The first measurement.
        noise: Its standard deviation in pan and in tilt.
        time: When it was made.
        coast_s: With no measurements, the thing is taken to go on for this long and then stop.
    """

    def __init__(self, direction: Pose, noise: Array, time: float, coast_s: float) -> None:
        self.time = self.measured_at = time
        self._coast_s = coast_s
        self._filter = KalmanFilter(dim_x=4, dim_z=2)
        self._filter.x = np.array([*direction, 0.0, 0.0])
        self._filter.P = np.diag([*noise**2, *_FIRST_SPEED**2 * _AXES.diagonal()])
        self._filter.H = np.eye(2, 4)

    @property
    def direction(self) -> Pose:
        """The estimate at `time`."""
        return Pose(*self._filter.x[:2].tolist())

    @property
    def velocity(self) -> AngularVelocity:
        """The estimate at `time`."""
        return AngularVelocity(*self._filter.x[2:].tolist())

    @property
    def variance(self) -> Array:
        """Of `direction`, in pan and in tilt."""
        variance: Array = self._filter.P.diagonal()[:2]
        return variance

    @property
    def unseen_s(self) -> float:
        """How long before `time` the last measurement was."""
        return self.time - self.measured_at

    def predict(self, time: float, agility: float) -> None:
        """Advance to `time`. In a second, the rate of pan wanders by about `agility`."""
        if (dt := time - self.time) <= 0:
            return
        transition = np.eye(4)
        transition[0, 2] = transition[1, 3] = self._moving_s(time)
        noise = np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]]) * agility**2
        self._filter.predict(
            F=transition, Q=(noise[:, None, :, None] * _AXES[:, None]).reshape(4, 4)
        )
        self.time = time

    def update(self, direction: Pose, noise: Array) -> None:
        """Take in a measurement that was made at `time`."""
        self._filter.update(np.array(direction), R=np.diag(noise**2))
        self.measured_at = self.time

    def aim(self, now: float) -> Aim:
        """Return where the thing has got to by `now`, with its velocity as feed-forward."""
        is_moving = now < self.measured_at + self._coast_s
        direction = self.direction.advanced(self.velocity, self._moving_s(now))
        return Aim(direction, self.velocity if is_moving else AngularVelocity())

    def _moving_s(self, until: float) -> float:
        return max(0.0, min(until, self.measured_at + self._coast_s) - self.time)
