"""The posture that goes with a motion: which way each actor faces, and how its parts swing."""

from collections.abc import Sequence

import numpy as np

from saccadia.hal.support.arrays import Array
from saccadia.sim.world.visibility import wrapped
from saccadia.sim.world.world import Actor

_TURN_RAD_S = 4.0
_STRIDE_M, _FULL_SWING_M_S = 1.45, 1.2
_GUSTS_HZ, _GUST_STRENGTHS = np.array([0.55, 0.9, 1.45]), np.array([0.6, 0.4, 0.2])


class Animator:
    """Poses n actors over consecutive stretches of time, each sampled at `rate_hz`.

    A stretch has t + 1 samples, the last of which is the next one's first, and t steps between.
    """

    def __init__(self, actors: Sequence[Actor], rate_hz: float, rng: np.random.Generator) -> None:
        given_deg = np.array([actor.heading_deg for actor in actors], float)
        self._steers = np.isnan(given_deg)
        drawn_deg = rng.uniform(-180, 180, len(actors))
        self._headings = np.radians(np.where(self._steers, drawn_deg, given_deg))
        self._strides = rng.uniform(0, 2 * np.pi, len(actors))
        gusts = rng.uniform((0.8, 0), (1.2, 2 * np.pi), (len(actors), len(_GUSTS_HZ), 2))
        self._gust_rates, self._gust_phases = 2 * np.pi * _GUSTS_HZ * gusts[..., 0], gusts[..., 1]
        self._sways = np.array([actor.sway for actor in actors])
        self._rest_headings = np.radians(np.array([a.rest_heading_deg for a in actors], float))
        self._rate_hz = rate_hz

    def headings(self, steps: Array, is_unseen: Array) -> Array:
        """Turn each actor gradually towards the way of its t × n × 3 `steps`.

        One that `is_unseen` so far starts out facing the way that it will set off.
        """
        courses = np.arctan2(steps[..., 1], steps[..., 0])
        is_going = self._steers & (np.hypot(steps[..., 0], steps[..., 1]) > 1e-4)
        first_courses = courses[is_going.argmax(axis=0), np.arange(courses.shape[1])]
        headings = [np.where(is_unseen & is_going.any(axis=0), first_courses, self._headings)]
        settles = ~is_going & np.isfinite(self._rest_headings)
        courses = np.where(settles, self._rest_headings, courses)
        turns = (is_going | settles) * (_TURN_RAD_S / self._rate_hz)
        for course, most in zip(courses, turns, strict=True):
            turn = np.minimum(np.maximum(wrapped(course - headings[-1]), -most), most)
            headings.append(headings[-1] + turn)
        self._headings = wrapped(headings[-1])
        return np.array(headings)

    def swings(self, times: Array, speeds: Array) -> Array:
        """Swing limbs with the ground covered at t × n `speeds`, and boughs with the wind."""
        covered = np.vstack([0 * speeds[:1], speeds.cumsum(axis=0) / self._rate_hz])
        strides = self._strides + 2 * np.pi / _STRIDE_M * covered
        self._strides = strides[-1] % (2 * np.pi)
        vigour = np.minimum(1, np.vstack([speeds, speeds[-1:]]) / _FULL_SWING_M_S)
        gusts = np.sin(self._gust_rates * times[:, None, None] + self._gust_phases)
        swings: Array = vigour * np.sin(strides) + self._sways * (gusts @ _GUST_STRENGTHS)
        return swings
