"""Relief: where a small solid thing stands in front of its surroundings, as a poster does not."""

import cv2
import numpy as np

from saccadia.attention.search.zones import blur, without_holes
from saccadia.hal.support.arrays import Array

_WIDTHS = (1.0, 2.0)
"""The widest things that are picked out at each scale, in fovea radii."""
_SLENDER = 1.4
"""What is taller than this multiple of that width is a post or a leg."""
_THINNEST_CELLS = 3
_STEP = 0.02
"""A thing counts half if it stands out by this share of its distance."""


def relief(nearness: Array, fovea_cells: float) -> Array:
    """Return how surely each cell lies on a small solid thing, from 0 to 1.

    This is the top-hat transform of nearness along rows. An opening leaves a plane as it is,
    whatever its slope, and cuts off what is narrower than its window. Columns would not do,
    because nearness has no peak from a thing's top down to the floor in front of it.
    """
    solid = _opened(without_holes(nearness), _THINNEST_CELLS, _THINNEST_CELLS)
    total = np.zeros_like(nearness)
    for width in _WIDTHS:
        behind = _opened(solid, 1, width * fovea_cells)
        step = np.divide(solid - behind, solid, out=np.zeros_like(solid), where=solid > 0)
        stands_out = step**2 / (step**2 + _STEP**2)
        total += stands_out - _opened(stands_out, _SLENDER * width * fovea_cells, 1)
    return blur(total / len(_WIDTHS), 1)


def _opened(values: Array, rows: float, columns: float) -> Array:
    window = np.ones((round(rows) | 1, round(columns) | 1), np.uint8)
    return cv2.morphologyEx(values, cv2.MORPH_OPEN, window)
