"""The camera's own motion, measured from the picture."""

import cv2
import numpy as np

from saccadia.attention.flow import cell_centres, track
from saccadia.hal.arrays import Array, Image

_BLOCKS = (6, 8)
"""One landmark is taken from each block of this grid, so that no one mover owns most of them."""
_FEWEST_LANDMARKS = 6
_AGREEMENT_PX = 0.5
_UNIT_PX = 100.0
_RIDGE = np.diag([0.1, 0.1, 1e-6, 0.1, 0.1, 1e-6, 0.3, 0.3])
"""Keeps a few landmarks in one corner from bending the whole picture."""


def warp(picture: Array, homography: Array) -> Array:
    """Move `picture` by `homography`, repeating its border where nothing is known."""
    size = (picture.shape[1], picture.shape[0])
    return cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)


def landmarks(texture: Array, cell_px: int) -> Array:
    """Return n × 2 pixels: the most textured cell of each block, where there is any texture."""
    (rows, columns), (down, across) = texture.shape, _BLOCKS
    height, width = (rows - 2) // down, (columns - 2) // across
    if not height or not width:
        return np.empty((0, 2), np.float32)
    top, left = (rows - height * down) // 2, (columns - width * across) // 2
    inner = texture[top : top + height * down, left : left + width * across]
    blocks = inner.reshape(down, height, across, width).swapaxes(1, 2).reshape(down * across, -1)
    row, column = np.divmod(blocks.argmax(axis=1), width)
    block_row, block_column = np.divmod(np.arange(down * across), across)
    cells = (top + block_row * height + row) * columns + left + block_column * width + column
    return cell_centres(cells[texture.ravel()[cells] > 0], columns, cell_px)


def leftover_motion(before: Image, after: Image, points: Array, trust: float) -> Array | None:
    """Return the homography that the scenery still shows between two aligned pictures.

    Args:
        before: The earlier picture, already moved by a guess at the camera's motion.
        after: The later picture.
        points: Landmarks in `after`.
        trust: How many extra votes a landmark has when it agrees with the guess. This keeps a bus
            that fills the view from being taken for the scenery.

    Returns:
        None if too few landmarks agree.
    """
    if len(points) < _FEWEST_LANDMARKS:
        return None
    shift, mismatch = track(before, after, points, window_px=12, levels=2)
    found = np.isfinite(mismatch)
    if found.sum() < _FEWEST_LANDMARKS:
        return None
    points, shift = points[found], shift[found]
    vectors = shift.view(np.complex64)[:, 0]
    length = abs(vectors)
    agree = abs(vectors[:, None] - vectors) < _AGREEMENT_PX + 0.15 * length
    leader = (agree.sum(axis=0) * (1 + trust * (length < _AGREEMENT_PX))).argmax()
    weight = agree[:, leader].astype(float)
    if weight.sum() < _FEWEST_LANDMARKS:
        return None
    return _fit_homography(points, shift, weight)


def _fit_homography(points: Array, shift: Array, weight: Array) -> Array:
    """Fit a homography near the identity, reweighting so that movers drop out."""
    centre = points.mean(axis=0)
    place = np.ones((len(points), 3))
    place[:, :2] = (points - centre) / _UNIT_PX
    design = np.zeros((len(points), 2, 8))
    design[:, 0, :3] = design[:, 1, 3:6] = place
    design[:, :, 6:] = -place[:, :2, None] * place[:, None, :2]
    design, wanted = design.reshape(-1, 8), shift.ravel()
    for scale_px in (0.3, 0.15, 0.0):
        weighted = design.T * weight.repeat(2)
        fit = np.linalg.solve(weighted @ design + _RIDGE, weighted @ wanted)
        if scale_px:
            squared = (design @ fit - wanted) ** 2
            weight = 1 / (1 + (squared[::2] + squared[1::2]) / scale_px**2) ** 2
    to_pixels = np.array([[_UNIT_PX, 0, centre[0]], [0, _UNIT_PX, centre[1]], [0, 0, 1]])
    fitted = np.eye(3) + np.append(fit, 0).reshape(3, 3) / _UNIT_PX
    homography: Array = to_pixels @ fitted @ np.linalg.inv(to_pixels)
    return homography
