"""Lecture halls: a theatre with a stage seen from the back, or a flat room seen from a corner."""

import math
from typing import Any

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.sim.generators.site import Block, Site, bearing, covers
from saccadia.sim.generators.splits import DEVELOPMENT
from saccadia.sim.generators.walkers import LEGS, Walk, dressed, dressed_like, starting_spot

_SEATED_M, _SHIN_M = 1.4, 0.3
_CEILING_M = 5.0
_TITLES = ("Results", "Method", "y = Ax + b", "Outline", "Questions?", "Figure 2")


def lecture_hall(site: Site, task: str) -> None:
    """Lay out a hall with a playing screen. Unless the task is rest, add a talk."""
    front, half = 9.5 * site.scale, site.rng.uniform(5, 6.5)
    is_theatre = site.split is DEVELOPMENT
    middle = site.rng.uniform(-1, 1) if is_theatre else site.pick((1, -1)) * (half - 1.2)
    wall = Block(np.array([front, middle]), 180, 2 * half, 0.0)
    site.head_heading_deg = bearing(wall.front) + site.head_heading_deg / 2
    site.open_ground = np.array([wall.point(2.6, half - 1.5), wall.point(1.4, 1.5 - half)])
    _add_room(site, wall)
    stage_m, seats = _theatre(site, wall) if is_theatre else _seminar_room(site, wall)
    if task == "rest":
        return
    presenter, start = dressed(site), starting_spot(site)
    _add_presenter(site, presenter, start, stage_m)
    free = [seat for seat in seats if not _blocks_view(site, seat[0], start, stage_m)]
    for order, index in enumerate(site.rng.permutation(len(free))[: site.count(8, 16)]):
        place, heading_deg = free[index]
        looks = dressed(site) if order else dressed_like(site, presenter)
        manner = {"seated": True, "fidget": site.rng.uniform(0.2, 1), "heading_deg": heading_deg}
        site.actors.append({**looks, **manner, "worth": "never", "stand": {"at": [tuple(place)]}})
    if site.rng.random() < 0.6:
        _add_latecomer(site, wall)


def _add_room(site: Site, wall: Block) -> None:
    length, rng = wall.front[0] + 2, site.rng
    centre, walls = wall.point(length / 2, 0), site.finish(site.split.walls)
    site.add(centre, (length, wall.width, 0.1), -0.095, **site.finish(site.split.ground))
    site.add(centre, (length, wall.width, _CEILING_M), shape="room", **walls)
    lamps = {"colour": "#fffbe8", "texture": "glow", "count": 3, "step": (3, 0, 0)}
    site.add((2, centre[1]), (0.3, 2.4, 0.04), _CEILING_M - 0.05, **lamps)
    site.add_panels(wall, rng.uniform(1.2, 1.8), site.count(3, 5))
    for side in (1, -1):
        flank = Block(wall.point(length / 2, -side * wall.width / 2), -90 * side, length, 0.0)
        site.add_panels(flank, rng.uniform(1.0, 1.8), site.count(3, 5))


def _theatre(site: Site, wall: Block) -> tuple[float, list[tuple[Array, float]]]:
    """Add a stage, a lectern and rows of benches. Return the stage's height, and the seats."""
    stage_m, timber = site.rng.uniform(0.3, 0.7), site.finish(site.split.trim) | {"texture": "wood"}
    site.add(wall.point(1.6, 0), (3.2, wall.width - 1, stage_m), 0.0, **timber)
    lectern = wall.point(3.0, site.rng.uniform(-3, 3))
    site.add_obstacle(lectern, 0.5, stage_m + 1.1, **timber)
    _add_screen(site, wall, site.rng.uniform(-2, 2), stage_m + site.rng.uniform(1.0, 1.6))
    seats = []
    for out in np.arange(4.6, wall.front[0] - 1.8, 1.1):
        site.add(wall.point(out, 0), (0.45, wall.width - 3, 0.42), 0.0, **timber)
        alongs = np.arange(1.9 - wall.width / 2, wall.width / 2 - 1.8, 0.7)
        seats += [(wall.point(out, along), 0.0) for along in alongs]
    return stage_m, seats


def _seminar_room(site: Site, wall: Block) -> tuple[float, list[tuple[Array, float]]]:
    """Add round tables, a pillar and two screens. Return the floor's height, and the seats."""
    rng, timber = site.rng, site.finish(site.split.trim)
    for side in (1, -1):
        _add_screen(site, wall, side * rng.uniform(2.2, 2.8), rng.uniform(0.9, 1.4))
    pillar = wall.point(3.4, rng.uniform(-3, 3))
    site.add_obstacle(pillar, rng.uniform(0.3, 0.5), _CEILING_M, **site.finish(site.split.walls))
    seats = []
    for out in (5.0, 7.6):
        for along in (-3.0, 0.0, 3.0):
            table = wall.point(out, along) + rng.uniform(-0.2, 0.2, 2)
            if math.hypot(*table) < 3:
                continue
            site.add(table, (1.1, 1.1, 0.72), shape="cylinder", **timber)
            for angle in rng.uniform(0, 1) + np.arange(4) * math.pi / 2:
                seat = table - np.array([math.cos(angle), math.sin(angle)])
                site.add(seat, (0.36, 0.36, 0.42), shape="cylinder", **timber)
                seats.append((seat, math.degrees(angle)))
    return 0.0, seats


def _add_screen(site: Site, wall: Block, along: float, bottom: float) -> None:
    """Add a screen on which a slide comes and goes, and figures glide about."""
    rng, width = site.rng, site.rng.uniform(2.4, 3.6)
    height, title = width * 9 / 16, site.pick(_TITLES)
    site.add(wall.point(0.06, along), (0.04, width, height), bottom, colour="#e8eef4", text=title)

    def show(size: tuple[float, float], points: list[Any], **path: Any) -> None:
        looks = {"size_m": (0.01, *size), "heading_deg": 180, **site.finish(site.split.trim)}
        route = {"points": points, "start_s": (-6, 2), "then": "repeat", "gap_s": (0.5, 6), **path}
        site.actors.append(
            {**looks, "kind": "screen", "worth": "never", "keeps_id": True, "path": route}
        )

    # A path needs some length, so the slide creeps towards the room, too little to be seen.
    slide = [(*wall.point(out, along), bottom) for out in (0.1, 0.16)]
    show((width, height), slide, waits_s=[(2, 8), 0])
    for _ in range(site.count(1, 2)):
        size = rng.uniform(0.3, 0.9), rng.uniform(0.3, 0.9)
        spare = (width - size[0]) / 2, height - size[1]
        turns = rng.uniform(
            (along - spare[0], bottom), (along + spare[0], bottom + spare[1]), (6, 2)
        )
        show(size, [(*wall.point(0.2, y), z) for y, z in turns], speed_m_s=(0.3, 1.2))


def _add_presenter(site: Site, looks: dict[str, Any], start: Array, stage_m: float) -> None:
    walk = Walk(site, start, pace=0.7)
    for _ in range(LEGS):
        walk.stop((12, 40) if site.rng.random() < 0.2 else (0.5, 5))
        walk.stroll(into_sight=True)
    manner = {"fidget": site.rng.uniform(0.5, 1), "rest_heading_deg": site.rng.uniform(150, 210)}
    walk.add_as({**looks, **manner, "worth": "always"}, z=stage_m)


def _add_latecomer(site: Site, wall: Block) -> None:
    """Add someone who stands at the side, and now and then crosses before the front row."""
    end = site.pick((1, -1)) * (wall.width / 2 - 0.4)
    walk = Walk(site, wall.point(3.85, end))
    walk.stop((2, 20))
    walk.go(wall.point(3.85, -end))
    walk.stop((10, 40))
    walk.add_as(dressed(site) | {"worth": "never"})


def _blocks_view(site: Site, seat: Array, presenter: Array, stage_m: float) -> bool:
    """Tell whether someone in a seat would hide more of the presenter than their shins."""
    share = math.hypot(*seat) / math.hypot(*presenter)
    sight_line_m = site.head_height + share * (stage_m + _SHIN_M - site.head_height)
    return covers(seat, 0.35, presenter) and sight_line_m < _SEATED_M
