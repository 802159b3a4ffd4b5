"""What each thing in view has been doing: eq. 1's filter in time, carried along with the thing."""

import math
from typing import NamedTuple

import numpy as np

from saccadia.attention.things import Things, velocity_gap
from saccadia.hal.support.arrays import Array

_VELOCITY_MEMORY_S = 0.3
_TRAVEL_MEMORY_S = 3.0
_LONGEST_TRAVEL = math.radians(5.5)
"""More would outlast a stop, or be handed on to the bush that a traveller brushed past."""
_DROPOUT_S = 0.25
_SPECKS = 0.15
"""Where many things come and go each frame, as in rain, being seen again proves less."""
_NEAR = math.radians(1.5)
_WORST_FIT = 2.5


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
    mass: Array
    evidence: Array
    """Seconds for which it has been clearly seen."""
    unseen_s: Array
    journeyed: Array
    """Set to 1 while it travels, and fading after: one who turns round is still a traveller."""
    shunned_s: Array
    """For how much longer it is to be left alone."""
    is_other: Array
    """Whether it has been seen beside the target, and so cannot be the target."""


class History:
    """Hands each new thing the past of the earlier one that best explains it."""

    def __init__(self) -> None:
        points, numbers = np.empty(0, complex), np.empty(0)
        self._past = Past._make([*[points] * 4, *[numbers] * 6, np.empty(0, bool)])
        self._births = 0.0

    @property
    def restlessness(self) -> float:
        """From 0 to 1: how full the view is of things that come and go."""
        return min(1.0, max(0.0, (self._births - 2.5) / 2))

    def update(self, things: Things, dt: float) -> Past:
        """Return the history of each of `things`. Changes made to it are remembered."""
        step = self._past.velocity * dt
        past = self._past._replace(
            direction=self._past.direction + step,
            shift=self._past.shift + step,
            unseen_s=self._past.unseen_s + dt,
        )
        now = self._newborn(things, dt)
        waiting = past.unseen_s < _DROPOUT_S + dt
        if len(now.mass) and len(past.mass):
            parent, linked = _parents(now, things.half_sizes, past)
            now = _inherit(now, Past._make(values[parent] for values in past), linked, dt)
            waiting[parent[linked]] = False
        births = min(int(np.count_nonzero(now.evidence <= dt)), 8)
        self._births += (births - self._births) * -math.expm1(-dt / _VELOCITY_MEMORY_S)
        self._past = Past._make(
            np.concatenate((new, old[waiting])) for new, old in zip(now, past, strict=True)
        )
        return Past._make(values[: len(now.mass)] for values in self._past)

    def forget_others(self) -> None:
        """Begin again on who is not the target, as when the target changes."""
        self._past.is_other[:] = False

    def _newborn(self, things: Things, dt: float) -> Past:
        direction, velocity = things.directions @ (1, 1j), things.velocities @ (1, 1j)
        clarity = np.minimum(things.mass * things.reliability / 5, 1) * things.reliability
        evidence = clarity * (dt / (1 + _SPECKS * self._births**2))
        step, none = velocity * dt, np.zeros(len(direction))
        return Past(
            direction,
            velocity,
            step,
            step,
            abs(step),
            things.mass,
            evidence,
            none,
            none,
            none,
            none > 0,
        )


def _parents(now: Past, half_sizes: Array, past: Past) -> tuple[Array, Array]:
    """Return the earlier thing that fits each best, the better known first, and whether it does."""
    offset, reach = now.direction[:, None] - past.direction, half_sizes + _NEAR
    misfit = (
        (offset.real / reach[:, :1]) ** 2
        + (offset.imag / reach[:, 1:]) ** 2
        + 0.5 * velocity_gap(now.velocity[:, None], past.velocity) ** 2
    )
    parent = (misfit - 2 * np.minimum(past.evidence, 0.5)).argmin(axis=1)
    return parent, misfit[np.arange(len(parent)), parent] < _WORST_FIT


def _inherit(now: Past, parent: Past, linked: Array, dt: float) -> Past:
    evidence = parent.evidence * linked
    keep = np.minimum(math.exp(-dt / _VELOCITY_MEMORY_S), evidence / (evidence + dt))
    velocity = now.velocity + keep * (parent.velocity - now.velocity)
    lately = np.minimum(
        math.exp(-dt / _TRAVEL_MEMORY_S), _LONGEST_TRAVEL / (abs(parent.travel) + 1e-9)
    )
    # A speck that a traveller leaves behind has not made its journey.
    kept = linked * np.minimum(5 * now.mass / parent.mass, 1)
    lately *= kept
    return now._replace(
        velocity=velocity,
        travel=now.travel + parent.travel * lately,
        shift=(now.direction - parent.direction + parent.shift) * lately,
        path=abs(velocity) * dt + parent.path * lately,
        evidence=now.evidence + evidence,
        journeyed=parent.journeyed * kept * math.exp(-dt / _TRAVEL_MEMORY_S),
        shunned_s=(parent.shunned_s - dt) * linked,
        is_other=parent.is_other & linked,
    )
