"""The `[generator]` table of a scenario file, which draws a new world for each seed."""

from typing import Any, Literal, NamedTuple

import numpy as np

from saccadia.hal.support.settings import Settings
from saccadia.sim.world.world import World


class GeneratedWorld(NamedTuple):
    """What one seed drew."""

    world: World
    rig: dict[str, Any]
    """Tables of a rig file. They never hold the camera's size, field of view or frame rate."""


class WorldGenerator(Settings):
    """A family of worlds."""

    kind: Literal["street", "lecture-hall", "porch", "empty"]
    split: Literal["development", "test"] = "development"

    def draw(self, task: str, rng: np.random.Generator) -> GeneratedWorld:
        """Draw a world for the task "watch", "follow" or "rest"."""
        return GeneratedWorld(World(), {})
