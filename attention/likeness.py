"""What the target looks like, to tell it from other things and to see it when it stands still."""

import math

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

_LEVELS = 8
_BINS = _LEVELS**3
_MEMORY_S = 2.5


def colour_bins(colours: Image) -> Array:
    """Return the flat colour bin of each cell."""
    levels = (colours // (256 // _LEVELS)).astype(np.int16)
    return cv2.transform(levels, np.array([[_LEVELS**2, _LEVELS, 1.0]])).ravel()


class Likeness:
    """The colours that the target has and its surroundings lack."""

    def __init__(self) -> None:
        self._target = np.zeros(_BINS)
        self._around = np.zeros(_BINS)
        self._learnt_s = 0.0
        self._usual = 1.0
        self._scores = np.ones(_BINS)

    def learn(self, target: Array, weights: Array, around: Array, dt: float) -> None:
        """Take in the colour bins of the target's cells, their weights, and those around it."""
        self._learnt_s += dt
        share = max(dt / self._learnt_s, -math.expm1(-dt / _MEMORY_S))
        own = np.bincount(target, weights, _BINS) / weights.sum()
        # Judged before it is learnt, as later frames will be.
        self._usual += share * (float(own @ self._scores) - self._usual)
        self._target += share * (own - self._target)
        self._around += share * (
            np.bincount(around, minlength=_BINS) / max(len(around), 1) - self._around
        )
        self._scores = (self._target / (self._target + self._around + 0.003)) ** 2

    def of(self, bins: Array) -> Array:
        """Return how like the target each colour bin is; the target's own cells average 1."""
        likeness: Array = self._scores[bins] / max(self._usual, 0.02)
        return likeness
