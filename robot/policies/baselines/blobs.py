"""Groups changed pixels into blobs."""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole
from saccadia.hal.support.arrays import Array, Image


def find_blobs(
    mask: Image, camera: Pinhole, merge_deg: float, smallest_deg2: float
) -> tuple[Array, Array]:
    """Return the n × 4 boxes and the n × 2 centroids of a mask's blobs, in `camera`'s pixels.

    Args:
        mask: The changed pixels.
        camera: Its geometry.
        merge_deg: Pixels this close together belong to one blob.
        smallest_deg2: Blobs of less area are left out.
    """
    px_per_deg = math.radians(camera.focal_px)
    side = min(int(merge_deg * px_per_deg / 2) * 2 + 1, camera.width | 1)
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    _, _, stats, centres = cv2.connectedComponentsWithStats(mask)
    large = stats[1:, cv2.CC_STAT_AREA] >= smallest_deg2 * px_per_deg**2
    return stats[1:, :4][large], centres[1:][large]
