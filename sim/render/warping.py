"""Where flat pictures land in a camera's view, worked out for many at once.

A quad is a matrix of seven columns in homogeneous coordinates. The first three take a picture's
pixels to points, and the last four are the points at its corners.
"""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from saccadia.hal.support.arrays import Array

Footprint: TypeAlias = tuple[int, list[int], Array]
"""A quad's index; the left, top, right and bottom of the window of the view that it may cover;
and the homography from its picture's pixels to the window's."""

_NEAREST = 1e-4


def quad(pixels_to_points: Array, width: int, height: int) -> Array:
    """Build the quad of a picture. Its corners run clockwise from the top left pixel."""
    corners = [(0, width - 1, width - 1, 0), (0, 0, height - 1, height - 1), (1, 1, 1, 1)]
    return np.hstack([pixels_to_points, pixels_to_points @ corners])


def footprints(projected: Array, width: int, height: int) -> Iterator[Footprint]:
    """Find which of n × 3 × 7 quads, already in a camera's pixels, reach into its view."""
    # Corners come first, since numpy reduces a leading axis much faster than a short last one.
    corners = projected[..., 3:].transpose(2, 0, 1).copy()
    depths = corners[..., 2:]
    pixels = corners[..., :2] / np.maximum(depths, _NEAREST)
    boxes = np.hstack([pixels.min(axis=0), pixels.max(axis=0) + 1])
    if depths.min(initial=1) < _NEAREST:
        for index in np.flatnonzero(depths.min(axis=0) < _NEAREST).tolist():
            boxes[index] = _box_in_front(corners[:, index].tolist())
    boxes = np.minimum(np.maximum(boxes, 0), (width, height, width, height)).astype(int)
    homographies = projected[..., :3].copy()
    homographies[:, :2] -= boxes[:, :2, None] * homographies[:, 2:]
    for index, box in enumerate(boxes.tolist()):
        if box[0] < box[2] and box[1] < box[3]:
            yield index, box, homographies[index]


def _box_in_front(corners: list[list[float]]) -> tuple[float, float, float, float]:
    """Cut a quadrilateral at the camera's plane, and return the box round what is left."""
    kept = []
    for (x, y, w), (to_x, to_y, to_w) in zip(corners, corners[1:] + corners[:1], strict=True):
        if w > _NEAREST:
            kept.append((x / w, y / w))
        if (w > _NEAREST) != (to_w > _NEAREST):
            share = (_NEAREST - w) / (to_w - w)
            kept.append(((x + share * (to_x - x)) / _NEAREST, (y + share * (to_y - y)) / _NEAREST))
    xs, ys = zip(*kept or [(-1.0, -1.0)], strict=True)
    return min(xs), min(ys), max(xs) + 1, max(ys) + 1
