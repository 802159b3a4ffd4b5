"""The benchmark's metrics, accumulated step by step from ground truth."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from saccadia.hal.geometry import Pose
from saccadia.hal.limits import Limits
from saccadia.robot.loop import Step
from saccadia.scenarios.metrics.follow import FollowMetrics
from saccadia.scenarios.metrics.path import FalseTargets, PathMetrics
from saccadia.scenarios.metrics.targets import FOUND_SHARE as FOUND_SHARE
from saccadia.scenarios.metrics.targets import SearchMetrics, TrackingMetrics


class Metric(NamedTuple):
    """How a report presents one metric. A unit of "%" marks a share from 0 to 1."""

    label: str
    unit: str
    better: Literal["higher", "lower"]
    about: str


METRICS = {
    "time_on_target": Metric(
        "Time on target", "%", "higher", "The share of time on a target, while there is one."
    ),
    "time_to_acquire_s": Metric(
        "Time to acquire", "s", "lower", "The wait for the gaze once there is a target, after none."
    ),
    "pursuit_error_deg": Metric(
        "Pursuit error", "°", "lower", "The median angle from the gaze to the target's centre."
    ),
    "within_3_deg": Metric(
        "Within 3°", "%", "higher", "The share of time with the gaze that near the target's centre."
    ),
    "overshoot_deg": Metric(
        "Overshoot", "°", "lower", "How far the gaze runs past a target just after arriving."
    ),
    "targets_seen": Metric(
        "Targets seen", "%", "higher", "The share of targets on which the gaze stayed for 0.25 s."
    ),
    "time_to_find_s": Metric(
        "Time to find 80%", "s", "lower", "The time until four in five targets have been found."
    ),
    "travel_deg": Metric("Travel", "°", "lower", "The length of the gaze's path."),
    "reversals": Metric("Reversals", "", "lower", "Changes of direction of at least 0.25°."),
    "commands_sent": Metric("Commands sent", "", "lower", "Commands on the link, polls included."),
    "time_to_notice_s": Metric(
        "Time to notice", "s", "lower", "How long a new target is there before a first look."
    ),
    "identity_switches": Metric(
        "Identity switches", "", "lower", "How often the gaze settled on someone else."
    ),
    "unreported_switches": Metric(
        "Unreported switches", "", "lower", "Those switches in which the policy's target id stayed."
    ),
    "recovery": Metric(
        "Recovery", "%", "higher", "The share of returns after which the gaze was back within 3 s."
    ),
    "false_targets": Metric(
        "False targets", "", "lower", "Targets reported, or moves begun, where nothing is worth it."
    ),
    "shake_deg": Metric("Shake", "°", "lower", "The gaze's RMS distance from its smoothed path."),
    "return": Metric("Return", "", "higher", "The sum of the env's rewards."),
}  # fmt: skip

TASK_METRICS = {
    "watch": ("time_on_target", "targets_seen", "time_to_notice_s", "shake_deg"),
    "follow": (
        "time_on_target", "identity_switches", "unreported_switches", "recovery", "shake_deg",
    ),
    "rest": ("travel_deg", "false_targets", "shake_deg"),
    "search": ("time_to_find_s", "targets_seen", "shake_deg"),
}  # fmt: skip
"""Each task's main metrics, the deciding one first."""


class Metrics:
    """Scores one episode, in memory that does not grow with its steps.

    Args:
        limits: The head's limits; a target outside its range is not scored.
        task: The scenario's task. In a "search", seeing a target takes a dwell in the fovea.
    """

    def __init__(self, limits: Limits, task: str | None = "watch") -> None:
        self._time = 0.0
        self._commands = 0
        self._first_commands: int | None = None
        self._return = math.nan
        self._path = PathMetrics()
        self._targets = SearchMetrics(limits) if task == "search" else TrackingMetrics(limits)
        self._follow = FollowMetrics(limits) if task == "follow" else None
        self._false_targets = FalseTargets() if task == "rest" else None

    def add(
        self,
        info: Mapping[str, Any],
        pose: Pose | None = None,
        *,
        target: int | None = None,
        reward: float | None = None,
    ) -> None:
        """Take the `info` of `reset`, then of each step.

        Args:
            info: The env's.
            pose: The head's, if there is no truth.
            target: The id that the policy gave its target, from `Decision.target`.
            reward: The step's.
        """
        dt, self._time = info["t"] - self._time, info["t"]
        if self._first_commands is None:
            self._first_commands = info["commands_sent"]
        self._commands = info["commands_sent"] - self._first_commands
        if reward is not None:
            self._return = reward if math.isnan(self._return) else self._return + reward
        if (truth := info.get("truth")) is not None:
            pose = truth.pose
            self._targets.add(self._time, dt, truth)
            if self._follow is not None:
                self._follow.add(self._time, truth, target)
        if pose is not None:
            self._path.add(self._time, pose)
            if self._false_targets is not None:
                self._false_targets.add(self._time, pose, target)

    def add_step(self, step: Step) -> None:
        """Take a step of the closed loop."""
        self.add(step.info, step.view.pose, target=step.decision.target, reward=step.reward)

    def summary(self) -> dict[str, float]:
        """Return each of `METRICS` so far; NaN where one does not apply."""
        values = dict.fromkeys(METRICS, math.nan)
        for part in (self._targets, self._follow, self._false_targets, self._path):
            values |= part.summary() if part is not None else {}
        return values | {"commands_sent": self._commands, "return": self._return}
