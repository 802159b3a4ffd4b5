"""Gaussian noise, taken in stretches from a bank, as drawing it afresh is slow."""

import math
from functools import lru_cache
from statistics import NormalDist

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array

NOISE_LEVELS = 40
"""The bank holds one standard deviation as this many levels either side of 128."""
_LEAST_BANK = 1 << 20


class Noise:
    """Supplies uint8 noise for pictures of up to `picture_bytes`."""

    def __init__(self, picture_bytes: int, rng: np.random.Generator) -> None:
        self._bank, self._rng, self._at = _bank(picture_bytes), rng, 0

    def take(self, shape: tuple[int, ...]) -> Array:
        """Return the next picture's noise, which must not be written to."""
        size = math.prod(shape)
        # Long jumps keep one frame's noise from being a shifted copy of the last, which is flow.
        room = len(self._bank) - size
        self._at = (self._at + int(room * (0.25 + self._rng.random() / 2))) % room
        return self._bank[self._at : self._at + size].reshape(shape)


@lru_cache(maxsize=2)
def _bank(picture_bytes: int) -> Array:
    quantiles = np.array([NormalDist().inv_cdf((level + 0.5) / 256) for level in range(256)])
    levels = np.rint(128 + NOISE_LEVELS * quantiles).astype(np.uint8)
    lots = np.random.default_rng(0).bytes(picture_bytes + max(picture_bytes, _LEAST_BANK))
    return cv2.LUT(np.frombuffer(lots, np.uint8)[None], levels)[0]  # type: ignore[no-any-return]
