"""Getting used to places where things move without going anywhere."""

import math

import numpy as np

from saccadia.attention.things import Things
from saccadia.hal.arrays import Array

_PATCH = math.radians(2.0)
_CORNER = np.array([math.pi, math.pi / 2])
_FORGETTING = 0.02
"""A second of motion at a place is forgotten after this many times more seconds without."""


class Habituation:
    """A map over pan and tilt of how long each place has held motion that stays there.

    Foliage, water and screens fill it. A traveller does not, so neither it nor the road that it
    takes is habituated, however long it is watched.

    Args:
        seconds: How long it takes for a place to become wholly familiar.
    """

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._map = np.zeros((2 * _CORNER // _PATCH).astype(int) + 2, np.float32)

    def update(self, things: Things, staying: Array, dt: float) -> Array:
        """Return how familiar each thing's place is, from 0 to 1.

        Args:
            things: What is in view.
            staying: From 0 to 1: how surely each is real, and yet going nowhere.
            dt: Seconds since the last frame.
        """
        offsets = np.array([-1, 0, 1])[:, None, None] * (things.half_sizes + _PATCH / 2)
        patches = ((things.directions + offsets + _CORNER) / _PATCH).astype(int)
        lows, centres, highs = patches.clip(0, np.array(self._map.shape) - 1)
        gain = np.full_like(self._map, -_FORGETTING)
        for index in np.argsort(staying)[np.count_nonzero(staying < 0.1) :]:
            (left, bottom), (right, top) = lows[index].tolist(), highs[index].tolist()
            gain[left : right + 1, bottom : top + 1] = staying[index]
        gain *= dt / self._seconds
        self._map += gain
        self._map.clip(0, 2, out=self._map)
        familiarity: Array = np.minimum(self._map[centres[:, 0], centres[:, 1]], 1)
        return familiarity
