"""Detections: what one picture says is where."""

import math
from enum import Enum, auto
from typing import NamedTuple

from saccadia.hal.geometry import Pinhole, Pose
from saccadia.hal.support.arrays import Array, Image


def size_of(half_size: Array) -> float:
    """Return a box's size: the geometric mean of its width and height."""
    return 2 * math.sqrt(math.prod(half_size.tolist()))


class Picture(NamedTuple):
    """An RGB picture, with the pose and time of its exposure."""

    image: Image
    camera: Pinhole
    pose: Pose
    time: float


class Source(Enum):
    """Where a detection comes from."""

    MOTION = auto()
    CUE = auto()
    """A user's map, or the viewer's, which also marks what stands still."""
    BOX = auto()
    """A detector, or an operator."""
    APPEARANCE = auto()


class Detection(NamedTuple):
    """One thing at one time, in radians and seconds. Pairs are pan and tilt."""

    source: Source
    time: float
    direction: Array
    half_size: Array
    velocity: Array | None = None
    score: float = 1.0
    """From 0 to 1: how surely it is a thing, and not clutter."""
    saliency: float = 3.0
    """About 1 for a plain mover; by default more, as a user has asked for such things."""
    rarity: float = 1.0
    """From 0 to 1: one over the number of things that move as it does."""
    solidity: float = 1.0
    """From 0 to 1: whether it moves as a solid thing can, unlike an insect, a flake or light."""
    rate_noise: float = 0.0
    """The standard deviation of its velocity."""
    is_fixed: bool = False
    """Whether it flows as the head turns, like a speck on the lens or the one that is pursued."""
    label: str | None = None
    colours: Array | None = None
    """Its colour signature."""

    @property
    def speed(self) -> float:
        """The length of its velocity; 0 if that is unknown."""
        return 0.0 if self.velocity is None else math.hypot(*self.velocity.tolist())

    @property
    def is_blob(self) -> bool:
        """Whether it is a group of cells, which may be a part of a thing, or several things."""
        return self.source in (Source.MOTION, Source.CUE)
