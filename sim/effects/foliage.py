"""A picture of a leafy bough, bent by the wind."""

import math

import cv2
import numpy as np

from saccadia.hal.support.arrays import Image

_DRAWN_PX, _TWIGS, _LEAVES_A_TWIG = 384, 14, 16
_BARK, _LEAF = (70, 52, 36, 255), np.array([72, 122, 48])
_SWAY_HZ, _FLUTTER_HZ, _GUST_HZ = (0.4, 0.9), (1.2, 3.0), 0.17
_SWAY, _FLUTTER = 0.06, 0.015
"""How far the tip swings, and each spray of leaves, as shares of the picture in a fresh breeze."""
_SPRAYS = 6
"""The bough bends as a grid of this many points each way does."""


class WavingBough:
    """It swings as a whole about its foot, in gusts, while each spray flutters at its own rate."""

    def __init__(self, sway: float, size: tuple[int, int], rng: np.random.Generator) -> None:
        self._size = size
        self._rgba = cv2.resize(_bough(rng), size, interpolation=cv2.INTER_AREA)
        self._at_rest = np.dstack(np.meshgrid(*map(np.arange, size))).astype(np.float32)
        self._reach_px = sway * np.linspace(0.2, 1, _SPRAYS)[:, None] * size
        self._sway_hz = rng.uniform(*_SWAY_HZ, 2)
        self._flutter_hz = rng.uniform(*_FLUTTER_HZ, (_SPRAYS, _SPRAYS, 2))
        self._lead_s = rng.uniform(100, 1000)

    def rgba_at(self, time: float) -> Image:
        """Return its colour weighted by cover, and the cover in alpha."""
        turns = math.tau * (time + self._lead_s)
        gust = 0.75 + 0.25 * math.sin(_GUST_HZ * turns)
        bend = _SWAY * np.sin(self._sway_hz * turns) + _FLUTTER * np.sin(self._flutter_hz * turns)
        shifts = cv2.resize((gust * bend * self._reach_px).astype(np.float32), self._size)
        return cv2.remap(self._rgba, self._at_rest + shifts, None, cv2.INTER_LINEAR)


def _bough(rng: np.random.Generator) -> Image:
    """Draw a branch that grows from the left, with twigs on both sides and room to swing."""
    rgba = np.zeros((_DRAWN_PX, _DRAWN_PX, 4), np.uint8)
    foot, tip = _DRAWN_PX * np.array([(0.02, 0.55), (0.75, 0.48)])
    cv2.line(rgba, foot.astype(int).tolist(), tip.astype(int).tolist(), _BARK, 7)
    for twig, along in enumerate(np.linspace(0.05, 1, _TWIGS)):
        root = foot + along * (tip - foot)
        angle = (-1) ** twig * rng.uniform(0.7, 1.4) * (1.2 - 0.6 * along)
        growth = _DRAWN_PX * rng.uniform(0.2, 0.36) * np.array([0.6, 1])
        growth *= math.cos(angle), math.sin(angle)
        cv2.line(rgba, root.astype(int).tolist(), (root + growth).astype(int).tolist(), _BARK, 3)
        for share in rng.uniform(0.15, 1, _LEAVES_A_TWIG):
            x, y = (root + share * growth + rng.normal(0, 12, 2)).tolist()
            colour = (*(_LEAF * rng.uniform(0.35, 1.7)).tolist(), 255)
            cv2.ellipse(rgba, ((x, y), (32, 15), rng.uniform(0, 180)), colour, -1)
    return rgba
