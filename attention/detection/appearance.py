"""Looks for a thing by its appearance, in what a camera that pointed at it would see."""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention.detection.correlation import CorrelationFilter, Features
from saccadia.attention.detection.detections import Picture, size_of
from saccadia.attention.detection.patches import patch_layout, patch_towards
from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array

_TARGET_PX, _MARGIN_PX = 30, 42
_LEAST_SPREAD_PX = 9
"""However well a thing's place is known, it is looked for this far round it."""
_MOST_GROWTH, _LARGEST = 0.1, math.radians(90)


class Sighting(NamedTuple):
    """The best place for a thing."""

    score: float
    """About 1 for the thing as it usually looks, and 0 for nothing like it."""
    direction: Array


class AppearanceModel:
    """A model of one thing, whose size is the geometric mean of its width and height."""

    def __init__(self, picture: Picture, direction: Array, half_size: Array) -> None:
        aspect = half_size[0] / half_size[1]
        target_px, self._patch_px = patch_layout(aspect, _TARGET_PX, _MARGIN_PX)
        self._offsets = [np.arange(side) - (side - 1) / 2 for side in self._patch_px]
        patch = patch_towards(picture, self._lens(size_of(half_size)), Pose(*direction))
        self._filter = CorrelationFilter(patch, target_px)

    def find(
        self, picture: Picture, direction: Array, size: float, variance: Array | float = math.inf
    ) -> Sighting:
        """Search round `direction`, which is known to `variance`."""
        lens = self._lens(size)
        response = self._filter.response(self._features(picture, direction, size))
        spreads = np.broadcast_to(variance * lens.focal_px**2 + _LEAST_SPREAD_PX**2, 2)
        across, down = (
            np.exp(-(x**2) / s / 2) for x, s in zip(self._offsets, spreads, strict=True)
        )
        row, column = np.unravel_index((response * np.outer(down, across)).argmax(), response.shape)
        found = lens.directions(np.array([column, row], float), Pose(*direction))
        return Sighting(float(response[row, column]), found)

    def learn(self, picture: Picture, direction: Array, size: float, rate: float) -> float:
        """Replace a share `rate` of the model by what is there, and return how it has grown."""
        features = self._features(picture, direction, size)
        growth = self._filter.growth(features)
        self._filter.learn(features, rate)
        return min(max(growth, -_MOST_GROWTH), _MOST_GROWTH * (size < _LARGEST))

    def _lens(self, size: float) -> Pinhole:
        """Return the camera that takes a patch of a thing of this size."""
        return Pinhole(*self._patch_px, _TARGET_PX / size)

    def _features(self, picture: Picture, direction: Array, size: float) -> Features:
        return self._filter.features(patch_towards(picture, self._lens(size), Pose(*direction)))
