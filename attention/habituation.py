"""Getting used to places where things move without going anywhere."""

import math

import numpy as np

from saccadia.attention.motion import Motion
from saccadia.hal.arrays import Array

_PATCH = math.radians(2.0)
_COLUMNS, _ROWS = round(math.tau / _PATCH) + 1, round(math.pi / _PATCH) + 1
_HEADING_MEMORY_S = 0.7
_MEMORY_S = 60.0
_REVERSALS_S = 0.3
"""A place is wholly familiar once its motion has spent this long turning back on itself."""


class Habituation:
    """A map over pan and tilt of how much the motion at each place keeps reversing.

    Foliage, water and rain reverse all the time. A traveller never does, so it is not habituated
    however long it is watched, and neither is the road that it takes.
    """

    def __init__(self) -> None:
        self._time = 0.0
        self._seen_at = np.zeros(_ROWS * _COLUMNS)
        self._heading = np.zeros(_ROWS * _COLUMNS, complex)
        self._reversals_s = np.zeros(_ROWS * _COLUMNS)

    def update(self, motion: Motion) -> Array:
        """Return how familiar the place of each moving cell is, from 0 to 1."""
        directions, rates, dt = motion.directions, motion.rates, motion.dt
        self._time += dt
        column, row = ((directions + (math.pi, math.pi / 2)) / _PATCH).astype(np.intp).T
        places = row * _COLUMNS + column
        velocity = rates @ (1, 1j)
        unit = velocity / (abs(velocity) + 1e-9)
        # Only places with motion are touched, so each fades by the time since it last had some.
        elapsed = self._time - self._seen_at[places]
        heading = self._heading[places] * np.exp(-elapsed / _HEADING_MEMORY_S)
        reversing = ((unit * heading.conjugate()).real < -0.05) * motion.reliability
        reversals_s = self._reversals_s[places] * np.exp(-elapsed / _MEMORY_S) + reversing * dt
        self._seen_at[places] = self._time
        self._heading[places] = heading + unit * motion.reliability * -math.expm1(
            -dt / _HEADING_MEMORY_S
        )
        self._reversals_s[places] = np.minimum(reversals_s, 3 * _REVERSALS_S)
        familiarity: Array = np.minimum(reversals_s / _REVERSALS_S, 1) ** 2
        return familiarity
