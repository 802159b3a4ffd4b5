"""Ground truth: what is really in the world. It travels only in `info`."""

from typing import NamedTuple

from saccadia.hal.geometry import AngularSize, AngularVelocity, Pose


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
    visible: bool
    """Whether it is in line of sight, wherever the camera points."""
    worth: bool
    """Whether the scenario counts it as worth looking at now."""


class Truth(NamedTuple):
    """The world at one instant, in seconds from the episode's start."""

    time: float
    pose: Pose
    """Where the head really points."""
    targets: tuple[TruthTarget, ...]


class PixelBox(NamedTuple):
    """A target's box in one picture, cut to that picture: its top left corner, width and height."""

    id: int
    kind: str
    x: float
    y: float
    w: float
    h: float
