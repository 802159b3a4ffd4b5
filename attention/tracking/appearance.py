"""Looks for a thing by its appearance, in what a camera that pointed at it would see."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.attention.tracking.detections import Picture, size_of
from saccadia.attention.tracking.staple import Staple
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image

_TARGET_PX, _MARGIN_PX = 30, 42
_NARROWEST = 6.0
"""The most that a thing's one side is taken to exceed its other."""
_COLOUR_SHARE = 0.3


class Sighting(NamedTuple):
    """The best place for a thing."""

    score: float
    direction: Array


class AppearanceModel:
    """A model of one thing, whose size is the geometric mean of its width and height."""

    def __init__(self, picture: Picture, direction: Array, half_size: Array) -> None:
        stretch = math.sqrt(min(max(half_size[0] / half_size[1], 1 / _NARROWEST), _NARROWEST))
        target_px = round(_TARGET_PX * stretch), round(_TARGET_PX / stretch)
        cell = Staple.CELL_PX
        width, height = (cell * math.ceil((side + _MARGIN_PX) / cell) for side in target_px)
        self._patch_px = width, height
        self._offsets = np.indices(self._patch_px).T - (np.array(self._patch_px) - 1) / 2
        patch = self._patch(picture, direction, size_of(half_size))
        self._staple = Staple(patch, target_px, _COLOUR_SHARE)

    def learn(self, picture: Picture, direction: Array, size: float, rate: float) -> None:
        """Replace a share `rate` of the model by what is there."""
        self._staple.learn(self._patch(picture, direction, size), rate)

    def find(
        self,
        picture: Picture,
        direction: Array,
        size: float,
        variance: Array | float = math.inf,
    ) -> Sighting:
        """Search round `direction`, which is known to `variance`."""
        lens = self._lens(size)
        response = self._staple.response(self._patch(picture, direction, size))
        spread = variance * lens.focal_px**2 + (0.3 * _TARGET_PX) ** 2
        prior = np.exp(-(np.square(self._offsets) / spread).sum(axis=2) / 2)
        row, column = np.unravel_index((response * prior).argmax(), prior.shape)
        found = lens.directions(np.array([column, row], float), Pose(*direction))
        return Sighting(float(response[row, column]), found)

    def _lens(self, size: float) -> Pinhole:
        """Return the camera that takes a patch of a thing of this size."""
        return Pinhole(*self._patch_px, _TARGET_PX / size)

    def _patch(self, picture: Picture, direction: Array, size: float) -> Image:
        return patch_towards(picture, self._lens(size), Pose(*direction))


def patch_towards(picture: Picture, lens: Pinhole, direction: Pose) -> Image:
    """Return what `lens` would have seen, pointed in `direction`."""
    # Rendering at twice the size and then averaging keeps a near target from aliasing.
    fine = lens.resized(2 * lens.width, 2 * lens.height)
    turn = picture.camera.homography(picture.pose, fine, direction)
    size = fine.width, fine.height
    patch = cv2.warpPerspective(picture.image, turn, size, borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(patch, (lens.width, lens.height), interpolation=cv2.INTER_AREA)
