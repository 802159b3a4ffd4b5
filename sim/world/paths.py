"""Rules of motion laid out in metres: along a path, or standing somewhere."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from saccadia.hal.geometry import to_directions
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.errors import InputError
from saccadia.hal.support.settings import Settings
from saccadia.sim.world.motion import (
    AmountSpan,
    Coordinate,
    Point,
    PositiveSpan,
    Segment,
    Span,
    Surroundings,
    Trajectory,
    between,
    listed,
    resting,
)

_SHORTEST_PATH_M = 0.05
_TRIES, _BATCH = 100, 512


class Route(Settings):
    """Travel along straight lines between points, easing into and out of each stop."""

    points: tuple[Point, ...] = Field(min_length=2, max_length=10_000)
    speed_m_s: PositiveSpan = (1.1, 1.5)
    speed_change: float = Field(default=0.0, ge=0, le=0.9)
    """The share by which each run between stops may be faster or slower than that."""
    acceleration_m_s2: float = Field(default=1.5, ge=0.01, le=1000)
    waits_s: tuple[AmountSpan, ...] = ()
    """How long to stand at each point; by default, not at all."""
    start_s: Span = (0.0, 0.0)
    """When it appears at the first point. A negative time finds it already on its way."""
    every_s: float = Field(default=0.0, ge=0, le=3600)
    """How much later each member of the group starts than the one before."""
    then: Literal["return", "repeat", "stay", "leave"] = "return"
    """What it does at the last point. "repeat" brings a newcomer to the first."""
    gap_s: PositiveSpan = (1.0, 1.0)
    """The time between one leaving and the newcomer."""
    spread_m: tuple[Coordinate, Coordinate] = (0.0, 0.0)
    """Each member's path is shifted by up to this much either way, along x and y."""

    @model_validator(mode="after")
    def _is_walkable(self) -> Self:
        if self.waits_s and len(self.waits_s) != len(self.points):
            raise ValueError(
                f"{len(self.points)} points need as many waits_s, not {len(self.waits_s)}"
            )
        if _distances(np.array(self.points))[-1] < _SHORTEST_PATH_M:
            raise ValueError("the points are all in one place: use stand instead")
        return self

    def trajectories(
        self, count: int, site: Surroundings, rng: np.random.Generator
    ) -> list[Trajectory]:
        """Return a trajectory for each member of the group."""
        starts = rng.uniform(*self.start_s, 1 if self.every_s else count)
        starts = starts + self.every_s * np.arange(count)
        return [
            self._trajectory(start, own)
            for start, own in zip(starts, rng.spawn(count), strict=True)
        ]

    def _trajectory(self, start: float, rng: np.random.Generator) -> Trajectory:
        points = np.array(self.points) + np.append(rng.uniform(-1, 1, 2) * self.spread_m, 0)
        waits = list(self.waits_s) or [(0.0, 0.0)] * len(points)
        speed = rng.uniform(*self.speed_m_s)
        yield Segment(start)
        is_new = True
        while True:
            if is_new:
                yield resting(points[0], rng.uniform(*waits[0]))
            stops = [0, *(i for i in range(1, len(points) - 1) if waits[i][1]), len(points) - 1]
            for first, last in pairwise(stops):
                sets_off = first > 0 or not is_new or waits[0][1] > 0
                halts = waits[last][1] > 0 or self.then in ("return", "stay")
                change = self.speed_change and self.speed_change * rng.uniform(-1, 1)
                yield self._run(points[first : last + 1], speed * (1 + change), sets_off, halts)
                yield resting(points[last], rng.uniform(*waits[last]))
            if self.then == "return":
                points, waits, is_new = points[::-1], waits[::-1], False
            elif self.then == "repeat":
                yield Segment(rng.uniform(*self.gap_s))
            else:
                yield resting(points[-1]) if self.then == "stay" else Segment(math.inf)

    def _run(self, points: Array, speed: float, sets_off: bool, halts: bool) -> Segment:
        """One run between stops, with a ramp of speed at each end that is a standstill."""
        distances = _distances(points)
        length, ramps = max(distances[-1], 1e-9), sets_off + halts
        acceleration = self.acceleration_m_s2
        speed = min(speed, math.sqrt(2 * acceleration * length / ramps)) if ramps else speed
        rise, fall = sets_off * speed / acceleration, halts * speed / acceleration
        seconds = length / speed + (rise + fall) / 2

        def place(times: Array) -> Array:
            early, late = np.maximum(rise - times, 0), np.maximum(times - seconds + fall, 0)
            along = speed * (times - rise / 2) + acceleration * (early**2 - late**2) / 2
            return between(along, distances, points)

        return Segment(seconds, place)


class Stand(Settings):
    """Stand still: at given points, or anywhere in sight on top of the named scenery."""

    at: tuple[Point, ...] = ()
    """A point for each member of the group."""
    on: Annotated[tuple[str, ...], BeforeValidator(listed)] = ()
    """Names of scenery. Every part of their level tops is equally likely."""
    pan_deg: Span = (-150.0, 150.0)
    tilt_deg: Span = (-44.0, 29.0)
    distance_m: AmountSpan = (1.0, 100.0)

    @model_validator(mode="after")
    def _has_one_kind_of_place(self) -> Self:
        if bool(self.at) == bool(self.on):
            raise ValueError("needs either at or on")
        return self

    def trajectories(
        self, count: int, site: Surroundings, rng: np.random.Generator
    ) -> list[Trajectory]:
        """Return a trajectory for each member of the group."""
        if self.at:
            return [iter([resting(point)]) for point in np.array(self.at)]
        trajectories: list[Trajectory] = []
        for point in self._candidates(site, rng):
            # Things keep apart as the head sees them, so that none hides another.
            offset = point + np.array([0, 0, site.size[2] / 2]) - site.eye
            distance = float(np.linalg.norm(offset))
            ray, radius = (offset / distance).tolist(), float(site.size.max()) / 2 / distance
            if all(math.dist(ray, other) > radius + room for other, room in site.taken):
                site.taken.append((ray, radius))
                trajectories.append(iter([resting(point)]))
                if len(trajectories) == count:
                    return trajectories
        raise InputError(
            f"only {len(trajectories)} of {count} find room in sight on {', '.join(self.on)}"
        )

    def _candidates(self, site: Surroundings, rng: np.random.Generator) -> Iterator[Array]:
        """Yield points, uniform by area, at which the actor is in sight and within bounds."""
        tops = np.concatenate([site.tops(name) for name in self.on])
        edges = tops[:, 1:] - tops[:, :1]
        areas = np.cross(edges[:, 0], edges[:, 1])[:, 2]
        low, high = np.array([self.pan_deg, self.tilt_deg, self.distance_m]).T
        for _ in range(_TRIES if len(tops) else 0):
            chosen = rng.choice(len(tops), _BATCH, p=areas / areas.sum())
            points = np.einsum("ij,ijk->ik", rng.dirichlet([1, 1, 1], _BATCH), tops[chosen])
            offsets = points + np.array([0, 0, site.size[2] / 2]) - site.eye
            pan, tilt = np.degrees(to_directions(offsets) - (site.heading, 0)).T
            seen = np.column_stack([(pan + 180) % 360 - 180, tilt, np.linalg.norm(offsets, axis=1)])
            points = points[((low <= seen) & (seen <= high)).all(axis=1)]
            column = points[:, None] + np.outer([0.25, 0.5, 0.9], (0, 0, site.size[2]))
            yield from points[site.in_sight(column).all(axis=1)]


def _distances(points: Array) -> Array:
    return np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
