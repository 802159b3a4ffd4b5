"""What is remembered of the thing being looked at, and the measurements that this allows."""

import math
from collections.abc import Iterable

import numpy as np

from saccadia.attention.gaze import GazeState
from saccadia.attention.likeness import Likeness, colour_bins
from saccadia.attention.motion import Motion
from saccadia.attention.things import Cells, Things, velocity_gap
from saccadia.hal.arrays import Array

_DEGREE = math.radians(1)
_LOOMING = 0.5
"""The rate, a second, at which an approaching thing may swell and still move as one."""
_GROWING_S, _SHRINKING_S = 0.5, 1.5
_DWINDLED = 0.65
_STRENGTH_MEMORY_S = 3.0


class Target:
    """The attended thing's size and colours. Its place and velocity belong to the IMM."""

    def __init__(self, things: Things, index: int) -> None:
        self.half_size: Array = things.half_sizes[index].copy()
        self.mass = float(things.mass[index])
        self.seen_at: Array = things.directions[index]
        self.strength = 0.0
        """The most that it has lately had: a thing half hidden is worth no less."""
        self.worth = 0.0
        self.age_s = 0.0
        self.still_s = 0.0
        self.journey = 0.0
        """From 0 to 1: how surely it has lately been a traveller."""
        self.was_dwindling = False
        """Whether only a part of it showed when last seen, as when it goes behind something."""
        self._seen_s = self._hiding = 0.0
        self._likeness = Likeness()

    @property
    def wander(self) -> Array:
        """How freely its centre and velocity stray, a root second. A near thing's do so more."""
        wide, high = self.half_size.tolist()
        return np.array([0.25 * wide, 0.25 * high, max(wide, high), 0.3 * high])

    def look_for(
        self, motion: Motion, cells: Cells, blob: Array, gaze: GazeState, unseen_s: float
    ) -> Array:
        """Begin a frame: return the weight with which each cell fits the IMM's prediction.

        This cuts the target out of a blob that it shares, and gathers it when it is in pieces.
        """
        self.age_s += motion.dt
        self._motion, self._cells, self._bins = motion, cells, colour_bins(motion.colours)
        self._like = self._likeness.of(self._bins[cells.index])
        self._pace = _pace(gaze.velocity)
        self._expected = np.array(gaze.direction.advanced(gaze.velocity, motion.dt / 2))
        # People are columns, and often only their feet show motion at first: let it grow upright.
        self._reach = (1.3, 1.8) * self.half_size + (1 + 3 * unseen_s) * _DEGREE
        offsets = cells.directions - self._expected
        squared = (offsets / self._reach) ** 2
        inside = np.exp(-(squared * squared * squared) @ (1, 1))
        looming = _LOOMING * np.hypot(*offsets.T)
        gap = velocity_gap(cells.rates @ (1, 1j), complex(*gaze.velocity), looming)
        self._in_column = (squared[:, 0] < 1) & (gap < 1)
        own = inside * np.exp(-gap * gap * cells.reliability) * np.minimum(0.3 + self._like, 1)
        # It is one blob and those above and below that, or else the window would swallow a crowd.
        weight = np.bincount(blob, own, 1) + 1e-9
        centre, square = (np.bincount(blob, own * offsets[:, 0] ** n, 1) / weight for n in (1, 2))
        anchor = np.bincount(blob, own * np.exp(squared @ (-3, -1)), 1).argmax()
        half_width = math.sqrt(3 * max(square[anchor] - centre[anchor] ** 2, 0))
        own *= (abs(centre - centre[anchor]) < half_width + _DEGREE)[blob]
        return own

    def affinity(self, things: Things, members: Array) -> Array:
        """From 0 to 1: how well each thing's colours and size fit the target's."""
        unlike = np.maximum(0.8 - members @ self._like / things.mass, 0) / 0.2
        misfit = np.maximum(abs(np.log(things.mass / self.mass)) - 0.7, 0)
        # The last sliver of a traveller clings to the edge that hides it, and seems to stop there.
        sliver = self._pace * np.maximum(4 - 10 * things.mass / self.mass, 0)
        affinity: Array = np.exp(-(unlike**2) - misfit**2 / 2 - 2 * sliver**2)
        return affinity

    def covers(self, things: Things) -> Array:
        """Tell which things lie where the target is expected."""
        covered: Array = (abs(things.directions - self._expected) < self._reach).all(axis=1)
        return covered

    def standing(self) -> float:
        """From 0 to 1: how surely it stands where it was last seen, with no motion to show it."""
        box = self._box(self.seen_at, 0.8 * self.half_size)
        like = self._likeness.of(self._bins.reshape(self._motion.colours.shape[:2])[box])
        if like.sum() <= 0.55 * like.size:
            return 0.0
        # Only its own body counts, not someone who passes beside or behind it.
        stirring = like[self._motion.moving[box]].sum() / min(like.sum(), 2 * self.mass)
        return math.exp(-((stirring / 0.1) ** 2) - 8 * self._hiding)

    def seen(
        self, things: Things, index: int, weights: Array, strength: float, gaze: GazeState
    ) -> None:
        """Learn from the thing that the IMM took for the target, whose cells have `weights`."""
        dt, mass = self._motion.dt, float(things.mass[index])
        self._seen_s += dt
        self.was_dwindling = mass < _DWINDLED * self.mass
        self._hiding = self.was_dwindling * _pace(things.velocities[index])
        share = max(
            dt / self._seen_s,
            -math.expm1(-dt / (_SHRINKING_S if mass < 0.85 * self.mass else _GROWING_S)),
        )
        self.half_size += share * (things.half_sizes[index] - self.half_size)
        self.mass += share * (mass - self.mass)
        self.strength = max(strength, self.strength * math.exp(-dt / _STRENGTH_MEMORY_S))
        self.seen_at, self.still_s = np.array(gaze.direction), 0.0
        if mass < (_DWINDLED * self._pace) * self.mass:
            return  # These would be the colours of what it is going behind.

        around = np.zeros(self._motion.colours.shape[:2], bool)
        around[self._box(self.seen_at, 2 * self.half_size + 3 * _DEGREE)] = True
        around.ravel()[self._cells.index] = True
        around[self._box(self.seen_at, self.half_size)] = False
        around.ravel()[self._cells.index[self._in_column]] = False
        self._likeness.learn(self._bins[self._cells.index], weights, self._bins[around.ravel()], dt)

    def _box(self, centre: Array, half_size: Array) -> tuple[slice, slice]:
        """Return the rows and columns of the cells within `half_size` of `centre`."""
        grid = self._motion.grid
        middle = grid.pixels(centre, self._motion.pose).tolist()
        columns, rows = (
            slice(max(round(at - reach), 0), max(round(at + reach) + 1, 0))
            for at, reach in zip(middle, (half_size * grid.focal_px).tolist(), strict=True)
        )
        return rows, columns


def _pace(velocity: Iterable[float]) -> float:
    """From 0 to 1: how clearly something with this velocity is on its way."""
    return min(math.hypot(*velocity) / (5 * _DEGREE), 1.0)
