"""The camera's own motion, measured from the picture."""

from functools import cache

import cv2
import numpy as np

from saccadia.attention.saliency.flow import cell_centres, track
from saccadia.hal.support.arrays import Array, Image

_BLOCKS = (6, 8)
"""One landmark is taken from each block of this grid, so that no one mover owns most of them."""
_FEWEST_LANDMARKS = 6
_AGREEMENT_PX = 0.5
_UNIT_PX = 100.0
_RIDGE = np.diag([0.1, 0.1, 1e-6, 0.1, 0.1, 1e-6, 0.3, 0.3])
"""Keeps a few landmarks in one corner from bending the whole picture."""
_IDENTITY = np.eye(3)
_SPARSE = 12
_TO_SPARSE = np.diag([1 / _SPARSE, 1 / _SPARSE, 1])


def align(before: Image, after: Image, homography: Array) -> Image:
    """Move `before` by `homography` and scale it to the brightness of `after`.

    That undoes the camera's turn, flicker and auto-exposure.
    """
    return turn(relight(before, after, homography), homography)


def turn(picture: Image, homography: Array) -> Image:
    """Move a picture by `homography`. Its border fills what is not known."""
    if np.abs(homography - _IDENTITY).max() < 1e-9:
        return picture
    size = picture.shape[::-1]
    return cv2.warpPerspective(picture, homography, size, borderMode=cv2.BORDER_REPLICATE)


def relight(before: Image, after: Image, homography: Array) -> Image:
    """Scale `before` to the brightness of `after`, into which `homography` moves it."""
    now = after[::_SPARSE, ::_SPARSE]
    to_sparse = _TO_SPARSE @ homography
    then = cv2.warpPerspective(before, to_sparse, now.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    return cv2.convertScaleAbs(before, alpha=brightening(then, now))


def brightening(before: Image, after: Image) -> float:
    """Return by what factor the light rose between two aligned pictures, whatever moved."""
    return median((after + np.float32(1)) / (before + np.float32(1)))


def median(values: Array) -> float:
    """Return the middle value, several times sooner than numpy does for a small array."""
    return float(np.sort(values, axis=None)[values.size // 2])


def landmarks(texture: Array, cell_px: int) -> Array:
    """Return n × 2 pixels: the most textured cell of each block, where there is any texture."""
    (rows, columns), (down, across) = texture.shape, _BLOCKS
    height, width = (rows - 2) // down, (columns - 2) // across
    if not height or not width:
        return np.empty((0, 2), np.float32)
    blocks = _blocks(rows, columns, height, width)
    cells = blocks[np.arange(len(blocks)), texture.ravel()[blocks].argmax(axis=1)]
    return cell_centres(cells[texture.ravel()[cells] > 0], columns, cell_px)


@cache
def _blocks(rows: int, columns: int, height: int, width: int) -> Array:
    down, across = _BLOCKS
    top, left = (rows - height * down) // 2, (columns - width * across) // 2
    inner = np.arange(rows * columns).reshape(rows, columns)[top:, left:][
        : height * down, : width * across
    ]
    return inner.reshape(down, height, across, width).swapaxes(1, 2).reshape(down * across, -1)


def leftover_motion(
    before: Image, after: Image, guess: Array, points: Array, trust: float, least_span: float = 0.0
) -> Array | None:
    """Return the homography that the scenery moved by, beyond `guess`.

    Args:
        before: The earlier picture.
        after: The later picture.
        guess: A homography from the one to the other.
        points: Landmarks in `after`.
        trust: How many extra votes a landmark has when it agrees with the guess. This keeps a bus
            that fills the view from being taken for the scenery.
        least_span: Landmarks overrule the guess only if they reach across this share of the width.
            Before a plain wall, the only ones are on the person who is being followed.

    Returns:
        None if too few landmarks agree.
    """
    if len(points) < _FEWEST_LANDMARKS:
        return None
    origins = cv2.perspectiveTransform(points[None], cv2.invert(guess)[1])[0]
    shift, mismatch = track(relight(before, after, guess), after, points, origins, window_px=12)
    found = mismatch < np.inf
    points, shift = points[found], shift[found]
    vectors = shift.view(np.complex64)[:, 0]
    length = abs(vectors)
    agree = abs(vectors[:, None] - vectors) < _AGREEMENT_PX + 0.15 * length
    support = agree.sum(axis=0)
    as_guessed = length < _AGREEMENT_PX
    x = points[:, 0] / after.shape[1]
    variance = (x * x) @ agree / support - (x @ agree / support) ** 2
    is_wide = as_guessed | (12 * variance >= least_span**2 - 1e-6)
    votes = support * (support >= _FEWEST_LANDMARKS) * is_wide * (1 + trust * as_guessed)
    if not votes.any():
        return None
    return _fit_homography(points, shift, agree[:, votes.argmax()].astype(float))


def _fit_homography(points: Array, shift: Array, weight: Array) -> Array:
    """Fit a homography near the identity, reweighting so that movers drop out."""
    x, y = (points.sum(axis=0) / len(points)).tolist()
    place = np.ones((len(points), 3))
    place[:, :2] = (points - (x, y)) / _UNIT_PX
    design: Array = np.zeros((len(points), 2, 8))
    design[:, 0, :3] = design[:, 1, 3:6] = place
    design[:, :, 6:] = -place[:, :2, None] * place[:, None, :2]
    design, wanted = design.reshape(-1, 8), shift.ravel().astype(float)
    for scale_px in (0.3, 0.15, 0.0):
        weighted = design.T * weight.repeat(2)
        fit: Array = cv2.solve(weighted @ design + _RIDGE, weighted @ wanted[:, None])[1].ravel()
        if scale_px:
            squared = (design @ fit - wanted) ** 2
            weight = 1 / (1 + (squared[::2] + squared[1::2]) / scale_px**2) ** 2
    to_pixels = np.array([[_UNIT_PX, 0, x], [0, _UNIT_PX, y], [0, 0, 1]])
    fitted = np.eye(3)
    fitted.ravel()[:8] += fit / _UNIT_PX
    homography: Array = to_pixels @ fitted @ cv2.invert(to_pixels)[1]
    return homography
