"""A track's Kalman filter.

It is written out, since every track runs one in every frame, and each axis needs only three numbers
of covariance.
"""

import numpy as np

from saccadia.hal.support.arrays import Array


class ConstantVelocity:
    """Direction and velocity in pan and tilt, each axis on its own."""

    def __init__(self, direction: Array, velocity: Array, noise: Array, rate_noise: float) -> None:
        self.direction, self.velocity = direction, velocity
        self.variance: Array = noise**2
        self._covariance: Array = np.zeros(2)
        self.rate_variance: Array = np.full(2, rate_noise**2)

    def predict(self, dt: float, agility: Array) -> None:
        """Advance, with a velocity that wanders by `agility` in a second."""
        wander, both, rate = agility**2 * dt, self._covariance, self.rate_variance
        self.direction = self.direction + self.velocity * dt
        self.variance = self.variance + dt * (2 * both + dt * (rate + wander / 3))
        self._covariance = both + dt * (rate + wander / 2)
        self.rate_variance = rate + wander

    def update_direction(self, measured: Array, noise: Array, lag_s: float) -> None:
        """Take in where it was `lag_s` ago."""
        self._correct(1.0, -lag_s, measured - self.direction + self.velocity * lag_s, noise)

    def update_velocity(self, measured: Array, noise: float) -> None:
        """Take in its velocity. One beyond two standard deviations is taken for a manoeuvre."""
        change = measured - self.velocity
        excess = change**2 / 4 - (self.rate_variance + noise**2)
        self.rate_variance = self.rate_variance + np.maximum(excess, 0)
        self._correct(0.0, 1.0, change, noise)

    def _correct(self, a: float, b: float, residual: Array, noise: Array | float) -> None:
        """Update on a measurement of a × direction + b × velocity."""
        to_direction = a * self.variance + b * self._covariance
        to_velocity = a * self._covariance + b * self.rate_variance
        spread = a * to_direction + b * to_velocity + noise**2
        self.direction = self.direction + to_direction / spread * residual
        self.velocity = self.velocity + to_velocity / spread * residual
        self.variance = self.variance - to_direction**2 / spread
        self._covariance = self._covariance - to_direction * to_velocity / spread
        self.rate_variance = self.rate_variance - to_velocity**2 / spread
