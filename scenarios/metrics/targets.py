"""How well the gaze keeps to the targets, or finds them."""

import math

import numpy as np

from saccadia.hal.geometry import Pose, separation
from saccadia.hal.limits import Limits
from saccadia.scenarios.criteria import FOVEA, DwellTimer, available, in_fovea, looked_at, nearest
from saccadia.sim.truth import Truth, TruthTarget

FOUND_SHARE = 0.8
_ERROR_BIN_DEG = 0.01
_OVERSHOOT_WINDOW_S = 0.5


class SearchMetrics:
    """The metrics of the search task."""

    def __init__(self, limits: Limits) -> None:
        self._limits, self._time = limits, 0.0
        self._seen = _Seen()

    def add(self, time: float, dt: float, truth: Truth) -> None:
        """Take the truth at `time`, which is `dt` after the last."""
        self._time = time
        self._seen.add(time, available(truth, self._limits), in_fovea(truth))

    def summary(self) -> dict[str, float]:
        """Return them so far. A search that never gets there is charged its whole length."""
        if not (count := len(self._seen.ever_available)):
            return {}
        found_at, needed = self._seen.times(), math.ceil(FOUND_SHARE * count - 1e-9)
        time = found_at[needed - 1] if len(found_at) >= needed else self._time
        return {"time_to_find_s": time, "targets_seen": self._seen.share()}


class TrackingMetrics:
    """The metrics that the watch and follow tasks share."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._on_target, self._centred = _Mean(), _Mean()
        self._errors = np.zeros(round(180 / _ERROR_BIN_DEG) + 1)
        self._acquisition, self._noticing = _Acquisition(), _Noticing()
        self._overshoot, self._seen = _Overshoot(), _Seen()

    def add(self, time: float, dt: float, truth: Truth) -> None:
        """Take the truth at `time`, which is `dt` after the last."""
        present = available(truth, self._limits)
        under_gaze = [target for target in looked_at(truth) if target.visible]
        self._seen.add(time, present, under_gaze)
        self._acquisition.add(dt, bool(present), bool(under_gaze))
        self._noticing.add(dt, present, under_gaze)
        if not present:
            return
        target = nearest(truth.pose, present + under_gaze)
        error = separation(truth.pose, target.direction)
        self._on_target.add(bool(under_gaze), dt)
        self._centred.add(error <= FOVEA, dt)
        self._errors[round(math.degrees(error) / _ERROR_BIN_DEG)] += dt
        self._overshoot.add(time, truth.pose, target, bool(under_gaze))

    def summary(self) -> dict[str, float]:
        """Return them so far."""
        below = self._errors.cumsum()
        median = int(below.searchsorted(below[-1] / 2)) * _ERROR_BIN_DEG if below[-1] else math.nan
        return {
            "time_on_target": self._on_target.value,
            "time_to_acquire_s": self._acquisition.waits.value,
            "time_to_notice_s": self._noticing.waits.value,
            "pursuit_error_deg": median,
            "within_3_deg": self._centred.value,
            "overshoot_deg": math.degrees(self._overshoot.excursions.value),
            "targets_seen": self._seen.share(),
        }


class _Seen:
    """Which of the targets that were ever available have been dwelt on."""

    def __init__(self) -> None:
        self.ever_available: set[int] = set()
        self._dwells = DwellTimer()

    def add(self, time: float, present: list[TruthTarget], under_gaze: list[TruthTarget]) -> None:
        self.ever_available.update(target.id for target in present)
        self._dwells.add(time, under_gaze)

    def times(self) -> list[float]:
        return [time for key, time in self._dwells.completed.items() if key in self.ever_available]

    def share(self) -> float:
        return len(self.times()) / len(self.ever_available) if self.ever_available else math.nan


class _Noticing:
    """How long each target that comes after the start is available before the gaze is on it.

    One that is never looked at counts for as long as it was there.
    """

    def __init__(self) -> None:
        self.waits = _Mean()
        self._is_waiting: dict[int, bool] = {}

    def add(self, dt: float, present: list[TruthTarget], under_gaze: list[TruthTarget]) -> None:
        for target in present:
            if target.id not in self._is_waiting:
                self._is_waiting[target.id] = is_new = dt > 0
                self.waits.weight += is_new
            elif self._is_waiting[target.id]:
                self.waits.total += dt
        for target in under_gaze:
            if target.id in self._is_waiting:
                self._is_waiting[target.id] = False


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
    """The wait from something becoming available until the gaze is first on a target.

    A wait that never succeeds counts for as long as it lasted.
    """

    def __init__(self) -> None:
        self.waits = _Mean()
        self._was_available = False
        self._waiting = False

    def add(self, dt: float, is_available: bool, is_on: bool) -> None:
        if self._waiting:
            self.waits.total += dt
        if is_available and not self._was_available:
            self.waits.weight += 1
            self._waiting = True
        self._waiting &= is_available and not is_on
        self._was_available = is_available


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
        self._approach = None if is_on else -past / (abs(past) or 1) or None
        if time <= self._until:
            further = max(0.0, (past / self._heading).real - self._furthest)
            self._furthest += further
            self.excursions.total += further
