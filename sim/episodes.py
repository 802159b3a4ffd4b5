"""What a seed makes of a scenario: the world, whom to follow in it, and where the head starts."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from saccadia.hal.geometry import AngularSize, Pose
from saccadia.sim.footage.footage import Footage
from saccadia.sim.world.world import World


class Follow(NamedTuple):
    """The one that the policy is shown. With neither field, it is the first worth a look."""

    id: int | None = None
    box: tuple[Pose, AngularSize] | None = None
    """The centre and half the size of what to show, where the user drew it."""


class EpisodePlan(NamedTuple):
    """All that a simulated backend needs to begin an episode."""

    world: World | Footage
    rig: Mapping[str, Any] = {}
    """Changes to the rig, of which the policy is not told."""
    follow: Follow | None = None
    start: Pose | None = None
    """Where the head starts; by default on the one to follow, or else at home."""
