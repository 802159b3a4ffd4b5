"""Places that people leave and come back to: a house front with doors, or a yard with sheds."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.sim.generators.site import Block, Site, polar
from saccadia.sim.generators.splits import DEVELOPMENT
from saccadia.sim.generators.walkers import (
    LEGS,
    Walk,
    add_passer_by,
    arrivals,
    dressed,
    dressed_like,
    spot_apart,
    starting_spot,
)

_DOOR_M, _DOOR_HEIGHT_M, _EAVES_M = 1.2, 2.15, 3.1
_AWAY_S = (2.6, 8.6)
"""What is planned. Changes of pace, and stopping and starting, widen it to 2 to 10 s."""
_STOPPING_S = 0.8
_PROBES = 20


def porch(site: Site, task: str) -> None:
    """Lay out a house front or a yard, and people it for `task`."""
    site.add_ground()
    homes = _house_front(site) if site.split is DEVELOPMENT else _yard(site)
    if task == "watch":
        for _ in range(site.count(1, 2)):
            _add_resident(site, dressed(site), starting_spot(site), homes)
        for start_s in arrivals(site, site.count(1, 4), 0, 30):
            add_passer_by(site, dressed(site), start_s, gap_s=(10, 40))
    elif task == "follow":
        chosen, start = dressed(site), starting_spot(site)
        _add_resident(site, chosen | {"worth": "always"}, start, homes)
        # Nobody is a perfect double here: after an absence, nothing could tell the two apart.
        others = [dressed_like(site, chosen), *(dressed(site) for _ in range(site.count(2, 4)))]
        site.rng.shuffle(others)
        _add_resident(site, others.pop() | {"worth": "never"}, spot_apart(site, start), homes)
        for looks, start_s in zip(others, arrivals(site, len(others), 0, 18), strict=True):
            add_passer_by(site, looks | {"worth": "never"}, start_s, gap_s=(3, 20))


def _house_front(site: Site) -> list[Block]:
    """Lay out a house with open doors, between garden walls. Return the stretches of its front."""
    rng, x, walls = site.rng, 8.5 * site.scale, site.finish(site.split.walls)
    widths = rng.uniform(2.6, 3.8, site.count(2, 3))
    span = widths.sum() + _DOOR_M * (len(widths) - 1)
    site.open_ground = np.array([(0.55 * x, -span / 2), (x - 1.6, span / 2)])
    for width, end in zip(widths, np.cumsum(widths + _DOOR_M) - _DOOR_M, strict=True):
        block = Block(np.array([x, end - (width + span) / 2]), 180, width, 0.2)
        site.add_block(block, _DOOR_HEIGHT_M, **walls)
        site.add_panels(block, 0.9, site.count(1, 2))
    homes, timber = list(site.blocks), site.finish(site.split.trim) | {"texture": "wood"}
    site.add((x + 3, 0), (6, span, _EAVES_M - _DOOR_HEIGHT_M), _DOOR_HEIGHT_M, **walls)
    site.add((x + 4, 0), (4, span, _DOOR_HEIGHT_M), colour="#5a5048", texture="plaster")
    site.add((x + 2.2, 0), (7.6, span + 0.6, 0.2), _EAVES_M, **timber)
    for y in (-span / 2, rng.uniform(-1, 1), span / 2):
        site.add_obstacle(np.array([x - 1.2, y]), 0.14, _EAVES_M, **timber)
    for side in (1, -1):
        gate = Block(
            np.array([0.45 * x, side * (span / 2 + rng.uniform(3, 5))]), -90 * side, 4, 0.3
        )
        site.add_block(gate, 2.6, **site.finish(site.split.walls))
    _add_surroundings(site, x + 12, "tree")
    return homes


def _yard(site: Site) -> list[Block]:
    """Lay out sheds at odd angles round a yard. Return those that stand near the open ground."""
    rng, far = site.rng, 8 * site.scale
    site.open_ground = np.array([(0.55 * far, -0.42 * far), (0.78 * far, 0.42 * far)])
    for sector in (-40, 0, 40, -88, 88):
        direction = sector + rng.uniform(-4, 4)
        front, facing = polar(far * rng.uniform(1, 1.15), direction), direction + 180
        block = Block(front, facing + rng.uniform(-12, 12), rng.uniform(2.4, 3.2), 1.0)
        height = rng.uniform(2.7, 3.3)
        site.add_block(block, height, **site.finish(site.split.walls))
        site.add_panels(block, rng.uniform(0.2, 1.2), site.count(1, 2))
        roof = {"heading_deg": block.facing_deg, **site.finish(site.split.trim)}
        site.add(block.point(-0.5, 0), (1.5, block.width + 0.3, 0.12), height, **roof)
    barrel = {"shape": "cylinder", **site.finish(site.split.trim)}
    site.add_obstacle(polar(0.5 * far, rng.uniform(-40, 40)), 0.6, rng.uniform(0.9, 1.5), **barrel)
    _add_surroundings(site, far + 9, "bush")
    return site.blocks[:3]


def _add_surroundings(site: Site, distance: float, plant: str) -> None:
    """Add a fence all round, and plants inside it."""
    fence, wind = site.finish(site.split.trim), site.wind()
    for direction in range(0, 360, 45):
        site.add(
            polar(distance, direction), (0.2, 0.83 * distance, 2), heading_deg=direction, **fence
        )
    for direction in site.rng.uniform(-100, 100, site.count(2, 4)):
        site.add_plant(polar(distance - 2.5, direction), plant, wind)


def _add_resident(site: Site, person: dict[str, Any], start: Array, homes: list[Block]) -> None:
    """Add someone who potters about, goes behind a block, and comes out at either of its ends."""
    walk = Walk(site, start)
    walk.stop((1, 3))
    for _ in range(LEGS // 2):
        nearest = sorted(homes, key=lambda home: math.dist(home.front, walk.points[-1]))
        block, side = site.pick(nearest[:2]), site.pick((1, -1))
        way_in = block.way_in(side)
        way_out = block.way_in(-side if site.rng.random() < 0.5 else side)[::-1]
        if not site.is_clear(walk.points[-1], way_in[0]):
            walk.stroll(then=way_in[0])
        walk.go(*way_in)
        walking_s = _hidden_m(block, way_in + way_out) / walk.speed + _STOPPING_S
        wait_s = max(0.0, site.rng.uniform(*_AWAY_S) - walking_s)
        walk.stop((wait_s, wait_s))
        walk.go(*way_out[1:])
        walk.stroll()
        walk.stop((1, 4), chance=0.7)
    walk.add_as(person)


def _hidden_m(block: Block, points: list[Array]) -> float:
    """Return how much of a route lies out of sight behind a block."""
    return sum(
        math.dist(start, end) / _PROBES * sum(map(block.hides, np.linspace(start, end, _PROBES)))
        for start, end in pairwise(points)
    )
