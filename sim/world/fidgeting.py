"""The small movements of someone who stays put: shifting, turning and gesturing, in bouts."""

from collections.abc import Sequence

import numpy as np

from saccadia.hal.support.arrays import Array

_SHIFT_M, _TURN_RAD = 0.09, 0.6
_STANDING_M_S, _SETTLE_S = 0.02, 0.25
_LEAST_LIVELINESS = 0.08
# Bouts, shifts along x and along y, turns, and gestures: each a sum of waves within a band.
_BANDS_HZ = np.array([(0.04, 0.2), (0.1, 0.6), (0.1, 0.6), (0.08, 0.5), (0.3, 1.3)])
_WAVES = 3


class Fidgeting:
    """Unsettles n actors, each by its strength, over the same stretches of time as `Animator`."""

    def __init__(
        self, strengths: Sequence[float], rate_hz: float, rng: np.random.Generator
    ) -> None:
        self._who = np.flatnonzero(strengths)
        self._strengths = np.array(strengths)[self._who]
        shape = len(self._who), _WAVES, len(_BANDS_HZ)
        self._rates = 2 * np.pi * rng.uniform(_BANDS_HZ[:, 0], _BANDS_HZ[:, 1], shape)
        self._phases = rng.uniform(0, 2 * np.pi, shape)
        # From −1 while walking to 1 while standing, so a stride dies away before a gesture grows.
        self._settled = np.zeros(len(self._who))
        self._step = 1 / (_SETTLE_S * rate_hz)

    def add(
        self, times: Array, speeds: Array, places: Array, headings: Array, swings: Array
    ) -> Array:
        """Change `places`, `headings` and `swings` in place; return which swings are gestures."""
        who, gestures = self._who, np.zeros(swings.shape, bool)
        if not len(who):
            return gestures
        rows = [self._settled]
        for step in np.where(speeds[:, who] < _STANDING_M_S, self._step, -self._step):
            rows.append(np.clip(rows[-1] + step, -1, 1))
        self._settled, settled = rows[-1], np.array(rows)
        waves = np.sin(self._rates * times[:, None, None, None] + self._phases).mean(axis=2)
        bout, x, y, turn, gesture = waves.transpose(2, 0, 1)
        liveliness = self._strengths * np.clip(0.5 + 2 * bout, _LEAST_LIVELINESS, 1)
        places[:, who, :2] += _SHIFT_M * liveliness[..., None] * np.dstack([x, y])
        in_place = liveliness * settled.clip(0)
        headings[:, who] += _TURN_RAD * in_place * turn
        swings[:, who] = swings[:, who] * (-settled).clip(0) + in_place * (0.55 + 0.6 * gesture)
        gestures[:, who] = settled > 0
        return gestures
