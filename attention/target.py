"""What is remembered of the thing being looked at, and the measurements that this allows."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from saccadia.attention.gaze import Candidates, GazeState
from saccadia.attention.likeness import Likeness, colour_bins
from saccadia.attention.motion import Motion
from saccadia.attention.things import Cells, Things, velocity_gap
from saccadia.hal.support.arrays import Array

BLINK_S = 0.25
"""Any target is awaited this long: a repeated or blurred frame hides it too."""

_DEGREE = math.radians(1)
_LOOMING = 0.3
"""The rate, a second, at which an approaching thing may swell and still move as one."""
_GROWING_S, _SHRINKING_S = 0.5, 1.5
_DWINDLED, _GONE = 0.65, 0.08
"""Shares of its usual mass."""
_STRENGTH_MEMORY_S = 3.0
_FAR_HEIGHT, _NEAR_HEIGHT = 15 * _DEGREE, 22 * _DEGREE
"""How tall a person looks at about 6 m and 4 m."""
_NEAR_STILLNESS = 30


class Target:
    """The attended thing's size, colours and habits. Its place and velocity belong to the IMM.

    Each frame begins with `look_for`, and ends with `seen` if the IMM takes a moving thing for it.

    Args:
        things: The frame in which it was chosen.
        index: Which of them it is.
        stillness_s: The time constant with which it fades if it stands still, far away.
    """

    def __init__(self, things: Things, index: int, stillness_s: float) -> None:
        self.half_size: Array = things.half_sizes[index].copy()
        self.mass = float(things.mass[index])
        self.age_s = 0.0
        self.still_s = 0.0
        self.journey = 0.0
        """From 0 to 1: how surely it has lately been a traveller."""
        self._far_stillness_s = stillness_s
        self._seen_at: Array = things.directions[index]
        self._strength = self._worth = self._seen_s = 0.0
        self._dwindled_frames = 0
        self._hiding = 0.0
        self._is_gone = False
        self._presence = self._usual_presence = 1.0
        """How much of its most telling colours there is where it was last seen."""
        self._likeness = Likeness()

    @property
    def wander(self) -> Array:
        """How freely its centre and velocity stray, a root second. A near thing's do so more."""
        wide, high = self.half_size.tolist()
        bob = high * min(1.0, 2 * high / _NEAR_HEIGHT) ** 2
        return np.array([0.25 * wide, 0.25 * bob, max(wide, high), 0.3 * bob])

    @property
    def is_worth_waiting_for(self) -> bool:
        """Whether it is a traveller that went out of sight by degrees, or was standing."""
        return self.journey > 0.3 and (self._dwindled_frames > 1 or self.still_s > BLINK_S)

    def look_for(
        self, motion: Motion, cells: Cells, blob: Array, gaze: GazeState, unseen_s: float
    ) -> Array:
        """Return the weight with which each cell fits the IMM's prediction.

        This cuts the target out of a blob that it shares, and gathers it when it is in pieces.
        """
        self.age_s += motion.dt
        self._motion, self._cells, self._bins = motion, cells, colour_bins(motion.colours)
        self._like = self._likeness.of(self._bins[cells.flat])
        self._velocity, self._pace = complex(*gaze.velocity), _pace(gaze.velocity)
        self._expected = np.array(gaze.direction.advanced(gaze.velocity, motion.dt / 2))
        # People are columns, and often only their feet show motion at first: let it grow upright.
        self._reach = self.half_size * (1.3, 1.8) + (1 + 3 * unseen_s) * _DEGREE
        offsets = cells.directions - self._expected
        squared = (offsets / self._reach) ** 2
        gap = velocity_gap(cells.rates @ (1, 1j), self._velocity, _LOOMING * np.hypot(*offsets.T))
        self._in_column = (squared[:, 0] < 1) & (gap < 1)
        inside = np.exp((squared * squared * squared) @ (-1, -1)) * np.minimum(0.3 + self._like, 1)
        own: Array = inside * np.exp(-1.5 * gap * gap * cells.reliability)

        # It is one blob and those above and below that, or else the window would swallow a crowd.
        weight = np.bincount(blob, own, 1) + 1e-9
        centre, square = (np.bincount(blob, own * offsets[:, 0] ** n, 1) / weight for n in (1, 2))
        anchor = np.bincount(blob, own * np.exp(squared @ (-3, -1)), 1).argmax()
        half_width = math.sqrt(3 * max(square[anchor] - centre[anchor] ** 2, 0))
        own *= (abs(centre - centre[anchor]) < half_width + _DEGREE)[blob]

        # Specks that turn up after it has gone are no part of its going.
        showing = inside.sum() / self.mass
        self._is_gone |= bool(showing < _GONE)
        if showing < _DWINDLED and not self._is_gone:
            self._dwindled_frames += 1
            self._hiding = self._pace * (self._dwindled_frames > 1)
        return own

    def covers(self, things: Things) -> Array:
        """Tell which things lie where the target is expected."""
        covered: Array = (abs(things.directions - self._expected) < self._reach).all(axis=1)
        return covered

    def weigh(
        self, candidates: Candidates, things: Things, members: Array, weight: Array
    ) -> Candidates:
        """Compare each candidate with the target, and add one for it if it stands still.

        Args:
            candidates: One for each of `things`.
            things: What moves.
            members: Each thing's cells.
            weight: What each thing's strength is multiplied by to give its saliency.
        """
        assert candidates.doubt is not None
        share = things.mass / self.mass
        # What shows of a target that is half hidden, or joined to another, is off its centre.
        doubt = candidates.doubt.copy()
        doubt[:, :2] += abs(things.half_sizes - self.half_size)
        doubt[:, 2:] += np.maximum(1 - share, 0)[:, None] ** 2 * abs(self._velocity)
        fields: list[Any] = [
            candidates.directions,
            candidates.velocities,
            # It is worth no less for being half hidden.
            np.maximum(candidates.saliency, self._strength * weight * self.covers(things)),
            candidates.half_sizes,
            doubt,
            candidates.affinity * self._affinity(things, members, share),
        ]
        if (standing := self._standing()) > 1e-6:
            fading = self._worth * math.exp(-self.still_s / self._stillness_s)
            still: tuple[Any, ...] = (
                self._seen_at,
                (0, 0),
                fading,
                self.half_size,
                (*(0.3 * self.half_size), 0, 0),
                standing,
            )
            fields = [
                np.concatenate((rows, [row])) for rows, row in zip(fields, still, strict=True)
            ]
        return Candidates(*fields)

    def seen(self, things: Things, index: int, weights: Array, gaze: GazeState) -> None:
        """Learn its size and colours from the thing that the IMM took, with cell `weights`."""
        dt, share = self._motion.dt, float(things.mass[index]) / self.mass
        self._seen_s += dt
        self._seen_at, self.still_s = np.array(gaze.direction), 0.0
        if share >= _DWINDLED:
            self._dwindled_frames, self._is_gone = 0, False
        self._hiding = (share < _DWINDLED) * _pace(things.velocities[index])
        memory_s = _SHRINKING_S if share < 0.85 else _GROWING_S
        rate = max(dt / self._seen_s, -math.expm1(-dt / memory_s))
        self.half_size += rate * (things.half_sizes[index] - self.half_size)
        self.mass *= 1 + rate * (share - 1)
        if share < _DWINDLED * self._pace:
            return  # These would be the colours of what it is going behind.

        self._usual_presence += rate * (self._presence - self._usual_presence)
        around = np.zeros(self._motion.colours.shape[:2], bool)
        around[self._box(2 * self.half_size + 3 * _DEGREE)] = True
        around.ravel()[self._cells.flat] = ~self._in_column
        around[self._box(self.half_size)] = False
        self._likeness.learn(self._bins[self._cells.flat], weights, self._bins[around.ravel()], dt)

    def stood(self) -> None:
        """Note that the IMM took it to be standing still."""
        self.still_s += self._motion.dt
        if self.still_s > BLINK_S:
            self._dwindled_frames, self._hiding = 0, 0.0

    def valued(self, strength: float, saliency: float, is_travelling: bool) -> None:
        """Remember what it was worth when seen."""
        dt = self._motion.dt
        self._strength = max(strength, self._strength * math.exp(-dt / _STRENGTH_MEMORY_S))
        self._worth = saliency
        memory_s = BLINK_S if is_travelling else 2 * self._stillness_s
        self.journey += (is_travelling - self.journey) * -math.expm1(-dt / memory_s)

    @property
    def _stillness_s(self) -> float:
        """Someone who has come close matters even when they stop, so they fade far slower."""
        nearness = (2 * float(self.half_size[1]) - _FAR_HEIGHT) / (_NEAR_HEIGHT - _FAR_HEIGHT)
        return self._far_stillness_s * (1 + _NEAR_STILLNESS * min(1.0, max(0.0, nearness)))

    def _affinity(self, things: Things, members: Array, share: Array) -> Array:
        """From 0 to 1: how well each thing fits the target."""
        unlike = np.maximum(0.8 - members @ self._like / things.mass, 0) / 0.2
        resized = np.maximum(abs(np.log(share)) - 0.7, 0)
        # The last sliver of a traveller clings to the edge that hides it, and seems to stop there.
        sliver = self._pace * np.maximum(4 - 10 * share, 0)
        # Nor is it whoever comes out from behind that edge going the other way.
        contrary = np.maximum(velocity_gap(things.velocities @ (1, 1j), self._velocity) - 1.2, 0)
        misfit = (
            unlike**2
            + resized**2 / 2
            + 2 * sliver**2
            + 10 * self._hiding * self._pace**4 * contrary**2
        )
        affinity: Array = np.exp(-misfit)
        return affinity

    def _standing(self) -> float:
        """From 0 to 1: how surely it stands where it was last seen, with no motion to show it."""
        box = self._box(0.8 * self.half_size)
        like = self._likeness.of(self._bins.reshape(self._motion.colours.shape[:2])[box])
        self._presence = float((like**3).sum()) / max(like.size, 1)
        if self._presence <= 0.4 * self._usual_presence:
            return 0.0
        # Only its own body counts, not someone who passes beside or behind it.
        stirring = like[self._motion.moving[box]].sum() / min(like.sum(), 2 * self.mass)
        return math.exp(-((stirring / 0.1) ** 2) - 8 * self._hiding)

    def _box(self, half_size: Array) -> tuple[slice, slice]:
        """Return the rows and columns of the cells within `half_size` of where it was last seen."""
        grid = self._motion.grid
        middle = grid.pixels(self._seen_at, self._motion.pose).tolist()
        columns, rows = (
            slice(max(round(at - reach), 0), max(round(at + reach) + 1, 0))
            for at, reach in zip(middle, (half_size * grid.focal_px).tolist(), strict=True)
        )
        return rows, columns


def _pace(velocity: Iterable[float]) -> float:
    """From 0 to 1: how clearly something with this velocity is on its way."""
    return min(math.hypot(*velocity) / (5 * _DEGREE), 1.0)
