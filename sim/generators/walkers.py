"""The people of a generated world: what they wear, and the walks that they take."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.sim.generators.site import Block, Site, covers
from saccadia.sim.generators.splits import Range

LEGS = 30
"""A walk that lasts is this many legs, some minutes, and then it is retraced with fresh speeds."""
_TRIES = 60
_CORNER_M = 0.4
_NEAREST_START_M = 5.0
"""From here a person fills 21°, which fits the picture of a camera 30° wide."""


def dressed(site: Site) -> dict[str, Any]:
    """Draw a person's looks. All are drawn alike, so looks do not tell who is to be followed."""
    looks = {"colour": site.pick(site.split.tops), "variant": site.count(0, 9999)}
    return {"shape": "person", "clothes": site.split.clothes, **looks}


def dressed_like(site: Site, other: dict[str, Any]) -> dict[str, Any]:
    """Draw the looks of someone else in the same colour of top."""
    return dressed(site) | {"colour": other["colour"]}


def find_spot(site: Site, suits: Callable[[Array], bool]) -> Array:
    """Draw a place on the open ground that suits, or failing that any place on it."""
    for _ in range(_TRIES):
        if suits(spot := site.spot()):
            break
    return spot


def starting_spot(site: Site) -> Array:
    """Draw a place for the one to follow, in plain sight and not too near."""
    return find_spot(
        site, lambda spot: math.hypot(*spot) > _NEAREST_START_M and site.in_plain_sight(spot)
    )


def spot_apart(site: Site, person: Array) -> Array:
    """Draw a place from which someone overlaps a person neither in front nor behind."""
    return find_spot(site, lambda spot: not covers(spot, 0.6, person) | covers(person, 0.6, spot))


class Walk:
    """One person's route, laid out a leg at a time."""

    def __init__(self, site: Site, start: Array, pace: float = 1.0) -> None:
        self._site = site
        self.speed = pace * site.rng.uniform(*site.split.walk_m_s)
        self.points, self._waits = [start], [0.0]

    def go(self, *points: Array) -> None:
        """Walk on through `points`."""
        self.points += points
        self._waits += [0.0] * len(points)

    def stop(self, seconds: Range, chance: float = 1.0) -> None:
        """Perhaps stand where it has got to."""
        if self._site.rng.random() < chance:
            self._waits[-1] = self._site.rng.uniform(*seconds)

    def stroll(self, then: Array | None = None, into_sight: bool = False) -> None:
        """Walk to somewhere on the open ground, from which the way to `then` is clear."""
        site, here = self._site, self.points[-1]

        def suits(spot: Array) -> bool:
            if into_sight and not site.in_plain_sight(spot):
                return False
            ends = [here] if then is None else [here, then]
            return math.dist(here, spot) > 1.5 and all(site.is_clear(spot, end) for end in ends)

        self.go(find_spot(site, suits))

    def add_as(self, person: dict[str, Any], z: float = 0.0, **path: Any) -> None:
        """Add the actor who takes this walk, on a floor at height `z`."""
        points, waits = self._rounded()
        route = {
            "points": [(*point, z) for point in points],
            "waits_s": waits,
            "speed_m_s": self.speed,
            "speed_change": 0.2,
        }
        fidget = self._site.rng.uniform(0.1, 0.6)
        self._site.actors.append({"fidget": fidget, **person, "path": route | path})

    def _rounded(self) -> tuple[list[Array], list[float]]:
        """Cut each corner at which it does not stop, since nobody turns in an instant."""
        points, waits = [], []
        for index, (point, wait) in enumerate(zip(self.points, self._waits, strict=True)):
            bend = [point]
            if 0 < index < len(self.points) - 1 and not wait:
                before, after = (
                    way * min(0.4, _CORNER_M / max(math.hypot(*way), 1e-9))
                    for way in (self.points[index - 1] - point, self.points[index + 1] - point)
                )
                bend = [point + before, point + (before + after) / 4, point + after]
            points += bend
            waits += [wait] * len(bend)
        return points, waits


def add_passer_by(site: Site, person: dict[str, Any], start_s: float, gap_s: Range) -> None:
    """Add someone who comes from behind one block and goes behind another, time and again."""
    origin = site.pick(site.blocks)
    others = [block for block in site.blocks if block is not origin]
    others.sort(key=lambda block: math.dist(block.front, origin.front))
    way_out, way_in = (_either_way_in(site, block) for block in (origin, site.pick(others[:3])))
    walk = Walk(site, way_out[-1])
    walk.go(*way_out[-2::-1])
    if site.rng.random() < 0.5 or not site.is_clear(way_out[0], way_in[0]):
        walk.stroll(then=way_in[0])
        walk.stop((1, 6), chance=0.35)
    walk.go(*way_in)
    walk.add_as(person, start_s=start_s, then="repeat", gap_s=gap_s)


def arrivals(site: Site, count: int, first_s: float, last_s: float) -> list[float]:
    """Draw times, one in each of `count` equal stretches, so that no episode is left empty."""
    shares = (np.arange(count) + site.rng.random(count)) / count
    times: list[float] = (first_s + (last_s - first_s) * shares).tolist()
    return times


def _either_way_in(site: Site, block: Block) -> list[Array]:
    return block.way_in(site.pick((1, -1)))
