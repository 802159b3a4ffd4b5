"""What a detector found in one picture."""

from typing import NamedTuple

from saccadia.hal.geometry import Pose
from saccadia.robot.env.box import Box


class ScoredBox(NamedTuple):
    """One thing that a detector found."""

    box: Box
    score: float = 1.0
    label: str | None = None
    """Its class: a name, or else the detector's number for it, as text."""


class DetectorResult(NamedTuple):
    """The boxes in one picture. The head may have turned since, so they go with its pose."""

    time: float
    """When the picture was exposed, on the clock of `Policy.time`."""
    pose: Pose
    """Where the head pointed then."""
    boxes: tuple[ScoredBox, ...]
    """In pixels of the picture that the policy is shown."""
