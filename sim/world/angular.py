"""Rules of motion laid out in the head's own angles, as in an eye-movement laboratory."""

import math
from typing import Annotated, Literal

import numpy as np
from pydantic import BeforeValidator, Field

from saccadia.hal.geometry import to_directions, to_rays
from saccadia.hal.support.arrays import Array
from saccadia.hal.support.settings import Settings
from saccadia.sim.world.motion import (
    AmountSpan,
    PositiveSpan,
    Segment,
    Span,
    Surroundings,
    Trajectory,
    between,
    listed,
    resting,
)

_BEARINGS_TRIED, _KNOTS = 64, 48
_SHORTEST_LEG = 0.7
"""A leg may be cut to this share of its length where the field's edge comes first."""


class _Field(Settings):
    """A patch of the sphere around the head."""

    pan_deg: Span = (-140.0, 140.0)
    tilt_deg: Span = (-30.0, 25.0)
    distance_m: float = Field(default=6.0, ge=0.3, le=200)

    def _bounds(self) -> Array:
        """The lowest pan and tilt, then the highest."""
        bounds: Array = np.radians(np.column_stack([self.pan_deg, np.clip(self.tilt_deg, -80, 80)]))
        return bounds

    def _holds(self, directions: Array) -> Array:
        low, high = self._bounds()
        holds: Array = ((low - 1e-9 <= directions) & (directions <= high + 1e-9)).all(axis=-1)
        return holds

    def _courses(self, start: Array, bearings: Array, angle: float) -> tuple[Array, Array]:
        """Return the knots of a line of constant bearing for each bearing, and how many fit."""
        step = angle / _KNOTS
        tilts = start[1] + np.outer(np.sin(bearings), step * np.arange(_KNOTS + 1))
        strides = step * np.cos(bearings)[:, None] / np.cos(tilts).clip(0.1)
        courses = np.dstack([start[0] + strides.cumsum(axis=1) - strides, tilts])
        return courses, self._holds(courses).cumprod(axis=1).sum(axis=1)

    def _segment(self, course: Array, seconds: float, site: Surroundings) -> Segment:
        """Follow a course, or its start, at the pace that covers a whole one in `seconds`."""
        knots = seconds / _KNOTS * np.arange(len(course))
        return Segment(
            knots[-1], lambda at: site.centred_on(between(at, knots, course), self.distance_m)
        )


class Wander(_Field):
    """Straight legs at a fresh speed each, joined by turns and stops, inside the field."""

    speed_deg_s: PositiveSpan = (5.0, 40.0)
    leg_s: PositiveSpan = (3.5, 4.5)
    turn_deg: float = Field(default=90.0, ge=0, le=180)
    """The sharpest turn. Where no such turn stays in the field, it stops instead."""
    stop_chance: float = Field(default=0.25, ge=0, le=1)
    stop_s: PositiveSpan = (0.5, 1.5)
    start_within_deg: float = Field(default=5.0, ge=0, le=180)
    """How far from straight ahead it may start, on each axis."""

    def trajectories(
        self, count: int, site: Surroundings, rng: np.random.Generator
    ) -> list[Trajectory]:
        """Return a trajectory for each member of the group."""
        return [self._trajectory(site, own) for own in rng.spawn(count)]

    def _trajectory(self, site: Surroundings, rng: np.random.Generator) -> Trajectory:
        near = math.radians(self.start_within_deg)
        here = rng.uniform(*np.clip([[-near], [near]], *self._bounds()))
        bearing, turn = 0.0, math.pi
        while True:
            speed, seconds = math.radians(rng.uniform(*self.speed_deg_s)), rng.uniform(*self.leg_s)
            for _ in range(2):
                bearings = bearing + rng.uniform(-turn, turn, _BEARINGS_TRIED)
                courses, fits = self._courses(here, bearings, speed * seconds)
                if fits.max() > _SHORTEST_LEG * _KNOTS or turn == math.pi:
                    break
                yield self._stop(here, site, rng)
                turn = math.pi
            chosen = int(fits.argmax())
            course = courses[chosen, : max(1, fits[chosen])]
            yield self._segment(course, seconds, site)
            here, bearing, turn = course[-1], bearings[chosen], math.radians(self.turn_deg)
            if len(course) == 1 or rng.random() < self.stop_chance:
                yield self._stop(here, site, rng)
                turn = math.pi

    def _stop(self, here: Array, site: Surroundings, rng: np.random.Generator) -> Segment:
        return resting(site.centred_on(here, self.distance_m), rng.uniform(*self.stop_s))


class Onset(_Field):
    """Appear abruptly, drift and vanish; each time a set angle from where the last one vanished."""

    off_axis_deg: AmountSpan = (10.0, 20.0)
    """How far it appears from the last one, or at first from straight ahead."""
    speed_deg_s: AmountSpan = (3.0, 8.0)
    life_s: PositiveSpan = (1.5, 2.5)
    gap_s: PositiveSpan = (1.5, 2.5)

    def trajectories(
        self, count: int, site: Surroundings, rng: np.random.Generator
    ) -> list[Trajectory]:
        """Return a trajectory for each member of the group."""
        return [self._trajectory(site, own) for own in rng.spawn(count)]

    def _trajectory(self, site: Surroundings, rng: np.random.Generator) -> Trajectory:
        here = np.zeros(2)
        while True:
            yield Segment(rng.uniform(*self.gap_s))
            bearings = rng.uniform(-np.pi, np.pi, (2, _BEARINGS_TRIED))
            ring = _ring(here, math.radians(rng.uniform(*self.off_axis_deg)), bearings[0])
            here = ring[self._holds(ring).argmax()]
            speed, seconds = math.radians(rng.uniform(*self.speed_deg_s)), rng.uniform(*self.life_s)
            courses, fits = self._courses(here, bearings[1], speed * seconds)
            course = courses[fits.argmax()]
            yield self._segment(course, seconds, site)
            here = course[-1]


class Flock(_Field):
    """Wheel in step, each round a circle centred in the field: all share one velocity at a time."""

    pan_deg: Span = (-20.0, 20.0)
    tilt_deg: Span = (-11.0, 11.0)
    speed_deg_s: PositiveSpan = (4.0, 5.5)
    period_s: PositiveSpan = (7.0, 8.0)
    odd: Annotated[tuple[Literal["direction", "speed"], ...], BeforeValidator(listed)] = ()
    """The ways in which the first member may differ; the seed picks one."""
    odd_turn_deg: Span = (90.0, 270.0)
    odd_speed_factor: PositiveSpan = (2.0, 2.5)

    def trajectories(
        self, count: int, site: Surroundings, rng: np.random.Generator
    ) -> list[Trajectory]:
        """Return a trajectory for each member of the group."""
        rate = rng.choice([-1, 1]) * 2 * math.pi / rng.uniform(*self.period_s)
        radii = np.full(count, math.radians(rng.uniform(*self.speed_deg_s)) / abs(rate))
        phases = np.full(count, rng.uniform(0, 2 * math.pi))
        difference = rng.choice(self.odd) if self.odd else None
        if difference == "direction":
            phases[0] += math.radians(rng.uniform(*self.odd_turn_deg))
        elif difference == "speed":
            radii[0] *= rng.uniform(*self.odd_speed_factor)
        # Each has its own distance, so that two which overlap do not pass through each other.
        distances = self.distance_m * (1 + 0.15 * (rng.permutation(count) / count - 0.5))

        def trajectory(centre: Array, radius: float, phase: float, distance: float) -> Trajectory:
            def place(times: Array) -> Array:
                angles = phase + rate * times
                circle = np.column_stack([np.cos(angles), np.sin(angles)])
                return site.centred_on(centre + radius * circle, distance)

            yield Segment(math.inf, place)

        return list(map(trajectory, self._centres(count, rng), radii, phases, distances))

    def _centres(self, count: int, rng: np.random.Generator) -> Array:
        """Spread centres over a jittered grid. The first is from the half nearer the middle."""
        low, high = self._bounds()
        width, height = np.maximum(high - low, 1e-3)
        columns = min(count, math.ceil(math.sqrt(count * width / height)))
        rows = math.ceil(count / columns)
        cells = np.column_stack(np.divmod(rng.permutation(columns * rows)[:count], rows))
        shares = (cells + rng.uniform(0.25, 0.75, (count, 2))) / (columns, rows)
        first = rng.choice(np.abs(shares - 0.5).max(axis=1).argsort()[: (count + 1) // 2])
        centres: Array = np.roll(low + shares * (high - low), -first, axis=0)
        return centres


def _ring(centre: Array, angle: float, bearings: Array) -> Array:
    """Return the directions at a great-circle `angle` from `centre`."""
    ahead, up = to_rays(centre), to_rays(centre + np.array([0, np.pi / 2]))
    across = np.outer(np.cos(bearings), np.cross(up, ahead)) + np.outer(np.sin(bearings), up)
    return to_directions(math.cos(angle) * ahead + math.sin(angle) * across)
