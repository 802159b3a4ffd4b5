"""The smallest set of gaze gates: each goes where it gains most, and uses that utility up."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from saccadia.attention.search.utility import Analysis
from saccadia.attention.search.zones import blur
from saccadia.hal.support.arrays import Array

MAX_GATES = 1000

_ACUITY = 0.5
"""The standard deviation of a gate's gain, in fovea radii."""
_NUDGE = 0.4
"""How far a gate may move off a border, in fovea radii."""
_MEMORY = 2.0
"""How far a look makes its zone and its surface familiar, in fovea radii."""

Window = tuple[slice, slice]


class GazeGate(NamedTuple):
    """A cell to look at."""

    row: int
    column: int
    utility: float
    """The share of the scene's expected utility that looking there uses up."""


class RemainingUtility:
    """The expected utility that looking has not yet used up.

    Args:
        analysis: The scene's maps.
        fovea: The fovea's radius in radians.
        allowed: The cells where a gate may go; by default all that were seen.
        familiarity: The most of their utility that the zone and the surface each lose to a look.
    """

    def __init__(
        self,
        analysis: Analysis,
        fovea: float,
        allowed: Array | None = None,
        familiarity: float = 0.0,
    ) -> None:
        self.analysis = analysis
        self.utility = analysis.utility.copy()
        self._fovea, self._familiarity = fovea, familiarity
        self._radius = fovea / analysis.scene.cell
        self._allowed = (analysis.scene.seen if allowed is None else allowed).copy()
        self._clearance = cv2.distanceTransform((~analysis.borders).view(np.uint8), cv2.DIST_L2, 3)
        self.gain = self._gain((slice(None), slice(None)))
        """What a gate at each cell would gain."""

    def look(self, row: int, column: int) -> GazeGate:
        """Use up the utility under the fovea, and some of that nearby on the same thing."""
        reach = 2.5 * _MEMORY * self._radius
        window = _around(row, column, reach)
        rays = self.analysis.scene.rays
        offsets = rays[window] - rays[row, column]
        squared = (offsets * offsets) @ np.full(3, self._fovea**-2, np.float32)
        kept = (squared > 1).astype(np.float32)
        familiar = self._familiarity * np.exp(squared / (-2 * _MEMORY**2))
        for regions in (self.analysis.zones, self.analysis.surfaces):
            if region := regions[row, column]:
                kept *= 1 - familiar * (regions[window] == region)
        before = self.utility[window].sum()
        self.utility[window] *= kept
        self._allowed[window] &= squared > 0.25

        wider = _around(row, column, reach + 3 * _ACUITY * self._radius)
        top, left = (inner.start - outer.start for inner, outer in zip(window, wider, strict=True))
        self.gain[window] = self._gain(wider)[top:, left:][: kept.shape[0], : kept.shape[1]]
        return GazeGate(row, column, float(before - self.utility[window].sum()))

    def take_best(self) -> GazeGate | None:
        """Look where the gain is greatest; return None when there is nothing to gain."""
        row, column = divmod(int(self.gain.argmax()), self.gain.shape[1])
        return self.look(*self.settle(row, column)) if self.gain[row, column] > 0 else None

    def peaks(self, most: int) -> Array:
        """Return the rows and columns of the highest peaks of gain, which are gates to come."""
        side = round(self._radius) | 1
        highest = cv2.dilate(self.gain, np.ones((side, side), np.uint8))
        cells = np.flatnonzero((self.gain >= highest) & (self.gain > 0))
        best = cells[np.argsort(-self.gain.flat[cells], kind="stable")[:most]]
        return np.column_stack(np.divmod(best, self.gain.shape[1]))

    def settle(self, row: int, column: int) -> tuple[int, int]:
        """Move a gate off a border, where it would fall between two things and on neither."""
        window = _around(row, column, _NUDGE * self._radius)
        score = self.gain[window] * np.minimum(self._clearance[window] + 2, 4)
        down, across = divmod(int(score.argmax()), score.shape[1])
        return window[0].start + down, window[1].start + across

    def _gain(self, window: Window) -> Array:
        gain = blur(self.utility[window], _ACUITY * self._radius, cv2.BORDER_CONSTANT)
        gain *= self._allowed[window]
        return gain


def choose_gates(
    remaining: RemainingUtility, share: float, count: int | None = None
) -> list[GazeGate]:
    """Take gates, best first: `count` of them, or else until they use up `share` of the utility.

    There are fewer when nothing is left to look at.
    """
    gates: list[GazeGate] = []
    used = 0.0
    while (count or used < share) and len(gates) < (count or MAX_GATES):
        if (gate := remaining.take_best()) is None:
            break
        gates.append(gate)
        used += gate.utility
    return gates


def _around(row: int, column: int, cells: float) -> Window:
    reach = math.ceil(cells)
    return (
        slice(max(0, row - reach), row + reach + 1),
        slice(max(0, column - reach), column + reach + 1),
    )
