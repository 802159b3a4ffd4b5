"""A thing's colours from top to bottom, by which it is told from others."""

import cv2
import numpy as np

from saccadia.attention.detection.detections import Picture
from saccadia.hal.support.arrays import Array

_BANDS, _BINS = 4, 8
_SAMPLES = (15, 6 * _BANDS)
_CROP = np.array([1.5, 0.9])
"""The share of a box that is sampled, across and down. Its outer columns are background."""
_CORE = slice(3, -3)
_LAB_WEIGHTS, _CONTRAST = np.array([1, 2, 2], np.float32), 50.0
"""A pixel that differs this much from the background beside it counts for half."""
_CENTRES = np.array([np.linspace(40, 230, _BINS), *[np.linspace(98, 158, _BINS)] * 2], np.float32)
_WIDTHS = np.diff(_CENTRES)[:, :1]


def colour_signature(picture: Picture, direction: Array, half_size: Array) -> Array | None:
    """Return unit histograms of L, a and b in each band of a box; None if it is out of view."""
    image, camera, pose, _ = picture
    corners = camera.pixels(direction + np.array([[1], [-1]]) * _CROP * half_size, pose)
    (left, top), (right, bottom) = np.rint(corners.clip(0, 1e4)).astype(int).tolist()
    crop = image[top : bottom + 1, left : right + 1]
    if min(crop.shape[:2]) < 2:
        return None
    samples = cv2.resize(crop, _SAMPLES, interpolation=cv2.INTER_AREA)
    lab = cv2.cvtColor(samples, cv2.COLOR_RGB2Lab).astype(np.float32)
    core, sides = lab[:, _CORE], lab[:, [0, -1], None].swapaxes(0, 1)
    contrast = np.square((core - sides) * _LAB_WEIGHTS).sum(axis=3).min(axis=0)
    weights = (contrast / (contrast + _CONTRAST**2) + 0.05).reshape(_BANDS, 1, -1)
    core[..., 0] = np.sqrt(255 * core[..., 0])  # Most coats are dark.
    values = core.reshape(_BANDS, -1, 3, 1).clip(_CENTRES[:, :1], _CENTRES[:, -1:])
    votes = (1 - np.abs(values - _CENTRES) / _WIDTHS).clip(0).reshape(_BANDS, -1, 3 * _BINS)
    shares = weights @ votes / weights.sum(axis=2, keepdims=True)
    signature: Array = np.sqrt(shares.ravel() / (3 * _BANDS))
    return signature


def colour_distance(ours: Array | None, theirs: Array | None) -> float:
    """Return the Hellinger distance between two signatures, from 0 to 1; 0 if one is unknown."""
    if ours is None or theirs is None:
        return 0.0
    return float(
        np.sqrt(max(0.0, 1 - ours @ theirs / np.linalg.norm(ours) / np.linalg.norm(theirs)))
    )
