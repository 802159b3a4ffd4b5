"""What each thing in view has been doing: eq. 1's filter in time, carried along with the thing."""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention.things import Things, velocity_gap
from saccadia.hal.arrays import Array

_VELOCITY_MEMORY_S = 0.3
_TRAVEL_MEMORY_S = 3.0
_DROPOUT_S = 0.25
_SPECKS = 0.15
"""Where many things come and go each frame, as in rain, being seen again proves less."""
_NEAR = math.radians(1.5)


class Past(NamedTuple):
    """The history of k things. Directions and velocities are complex: pan + i·tilt."""

    direction: Array
    velocity: Array
    """Smoothed."""
    travel: Array
    """How far its flow has carried it lately; swaying adds up to nothing."""
    shift: Array
    """How far its centre has come in that time; a waterfall's stays put."""
    path: Array
    """The length of its way, with every turn."""
    evidence: Array
    """Seconds for which it has been clearly seen."""
    unseen_s: Array
    is_other: Array
    """Whether it has been seen beside the target, and so cannot be the target."""
    shunned_s: Array
    """For how much longer it is to be left alone."""


class History:
    """Hands each new thing the past of the earlier one that best explains it."""

    def __init__(self) -> None:
        nothing, no_points = np.empty(0), np.empty(0, complex)
        self._past = Past(*[no_points] * 4, nothing, nothing, nothing, nothing > 0, nothing)
        self._births = 0.0

    def update(self, things: Things, dt: float) -> Past:
        """Return the history of each of `things`. Changes made to it are remembered."""
        past = self._past
        direction, velocity = things.directions @ (1, 1j), things.velocities @ (1, 1j)
        predicted = past.direction + past.velocity * dt
        clarity = np.minimum(things.mass * things.reliability / 5, 1) * things.reliability
        nothing = np.zeros(len(direction))
        step = velocity * dt
        now = Past(
            direction,
            velocity,
            step,
            step,
            abs(step),
            clarity * dt,
            nothing,
            nothing > 0,
            nothing.copy(),
        )
        waiting = past.unseen_s < _DROPOUT_S
        if len(direction) and len(predicted):
            offset = direction[:, None] - predicted
            reach = things.half_sizes + _NEAR
            cost = (
                (offset.real / reach[:, :1]) ** 2
                + (offset.imag / reach[:, 1:]) ** 2
                + 0.5 * velocity_gap(velocity[:, None], past.velocity) ** 2
            )
            parent = (cost - 2 * np.minimum(past.evidence, 0.5)).argmin(axis=1)
            linked = cost[np.arange(len(parent)), parent] < 2.5
            evidence = past.evidence[parent] * linked
            keep = np.minimum(math.exp(-dt / _VELOCITY_MEMORY_S), evidence / (evidence + dt))
            lately = linked * math.exp(-dt / _TRAVEL_MEMORY_S)
            smoothed = velocity + keep * (past.velocity[parent] - velocity)
            now = Past(
                direction,
                smoothed,
                now.travel + past.travel[parent] * lately,
                (direction - past.direction[parent] + past.shift[parent]) * lately,
                abs(smoothed) * dt + past.path[parent] * lately,
                now.evidence / (1 + _SPECKS * self._births**2) + evidence,
                nothing,
                past.is_other[parent] & linked,
                (past.shunned_s[parent] - dt) * linked,
            )
            waiting[parent[linked]] = False
        births = np.count_nonzero(now.evidence <= dt)
        self._births += (min(births, 8) - self._births) * -math.expm1(-dt / _VELOCITY_MEMORY_S)
        missing = past._replace(
            direction=predicted, shift=past.shift + past.velocity * dt, unseen_s=past.unseen_s + dt
        )
        self._past = Past(
            *(np.concatenate((new, old[waiting])) for new, old in zip(now, missing, strict=True))
        )
        return Past(*(values[: len(direction)] for values in self._past))

    @property
    def restlessness(self) -> float:
        """From 0 to 1: how full the view is of things that come and go."""
        return min(1.0, max(0.0, (self._births - 2.5) / 2))

    def forget_others(self) -> None:
        """Begin again on who is not the target, as when the target changes."""
        self._past.is_other[:] = False
