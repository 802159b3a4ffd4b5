"""The description of a synthetic world, which is the `[world]` table of a scenario file.

World axes are x and y along the ground and z up. Headings turn left from x.
"""

import hashlib
import math
from pathlib import Path
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from saccadia.hal.support.settings import Settings
from saccadia.sim.shapes.catalogue import Asset, file_stamp
from saccadia.sim.weather import Weather
from saccadia.sim.world.angular import Flock, Onset, Wander
from saccadia.sim.world.motion import MotionModel, Point
from saccadia.sim.world.paths import Route, Stand

MAX_ACTORS = 1000
MAX_PROPS = 5000
_PLANTS = ("tree", "bush")
KINDS = {*get_args(Asset.model_fields["shape"].annotation), "foliage", "screen"} - {*_PLANTS}
"""The labels that actors have by default, or in a generated world."""


class Prop(Asset):
    """A piece of scenery, or a row of them. Scenery is the same for every seed."""

    at: Point = (0.0, 0.0, 0.0)
    """The centre of its base."""
    heading_deg: float = 0.0
    count: int = Field(default=1, ge=1, le=MAX_PROPS)
    step: Point = (0.0, 0.0, 0.0)
    """From each one in the row to the next."""
    name: str = ""
    """What actors call it when they stand on it; by default its shape."""


class Actor(Asset):
    """A group of things that ground truth reports, all moving by one rule."""

    count: int = Field(default=1, ge=1, le=MAX_ACTORS)
    kind: str = ""
    """Its label in ground truth; by default its shape, and "foliage" for a plant."""
    worth: Literal["never", "always", "moving", "first"] = "moving"
    """When a member is worth looking at; "first" singles out the group's first member."""
    heading_deg: float | None = None
    """The way it faces throughout; by default the way it moves."""
    rest_heading_deg: float | None = None
    """The way it turns to face whenever it stands; by default it stays as it arrived."""
    fidget: float = Field(default=0.0, ge=0, le=1)
    """How much it shifts, turns and gestures in place; 1 is a lively speaker. It is not moving."""
    keeps_id: bool = False
    """Whether it is the same one, and not a newcomer, when it comes back into the world."""
    sway: float = Field(default=0.0, ge=0, le=3)
    """The strength of the wind in its boughs; 1 is a fresh breeze."""
    path: Route | None = None
    stand: Stand | None = None
    wander: Wander | None = None
    onset: Onset | None = None
    flock: Flock | None = None

    @model_validator(mode="after")
    def _has_one_motion(self) -> Self:
        if len(self._motions()) != 1:
            raise ValueError("needs exactly one of path, stand, wander, onset and flock")
        if self.stand and self.stand.at and len(self.stand.at) != self.count:
            raise ValueError(f"count is {self.count}, but stand.at has {len(self.stand.at)} points")
        if self.seated and not self.stand:
            raise ValueError("a seated person stays in place, so needs stand")
        return self

    @property
    def motion(self) -> MotionModel:
        """The rule that it moves by."""
        return self._motions()[0]

    @property
    def label(self) -> str:
        """Its kind in ground truth."""
        return self.kind or ("foliage" if self.shape in _PLANTS else self.shape)

    def _motions(self) -> list[MotionModel]:
        rules = self.path, self.stand, self.wander, self.onset, self.flock
        return [rule for rule in rules if rule is not None]


class World(Settings):
    """Scenery, actors and weather around a head."""

    head_at: Point = (0.0, 0.0, 1.6)
    """Where the head's axes cross."""
    head_heading_deg: float = 0.0
    """The heading of pan 0."""
    lens_offset_m: Point = (0.0, 0.0, 0.0)
    """The lens, forward, left and up from the axes. Its parallax needs the direct renderer."""
    panorama: Path | None = None
    """An equirectangular backdrop, centred on heading 0, in place of the sky."""
    scenery: tuple[Prop, ...] = ()
    actors: tuple[Actor, ...] = ()
    weather: Weather = Weather()

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        for name, groups, limit in (
            ("actors", self.actors, MAX_ACTORS),
            ("pieces of scenery", self.scenery, MAX_PROPS),
        ):
            if (total := sum(group.count for group in groups)) > limit:
                raise ValueError(f"{total:,} {name} are past the limit of {limit:,}")
        return self

    @property
    def head_heading(self) -> float:
        """The heading of pan 0, in radians."""
        return math.radians(self.head_heading_deg)

    @property
    def scenery_key(self) -> str:
        """Text that is the same for worlds whose scenery is the same."""
        layout = self.model_dump_json(include={"scenery"})
        files = [file_stamp(file) for prop in self.scenery for file in (prop.file, prop.picture)]
        return hashlib.sha256(
            "".join([layout, file_stamp(self.panorama), *files]).encode()
        ).hexdigest()
