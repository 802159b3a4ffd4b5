"""The `[generator]` table of a scenario file, which draws a new world for each seed."""

from typing import Any, Literal, NamedTuple

import numpy as np

from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import Settings
from saccadia.sim.generators.disturbances import draw_conditions
from saccadia.sim.generators.hall import lecture_hall
from saccadia.sim.generators.porch import porch
from saccadia.sim.generators.site import Site
from saccadia.sim.generators.splits import DEVELOPMENT, TEST
from saccadia.sim.generators.street import street
from saccadia.sim.world.world import World

_LAYOUTS = {"street": street, "lecture-hall": lecture_hall, "porch": porch}
_TASKS = {
    "street": ("watch", "follow", "rest"),
    "lecture-hall": ("follow", "rest"),
    "porch": ("watch", "follow", "rest"),
    "empty": ("rest",),
}


class GeneratedWorld(NamedTuple):
    """What one seed drew."""

    world: World
    rig: dict[str, Any]
    """Tables of a rig file. They never hold the camera's size, field of view or frame rate."""


class WorldGenerator(Settings):
    """A family of worlds."""

    kind: Literal["street", "lecture-hall", "porch", "empty"]
    """The place; "empty" is any of the others with nobody in it."""
    split: Literal["development", "test"] = "development"
    """Tune on the one, and publish on the other."""

    def check_task(self, task: str) -> None:
        """Refuse a task that this kind of world cannot set."""
        if task not in _TASKS[self.kind]:
            tasks = " or ".join(_TASKS[self.kind])
            raise InputError(f"a world of kind {self.kind!r} is for the task {tasks}, not {task!r}")

    def draw(self, task: str, rng: np.random.Generator) -> GeneratedWorld:
        """Draw a world for the task "watch", "follow" or "rest"."""
        self.check_task(task)
        split = DEVELOPMENT if self.split == "development" else TEST
        # One seed must not bring the same weather to every scenario of a benchmark.
        entropy = [int(rng.integers(2**63)), *f"{self.kind} {self.split} {task}".encode()]
        layout_rng, conditions_rng = np.random.default_rng(entropy).spawn(2)
        site = Site(split, layout_rng)
        kind = site.pick(list(_LAYOUTS)) if self.kind == "empty" else self.kind
        _LAYOUTS[kind](site, task)
        rig = draw_conditions(split, conditions_rng, kind == "lecture-hall", task == "rest")
        return GeneratedWorld(site.world(rig.pop("weather")), rig)
