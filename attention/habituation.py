"""Getting used to places where things move without going anywhere."""

import math

import numpy as np

from saccadia.attention.things import Things
from saccadia.hal.support.arrays import Array

_PATCH = math.radians(2.0)
_CORNER = np.array([math.pi, math.pi / 2])
_FORGETTING = 0.02
"""How fast a still place is forgotten, against how fast a stirring one is learnt."""
_LULL_S = 1.5
"""A place counts as stirring for this long after its motion: a bough rests as it turns."""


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
        self._stirred = np.zeros_like(self._map)

    def update(self, things: Things, staying: Array, dt: float) -> Array:
        """Return how familiar each thing's place is, from 0 to 1.

        Args:
            things: What is in view.
            staying: From 0 to 1: how surely each is real, and yet going nowhere.
            dt: Seconds since the last frame.
        """
        offsets = np.array([-1, 0, 1])[:, None, None] * (things.half_sizes + _PATCH)
        patches = ((_CORNER + things.directions + offsets) / _PATCH).astype(int)
        lows, centres, highs = patches.clip(0, np.array(self._map.shape) - 1)
        self._stirred -= dt / _LULL_S
        np.maximum(self._stirred, -_FORGETTING, out=self._stirred)
        for index in np.flatnonzero(staying > 0.1):
            (left, bottom), (right, top) = lows[index].tolist(), highs[index].tolist()
            box = self._stirred[left : right + 1, bottom : top + 1]
            np.maximum(box, staying[index], out=box)
        self._map += self._stirred * (dt / self._seconds)
        self._map.clip(0, 2, out=self._map)
        familiarity: Array = np.minimum(self._map[centres[:, 0], centres[:, 1]], 1)
        return familiarity
