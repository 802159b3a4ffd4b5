"""Whether the gaze stays with the one who was shown, and comes back to them."""

import math

from saccadia.hal.limits import Limits
from saccadia.scenarios.criteria import DWELL_S, ON_FOLLOWED, angle_to_box, available
from saccadia.sim.truth import Truth

_SETTLED_S = 1.0
"""The gaze has switched to someone once it has been on them, and off the last, for this long."""
_AWAY_S = 1.0
_RECOVERY_S = 3.0


class FollowMetrics:
    """Identity switches and recovery."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._switches, self._recovery = _Switches(), _Recovery()

    def add(self, time: float, truth: Truth, target: int | None) -> None:
        """Take the truth at `time`, and the id that the policy gives its target."""
        under_gaze = {
            each.id
            for each in truth.targets
            if (each.visible or each.id == truth.followed)
            and each.kind != "foliage"
            and angle_to_box(truth.pose, each) <= ON_FOLLOWED
        }
        self._switches.add(time, truth.followed, under_gaze, target)
        is_available = bool(available(truth, self._limits))
        self._recovery.add(time, is_available, truth.followed in under_gaze)

    def summary(self) -> dict[str, float]:
        """Return them so far."""
        outcomes = self._recovery
        return {
            "identity_switches": self._switches.count,
            "unreported_switches": self._switches.unreported,
            "recovery": outcomes.recovered / outcomes.returns if outcomes.returns else math.nan,
        }


class _Switches:
    """A switch is reported if the policy's id changed about when the gaze left, or since."""

    def __init__(self) -> None:
        self.count = self.unreported = 0
        self._holder: int | None = None
        self._held_at = 0.0
        self._since: dict[int, float] = {}
        self._target: int | None = None
        self._changed_at = -math.inf

    def add(self, time: float, followed: int | None, on: set[int], target: int | None) -> None:
        if self._target is not None and target != self._target:
            self._changed_at = time
        self._target = target
        if followed in on or self._holder is None:
            self._holder = followed
        if self._holder in on:
            self._held_at, self._since = time, {}
            return
        self._since = {identity: self._since.get(identity, time) for identity in sorted(on)}
        for identity, since in self._since.items():
            if time - since >= _SETTLED_S - 1e-9:
                self.count += 1
                self.unreported += self._changed_at < self._held_at - _SETTLED_S
                self._holder, self._changed_at = identity, -math.inf
                break


class _Recovery:
    """A return that is cut short, by leaving again or by the end, counts only if it succeeded."""

    def __init__(self) -> None:
        self.returns = self.recovered = 0
        self._available_at = 0.0
        self._returned_at: float | None = None
        self._off_at = 0.0

    def add(self, time: float, is_available: bool, is_on: bool) -> None:
        if not is_available:
            self._off_at = time
            return
        if self._off_at - self._available_at >= _AWAY_S - 1e-9:
            self._returned_at = time
        self._available_at = time
        if not is_on:
            self._off_at = time
        if self._returned_at is None:
            return
        has_recovered = time - self._off_at >= DWELL_S
        if has_recovered or self._off_at > self._returned_at + _RECOVERY_S:
            self.returns += 1
            self.recovered += has_recovered
            self._returned_at = None
