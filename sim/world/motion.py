"""What every rule of motion shares. A rule gives each actor an endless series of legs."""

import math
from collections.abc import Callable, Iterator
from typing import Annotated, Any, NamedTuple, Protocol, TypeAlias

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from saccadia.hal.geometry import to_rays
from saccadia.hal.support.arrays import Array


def _widen(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _grounded(value: Any) -> Any:
    return (*value, 0.0) if isinstance(value, list | tuple) and len(value) == 2 else value


def listed(value: Any) -> Any:
    """Read one name as a list of one."""
    return (value,) if isinstance(value, str) else value


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError(f"must be [low, high], not {list(ends)}")
    return ends


Coordinate: TypeAlias = Annotated[float, Field(ge=-1000, le=1000)]
Point: TypeAlias = Annotated[tuple[Coordinate, Coordinate, Coordinate], BeforeValidator(_grounded)]
"""[x, y, z] in metres, or [x, y] on the ground."""

_Signed: TypeAlias = Annotated[float, Field(ge=-3600, le=3600)]
_Amount: TypeAlias = Annotated[float, Field(ge=0, le=3600)]
_Positive: TypeAlias = Annotated[float, Field(ge=0.05, le=3600)]

# Each is written as one number or as [low, high], and is drawn from uniformly.
Span: TypeAlias = Annotated[
    tuple[_Signed, _Signed], BeforeValidator(_widen), AfterValidator(_ordered)
]
AmountSpan: TypeAlias = Annotated[
    tuple[_Amount, _Amount], BeforeValidator(_widen), AfterValidator(_ordered)
]
PositiveSpan: TypeAlias = Annotated[
    tuple[_Positive, _Positive], BeforeValidator(_widen), AfterValidator(_ordered)
]


class Segment(NamedTuple):
    """A stretch of one actor's time. One of negative length makes the rest start that early."""

    seconds: float
    place: Callable[[Array], Array] | None = None
    """Maps n times since the leg began to the n × 3 centres of its base; None while it is away."""


Trajectory: TypeAlias = Iterator[Segment]


class Surroundings(NamedTuple):
    """What a rule may know of the world that it moves an actor through."""

    eye: Array
    heading: float
    """The heading of pan 0."""
    size: Array
    """The actor's length, width and height."""
    tops: Callable[[str], Array]
    """Gives the upward triangles, n × 3 × 3, of the scenery of a name."""
    in_sight: Callable[[Array], Array]
    """Tells which of (..., 3) points the scenery leaves in line of sight."""
    taken: list[tuple[list[float], float]]
    """The unit ray and angular radius of each thing that already stands somewhere."""

    def centred_on(self, directions: Array, distance: float) -> Array:
        """Return where the actor's base is when its centre is in (..., 2) pan and tilt."""
        rays = to_rays(directions + np.array([self.heading, 0]))
        bases: Array = self.eye + distance * rays - (0, 0, self.size[2] / 2)
        return bases


class MotionModel(Protocol):
    """A rule for a group of actors."""

    def trajectories(
        self, count: int, site: Surroundings, rng: np.random.Generator
    ) -> list[Trajectory]:
        """Return a trajectory for each member of the group."""


def resting(point: Array, seconds: float = math.inf) -> Segment:
    """Return a leg spent at `point`."""
    return Segment(seconds, lambda times: np.broadcast_to(point, (len(times), 3)))


def between(at: Array, knots: Array, values: Array) -> Array:
    """Interpolate linearly between the rows of `values`, which belong to `knots`."""
    return np.column_stack([np.interp(at, knots, column) for column in values.T])
