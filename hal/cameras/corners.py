"""Corners spread over a grey picture, and where they are in the next."""

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array, Image

_ROUND_TRIP_PX = 0.5


def grid_corners(picture: Image, cell_px: int) -> Array:
    """Return the best corner in each cell of a grid, so that no one thing can outvote the scene."""
    cell = min(cell_px, *picture.shape)
    rows, columns = (side // cell for side in picture.shape)
    strength = cv2.cornerMinEigenVal(picture, 7)[: rows * cell, : columns * cell]
    cells = strength.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, -1)
    y, x = np.mgrid[:rows, :columns] * cell + np.divmod(cells.argmax(axis=2), cell)
    return np.stack([x.ravel(), y.ravel()], axis=1).astype(np.float32)


def track_corners(
    earlier: Image, later: Image, corners: Array, guess: Array
) -> tuple[Array, Array]:
    """Return the `corners` that can be tracked there and back, and their places in `later`.

    `guess` is the shift in pixels to search from: one for all, or one for each.
    """
    offset, seeded = guess.astype(np.float32), cv2.OPTFLOW_USE_INITIAL_FLOW
    found, status, _ = cv2.calcOpticalFlowPyrLK(
        earlier, later, corners, corners + offset, flags=seeded, minEigThreshold=1e-3
    )
    back = cv2.calcOpticalFlowPyrLK(later, earlier, found, found - offset, flags=seeded)[0]
    keep = (status.ravel() == 1) & (np.abs(back - corners).max(axis=1) < _ROUND_TRIP_PX)
    return corners[keep], found[keep]
