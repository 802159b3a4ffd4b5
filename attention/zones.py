"""Parts of the head's range that the user wants ignored or favoured."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from saccadia.hal.support.arrays import Array
from saccadia.hal.support.settings import Settings


class Zone(Settings):
    """A rectangle in pan and tilt, so it stays on the same things wherever the head turns."""

    pan_deg: tuple[float, float] = (-180.0, 180.0)
    tilt_deg: tuple[float, float] = (-90.0, 90.0)

    @model_validator(mode="after")
    def _check_ranges(self) -> Self:
        for name, ends, end in (("pan", self.pan_deg, 180), ("tilt", self.tilt_deg, 90)):
            if ends[0] == ends[1] or max(map(abs, ends)) > end:
                raise ValueError(f"{name}_deg must be two different angles within ±{end}")
        return self

    def holds(self, directions: Array, margin: float = 0.0) -> Array:
        """Tell which of (..., 2) directions lie in the zone, or within `margin` radians of it."""
        low, high = _corners(self.pan_deg, self.tilt_deg)
        # Measured round the circle, as a picture's pan may run on past ±180°.
        inside: Array = ((directions - (low - margin)) % math.tau <= high - low + 2 * margin).all(
            axis=-1
        )
        return inside


@lru_cache(maxsize=1024)
def _corners(pan_deg: tuple[float, float], tilt_deg: tuple[float, float]) -> Array:
    corners: Array = np.radians(np.sort((pan_deg, tilt_deg)).T)
    return corners


class PriorityZone(Zone):
    """A zone in which things count for more."""

    weight: float = Field(default=3.0, gt=0, le=100)
    """Saliency is multiplied by this."""


_SPILL = math.radians(1.5)
"""A mover also changes the cells just beside it."""


def ignored(zones: Sequence[Zone], directions: Array) -> Array:
    """Tell which of (..., 2) directions any of `zones` covers."""
    covered = np.zeros(directions.shape[:-1], bool)
    for zone in zones:
        covered |= zone.holds(directions, _SPILL)
    return covered


def priority(zones: Sequence[PriorityZone], directions: Array) -> Array:
    """Return the weight of each of (..., 2) directions."""
    weights = np.ones(directions.shape[:-1])
    for zone in zones:
        weights[zone.holds(directions)] = zone.weight
    return weights
