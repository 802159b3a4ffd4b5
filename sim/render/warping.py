"""Where flat pictures land in a camera's view, worked out for many at once.

A sheet is a matrix of seven columns in homogeneous coordinates. The first three take a picture's
pixels to points, and the last four are the points at its corners.
"""

from typing import NamedTuple

import numpy as np

from saccadia.hal.arrays import Array

_NEAREST = 1e-4


class Landing(NamedTuple):
    """The part of the view that one picture may cover."""

    sheet: int
    window: tuple[slice, slice]
    size: tuple[int, int]
    homography: Array
    """From the picture's pixels to the window's."""


def sheet(pixels_to_points: Array, width: int, height: int) -> Array:
    """Build the sheet of a picture. Its corners run clockwise from the top left pixel."""
    corners = [(0, width - 1, width - 1, 0), (0, 0, height - 1, height - 1), (1, 1, 1, 1)]
    return np.hstack([pixels_to_points, pixels_to_points @ corners])


def landings(projected: Array, width: int, height: int) -> list[Landing]:
    """Find which of n × 3 × 7 sheets, already in a camera's pixels, reach into its view."""
    found = []
    for index, ((a, b, c, d), (e, f, g, h), (p, q, r, s)) in enumerate(projected[..., 3:].tolist()):
        if p > _NEAREST and q > _NEAREST and r > _NEAREST and s > _NEAREST:
            xs, ys = sorted((a / p, b / q, c / r, d / s)), sorted((e / p, f / q, g / r, h / s))
        else:
            xs, ys = _in_front([(a, e, p), (b, f, q), (c, g, r), (d, h, s)])
        if xs[0] < width - 1 and xs[-1] > 0 and ys[0] < height - 1 and ys[-1] > 0:
            left, top = int(xs[0]) if xs[0] > 0 else 0, int(ys[0]) if ys[0] > 0 else 0
            right = int(xs[-1]) + 2 if xs[-1] < width - 1 else width
            bottom = int(ys[-1]) + 2 if ys[-1] < height - 1 else height
            found.append((index, left, top, right, bottom))
    if not found:
        return []
    boxes = np.array(found)
    homographies = projected[boxes[:, 0], :, :3]
    homographies[:, :2] -= boxes[:, 1:3, None] * homographies[:, 2:]
    return [
        Landing(index, (slice(top, bottom), slice(left, right)), (right - left, bottom - top), warp)
        for (index, left, top, right, bottom), warp in zip(found, homographies, strict=True)
    ]


def _in_front(corners: list[tuple[float, float, float]]) -> tuple[list[float], list[float]]:
    """Cut a quadrilateral at the camera's plane, and return its sorted x and y in pixels."""
    kept = []
    for (x, y, w), (next_x, next_y, next_w) in zip(corners, corners[1:] + corners[:1], strict=True):
        if w > _NEAREST:
            kept.append((x / w, y / w))
        if (w > _NEAREST) != (next_w > _NEAREST):
            share = (_NEAREST - w) / (next_w - w)
            kept.append(
                ((x + share * (next_x - x)) / _NEAREST, (y + share * (next_y - y)) / _NEAREST)
            )
    xs, ys = zip(*kept or [(-1.0, -1.0)], strict=True)
    return sorted(xs), sorted(ys)
