"""Scene cuts, told from past frames alone."""

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

_THUMBNAIL = (24, 16)
_LEAST_CHANGE = 12.0
"""Mean grey levels."""
_MOST_LIKENESS = 0.7
_SURPRISE = 2.5


class CutDetector:
    """A cut changes the picture much, suddenly and in its layout.

    A fast pan changes it as much but not suddenly, and a flash keeps the layout.
    """

    def __init__(self) -> None:
        self._before: Array | None = None
        self._usual_change = 0.0

    def update(self, image: Image) -> bool:
        """Say whether a new scene starts with this RGB picture. The first picture is no cut."""
        coarse = (4 * _THUMBNAIL[0], 4 * _THUMBNAIL[1])
        after = cv2.resize(cv2.resize(image, coarse), _THUMBNAIL, interpolation=cv2.INTER_AREA)
        before, self._before = self._before, after
        if before is None:
            return False
        change = float(cv2.absdiff(before, after).mean())
        is_sudden = change > max(_LEAST_CHANGE, _SURPRISE * self._usual_change)
        self._usual_change += (change - self._usual_change) / 2
        return is_sudden and _likeness(before, after) < _MOST_LIKENESS


def _likeness(first: Array, second: Array) -> float:
    """Return the correlation of two pictures; 0 if either is flat."""
    a, b = (picture - picture.mean(axis=(0, 1)) for picture in (first, second))
    return float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))
