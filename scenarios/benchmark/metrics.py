"""The benchmark's metrics, accumulated step by step from ground truth."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.limits import Limits
from saccadia.scenarios.criteria import FOVEA, DwellTimer, available, in_fovea, looked_at, nearest
from saccadia.sim.truth import Truth, TruthTarget

FOUND_SHARE = 0.8
_ERROR_BIN_DEG = 0.01
_OVERSHOOT_WINDOW_S = 0.5
_REVERSAL = math.radians(0.25)


class Metric(NamedTuple):
    """How a report presents one metric. A unit of "%" marks a share from 0 to 1."""

    label: str
    unit: str
    better: Literal["higher", "lower"]


METRICS = {
    "time_on_target": Metric("Time on target", "%", "higher"),
    "time_to_acquire_s": Metric("Time to acquire", "s", "lower"),
    "pursuit_error_deg": Metric("Pursuit error", "°", "lower"),
    "within_3_deg": Metric("Within 3°", "%", "higher"),
    "overshoot_deg": Metric("Overshoot", "°", "lower"),
    "targets_seen": Metric("Targets seen", "%", "higher"),
    "time_to_find_s": Metric("Time to find 80%", "s", "lower"),
    "travel_deg": Metric("Travel", "°", "lower"),
    "reversals": Metric("Reversals", "", "lower"),
    "commands_sent": Metric("Commands sent", "", "lower"),
}


class Metrics:
    """Scores one episode, in memory that does not grow with its steps.

    Args:
        limits: The head's limits; a target outside its range is not scored.
        task: The scenario's task. In a "search", seeing a target takes a dwell in the fovea.
    """

    def __init__(self, limits: Limits, task: str = "track") -> None:
        self._limits = limits
        self._is_search = task == "search"
        self._time = 0.0
        self._pose: Pose | None = None
        self._travel = 0.0
        self._reversals = (_Reversals(), _Reversals())
        self._commands = 0
        self._first_commands: int | None = None
        self._on_target = _Mean()
        self._centred = _Mean()
        self._errors = np.zeros(round(180 / _ERROR_BIN_DEG) + 1)
        self._acquisition = _Acquisition()
        self._overshoot = _Overshoot()
        self._offered: set[int] = set()
        self._dwells = DwellTimer()

    def add(self, info: Mapping[str, Any], pose: Pose | None = None) -> None:
        """Take the `info` of `reset`, then of each step. Without truth, give the head's `pose`."""
        dt, self._time = info["t"] - self._time, info["t"]
        if self._first_commands is None:
            self._first_commands = info["commands_sent"]
        self._commands = info["commands_sent"] - self._first_commands
        if (truth := info.get("truth")) is not None:
            pose = truth.pose
            self._score(truth, dt)
        if pose is not None:
            self._travel += separation(pose, self._pose or pose)
            self._pose = pose
            for axis, angle in zip(self._reversals, pose, strict=True):
                axis.add(angle)

    def summary(self) -> dict[str, float]:
        """Return each of `METRICS` so far; NaN where one does not apply."""
        seen = [time for key, time in self._dwells.completed.items() if key in self._offered]
        tracking = {
            "time_on_target": self._on_target.value,
            "time_to_acquire_s": self._acquisition.waits.value,
            "pursuit_error_deg": self._median_error_deg(),
            "within_3_deg": self._centred.value,
            "overshoot_deg": math.degrees(self._overshoot.excursions.value),
        }
        return {
            **dict.fromkeys(METRICS, math.nan),
            **({"time_to_find_s": self._time_to_find(seen)} if self._is_search else tracking),
            "targets_seen": len(seen) / len(self._offered) if self._offered else math.nan,
            "travel_deg": math.degrees(self._travel),
            "reversals": sum(axis.count for axis in self._reversals),
            "commands_sent": self._commands,
        }

    def _score(self, truth: Truth, dt: float) -> None:
        offered = available(truth, self._limits)
        self._offered.update(target.id for target in offered)
        under_gaze = in_fovea(truth) if self._is_search else looked_at(truth)
        self._dwells.add(self._time, [target for target in under_gaze if target.visible])
        self._acquisition.add(dt, bool(offered), bool(under_gaze))
        if not offered:
            return
        target = nearest(truth.pose, offered + under_gaze)
        error = separation(truth.pose, target.direction)
        self._on_target.add(bool(under_gaze), dt)
        self._centred.add(error <= FOVEA, dt)
        self._errors[round(math.degrees(error) / _ERROR_BIN_DEG)] += dt
        self._overshoot.add(self._time, truth.pose, target, bool(under_gaze))

    def _median_error_deg(self) -> float:
        below = self._errors.cumsum()
        return int(below.searchsorted(below[-1] / 2)) * _ERROR_BIN_DEG if below[-1] else math.nan

    def _time_to_find(self, found_at: list[float]) -> float:
        """A search that never gets there is charged its whole length."""
        if not self._offered:
            return math.nan
        needed = math.ceil(FOUND_SHARE * len(self._offered) - 1e-9)
        return found_at[needed - 1] if len(found_at) >= needed else self._time


class _Mean:
    """A weighted running mean."""

    def __init__(self) -> None:
        self.total = 0.0
        self.weight = 0.0

    def add(self, value: float, weight: float = 1.0) -> None:
        self.total += value * weight
        self.weight += weight

    @property
    def value(self) -> float:
        return self.total / self.weight if self.weight else math.nan


class _Acquisition:
    """The wait from something coming on offer until the gaze is first on a target.

    A wait that never succeeds counts for as long as it lasted.
    """

    def __init__(self) -> None:
        self.waits = _Mean()
        self._was_offered = False
        self._waiting = False

    def add(self, dt: float, is_offered: bool, is_on: bool) -> None:
        if self._waiting:
            self.waits.total += dt
        if is_offered and not self._was_offered:
            self.waits.weight += 1
            self._waiting = True
        self._waiting &= is_offered and not is_on
        self._was_offered = is_offered


class _Overshoot:
    """How far the gaze runs past a target's centre, along its approach, just after arriving."""

    def __init__(self) -> None:
        self.excursions = _Mean()
        self._target: int | None = None
        self._approach: complex | None = None
        self._heading = 0j
        self._until = -math.inf
        self._furthest = 0.0

    def add(self, time: float, gaze: Pose, target: TruthTarget, is_on: bool) -> None:
        pan, tilt = target.direction
        past = complex((gaze.pan - pan) * math.cos(tilt), gaze.tilt - tilt)
        if target.id != self._target:
            self._target, self._approach, self._until = target.id, None, -math.inf
        if is_on and self._approach is not None and time > self._until:
            self._heading, self._furthest = self._approach, 0.0
            self._until = time + _OVERSHOOT_WINDOW_S
            self.excursions.weight += 1
        self._approach = None if is_on else -past / abs(past)
        if time <= self._until:
            further = max(0.0, (past / self._heading).real - self._furthest)
            self._furthest += further
            self.excursions.total += further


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
