"""Streets: an avenue with a road across the view, or a square with one that runs away from it."""

import math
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

_ROAD_M, _ALLEY_M = 6.0, 2.0
_WALK_S, _DRIVE_S = 28.0, 9.0
"""Most passers-by, and most vehicles, are out of sight again within this time."""


def street(site: Site, task: str) -> None:
    """Lay out a street, and people it for `task`."""
    site.add_ground()
    road = _avenue(site) if site.split is DEVELOPMENT else _square(site)
    _add_road(site, road)
    if task == "watch":
        _add_comings_and_goings(site, road)
    elif task == "follow":
        _add_crowd(site)
        for start_s in arrivals(site, site.count(0, 2), 0, 25):
            _add_vehicle(site, road, start_s, "never")


def _avenue(site: Site) -> Array:
    """Lay out a wide pavement, a road and a row of shops. Return the road's two ends."""
    rng, kerb, half = site.rng, 10 * site.scale, site.rng.uniform(10, 14)
    site.open_ground = np.array([(0.55 * kerb, 2 - half), (kerb - 0.5, half - 2)])

    def shop(front: tuple[float, float], facing_deg: float, width: float) -> Block:
        block = Block(np.array(front), facing_deg, width, 3.0)
        looks = {"colour": site.pick(site.split.walls.colours), "variant": site.count(0, 41)}
        site.add_block(block, rng.uniform(7, 13), shape="building", **looks)
        return block

    y = -rng.uniform(38, 44)
    while y < 38:
        width = rng.uniform(6, 10)
        shop((kerb + _ROAD_M + 2, y + width / 2), 180, width)
        y += width + _ALLEY_M
    site.blocks = [block for block in site.blocks if abs(block.front[1]) < half]
    for side in (1, -1):
        shop((kerb - 5.5, side * half), -90 * side, 6)
        site.add((-7, side * half), (12, 3, 8), **site.finish(site.split.walls))
    site.add((-9, 0), (3, 2 * half, 8), **site.finish(site.split.walls))
    _add_street_furniture(site, "cylinder", 0.42 * kerb)
    wind = site.wind()
    for y in rng.uniform(-25, 25, site.count(1, 3)):
        site.add_plant(np.array([kerb + _ROAD_M + 0.4, y]), "tree", wind)
    lamps = {"shape": "lamp", "count": 3, "step": (0, rng.uniform(9, 14), 0)}
    site.scenery.append({"at": (kerb - 0.1, -rng.uniform(8, 16)), **lamps})
    return np.array([(kerb + _ROAD_M / 2, y) for y in (-48, 48)])


def _square(site: Site) -> Array:
    """Lay out a square ringed by warehouses, with a road down one side. Return the road's ends."""
    rng, far, side = site.rng, 14 * site.scale, site.pick((1, -1))
    site.open_ground = np.array([(0.4 * far, -0.45 * far), (0.8 * far, 0.45 * far)])
    heading = side * rng.uniform(12, 22)
    nearest = polar(0.5 * far + _ROAD_M / 2, heading + 90 * side)
    road = np.array([nearest + polar(along, heading) for along in (-40, 50)])
    step = 0.0
    while step < 150:
        direction, distance = side * (18 - step), far * rng.uniform(1.05, 1.25)
        width = rng.uniform(5, 8)
        block = Block(polar(distance, direction), direction + rng.uniform(168, 192), width, 2.5)
        site.add_block(block, rng.uniform(5, 8), **site.finish(site.split.walls))
        for z in (1.0, 3.3):
            site.add_panels(block, z, site.count(2, 3))
        step += math.degrees((8 + _ALLEY_M) / far)
    for direction in range(0, 360, 40):
        size, looks = (6, 32, rng.uniform(6, 14)), site.finish(site.split.walls)
        site.add(polar(44, direction), size, heading_deg=direction, **looks)
    _add_street_furniture(site, "box", 0.36 * far)
    wind = site.wind()
    for _ in range(site.count(1, 3)):
        site.add_plant(polar(0.93 * far, side * rng.uniform(-90, 20)), "bush", wind)
    return road


def _add_street_furniture(site: Site, shape: str, distance: float) -> None:
    """Add columns between the head and the open ground, one at most to a sector."""
    for sector in site.rng.permutation([-45, -15, 15, 45])[: site.count(1, 3)]:
        at = polar(distance * site.rng.uniform(0.9, 1.1), sector + site.rng.uniform(-8, 8))
        width, looks = site.rng.uniform(0.3, 0.9), site.finish(site.split.trim)
        site.add_obstacle(at, width, site.rng.uniform(2.4, 3.4), shape=shape, **looks)


def _add_road(site: Site, road: Array) -> None:
    way = road[1] - road[0]
    heading = {"heading_deg": math.degrees(math.atan2(way[1], way[0]))}
    size = math.hypot(*way), _ROAD_M, 0.01
    site.add(road.mean(axis=0), size, colour="#5b5e64", texture="asphalt", **heading)
    dashes: dict[str, Any] = {"colour": "#f0eee6", "count": 18, "step": (*way / 18, 0)}
    site.add(road[0], (2.2, 0.15, 0.02), **dashes, **heading)
    # Traffic appears and vanishes inside these, out of sight.
    for end in road:
        site.add(end, (14, 16, 7), **site.finish(site.split.walls), **heading)


def _add_vehicle(site: Site, road: Array, start_s: float, worth: str) -> None:
    ends = road[:: site.pick((1, -1))]
    x, y = (ends[1] - ends[0]) / math.dist(*ends)
    lane = ends + _ROAD_M / 4 * np.array([y, -x])
    path = {"points": lane.tolist(), "speed_m_s": site.split.drive_m_s, "start_s": start_s}
    site.actors.append(
        {
            "shape": "bus" if site.rng.random() < 0.15 else "car",
            "colour": site.pick(site.split.paintwork),
            "worth": worth,
            "path": path | {"then": "repeat", "gap_s": (10, 45)},
        }
    )


def _add_comings_and_goings(site: Site, road: Array) -> None:
    """Add passers-by and traffic, who hold back so that the street tends to empty for a spell."""
    quiet_at_s, quiet_s = site.rng.uniform(0, 24), site.rng.uniform(2, 7)

    def starts(count: int, trip_s: float) -> list[float]:
        times = arrivals(site, count, -trip_s, 34 - trip_s)
        return [time + (trip_s + quiet_s) * (time + trip_s > quiet_at_s) for time in times]

    for start_s in starts(site.count(4, 10), _WALK_S):
        add_passer_by(site, dressed(site), start_s, gap_s=(25, 80))
    for start_s in starts(site.count(1, 3), _DRIVE_S):
        _add_vehicle(site, road, start_s, "moving")


def _add_crowd(site: Site) -> None:
    """Add the one to follow, and others who stroll just as they do or only pass."""
    chosen, start = dressed(site), starting_spot(site)
    _add_stroller(site, chosen | {"worth": "always"}, start)
    double = chosen if site.rng.random() < 0.5 else dressed_like(site, chosen)
    for looks in (double, *(dressed(site) for _ in range(site.count(2, 6)))):
        _add_stroller(site, looks | {"worth": "never"}, spot_apart(site, start))
    for start_s in arrivals(site, site.count(1, 3), 0, 15):
        add_passer_by(site, dressed(site) | {"worth": "never"}, start_s, gap_s=(2, 20))


def _add_stroller(site: Site, person: dict[str, Any], start: Array) -> None:
    walk = Walk(site, start)
    walk.stop((0.5, 3), chance=0.3)
    for _ in range(LEGS):
        walk.stroll()
        walk.stop((1, 5), chance=0.45)
    walk.add_as(person)
