"""Scaling of a map, in size and in value."""

import cv2

from saccadia.hal.support.arrays import Array


def resize(picture: Array, size: tuple[int, int]) -> Array:
    """Scale a picture or map to `size` (width, height), without aliasing or blocks."""
    if picture.shape[1::-1] == size:
        return picture
    method = cv2.INTER_AREA if picture.shape[1] > size[0] else cv2.INTER_LINEAR
    return cv2.resize(picture, size, interpolation=method)


def unit_range(values: Array) -> Array:
    """Stretch a map over 0 to 1; a flat one becomes 0."""
    shifted: Array = values - values.min()
    return shifted / (shifted.max() or 1)
