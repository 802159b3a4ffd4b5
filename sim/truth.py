"""Ground truth: what is really in the world. It travels only in `info`."""

from typing import NamedTuple

from saccadia.hal.geometry import AngularSize, AngularVelocity, Pose
from saccadia.hal.support.arrays import Array


class TruthTarget(NamedTuple):
    """One thing in the world as seen from the head, in radians."""

    id: int
    kind: str
    direction: Pose
    """The centre of its bounding box."""
    half_size: AngularSize
    """Half its bounding box's extent in pan and in tilt."""
    velocity: AngularVelocity
    distance_m: float
    """0 on footage, where it is not known."""
    visible: bool
    """Whether it is in line of sight, wherever the camera points."""
    worth: bool
    """Whether the scenario counts it as worth looking at now."""
    outline: Array | None = None
    """On footage with masks: its polygon, as n × 2 pan and tilt."""


class Truth(NamedTuple):
    """The world at one instant, in seconds from the episode's start."""

    time: float
    pose: Pose
    """Where the head really points."""
    targets: tuple[TruthTarget, ...]
    followed: int | None = None
    """In the follow task: the id of the one that the policy was shown."""


class PixelBox(NamedTuple):
    """A target's box in one picture, cut to that picture: its top left corner, width and height."""

    id: int
    kind: str
    x: float
    y: float
    w: float
    h: float
