"""Turns a real camera's pictures into those of the rig's ideal, upright pinhole."""

import math

import cv2
import numpy as np

from saccadia.hal.geometry import Pinhole
from saccadia.hal.spec import CameraSpec
from saccadia.hal.support.arrays import Array, Image


def source_pinhole(spec: CameraSpec, size: tuple[int, int]) -> Pinhole:
    """Return the geometry of a camera whose own pictures have `size`, width first."""
    if spec.lens_fov_deg is not None:
        return Pinhole.from_fov(*size, math.radians(spec.lens_fov_deg))
    return Pinhole(*size, spec.pinhole.focal_px * crop_scale(spec, size))


def crop_scale(spec: CameraSpec, size: tuple[int, int]) -> float:
    """Return how many of the camera's own pixels make one of the rig's, in the largest crop."""
    width, height = size[::-1] if round(spec.roll_deg / 90) % 2 else size
    return min(width / spec.width, height / spec.height)


class Lens:
    """Undistorts, rolls upright, crops and scales pictures of one size, in a single warp."""

    def __init__(self, spec: CameraSpec, size: tuple[int, int]) -> None:
        self.size = size
        source, ideal = source_pinhole(spec, size), spec.pinhole
        # Warping samples only four pixels, so a much larger picture is first halved.
        self._halvings = max(0, math.floor(math.log2(source.focal_px / ideal.focal_px) + 0.01))
        matrix = source.matrix.copy()
        matrix[:2, 2] += 0.5
        matrix[:2] /= 2**self._halvings
        matrix[:2, 2] -= 0.5
        distortion = np.zeros(5)
        distortion[: len(spec.distortion)] = spec.distortion
        roll = cv2.Rodrigues(np.array([0.0, 0.0, math.radians(spec.roll_deg)]))[0]
        self._maps: tuple[Array, Array] = cv2.initUndistortRectifyMap(
            matrix, distortion, roll, ideal.matrix, (spec.width, spec.height), cv2.CV_32FC1
        )

    def __call__(self, picture: Image, method: int = cv2.INTER_LINEAR) -> Image:
        """Return `picture` as the rig's pinhole would have taken it."""
        halving = cv2.INTER_AREA if method == cv2.INTER_LINEAR else method
        for _ in range(self._halvings):
            picture = cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=halving)
        return cv2.remap(picture, *self._maps, method, borderMode=cv2.BORDER_REPLICATE)
