"""A world while it is being drawn. The head stands over the origin, and x is ahead."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.sim.generators.splits import Finish, Split
from saccadia.sim.shapes.mesh import turning
from saccadia.sim.world.world import World

_Option = TypeVar("_Option")
_BODY_M = 0.35
"""Half a walker's width, with a little room."""
_UNDER_HEAD_M = 2.8
_CLEARANCE_M = 0.6
_LEAST_BEHIND_M = 1.4
"""The tiled renderer rounds distances, so it would show someone who is just behind a thin wall."""
_GROUND_Z_M = 0.25
"""It also lets nothing near z = 0 hide anyone, so feet would show under a wall that stood there."""


def polar(distance: float, bearing_deg: float) -> Array:
    """Return the point on the ground at a distance and bearing from the head."""
    return distance * turning(math.radians(bearing_deg))[:2, 0]


def bearing(point: Array) -> float:
    """Return the bearing of a point from the head, in degrees."""
    return math.degrees(math.atan2(point[1], point[0]))


def covers(near: Array, radius: float, person: Array) -> bool:
    """Tell whether something upright at `near` overlaps a person, as the head sees them."""
    reach, distance = math.hypot(*near), math.hypot(*person)
    apart = abs(math.remainder(math.radians(bearing(near) - bearing(person)), math.tau))
    return reach < distance + _BODY_M and apart < radius / reach + _BODY_M / distance


class Block(NamedTuple):
    """A building or a stretch of wall that people go behind, round either end."""

    front: Array
    """The middle of the foot of the face that the head sees."""
    facing_deg: float
    width: float
    depth: float

    def point(self, out: float, along: float) -> Array:
        """Return the point so far out from the front, and so far along it from its middle."""
        point: Array = self.front + turning(math.radians(self.facing_deg))[:2, :2] @ (out, along)
        return point

    def way_in(self, side: int) -> list[Array]:
        """Return the way round the end on `side`, ±1, from in front to a hidden place."""
        end = side * (self.width / 2 + _CLEARANCE_M)
        back = max(self.depth + _CLEARANCE_M, _LEAST_BEHIND_M)
        out, along = self._from_front(np.zeros(2))
        unseen = np.clip(-back * along / out, -self.width / 2, self.width / 2)
        return [self.point(_CLEARANCE_M, end), self.point(-back, end), self.point(-back, unseen)]

    def hides(self, point: Array) -> bool:
        """Tell whether it stands between the head and someone at `point`."""
        head, person = self._from_front(np.zeros(2)), self._from_front(point)
        faces = [out for out in (0.0, -self.depth) if person[0] < out]
        alongs = np.interp(faces, (person[0], head[0]), (person[1], head[1]))
        return bool((np.abs(alongs) < self.width / 2 - _BODY_M / 2).any())

    def _from_front(self, point: Array) -> Array:
        own: Array = (point - self.front) @ turning(math.radians(self.facing_deg))[:2, :2]
        return own


class Site:
    """The scenery and actors so far, as a scenario's tables, and where people may walk."""

    def __init__(self, split: Split, rng: np.random.Generator) -> None:
        self.split, self.rng = split, rng
        self.head_height = rng.uniform(*split.head_height_m)
        self.head_heading_deg = rng.uniform(-20, 20)
        self.scale = rng.uniform(*split.distance)
        self.scenery: list[dict[str, Any]] = []
        self.actors: list[dict[str, Any]] = []
        self.blocks: list[Block] = []
        self.obstacles: list[tuple[Array, float]] = []
        """The place and radius of each thing that people walk round, and that may hide them."""
        self.open_ground = np.zeros((2, 2))
        """The lowest x and y of where people stroll, then the highest."""

    def pick(self, options: Sequence[_Option]) -> _Option:
        """Draw one of `options`."""
        return options[self.count(0, len(options) - 1)]

    def count(self, least: int, most: int) -> int:
        """Draw a whole number."""
        return int(self.rng.integers(least, most + 1))

    def finish(self, finish: Finish) -> dict[str, Any]:
        """Draw a colour and a texture."""
        return {"colour": self.pick(finish.colours), "texture": self.pick(finish.textures)}

    def add(
        self, at: Sequence[float] | Array, size: Sequence[float], z: float = 0.0, **keys: Any
    ) -> None:
        """Add a piece of scenery."""
        self.scenery.append({"at": (*at, z), "size_m": tuple(size), **keys})

    def add_ground(self) -> None:
        """Add ground as far as the eye can see."""
        self.add((0, 0), (240, 240, 0.1), -0.1, **self.finish(self.split.ground))

    def add_block(self, block: Block, height: float, **looks: Any) -> None:
        """Add something to go behind."""
        self.blocks.append(block)
        size = block.depth, block.width, height
        self.add(block.point(-block.depth / 2, 0), size, heading_deg=block.facing_deg, **looks)

    def add_panels(self, block: Block, z: float, count: int) -> None:
        """Hang windows or posters across a block's front."""
        pitch, looks = block.width / count, self.finish(self.split.trim)
        size = 0.06, min(1.3, pitch * self.rng.uniform(0.3, 0.6)), self.rng.uniform(0.7, 1.2)
        for along in pitch * (np.arange(count) - (count - 1) / 2):
            self.add(block.point(0, along), size, z, heading_deg=block.facing_deg, **looks)

    def add_obstacle(self, at: Array, width: float, height: float, **looks: Any) -> None:
        """Add something upright to walk round."""
        self.obstacles.append((at, 0.71 * width))
        self.add(at, (width, width, height), **looks)

    def add_plant(self, at: Array, shape: str, sway: float) -> None:
        """Add a tree or a bush, which is an actor if the wind moves it."""
        self.obstacles.append((at, 0.9 if shape == "bush" else 2.0))
        looks = {"shape": shape, "colour": self.split.foliage[0 if sway else self.count(0, 2)]}
        if sway:
            # Boughs sway forward and back, so it faces across the line of sight.
            rule = {"stand": {"at": [tuple(at)]}, "heading_deg": bearing(at) + 90}
            self.actors.append({**looks, **rule, "sway": sway, "worth": "never"})
        else:
            self.scenery.append({**looks, "at": tuple(at)})

    def wind(self) -> float:
        """Draw how much plants sway. Most days are calm."""
        return self.rng.uniform(0.3, 1.1) if self.rng.random() < 0.35 else 0.0

    def spot(self) -> Array:
        """Draw a place on the open ground."""
        low, high = self.open_ground
        spot: Array = low + (high - low) * self.rng.random(2)
        return spot

    def is_clear(self, start: Array, end: Array) -> bool:
        """Tell whether a straight walk misses every obstacle, and the ground under the head."""
        way = end - start
        for centre, radius in [*self.obstacles, (np.zeros(2), _UNDER_HEAD_M)]:
            share = min(1.0, max(0.0, (centre - start) @ way / max(way @ way, 1e-9)))
            if math.dist(start + share * way, centre) < min(radius, _UNDER_HEAD_M) + _BODY_M:
                return False
        return True

    def in_plain_sight(self, point: Array) -> bool:
        """Tell whether no obstacle overlaps someone at `point`."""
        return not any(covers(*obstacle, point) for obstacle in self.obstacles)

    def world(self, weather: dict[str, Any]) -> World:
        """Return the finished world, under a table of weather."""
        head = {
            "head_at": _raised((0, 0, self.head_height)),
            "head_heading_deg": self.head_heading_deg,
        }
        scenery = [prop | {"at": _raised(prop["at"])} for prop in self.scenery]
        actors = []
        for actor in self.actors:
            rule, key = ("path", "points") if "path" in actor else ("stand", "at")
            actors.append(actor | {rule: actor[rule] | {key: list(map(_raised, actor[rule][key]))}})
        things = {"scenery": scenery, "actors": actors, "weather": weather}
        return World.parse(head | things, "generated world")


def _raised(point: Sequence[float]) -> tuple[float, float, float]:
    x, y, z = (*point, 0.0)[:3]
    return x, y, z + _GROUND_Z_M
