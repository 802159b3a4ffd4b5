"""The detector `simulated`: true boxes, spoilt as a real detector's are."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from saccadia.hal.support.arrays import Image

_RECALL = 0.95
"""The share of large things that are found."""
_HALF_RECALL_PX = 10.0
"""Half as many are found when the geometric mean of the box's sides is this."""
_JITTER, _JITTER_PX = 0.05, 0.5
"""Each edge's standard deviation is this share of the box's side, plus these pixels."""
_FALSE_ALARMS = 0.1
"""The mean number in a picture."""
_TRUE_SCORES, _FALSE_SCORES = (0.6, 1.0), (0.5, 0.8)
_FALSE_SIDES = (0.04, 0.25)
"""A false alarm's width and height, as shares of the picture's."""


class TrueBox(Protocol):
    """What is read of ground truth: a class and a box, and no identity."""

    @property
    def kind(self) -> str: ...
    @property
    def x(self) -> float: ...
    @property
    def y(self) -> float: ...
    @property
    def w(self) -> float: ...
    @property
    def h(self) -> float: ...


class SimulatedDetector:
    """Jitters the true boxes, misses some, adds false ones, and shuffles them.

    Args:
        boxes: Returns the true boxes of the latest picture.
        seed: Each episode's errors start from it.
    """

    def __init__(self, boxes: Callable[[], Sequence[TrueBox]], seed: int) -> None:
        self._boxes, self._seed = boxes, seed
        self.reset()

    def reset(self) -> None:
        """Begin an episode."""
        # The env has the same seed, and must not share these draws.
        self._rng = np.random.default_rng([self._seed, *b"detector"])
        self._kinds: set[str] = set()

    def __call__(self, image: Image) -> list[tuple[float | str, ...]]:
        rng, truth = self._rng, self._boxes()
        self._kinds.update(box.kind for box in truth)
        rows = [self._jittered(box) for box in truth if rng.random() < _chance_of_finding(box)]
        rows += [self._false_alarm(image) for _ in range(rng.poisson(_FALSE_ALARMS))]
        return [rows[index] for index in rng.permutation(len(rows))]

    def _jittered(self, box: TrueBox) -> tuple[float | str, ...]:
        start, sides = np.array([box.x, box.y]), np.array([box.w, box.h])
        corners = self._rng.normal([start, start + sides], _JITTER * sides + _JITTER_PX)
        return *np.sort(corners, axis=0).flat, self._rng.uniform(*_TRUE_SCORES), box.kind

    def _false_alarm(self, image: Image) -> tuple[float | str, ...]:
        rng, picture = self._rng, np.array(image.shape[1::-1])
        sides = rng.uniform(*_FALSE_SIDES, 2) * picture
        start = rng.uniform(0, picture - sides)
        kind = str(rng.choice(sorted(self._kinds) or ["person"]))
        return *start, *(start + sides), rng.uniform(*_FALSE_SCORES), kind


def _chance_of_finding(box: TrueBox) -> float:
    return _RECALL * -math.expm1(-math.log(2) * box.w * box.h / _HALF_RECALL_PX**2)
