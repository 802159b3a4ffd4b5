"""Whether a track goes anywhere."""

import math

import numpy as np

from saccadia.hal.support.arrays import Array


class RecentPath:
    """The part of a track's way that lies within a time constant."""

    def __init__(self, direction: Array, seconds: float) -> None:
        self._seconds = seconds
        self.mean = direction
        """Where it has been on average."""
        self._length = 0.0
        self._flow = np.zeros(2)

    def extend(self, direction: Array, velocity: Array, dt: float) -> None:
        """Add a step."""
        keep = math.exp(-dt / self._seconds)
        self.mean = direction + keep * (self.mean - direction)
        self._flow = keep * self._flow + velocity * dt
        self._length = keep * self._length + math.hypot(*velocity.tolist()) * dt

    def progress(self, direction: Array) -> float:
        """Return how far it has come to `direction`, by both its flow and its centre.

        A bough's flow adds up to nothing, and a waterfall's centre stays put.
        """
        carried = math.hypot(*self._flow.tolist())
        return carried and min(carried, float((direction - self.mean) @ self._flow) / carried)

    def is_straight(self, direction: Array, noise: float) -> bool:
        """Tell whether most of its way to `direction` was progress, and more than `noise`."""
        return self.progress(direction) >= self._length / 2 + noise
