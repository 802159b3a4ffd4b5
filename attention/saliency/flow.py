"""Optical flow between two aligned grey pictures, one vector a cell.

Every vector says how far the content of a cell has come since the earlier picture, in pixels.
"""

from typing import NamedTuple

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

_MOST_POINTS = 260
"""Beyond this many changed cells, flow is measured at some and spread to the others."""
_CRITERIA = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.03)


class CellFlow(NamedTuple):
    """Flow at some cells of the grid."""

    cells: Array
    """Flat indices into the grid."""
    shift_px: Array
    """n × 2."""
    mismatch: Array
    """The mean grey difference that is left once the shift is undone."""


def cell_means(picture: Array, cell_px: int) -> Array:
    """Average `picture`, whose sides are multiples of `cell_px`, over each cell."""
    size = (picture.shape[1] // cell_px, picture.shape[0] // cell_px)
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def cell_centres(cells: Array, columns: int, cell_px: int) -> Array:
    """Return the n × 2 pixel at the centre of each flat cell index."""
    centres = np.empty((len(cells), 2), np.float32)
    centres[:, 1], centres[:, 0] = np.divmod(cells, columns)
    return centres * cell_px + (cell_px - 1) / 2


def track(
    before: Image, after: Image, points: Array, guesses: Array, window_px: int, levels: int = 2
) -> tuple[Array, Array]:
    """Find by Lucas-Kanade where n × 2 `points` of `after` were in `before`, near `guesses`.

    Returns:
        How much further each has come than was guessed, and its mismatch, which is inf if lost.
    """
    origins, found, mismatch = cv2.calcOpticalFlowPyrLK(
        after,
        before,
        points,
        guesses.copy(),
        winSize=(window_px, window_px),
        maxLevel=levels,
        criteria=_CRITERIA,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    return (guesses - origins) * found, np.where(found[:, 0], mismatch[:, 0], np.inf)


def sparse_flow(before: Image, after: Image, changed: Array, cell_px: int, levels: int) -> CellFlow:
    """Measure flow only at the `changed` cells, which are few in most frames."""
    cells = np.flatnonzero(changed)
    if not len(cells):
        return CellFlow(cells, np.empty((0, 2), np.float32), np.empty(0, np.float32))
    points = cell_centres(cells, changed.shape[1], cell_px)
    measured: Array | slice = slice(None)
    nearest: Array | slice = slice(None)
    if len(cells) > _MOST_POINTS:
        block_px = cell_px * np.ceil(np.sqrt(len(cells) / _MOST_POINTS))
        blocks = (points // block_px).astype(np.intp)
        _, measured, nearest = np.unique(
            blocks[:, 1] * changed.shape[1] + blocks[:, 0], return_index=True, return_inverse=True
        )
    shift, mismatch = track(before, after, points[measured], points[measured], cell_px + 3, levels)
    return CellFlow(cells, shift[nearest], mismatch[nearest])


def farneback_flow(before: Image, after: Image, cell_px: int) -> CellFlow:
    """Measure Farnebäck's dense flow, as the paper does, and average it over every cell."""
    backward: Array = np.empty((*after.shape, 2), np.float32)
    backward = cv2.calcOpticalFlowFarneback(after, before, backward, 0.5, 3, 15, 3, 5, 1.2, 0)
    shift = -cell_means(backward, cell_px).reshape(-1, 2)
    return CellFlow(np.arange(len(shift)), shift, np.zeros(len(shift), np.float32))
