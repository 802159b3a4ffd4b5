"""A thing's colours from top to bottom, by which it is told from others."""

import cv2
import numpy as np

from saccadia.attention.tracking.detections import Picture
from saccadia.hal.support.arrays import Array

_BANDS, _BINS = 3, 8
_SAMPLES = (8, 6 * _BANDS)
_CORE = np.array([0.6, 0.9])
"""The share of a box, across and down, that is mostly the thing and not its background."""
_CENTRES = np.array([np.linspace(10, 230, _BINS), *[np.linspace(93, 163, _BINS)] * 2], np.float32)
_WIDTHS = np.diff(_CENTRES)[:, :1]


def colour_signature(picture: Picture, direction: Array, half_size: Array) -> Array | None:
    """Return unit histograms of L, a and b in each band of a box; None if it is out of view."""
    image, camera, pose, _ = picture
    corners = camera.pixels(direction + np.array([[1], [-1]]) * _CORE * half_size, pose)
    (left, top), (right, bottom) = np.rint(corners.clip(0, 1e4)).astype(int).tolist()
    crop = image[top : bottom + 1, left : right + 1]
    if min(crop.shape[:2]) < 2:
        return None
    lab = cv2.cvtColor(cv2.resize(crop, _SAMPLES), cv2.COLOR_RGB2Lab).reshape(_BANDS, -1, 3, 1)
    apart = (lab.clip(_CENTRES[:, :1], _CENTRES[:, -1:]) - _CENTRES) / _WIDTHS
    signature: Array = np.sqrt((1 - np.abs(apart)).clip(0).mean(axis=1).ravel() / (3 * _BANDS))
    return signature


def colour_distance(ours: Array | None, theirs: Array | None) -> float:
    """Return the Hellinger distance between two signatures, from 0 to 1; 0 if one is unknown."""
    if ours is None or theirs is None:
        return 0.0
    return float(
        np.sqrt(max(0.0, 1 - ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)))
    )
