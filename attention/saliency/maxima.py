"""Local maxima of a saliency map."""

import cv2
import numpy as np

from saccadia.hal.support.arrays import Array

_WINDOW = np.ones((5, 5), np.uint8)
"""A maximum has nothing higher within two cells."""


def local_maxima(saliency: Array, most: int) -> tuple[Array, Array]:
    """Find the highest positive local maxima of a float32 map.

    A plateau, which a histogram's few values make common, gives one maximum at its centre. The
    map's flat background gives none.

    Args:
        saliency: The map.
        most: How many to return at most.

    Returns:
        Their n × 2 (x, y) in the map's cells and their n values, highest first.
    """
    is_peak = (saliency >= cv2.dilate(saliency, _WINDOW)) & (saliency > max(0, saliency.min()))
    count, labels = cv2.connectedComponents(is_peak.view(np.uint8))
    rows, columns = np.nonzero(is_peak)
    plateau = labels[rows, columns] - 1
    size = np.bincount(plateau, minlength=count - 1)
    x, y, value = (
        np.bincount(plateau, weights, count - 1) / size
        for weights in (columns, rows, saliency[rows, columns])
    )
    best = np.argsort(-value, kind="stable")[:most]
    return np.column_stack((x[best], y[best])), value[best]
