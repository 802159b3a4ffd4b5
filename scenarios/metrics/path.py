"""What the gaze's own path says: how far it goes, how smoothly, and when it sets off."""

import math

import numpy as np

from saccadia.hal.geometry import Pose, separation

SMOOTHING_S = 0.25
"""Shake is measured about the path smoothed by a Gaussian of this standard deviation."""
_WINDOW_S = 3 * SMOOTHING_S
_BATCH_S = 4.0
_REVERSAL = math.radians(0.25)
_SETS_OFF, _RESTS_S = math.radians(1), 0.5


class PathMetrics:
    """Travel and smoothness, which every task reports."""

    def __init__(self) -> None:
        self._travel = 0.0
        self._reversals = (_Reversals(), _Reversals())
        self._recent: list[tuple[float, float, float]] = []
        self._shake = np.zeros(2)
        """The sum of squared distances, and their count, from samples that are no longer kept."""

    def add(self, time: float, pose: Pose) -> None:
        """Take the gaze at `time`."""
        if self._recent:
            self._travel += separation(pose, Pose(*self._recent[-1][1:]))
        for axis, angle in zip(self._reversals, pose, strict=True):
            axis.add(angle)
        self._recent.append((time, *pose))
        if time - self._recent[0][0] > _BATCH_S:
            self._shake += self._recent_shake()
            self._recent = [sample for sample in self._recent if sample[0] >= time - 2 * _WINDOW_S]

    def summary(self) -> dict[str, float]:
        """Return them so far."""
        squares, count = self._shake + self._recent_shake()
        return {
            "travel_deg": math.degrees(self._travel),
            "reversals": sum(axis.count for axis in self._reversals),
            "shake_deg": math.degrees(math.sqrt(squares / count)) if count else math.nan,
        }

    def _recent_shake(self) -> tuple[float, int]:
        """Only a sample with a whole window on both sides counts."""
        if not self._recent:
            return 0.0, 0
        samples = np.array(self._recent)
        times, poses = samples[:, 0], samples[:, 1:]
        inner = (times > times[0] + _WINDOW_S) & (times <= times[-1] - _WINDOW_S)
        apart = times[inner, None] - times
        weights = np.exp(-np.square(apart / SMOOTHING_S) / 2) * (np.abs(apart) < _WINDOW_S - 1e-6)
        offsets = poses[inner] - weights @ poses / weights.sum(axis=1, keepdims=True)
        offsets[:, 0] *= np.cos(poses[inner, 1])
        return float(np.square(offsets).sum()), len(offsets)


class FalseTargets:
    """Counts the targets that a policy reports, and the times that the head sets off with none."""

    def __init__(self) -> None:
        self._count = 0
        self._target: int | None = None
        self._rest: Pose | None = None
        self._moved_at = -math.inf

    def add(self, time: float, pose: Pose, target: int | None) -> None:
        """Take the gaze and the policy's target at `time`."""
        self._count += target not in (None, self._target)
        self._target, self._rest = target, self._rest or pose
        if separation(pose, self._rest) > _SETS_OFF:
            self._count += target is None and time - self._moved_at > _RESTS_S
            self._rest, self._moved_at = pose, time

    def summary(self) -> dict[str, float]:
        """Return the count so far."""
        return {"false_targets": self._count}


class _Reversals:
    """Counts one axis's changes of direction, leaving out those too small to see."""

    def __init__(self) -> None:
        self.count = 0
        self._sense = 0.0
        self._extreme: float | None = None

    def add(self, angle: float) -> None:
        if self._extreme is None or (angle - self._extreme) * self._sense > 0:
            self._extreme = angle
        elif abs(angle - self._extreme) >= _REVERSAL:
            self.count += self._sense != 0
            self._sense, self._extreme = math.copysign(1, angle - self._extreme), angle
